#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include <spool/pdf.hpp>

#include "support/files.hpp"
#include "support/pdfs.hpp"
#include "support/processes.hpp"

namespace spool::pdf {

using namespace std::chrono_literals;
namespace pdfs = test::pdfs;
using test::eventually;

/// So that a failed assertion shows the name.
inline std::ostream& operator<<(std::ostream& out, ErrorCode code) {
  return out << to_string(code);
}

/// The error that the task fails with. It is a test failure if there is none.
template <class T>
Error error_of(Task<T> task) {
  try {
    task.get();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("the task succeeded");
}

inline testing::AssertionResult mentions(const std::exception& error, const std::string& text) {
  if (std::strstr(error.what(), text.c_str()) != nullptr) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << error.what() << "\" lacks \"" << text << '"';
}

/// As 0xAARRGGBB.
inline std::uint32_t pixel(const Image& image, int x, int y) {
  std::uint32_t value = 0;
  std::memcpy(&value, image.data() + std::ptrdiff_t{y} * image.stride() + std::ptrdiff_t{x} * 4, 4);
  return value;
}

inline bool same_pixels(const Image& a, const Image& b) {
  return a.width() == b.width() && a.height() == b.height() &&
         std::memcmp(a.data(), b.data(), std::size_t(a.stride()) * std::size_t(a.height())) == 0;
}

inline std::vector<pid_t> workers_of_this_process() { return test::children_of(getpid()); }

/// Tests with the real worker. None may leave a child behind, live or defunct.
class WithRenderer : public testing::Test {
 protected:
  void start(RendererOptions options = {.workers = 1}) {
    renderer.emplace(pool, std::move(options));
  }

  Document open(const std::string& bytes, const OpenOptions& options = {}) {
    if (!renderer) start();
    return renderer->open_bytes(bytes, options).get();
  }
  Image render(const Document& document, int page = 0, const RenderOptions& options = {.dpi = 72}) {
    return renderer->render(document, page, options).get();
  }

  std::string text_of(const Document& document, int page = 0) {
    return renderer->text(document, page).get().text();
  }

  /// So that the next page has to open its document again.
  static void lose_the_worker() {
    for (const pid_t worker : workers_of_this_process()) test::kill_process(worker);
    ASSERT_TRUE(eventually([] { return workers_of_this_process().empty(); }));
  }

  void TearDown() override {
    renderer.reset();
    pool.wait_idle();
    EXPECT_EQ(workers_of_this_process(), std::vector<pid_t>());
  }

  test::ScratchDir scratch;
  Executor pool{{.workers = 2}};
  std::optional<Renderer> renderer;
};

inline constexpr const char* stand_in_extension = os::has_handles ? ".com" : "";

/// Tests with stand_in_worker.cpp.
class WithStandIn : public WithRenderer {
 protected:
  RendererOptions with_stand_in(RendererOptions options, const std::string& manner = "sound") {
    options.worker_path = scratch / (manner + stand_in_extension);
    if (std::filesystem::exists(options.worker_path)) return options;
#ifdef _WIN32  // Making a link takes a privilege there.
    std::filesystem::copy_file(SPOOL_STAND_IN_WORKER, options.worker_path);
#else
    std::filesystem::create_symlink(SPOOL_STAND_IN_WORKER, options.worker_path);
#endif
    return options;
  }
  void start(RendererOptions options = {.workers = 1}, const std::string& manner = "sound") {
    WithRenderer::start(with_stand_in(std::move(options), manner));
  }

  /// A document that opens well, with a word for each page.
  Document open_pages(const std::string& words) {
    if (!renderer) start();
    return open("ok " + words, {.name = "script"});
  }
  Task<Image> submit(const Document& document, int page, const TaskOptions& options = {}) {
    return renderer->render(document, page, {}, options);
  }

  static pid_t worker_of(const Image& image) { return static_cast<pid_t>(pixel(image, 0, 0)); }
  void open_gate() { scratch.write("gate", ""); }

  /// The lines of the workers' log that start with `prefix`.
  std::vector<std::string> logged(const std::string& prefix) const {
    std::vector<std::string> lines;
    if (!std::filesystem::exists(scratch / "log")) return lines;
    std::istringstream log(test::read_file(scratch / "log"));
    for (std::string line; std::getline(log, line);) {
      if (line.starts_with(prefix)) lines.push_back(line);
    }
    return lines;
  }
  [[nodiscard]] bool reaches(const std::string& prefix, std::size_t times = 1) const {
    return eventually([&] { return logged(prefix).size() >= times; });
  }
};

inline std::string repeat(const std::string& word, int times) {
  std::string words;
  for (int i = 0; i < times; ++i) words += word + " ";
  return words;
}

}  // namespace spool::pdf
