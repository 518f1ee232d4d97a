#include "worker/text/encodings.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "worker/fonts/glyph_names.hpp"
#include "worker/objects/font_encoding.hpp"
#include "worker/text/font_sources.hpp"

namespace spool::worker {
namespace {

using objects::FontEncoding;

constexpr std::uint32_t space_code = 32;

struct ShownCode {
  std::uint32_t code = 0;
  bool starts_string = false;
};

std::vector<ShownCode> codes_in(const std::vector<std::string>& strings,
                                const FontEncoding& encoding) {
  const std::size_t width = encoding.is_composite() ? 2 : 1;
  std::vector<ShownCode> codes;
  for (const std::string& shown : strings) {
    for (std::size_t at = 0; at < shown.size(); ++at) {
      if (at % width == 0) codes.push_back({.starts_string = at == 0});
      codes.back().code = codes.back().code << 8U | static_cast<unsigned char>(shown[at]);
    }
  }
  return codes;
}

// See objects::is_plain_win_ansi(). The two encodings agree on ASCII.
bool may_be_misread(const PageGlyph& each) {
  return each.glyph.text[0] > 0x7F && each.font->flagged_symbolic && !each.font->stand_in;
}

// PDFium takes an equal glyph within 0.07 of the font size for a repeat. A Type 3 font may be set
// in a size so far above its real one that the next letter is that near.
bool may_lose_repeats(const PageGlyph& each) {
  constexpr float repeat_distance = 0.07F;
  if (!each.font->type3 || each.glyph.advance == 0) return false;
  float size = 0;
  pdfium::FPDFTextObj_GetFontSize(each.object->handle, &size);
  const pdfium::Matrix& m = each.object->matrix;
  return each.glyph.advance < repeat_distance * std::abs(size) * std::hypot(m.a, m.b);
}

bool has_room_for(const layout::Glyph& glyph, const layout::Glyph& before,
                  const layout::Glyph& after) {
  return before.offset_of(after.origin).x - before.advance > glyph.advance / 2;
}

// A copy of `model` that starts where `before` ends.
PageGlyph repeated_after(const layout::Glyph& before, PageGlyph model) {
  const layout::Point by = before.end() - model.glyph.origin;
  layout::Box& ink = model.glyph.ink;
  ink = {ink.left + by.x, ink.top + by.y, ink.right + by.x, ink.bottom + by.y};
  model.glyph.origin = before.end();
  return model;
}

// Reads the glyphs of one text object.
class RunDecoder {
 public:
  RunDecoder(std::span<PageGlyph> run, const FontEncoding& encoding)
      : run_(run), encoding_(encoding) {
    const std::u32string at_space = encoding.characters_of(space_code);
    letter_at_space_ = !at_space.empty() && layout::kind_of(at_space[0]) != layout::Kind::space;
  }

  void append_to(std::vector<PageGlyph>& out, FontSources& sources) const {
    if (codes_are_in_doubt() &&
        append_with(codes_in(sources.strings_of(run_[0].object->handle), encoding_), out)) {
      return;
    }
    for (PageGlyph& each : run_) {
      const char32_t code = each.glyph.text[0];
      if (each.unmapped && (code != 0 || !encoding_.has_unicode_map())) decode(each, code);
      out.push_back(std::move(each));
    }
  }

 private:
  // PDFium gives the code of an unmapped glyph, but takes that for a character: it removes a 32
  // after a gap or another 32, and claims to know a 45 at the end of a line.
  bool codes_are_in_doubt() const {
    // It knows the letters of other fonts by name, which leaves a few signs, as on TeX's pages.
    if (!run_[0].font->type3 && !encoding_.has_unicode_map() && !encoding_.is_plain_win_ansi()) {
      return false;
    }
    return letter_at_space_ || std::ranges::any_of(run_, [&](const PageGlyph& each) {
             const char32_t code = each.glyph.text[0];
             if (may_lose_repeats(each)) return true;
             if (encoding_.is_plain_win_ansi() && may_be_misread(each)) return true;
             return each.unmapped ? code == 0 && encoding_.has_unicode_map() : code == U'-';
           });
  }

