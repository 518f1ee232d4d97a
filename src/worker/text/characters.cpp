#include "worker/text/characters.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>

#include "worker/text/listing.hpp"

namespace spool::worker {
namespace {

using layout::Box;
using layout::Glyph;
using layout::Kind;

// PDFium reverses the letters that a font's map gives for a right-to-left ligature. It does not
// reverse those that it takes from Unicode for a presentation form, of which these are common.
void restore_ligature(std::u32string& text) {
  const bool lam_alef = text.size() == 2 && text[0] == 0x644 &&
                        std::u32string_view(U"\u0622\u0623\u0625\u0627").find(text[1]) <= 3;
  if (lam_alef || text == U"\u0627\u0644\u0644\u0647") return;
  const auto is_reversed = [](char32_t c) { return layout::kind_of(c) == Kind::right_to_left; };
  // On a right-to-left line it also puts the marks before their letters.
  const auto is_in_cluster = [&](char32_t c) {
    return is_reversed(c) || layout::kind_of(c) == Kind::mark;
  };
  if (is_reversed(text.back()) && std::ranges::all_of(text, is_in_cluster)) {
    return std::reverse(text.begin(), text.end());
  }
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
  const auto is_writing = [](char32_t c) {
    return c > U' ' && c != 0xFEFF && c != layout::replacement_character;
  };
  if (glyph.text.empty() && std::ranges::none_of(text, is_writing)) return;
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

std::vector<PageGlyph> with_actual_texts(std::vector<PageGlyph> listed,
                                         std::span<const PlacedObject> texts) {
  std::vector<PageGlyph> glyphs;
  glyphs.reserve(listed.size());
  pdfium::Mark* replaced = nullptr;
  for (PageGlyph& each : listed) {
    pdfium::Mark* mark = each.object->actual_text;
    if (mark == nullptr) {
      glyphs.push_back(std::move(each));
    } else if (std::exchange(replaced, mark) != mark) {
      const auto rest = texts.subspan(static_cast<std::size_t>(each.object - texts.data()));
      append_actual_text(std::move(each), rest, glyphs);
    }
  }
  return glyphs;
}

// A Type 3 font has a scale of its own, which PDFium does not tell. Its largest glyph does.
void correct_type3_sizes(std::vector<PageGlyph>& glyphs) {
  std::unordered_map<const PageFont*, float> largest;  // In ems.
  for (const PageGlyph& each : glyphs) {
    if (!each.font->type3) continue;
    const Box& ink = each.glyph.ink;
    float& extent = largest[each.font.get()];
    extent = std::max(extent, std::max(ink.width(), ink.height()) / each.glyph.size);
  }
  if (largest.empty()) return;
  for (PageGlyph& each : glyphs) {
    const float ems = largest[each.font.get()];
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

// A stand-in's ink may be far wider than the letter that it stands for, and so hide its advance.
void trim_advances_of_stand_ins(std::vector<PageGlyph>& glyphs) {
  constexpr float narrowest_letter = 0.2F;  // In ems. What starts sooner is an accent or a shadow.
  for (std::size_t at = 1; at < glyphs.size(); ++at) {
    PageGlyph& each = glyphs[at - 1];
    if (!each.font->stand_in || glyphs[at].object != each.object) continue;
    Glyph& glyph = each.glyph;
    const float step = glyph.offset_of(glyphs[at].glyph.origin).x;
    if (step > narrowest_letter * glyph.size &&
        step < glyph.advance - layout::word_gap * glyph.size &&
        layout::is_alphanumeric(layout::kind_of(glyphs[at].glyph.text[0])) &&
        layout::is_alphanumeric(layout::kind_of(glyph.text[0]))) {
      glyph.advance = step;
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

float reach_of(const Box& box, const Glyph& glyph) {
  return glyph
      .offset_of({glyph.direction.x > 0 ? box.right : box.left,
                  glyph.direction.y > 0 ? box.bottom : box.top})
      .x;
}

bool has_ink(const Glyph& glyph) {
  constexpr float thinnest_ink = 0.005F;  // In ems. PDFium gives a blank glyph a height of 0.001.
  return std::min(glyph.ink.width(), glyph.ink.height()) > thinnest_ink * glyph.size;
}

std::vector<PageGlyph> read_glyphs(pdfium::Page* page, const std::vector<PlacedObject>& texts,
                                   const pdfium::Matrix& to_shown) {
  if (texts.empty()) return {};
  std::vector<PageGlyph> glyphs = list_glyphs(page, texts, to_shown);
  bool has_actual_texts = false;
  for (PageGlyph& each : glyphs) {
    if (each.object->actual_text != nullptr) {
      has_actual_texts = true;
      continue;
    }
    std::u32string& text = each.glyph.text;
    if (text.size() > 1 || text[0] >= 0xD800) {
      text = layout::whole_characters(text);
      restore_ligature(text);
    }
    // The stand-in may lack a letter, which must not change the text.
    if (each.font->stand_in && !each.unmapped && !has_ink(each.glyph) && each.glyph.advance > 0 &&
        layout::kind_of(text[0]) > Kind::space) {
      each.glyph.ink = each.glyph.box();
    }
  }
  if (has_actual_texts) glyphs = with_actual_texts(std::move(glyphs), texts);
  std::erase_if(glyphs, [](const PageGlyph& each) { return !shows(each); });
  correct_type3_sizes(glyphs);
  trim_advances_of_stand_ins(glyphs);
  absorb_character_spacing(glyphs);
  return glyphs;
}

}  // namespace spool::worker
