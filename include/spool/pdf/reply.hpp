#pragma once

#include <utility>

#include <spool/detail/callback.hpp>
#include <spool/task.hpp>

namespace spool::pdf::detail {

/// Holds any reply, move-only ones too, so that the Renderer's calls need not be templates.
/// It cannot be empty, so `{}` in its place means TaskOptions.
template <class T>
class Reply {
 public:
  template <spool::detail::CallableWith<Task<T>&> F>
  Reply(F reply) : target_(std::move(reply)) {}

  void operator()(Task<T>& task) { target_(task); }

 private:
  spool::detail::Callback<Task<T>&> target_;
};

}  // namespace spool::pdf::detail
