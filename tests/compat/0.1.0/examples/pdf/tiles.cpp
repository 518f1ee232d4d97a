// What a viewer does: the tiles in view go before the thumbnails, and a zoom cancels the tiles
// that it makes useless.

#include <iostream>

#include <spool/pdf.hpp>

namespace pdf = spool::pdf;

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: tiles FILE");
  constexpr int tile = 256;
  int drawn = 0;
  spool::Executor pool;
  pdf::Renderer renderer(pool);
  const pdf::Document document = renderer.open(argv[1]).get();

  for (int page = 0; page < document.page_count(); ++page) {
    renderer.render(document, page, {.max_side = 128}, {.priority = spool::Priority::low});
  }

  const auto show = [&](int dpi, const spool::CancelToken& view) {
    for (const int y : {0, tile}) {
      for (const int x : {0, tile}) {
        const auto draw = [&drawn, view](spool::Task<pdf::Image>& task) {
          // A tile can finish just before its view is cancelled.
          if (!view.cancelled() && task.state() == spool::TaskState::succeeded) ++drawn;
        };
        renderer.render(document, 0, {.dpi = dpi, .region = {x, y, tile, tile}}, draw,
                        {.priority = spool::Priority::critical, .token = view});
      }
    }
  };

  spool::CancelSource old_view;
  show(150, old_view.token());
  old_view.cancel(spool::CancelReason::superseded);
  const spool::CancelSource new_view;
  show(600, new_view.token());

  pool.wait_idle();
  std::cout << "drew " << drawn << " tiles\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
