#include "pdf/view/tiles.hpp"

#include <algorithm>
#include <vector>

namespace spool::pdf::view {
namespace {

// In pixels. Each tile runs all of its page's content, and shows nothing until it is done. So a
// page is whole if it is small, or no wider than the view, up to A4 across a 4K screen.
constexpr double largest_whole_page = 6e6;
constexpr double largest_fitted_page = 24e6;
constexpr int tile_side = 1024;
// In bytes: a few screens, however many zooms follow each other.
constexpr std::size_t most_old_tiles = std::size_t{96} << 20;

bool is_drawn_whole(const Column& column, int page) {
  const Bounds box = column.box_of(page);
  const double width = box.x1 - box.x0;
  return width * (box.y1 - box.y0) <=
         (width <= column.view().x1 ? largest_fitted_page : largest_whole_page);
}

// The tiles of a page that `area` touches, in the page's pixels.
std::vector<Region> tiles_in(const Column& column, int page, const Bounds& area) {
  const Bounds box = column.box_of(page);
  const Bounds part = overlap(box, area);
  if (!has_area(part)) return {};
  const int width = static_cast<int>(box.x1 - box.x0);
  const int height = static_cast<int>(box.y1 - box.y0);
  if (is_drawn_whole(column, page)) return {Region()};
  const auto first = [](double pixel) { return static_cast<int>(pixel) / tile_side * tile_side; };
  std::vector<Region> regions;
  for (int y = first(part.y0 - box.y0); y < part.y1 - box.y0; y += tile_side) {
    for (int x = first(part.x0 - box.x0); x < part.x1 - box.x0; x += tile_side) {
      regions.push_back({x, y, std::min(tile_side, width - x), std::min(tile_side, height - y)});
    }
  }
  return regions;
}

}  // namespace

void Tiles::update(const PageSupply& supply, const Column& column, Priority priority) {
  const auto is_cut_otherwise = [&](const auto& tile) {
    return tile.second.is_whole_page != is_drawn_whole(column, std::get<0>(tile.first));
  };
  if (column.dpi() != dpi_ || std::any_of(tiles_.begin(), tiles_.end(), is_cut_otherwise)) retire();
  dpi_ = column.dpi();

  wanted_.clear();
  const Bounds& view = column.view();
  const int first = std::max(column.first_shown() - 1, 0);
  const int last = std::min(column.last_shown() + 1, column.page_count() - 1);
  // What is in view, then a screen below it, then a screen above.
  for (const double shift : {0.0, view.y1, -view.y1}) {
    const Bounds area{0, shift, view.x1, view.y1 + shift};
    for (int page = first; page <= last; ++page) {
      for (const Region& tile : tiles_in(column, page, area)) {
        wanted_.push_back({{page, tile.y, tile.x}, tile, shift == 0});
      }
    }
  }

  // Cancelling comes first, so that the workers are free for what follows.
  std::erase_if(tiles_, [&](const auto& tile) {
    return std::none_of(wanted_.begin(), wanted_.end(),
                        [&](const Wanted& one) { return one.key == tile.first; });
  });
  for (auto& [key, tile] : tiles_) tile.in_view = false;
  for (const Wanted& one : wanted_) {
    if (!one.in_view) continue;
    Tile& tile = ask_for(supply, one, priority);
    tile.in_view = true;
    tile.load.set_priority(priority);
  }
  std::erase_if(old_, [&](const OldTile& tile) { return complete(tile.page); });
}

void Tiles::look_ahead(const PageSupply& supply, std::size_t most_loads) {
  std::size_t loads = 0;
  std::erase_if(tiles_, [&](const auto& tile) {
    return !tile.second.in_view && !tile.second.load.done() && ++loads > most_loads;
  });
  for (const Wanted& one : wanted_) {
    if (loads >= most_loads) break;
    if (!tiles_.contains(one.key) && !ask_for(supply, one, Priority::normal).load.done()) ++loads;
  }
}

Tiles::Tile& Tiles::ask_for(const PageSupply& supply, const Wanted& tile, Priority priority) {
  if (const auto found = tiles_.find(tile.key); found != tiles_.end()) return found->second;
  const Load load(supply, std::get<0>(tile.key), {.dpi = dpi_, .region = tile.region}, priority);
  return tiles_.emplace(tile.key, Tile{load, tile.region == Region()}).first->second;
}

void Tiles::retire() {
  const double points = 72 / dpi_;
  for (const auto& [key, tile] : tiles_) {
    const auto [page, y, x] = key;
    const Page& picture = tile.load.page();
    if (!picture) continue;
    const Bounds box{x * points, y * points, (x + picture.width()) * points,
                     (y + picture.height()) * points};
    // What is out of view is the first to go.
    old_.insert(tile.in_view ? old_.end() : old_.begin(), {page, box, picture});
  }
  tiles_.clear();
  std::size_t bytes = 0;
  const auto size_of = [](const OldTile& tile) {
    return static_cast<std::size_t>(tile.picture.stride()) *
           static_cast<std::size_t>(tile.picture.height());
  };
  for (const OldTile& tile : old_) bytes += size_of(tile);
  for (; bytes > most_old_tiles; old_.pop_front()) bytes -= size_of(old_.front());
}

bool Tiles::complete(int page) const {
  return std::all_of(
      tiles_.lower_bound({page, 0, 0}), tiles_.lower_bound({page + 1, 0, 0}),
      [](const auto& tile) { return !tile.second.in_view || tile.second.load.done(); });
}

std::string Tiles::error(int page) const {
  for (const auto& [key, tile] : tiles_) {
    if (std::get<0>(key) == page && !tile.load.error().empty()) return tile.load.error();
  }
  return {};
}

void Tiles::paint(const Canvas& canvas, const Column& column, int page) const {
  const Bounds box = column.box_of(page);
  // Only a whole page comes in stages. A stretched picture shows more, and so lies over that.
  if (const auto whole = tiles_.find({page, 0, 0}); whole != tiles_.end()) {
    canvas.draw(box, whole->second.load.partial());
  }
  for (const OldTile& tile : old_) {
    if (tile.page == page) canvas.draw(column.to_view(page, tile.points), tile.picture);
  }
  for (const auto& [key, tile] : tiles_) {
    const auto [its_page, y, x] = key;
    if (its_page != page) continue;
    const Page& picture = tile.load.page();
    canvas.draw(
        {box.x0 + x, box.y0 + y, box.x0 + x + picture.width(), box.y0 + y + picture.height()},
        picture);
  }
}

}  // namespace spool::pdf::view
