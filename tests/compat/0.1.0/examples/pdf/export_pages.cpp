// Writes every page as a PNG in the current folder. Memory stays level however long the document
// and however slow the disk, and a bad page costs only itself.

#include <fstream>
#include <iostream>
#include <string>

#include <spool/pdf.hpp>

namespace pdf = spool::pdf;

void save(const std::string& name, const pdf::EncodedImage& image) {
  std::ofstream file(name, std::ios::binary);
  file.write(reinterpret_cast<const char*>(image.bytes().data()), std::ssize(image.bytes()));
  if (!file.flush()) throw std::runtime_error("cannot write " + name);
  std::cout << "wrote " << name << '\n';
}

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: export_pages FILE");
  int failed = 0;
  spool::Executor pool({.queue_capacity = 16});
  pdf::Renderer renderer(pool, {.timeout = std::chrono::seconds(30)});
  const pdf::Document document = renderer.open(argv[1]).get();

  for (int page = 0; page < document.page_count(); ++page) {
    // It runs on this thread, while encode_blocking or wait_idle waits.
    const auto reply = [&failed, page](spool::Task<pdf::EncodedImage>& task) {
      try {
        save("page-" + std::to_string(page + 1) + ".png", task.get());
      } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        ++failed;
      }
    };
    renderer.encode_blocking(document, page, {.dpi = 150}, {.format = pdf::Format::png}, reply,
                             {.dispatch = spool::Dispatch::synchronize});
  }
  pool.wait_idle();
  std::cout << document.page_count() << " pages, " << failed << " failed\n";
  return failed == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
