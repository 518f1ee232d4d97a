// Opens a document, renders its pages in parallel, and paints them on the main thread.

#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include <spool/pdf.hpp>

namespace pdf = spool::pdf;
using namespace std::chrono_literals;

void paint(const pdf::Image& image) { std::cout << "painted " << image.width() << " pixels\n"; }

spool::Coroutine<> show(pdf::Renderer& renderer, std::string file, spool::Dispatcher ui) {
  const pdf::Document document = co_await renderer.open(file);
  std::vector<spool::Task<pdf::Image>> pages;
  pages.reserve(static_cast<std::size_t>(document.page_count()));
  for (int page = 0; page < document.page_count(); ++page) {
    pages.push_back(renderer.render(document, page, {.dpi = 150}));
  }
  const std::vector<pdf::Image> images = co_await spool::when_all(pages);
  co_await spool::resume_on(ui);
  for (const pdf::Image& image : images) paint(image);
}

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: pipeline FILE");
  spool::Executor pool;
  pdf::Renderer renderer(pool);
  pool.spawn(show(renderer, argv[1], spool::Dispatcher::current()), {.timeout = 1min}).get();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
