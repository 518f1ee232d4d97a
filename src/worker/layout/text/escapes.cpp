#include "worker/layout/text/escapes.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "worker/layout/text/flow.hpp"

namespace spool::worker::layout {
namespace {

bool is_ascii_digit(char32_t c) { return c >= U'0' && c <= U'9'; }
bool is_ascii_letter(char32_t c) { return (c | 0x20U) >= U'a' && (c | 0x20U) <= U'z'; }
bool is_white(char32_t c) { return c == U' ' || c == U'\n'; }
bool is_among(char32_t c, std::u32string_view set) { return set.find(c) != set.npos; }
bool is_ascii_sign(char32_t c) {
  return c > U' ' && c <= U'~' && !is_ascii_digit(c) && !is_ascii_letter(c);
}

class Escaper {
 public:
  Escaper(std::span<Sign> signs, Setting setting) : signs_(signs), setting_(setting) {
    text_.reserve(signs.size());
    for (const Sign& sign : signs) text_ += sign.code;
    last_angle_ = text_.rfind(U'>');
    has_definition_ = text_.find(U"]:") != text_.npos;
  }

  void run() {
    for (std::size_t begin = 0; setting_ == Setting::paragraph && begin < text_.size();) {
      const std::size_t end = std::min(text_.find(U'\n', begin), text_.size());
      escape_line_start(begin, std::u32string_view(text_).substr(begin, end - begin));
      begin = end + 1;
    }
    if (setting_ == Setting::heading) escape_closing_hashes();
    std::u32string delimiters;
    for (std::size_t at = 0; at < text_.size(); ++at) {
      const char32_t c = text_[at];
      if (!is_ascii_sign(c) || signs_[at].character == Sign::ours) continue;
      if (makes_markup(at)) escape(at);
      if (is_among(c, U"*_~`$") && !is_among(c, delimiters)) delimiters += c;
    }
    for (const char32_t c : delimiters) escape_pairs(c);
    if (text_.find(U"://") != text_.npos || text_.find(U"www.") != text_.npos) escape_addresses();
  }

 private:
  // A space beyond either end.
  char32_t code(std::size_t at) const { return at < text_.size() ? text_[at] : U' '; }
  bool is_markup(std::size_t at) const {
    return !is_white(code(at)) && signs_[at].character == Sign::ours;
  }
  void escape(std::size_t at) { signs_[at].escaped = signs_[at].character != Sign::ours; }

  void escape_line_start(std::size_t begin, std::u32string_view line) {
    constexpr std::size_t longest_number = 9;
    constexpr std::ptrdiff_t shortest_rule = 3;
    if (line.empty()) return;
    const char32_t first = line[0];
    const auto has_only = [&](std::u32string_view set) {
      return line.find_first_not_of(set) == line.npos;
    };
    const auto ends_word = [&](std::size_t at) { return is_white(code(begin + at)); };
    const std::size_t run = std::min(line.find_first_not_of(first), line.size());
    const bool heading = first == U'#' && run <= deepest_heading && ends_word(run);
    const bool bullet = is_among(first, U"-+*") && ends_word(1);
    const bool fence = is_among(first, U"`~") && run >= shortest_rule;
    const bool rule =
        (has_only(U"_ ") || has_only(U"* ")) && std::ranges::count(line, first) >= shortest_rule;
    // Of a heading or of a table's head. After a bullet, two dashes are a rule.
    const bool underline =
        (has_only(U"-|: ") && is_among(U'-', line)) || (begin > 0 && has_only(U"= "));
    const bool task = first == U'[' && is_among(code(begin + 1), U" xX") && code(begin + 2) == U']';
    const bool definition = first == U'[' && has_definition_;
    const bool html = first == U'<' && opens_tag(begin);
    if (heading || bullet || fence || rule || underline || task || definition || html ||
        first == U'>') {
      escape(begin);
    }
    const auto digits =
        static_cast<std::size_t>(std::ranges::find_if_not(line, is_ascii_digit) - line.begin());
    if (digits > 0 && digits <= longest_number && is_among(code(begin + digits), U".)") &&
        ends_word(digits + 1)) {
      escape(begin + digits);
    }
  }

  void escape_closing_hashes() {
    const std::size_t before = text_.find_last_not_of(U'#');
    if (text_.ends_with(U'#') && is_white(code(before))) escape(before + 1);
  }

