// spool inside DLLs, whose code runs under the loader lock when they are unloaded and at exit.

#include "core/support.hpp"
#include "os/windows/win32.hpp"

namespace spool::test {
namespace {

/// Loads a DLL, calls its one function, and returns the DLL.
HMODULE start(const wchar_t* name, bool keep_busy) {
  const HMODULE module = LoadLibraryW(name);
  auto* function = os::find_function<int(int)>(name, "start");
  EXPECT_TRUE(function != nullptr && function(keep_busy ? 1 : 0) == 1);
  return module;
}

TEST(Dlls, OneThatHoldsTheCoreStaysLoadedForItsThreads) {
  Thread([] { EXPECT_TRUE(FreeLibrary(start(L"core_user.dll", false))); }).join();
  EXPECT_NE(GetModuleHandleW(L"core_user.dll"), nullptr);
}

TEST(Dlls, OneThatUsesTheCLibraryMayFreeItsExecutorAsItIsUnloaded) {
  for (int round = 0; round < 5; ++round) {
    EXPECT_TRUE(FreeLibrary(start(L"c_user.dll", false)));
    EXPECT_EQ(GetModuleHandleW(L"c_user.dll"), nullptr);
    await([] { return threads_named("in-dll") == 0; });
  }
}

TEST(Dlls, ExitPassesTheirExecutorsWhoseThreadsWindowsHasEnded) {
  for (const bool from_new_thread : {false, true}) {
    const auto run = [&] {
      start(L"core_user.dll", true);
      start(L"c_user.dll", true);
      if (from_new_thread) std::thread([] { ExitProcess(7); }).join();
      std::exit(7);
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(7), "c_user has ended.*\n.*core_user has ended");
  }
}

}  // namespace
}  // namespace spool::test
