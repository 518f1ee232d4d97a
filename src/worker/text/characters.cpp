#include "worker/text/characters.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>

#include "worker/draw/page_matrix.hpp"
#include "worker/file/failure.hpp"
#include "worker/text/transform.hpp"

// PDFium's list of characters has been through its own idea of layout: it adds spaces and line
// ends, sorts a line's objects, and reverses right-to-left words. This file gets back to glyphs.

namespace spool::worker {
namespace {

using layout::Box;
using layout::Glyph;
using layout::Kind;
using layout::Point;

// How far a box reaches past the glyph's origin, along its baseline.
float reach_of(const Box& box, const Glyph& glyph) {
  return glyph
      .offset_of({glyph.direction.x > 0 ? box.right : box.left,
                  glyph.direction.y > 0 ? box.bottom : box.top})
      .x;
}

// What all glyphs of one text object have in common.
struct Style {
  explicit Style(const PlacedObject& object) {
    float font_size = 0;
    pdfium::FPDFTextObj_GetFontSize(object.handle, &font_size);
    if (font_size == 0) font_size = 1;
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
    model.font = pdfium::FPDFTextObj_GetFont(object.handle);
    constexpr int text_mode_clip = 7;
    const int mode = pdfium::FPDFTextObj_GetTextRenderMode(object.handle);
    model.invisible = mode == pdfium::text_mode_invisible || mode == text_mode_clip;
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
      : to_shown_(to_shown) {
    objects_.reserve(texts.size());
    for (const PlacedObject& text : texts) objects_.emplace(text.handle, &text);
  }

  // Appends the characters of the page's active objects.
  void read(pdfium::Page* page) {
    const pdfium::Owned<pdfium::TextPage> text(pdfium::FPDFText_LoadPage(page));
    if (!text) throw Failure(protocol::Code::damaged, "the page's text is damaged");
    const int count = pdfium::FPDFText_CountChars(text.get());
    if (glyphs_.empty()) glyphs_.reserve(static_cast<std::size_t>(count));
    for (int index = 0; index < count; ++index) read_character(text.get(), index);
  }

  std::vector<PageGlyph> take() { return std::move(glyphs_); }

 private:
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
      style_.emplace(*found->second);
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

  pdfium::Matrix to_shown_;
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

std::vector<PageGlyph> read_in_batches(pdfium::Page* page, const std::vector<PlacedObject>& texts,
                                       const pdfium::Matrix& to_shown) {
  CharacterReader reader(texts, to_shown);
  const pdfium::Matrix from_shown{to_shown.a, to_shown.c, to_shown.b, to_shown.d, 0, 0};
  const auto ends = batch_ends(texts, from_shown * matrix_to_shown_points(page, 0));
  if (ends.size() == 1) {
    reader.read(page);
    return reader.take();
  }
  const Inactive all(texts);
  std::size_t start = 0;
  for (const std::size_t end : ends) {
    const auto batch = std::span(texts).subspan(start, end - start);
    Inactive::set(batch, true);
    reader.read(page);
    Inactive::set(batch, false);
    start = end;
  }
  return reader.take();
}

// PDFium reverses the letters that a font's map gives for a right-to-left ligature. It does not
// reverse those that it takes from Unicode for a presentation form, of which these are common.
void restore_ligature(std::u32string& text) {
  const bool lam_alef = text.size() == 2 && text[0] == 0x644 &&
                        std::u32string_view(U"\u0622\u0623\u0625\u0627").find(text[1]) <= 3;
  if (lam_alef || text == U"\u0627\u0644\u0644\u0647") return;
  const auto is_reversed = [](char32_t c) { return layout::kind_of(c) == Kind::right_to_left; };
  const auto first = std::find_if(text.begin(), text.end(), is_reversed);
  std::reverse(first, std::find_if_not(first, text.end(), is_reversed));
}

// Empty unless it is in UTF-16. In the other encoding it has nothing that PDFium would reverse.
std::u32string utf16_actual_text(pdfium::Mark* mark) {
  unsigned long size = 0;
  pdfium::FPDFPageObjMark_GetParamBlobValue(mark, "ActualText", nullptr, 0, &size);
  std::vector<unsigned char> bytes(size);
  pdfium::FPDFPageObjMark_GetParamBlobValue(mark, "ActualText", bytes.data(), size, &size);
  std::u32string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    units += static_cast<char32_t>(bytes[at] << 8U | bytes[at + 1]);
  }
  return units.starts_with(0xFEFF) ? units.substr(1) : U"";
}

// Spreads the words of a replacement text over the line of the objects that it stands for.
void append_actual_text(PageGlyph whole, std::span<const PlacedObject> rest,
                        std::vector<PageGlyph>& out) {
  const PlacedObject& first = *whole.object;
  Glyph& glyph = whole.glyph;
  std::u32string text = utf16_actual_text(first.actual_text);
  text = layout::whole_characters(text.empty() ? glyph.text : text);
  glyph.text.clear();
  glyph.origin = {first.matrix.e, first.matrix.f};
  glyph.ink = first.bounds;
  for (const PlacedObject& next : rest) {
    if (next.actual_text != first.actual_text) break;
    if (std::abs(glyph.offset_of({next.matrix.e, next.matrix.f}).y) < 0.7F * glyph.size) {
      glyph.ink = united(glyph.ink, next.bounds);
    }
  }
  const float step = std::max(reach_of(glyph.ink, glyph) + 0.05F * glyph.size, 0.0F) /
                     static_cast<float>(text.size());
  const auto is_blank = [](char32_t c) { return c <= U' ' || layout::kind_of(c) == Kind::space; };
  const bool backwards = std::ranges::any_of(
      text, [](char32_t c) { return layout::kind_of(c) == Kind::right_to_left; });
  for (std::size_t from = 0, to = 0; from < text.size(); from = to) {
    while (to < text.size() && is_blank(text[to]) == is_blank(text[from])) ++to;
    Glyph& word = out.emplace_back(whole).glyph;
    word.text = is_blank(text[from]) ? U" " : text.substr(from, to - from);
    const std::size_t before = backwards ? text.size() - to : from;
    word.origin = glyph.origin + glyph.direction * (step * static_cast<float>(before));
    word.advance = step * static_cast<float>(to - from);
    if (to - from < text.size()) word.ink = box_at(word.origin);
  }
}

// A Type 3 font has a scale of its own, which PDFium does not tell. Its largest glyph does.
void correct_type3_sizes(std::vector<PageGlyph>& glyphs) {
  std::unordered_map<pdfium::Font*, float> largest;  // In ems; below 0 for other fonts.
  pdfium::Font* font = nullptr;
  float* extent = nullptr;
  bool any = false;
  for (const PageGlyph& each : glyphs) {
    if (extent == nullptr || each.font != font) {
      font = each.font;
      const auto [entry, is_new] = largest.try_emplace(font, 0.0F);
      extent = &entry->second;
      if (is_new && !is_type3(font)) *extent = -1;
    }
    if (*extent < 0) continue;
    const Box& ink = each.glyph.ink;
    *extent = std::max(*extent, std::max(ink.width(), ink.height()) / each.glyph.size);
    any = true;
  }
  if (!any) return;
  for (PageGlyph& each : glyphs) {
    const float ems = largest[each.font];
    if (ems > 2 || (ems > 0.002F && ems < 0.1F)) each.glyph.size *= ems / 0.85F;
  }
}

// Character spacing is not a gap between words if it is modest and runs through a whole word. OCR
// programs use any amount of it, to fit each word to the scan.
void absorb_character_spacing(std::vector<PageGlyph>& glyphs) {
  const auto spacing_after = [&](std::size_t at) {
    const PageGlyph& each = glyphs[at];
    if (at + 1 == glyphs.size() || each.gap_follows || glyphs[at + 1].object != each.object) {
      return 0.0F;
    }
    const float gap = each.glyph.offset_of(glyphs[at + 1].glyph.origin).x - each.glyph.advance;
    return gap < (each.invisible ? 1.5F : 0.5F) * each.glyph.size ? gap / each.glyph.size : 0;
  };
  for (std::size_t first = 0, last = 0; first < glyphs.size(); first = last + 1) {
    for (last = first; spacing_after(last) > 0.03F;) ++last;
    if (last - first < (glyphs[first].invisible ? 1U : 3U)) continue;
    for (std::size_t at = first; at < last; ++at) {
      glyphs[at].glyph.advance += spacing_after(at) * glyphs[at].glyph.size;
    }
  }
}

bool shows(const PageGlyph& each) {
  constexpr float limit = 1e7F;  // Also false for what is not a number.
  const Glyph& glyph = each.glyph;
  return glyph.size > 1 / limit && glyph.size < limit && glyph.advance < limit &&
         std::abs(glyph.origin.x) + std::abs(glyph.origin.y) < limit &&
         glyph.ink.width() + glyph.ink.height() < limit;
}

}  // namespace

bool is_type3(pdfium::Font* font) {
  std::size_t size = 0;
  return pdfium::FPDFFont_GetFontData(font, nullptr, 0, &size) == 0 || size == 0;
}

std::vector<PageGlyph> read_glyphs(pdfium::Page* page, const std::vector<PlacedObject>& texts,
                                   const pdfium::Matrix& to_shown) {
  if (texts.empty()) return {};
  std::vector<PageGlyph> listed = read_in_batches(page, texts, to_shown);
  if (!std::ranges::is_sorted(listed, {}, &PageGlyph::object)) {
    std::ranges::stable_sort(listed, {}, &PageGlyph::object);
  }
  std::vector<PageGlyph> glyphs;
  glyphs.reserve(listed.size());
  pdfium::Mark* replaced = nullptr;
  for (PageGlyph& each : listed) {
    if (pdfium::Mark* mark = each.object->actual_text) {
      if (std::exchange(replaced, mark) == mark) continue;
      const auto rest =
          std::span(texts).subspan(static_cast<std::size_t>(each.object - texts.data()));
      append_actual_text(std::move(each), rest, glyphs);
      continue;
    }
    std::u32string& text = each.glyph.text;
    if (text.size() > 1 || text[0] >= 0xD800) {
      text = layout::whole_characters(text);
      restore_ligature(text);
    }
    glyphs.push_back(std::move(each));
  }
  std::erase_if(glyphs, [](const PageGlyph& each) { return !shows(each); });
  correct_type3_sizes(glyphs);
  absorb_character_spacing(glyphs);
  return glyphs;
}

}  // namespace spool::worker
