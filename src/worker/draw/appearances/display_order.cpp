#include "worker/draw/appearances/display_order.hpp"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "worker/layout/unicode.hpp"

namespace spool::worker::appearances {
namespace {

using layout::Kind;

// A letter's presentation forms follow each other: isolated, final, initial, medial.
struct JoiningForms {
  char32_t first = 0;
  unsigned count = 0;
};

constexpr char32_t tatweel = 0x640;

JoiningForms forms_of(char32_t letter) {
  constexpr char32_t hamza = 0x621;
  constexpr std::string_view counts = "122224242444442222444444440000004444444224";
  if (letter - hamza < counts.size()) {
    JoiningForms forms{0xFE80, static_cast<unsigned>(counts[letter - hamza] - '0')};
    for (const char count : counts.substr(0, letter - hamza)) {
      forms.first += static_cast<char32_t>(count - '0');
    }
    return forms;
  }
  switch (letter) {
    case 0x67E: return {0xFB56, 4};
    case 0x686: return {0xFB7A, 4};
    case 0x698: return {0xFB8A, 2};
    case 0x6A9: return {0xFB8E, 4};
    case 0x6AF: return {0xFB92, 4};
    case 0x6CC: return {0xFBFC, 4};
    default: return {};
  }
}

bool is_mark(char32_t c) { return layout::kind_of(c) == Kind::mark; }

enum class Direction { neutral, left_to_right, right_to_left, number };

std::vector<Direction> directions_of(std::u32string_view line, Direction base) {
  std::vector<Direction> all(line.size(), Direction::neutral);
  const auto is_digit = [&](std::size_t at) {
    return at < line.size() && layout::kind_of(line[at]) == Kind::digit;
  };
  const auto is_one_of = [&](std::size_t at, std::u32string_view signs) {
    return signs.find(line[at]) != signs.npos;
  };
  Direction last_letter = base;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const Kind kind = layout::kind_of(line[at]);
    if (layout::is_letter(kind)) {
      last_letter =
          kind == Kind::right_to_left ? Direction::right_to_left : Direction::left_to_right;
      all[at] = last_letter;
    } else if (kind == Kind::mark && at > 0) {
      all[at] = all[at - 1];
    } else if (is_digit(at) ||
               (is_one_of(at, U"+-.,/:٫٬") && is_digit(at - 1) && is_digit(at + 1)) ||
               (is_one_of(at, U"#$%°€£¥₪") && (is_digit(at - 1) || is_digit(at + 1)))) {
      all[at] = last_letter == Direction::left_to_right ? last_letter : Direction::number;
    }
  }
  return all;
}

// As in Unicode's bidirectional algorithm, without embeddings. An odd level runs to the left.
std::vector<int> levels_of(std::u32string_view line, bool right_to_left) {
  const Direction base = right_to_left ? Direction::right_to_left : Direction::left_to_right;
  const std::vector<Direction> directions = directions_of(line, base);
  const auto runs_left = [&](std::size_t at) {
    return at < line.size() ? directions[at] != Direction::left_to_right : right_to_left;
  };
  const int rightwards = right_to_left ? 2 : 0;
  std::vector<int> levels;
  while (levels.size() < line.size()) {
    const std::size_t at = levels.size();
    if (directions[at] != Direction::neutral) {
      levels.push_back(directions[at] == Direction::number ? 2 : runs_left(at) ? 1 : rightwards);
      continue;
    }
    std::size_t end = at;
    while (end < line.size() && directions[end] == Direction::neutral) ++end;
    const bool left = runs_left(at - 1) == runs_left(end) ? runs_left(end) : right_to_left;
    levels.resize(end, left ? 1 : rightwards);
  }
  return levels;
}

}  // namespace

std::u32string joined(std::u32string_view text) {
  constexpr char32_t lam = 0x644;
  constexpr std::u32string_view alefs = U"\u0622\u0623\u0625\u0627";
  constexpr char32_t first_lam_alef = 0xFEF5;
  std::u32string out;
  bool joins_on = false;  // Whether the letter before reaches out to this one.
  for (std::size_t at = 0; at < text.size(); ++at) {
    const JoiningForms forms = forms_of(text[at]);
    if (forms.count == 0) {
      if (!is_mark(text[at])) joins_on = text[at] == tatweel;
      out += text[at];
      continue;
    }
    const auto after = std::ranges::find_if_not(text.substr(at + 1), is_mark);
    const char32_t next = after == text.end() ? 0 : *after;
    const unsigned final = joins_on && forms.count > 1 ? 1 : 0;
    if (const std::size_t alef = alefs.find(next); text[at] == lam && alef != alefs.npos) {
      out += static_cast<char32_t>(first_lam_alef + 2 * alef + final);
      while (text[++at] != next) out += text[at];
      joins_on = false;
      continue;
    }
    joins_on = forms.count == 4 && (forms_of(next).count > 1 || next == tatweel);
    out += static_cast<char32_t>(forms.first + final + (joins_on ? 2 : 0));
  }
  return out;
}

bool needs_shaping(char32_t letter) {
  // From Arabic to Sinhala; Tibetan and Myanmar; Khmer and Mongolian.
  const bool in_script = (letter >= 0x600 && letter < 0xE00) ||
                         (letter >= 0xF00 && letter < 0x10A0) ||
                         (letter >= 0x1780 && letter < 0x18B0);
  return in_script && letter != tatweel && layout::is_letter(layout::kind_of(letter));
}

bool starts_right_to_left(std::u32string_view paragraph) {
  for (const char32_t c : paragraph) {
    if (const Kind kind = layout::kind_of(c); layout::is_letter(kind)) {
      return kind == Kind::right_to_left;
    }
  }
  return false;
}

std::u32string in_display_order(std::u32string_view line, bool right_to_left) {
  constexpr std::u32string_view mirrored = U"()[]{}<>«»";
  const std::vector<int> levels = levels_of(line, right_to_left);
  std::u32string out(line);
  for (std::size_t at = 0; at < out.size(); ++at) {
    const std::size_t sign = mirrored.find(out[at]);
    if (levels[at] == 1 && sign != mirrored.npos) out[at] = mirrored[sign ^ 1U];
  }
  // Turning a run of level 2 moves nothing out of the run of level 1 that holds it.
  for (const int level : {2, 1}) {
    for (auto start = levels.begin(); start != levels.end();) {
      const auto is_in_run = [&](int own) { return own >= level; };
      start = std::find_if(start, levels.end(), is_in_run);
      const auto end = std::find_if_not(start, levels.end(), is_in_run);
      std::reverse(out.begin() + (start - levels.begin()), out.begin() + (end - levels.begin()));
      start = end;
    }
  }
  return out;
}

}  // namespace spool::worker::appearances
