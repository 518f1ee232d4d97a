// Replies in the program's message loop, and in those that Windows runs for it.

#include <spool/adapters/win32.hpp>

#include "core/support.hpp"
#include "os/windows/win32.hpp"

namespace spool::test {
namespace {

class MessageLoop : public testing::Test {
 protected:
  /// Runs until WM_QUIT, and says how many messages there were.
  static int run() {
    int count = 0;
    for (MSG message; GetMessageW(&message, nullptr, 0, 0) > 0; ++count) DispatchMessageW(&message);
    return count;
  }

  void reply_with(std::function<void()> action, Dispatch dispatch = Dispatch::queued) {
    pool.submit(nothing, [action = std::move(action)](auto&) { action(); }, {.dispatch = dispatch});
  }

  Log log;
  Executor pool{{.workers = 2}};
  const Dispatcher here = Dispatcher::current();
  std::optional<Win32Adapter> adapter{std::in_place};
};

TEST_F(MessageLoop, RunsBothKindsOfReplyOnItsThread) {
  int replies = 0;
  for (int i = 0; i < 400; ++i) {
    const auto count = [&] {
      EXPECT_TRUE(here.is_current());
      if (++replies == 400) PostQuitMessage(0);
    };
    reply_with(count, i % 2 == 0 ? Dispatch::queued : Dispatch::synchronize);
  }
  run();
  EXPECT_EQ(replies, 400);
}

TEST_F(MessageLoop, GetsNoMessageWhileThereIsNoReply) {
  here.post(log.note("reply"));
  const Thread quitter([&, id = GetCurrentThreadId()] {
    log.await_words(1);
    std::this_thread::sleep_for(300ms);
    PostThreadMessageW(id, WM_QUIT, 0, 0);
  });
  EXPECT_EQ(run(), 2);  // One runs the reply, and the next finds that there is no other.
}

TEST_F(MessageLoop, ADialogThatAReplyOpensGetsTheWaitingRepliesAndLaterOnes) {
  static HWND dialog = nullptr;
  here.post([&] {
    struct alignas(4) {
      DLGTEMPLATE frame{WS_POPUP | WS_CAPTION, 0, 0, 0, 0, 50, 50};
      WORD menu_class_and_title[3]{};
    } const layout;
    const DLGPROC note_window = [](HWND window, UINT, WPARAM, LPARAM) -> INT_PTR {
      dialog = window;
      return FALSE;
    };
    EXPECT_EQ(DialogBoxIndirectW(nullptr, &layout.frame, nullptr, note_window), 7);
    log.add("closed");
    PostQuitMessage(0);
  });
  here.post([&] {
    log.add("waiting");
    reply_with([&] {
      log.add("later");
      EndDialog(dialog, 7);
    });
  });
  run();
  EXPECT_EQ(log.text(), "waiting later closed");
}

TEST_F(MessageLoop, RepliesArriveWhileAWindowIsBeingMoved) {
  static std::function<void()> on_move;
  WNDCLASSW kind{};
  kind.lpszClassName = L"moved";
  kind.lpfnWndProc = [](HWND window, UINT message, WPARAM first, LPARAM second) -> LRESULT {
    if (message == WM_ENTERSIZEMOVE) on_move();
    return DefWindowProcW(window, message, first, second);
  };
  RegisterClassW(&kind);
  const HWND window = CreateWindowW(L"moved", L"", WS_OVERLAPPEDWINDOW | WS_VISIBLE, 0, 0, 200, 200,
                                    nullptr, nullptr, nullptr, nullptr);
  ASSERT_NE(window, nullptr);
  on_move = [&] {
    reply_with([&] {
      log.add("reply");
      PostMessageW(window, WM_KEYDOWN, VK_ESCAPE, 0);
    });
  };
  // Windows runs its loop for a drag inside this call, until a button is released or a key ends it.
  SendMessageW(window, WM_SYSCOMMAND, SC_MOVE, 0);
  log.add("dropped");
  DestroyWindow(window);
  EXPECT_EQ(log.text(), "reply dropped");
}

TEST_F(MessageLoop, EndlessRepliesLetTheLowestKindsOfMessageThrough) {
  std::function<void()> again = [&] { here.post(again); };
  again();
  static UINT_PTR timer = 0;
  timer = SetTimer(nullptr, 0, 50, [](HWND, UINT, UINT_PTR, DWORD) {
    KillTimer(nullptr, timer);
    PostQuitMessage(0);
  });
  EXPECT_GT(run(), 1);
  again = nothing;
  while (here.pump() > 0) continue;
}

TEST_F(MessageLoop, AReplyMayDestroyTheAdapterAndLaterOnesStayQueued) {
  here.post([&] {
    adapter.reset();
    here.post(log.note("left"));
    PostQuitMessage(0);
  });
  run();
  EXPECT_EQ(log.text(), "");
  EXPECT_EQ(here.pump(), 1);
}

TEST_F(MessageLoop, TheDispatchersHandleWakesALoopWithNoAdapter) {
  adapter.reset();
  const HANDLE ready = here.handle();
  EXPECT_EQ(WaitForSingleObject(ready, 0), DWORD{WAIT_TIMEOUT});
  reply_with(nothing);
  EXPECT_EQ(MsgWaitForMultipleObjects(1, &ready, FALSE, INFINITE, 0), WAIT_OBJECT_0);
  EXPECT_EQ(here.pump(), 1);
}

}  // namespace
}  // namespace spool::test
