#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <spool/detail/remote_task.hpp>
#include <spool/pdf/renderer.hpp>

#include "pdf/schedule/scheduler.hpp"
#include "pdf/source/input.hpp"
#include "pdf/source/stream_reader.hpp"
#include "pdf/supervise/handles.hpp"
#include "pdf/supervise/live_canvas.hpp"

namespace spool::pdf::detail {

using spool::detail::RemoteHandle;
using spool::detail::RemoteTask;

/// Never 0, and never used twice by one Renderer.
using OperationId = std::uint64_t;

/// One call of the Renderer, from its acceptance until its task has ended.
struct Operation : WorkItem {
  Operation() = default;
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  ~Operation() {
    if (watcher) watcher->set();
  }

  const RemoteHandle& remote() const {
    return std::visit([](const RemoteHandle& any) -> const RemoteHandle& { return any; }, task);
  }

  /// Each is false if the task has ended already.
  bool succeed(Document opened) const {
    return std::get<RemoteTask<Document>>(task).succeed(std::move(opened));
  }
  bool succeed(Page made) const {
    const auto give = [&]<class T>(const RemoteTask<T>& typed) {
      if constexpr (std::is_base_of_v<Page, T>) {
        return typed.succeed(T{std::move(made)});
      } else if constexpr (std::is_same_v<T, PageInfo>) {
        const PageContent& content = made.content();
        std::vector<Link> links = made.links();
        std::erase_if(links, [](const Link& link) { return !link.has_page_or_uri(); });
        return typed.succeed({content.label.value_or(""), content.rotation, std::move(links),
                              content.links_truncated});
      } else {
        return false;
      }
    };
    return std::visit(give, task);
  }
  bool succeed(ExportResult made) const {
    return std::visit(
        [&]<class T>(T& result) {
          return std::get<RemoteTask<T>>(task).succeed(std::move(result));
        },
        made);
  }

  /// Makes its task running. Its priority is then fixed, even if it has to wait for another worker.
  void mark_started() {
    if (!std::exchange(started, true)) remote().start();
  }

  OperationId id = 0;
  std::variant<RemoteTask<Document>, RemoteTask<Page>, RemoteTask<Image>, RemoteTask<EncodedImage>,
               RemoteTask<PageText>, RemoteTask<PageInfo>, RemoteTask<WorkerInfo>,
               RemoteTask<Bytes>, RemoteTask<AttachmentList::Result>, RemoteTask<ImageList::Result>>
      task;
  std::shared_ptr<DocumentState> state;  // None for worker_info().
  std::optional<Event> watcher;          // Its document's.
  bool started = false;
  Clock::duration elapsed{};  // What workers have spent on its failed attempts.

  // For a page.
  protocol::Page asked;
  std::function<void(const RemoteHandle& whole, Page picture)> show_partial;
  std::unique_ptr<LiveCanvas> canvas;  // Of its latest attempt, if it has `show_partial`.

  // For an export.
  Export wanted;

  // For an open.
  std::optional<Input> input;
  std::unique_ptr<StreamReader> reader;
  std::vector<std::string> passwords;
  std::size_t passwords_tried = 0;
  bool outline = false;
};

inline void cancel_at_shutdown(const RemoteHandle& task) {
  task.handle().cancel(CancelReason::shutdown, "the renderer was destroyed");
}

}  // namespace spool::pdf::detail
