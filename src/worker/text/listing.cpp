#include "worker/text/listing.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "worker/draw/page_matrix.hpp"
#include "worker/file/failure.hpp"
#include "worker/text/transform.hpp"

// PDFium's list of characters has been through its own idea of layout: it adds spaces and line
// ends, sorts a line's objects, reverses right-to-left words, and leaves out what it takes for a
// repeat. This file gets back to glyphs.

namespace spool::worker {
namespace {

using layout::Box;
using layout::Glyph;
using layout::Point;

float font_size_of(const PlacedObject& text) {
  float size = 0;
  pdfium::FPDFTextObj_GetFontSize(text.handle, &size);
  return size == 0 ? 1 : size;
}

struct TextPaint {
  std::uint32_t colour = 0;
  bool invisible = false;
  bool thickened = false;  // Both filled and stroked, which is how a missing bold face is faked.
};

TextPaint paint_of_text(pdfium::Object* text) {
  constexpr int text_mode_fill = 0;
  constexpr int text_mode_fill_and_stroke = 2;
  constexpr int text_mode_clip = 7;
  const int mode = pdfium::FPDFTextObj_GetTextRenderMode(text);
  unsigned red = 0;
  unsigned green = 0;
  unsigned blue = 0;
  unsigned alpha = 1;
  const auto read = mode == pdfium::text_mode_stroke ? pdfium::FPDFPageObj_GetStrokeColor
                                                     : pdfium::FPDFPageObj_GetFillColor;
  read(text, &red, &green, &blue, &alpha);
  // Some OCR programs fill their text with a clear colour.
  return {.colour = red << 16U | green << 8U | blue,
          .invisible = mode == pdfium::text_mode_invisible || mode == text_mode_clip ||
                       (mode == text_mode_fill && alpha == 0),
          .thickened = mode == text_mode_fill_and_stroke};
}

// Stable. It sorts the runs of glyphs, so that each glyph is moved once.
void sort_by_object(std::vector<PageGlyph>& glyphs) {
  if (std::ranges::is_sorted(glyphs, {}, &PageGlyph::object)) return;
  std::vector<std::span<PageGlyph>> runs;
  for_each_object(glyphs, [&](std::span<PageGlyph> run) { runs.push_back(run); });
  std::ranges::stable_sort(runs, {}, [](std::span<PageGlyph> run) { return run[0].object; });
  std::vector<PageGlyph> sorted;
  sorted.reserve(glyphs.size());
  for (const std::span<PageGlyph> run : runs) std::ranges::move(run, std::back_inserter(sorted));
  glyphs = std::move(sorted);
}

// What all glyphs of one text object have in common.
struct Style {
  Style(const PlacedObject& object, std::shared_ptr<const PageFont> font) {
    const float font_size = font_size_of(object);
    const Point along = Point{object.matrix.a, object.matrix.b} * font_size;
    const Point up = Point{object.matrix.c, object.matrix.d} * font_size;
    Glyph& glyph = model.glyph;
    glyph.direction = along * (1 / std::hypot(along.x, along.y));
    const Point upright = glyph.offset_of(up);
    glyph.size = std::abs(upright.y);
    glyph.mirrored = upright.y > 0;
    slant = upright.x / upright.y;
    glyph.annotation = object.annotation;
    model.object = &object;
    model.font = std::move(font);
    const TextPaint paint = paint_of_text(object.handle);
    model.invisible = paint.invisible;
    constexpr float least_italic_slant = 0.12F;  // The tangent of 7 degrees.
    glyph.font = model.font->face(paint.thickened, std::abs(slant) > least_italic_slant);
    glyph.colour = paint.colour;
  }

  // PDFium gives no advance, only an upright box around the glyph's cell and its ink.
  float advance_from(const Box& loose, const Glyph& glyph) const {
    if (std::abs(slant) + std::abs(glyph.direction.x * glyph.direction.y) < 0.01F) {
      return std::max(reach_of(loose, glyph), 0.0F);
    }
    const Point middle = glyph.offset_of(loose.centre());
    return std::max(2 * (middle.x - slant * middle.y), 0.0F);
  }

  PageGlyph model;
  float slant = 0;
};

class CharacterReader {
 public:
  CharacterReader(const std::vector<PlacedObject>& texts, const pdfium::Matrix& to_shown)
      : texts_(texts), to_shown_(to_shown), states_(texts.size()) {
    objects_.reserve(texts.size());
    for (const PlacedObject& text : texts) objects_.emplace(text.handle, &text);
  }

  // Appends the characters of the page's active objects, which are `active`.
  void read(pdfium::Page* page, std::span<const PlacedObject> active) {
    const pdfium::Owned<pdfium::TextPage> text = list_characters(page, narrow_writing(active));
    if (!text) throw Failure(protocol::Code::damaged, "the page's text is damaged");
    const int count = pdfium::FPDFText_CountChars(text.get());
    if (glyphs_.empty()) glyphs_.reserve(static_cast<std::size_t>(count));
    style_.reset();
    for (int index = 0; index < count; ++index) read_character(text.get(), index);
  }

