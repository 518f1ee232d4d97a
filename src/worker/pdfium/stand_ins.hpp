#pragma once

#include <cstddef>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "worker/fonts/installed_fonts.hpp"

// For a font that is neither embedded nor installed, PDFium takes a stand-in by name alone, and
// leaves out the letters which that lacks. On a page where this happens, the worker answers
// PDFium's request with an installed font that has the letters. For Chinese, Japanese and Korean,
// where PDFium's own search ignores the name, the worker looks for that. PDFium answers the rest.

namespace spool::worker {

/// What a page draws in one font that is not embedded.
struct FontUse {
  std::string name{};  ///< As plain_font_name() gives it.
  Letters letters{};
  std::size_t lost = 0;  ///< How many of the letters the present stand-in lacks.
  /// Whether some glyphs have no known letter, so that only the font itself can show them.
  bool needs_the_font = false;
};

/// The families and styles that PDFium has asked for, with the answers. Null stands for its own.
struct StandInChoices {
  std::set<std::tuple<std::string, FontStyle, const InstalledFont*>> made;
};

/// Call it once, after PDFium has been initialised.
void install_font_search(std::vector<std::string> folders);

/// Whether an installed font would lose fewer letters.
bool has_better_stand_in(const FontUse& use);

/// Applies to the fonts that PDFium loads from now on. The choices are noted unless `choices` is
/// null.
void choose_stand_ins_for(std::vector<FontUse> uses, std::shared_ptr<StandInChoices> choices);

/// Whether a page would lead to the same choices. Fonts that are not among its `uses` count only
/// if it `may_use_others`.
bool would_choose_alike(const std::vector<FontUse>& uses, bool may_use_others,
                        const StandInChoices& choices);

/// As InstalledFonts::best_for().
const InstalledFont* installed_font_for(const Letters& letters, const FontStyle& style);

}  // namespace spool::worker
