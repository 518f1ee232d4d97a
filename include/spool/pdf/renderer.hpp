#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include <spool/pdf/document.hpp>
#include <spool/pdf/error.hpp>
#include <spool/pdf/facts.hpp>
#include <spool/pdf/image.hpp>
#include <spool/pdf/options.hpp>
#include <spool/pdf/reply.hpp>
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
/// instead, and a _blocking call waits for room. A reply is anything invocable with Task<T>&.
/// With Dispatch::synchronize a page holds its worker process until the reply has returned.
///
/// A task fails with pdf::Error. Cancelling it ends it at once, even in mid-page. Options that make
/// no sense, or a Document of another Renderer, throw std::invalid_argument from the call.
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
  Task<Document> open(Source source, OpenOptions options = OpenOptions(),
                      const TaskOptions& task = TaskOptions());
  Task<Document> open(Source source, OpenOptions options, detail::Reply<Document> reply,
                      const TaskOptions& task = TaskOptions());
  std::optional<Task<Document>> try_open(Source source, OpenOptions options = OpenOptions(),
                                         const TaskOptions& task = TaskOptions());
  std::optional<Task<Document>> try_open(Source source, OpenOptions options,
                                         detail::Reply<Document> reply,
                                         const TaskOptions& task = TaskOptions());
  Task<Document> open_blocking(Source source, OpenOptions options = OpenOptions(),
                               const TaskOptions& task = TaskOptions());
  Task<Document> open_blocking(Source source, OpenOptions options, detail::Reply<Document> reply,
                               const TaskOptions& task = TaskOptions());

  /// Short for open(Source::bytes(bytes), ...).
  template <detail::ByteRange Range>
  Task<Document> open_bytes(const Range& bytes, OpenOptions options = OpenOptions(),
                            const TaskOptions& task = TaskOptions()) {
    return open(Source::bytes(bytes), std::move(options), task);
  }
  template <detail::ByteRange Range>
  Task<Document> open_bytes(const Range& bytes, OpenOptions options, detail::Reply<Document> reply,
                            const TaskOptions& task = TaskOptions()) {
    return open(Source::bytes(bytes), std::move(options), std::move(reply), task);
  }

  /// Draws a page, counted from 0.
  Task<Image> render(const Document& document, int page, const RenderOptions& options = {},
                     const TaskOptions& task = TaskOptions());
  Task<Image> render(const Document& document, int page, const RenderOptions& options,
                     detail::Reply<Image> reply, const TaskOptions& task = TaskOptions());
  std::optional<Task<Image>> try_render(const Document& document, int page,
                                        const RenderOptions& options = {},
                                        const TaskOptions& task = TaskOptions());
  std::optional<Task<Image>> try_render(const Document& document, int page,
                                        const RenderOptions& options, detail::Reply<Image> reply,
                                        const TaskOptions& task = TaskOptions());
  Task<Image> render_blocking(const Document& document, int page, const RenderOptions& options = {},
                              const TaskOptions& task = TaskOptions());
  Task<Image> render_blocking(const Document& document, int page, const RenderOptions& options,
                              detail::Reply<Image> reply, const TaskOptions& task = TaskOptions());

  /// Draws a page and encodes it, both in the worker.
  Task<EncodedImage> encode(const Document& document, int page, const RenderOptions& options = {},
                            const EncodeOptions& encoding = {},
                            const TaskOptions& task = TaskOptions());
  Task<EncodedImage> encode(const Document& document, int page, const RenderOptions& options,
                            const EncodeOptions& encoding, detail::Reply<EncodedImage> reply,
                            const TaskOptions& task = TaskOptions());
  std::optional<Task<EncodedImage>> try_encode(const Document& document, int page,
                                               const RenderOptions& options = {},
                                               const EncodeOptions& encoding = {},
                                               const TaskOptions& task = TaskOptions());
  std::optional<Task<EncodedImage>> try_encode(const Document& document, int page,
                                               const RenderOptions& options,
                                               const EncodeOptions& encoding,
                                               detail::Reply<EncodedImage> reply,
                                               const TaskOptions& task = TaskOptions());
  Task<EncodedImage> encode_blocking(const Document& document, int page,
                                     const RenderOptions& options = {},
                                     const EncodeOptions& encoding = {},
                                     const TaskOptions& task = TaskOptions());
  Task<EncodedImage> encode_blocking(const Document& document, int page,
                                     const RenderOptions& options, const EncodeOptions& encoding,
                                     detail::Reply<EncodedImage> reply,
                                     const TaskOptions& task = TaskOptions());

  /// Extracts a page's text.
  Task<PageText> text(const Document& document, int page, const TaskOptions& task = TaskOptions());
  Task<PageText> text(const Document& document, int page, detail::Reply<PageText> reply,
                      const TaskOptions& task = TaskOptions());
  std::optional<Task<PageText>> try_text(const Document& document, int page,
                                         const TaskOptions& task = TaskOptions());
  std::optional<Task<PageText>> try_text(const Document& document, int page,
                                         detail::Reply<PageText> reply,
                                         const TaskOptions& task = TaskOptions());
  Task<PageText> text_blocking(const Document& document, int page,
                               const TaskOptions& task = TaskOptions());
  Task<PageText> text_blocking(const Document& document, int page, detail::Reply<PageText> reply,
                               const TaskOptions& task = TaskOptions());

  /// The same, with options. Some are templates only so that `{}` still means TaskOptions.
  template <class = void>
  Task<PageText> text(const Document& document, int page, const TextOptions& options,
                      const TaskOptions& task = TaskOptions());
  Task<PageText> text(const Document& document, int page, const TextOptions& options,
                      detail::Reply<PageText> reply, const TaskOptions& task = TaskOptions());
  template <class = void>
  std::optional<Task<PageText>> try_text(const Document& document, int page,
                                         const TextOptions& options,
                                         const TaskOptions& task = TaskOptions());
  std::optional<Task<PageText>> try_text(const Document& document, int page,
                                         const TextOptions& options, detail::Reply<PageText> reply,
                                         const TaskOptions& task = TaskOptions());
  template <class = void>
  Task<PageText> text_blocking(const Document& document, int page, const TextOptions& options,
                               const TaskOptions& task = TaskOptions());
  Task<PageText> text_blocking(const Document& document, int page, const TextOptions& options,
                               detail::Reply<PageText> reply,
                               const TaskOptions& task = TaskOptions());

  /// Reads a page's label, rotation and links. It loads the page, but does not draw it.
  Task<PageInfo> page_info(const Document& document, int page,
                           const TaskOptions& task = TaskOptions());
  Task<PageInfo> page_info(const Document& document, int page, detail::Reply<PageInfo> reply,
                           const TaskOptions& task = TaskOptions());
  std::optional<Task<PageInfo>> try_page_info(const Document& document, int page,
                                              const TaskOptions& task = TaskOptions());
  std::optional<Task<PageInfo>> try_page_info(const Document& document, int page,
                                              detail::Reply<PageInfo> reply,
                                              const TaskOptions& task = TaskOptions());
  Task<PageInfo> page_info_blocking(const Document& document, int page,
                                    const TaskOptions& task = TaskOptions());
  Task<PageInfo> page_info_blocking(const Document& document, int page,
                                    detail::Reply<PageInfo> reply,
                                    const TaskOptions& task = TaskOptions());

  /// Asks a worker about itself, starting one if need be.
  Task<WorkerInfo> worker_info();

  /// The options in force, with `workers` worked out.
  const RendererOptions& options() const noexcept;
  /// The executor that the tasks belong to, for as long as that lives.
  Executor& executor() const noexcept;

 private:
  Renderer(Executor& executor, RendererOptions options, const char* package_worker);

  detail::RendererImpl* impl_;  // Owned.
};

}  // namespace spool::pdf
