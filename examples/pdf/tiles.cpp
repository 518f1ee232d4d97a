// What a viewer does: the tiles in view go before the thumbnails, and a zoom cancels the tiles
// that it makes useless.

#include <iostream>
#include <vector>

#include <spool/pdf.hpp>

namespace pdf = spool::pdf;

// Cancelling a view cancels the when_all that it awaits, and so all of its tiles.
spool::Coroutine<std::size_t> view(pdf::Renderer& renderer, pdf::Document document, int dpi) {
  constexpr int side = 256;
  std::vector<spool::Task<pdf::Image>> tiles;
  for (const int y : {0, side}) {
    for (const int x : {0, side}) {
      tiles.push_back(renderer.render(document, 0, {.dpi = dpi, .region = {x, y, side, side}},
                                      {.priority = spool::Priority::critical}));
    }
  }
  co_return (co_await spool::when_all(tiles)).size();
}

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: tiles FILE");
  spool::Executor pool;
  pdf::Renderer renderer(pool);
  const pdf::Document document = renderer.open(argv[1]).get();

  for (int page = 0; page < document.page_count(); ++page) {
    renderer.render(document, page, {.max_side = 128}, {.priority = spool::Priority::low});
  }
  pool.spawn(view(renderer, document, 150)).cancel(spool::CancelReason::superseded);
  std::cout << "drew " << pool.spawn(view(renderer, document, 600)).get() << " tiles\n";
  pool.wait_idle();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