  // False, with nothing appended, if the codes are not those of the glyphs.
  bool append_with(const std::vector<ShownCode>& codes, std::vector<PageGlyph>& out) const {
    std::vector<PageGlyph> whole;
    std::unordered_map<std::uint32_t, const PageGlyph*> seen;
    std::size_t next = 0;
    for (const auto [code, starts_string] : codes) {
      const auto is_next = [&](std::u32string_view text) {
        return next < run_.size() && run_[next].glyph.text == text;
      };
      const bool some_missing = codes.size() - whole.size() > run_.size() - next;
      const PageGlyph*& equal = seen[code];
      if (some_missing && code == space_code && !is_next(U" ")) {
        whole.push_back(removed_glyph(whole, next, starts_string));
      } else if (some_missing && equal != nullptr && may_lose_repeats(*equal) &&
                 (!is_next(equal->glyph.text) ||
                  (!starts_string &&
                   has_room_for(equal->glyph, whole.back().glyph, run_[next].glyph)))) {
        whole.push_back(repeated_after(whole.back().glyph, *equal));
      } else if (next < run_.size()) {
        equal = &run_[next++];
        whole.push_back(*equal);
      } else {
        return false;
      }
      PageGlyph& each = whole.back();
      const char32_t given = each.glyph.text[0];
      // PDFium lists right-to-left letters in another order.
      if (layout::kind_of(given) == layout::Kind::right_to_left) return false;
      if (each.unmapped && given != 0 && given != code) return false;
      if (each.unmapped || given == U'-' || (encoding_.is_plain_win_ansi() && code > 0x7F))
        decode(each, code);
    }
    if (next < run_.size()) return false;
    std::ranges::move(whole, std::back_inserter(out));
    return true;
  }

  // Within a string it follows its equal. Otherwise it starts a word, right before the next glyph.
  PageGlyph removed_glyph(const std::vector<PageGlyph>& before, std::size_t next,
                          bool starts_string) const {
    const bool follows = !before.empty() && (!starts_string || next == run_.size());
    PageGlyph made = follows ? before.back() : run_[next];
    layout::Glyph& glyph = made.glyph;
    if (!follows && next > 0) {
      constexpr float word_gap = 0.25F;  // In ems.
      const layout::Glyph& last = before.back().glyph;
      const float room = last.offset_of(glyph.origin).x - last.advance - word_gap * glyph.size;
      glyph.advance = std::clamp(room, 0.0F, glyph.size);
    }
    glyph.origin = glyph.origin + glyph.direction * (follows ? glyph.advance : -glyph.advance);
    glyph.ink = box_at(glyph.origin);
    glyph.ink = glyph.box();
    glyph.text = U" ";
    made.unmapped = true;
    return made;
  }

  void decode(PageGlyph& each, std::uint32_t code) const {
    if (std::u32string text = encoding_.characters_of(code); !text.empty()) {
      each.glyph.text = std::move(text);
      each.unmapped = false;
    } else if (each.unmapped && each.font->stand_in && encoding_.is_composite()) {
      // Whether the stand-in has ink for it says nothing. TrueType fonts have their space at 3.
      const bool blank = code == 0 || code == 3 || code == space_code;
      each.glyph.text = blank ? U" " : U"\uFFFD";
      each.unmapped = false;
    }
  }

