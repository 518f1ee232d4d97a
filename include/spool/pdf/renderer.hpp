#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include <spool/pdf/document.hpp>
#include <spool/pdf/error.hpp>
#include <spool/pdf/exports.hpp>
#include <spool/pdf/options.hpp>
#include <spool/pdf/page.hpp>
#include <spool/pdf/reply.hpp>
#include <spool/pdf/request.hpp>
#include <spool/pdf/source.hpp>
#include <spool/spool.hpp>

// Where the worker is in the package that a program is built against. CMake packages say so.
#ifndef SPOOL_PACKAGE_WORKER
#define SPOOL_PACKAGE_WORKER __FILE__ "/../../../../libexec/spool/spool-worker"
#endif

namespace spool::pdf {

namespace detail {
class RendererImpl;
}

/// What a worker says about itself.
struct WorkerInfo {
  std::filesystem::path path{};
  std::string pdfium_version{};
  /// True if all of the sandbox is in force.
  bool sandboxed = false;
};

/// Renders PDFs in worker processes, so that a page that crashes, hangs or takes too much memory
/// fails alone.
///
/// Any thread may call it. Each call makes a Task of the executor and obeys its rules (priorities,
/// queue_capacity, cancellation, replies, groups, wait_idle, shutdown), but takes none of its
/// threads. As with submit, a plain call throws QueueFull or ShutDown, a try_ call gives nothing
/// instead, and a _blocking call waits for room.
///
/// After its own arguments each call takes a reply, TaskOptions, both in that order, or neither. A
/// reply is anything invocable with Task<T>&. With Dispatch::synchronize a page holds its worker
/// process until the reply has returned.
///
/// A task fails with pdf::Error. Cancelling it ends it at once, even in mid-page. The call itself
/// throws OptionError for options that make no sense, and std::invalid_argument for a Document of
/// another Renderer.
class Renderer {
 public:
  explicit Renderer(Executor& executor, RendererOptions options = {})
      : Renderer(executor, std::move(options), SPOOL_PACKAGE_WORKER) {}
  /// On Executor::shared().
  explicit Renderer(RendererOptions options = {})
      : Renderer(Executor::shared(), std::move(options)) {}
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  /// Cancels what is pending, with CancelReason::shutdown, and ends the workers. It neither runs
  /// replies nor waits for them, so a reply may destroy the Renderer.
  ~Renderer();

  /// Opens a path, or another Source, in a worker.
  template <detail::ReplyOrOptions<Document> R = TaskOptions>
  Task<Document> open(Source source, const OpenOptions& options = OpenOptions(), R&& reply = R(),
                      const detail::After<R>& task = detail::After<R>(), detail::Guard<R> = {}) {
    return *call<Document>(Admission::or_throw, std::forward<R>(reply), task, std::move(source),
                           options);
  }
  template <detail::ReplyOrOptions<Document> R = TaskOptions>
  std::optional<Task<Document>> try_open(Source source, const OpenOptions& options = OpenOptions(),
                                         R&& reply = R(),
                                         const detail::After<R>& task = detail::After<R>(),
                                         detail::Guard<R> = {}) {
    return call<Document>(Admission::or_refuse, std::forward<R>(reply), task, std::move(source),
                          options);
  }
  template <detail::ReplyOrOptions<Document> R = TaskOptions>
  Task<Document> open_blocking(Source source, const OpenOptions& options = OpenOptions(),
                               R&& reply = R(), const detail::After<R>& task = detail::After<R>(),
                               detail::Guard<R> = {}) {
    return *call<Document>(Admission::blocking, std::forward<R>(reply), task, std::move(source),
                           options);
  }

  /// Makes any mix of a picture, text and parts of a page, which counts from 0 and is loaded once.
  template <detail::ReplyOrOptions<Page> R = TaskOptions>
  Task<Page> page(const Document& document, int index, const PageRequest& request = PageRequest(),
                  R&& reply = R(), const detail::After<R>& task = detail::After<R>(),
                  detail::Guard<R> = {}) {
    return *call<Page>(Admission::or_throw, std::forward<R>(reply), task, document, index, request);
  }
  template <detail::ReplyOrOptions<Page> R = TaskOptions>
  std::optional<Task<Page>> try_page(const Document& document, int index,
                                     const PageRequest& request = PageRequest(), R&& reply = R(),
                                     const detail::After<R>& task = detail::After<R>(),
                                     detail::Guard<R> = {}) {
    return call<Page>(Admission::or_refuse, std::forward<R>(reply), task, document, index, request);
  }
  template <detail::ReplyOrOptions<Page> R = TaskOptions>
  Task<Page> page_blocking(const Document& document, int index,
                           const PageRequest& request = PageRequest(), R&& reply = R(),
                           const detail::After<R>& task = detail::After<R>(),
                           detail::Guard<R> = {}) {
    return *call<Page>(Admission::blocking, std::forward<R>(reply), task, document, index, request);
  }

