// A thread that waits in spool serves the messages that are sent to its windows.

#include "core/support.hpp"
#include "os/windows/win32.hpp"

namespace spool::test {
namespace {

class SentMessages : public testing::Test {
 protected:
  SentMessages() {
    SetWindowLongPtrW(window, GWLP_USERDATA, reinterpret_cast<LONG_PTR>(this));
    SetWindowLongPtrW(window, GWLP_WNDPROC, reinterpret_cast<LONG_PTR>(procedure));
  }
  ~SentMessages() override { DestroyWindow(window); }

  static LRESULT CALLBACK procedure(HWND target, UINT message, WPARAM first, LPARAM second) {
    if (message != WM_APP) return DefWindowProcW(target, message, first, second);
    reinterpret_cast<SentMessages*>(GetWindowLongPtrW(target, GWLP_USERDATA))->on_message();
    return 42;
  }
  auto sender() const {
    return [this] { EXPECT_EQ(SendMessageW(window, WM_APP, 0, 0), 42); };
  }

  int served = 0;
  std::function<void()> on_message = [this] { ++served; };
  HWND window =
      CreateWindowExW(0, L"STATIC", L"", 0, 0, 0, 0, 0, HWND_MESSAGE, nullptr, nullptr, nullptr);
  Executor pool{{.workers = 2}};
};

TEST_F(SentMessages, AreServedInEveryKindOfWait) {
  pool.submit(sender()).wait();
  pool.submit(sender()).wait(1h);
  pool.post(sender());
  pool.wait_idle();
  const Event started;
  {
    const Work work(pool, [&] { started.set(), sender()(); });
    work.submit();
    started.wait();
  }
  pool.submit(nothing, [&](auto&) { pool.submit(sender()).wait(); });
  Dispatcher::current().pump(Timeout::never());
  pool.post(sender());
  pool.shutdown();
  EXPECT_EQ(served, 6);
}

TEST_F(SentMessages, PostedOnesStayQueued) {
  PostMessageW(window, WM_APP, 0, 0);
  pool.submit(sender()).wait();
  EXPECT_EQ(served, 1);
  MSG message;
  EXPECT_TRUE(PeekMessageW(&message, window, WM_APP, WM_APP, PM_REMOVE));
}

TEST_F(SentMessages, TheProcedureMayWaitForWhatTheOuterWaitWants) {
  const Semaphore counts;
  on_message = [&] {
    pool.post([&] { counts.release(); });
    counts.wait();
  };
  pool.post([&] { sender()(), counts.release(); });
  EXPECT_TRUE(counts.wait());
  pool.wait_idle();
}

}  // namespace
}  // namespace spool::test