  std::span<PageGlyph> run_;
  const FontEncoding& encoding_;
  bool letter_at_space_ = false;
};

void decode_unmapped(const LoadedPage& page, std::vector<PageGlyph>& glyphs) {
  std::unordered_map<const PageFont*, bool> in_doubt;
  std::unordered_set<pdfium::Object*> texts;
  for (const PageGlyph& each : glyphs) {
    const bool needs_codes = each.unmapped || may_lose_repeats(each);
    if (!needs_codes && !may_be_misread(each)) continue;
    in_doubt[each.font.get()] |= needs_codes;
    texts.insert(each.object->handle);
  }
  if (in_doubt.empty()) return;
  const auto outside_forms = std::ranges::count_if(
      page.top_objects(), [&](pdfium::Object* object) { return texts.contains(object); });
  FontSources sources(page, outside_forms < std::ssize(texts));
  std::unordered_map<const PageFont*, FontEncoding> encodings;
  for (const auto& [font, needs_codes] : in_doubt) {
    if (!needs_codes && !sources.may_be(*font, objects::is_plain_win_ansi)) continue;
    FontEncoding encoding(sources.dictionary_of(*font), page.owner().code_maps());
    if (needs_codes || encoding.is_plain_win_ansi()) encodings.emplace(font, std::move(encoding));
  }
  if (encodings.empty()) return;
  std::vector<PageGlyph> decoded;
  decoded.reserve(glyphs.size());
  for_each_object(glyphs, [&](std::span<PageGlyph> run) {
    const auto found = encodings.find(run[0].font.get());
    if (found == encodings.end() || run[0].object->actual_text != nullptr) {
      std::ranges::move(run, std::back_inserter(decoded));
    } else {
      RunDecoder(run, found->second).append_to(decoded, sources);
    }
  });
  glyphs = std::move(decoded);
}

bool is_named_for_variants(const std::string& name) {
  constexpr const char* words[] = {"Exp", "SC", "OsF", "Caps", "Oldstyle", "OldStyle"};
  const std::size_t after_tag = name.find('+') + 1;
  return std::ranges::any_of(
      words, [&](const char* word) { return name.find(word, after_tag) != name.npos; });
}

// They touch, and are narrower than icons.
bool are_letters_of_a_word(const layout::Glyph& a, const layout::Glyph& b) {
  constexpr float narrowest_icon = 0.8F;  // In ems.
  const layout::Point step = a.offset_of(b.origin);
  return is_private_use(a.text[0]) && is_private_use(b.text[0]) &&
         a.advance < narrowest_icon * a.size &&
         std::abs(step.x - a.advance) + std::abs(step.y) < layout::word_gap * a.size;
}

// Fonts of icons use the codes of Adobe's variants too. Those are taken for letters and digits only
// in a font that shows writing, or is named for them, and that has no other private characters.
void replace_adobe_variants(std::vector<PageGlyph>& glyphs) {
  constexpr char32_t first_of_adobe = 0xF6BE;
  struct Use {
    bool others = false;
    bool writing = false;
  };
  std::unordered_map<const PageFont*, Use> uses;
  const PageGlyph* before = nullptr;
  for (const PageGlyph& each : glyphs) {
    const layout::Glyph& glyph = each.glyph;
    const auto [found, is_new] = uses.try_emplace(each.font.get());
    Use& use = found->second;
    use.others = use.others || (is_private_use(glyph.text[0]) && glyph.text[0] < first_of_adobe);
    use.writing = use.writing || (is_new && is_named_for_variants(each.font->name)) ||
                  (!each.unmapped && is_alphanumeric(layout::kind_of(glyph.text[0]))) ||
                  (before != nullptr && before->font == each.font &&
                   are_letters_of_a_word(before->glyph, glyph));
    before = &each;
  }
  for (PageGlyph& each : glyphs) {
    const Use use = uses[each.font.get()];
    if (each.unmapped || each.font->signs || use.others) continue;
    for (char32_t& c : each.glyph.text) {
      const char32_t usual = without_adobe_variant(c);
      if (use.writing || each.font->symbol || usual > 0xFF) c = usual;
    }
  }
}

// PDFium has spelled out those that it knew of.
void spell_out_ligature(std::u32string& text) {
  constexpr char32_t first = 0xFB00;
  constexpr const char32_t* letters[] = {U"ff", U"fi", U"fl", U"ffi", U"ffl", U"st", U"st"};
  if (text.size() == 1 && text[0] - first < std::size(letters)) text = letters[text[0] - first];
}

}  // namespace

void decode_glyphs(const LoadedPage& page, std::vector<PageGlyph>& glyphs) {
  constexpr char32_t soft_hyphen = 0xAD;
  decode_unmapped(page, glyphs);
  bool any_private = false;
  for (PageGlyph& each : glyphs) {
    std::u32string& text = each.glyph.text;
    if (each.unmapped || (text[0] < soft_hyphen && !each.font->symbol)) continue;
    if (each.object->actual_text == nullptr && text.size() == 1) {
      if (each.font->symbol) text[0] = sign_of_symbol_font(text[0]);
      // Some programs map every hyphen of a font to the soft one, which has the same glyph.
      if (text[0] == soft_hyphen && has_ink(each.glyph)) text[0] = U'-';
    }
    for (char32_t& c : text) c = ideograph_for(c);
    spell_out_ligature(text);
    any_private = any_private || is_private_use(text[0]);
  }
  if (any_private) replace_adobe_variants(glyphs);
}

}  // namespace spool::worker
