#include "worker/layout/text/inlines.hpp"

#include <algorithm>
#include <string_view>

#include "base/text.hpp"

namespace spool::worker::layout {
namespace {

constexpr std::uint8_t italic_style = 1;
constexpr std::uint8_t bold_style = 2;

std::uint8_t style_of_font(const Font& font) {
  return static_cast<std::uint8_t>((font.bold ? bold_style : 0) | (font.italic ? italic_style : 0));
}

// Empty unless it is safe to follow. It has nothing that could end a link, a cell or an attribute.
std::u32string link_target(std::string_view uri) {
  // In bytes. Servers refuse more, and each block under a link repeats its target.
  constexpr std::size_t longest_uri = 4096;
  if (uri.size() > longest_uri) return {};
  uri = base::trim(uri);
  const std::string scheme = base::lower_case(uri.substr(0, uri.find(':') + 1));
  if (scheme != "http:" && scheme != "https:" && scheme != "mailto:") return {};
  constexpr std::u32string_view digits = U"0123456789ABCDEF";
  const bool may_have_entity = uri.find(';') != uri.npos;
  std::u32string target;
  for (const char c : uri) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte <= ' ' || byte > '~' || std::string_view("\"()<>[]\\`|").find(c) != uri.npos) {
      target += {U'%', digits[byte >> 4U], digits[byte & 0xFU]};
    } else {
      target += byte;
      if (c == '&' && may_have_entity) target += U"amp;";
    }
  }
  return target;
}

std::vector<Box> boxes_of_links(std::span<const WebLink> links) {
  std::vector<Box> boxes;
  boxes.reserve(links.size());
  for (const WebLink& link : links) boxes.push_back(link.box);
  return boxes;
}

// GitHub links such an address by itself.
bool spells_target(std::u32string_view text, std::u32string_view target) {
  const auto trimmed = [](std::u32string_view address) {
    address.remove_prefix(std::min(address.find_first_not_of(U"(<["), address.size()));
    return address.substr(0, address.find_last_not_of(U"/.,;:)>]") + 1);
  };
  text = trimmed(text);
  target = trimmed(target);
  if (!target.ends_with(text)) return false;
  target.remove_suffix(text.size());
  return target.empty() || target == U"mailto:" ||
         (text.starts_with(U"www.") && target.ends_with(U"://"));
}

}  // namespace

InlineWriter::InlineWriter(const Flow& flow, std::span<const WebLink> links, TextWriter& writer)
    : writer_(writer), link_boxes_(boxes_of_links(links)) {
  for (const WebLink& link : links) targets_.push_back(link_target(link.uri));
  for (const Style style : {italic_style, bold_style}) {
    const auto count = std::ranges::count_if(flow.words, [&](const FlowWord& word) {
      return (style_of_font(*word.source->main->font) & style) != 0;
    });
    if (2 * count > std::ssize(flow.words)) usual_ |= style;
  }
}

void InlineWriter::read(const Inline& content) {
  letters_.clear();
  wraps_.clear();
  auto next_break = content.breaks.begin();
  for (const FlowWord& word : content.words) {
    if (next_break != content.breaks.end() && *next_break == &word) {
      ++next_break;
      for (const char32_t c : std::u32string_view(U"  \n")) letters_.push_back({{c}});
    } else if (!letters_.empty() && follows_space(*(&word - 1), word)) {
      letters_.push_back({{U' '}});
    }
    const std::size_t skipped = &word == content.words.data() ? content.skipped : 0;
    // Asterisks would become part of a bare address.
    const bool is_address =
        word.text.find(U"://") != word.text.npos || word.text.find(U"www.") != word.text.npos;
    word.source->for_each_glyph([&](const Glyph& glyph, std::size_t from) {
      const auto style = static_cast<Style>(is_address ? 0 : style_of_font(*glyph.font) & ~usual_);
      const std::size_t end = std::min(from + glyph.text.size(), word.text.size());
      for (std::size_t at = std::max(from, skipped); at < end; ++at) {
        letters_.push_back({{word.text[at], word.first + at}, &glyph, style});
      }
    });
  }
}

// What markup never splits: a run of letters and digits, or else one character with its marks.
Range InlineWriter::unit_at(std::size_t at) const {
  const auto runs_on = [](char32_t c) {
    return is_word_character(c) && (c <= U'~' || kind_of(c) != Kind::wide);
  };
  const bool is_word = runs_on(letters_[at].sign.code);
  std::size_t end = at + 1;
  for (; end < letters_.size(); ++end) {
    const char32_t c = letters_[end].sign.code;
    if (is_word ? !runs_on(c) : c <= U'~' || kind_of(c) != Kind::mark) break;
  }
  return {at, end};
}

