#include "worker/parts/markup.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "worker/draw/appearances/entries.hpp"
#include "worker/objects/text_string.hpp"
#include "worker/parts/quotes.hpp"
#include "worker/text/transform.hpp"

namespace spool::worker {
namespace {

struct MarkupKind {
  std::string_view subtype;
  std::string_view name;
  bool marks_text = false;
};

constexpr std::array<MarkupKind, 18> markup_kinds{{
    {"/Highlight", "highlight", true},
    {"/Underline", "underline", true},
    {"/Squiggly", "squiggly", true},
    {"/StrikeOut", "strike_out", true},
    {"/Redact", "redact", true},
    {"/Text", "text"},
    {"/FreeText", "free_text"},
    {"/Line", "line"},
    {"/Square", "square"},
    {"/Circle", "circle"},
    {"/Polygon", "polygon"},
    {"/PolyLine", "poly_line"},
    {"/Caret", "caret"},
    {"/Stamp", "stamp"},
    {"/Ink", "ink"},
    {"/FileAttachment", "file_attachment"},
    {"/Sound", "sound"},
    {"/Projection", "projection"},
}};

std::vector<Quad> quads_of(const objects::Object& annotation, const pdfium::Matrix& to_shown) {
  constexpr std::size_t numbers_in_a_quad = 8;
  constexpr double farthest = 1e12;  // In units of the page. Any scale leaves it finite.
  std::vector<double> numbers = appearances::numbers_of(objects::entry(annotation, "/QuadPoints"));
  if (numbers.size() < numbers_in_a_quad) {
    const auto [left, top, right, bottom] = rectangle_of(objects::entry(annotation, "/Rect"));
    numbers = {left, top, right, top, left, bottom, right, bottom};
  }
  std::vector<Quad> quads(numbers.size() / numbers_in_a_quad);
  auto number = numbers.begin();
  const auto next = [&] { return static_cast<float>(std::clamp(*number++, -farthest, farthest)); };
  for (Quad& quad : quads) {
    for (layout::Point& corner : quad) {
      const float x = next();
      corner = transformed(to_shown, x, next());
    }
  }
  return quads;
}

// The quotes are the same in any format of the text, and whatever else is asked for.
QuotableText quotable_text(const PageView& view) {
  TextOptions options = view.options;
  options.wanted = {.order = options.wanted.order, .words = false, .characters = true};
  return QuotableText(read_text(view.page, options).characters);
}

}  // namespace

std::vector<pdf::Annotation> read_markup(PageView& view) {
  using objects::entry;
  std::vector<pdf::Annotation> found;
  std::vector<std::pair<std::size_t, std::vector<Quad>>> marks;
  int index = -1;
  for (const objects::Object& stored : view.annotations()) {
    ++index;
    const std::string subtype = objects::name_of(entry(stored, "/Subtype"));
    const auto kind =
        std::ranges::find(markup_kinds, std::string_view(subtype), &MarkupKind::subtype);
    if (kind == markup_kinds.end() || (view.hides(index) && !view.options.hidden_text)) continue;
    const std::optional<pdf::Bounds> box = view.box_of(stored);
    if (!box) continue;
    std::string text = objects::text_of(entry(stored, "/Contents"));
    if (text.empty()) text = objects::rich_text_of(entry(stored, "/RC"));
    std::string author = objects::text_of(entry(stored, "/T"));
    view.count(sizeof(pdf::Annotation) + text.size() + author.size());
    if (kind->marks_text) {
      marks.emplace_back(found.size(), quads_of(stored, view.to_shown));
      view.count(marks.back().second.size() * sizeof(Quad));
    }
    found.push_back({std::string(kind->name), std::move(text), std::move(author), *box});
  }
  if (marks.empty()) return found;
  // This comes last, since reading the text may turn the parser to other pages.
  const QuotableText text = quotable_text(view);
  for (const auto& [at, quads] : marks) view.count((found[at].quoted = text.under(quads)).size());
  return found;
}

}  // namespace spool::worker
