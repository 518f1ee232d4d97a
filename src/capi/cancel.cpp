#include <vector>

#include "capi/arguments.hpp"
#include "capi/handles.hpp"

struct spool_cancel_source {
  spool::CancelSource source;
};

struct spool_registration {
  spool::CancelRegistration registration;
};

using namespace spool;
using namespace spool::capi;

void CancellationView::keep(Cancellation cancellation) noexcept {
  message_ = std::move(cancellation.message);
  view_ = {.size = sizeof view_,
           .message = message_.c_str(),
           .at = std::chrono::nanoseconds(cancellation.at.time_since_epoch()).count(),
           .reason = static_cast<spool_reason>(cancellation.reason),
           .reserved = 0};
}

spool_status spool_cancel_source_new(spool_token* const* parents, size_t parent_count,
                                     spool_duration timeout, spool_cancel_source** source) {
  return guard([&] {
    auto& made = output(source, "source");
    std::vector<CancelToken> tokens;
    for (const spool_token* parent : items(parents, parent_count, "parents")) {
      tokens.push_back(need(parent, "a parent").token);
    }
    made = new spool_cancel_source{CancelSource::linked(tokens, after(timeout))};
  });
}

void spool_cancel_source_free(spool_cancel_source* source) { free_handle(source); }

spool_status spool_cancel_source_cancel(spool_cancel_source* source, spool_reason reason,
                                        const char* message) {
  return guard([&] {
    const CancelSource kept = need(source, "source").source;  // A callback may free the handle.
    return unless(kept.cancel(convert(reason), or_empty(message)), SPOOL_TOO_LATE,
                  "the source has already been cancelled");
  });
}

spool_status spool_cancel_source_token(spool_cancel_source* source, spool_token** token) {
  return guard([&] {
    auto& made = output(token, "token");
    made = new spool_token{need(source, "source").source.token()};
  });
}

void spool_token_free(spool_token* token) { free_handle(token); }

const spool_cancellation* spool_token_cancellation(spool_token* token) {
  if (token == nullptr) return nullptr;
  return token->cancellation.get([&] { return token->token.cancellation(); });
}

spool_status spool_token_wait(spool_token* token, spool_duration timeout) {
  return guard(
      [&] { return in_time(CancelToken(need(token, "token").token).wait(after(timeout))); });
}

spool_status spool_token_on_cancel(spool_token* token, spool_call_fn callback, void* user,
                                   spool_destroy_fn destroy, spool_registration** registration) {
  return guard([&] {
    auto call = bind_user(callback, {user, destroy});
    auto& made = output(registration, "registration");
    const CancelToken kept = need(token, "token").token;
    need(callback, "callback");
    made = new spool_registration{kept.on_cancel(std::move(call))};
  });
}

void spool_registration_free(spool_registration* registration) { free_handle(registration); }
