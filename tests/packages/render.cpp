// Writes a PDF's first page to page-1.png, and prints which worker drew it.

#include <iostream>

#include <spool/pdf.hpp>
#include <spool/pdf/batch.hpp>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  spool::pdf::Renderer renderer;
  const auto summary = spool::pdf::render_batch(
      renderer, {.inputs = {argv[1]}, .output = "page-1.png", .pages = "1"});
  std::cout << canonical(renderer.worker_info().get().path).string() << '\n';
  return summary.ok == 1 ? 0 : 1;
}
