// The example of docs/start/cpp.md. Run it from the top of the checkout.

#include <iostream>

#include <spool/pdf.hpp>

int main() {
  spool::Executor pool;
  spool::pdf::Renderer renderer(pool);
  const auto document = renderer.open("examples/sample.pdf").get();
  for (int page = 0; page < document.page_count(); ++page) {
    renderer.page(document, page, {.dpi = 150}, [page](spool::Task<spool::pdf::Page>& task) {
      std::cout << "page " << page << " is " << task.get().width() << " pixels wide\n";
    });
  }
  pool.wait_idle();  // The pages are drawn in parallel; the replies run here, on the main thread.
}
