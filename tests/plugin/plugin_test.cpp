// The core inside shared libraries that a program loads and unloads.

#include <dlfcn.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <iterator>
#include <string>
#include <thread>

#include <gtest/gtest.h>

namespace {

namespace fs = std::filesystem;

class Plugin {
 public:
  explicit Plugin(const char* path) : handle_(dlopen(path, RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
  }
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;
  ~Plugin() { dlclose(handle_); }

  int use_everything() const { return call<int>("use_everything"); }
  const void* shared_executor() const { return call<const void*>("shared_executor"); }

 private:
  template <class Result>
  Result call(const char* name) const {
    return reinterpret_cast<Result (*)()>(dlsym(handle_, name))();
  }

  void* handle_;
};

bool is_loaded(const char* path) {
  void* handle = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
  if (handle != nullptr) dlclose(handle);
  return handle != nullptr;
}

auto descriptor_count() { return std::distance(fs::directory_iterator("/proc/self/fd"), {}); }

/// The system lists a thread for a moment after it has been joined.
void await_no_thread_of_spool() {
  for (bool found = true; found; std::this_thread::yield()) {
    found = false;
    for (const auto& thread : fs::directory_iterator("/proc/self/task")) {
      std::string name;
      std::ifstream(thread.path() / "comm") >> name;
      found = found || name.starts_with("spool");
    }
  }
}

TEST(Plugins, EachHasAWholeCoreOfItsOwn) {
  const Plugin first(FIRST_PLUGIN);
  const Plugin second(SECOND_PLUGIN);
  EXPECT_EQ(first.use_everything(), 1);
  EXPECT_EQ(second.use_everything(), 1);
  EXPECT_NE(first.shared_executor(), second.shared_executor());
}

TEST(Plugins, UnloadingLeavesNoThreadOrDescriptorBehind) {
  const auto descriptors = descriptor_count();
  for (const char* path : {FIRST_PLUGIN, HIDDEN_PLUGIN, FIRST_PLUGIN, HIDDEN_PLUGIN}) {
    EXPECT_EQ(Plugin(path).use_everything(), 1);
    EXPECT_FALSE(is_loaded(path)) << path;
    EXPECT_EQ(descriptor_count(), descriptors);
    await_no_thread_of_spool();
  }
}

TEST(Plugins, AThreadThatUsedOneCanEndAfterItIsUnloaded) {
  std::promise<int> used;
  std::promise<void> unloaded;
  std::thread user;
  {
    const Plugin plugin(HIDDEN_PLUGIN);
    user = std::thread([&] {
      used.set_value(plugin.use_everything());
      unloaded.get_future().wait();
    });
    EXPECT_EQ(used.get_future().get(), 1);
  }
  EXPECT_FALSE(is_loaded(HIDDEN_PLUGIN));
  unloaded.set_value();
  user.join();
}

}  // namespace