  // In the order of their objects.
  std::vector<PageGlyph> take() {
    sort_by_object(glyphs_);
    return std::exchange(glyphs_, {});
  }

  // The objects of which PDFium may have left out glyphs, because equal ones lie in their place.
  std::vector<PlacedObject> crowded() {
    std::vector<PlacedObject> found;
    for (const PlacedObject& text : texts_) {
      const State state = state_of(text);
      if (text.actual_text == nullptr && (state.listed ? state.crowded : !state.narrow)) {
        found.push_back(text);
      }
    }
    return found;
  }

  // PDFium drops a replacement text that has only characters past U+FFFF, or that overlaps.
  void add_unlisted_replacements(std::vector<PageGlyph>& glyphs) {
    const std::size_t before = glyphs.size();
    for (std::size_t first = 0, last = 0; first < texts_.size(); first = last) {
      const PlacedObject& text = texts_[first];
      bool listed = false;
      bool drawn = false;  // InDesign gives a bullet's text to a space beside it as well.
      for (; last < texts_.size() && texts_[last].actual_text == text.actual_text; ++last) {
        listed = listed || states_[last].listed;
        drawn = drawn || !states_[last].narrow;
      }
      if (listed || !drawn || text.actual_text == nullptr) continue;
      glyphs.push_back(Style(text, font_of(text)).model);
      glyphs.back().overlaps = true;
    }
    if (glyphs.size() > before) sort_by_object(glyphs);
  }

  // PDFium does not list an object that is only a space. If it takes room, it still ends a word.
  void note_unlisted_spaces(std::vector<PageGlyph>& glyphs) {
    constexpr float least_room = 0.2F;  // In ems, from its start to that of the next glyph.
    // In ems. A wider gap is a space anyway, unless glyphs that are drawn later fill it.
    constexpr float widest_gap = 0.15F;
    constexpr float same_line = 0.1F;  // In ems.
    for (std::size_t at = 1; at < glyphs.size(); ++at) {
      if (glyphs[at].object - glyphs[at - 1].object < 2) continue;
      const PlacedObject& blank = *(glyphs[at].object - 1);
      if (!state_of(blank).narrow || blank.actual_text != nullptr) continue;
      Glyph& before = glyphs[at - 1].glyph;
      const Point start = before.offset_of({blank.matrix.e, blank.matrix.f});
      const Point next = before.offset_of(glyphs[at].glyph.origin);
      before.space_after = start.x > before.advance / 2 && next.x > before.advance &&
                           next.x < before.advance + widest_gap * before.size &&
                           next.x - start.x > least_room * before.size &&
                           std::abs(start.y) + std::abs(next.y) < same_line * before.size;
    }
  }

 private:
  struct State {
    bool listed = false;
    bool narrow = false;
    bool crowded = false;
  };

  State& state_of(const PlacedObject& text) {
    return states_[static_cast<std::size_t>(&text - texts_.data())];
  }

  const std::shared_ptr<const PageFont>& font_of(const PlacedObject& text) {
    pdfium::Font* handle = pdfium::FPDFTextObj_GetFont(text.handle);
    std::shared_ptr<const PageFont>& font = fonts_[handle];
    if (!font) font = std::make_shared<PageFont>(describe_font(handle));
    return font;
  }

  // Those of the objects without width that may be more than spaces, which are too common to read.
  // Their font may lack the glyphs, or have only blank ones.
  std::vector<pdfium::Object*> narrow_writing(std::span<const PlacedObject> active) {
    std::vector<const PlacedObject*> narrow;
    std::unordered_set<pdfium::Font*> with_ink;
    pdfium::Font* last = nullptr;
    for (const PlacedObject& text : active) {
      pdfium::Font* font = pdfium::FPDFTextObj_GetFont(text.handle);
      if (has_no_width(text.handle)) {
        narrow.push_back(&text);
      } else if (std::exchange(last, font) != font) {
        with_ink.insert(font);
      }
    }
    std::vector<pdfium::Object*> writing;
    for (const PlacedObject* text : narrow) {
      state_of(*objects_.at(text->handle)).narrow = true;
      const PageFont& font = *font_of(*text);
      // In a form with large units, PDFium takes any text to be too narrow.
      if (font.stand_in || !with_ink.contains(font.handle) || !text->bounds.empty() ||
          paint_of_text(text->handle).invisible) {
        writing.push_back(text->handle);
      }
    }
    return writing;
  }

