#pragma once

#include <array>
#include <string_view>

#include <spool/pdf/fields.hpp>

namespace spool::pdf {

/// Why a page that rendered may not show what its author meant. to_string() spells it.
enum class Warning {
  missing_font,      ///< Some text needs a font that is neither embedded nor installed.
  xfa,               ///< The document is an XFA form; its pages may be placeholders.
  portfolio,         ///< The document is a bundle of files; its pages are only the cover.
  unmapped_letters,  ///< The file does not say which letters some glyphs are; the text has U+FFFD.
  broken_image,      ///< An image is damaged, and may be missing or cut off.
  missing_annotation,  ///< An annotation or a form field's value is not drawn in full.
  truncated_file,      ///< The end of the file is missing, so pages or their parts may be too.
  damaged_content,     ///< Something that the page needs is missing from the file, or damaged.
};
constexpr auto names(Warning /*unused*/) {
  return std::array{"missing_font",   "xfa",
                    "portfolio",      "unmapped_letters",
                    "broken_image",   "missing_annotation",
                    "truncated_file", "damaged_content"};
}

/// What the warning means, as a phrase for people.
std::string_view meaning_of(Warning warning) noexcept;

}  // namespace spool::pdf
