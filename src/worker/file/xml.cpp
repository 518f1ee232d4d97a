#include "worker/file/xml.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

#include "worker/layout/unicode.hpp"

namespace spool::worker {

std::string_view take_until(std::string_view& rest, std::string_view end) {
  const std::string_view taken = rest.substr(0, rest.find(end));
  rest.remove_prefix(std::min(rest.size(), taken.size() + end.size()));
  return taken;
}

std::string_view without_space(std::string_view text) {
  constexpr std::string_view xml_space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(xml_space), text.size()));
  return text.substr(0, text.find_last_not_of(xml_space) + 1);
}

std::string without_entities(std::string_view rest) {
  constexpr std::array<std::pair<std::string_view, char32_t>, 6> named{{{"amp", U'&'},
                                                                        {"lt", U'<'},
                                                                        {"gt", U'>'},
                                                                        {"quot", U'"'},
                                                                        {"apos", U'\''},
                                                                        {"nbsp", U'\u00A0'}}};
  std::string text(take_until(rest, "&"));
  while (!rest.empty()) {
    std::string_view name = take_until(rest, ";");
    std::uint32_t code = 0;
    for (const auto& [known, character] : named) code = name == known ? character : code;
    if (name.starts_with('#')) {
      const bool hex = name.starts_with("#x");
      name.remove_prefix(hex ? 2 : 1);
      std::from_chars(name.data(), name.data() + name.size(), code, hex ? 16 : 10);
    }
    text += layout::to_utf8(std::u32string(1, code == 0 ? layout::replacement_character : code));
    text += take_until(rest, "&");
  }
  return text;
}

std::string without_markup(std::string_view rest) {
  std::string text;
  while (!rest.empty()) {
    const std::string_view run = take_until(rest, "<");
    const bool is_indent = without_space(run).empty() && run.find('\n') != run.npos;
    if (!is_indent) text += without_entities(run);
    if (constexpr std::string_view data = "![CDATA["; rest.starts_with(data)) {
      rest.remove_prefix(data.size());
      text += take_until(rest, "]]>");
      continue;
    }
    const std::string_view tag = take_until(rest, rest.starts_with("!--") ? "-->" : ">");
    const std::string_view name = tag.substr(0, tag.find_first_of(" \t\r\n/", 1));
    if (name == "/p" || name == "/li" || name == "br") text += '\n';
  }
  return std::string(without_space(text));
}

}  // namespace spool::worker