  bool opens_tag(std::size_t at) const {
    return is_ascii_letter(code(at + 1)) || is_among(code(at + 1), U"/!?");
  }

  // <1@example.org> is a link, and loses its brackets.
  bool opens_mail_link(std::size_t at) const {
    const std::size_t end = text_.find_first_of(U"<>@ ", at + 1);
    return code(end) == U'@';
  }

  bool opens_entity(std::size_t at) const {
    const std::size_t name = at + (code(at + 1) == U'#' ? 2 : 1);
    std::size_t end = name;
    while (is_ascii_letter(code(end)) || is_ascii_digit(code(end))) ++end;
    return code(end) == U';' && end > (name == at + 1 ? name + 1 : name);
  }

  bool makes_markup(std::size_t at) const {
    const char32_t next = code(at + 1);
    switch (text_[at]) {
      case U'\\': return is_ascii_sign(next);
      case U'|': return setting_ == Setting::pipe_cell;
      case U'&': return opens_entity(at);
      case U'!': return next == U'[' && is_markup(at + 1);
      case U'[': return signs_[at].in_link || next == U'^';
      case U']': return signs_[at].in_link || next == U'(';
      case U'<':
        return last_angle_ != text_.npos && last_angle_ > at &&
               (opens_tag(at) || opens_mail_link(at));
      default: return false;
    }
  }

  struct Flanks {
    bool opens = false;
    bool closes = false;
  };

  // It errs towards yes, since parsers differ in what they call punctuation.
  Flanks flanks_of(Range run) const {
    const char32_t c = text_[run.begin];
    const char32_t before = code(run.begin - 1);
    const char32_t after = code(run.end);
    if (c == U'`' || (c == U'$' && run.size() > 1)) return {true, true};
    if (c == U'$') return {!is_white(after), !is_white(before) && !is_ascii_digit(after)};
    const auto faces = [&](char32_t inside, char32_t outside) {
      const bool stops = c == U'_' || (is_ascii_sign(inside) && inside != U'~');
      return !is_white(inside) && !(stops && is_word_character(outside));
    };
    return {faces(after, before), faces(before, after)};
  }

  // Emphasis, strikethrough, code and mathematics need a run that opens and a later one to close.
  void escape_pairs(char32_t c) {
    std::vector<Range> runs;
    bool is_open = false;
    bool paired = false;
    for (std::size_t at = 0; at < text_.size(); ++at) {
      if (text_[at] != c) continue;
      if (is_markup(at) || signs_[at].escaped) {
        paired = paired || is_markup(at) || c == U'`';
        continue;
      }
      Range run{at, at + 1};
      while (code(run.end) == c && !is_markup(run.end)) ++run.end;
      at = run.end - 1;
      const auto [opens, closes] = flanks_of(run);
      paired = paired || (is_open && closes);
      is_open = is_open || opens;
      if (opens || closes) runs.push_back(run);
    }
    if (!paired) return;
    for (const Range run : runs) {
      for (std::size_t at = run.begin; at < run.end; ++at) escape(at);
    }
  }

  // GitHub makes a link of a bare address, up to the next space, and takes a backslash or markup in
  // it as it stands. Such an address must be kept from becoming one, as must one of another scheme.
  void escape_addresses() {
    bool spoilt = false;  // By what lies between here and the next space.
    for (std::size_t at = text_.size(); at-- > 0;) {
      const std::u32string_view rest = std::u32string_view(text_).substr(at);
      spoilt = !is_white(rest[0]) && (spoilt || signs_[at].escaped || is_markup(at));
      if (signs_[at].in_link) continue;
      const bool is_ftp = (code(at - 3) | 0x20U) == U'f' && (code(at - 1) | 0x20U) == U'p';
      if (rest.starts_with(U"://") && (spoilt || is_ftp)) escape(at);
      if (rest.starts_with(U"www.") && spoilt) escape(at + 3);
      spoilt = spoilt || signs_[at].escaped;
    }
  }

  std::span<Sign> signs_;
  Setting setting_;
  std::u32string text_;
  std::size_t last_angle_;
  bool has_definition_;
};

}  // namespace

bool is_word_character(char32_t c) {
  if (c <= U'~') return is_ascii_letter(c) || is_ascii_digit(c);
  const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(c));
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

void mark_escapes(std::span<Sign> signs, Setting setting) {
  if (setting != Setting::html_cell) Escaper(signs, setting).run();
}

}  // namespace spool::worker::layout
