// Renders the first page of a PDF into memory.

#include <iostream>

#include <spool/pdf.hpp>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: first_page FILE\n";
    return 2;
  }
  try {
    spool::pdf::Renderer renderer;
    const spool::pdf::Document document = renderer.open(argv[1]).get();
    const spool::pdf::Image image = renderer.render(document, 0, {.dpi = 300}).get();
    std::cout << document.page_count() << " pages, and the first is " << image.width() << " x "
              << image.height() << " pixels\n";
  } catch (const spool::pdf::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
