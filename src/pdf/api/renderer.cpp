#include <spool/pdf/renderer.hpp>

#include <optional>
#include <utility>

#include "pdf/api/renderer_impl.hpp"

namespace spool::pdf {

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
  return *impl_->submit<WorkerInfo>(Admission::or_throw, impl_->new_operation(), std::nullopt, {});
}

std::optional<Task<Document>> Renderer::submit(Admission admission,
                                               std::optional<Reply<Document>> reply,
                                               const TaskOptions& task, Source source,
                                               const OpenOptions& options) {
  return impl_->submit<Document>(admission, impl_->open(std::move(source), options),
                                 std::move(reply), task);
}

template <class T>
std::optional<Task<T>> Renderer::submit(Admission admission, std::optional<Reply<T>> reply,
                                        const TaskOptions& task, const Document& document,
                                        int index, const PageRequest& request) {
  return impl_->submit<T>(admission, impl_->page(document, index, request), std::move(reply), task);
}

template std::optional<Task<Page>> Renderer::submit(Admission, std::optional<Reply<Page>>,
                                                    const TaskOptions&, const Document&, int,
                                                    const PageRequest&);
template std::optional<Task<Image>> Renderer::submit(Admission, std::optional<Reply<Image>>,
                                                     const TaskOptions&, const Document&, int,
                                                     const PageRequest&);
template std::optional<Task<EncodedImage>> Renderer::submit(Admission,
                                                            std::optional<Reply<EncodedImage>>,
                                                            const TaskOptions&, const Document&,
                                                            int, const PageRequest&);
template std::optional<Task<PageText>> Renderer::submit(Admission, std::optional<Reply<PageText>>,
                                                        const TaskOptions&, const Document&, int,
                                                        const PageRequest&);
template std::optional<Task<PageInfo>> Renderer::submit(Admission, std::optional<Reply<PageInfo>>,
                                                        const TaskOptions&, const Document&, int,
                                                        const PageRequest&);

template <class T>
std::optional<Task<T>> Renderer::submit(Admission admission, std::optional<Reply<T>> reply,
                                        const TaskOptions& task, const Document& document,
                                        detail::Export what) {
  return impl_->submit<T>(admission, impl_->read(document, std::move(what)), std::move(reply),
                          task);
}

template std::optional<Task<Bytes>> Renderer::submit(Admission, std::optional<Reply<Bytes>>,
                                                     const TaskOptions&, const Document&,
                                                     detail::Export);
template std::optional<Task<AttachmentList::Result>> Renderer::submit(
    Admission, std::optional<Reply<AttachmentList::Result>>, const TaskOptions&, const Document&,
    detail::Export);
template std::optional<Task<ImageList::Result>> Renderer::submit(
    Admission, std::optional<Reply<ImageList::Result>>, const TaskOptions&, const Document&,
    detail::Export);

}  // namespace spool::pdf