  // PDFium leaves out a glyph that has the font, the code and the place of one of the last few.
  void start_object(const PlacedObject& text) {
    constexpr std::size_t compared = 7;
    style_.emplace(text, font_of(text));
    state_of(text).listed = true;
    for (const PageGlyph& each : std::span(glyphs_).last(std::min(compared, glyphs_.size()))) {
      if (each.font == style_->model.font && each.object != &text &&
          text.bounds.contains(each.glyph.ink.centre())) {
        state_of(text).crowded = state_of(*each.object).crowded = true;
      }
    }
  }

  void read_character(pdfium::TextPage* text, int index) {
    char32_t code = pdfium::FPDFText_GetUnicode(text, index);
    double sides[4] = {};
    pdfium::FPDFText_GetCharBox(text, index, &sides[0], &sides[2], &sides[3], &sides[1]);
    if (sides[0] == sides[2] && sides[1] == sides[3]) {  // PDFium has made this one up.
      if (code == U' ' && !glyphs_.empty()) note_gap(glyphs_.back());
      return;
    }
    pdfium::Object* handle = pdfium::FPDFText_GetTextObject(text, index);
    if (!style_ || style_->model.object->handle != handle) {
      const auto found = objects_.find(handle);
      if (found == objects_.end()) return;
      start_object(*found->second);
    }
    if (code == 2 && pdfium::FPDFText_IsHyphen(text, index) == 1) code = U'-';
    double x = 0;
    double y = 0;
    pdfium::FPDFText_GetCharOrigin(text, index, &x, &y);
    const auto narrow = [](double value) { return static_cast<float>(value); };
    const Point origin = transformed(to_shown_, narrow(x), narrow(y));
    const Box ink = transformed(
        to_shown_, {narrow(sides[0]), narrow(sides[1]), narrow(sides[2]), narrow(sides[3])});

    const PlacedObject* object = style_->model.object;
    if (!glyphs_.empty() && glyphs_.back().object == object &&
        (object->actual_text != nullptr || glyphs_.back().glyph.ink == ink)) {
      glyphs_.back().glyph.text += code;
      return;
    }
    PageGlyph& added = glyphs_.emplace_back(style_->model);
    if (code == layout::replacement_character) code = 0;
    added.unmapped = code == 0 || pdfium::FPDFText_HasUnicodeMapError(text, index) == 1;
    Glyph& glyph = added.glyph;
    glyph.text += code;
    glyph.origin = origin;
    glyph.ink = ink;
    pdfium::Rect loose;
    pdfium::FPDFText_GetLooseCharBox(text, index, &loose);
    glyph.advance = style_->advance_from(transformed(to_shown_, loose), glyph);
  }

  // The ink of an italic f hides where its advance ends. PDFium knows, and has seen a gap there.
  static void note_gap(PageGlyph& before) {
    before.gap_follows = true;
    Glyph& glyph = before.glyph;
    if (reach_of(glyph.ink, glyph) > glyph.advance - 0.001F * glyph.size) {
      glyph.advance = std::max(glyph.advance - 0.1F * glyph.size, glyph.advance / 2);
    }
  }

  const std::vector<PlacedObject>& texts_;
  pdfium::Matrix to_shown_;
  std::vector<State> states_;  // One for each of `texts_`.
  std::unordered_map<pdfium::Font*, std::shared_ptr<const PageFont>> fonts_;
  std::unordered_map<pdfium::Object*, const PlacedObject*> objects_;
  std::optional<Style> style_;
  std::vector<PageGlyph> glyphs_;
};

// PDFium sorts the objects of a line by insertion, which takes quadratic time if they come out of
// order. These are the ends of batches that each hold few such objects. Usually there is one.
std::vector<std::size_t> batch_ends(const std::vector<PlacedObject>& texts,
                                    const pdfium::Matrix& to_unturned) {
  constexpr std::size_t most_steps = std::size_t{1} << 19U;
  std::vector<std::size_t> ends;
  std::size_t steps = 0;
  std::size_t line_start = 0;
  Point rightmost;
  for (std::size_t at = 0; at < texts.size(); ++at) {
    const Point place = transformed(to_unturned, texts[at].matrix.e, texts[at].matrix.f);
    const Box& bounds = texts[at].bounds;
    if (std::abs(place.y - rightmost.y) > std::min(bounds.width(), bounds.height()))
      line_start = at;
    if (at == line_start || place.x >= rightmost.x) {
      rightmost = place;
    } else if (steps += at - line_start; steps > most_steps) {
      ends.push_back(at);
      line_start = at;
      steps = 0;
    }
  }
  ends.push_back(texts.size());
  return ends;
}

// Hides text objects from PDFium for as long as it lives.
class Inactive {
 public:
  explicit Inactive(std::span<const PlacedObject> texts) : texts_(texts) { set(texts_, false); }
  Inactive(const Inactive&) = delete;
  Inactive& operator=(const Inactive&) = delete;
  ~Inactive() { set(texts_, true); }

