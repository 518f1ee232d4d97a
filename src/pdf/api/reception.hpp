#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <spool/pdf/renderer.hpp>

#include "pdf/supervise/supervisor.hpp"
#include "pdf/wire/requests.hpp"

namespace spool::pdf::detail {

using spool::detail::Admission;
using spool::detail::NoReply;

/// The callers' side of a Renderer: it turns calls into jobs, and mails them to the supervisor.
class Reception {
 public:
  Reception(Executor& executor, RendererOptions options, const char* package_worker);
  Reception(const Reception&) = delete;
  Reception& operator=(const Reception&) = delete;
  ~Reception() { Supervisor::stop(std::move(supervisor_)); }

  bool inherited() const { return mailbox_->inherited(); }
  Executor& executor() const { return executor_; }
  const RendererOptions& options() const { return options_; }

  std::unique_ptr<Job> new_job();
  std::unique_ptr<Job> open(Source source, OpenOptions options);
  std::unique_ptr<Job> render(const Document& document, int page, const RenderOptions& options) {
    return page_job(document, page, render_request(options, options_));
  }
  std::unique_ptr<Job> encode(const Document& document, int page, const RenderOptions& options,
                              const EncodeOptions& encoding) {
    return page_job(document, page, encode_request(options, encoding, options_));
  }
  std::unique_ptr<Job> text(const Document& document, int page) {
    return page_job(document, page, text_request());
  }

  template <class T, class R>
  std::optional<Task<T>> submit(Admission admission, std::unique_ptr<Job> job, R&& reply,
                                const TaskOptions& options);

 private:
  std::shared_ptr<spool::detail::RemoteOwner> relay_for(const Job& job) const;
  std::unique_ptr<Job> page_job(const Document& document, int page, const protocol::Page& request);

  Executor& executor_;
  const spool::detail::ExecutorHandle executor_handle_;
  const RendererOptions options_;
  std::shared_ptr<Supervisor> supervisor_;
  const std::shared_ptr<Mailbox> mailbox_;
  std::atomic<JobId> last_id_ = 0;
};

template <class T, class R>
std::optional<Task<T>> Reception::submit(Admission admission, std::unique_ptr<Job> job, R&& reply,
                                         const TaskOptions& options) {
  job->lane = static_cast<int>(options.priority);
  job->holds_worker = options.dispatch == Dispatch::synchronize && !std::is_same_v<R, NoReply>;
  // A blocking call runs replies, and one of those may destroy the Renderer.
  const std::shared_ptr<Mailbox> mailbox = mailbox_;
  const auto remote = RemoteTask<T>::accept(executor_handle_, admission, relay_for(*job),
                                            std::forward<R>(reply), options);
  if (!remote) return std::nullopt;
  job->task = *remote;
  if (!mailbox->post(JobSubmitted{std::move(job)})) cancel_at_shutdown(*remote);
  return remote->task();
}

}  // namespace spool::pdf::detail
