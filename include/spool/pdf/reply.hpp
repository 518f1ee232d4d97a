#pragma once

#include <concepts>
#include <memory>
#include <type_traits>
#include <utility>

#include <spool/spool.hpp>

namespace spool::pdf::detail {

/// Holds any reply, move-only ones too, so that the Renderer's calls need not be templates.
template <class T>
class Reply {
 public:
  template <class F>
  requires(!std::same_as<std::decay_t<F>, Reply> && std::invocable<std::decay_t<F>&, Task<T>&>)
      Reply(
          F&& reply)  // NOLINT(bugprone-forwarding-reference-overload): the constraint rules it out
      : target_(new std::decay_t<F>(std::forward<F>(reply)),
                [](void* target) { delete static_cast<std::decay_t<F>*>(target); }),
        call_([](void* target, Task<T>& task) { (*static_cast<std::decay_t<F>*>(target))(task); }) {
  }

  void operator()(Task<T>& task) { call_(target_.get(), task); }

 private:
  std::unique_ptr<void, void (*)(void*)> target_;
  void (*call_)(void*, Task<T>&);
};

}  // namespace spool::pdf::detail
