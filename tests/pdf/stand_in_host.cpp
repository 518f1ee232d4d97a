// A program that uses a Renderer, for tests that stop it, kill it, limit it or watch it exit.
//
//   stand_in_host SCENE WORKER DOCUMENT
//
// It prints "ok" or the error of the last page that it asked for. An empty WORKER is the real one.

#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <thread>

#include <spool/pdf.hpp>

namespace {

using namespace spool;
using namespace std::chrono_literals;

void wait_for_file(const std::filesystem::path& path) {
  while (!std::filesystem::exists(path)) std::this_thread::sleep_for(1ms);
}

void forbid_new_threads() {
  constexpr uid_t nobody = 65534;  // The limit does not bind root.
  const rlimit one{1, 1};
  if ((geteuid() == 0 && setuid(nobody) != 0) || setrlimit(RLIMIT_NPROC, &one) != 0) {
    throw std::runtime_error("cannot limit the number of processes");
  }
}

// The main thread never runs the reply that is queued for it.
void exit_with_a_reply_pending(const pdf::RendererOptions& options, const char* file,
                               Dispatch dispatch) {
  static Executor pool({.workers = 1});
  static pdf::Renderer renderer(pool, options);
  const pdf::Document document = renderer.open(file).get();
  const auto reply = [](Task<pdf::Image>&) {};
  const Task<pdf::Image> done = renderer.render(document, 0, {}, reply, {.dispatch = dispatch});
  renderer.render(document, 1, {}, reply, {.dispatch = dispatch});
  while (done.state() != TaskState::succeeded) std::this_thread::sleep_for(1ms);
  std::puts("ok");
  std::thread([] { std::exit(EXIT_SUCCESS); }).join();
}

void play(const std::string& scene, const char* worker, const std::filesystem::path& file) {
  pdf::RendererOptions options{.workers = 1, .cancel_grace = 3s, .worker_path = worker};
  if (scene == "timed") options.timeout = 3s;
  if (scene == "one-process") forbid_new_threads();
  if (scene.starts_with("exit")) {
    return exit_with_a_reply_pending(options, file.c_str(),
                                     scene == "exit" ? Dispatch::queued : Dispatch::synchronize);
  }
  Executor pool({.workers = 1});
  pdf::Renderer renderer(pool, options);
  const pdf::Document document = renderer.open(file).get();
  if (scene == "cancel") {
    const Task<pdf::Image> unwanted = renderer.render(document, 0);
    wait_for_file(file.parent_path() / "cancel");
    unwanted.cancel();
    renderer.worker_info().get();  // The supervisor has now seen the cancellation.
    std::filesystem::create_directory(file.parent_path() / "cancelled");
  }
  if (scene == "drop") {
    renderer.render(document, 0);
    pool.wait_idle();
  }
  renderer.render(document, document.page_count() > 1 ? 1 : 0).get();
  std::puts("ok");
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 4) return 2;
  try {
    play(arguments[1], arguments[2], arguments[3]);
  } catch (const std::exception& error) {
    std::puts(error.what());
  }
}
