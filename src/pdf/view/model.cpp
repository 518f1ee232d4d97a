#include "pdf/view/model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "pdf/view/links.hpp"

namespace spool::pdf::view {
namespace {

constexpr double least_zoom = 0.01;  // Fits the widest page that PDF allows, 200 inches.
constexpr double most_zoom = 64;

}  // namespace

Model::Model(Renderer& renderer, ViewOptions given)
    : options(std::move(given)),
      for_view{&renderer, {}, [this] { redraw(); }, !options.pictures_only},
      for_background{&renderer, {}, [this] { update(); }} {}

void Model::redraw() {
  ++revision;
  update();
}

void Model::update() {
  update_copy();
  if (!empty()) {
    // A copy goes before a search, and that before the pages next to the view.
    const std::size_t room = copy ? 0 : background_loads(for_background);
    if (search.update(for_background, room)) {
      revealing = true;
      ++revision;
    }
    reveal_match();
    tiles.update(for_view, column, options.priority);
    update_contents();
    tiles.look_ahead(for_view, complete() ? room - std::min(room, search.loads()) : 0);
  }
  if (!options.on_change || std::exchange(*announced_, true)) return;
  post([tell = options.on_change, announced = announced_.get()] {
    *announced = false;
    tell();
  });
}

void Model::update_copy() {
  if (!copy || !copy->update(for_background)) return;
  if (options.on_copy) {
    post([tell = options.on_copy, text = std::move(copy->text), error = copy->error()] {
      tell(text, error);
    });
  }
  copy.reset();
}

void Model::post(std::function<void()> callback) const {
  Dispatcher::current().post([callback = std::move(callback), view = std::weak_ptr(announced_)] {
    if (!view.expired()) callback();
  });
}

void Model::need_content(int page, Priority priority) {
  const auto found = contents.find(page);
  if (found != contents.end() && !found->second.stale) return;
  const PageRequest request{.image = false,
                            .parts = Part::characters | Part::words | Part::links,
                            .find = search.phrase()};
  contents.insert_or_assign(page,
                            Content{{for_view, page, request, priority}, false, content(page)});
}

void Model::update_contents() {
  if (options.pictures_only) return;
  const int first = column.first_shown();
  const int last = column.last_shown();
  const int to_reveal = revealing ? search.current().value_or(Search::Position()).page : first;
  std::erase_if(contents, [&](const auto& entry) {
    return (entry.first < first || entry.first > last) && entry.first != to_reveal;
  });
  // Pages that only pass by are never read.
  for (int page = first; page <= last; ++page) {
    if (tiles.complete(page)) need_content(page, Priority::normal);
  }
}

void Model::reveal_match() {
  const std::optional<Search::Position>& current = search.current();
  if (!revealing || !current) return;
  need_content(current->page, options.priority);
  if (!contents.at(current->page).load.done()) return;
  revealing = false;
  const Match* const match = current_match();
  if (match == nullptr || match->boxes.empty()) {
    go_to(current->page, {}, {});
    return;
  }
  const Bounds box = column.to_view(current->page, match->boxes.front());
  // One that is not wholly in view comes to a third of the way across.
  const auto scrolled = [](std::int64_t now, double from, double to, int side) {
    return static_cast<double>(now) + (from >= 0 && to <= side ? 0 : from - side / 3.0);
  };
  column.scroll_to(scrolled(column.x(), box.x0, box.x1, view_width),
                   scrolled(column.y(), box.y0, box.y1, view_height));
  chosen_page = current->page;
}

int Model::gap() const { return static_cast<int>(std::lround(options.gap * screen_dpi / 72)); }

void Model::lay_out(double x, double y) {
  const Document& document = for_view.document;
  const bool at_start = empty() || (column.y() == 0 && y == 0);
  const bool centred = empty() || fit != Fit::none;
  const PagePoint fixed = empty() ? PagePoint() : column.to_page(x, y);
  if (fit != Fit::none && document.page_count() > 0) {
    const PageSize size = size_to_show(document, current_page());
    double scale = (view_width - gap()) / size.width;
    if (fit == Fit::page) scale = std::min(scale, (view_height - gap()) / size.height);
    zoom = scale * 72 / screen_dpi;
  }
  zoom = std::clamp(zoom, least_zoom, most_zoom);
  column = Column(document, zoom * screen_dpi, gap(), view_width, view_height);
  if (empty()) return;
  column.put(fixed, x, y);
  column.scroll_to(centred ? static_cast<double>(column.width() - view_width) / 2
                           : static_cast<double>(column.x()),
                   at_start ? 0 : static_cast<double>(column.y()));
}

void Model::go_to(int page, std::optional<double> left, std::optional<double> top) {
  if (empty()) return;
  page = std::clamp(page, 0, column.page_count() - 1);
  const PageSize size = size_to_show(for_view.document, page);
  const PagePoint target{page, std::clamp(left.value_or(0), 0.0, size.width),
                         std::clamp(top.value_or(0), 0.0, size.height)};
  const int margin = gap() / 2;
  // It moves sideways only for a place that is out of view.
  const double now = column.box_of(page).x0 + target.x * column.scale();
  column.put(target, left && (now < 0 || now >= view_width) ? margin : now, margin);
  chosen_page = page;
  revealing = false;
}

bool Model::complete() const {
  for (int page = column.first_shown(); page <= column.last_shown(); ++page) {
    if (!tiles.complete(page)) return false;
  }
  return !empty() && !revealing &&
         std::all_of(contents.begin(), contents.end(),
                     [](const auto& entry) { return entry.second.load.done(); });
}

int Model::current_page() const { return chosen_page.value_or(column.page_at(view_height / 4.0)); }

const Page& Model::content(int page) const {
  static const Page none;
  const auto found = contents.find(page);
  if (found == contents.end()) return none;
  return found->second.load.done() ? found->second.load.page() : found->second.earlier;
}

std::span<const Match> Model::matches(int page) const {
  const auto found = contents.find(page);
  if (found == contents.end() || found->second.stale) return {};
  return found->second.load.page().matches();
}

const Match* Model::current_match() const {
  const std::optional<Search::Position>& current = search.current();
  if (!current) return nullptr;
  const std::span<const Match> all = matches(current->page);
  const auto index = static_cast<std::size_t>(current->match);
  return index < all.size() ? &all[index] : nullptr;
}

bool Model::has_selection() const {
  if (std::exchange(selection_revision_, revision) == revision) return has_selection_;
  has_selection_ = selection.unit != Selection::Unit::nothing;
  const int page = selection.first_page();
  if (page == selection.last_page() && content(page)) {
    const auto [start, end] = selection.range_on(page, content(page));
    has_selection_ = start < end;
  }
  return has_selection_;
}

const Link* Model::link_at(const PagePoint& point) const {
  const Link* topmost = nullptr;
  for (const Link& link : content(point.page).links()) {
    const Bounds& box = link.box;
    if (point.x < box.x0 || point.x > box.x1 || point.y < box.y0 || point.y > box.y1) continue;
    if (link.page || address_to_open(link.uri)) topmost = &link;
  }
  return topmost;
}

}  // namespace spool::pdf::view
