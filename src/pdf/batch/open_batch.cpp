#include <spool/pdf/batch.hpp>

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "pdf/batch/opener.hpp"
#include "pdf/batch/waker.hpp"
#include "pdf/supervise/handles.hpp"

namespace spool::pdf {
namespace {

/// The pages that are with the renderer, in order. Those that are left at the end are given up.
struct InfoTasks {
  InfoTasks() = default;
  InfoTasks(const InfoTasks&) = delete;
  InfoTasks& operator=(const InfoTasks&) = delete;
  ~InfoTasks() {
    for (auto& task : tasks) batch::give_up(task);
  }

  std::deque<std::optional<Task<PageInfo>>> tasks;
};

/// Pages can share their links, so a small file could otherwise fill the memory with them.
void keep_links_within(std::size_t& bytes_left, PageInfo& info) {
  std::size_t bytes = 0;
  for (const Link& link : info.links) bytes += sizeof link + link.uri.size() + link.target.size();
  if (bytes <= bytes_left) {
    bytes_left -= bytes;
  } else {
    info.links = std::vector<Link>();
    info.links_truncated = true;
  }
}

bool fails_the_input(const Error& error) {
  return error.code() == ErrorCode::io || error.code() == ErrorCode::worker_unavailable;
}

/// Throws Cancelled or ShutDown if the batch is stopped, and an Error that is not one page's fault.
std::vector<std::optional<PageInfo>> read_page_infos(Renderer& renderer, const Document& document,
                                                     batch::Waker& waker) {
  const auto window = 4 * static_cast<std::size_t>(renderer.options().workers);
  std::vector<std::optional<PageInfo>> infos;
  InfoTasks running;
  std::size_t room_for_links = std::size_t{64} << 20U;
  auto& tasks = running.tasks;
  for (int next = 0; std::ssize(infos) < document.page_count(); tasks.pop_front()) {
    while (next < document.page_count() && tasks.size() < window) {
      tasks.emplace_back(renderer.page_info_blocking(document, next++, waker.task_options()));
    }
    while (!batch::has_ended(*tasks.front())) waker.wait();
    try {
      PageInfo info = tasks.front()->get();
      keep_links_within(room_for_links, info);
      infos.emplace_back(std::move(info));
    } catch (const Error& error) {
      if (fails_the_input(error)) throw;
      infos.emplace_back();
    }
  }
  return infos;
}

/// It throws as read_page_infos() does.
std::optional<std::vector<Attachment>> read_attachments(Renderer& renderer,
                                                        const Document& document,
                                                        batch::Waker& waker) {
  const auto task = renderer.read_blocking(document, AttachmentList{}, waker.task_options());
  while (!batch::has_ended(task)) waker.wait();
  try {
    return task.get();
  } catch (const Error& error) {
    if (fails_the_input(error)) throw;
    return std::nullopt;
  }
}

}  // namespace

BatchSummary open_batch(Renderer& renderer, const BatchOptions& options,
                        const DocumentCallback& on_document) {
  batch::Waker waker(renderer.executor(), options, Event(Event::Reset::automatic));
  batch::Opener opener(renderer, options, batch::InputFeed(batch::InputWalker(options)), waker,
                       nullptr, true, options.navigation);
  BatchSummary summary;
  while (!opener.ended() && !summary.stopped_by && !summary.interrupted) {
    std::shared_ptr<batch::BatchItem> item;
    std::vector<std::optional<PageInfo>> pages;
    std::optional<std::vector<Attachment>> attachments;
    try {
      options.token.throw_if_cancelled();
      opener.start_opens();
      item = opener.next();
      if (!item && !opener.ended()) {
        summary.interrupted = !waker.watch(opener.feed().awaited_fd());
        if (!summary.interrupted) waker.wait();
        waker.stop_watching();
      }
      if (item && options.navigation && item->document) {
        pages = read_page_infos(renderer, item->document, waker);
        attachments = read_attachments(renderer, item->document, waker);
      }
    } catch (const Cancelled&) {
      summary.interrupted = true;
    } catch (const ShutDown&) {
      summary.interrupted = true;
    } catch (const Error& error) {
      if (!item) throw;
      item->document = {};
      item->input.error = error;
    }
    if (!item || summary.interrupted) continue;
    const std::optional<Error>& error = item->input.error;
    ++(error ? summary.failed : summary.ok);
    if (error && error->code() == ErrorCode::worker_unavailable) summary.stopped_by = error;
    // The caller may keep the document, and its tasks are none of this batch's business.
    if (item->document) detail::Access::state(item->document)->watcher.reset();
    if (on_document)
      on_document(
          {item->input.name, item->document, error, std::move(pages), std::move(attachments)});
  }
  return summary;
}

}  // namespace spool::pdf
