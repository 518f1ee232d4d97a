#include <spool/pdf/renderer.hpp>

#include <optional>
#include <utility>

#include "pdf/api/renderer_impl.hpp"

namespace spool::pdf {

using detail::Admission;
using detail::NoReply;
using detail::Reply;

Renderer::Renderer(Executor& executor, RendererOptions options, const char* package_worker)
    : impl_(new detail::RendererImpl(executor, std::move(options), package_worker)) {}

// After a fork the threads are gone and the workers are another process's.
Renderer::~Renderer() {
  if (!impl_->inherited()) delete impl_;
}

const RendererOptions& Renderer::options() const noexcept { return impl_->options(); }

Executor& Renderer::executor() const noexcept { return impl_->executor(); }

Task<WorkerInfo> Renderer::worker_info() {
  return *impl_->submit<WorkerInfo>(Admission::or_throw, impl_->new_operation(), NoReply{}, {});
}

Task<Document> Renderer::open(Source source, OpenOptions options, const TaskOptions& task) {
  return *impl_->submit<Document>(
      Admission::or_throw, impl_->open(std::move(source), std::move(options)), NoReply{}, task);
}

Task<Document> Renderer::open(Source source, OpenOptions options, Reply<Document> reply,
                              const TaskOptions& task) {
  return *impl_->submit<Document>(Admission::or_throw,
                                  impl_->open(std::move(source), std::move(options)),
                                  std::move(reply), task);
}

std::optional<Task<Document>> Renderer::try_open(Source source, OpenOptions options,
                                                 const TaskOptions& task) {
  return impl_->submit<Document>(
      Admission::or_refuse, impl_->open(std::move(source), std::move(options)), NoReply{}, task);
}

std::optional<Task<Document>> Renderer::try_open(Source source, OpenOptions options,
                                                 Reply<Document> reply, const TaskOptions& task) {
  return impl_->submit<Document>(Admission::or_refuse,
                                 impl_->open(std::move(source), std::move(options)),
                                 std::move(reply), task);
}

Task<Document> Renderer::open_blocking(Source source, OpenOptions options,
                                       const TaskOptions& task) {
  return *impl_->submit<Document>(
      Admission::blocking, impl_->open(std::move(source), std::move(options)), NoReply{}, task);
}

Task<Document> Renderer::open_blocking(Source source, OpenOptions options, Reply<Document> reply,
                                       const TaskOptions& task) {
  return *impl_->submit<Document>(Admission::blocking,
                                  impl_->open(std::move(source), std::move(options)),
                                  std::move(reply), task);
}

Task<Image> Renderer::render(const Document& document, int page, const RenderOptions& options,
                             const TaskOptions& task) {
  return *impl_->submit<Image>(Admission::or_throw, impl_->render(document, page, options),
                               NoReply{}, task);
}

Task<Image> Renderer::render(const Document& document, int page, const RenderOptions& options,
                             Reply<Image> reply, const TaskOptions& task) {
  return *impl_->submit<Image>(Admission::or_throw, impl_->render(document, page, options),
                               std::move(reply), task);
}

std::optional<Task<Image>> Renderer::try_render(const Document& document, int page,
                                                const RenderOptions& options,
                                                const TaskOptions& task) {
  return impl_->submit<Image>(Admission::or_refuse, impl_->render(document, page, options),
                              NoReply{}, task);
}

std::optional<Task<Image>> Renderer::try_render(const Document& document, int page,
                                                const RenderOptions& options, Reply<Image> reply,
                                                const TaskOptions& task) {
  return impl_->submit<Image>(Admission::or_refuse, impl_->render(document, page, options),
                              std::move(reply), task);
}

Task<Image> Renderer::render_blocking(const Document& document, int page,
                                      const RenderOptions& options, const TaskOptions& task) {
  return *impl_->submit<Image>(Admission::blocking, impl_->render(document, page, options),
                               NoReply{}, task);
}

Task<Image> Renderer::render_blocking(const Document& document, int page,
                                      const RenderOptions& options, Reply<Image> reply,
                                      const TaskOptions& task) {
  return *impl_->submit<Image>(Admission::blocking, impl_->render(document, page, options),
                               std::move(reply), task);
}

Task<EncodedImage> Renderer::encode(const Document& document, int page,
                                    const RenderOptions& options, const EncodeOptions& encoding,
                                    const TaskOptions& task) {
  return *impl_->submit<EncodedImage>(
      Admission::or_throw, impl_->encode(document, page, options, encoding), NoReply{}, task);
}

Task<EncodedImage> Renderer::encode(const Document& document, int page,
                                    const RenderOptions& options, const EncodeOptions& encoding,
                                    Reply<EncodedImage> reply, const TaskOptions& task) {
  return *impl_->submit<EncodedImage>(Admission::or_throw,
                                      impl_->encode(document, page, options, encoding),
                                      std::move(reply), task);
}

std::optional<Task<EncodedImage>> Renderer::try_encode(const Document& document, int page,
                                                       const RenderOptions& options,
                                                       const EncodeOptions& encoding,
                                                       const TaskOptions& task) {
  return impl_->submit<EncodedImage>(
      Admission::or_refuse, impl_->encode(document, page, options, encoding), NoReply{}, task);
}

std::optional<Task<EncodedImage>> Renderer::try_encode(const Document& document, int page,
                                                       const RenderOptions& options,
                                                       const EncodeOptions& encoding,
                                                       Reply<EncodedImage> reply,
                                                       const TaskOptions& task) {
  return impl_->submit<EncodedImage>(Admission::or_refuse,
                                     impl_->encode(document, page, options, encoding),
                                     std::move(reply), task);
}

Task<EncodedImage> Renderer::encode_blocking(const Document& document, int page,
                                             const RenderOptions& options,
                                             const EncodeOptions& encoding,
                                             const TaskOptions& task) {
  return *impl_->submit<EncodedImage>(
      Admission::blocking, impl_->encode(document, page, options, encoding), NoReply{}, task);
}

Task<EncodedImage> Renderer::encode_blocking(const Document& document, int page,
                                             const RenderOptions& options,
                                             const EncodeOptions& encoding,
                                             Reply<EncodedImage> reply, const TaskOptions& task) {
  return *impl_->submit<EncodedImage>(Admission::blocking,
                                      impl_->encode(document, page, options, encoding),
                                      std::move(reply), task);
}

Task<PageText> Renderer::text(const Document& document, int page, const TaskOptions& task) {
  return *impl_->submit<PageText>(Admission::or_throw, impl_->text(document, page), NoReply{},
                                  task);
}

Task<PageText> Renderer::text(const Document& document, int page, Reply<PageText> reply,
                              const TaskOptions& task) {
  return *impl_->submit<PageText>(Admission::or_throw, impl_->text(document, page),
                                  std::move(reply), task);
}

std::optional<Task<PageText>> Renderer::try_text(const Document& document, int page,
                                                 const TaskOptions& task) {
  return impl_->submit<PageText>(Admission::or_refuse, impl_->text(document, page), NoReply{},
                                 task);
}

std::optional<Task<PageText>> Renderer::try_text(const Document& document, int page,
                                                 Reply<PageText> reply, const TaskOptions& task) {
  return impl_->submit<PageText>(Admission::or_refuse, impl_->text(document, page),
                                 std::move(reply), task);
}

Task<PageText> Renderer::text_blocking(const Document& document, int page,
                                       const TaskOptions& task) {
  return *impl_->submit<PageText>(Admission::blocking, impl_->text(document, page), NoReply{},
                                  task);
}

Task<PageText> Renderer::text_blocking(const Document& document, int page, Reply<PageText> reply,
                                       const TaskOptions& task) {
  return *impl_->submit<PageText>(Admission::blocking, impl_->text(document, page),
                                  std::move(reply), task);
}

template <class>
Task<PageText> Renderer::text(const Document& document, int page, const TextOptions& options,
                              const TaskOptions& task) {
  return *impl_->submit<PageText>(Admission::or_throw, impl_->text(document, page, options),
                                  NoReply{}, task);
}
template Task<PageText> Renderer::text<void>(const Document&, int, const TextOptions&,
                                             const TaskOptions&);

Task<PageText> Renderer::text(const Document& document, int page, const TextOptions& options,
                              Reply<PageText> reply, const TaskOptions& task) {
  return *impl_->submit<PageText>(Admission::or_throw, impl_->text(document, page, options),
                                  std::move(reply), task);
}

template <class>
std::optional<Task<PageText>> Renderer::try_text(const Document& document, int page,
                                                 const TextOptions& options,
                                                 const TaskOptions& task) {
  return impl_->submit<PageText>(Admission::or_refuse, impl_->text(document, page, options),
                                 NoReply{}, task);
}
template std::optional<Task<PageText>> Renderer::try_text<void>(const Document&, int,
                                                                const TextOptions&,
                                                                const TaskOptions&);

std::optional<Task<PageText>> Renderer::try_text(const Document& document, int page,
                                                 const TextOptions& options, Reply<PageText> reply,
                                                 const TaskOptions& task) {
  return impl_->submit<PageText>(Admission::or_refuse, impl_->text(document, page, options),
                                 std::move(reply), task);
}

template <class>
Task<PageText> Renderer::text_blocking(const Document& document, int page,
                                       const TextOptions& options, const TaskOptions& task) {
  return *impl_->submit<PageText>(Admission::blocking, impl_->text(document, page, options),
                                  NoReply{}, task);
}
template Task<PageText> Renderer::text_blocking<void>(const Document&, int, const TextOptions&,
                                                      const TaskOptions&);

Task<PageText> Renderer::text_blocking(const Document& document, int page,
                                       const TextOptions& options, Reply<PageText> reply,
                                       const TaskOptions& task) {
  return *impl_->submit<PageText>(Admission::blocking, impl_->text(document, page, options),
                                  std::move(reply), task);
}

Task<PageInfo> Renderer::page_info(const Document& document, int page, const TaskOptions& task) {
  return *impl_->submit<PageInfo>(Admission::or_throw, impl_->page_info(document, page), NoReply{},
                                  task);
}

Task<PageInfo> Renderer::page_info(const Document& document, int page, Reply<PageInfo> reply,
                                   const TaskOptions& task) {
  return *impl_->submit<PageInfo>(Admission::or_throw, impl_->page_info(document, page),
                                  std::move(reply), task);
}

std::optional<Task<PageInfo>> Renderer::try_page_info(const Document& document, int page,
                                                      const TaskOptions& task) {
  return impl_->submit<PageInfo>(Admission::or_refuse, impl_->page_info(document, page), NoReply{},
                                 task);
}

std::optional<Task<PageInfo>> Renderer::try_page_info(const Document& document, int page,
                                                      Reply<PageInfo> reply,
                                                      const TaskOptions& task) {
  return impl_->submit<PageInfo>(Admission::or_refuse, impl_->page_info(document, page),
                                 std::move(reply), task);
}

Task<PageInfo> Renderer::page_info_blocking(const Document& document, int page,
                                            const TaskOptions& task) {
  return *impl_->submit<PageInfo>(Admission::blocking, impl_->page_info(document, page), NoReply{},
                                  task);
}

Task<PageInfo> Renderer::page_info_blocking(const Document& document, int page,
                                            Reply<PageInfo> reply, const TaskOptions& task) {
  return *impl_->submit<PageInfo>(Admission::blocking, impl_->page_info(document, page),
                                  std::move(reply), task);
}

}  // namespace spool::pdf
