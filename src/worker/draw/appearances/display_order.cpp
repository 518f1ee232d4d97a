#include "worker/draw/appearances/display_order.hpp"

#include <fribidi.h>

#include <algorithm>
#include <new>
#include <vector>

#include "worker/layout/unicode.hpp"
#include "worker/pdfium/fields.hpp"

namespace spool::worker::appearances {
namespace {

// A text with what Unicode's bidirectional algorithm says of each character.
struct LevelledText {
  LevelledText(std::u32string_view text, FriBidiParType base)
      : letters(text.begin(), text.end()),
        count(static_cast<FriBidiStrIndex>(text.size())),
        types(text.size()),
        levels(text.size()),
        direction(base) {
    if (text.empty()) return;
    std::vector<FriBidiBracketType> brackets(text.size());
    fribidi_get_bidi_types(letters.data(), count, types.data());
    // The algorithm would stop at the end of the first paragraph.
    std::ranges::replace(types, FriBidiCharType{FRIBIDI_TYPE_BS}, FriBidiCharType{FRIBIDI_TYPE_SS});
    fribidi_get_bracket_types(letters.data(), count, types.data(), brackets.data());
    if (fribidi_get_par_embedding_levels_ex(types.data(), brackets.data(), count, &direction,
                                            levels.data()) == 0) {
      throw std::bad_alloc();
    }
  }

  std::vector<FriBidiChar> letters;
  FriBidiStrIndex count;
  std::vector<FriBidiCharType> types;
  std::vector<FriBidiLevel> levels;
  FriBidiParType direction;
};

}  // namespace

std::u32string joined(std::u32string_view text) {
  if (text.empty()) return {};
  LevelledText all(text, FRIBIDI_PAR_ON);
  std::vector<FriBidiArabicProp> joins(text.size());
  fribidi_get_joining_types(all.letters.data(), all.count, joins.data());
  fribidi_join_arabic(all.types.data(), all.count, all.levels.data(), joins.data());
  fribidi_shape_arabic(FRIBIDI_FLAG_SHAPE_ARAB_PRES | FRIBIDI_FLAG_SHAPE_ARAB_LIGA,
                       all.levels.data(), all.count, joins.data(), all.letters.data());
  std::erase(all.letters, FriBidiChar{FRIBIDI_CHAR_FILL});  // What a ligature leaves.
  return {all.letters.begin(), all.letters.end()};
}

bool needs_shaping(char32_t letter) {
  constexpr char32_t tatweel = 0x640;
  const bool is_arabic = letter >= 0x600 && letter < 0x700 && letter != tatweel;
  return (is_arabic || is_in_shaped_script(letter)) && layout::is_letter(layout::kind_of(letter));
}

bool starts_right_to_left(std::u32string_view paragraph) {
  return LevelledText(paragraph, FRIBIDI_PAR_ON).direction == FRIBIDI_PAR_RTL;
}

std::u32string in_display_order(std::u32string_view line, bool right_to_left) {
  if (line.empty()) return {};
  LevelledText all(line, right_to_left ? FRIBIDI_PAR_RTL : FRIBIDI_PAR_LTR);
  fribidi_shape_mirroring(all.levels.data(), all.count, all.letters.data());
  if (fribidi_reorder_line(0, all.types.data(), all.count, 0, all.direction, all.levels.data(),
                           all.letters.data(), nullptr) == 0) {
    throw std::bad_alloc();
  }
  return {all.letters.begin(), all.letters.end()};
}

}  // namespace spool::worker::appearances
