// compare_images FILE PAGES DPI...: draws the first pages with spool's large images and without,
// and prints the counts that scripts/compare-images adds up.

#include <algorithm>
#include <cstdio>
#include <string>

#include "worker/file/failure.hpp"
#include "worker/images/comparison.hpp"

int main(int argc, char** argv) try {
  using spool::test::Comparison;
  if (argc < 4) return 2;
  Comparison file(argv[1]);
  const int pages = std::min(file.document().page_count(), std::stoi(argv[2]));
  std::size_t views = 0;
  std::size_t qualified = 0;
  std::size_t images = 0;
  std::size_t differed = 0;
  for (int index = 0; index < pages; ++index) {
    for (int argument = 3; argument < argc; ++argument) {
      // Each page meets all turns, and each resolution does so over four pages.
      const int variant = index + argument - 3;
      spool::test::View view{{.dpi = std::stod(argv[argument]),
                              .max_side = 6000,
                              .quarter_turns = static_cast<std::uint8_t>(variant % 4)},
                             variant % 7 == 6};
      try {
        const auto [taken, same] = file.compare(index, view, Comparison::Check::where_tried);
        ++views;
        qualified += taken > 0 ? 1 : 0;
        images += taken;
        differed += same ? 0 : 1;
        if (!same)
          std::fprintf(stderr, "%s: page %d at %s dpi\n", argv[1], index + 1, argv[argument]);
      } catch (const spool::worker::Failure&) {
        break;
      }
    }
  }
  std::printf("%zu %zu %zu %zu\n", views, qualified, images, differed);
} catch (const spool::worker::Failure&) {
  std::puts("0 0 0 0");
}
