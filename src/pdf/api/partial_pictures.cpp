// Renderer::page_progressively. Each partial picture is the result of a task of its own, so the
// executor's rules for replies, guards and groups cover it.

#include <memory>
#include <stdexcept>
#include <utility>

#include <spool/pdf/renderer.hpp>

#include "pdf/api/renderer_impl.hpp"

namespace spool::pdf {
namespace {

using OnPartial = std::function<void(const Page&)>;

struct NoOwner final : spool::detail::RemoteOwner {
  void on_cancelled() noexcept override {}
  void on_priority_changed() noexcept override {}
  void on_released() noexcept override {}
};

// Called on the supervisor's thread.
struct PartialSender {
  void operator()(const detail::RemoteHandle& whole, Page picture) {
    if (!on_its_way.expired()) return;  // A thread that does not pump has one picture at most.
    const auto ticket = std::make_shared<char>();
    on_its_way = ticket;
    const auto reply = [ticket, whole, function = on_partial](Task<Page>& partial) {
      const bool wanted =
          whole.handle().state() == TaskState::running && partial.state() == TaskState::succeeded;
      if (const auto alive = function.lock(); alive && wanted) (*alive)(partial.get());
    };
    const auto task = detail::RemoteTask<Page>::accept(executor, detail::Admission::or_refuse,
                                                       std::make_shared<NoOwner>(), reply, options);
    if (task) task->succeed(std::move(picture));
  }

  spool::detail::ExecutorHandle executor;
  TaskOptions options;
  std::weak_ptr<const OnPartial> on_partial;  // The page's reply owns it, and destroys it.
  std::weak_ptr<char> on_its_way{};
};

void require_plain_pixels(const PageRequest& request) {
  const auto refuse_if = [](bool set, std::string_view option) {
    if (set) throw OptionError(option, "partial pictures are pixels in colour, of the crop box");
  };
  refuse_if(!request.image, "image");
  refuse_if(request.format.has_value(), "format");
  refuse_if(request.gray, "gray");
  refuse_if(request.mono, "mono");
  refuse_if(request.box != Box::crop, "box");
}

}  // namespace

Task<Page> Renderer::submit(OnPartial on_partial, detail::Reply<Page> reply,
                            const TaskOptions& task, const Document& document, int index,
                            const PageRequest& request) {
  if (!on_partial) throw std::invalid_argument("spool: on_partial is empty");
  if (task.dispatch == Dispatch::worker) {
    throw std::invalid_argument("spool: partial pictures need one thread, so not Dispatch::worker");
  }
  require_plain_pixels(request);
  auto function = std::make_shared<const OnPartial>(std::move(on_partial));
  std::unique_ptr<detail::Operation> operation = impl_->page(document, index, request);
  if (!operation->tile) {
    const TaskOptions guards{.priority = task.priority,
                             .reply_on = task.reply_on,
                             .reply_while = task.reply_while,
                             .group = task.group,
                             .name = task.name};
    operation->show_partial = PartialSender{impl_->executor_handle(), guards, function};
  }
  detail::Reply<Page> owner([function = std::move(function), reply = std::move(reply)](
                                Task<Page>& ended) mutable { reply(ended); });
  return *impl_->submit<Page>(Admission::or_throw, std::move(operation), std::move(owner), task);
}

}  // namespace spool::pdf
