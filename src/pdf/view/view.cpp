#include <spool/pdf/view.hpp>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include <spool/pdf/selection.hpp>

#include "base/text.hpp"
#include "pdf/view/links.hpp"
#include "pdf/view/model.hpp"

namespace spool::pdf {
namespace {

using SelectionUnit = view::Selection::Unit;

constexpr std::uint32_t paper_colour = 0xFFFFFF;
constexpr std::uint32_t selection_colour = 0xA6CCFF;
constexpr std::uint32_t match_colour = 0xFFEE58;
constexpr std::uint32_t current_match_colour = 0xFFA726;
// In inches on the screen. A hand moves this far in a click.
constexpr double click_slack = 0.04;

void require_finite(std::initializer_list<double> numbers) {
  if (std::all_of(numbers.begin(), numbers.end(), [](double one) { return std::isfinite(one); })) {
    return;
  }
  throw std::invalid_argument("a view takes only finite numbers");
}

}  // namespace

View::View(Renderer& renderer, ViewOptions options) {
  constexpr double widest_gap = 1000;  // In points.
  if (!(options.gap >= 0 && options.gap <= widest_gap)) {
    throw std::invalid_argument("a view's gap must be from 0 to 1000 points");
  }
  model_ = std::make_unique<view::Model>(renderer, std::move(options));
}

View::~View() = default;

void View::set_document(const Document& document) {
  view::Model& model = *model_;
  model.for_view.document = model.for_background.document = document;
  model.column = {};
  model.tiles = {};
  model.contents.clear();
  model.search = {};
  model.selection = {};
  model.revealing = false;
  model.chosen_page.reset();
  model.pressed.reset();
  model.copy.reset();
  model.lay_out(0, 0);
  model.redraw();
}

void View::resize(int width, int height, double dpi) {
  constexpr int longest_side = 1 << 16;  // In pixels, as window systems have it.
  constexpr double finest_screen = 10'000;
  if (std::min(width, height) < 0 || std::max(width, height) > longest_side ||
      !(dpi >= 1 && dpi <= finest_screen)) {
    throw std::invalid_argument(
        "a view's sides must be from 0 to 65536, and its dpi from 1 to 10000");
  }
  model_->view_width = width;
  model_->view_height = height;
  model_->screen_dpi = dpi;
  model_->lay_out(0, 0);
  model_->redraw();
}

void View::set_zoom(double zoom, double x, double y) {
  require_finite({zoom, x, y});
  model_->zoom = zoom;
  model_->fit = Fit::none;
  model_->lay_out(x, y);
  model_->redraw();
}

void View::set_fit(Fit fit) {
  const int page = model_->current_page();
  model_->fit = fit;
  model_->lay_out(0, 0);
  if (fit == Fit::page) model_->go_to(page, {}, {});
  model_->redraw();
}

void View::scroll_to(std::int64_t x, std::int64_t y) {
  view::Column& column = model_->column;
  const std::pair before{column.x(), column.y()};
  column.scroll_to(static_cast<double>(x), static_cast<double>(y));
  if (before == std::pair{column.x(), column.y()}) return;
  model_->chosen_page.reset();
  model_->revealing = false;
  model_->redraw();
}

void View::go_to(int page, std::optional<double> left, std::optional<double> top) {
  require_finite({left.value_or(0), top.value_or(0)});
  model_->go_to(page, left, top);
  model_->redraw();
}

void View::press(double x, double y, bool double_click) {
  require_finite({x, y});
  if (model_->empty()) return;
  const view::PagePoint point = model_->column.to_page(x, y);
  model_->pressed = point;
  model_->clicking = !double_click;
  model_->selection = {double_click ? SelectionUnit::words : SelectionUnit::nothing, point, point};
  model_->redraw();
}

void View::drag(double x, double y) {
  require_finite({x, y});
  view::Model& model = *model_;
  if (!model.pressed) return;
  if (model.clicking) {
    const auto [page, left, top] = *model.pressed;
    const Bounds start = model.column.to_view(page, {left, top, left, top});
    if (std::hypot(x - start.x0, y - start.y0) < click_slack * model.screen_dpi) return;
    model.clicking = false;
    model.selection.unit = SelectionUnit::characters;
  }
  const double inside_x = std::clamp<double>(x, 0, model.view_width);
  const double inside_y = std::clamp<double>(y, 0, model.view_height);
  scroll_to(model.column.x() + std::lround(std::clamp(x - inside_x, -1e6, 1e6)),
            model.column.y() + std::lround(std::clamp(y - inside_y, -1e6, 1e6)));
  const view::PagePoint point = model.column.to_page(inside_x, inside_y);
  if (std::exchange(model.selection.focus, point) != point) model.redraw();
}

void View::release(double x, double y) {
  drag(x, y);
  view::Model& model = *model_;
  const std::optional<view::PagePoint> pressed = std::exchange(model.pressed, std::nullopt);
  const Link* const link = pressed && model.clicking ? model.link_at(*pressed) : nullptr;
  if (link == nullptr) return;
  if (link->page) {
    go_to(*link->page, link->left, link->top);
  } else {
    open_address(link->uri);
  }
}

void View::open_address(std::string_view uri) {
  const std::optional<std::string> address = view::address_to_open(uri);
  if (!address || !model_->options.on_link) return;
  model_->post([tell = model_->options.on_link, safe = *address] { tell(safe); });
}

Hit View::hit(double x, double y) const {
  require_finite({x, y});
  if (model_->empty()) return Hit::nothing;
  const view::PagePoint point = model_->column.to_page(x, y);
  if (model_->link_at(point) != nullptr) return Hit::link;
  const bool on_text = character_at(model_->content(point.page), point.x, point.y) != nullptr;
  return on_text ? Hit::text : Hit::nothing;
}

void View::select_all() {
  if (model_->empty()) return;
  model_->pressed.reset();
  model_->selection = {SelectionUnit::document, {}, {.page = model_->column.page_count() - 1}};
  model_->redraw();
}

void View::select_match() {
  const Match* const match = model_->current_match();
  if (match == nullptr) return;
  const view::PagePoint page{.page =
                                 model_->search.current().value_or(view::Search::Position()).page};
  model_->pressed.reset();
  model_->selection = {SelectionUnit::range, page, page, {match->start, match->end}};
  model_->redraw();
}

void View::copy() {
  if (model_->selection.unit == SelectionUnit::nothing) return;
  model_->copy.emplace(model_->selection);
  model_->update();
}

void View::find(std::string_view phrase) {
  view::Model& model = *model_;
  if (model.options.pictures_only) throw std::logic_error("a view of pictures only cannot search");
  model.search = base::trim(phrase).empty()
                     ? view::Search()
                     : view::Search(phrase, model.column.page_count(), model.current_page());
  model.revealing = false;
  for (auto& [page, content] : model.contents) content.stale = true;
  model.redraw();
}

void View::find_next(bool backwards) {
  model_->search.step(backwards);
  model_->update();
}

ViewState View::state() const {
  const view::Model& model = *model_;
  const view::Column& column = model.column;
  ViewState state{.revision = model.revision,
                  .width = column.width(),
                  .height = column.height(),
                  .x = column.x(),
                  .y = column.y(),
                  .zoom = model.zoom,
                  .fit = model.fit,
                  .page = model.current_page(),
                  .complete = model.complete(),
                  .has_selection = model.has_selection()};
  model.search.describe(state);
  return state;
}

std::vector<ShownPage> View::shown_pages() const {
  const view::Column& column = model_->column;
  std::vector<ShownPage> pages;
  if (model_->empty()) return pages;
  for (int page = column.first_shown(); page <= column.last_shown(); ++page) {
    pages.push_back({page, column.box_of(page), model_->tiles.error(page)});
  }
  return pages;
}

int View::page_at(double y) const { return model_->column.page_at(y); }

Bounds View::page_box(int page) const { return model_->column.box_of(page); }

void View::paint(std::uint8_t* top_row, std::ptrdiff_t stride, std::uint32_t background) const {
  const view::Model& model = *model_;
  const view::Canvas canvas{top_row, stride, model.column.view()};
  if (view::has_area(canvas.clip) && std::abs(stride) < std::ptrdiff_t{4} * model.view_width) {
    throw std::invalid_argument(
        "the stride is less than 4 bytes for each pixel of the view's width");
  }
  canvas.fill(canvas.clip, background);
  for (const ShownPage& shown : shown_pages()) {
    const view::Canvas paper = canvas.within(shown.box);
    paper.fill(shown.box, paper_colour);
    model.tiles.paint(paper, model.column, shown.page);

    const auto mark = [&](const std::vector<Bounds>& boxes, std::uint32_t colour) {
      for (const Bounds& box : boxes) paper.tint(model.column.to_view(shown.page, box), colour);
    };
    const Page& content = model.content(shown.page);
    view::Search::Position position{shown.page, 0};
    for (const Match& match : model.matches(shown.page)) {
      mark(match.boxes, position == model.search.current() ? current_match_colour : match_colour);
      ++position.match;
    }
    const auto [start, end] = model.selection.range_on(shown.page, content);
    mark(boxes_between(content, start, end), selection_colour);
  }
}

}  // namespace spool::pdf
