#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "worker/fonts/code_map.hpp"
#include "worker/fonts/installed_fonts.hpp"
#include "worker/objects/parser.hpp"

namespace spool::worker::appearances {

/// Whether every viewer's own Helvetica, Times and Courier have it.
bool is_in_standard_fonts(char32_t letter);

/// The fonts of appearances that are to be stored in a file, where letters must be text.
class FontSet {
 public:
  /// A letter as a content stream has it.
  struct Code {
    std::size_t font = 0;  ///< Its place in fonts().
    std::string bytes{};
    std::optional<double> advance{};  ///< In ems. None if it is as in a standard font.
  };

  /// It is one of the form's, a standard one, or an installed one.
  struct Font {
    std::string resource{};  ///< Its name in a content stream.
    objects::Object own = objects::Object::newNull();
    std::string standard{};
    const InstalledFont* installed = nullptr;
    std::u32string letters{};  ///< Of an installed font, by their codes from 1.
    std::map<char32_t, Code> codes{};
  };

  explicit FontSet(CodeMaps& known) : known_(known) {}

  /// The codes of the letters that the form's font of this name is sure to show. They last until
  /// the next call of any of these three.
  const std::map<char32_t, Code>& in_own_font(const std::string& resource,
                                              const objects::Object& font);
  Code in_standard_font(const std::string& name, char32_t letter);
  Code in_installed_font(const InstalledFont& installed, char32_t letter);

  const std::vector<Font>& fonts() const noexcept { return fonts_; }

 private:
  template <class Key>
  std::size_t place_of(Key Font::*member, const Key& key);

  CodeMaps& known_;
  std::vector<Font> fonts_;
};

}  // namespace spool::worker::appearances