  /// As page(), and while a slow page is being drawn `on_partial` gets what there is so far, a few
  /// times a second: pixels alone. It runs as the reply does, on its thread and under its guards,
  /// but never once the task has ended. A region or a crop shows nothing until it is done.
  ///
  /// It refuses Dispatch::worker, and `format`, `gray`, `mono` and Box::media.
  template <spool::detail::CallableWith<Task<Page>&> R>
  Task<Page> page_progressively(const Document& document, int index, const PageRequest& request,
                                std::function<void(const Page&)> on_partial, R&& reply,
                                const TaskOptions& task = TaskOptions(), detail::Guard<R> = {}) {
    return submit(std::move(on_partial), detail::Reply<Page>(std::forward<R>(reply)), task,
                  document, index, request);
  }

  /// Gives the Result of a request in <spool/pdf/exports.hpp>: an AttachmentList or an ImageList,
  /// the bytes of one of their items, or a FilledCopy.
  template <class What, class T = typename What::Result, detail::ReplyOrOptions<T> R = TaskOptions>
  Task<T> read(const Document& document, What what, R&& reply = R(),
               const detail::After<R>& task = detail::After<R>(), detail::Guard<R> = {}) {
    return *call<T>(Admission::or_throw, std::forward<R>(reply), task, document,
                    detail::Export(std::move(what)));
  }
  template <class What, class T = typename What::Result, detail::ReplyOrOptions<T> R = TaskOptions>
  std::optional<Task<T>> try_read(const Document& document, What what, R&& reply = R(),
                                  const detail::After<R>& task = detail::After<R>(),
                                  detail::Guard<R> = {}) {
    return call<T>(Admission::or_refuse, std::forward<R>(reply), task, document,
                   detail::Export(std::move(what)));
  }
  template <class What, class T = typename What::Result, detail::ReplyOrOptions<T> R = TaskOptions>
  Task<T> read_blocking(const Document& document, What what, R&& reply = R(),
                        const detail::After<R>& task = detail::After<R>(), detail::Guard<R> = {}) {
    return *call<T>(Admission::blocking, std::forward<R>(reply), task, document,
                    detail::Export(std::move(what)));
  }

  /// Asks a worker about itself, starting one if need be.
  Task<WorkerInfo> worker_info();

  /// The options in force, with `workers` worked out.
  const RendererOptions& options() const noexcept;
  /// The executor that the tasks belong to, for as long as that lives.
  Executor& executor() const noexcept;

  // The rest are short for open(), page() and read().

  /// A FilledCopy. It fails with ErrorCode::invalid_value if the form refuses a name or a value.
  template <detail::ReplyOrOptions<Bytes> R = TaskOptions>
  Task<Bytes> fill(const Document& document, FieldValues values, const FillOptions& options = {},
                   R&& reply = R(), const detail::After<R>& task = detail::After<R>(),
                   detail::Guard<R> = {}) {
    return read(document, FilledCopy{std::move(values), options}, std::forward<R>(reply), task);
  }

  /// Opens Source::bytes(bytes).
  template <detail::ByteRange Range, detail::ReplyOrOptions<Document> R = TaskOptions>
  Task<Document> open_bytes(const Range& bytes, const OpenOptions& options = OpenOptions(),
                            R&& reply = R(), const detail::After<R>& task = detail::After<R>(),
                            detail::Guard<R> = {}) {
    return open(Source::bytes(bytes), options, std::forward<R>(reply), task);
  }

  /// A page as pixels.
  template <detail::ReplyOrOptions<Image> R = TaskOptions>
  Task<Image> render(const Document& document, int index, const RenderOptions& options = {},
                     R&& reply = R(), const detail::After<R>& task = detail::After<R>(),
                     detail::Guard<R> = {}) {
    return *call<Image>(Admission::or_throw, std::forward<R>(reply), task, document, index,
                        request_for(options));
  }
  template <detail::ReplyOrOptions<Image> R = TaskOptions>
  std::optional<Task<Image>> try_render(const Document& document, int index,
                                        const RenderOptions& options = {}, R&& reply = R(),
                                        const detail::After<R>& task = detail::After<R>(),
                                        detail::Guard<R> = {}) {
    return call<Image>(Admission::or_refuse, std::forward<R>(reply), task, document, index,
                       request_for(options));
  }
  template <detail::ReplyOrOptions<Image> R = TaskOptions>
  Task<Image> render_blocking(const Document& document, int index,
                              const RenderOptions& options = {}, R&& reply = R(),
                              const detail::After<R>& task = detail::After<R>(),
                              detail::Guard<R> = {}) {
    return *call<Image>(Admission::blocking, std::forward<R>(reply), task, document, index,
                        request_for(options));
  }