void InlineWriter::find_links(Setting setting) {
  std::vector<std::pair<Range, const std::u32string*>> links;
  const std::u32string* previous = nullptr;
  for (Range unit; unit.end < letters_.size();) {
    unit = unit_at(unit.end);
    const Glyph* middle = letters_[unit.begin + unit.size() / 2].glyph;
    if (middle == nullptr) continue;
    const std::u32string* target = nullptr;
    link_boxes_.search(box_at(middle->box().centre()), [&](std::size_t at) {
      if (!targets_[at].empty()) target = &targets_[at];
      return target == nullptr;
    });
    if (target != nullptr && previous != nullptr && (target == previous || *target == *previous)) {
      links.back().first.end = unit.end;
    } else if (target != nullptr) {
      links.emplace_back(unit, target);
    }
    previous = target;
  }
  for (const auto& [range, target] : links) {
    const std::span<Letter> linked = std::span(letters_).subspan(range.begin, range.size());
    std::u32string text;
    for (const Letter& letter : linked) text += letter.sign.code;
    if (setting != Setting::html_cell && spells_target(text, *target)) continue;
    for (Letter& letter : linked) {
      letter.sign.in_link = true;
      letter.style = 0;
    }
    wraps_.push_back(setting == Setting::html_cell
                         ? Wrap{range, U"<a href=\"" + *target + U"\">", U"</a>"}
                         : Wrap{range, U"[", U"](" + *target + U")"});
  }
}

// Moves the edge of a run out over punctuation in its style, if asterisks are sure to work there.
std::size_t InlineWriter::with_punctuation(std::size_t edge, bool forwards, Style style) const {
  for (std::size_t to = edge;; forwards ? ++to : --to) {
    if (to == (forwards ? letters_.size() : 0)) return to;
    const Letter& next = letters_[forwards ? to : to - 1];
    if (next.glyph == nullptr) return to;
    if (is_word_character(next.sign.code)) return edge;
    if (next.style != style) {
      return std::u32string_view(U".,;:!?()[]\"'").find(next.sign.code) != std::u32string_view::npos
                 ? to
                 : edge;
    }
  }
}

void InlineWriter::find_emphasis() {
  // In letters of a run's longest word. Fewer are the variables of a formula.
  constexpr std::size_t shortest_stressed = 3;
  Range run;
  Style style = 0;
  std::size_t longest = 0;
  std::size_t taken = 0;  // Where the next run may start without touching the last.
  const auto end_run = [&] {
    if (style != 0 && longest >= shortest_stressed) {
      run = {with_punctuation(run.begin, false, style), with_punctuation(run.end, true, style)};
      const std::u32string asterisks(style, U'*');
      if (run.begin >= taken) wraps_.push_back({run, asterisks, asterisks});
      taken = run.end + 1;
    }
    style = 0;
    longest = 0;
  };
  for (Range unit; unit.end < letters_.size();) {
    unit = unit_at(unit.end);
    const Letter& first = letters_[unit.begin];
    if (first.sign.in_link) end_run();
    if (!is_word_character(first.sign.code)) continue;
    // A note's number may hang on a word, in another font.
    const bool is_whole = std::ranges::all_of(
        std::span(letters_).subspan(unit.begin, unit.size()), [&](const Letter& letter) {
          return letter.style == first.style || letter.glyph->kind == Kind::digit;
        });
    if (!is_whole || first.style != style) {
      end_run();
      run.begin = unit.begin;
      style = is_whole ? first.style : 0;
    }
    run.end = unit.end;
    longest = std::max(longest, first.glyph->kind == Kind::wide ? shortest_stressed : unit.size());
  }
  end_run();
}

void InlineWriter::write_signs(Setting setting) {
  for (const Sign& sign : signs_) {
    std::u32string_view text(&sign.code, 1);
    if (sign.character == Sign::ours) {
      writer_.add(text);
      continue;
    }
    if (sign.escaped) writer_.add(1, U'\\');
    if (setting == Setting::html_cell) {
      if (sign.code == U'&') text = U"&amp;";
      if (sign.code == U'<') text = U"&lt;";
    }
    writer_.add_in_place_of(sign.character, text);
  }
}

void InlineWriter::write(const Inline& content) {
  read(content);
  if (!targets_.empty()) find_links(content.setting);
  // A heading and a table have their own look.
  if (content.setting == Setting::paragraph &&
      std::ranges::any_of(letters_, [](const Letter& letter) { return letter.style != 0; })) {
    find_emphasis();
  }
  std::ranges::sort(wraps_, {}, [](const Wrap& wrap) { return wrap.letters.begin; });
  signs_.clear();
  std::size_t at = 0;
  const auto add = [&](std::size_t end, std::u32string_view markup) {
    for (; at < end; ++at) signs_.push_back(letters_[at].sign);
    for (const char32_t c : markup) signs_.push_back({c});
  };
  for (const Wrap& wrap : wraps_) {
    add(wrap.letters.begin, wrap.before);
    add(wrap.letters.end, wrap.after);
  }
  add(letters_.size(), {});
  mark_escapes(signs_, content.setting);
  write_signs(content.setting);
}

}  // namespace spool::worker::layout
