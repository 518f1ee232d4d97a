#include <spool/pdf/warning.hpp>

namespace spool::pdf {

std::string_view meaning_of(Warning warning) noexcept {
  switch (warning) {
    case Warning::missing_font:
      return "some text needs a font that is not installed, and may be blank";
    case Warning::xfa: return "this is an XFA form, and its pages may be only placeholders";
    case Warning::portfolio: return "this is a bundle of files, and its pages are only the cover";
    case Warning::unmapped_letters:
      return "the file does not say which letters some glyphs are, so the text has gaps; OCR can "
             "read them";
    case Warning::broken_image: return "an image is damaged, and may be missing or cut off";
    case Warning::missing_annotation:
      return "an annotation or the value of a form field cannot be drawn in full";
    case Warning::truncated_file:
      return "the file is cut short, so pages or parts of them may be missing";
    case Warning::damaged_content:
      return "something that the page needs is missing from the file, or damaged";
  }
  return {};
}

}  // namespace spool::pdf
