#include "pdf/supervise/worker_trace.hpp"

#include <algorithm>
#include <string>

#include "protocol/codec.hpp"

namespace spool::pdf::detail {
namespace {

void trace_operation(int process, const char* kind, const Operation& operation, bool of_page,
                     Clock::time_point start, Clock::duration length) {
  const std::string page = of_page ? std::to_string(*operation.page + 1) + " of " : "";
  spool::detail::trace_worker(process, kind, page + operation.state->name, start, length,
                              spool::detail::TaskAccess::task(operation.remote().handle()));
}

/// A worker's own figure, kept within bounds.
std::chrono::microseconds at_most(std::uint64_t microseconds, Clock::duration most) {
  const auto limit = static_cast<std::uint64_t>(most / std::chrono::microseconds(1));
  return std::chrono::microseconds(std::min(microseconds, limit));
}

}  // namespace

void trace_reply(int process, const Operation& operation, const protocol::Reply& reply) {
  const auto* page = std::get_if<protocol::PageDone>(&reply);
  const auto* opened = std::get_if<protocol::Opened>(&reply);
  const bool failed = std::holds_alternative<protocol::Failed>(reply);
  const protocol::Usage usage = protocol::heading_of(reply).usage;
  const Clock::time_point now = Clock::now();
  // A worker that runs out of memory gives no times.
  Clock::time_point start =
      usage.began == 0 ? now : Clock::time_point(at_most(usage.began, now.time_since_epoch()));
  const Clock::time_point end = start + at_most(usage.microseconds, now - start);
  trace_operation(process,
                  page     ? "page"
                  : opened ? "open"
                  : failed ? "failed"
                           : "export",
                  operation, operation.page && !opened, start, end - start);
  if (!page) return;
  // The parts begin a little later, so that the arrows hold on to the page.
  start = std::min(start + std::chrono::nanoseconds(2), end);
  const protocol::Stages& stages = page->stages;
  for (const auto& [kind, microseconds] : {std::pair{"load", stages.load},
                                           {"text", stages.text},
                                           {"draw", stages.draw},
                                           {"encode", stages.encode}}) {
    const std::chrono::microseconds length = at_most(microseconds, end - start);
    if (length.count() > 0) spool::detail::trace_worker(process, kind, {}, start, length);
    start += length;
  }
}

void trace_fault(int process, const Operation& operation, Clock::duration elapsed) {
  trace_operation(process, "failed", operation, operation.page.has_value(), Clock::now() - elapsed,
                  elapsed);
}

}  // namespace spool::pdf::detail