  static void set(std::span<const PlacedObject> texts, bool active) {
    for (const PlacedObject& text : texts) pdfium::FPDFPageObj_SetIsActive(text.handle, active);
  }

 private:
  std::span<const PlacedObject> texts_;
};

void read_in_batches(CharacterReader& reader, pdfium::Page* page,
                     const std::vector<PlacedObject>& texts, const pdfium::Matrix& to_shown) {
  const pdfium::Matrix from_shown{to_shown.a, to_shown.c, to_shown.b, to_shown.d, 0, 0};
  const auto ends = batch_ends(texts, from_shown * matrix_to_shown_points(page, 0));
  if (ends.size() == 1) return reader.read(page, texts);
  const Inactive all(texts);
  std::size_t start = 0;
  for (const std::size_t end : ends) {
    const auto batch = std::span(texts).subspan(start, end - start);
    Inactive::set(batch, true);
    reader.read(page, batch);
    Inactive::set(batch, false);
    start = end;
  }
}

// Moves text objects away from their neighbours and from each other for as long as it lives.
class MovedApart {
 public:
  explicit MovedApart(std::span<const PlacedObject> texts) {
    // PDFium compares an object with the 5 before it. The steps are in ems, and fit no grid.
    constexpr std::size_t places = 8;
    constexpr Point step{61.7F, 97.3F};
    for (const PlacedObject& text : texts) {
      pdfium::Matrix own{1, 0, 0, 1, 0, 0};
      pdfium::FPDFPageObj_GetMatrix(text.handle, &own);
      const Point by = step * (font_size_of(text) * static_cast<float>(moved_.size() % places + 1));
      const pdfium::Matrix moved = pdfium::Matrix{1, 0, 0, 1, by.x, by.y} * own;
      const pdfium::Matrix& m = text.matrix;
      moved_.emplace(text.handle, Move{own, {m.a * by.x + m.c * by.y, m.b * by.x + m.d * by.y}});
      pdfium::FPDFPageObj_SetMatrix(text.handle, &moved);
    }
  }
  MovedApart(const MovedApart&) = delete;
  MovedApart& operator=(const MovedApart&) = delete;
  ~MovedApart() {
    for (const auto& [handle, move] : moved_) pdfium::FPDFPageObj_SetMatrix(handle, &move.from);
  }

  void move_back(PageGlyph& each) const {
    const Point by = moved_.at(each.object->handle).shown;
    Box& ink = each.glyph.ink;
    ink = {ink.left - by.x, ink.top - by.y, ink.right - by.x, ink.bottom - by.y};
    each.glyph.origin = each.glyph.origin - by;
  }

 private:
  struct Move {
    pdfium::Matrix from;
    Point shown;
  };
  std::unordered_map<pdfium::Object*, Move> moved_;
};

// Reads `crowded` again, and takes the new glyphs of each object that now has more.
void restore_overlapping(CharacterReader& reader, pdfium::Page* page,
                         const std::vector<PlacedObject>& texts,
                         const std::vector<PlacedObject>& crowded, std::vector<PageGlyph>& glyphs) {
  const Inactive all(texts);
  const MovedApart apart(crowded);
  Inactive::set(crowded, true);
  reader.read(page, crowded);
  std::vector<PageGlyph> again = reader.take();
  std::vector<PageGlyph> whole;
  auto next = glyphs.begin();
  for_each_object(again, [&](std::span<PageGlyph> run) {
    const PlacedObject* object = run[0].object;
    const auto first = std::ranges::lower_bound(next, glyphs.end(), object, {}, &PageGlyph::object);
    const auto last = std::ranges::upper_bound(first, glyphs.end(), object, {}, &PageGlyph::object);
    if (last - first >= std::ssize(run)) return;
    std::move(next, first, std::back_inserter(whole));
    next = last;
    for (PageGlyph& each : run) {
      apart.move_back(each);
      each.overlaps = true;
      whole.push_back(std::move(each));
    }
  });
  if (whole.empty()) return;
  std::move(next, glyphs.end(), std::back_inserter(whole));
  glyphs = std::move(whole);
}

}  // namespace

std::vector<PageGlyph> list_glyphs(pdfium::Page* page, const std::vector<PlacedObject>& texts,
                                   const pdfium::Matrix& to_shown) {
  CharacterReader reader(texts, to_shown);
  read_in_batches(reader, page, texts, to_shown);
  std::vector<PageGlyph> glyphs = reader.take();
  if (const std::vector<PlacedObject> crowded = reader.crowded(); !crowded.empty()) {
    restore_overlapping(reader, page, texts, crowded, glyphs);
  }
  reader.add_unlisted_replacements(glyphs);
  reader.note_unlisted_spaces(glyphs);
  return glyphs;
}

}  // namespace spool::worker
