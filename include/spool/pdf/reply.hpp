#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <spool/detail/callback.hpp>
#include <spool/detail/not_in_await.hpp>
#include <spool/task.hpp>
#include <spool/task_options.hpp>

namespace spool::pdf::detail {

/// Holds any reply, move-only ones too, so that the Renderer's code need not be in its header.
template <class T>
class Reply {
 public:
  template <spool::detail::CallableWith<Task<T>&> F>
  explicit Reply(F reply) : target_(std::move(reply)) {}

  void operator()(Task<T>& task) { target_(task); }

 private:
  spool::detail::Callback<Task<T>&> target_;
};

template <class R>
concept IsTaskOptions = std::same_as<std::remove_cvref_t<R>, TaskOptions>;

/// What follows a call's own arguments. Braces deduce nothing, so they give the default of R, which
/// is TaskOptions.
template <class R, class T>
concept ReplyOrOptions = IsTaskOptions<R> || spool::detail::CallableWith < R,
        Task<T>
& > ;

/// The last argument: TaskOptions after a reply, and nothing that can be given after TaskOptions.
struct NothingMore {
  explicit NothingMore() = default;
};
template <class R>
using After = std::conditional_t<IsTaskOptions<R>, NothingMore, TaskOptions>;

/// Never given. It keeps GCC 12 from destroying a reply's captures twice in a co_await.
template <class R>
using Guard = spool::detail::NotInAwaitIf<std::conditional_t<IsTaskOptions<R>, int, R>>;

}  // namespace spool::pdf::detail
