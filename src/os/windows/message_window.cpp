// The one file that needs user32.dll, which a sandboxed process may be unable to load.

#include <memory>
#include <optional>

#include "os/poller.hpp"
#include "os/windows/win32.hpp"

namespace spool::os {

/// At any time exactly one thing will bring the next call of step(): a posted message, the
/// window's timer, or the wait for the handle.
struct MessageWindow::State {
  static constexpr UINT step_message = WM_APP;
  static constexpr UINT_PTR step_timer = 1;
  static constexpr Time longest_run = 30'000'000;

  static LRESULT CALLBACK procedure(HWND window, UINT message, WPARAM first, LPARAM second) {
    auto* self = reinterpret_cast<State*>(GetWindowLongPtrW(window, GWLP_USERDATA));
    if (self == nullptr || (message != step_message && message != WM_TIMER)) {
      return DefWindowProcW(window, message, first, second);
    }
    if (message == WM_TIMER) KillTimer(window, step_timer);
    self->step();
    return 0;
  }

  void step() noexcept {
    if (!is_ready(handle, {})) return watch();
    // The next step comes first, so that a loop nested in the function gets it. Windows delivers
    // input, painting and WM_QUIT only when nothing is posted, so a long run ends with a timer.
    const Time now = read_clock(Clock::monotonic);
    if (run_ends == never) run_ends = now + longest_run;
    if (now >= run_ends || PostMessageW(window, step_message, 0, 0) == 0) pause();
    const auto function = on_signalled;  // It may destroy this object.
    (*function)();
  }

  void pause() noexcept {
    run_ends = never;
    SetTimer(window, step_timer, USER_TIMER_MINIMUM, nullptr);
  }

  void watch() noexcept {
    run_ends = never;
    try {
      wait.emplace(handle, [target = window] {
        // A queue holds 10,000 posted messages, and any number of sent ones.
        if (PostMessageW(target, step_message, 0, 0) == 0) {
          SendNotifyMessageW(target, step_message, 0, 0);
        }
      });
    } catch (const std::exception&) {
      pause();  // The system is short of memory, so try again then.
    }
  }

  const int handle;
  const std::shared_ptr<const std::function<void()>> on_signalled;
  HWND window = nullptr;
  std::optional<HandleWait> wait{};
  Time run_ends = never;
};

MessageWindow::MessageWindow(int handle, std::function<void()> on_signalled)
    : state_(new State{handle, std::make_shared<std::function<void()>>(std::move(on_signalled))}) {
  // A class of the system's, so that there is none to register.
  state_->window = CreateWindowExW(0, L"STATIC", L"spool replies", 0, 0, 0, 0, 0, HWND_MESSAGE,
                                   nullptr, nullptr, nullptr);
  if (state_->window == nullptr) {
    const DWORD error = GetLastError();
    throw_win32(error, "spool: cannot make a message window");
  }
  SetWindowLongPtrW(state_->window, GWLP_USERDATA, reinterpret_cast<LONG_PTR>(state_.get()));
  SetWindowLongPtrW(state_->window, GWLP_WNDPROC, reinterpret_cast<LONG_PTR>(State::procedure));
  state_->watch();
}

MessageWindow::~MessageWindow() {
  if (is_last_thread()) return;
  state_->wait.reset();
  SetWindowLongPtrW(state_->window, GWLP_USERDATA, 0);
  DestroyWindow(state_->window);
}

}  // namespace spool::os
