#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>

#include <spool/pdf/view.hpp>

#include "pdf/view/column.hpp"
#include "pdf/view/search.hpp"
#include "pdf/view/selection.hpp"
#include "pdf/view/tiles.hpp"

namespace spool::pdf::view {

/// What is behind a View. Each call of that changes some members, and then calls redraw().
class Model {
 public:
  Model(Renderer& renderer, ViewOptions given);

  /// Brings the requests into line with the members, and tells the program.
  void update();
  /// The same where the picture has changed.
  void redraw();
  /// After a change of zoom, fit or size. What was at the point stays there.
  void lay_out(double x, double y);
  void go_to(int page, std::optional<double> left, std::optional<double> top);
  /// Runs a callback of the program later, unless the view has gone by then.
  void post(std::function<void()> callback) const;

  bool empty() const { return column.page_count() == 0; }
  bool complete() const;
  int current_page() const;
  /// The text, links and matches of a page in view, or else a default Page.
  const Page& content(int page) const;
  /// Of the search that is under way, and only on a page in view.
  std::span<const Match> matches(int page) const;
  const Match* current_match() const;
  bool has_selection() const;
  /// Only one that leads somewhere.
  const Link* link_at(const PagePoint& point) const;

  const ViewOptions options;
  PageSupply for_view;
  PageSupply for_background;  // Its pages do not change the picture.

  int view_width = 0;
  int view_height = 0;
  double screen_dpi = 96;
  double zoom = 1;
  Fit fit = Fit::none;
  Column column;
  /// From go_to, until the next scroll. The last pages may never reach the top of the view.
  std::optional<int> chosen_page;
  std::int64_t revision = 0;

  Tiles tiles;
  struct Content {
    Load load;
    bool stale = false;  ///< Its matches are of an earlier search.
    Page earlier{};      ///< Stands in until `load` is done.
  };
  std::map<int, Content> contents;
  Search search;
  /// The current match is still to be scrolled to.
  bool revealing = false;
  Selection selection;
  /// While the button is down: where it was pressed, and whether that may still be a click.
  std::optional<PagePoint> pressed;
  bool clicking = false;
  std::optional<Copy> copy;

 private:
  int gap() const;
  void need_content(int page, Priority priority);
  void reveal_match();
  void update_copy();
  void update_contents();

  // has_selection() goes through the characters of a page, so it is kept for a revision.
  mutable std::int64_t selection_revision_ = -1;
  mutable bool has_selection_ = false;
  // Whether on_change is on its way. Posted callbacks hold it weakly.
  std::shared_ptr<bool> announced_ = std::make_shared<bool>(false);
};

}  // namespace spool::pdf::view