  /// A page as an image file.
  template <detail::ReplyOrOptions<EncodedImage> R = TaskOptions>
  Task<EncodedImage> encode(const Document& document, int index, const RenderOptions& options = {},
                            const EncodeOptions& encoding = {}, R&& reply = R(),
                            const detail::After<R>& task = detail::After<R>(),
                            detail::Guard<R> = {}) {
    return *call<EncodedImage>(Admission::or_throw, std::forward<R>(reply), task, document, index,
                               request_for(options, encoding));
  }
  template <detail::ReplyOrOptions<EncodedImage> R = TaskOptions>
  std::optional<Task<EncodedImage>> try_encode(const Document& document, int index,
                                               const RenderOptions& options = {},
                                               const EncodeOptions& encoding = {}, R&& reply = R(),
                                               const detail::After<R>& task = detail::After<R>(),
                                               detail::Guard<R> = {}) {
    return call<EncodedImage>(Admission::or_refuse, std::forward<R>(reply), task, document, index,
                              request_for(options, encoding));
  }
  template <detail::ReplyOrOptions<EncodedImage> R = TaskOptions>
  Task<EncodedImage> encode_blocking(const Document& document, int index,
                                     const RenderOptions& options = {},
                                     const EncodeOptions& encoding = {}, R&& reply = R(),
                                     const detail::After<R>& task = detail::After<R>(),
                                     detail::Guard<R> = {}) {
    return *call<EncodedImage>(Admission::blocking, std::forward<R>(reply), task, document, index,
                               request_for(options, encoding));
  }

  /// A page's text.
  template <detail::ReplyOrOptions<PageText> R = TaskOptions>
  Task<PageText> text(const Document& document, int index, const TextOptions& options = {},
                      R&& reply = R(), const detail::After<R>& task = detail::After<R>(),
                      detail::Guard<R> = {}) {
    return *call<PageText>(Admission::or_throw, std::forward<R>(reply), task, document, index,
                           request_for(options));
  }
  template <detail::ReplyOrOptions<PageText> R = TaskOptions>
  std::optional<Task<PageText>> try_text(const Document& document, int index,
                                         const TextOptions& options = {}, R&& reply = R(),
                                         const detail::After<R>& task = detail::After<R>(),
                                         detail::Guard<R> = {}) {
    return call<PageText>(Admission::or_refuse, std::forward<R>(reply), task, document, index,
                          request_for(options));
  }
  template <detail::ReplyOrOptions<PageText> R = TaskOptions>
  Task<PageText> text_blocking(const Document& document, int index, const TextOptions& options = {},
                               R&& reply = R(), const detail::After<R>& task = detail::After<R>(),
                               detail::Guard<R> = {}) {
    return *call<PageText>(Admission::blocking, std::forward<R>(reply), task, document, index,
                           request_for(options));
  }

  /// A page's label, rotation and links.
  template <detail::ReplyOrOptions<PageInfo> R = TaskOptions>
  Task<PageInfo> page_info(const Document& document, int index, R&& reply = R(),
                           const detail::After<R>& task = detail::After<R>(),
                           detail::Guard<R> = {}) {
    return *call<PageInfo>(Admission::or_throw, std::forward<R>(reply), task, document, index,
                           info_request());
  }
  template <detail::ReplyOrOptions<PageInfo> R = TaskOptions>
  std::optional<Task<PageInfo>> try_page_info(const Document& document, int index, R&& reply = R(),
                                              const detail::After<R>& task = detail::After<R>(),
                                              detail::Guard<R> = {}) {
    return call<PageInfo>(Admission::or_refuse, std::forward<R>(reply), task, document, index,
                          info_request());
  }
  template <detail::ReplyOrOptions<PageInfo> R = TaskOptions>
  Task<PageInfo> page_info_blocking(const Document& document, int index, R&& reply = R(),
                                    const detail::After<R>& task = detail::After<R>(),
                                    detail::Guard<R> = {}) {
    return *call<PageInfo>(Admission::blocking, std::forward<R>(reply), task, document, index,
                           info_request());
  }

 private:
  using Admission = spool::detail::Admission;

  Renderer(Executor& executor, RendererOptions options, const char* package_worker);

  static PageRequest info_request() { return {.image = false, .parts = Part::links}; }

  template <class T, class R, class... What>
  std::optional<Task<T>> call(Admission admission, R&& reply, const detail::After<R>& task,
                              What&&... what) {
    if constexpr (detail::IsTaskOptions<R>) {
      return submit(admission, std::optional<detail::Reply<T>>(), reply,
                    std::forward<What>(what)...);
    } else {
      return submit(admission, std::optional(detail::Reply<T>(std::forward<R>(reply))), task,
                    std::forward<What>(what)...);
    }
  }
  std::optional<Task<Document>> submit(Admission admission,
                                       std::optional<detail::Reply<Document>> reply,
                                       const TaskOptions& task, Source source,
                                       const OpenOptions& options);
  template <class T>
  std::optional<Task<T>> submit(Admission admission, std::optional<detail::Reply<T>> reply,
                                const TaskOptions& task, const Document& document, int index,
                                const PageRequest& request);
  template <class T>
  std::optional<Task<T>> submit(Admission admission, std::optional<detail::Reply<T>> reply,
                                const TaskOptions& task, const Document& document,
                                detail::Export what);
  Task<Page> submit(std::function<void(const Page&)> on_partial, detail::Reply<Page> reply,
                    const TaskOptions& task, const Document& document, int index,
                    const PageRequest& request);

  detail::RendererImpl* impl_;  // Owned.
};

}  // namespace spool::pdf
