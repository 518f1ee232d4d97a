#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <spool/pdf/renderer.hpp>

namespace spool::pdf {

namespace view {
class Model;
}

enum class Fit { none, width, page };

/// What a click at a point would meet, and so which pointer to show there.
enum class Hit { nothing, text, link };

/// The callbacks are posted to the view's thread, so none runs inside a call of the view, and each
/// may destroy it.
struct ViewOptions {
  /// Of the pages in view. Their neighbours and text are `normal`, and a search is `low`.
  Priority priority = Priority::critical;
  /// Between pages, in points at actual size.
  double gap = 10;
  /// Reads no text or links, as a strip of thumbnails need not.
  bool pictures_only = false;
  /// View::state() may have changed.
  std::function<void()> on_change{};
  /// A link to an http, https or mailto address was clicked. The address is printable ASCII with no
  /// quotes. The view follows links within the document itself, and ignores all others.
  std::function<void(const std::string& uri)> on_link{};
  /// What View::copy() asked for. An error says which pages were left out of it, and why.
  std::function<void(const std::string& text, const std::string& error)> on_copy{};
};

struct ViewState {
  /// Changes whenever View::paint() would give another picture.
  std::int64_t revision = 0;
  /// The size of the column of pages, and where in it the view's top left corner is, in pixels.
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t x = 0;
  std::int64_t y = 0;
  /// 1 is actual size.
  double zoom = 1;
  Fit fit = Fit::none;
  /// The page that is being read.
  int page = 0;
  /// All that is in view has come, or has failed.
  bool complete = false;
  bool has_selection = false;
  bool searching = false;
  /// The matches that were found so far, and which of them is current, from 0, or else -1.
  std::int64_t matches = 0;
  std::int64_t match = -1;
  /// Pages that the search could not read.
  int unsearched = 0;
};

struct ShownPage {
  int page = 0;
  /// In the view's pixels.
  Bounds box{};
  /// Why it has no picture. Painting this is left to the program.
  std::string error{};
};

/// All of a viewer but its window: a scrolling column of pages with zoom, selection, search and
/// links. A widget tells it of its size and the mouse, and shows what it paints.
///
/// It belongs to the thread that made it, which must run replies. No call waits. It holds only what
/// is in view or next to it, and cancels the rest. The renderer must outlive it. Points are in
/// device pixels from the top left of the view, and pages count from 0.
class View {
 public:
  explicit View(Renderer& renderer, ViewOptions options = {});
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  /// Cancels all that is pending. No callback comes after it.
  ~View();

  /// Goes to its start, and ends the search and the selection. A default Document shows nothing.
  void set_document(const Document& document);
  /// `dpi` is the screen's: the pixels in an inch of a page at actual size.
  void resize(int width, int height, double dpi);

  /// Clamped to between 0.01 and 64. What is at the point stays there. Old pictures are stretched
  /// until the new ones come.
  void set_zoom(double zoom, double x = 0, double y = 0);
  /// Fits the current page, now and after each resize, until set_zoom.
  void set_fit(Fit fit);
  /// These two are clamped. `left` and `top` are in points on the page.
  void scroll_to(std::int64_t x, std::int64_t y);
  void go_to(int page, std::optional<double> left = {}, std::optional<double> top = {});

  /// The main button of the mouse. A drag selects, and scrolls while it is outside the view. A
  /// double click selects a word, and a single one follows a link.
  void press(double x, double y, bool double_click = false);
  void drag(double x, double y);
  void release(double x, double y);
  Hit hit(double x, double y) const;
  /// As a click on a link to it would, such as for an entry of the outline.
  void open_address(std::string_view uri);
  void select_all();
  /// Selects the current match, if it is in view. The selection outlasts the search.
  void select_match();
  /// Reads the selected text, for ViewOptions::on_copy. It replaces a copy that is under way.
  void copy();

  /// Searches the whole document as PageRequest::find does, and shows the first match from the
  /// current page on. A blank phrase ends the search. Throws as Phrases::add does.
  void find(std::string_view phrase);
  /// Shows the next or previous match, once that is known. It wraps around.
  void find_next(bool backwards = false);

  ViewState state() const;
  std::vector<ShownPage> shown_pages() const;
  /// The nearest page to a height in the view, and a page's place, whether or not it is in view.
  int page_at(double y) const;
  Bounds page_box(int page) const;
  /// Paints the whole view, with pixels as in Page::data(). `stride` is the bytes from one row to
  /// the next, which may be negative. `background` is 0xRRGGBB.
  void paint(std::uint8_t* top_row, std::ptrdiff_t stride, std::uint32_t background) const;

 private:
  std::unique_ptr<view::Model> model_;
};

}  // namespace spool::pdf
