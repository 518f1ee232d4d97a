#include "pdf/batch/naming/safe_name.hpp"

#include <algorithm>

#include "base/device_name.hpp"
#include "base/text.hpp"

namespace spool::pdf::batch {
namespace {

/// Control characters, those that Windows refuses, and those that break a line, hide or turn text
/// around, with which "a\u202Etxt.exe" shows as "aexe.txt".
bool is_harmful(char32_t c) {
  const auto within = [c](char32_t first, char32_t last) { return c >= first && c <= last; };
  return c < ' ' || within(0x7F, 0x9F) || c == 0x061C || c == 0x200B || within(0x200E, 0x200F) ||
         within(0x2028, 0x202E) || within(0x2060, 0x206F) || c == 0xFEFF ||
         std::u32string_view(U"<>:\"|?*").find(c) != std::u32string_view::npos;
}

/// Where the extension starts, or the name's size if it has none.
std::size_t start_of_extension(std::string_view name) {
  constexpr std::size_t longest = 16;  // In bytes. What is longer is a part of the name.
  std::size_t dot = name.rfind('.');
  if (dot != name.npos && name.substr(0, dot).ends_with(".tar")) dot = name.rfind('.', dot - 1);
  return dot != name.npos && name.size() - dot <= longest ? dot : name.size();
}

}  // namespace

std::string safe_name(std::string_view given) {
  constexpr std::size_t longest = 200;  // In bytes, of the 255 that file systems allow.
  given = given.substr(0, given.find_last_not_of("/\\") + 1);
  given.remove_prefix(given.find_last_of("/\\") + 1);
  std::string name;
  while (!given.empty()) {
    const base::Character character = base::first_character(given);
    name +=
        character.size == 0 || is_harmful(character.code) ? "_" : given.substr(0, character.size);
    given.remove_prefix(std::max<std::size_t>(character.size, 1));
  }
  if (name.size() > longest) {
    const std::size_t extension = start_of_extension(name);
    std::size_t cut = longest - (name.size() - extension);
    while (!base::starts_character(name[cut])) --cut;
    name.erase(cut, extension - cut);
  }
  name.erase(name.find_last_not_of(". ") + 1);
  name.erase(0, name.find_first_not_of(' '));
  if (name.empty()) return "unnamed";
  if (name[0] == '.' || name[0] == '-' || name[0] == '~' || base::is_device_name(name))
    name.insert(0, 1, '_');
  return name;
}

std::string numbered(std::string_view name, int number) {
  std::string text(name);
  if (number > 1) text.insert(start_of_extension(name), " (" + std::to_string(number) + ")");
  return text;
}

}  // namespace spool::pdf::batch
