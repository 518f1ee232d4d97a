#pragma once

#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "pdf/view/canvas.hpp"
#include "pdf/view/column.hpp"
#include "pdf/view/load.hpp"

namespace spool::pdf::view {

/// The pictures of what is in view, and of what is about to be.
class Tiles {
 public:
  /// Asks for those in view that are missing, and drops or cancels those that are far from it.
  void update(const PageSupply& supply, const Column& column, Priority priority);
  /// Asks for those next to the view until `most_loads` are under way, and cancels any more: a
  /// slow one would keep a worker from what the user is waiting for.
  void look_ahead(const PageSupply& supply, std::size_t most_loads);
  /// Whether all of the page that is in view has come or failed.
  bool complete(int page) const;
  std::string error(int page) const;
  void paint(const Canvas& canvas, const Column& column, int page) const;

 private:
  /// The page, and the top and left of the tile in its pixels.
  using Key = std::tuple<int, int, int>;
  struct Tile {
    Load load;
    bool is_whole_page = false;
    bool in_view = false;
  };
  /// From before a zoom.
  struct OldTile {
    int page = 0;
    Bounds points{};
    Page picture{};
  };

  struct Wanted {
    Key key{};
    Region region{};
    bool in_view = false;
  };

  Tile& ask_for(const PageSupply& supply, const Wanted& tile, Priority priority);
  void retire();

  double dpi_ = 0;
  std::vector<Wanted> wanted_;
  std::map<Key, Tile> tiles_;
  std::deque<OldTile> old_;  // Those that matter least come first.
};

}  // namespace spool::pdf::view
