#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <spool/pdf/document.hpp>
#include <spool/pdf/error.hpp>
#include <spool/pdf/image.hpp>
#include <spool/pdf/options.hpp>
#include <spool/pdf/reply.hpp>
#include <spool/pdf/source.hpp>
#include <spool/spool.hpp>

// The package that a program is built against says here where its worker is.
#ifndef SPOOL_PACKAGE_WORKER
#define SPOOL_PACKAGE_WORKER ""
#endif

namespace spool::pdf {

namespace detail {
class Supervisor;
}

/// What a worker says about itself.
struct WorkerInfo {
  std::filesystem::path path{};
  std::string pdfium_version{};
  /// True if all of the sandbox is in force.
  bool sandboxed = false;
};

/// Renders PDFs in worker processes, so that a crash, a hang or a glutton costs only its own page.
///
/// Any thread may call it. Each call makes a Task of the executor and obeys its rules (priorities,
/// queue_capacity, cancellation, replies, groups, wait_idle, shutdown), but takes none of its
/// threads. As with submit, a plain call throws QueueFull or ShutDown, a try_ call gives nothing
/// instead, and a _blocking call waits for room. A reply is anything invocable with Task<T>&.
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
  Task<Document> open(Source source, OpenOptions options = {}, TaskOptions task = {});
  Task<Document> open(Source source, OpenOptions options, detail::Reply<Document> reply,
                      TaskOptions task = {});
  std::optional<Task<Document>> try_open(Source source, OpenOptions options = {},
                                         TaskOptions task = {});
  std::optional<Task<Document>> try_open(Source source, OpenOptions options,
                                         detail::Reply<Document> reply, TaskOptions task = {});
  Task<Document> open_blocking(Source source, OpenOptions options = {}, TaskOptions task = {});
  Task<Document> open_blocking(Source source, OpenOptions options, detail::Reply<Document> reply,
                               TaskOptions task = {});

  /// Short for open(Source::bytes(bytes), ...).
  template <detail::ByteRange Range>
  Task<Document> open_bytes(const Range& bytes, OpenOptions options = {}, TaskOptions task = {}) {
    return open(Source::bytes(bytes), std::move(options), std::move(task));
  }
  template <detail::ByteRange Range>
  Task<Document> open_bytes(const Range& bytes, OpenOptions options, detail::Reply<Document> reply,
                            TaskOptions task = {}) {
    return open(Source::bytes(bytes), std::move(options), std::move(reply), std::move(task));
  }

  /// Draws a page, counted from 0.
  Task<Image> render(const Document& document, int page, const RenderOptions& options = {},
                     TaskOptions task = {});
  Task<Image> render(const Document& document, int page, const RenderOptions& options,
                     detail::Reply<Image> reply, TaskOptions task = {});
  std::optional<Task<Image>> try_render(const Document& document, int page,
                                        const RenderOptions& options = {}, TaskOptions task = {});
  std::optional<Task<Image>> try_render(const Document& document, int page,
                                        const RenderOptions& options, detail::Reply<Image> reply,
                                        TaskOptions task = {});
  Task<Image> render_blocking(const Document& document, int page, const RenderOptions& options = {},
                              TaskOptions task = {});
  Task<Image> render_blocking(const Document& document, int page, const RenderOptions& options,
                              detail::Reply<Image> reply, TaskOptions task = {});

  /// Draws a page and encodes it, both in the worker.
  Task<EncodedImage> encode(const Document& document, int page, const RenderOptions& options = {},
                            const EncodeOptions& encoding = {}, TaskOptions task = {});
  Task<EncodedImage> encode(const Document& document, int page, const RenderOptions& options,
                            const EncodeOptions& encoding, detail::Reply<EncodedImage> reply,
                            TaskOptions task = {});
  std::optional<Task<EncodedImage>> try_encode(const Document& document, int page,
                                               const RenderOptions& options = {},
                                               const EncodeOptions& encoding = {},
                                               TaskOptions task = {});
  std::optional<Task<EncodedImage>> try_encode(const Document& document, int page,
                                               const RenderOptions& options,
                                               const EncodeOptions& encoding,
                                               detail::Reply<EncodedImage> reply,
                                               TaskOptions task = {});
  Task<EncodedImage> encode_blocking(const Document& document, int page,
                                     const RenderOptions& options = {},
                                     const EncodeOptions& encoding = {}, TaskOptions task = {});
  Task<EncodedImage> encode_blocking(const Document& document, int page,
                                     const RenderOptions& options, const EncodeOptions& encoding,
                                     detail::Reply<EncodedImage> reply, TaskOptions task = {});

  /// Extracts a page's text.
  Task<PageText> text(const Document& document, int page, TaskOptions task = {});
  Task<PageText> text(const Document& document, int page, detail::Reply<PageText> reply,
                      TaskOptions task = {});
  std::optional<Task<PageText>> try_text(const Document& document, int page, TaskOptions task = {});
  std::optional<Task<PageText>> try_text(const Document& document, int page,
                                         detail::Reply<PageText> reply, TaskOptions task = {});
  Task<PageText> text_blocking(const Document& document, int page, TaskOptions task = {});
  Task<PageText> text_blocking(const Document& document, int page, detail::Reply<PageText> reply,
                               TaskOptions task = {});

  /// Asks a worker about itself, starting one if need be.
  Task<WorkerInfo> worker_info();

  /// The options in force, with `workers` worked out.
  const RendererOptions& options() const noexcept;
  /// The executor that the tasks belong to, for as long as that lives.
  Executor& executor() const noexcept;

 private:
  Renderer(Executor& executor, RendererOptions options, const char* package_worker);

  std::shared_ptr<detail::Supervisor> supervisor_;
};

}  // namespace spool::pdf
