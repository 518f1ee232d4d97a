#include "worker/layout/text/find.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <utility>

#include "base/text.hpp"

namespace spool::worker::layout {
namespace {

// A character as it is compared.
struct Folded {
  char32_t code = 0;
  std::size_t cluster = 0;
  bool optional = false;  // A space or a hyphen at a line's end, which a phrase may lack.
};

const utf8proc_property_t& properties_of(char32_t c) {
  return *utf8proc_get_property(static_cast<utf8proc_int32_t>(c));
}

// The keyboard's sign for each kind of dash, quotation mark and space.
char32_t as_typed(char32_t c) {
  if (c > U' ' && c < U'`') return c;
  if (std::u32string_view(U"‘’‚‛‹›′`´ʼ׳").find(c) != std::u32string_view::npos) return U'\'';
  if (std::u32string_view(U"“”„‟«»″״").find(c) != std::u32string_view::npos) return U'"';
  if (c == U'\u2212' || properties_of(c).category == UTF8PROC_CATEGORY_PD) return U'-';
  if (c == U'\u2044') return U'/';
  return c <= U' ' || kind_of(c) == Kind::space ? U' ' : c;
}

// Hebrew and Arabic are mostly typed without their vowel points, and Arabic without the stroke
// that stretches a word.
bool is_seldom_typed(char32_t c) {
  return (c >= 0x591 && c <= 0x5C7 && kind_of(c) == Kind::mark) || c == 0x640 ||
         (c >= 0x64B && c <= 0x652) || c == 0x670;
}

class Folder {
 public:
  void add(char32_t c, std::size_t cluster) {
    if (c >= U'a' && c <= U'z') return push(c, cluster);
    // 480² is not 4802, while m² is m2.
    const bool after_number =
        !out_.empty() && (kind_of(out_.back().code) == Kind::digit || is_script(out_.back().code));
    if (after_number && is_script(c)) return push(c, cluster);
    constexpr auto options = static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT |
                                                            UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
    constexpr std::size_t longest_decomposition = 18;  // That of U+FDFA.
    std::array<utf8proc_int32_t, longest_decomposition> parts{};
    const auto count = utf8proc_decompose_char(static_cast<utf8proc_int32_t>(as_typed(c)),
                                               parts.data(), parts.size(), options, nullptr);
    for (std::ptrdiff_t at = 0; at < std::min<std::ptrdiff_t>(count, parts.size()); ++at) {
      push(as_typed(static_cast<char32_t>(parts.at(static_cast<std::size_t>(at)))), cluster);
    }
  }

  // What lies between two words. `cluster` is the last of the first word.
  void add_break(const FlowWord& upper, const FlowWord& lower, std::size_t cluster) {
    if (lower.before == Break::space || out_.empty()) return push(U' ', cluster);
    const char32_t last = out_.back().code;
    const Kind next = kind_of(lower.text[0]);
    if (upper.text.size() < upper.source->text.size()) {
      out_.push_back({U'-', cluster, true});
    } else if (last == U'-' && upper.text.size() > 1 && is_letter(next)) {
      out_.back().optional = true;
    }
    // Korean and Thai may break anywhere, and an address after its signs.
    const bool optional = lower.before == Break::none || last == U'-' || last == U'/' ||
                          upper.text.find(U"://") != std::u32string_view::npos ||
                          (kind_of(last) == Kind::caseless && next == Kind::caseless) ||
                          (kind_of(last) == Kind::mark && next == Kind::caseless);
    push(U' ', cluster);
    if (out_.back().code == U' ') out_.back().optional = optional;
  }

  std::vector<Folded> take() && {
    if (!out_.empty() && out_.back().code == U' ') out_.pop_back();
    return std::move(out_);
  }

 private:
  static bool is_script(char32_t c) {
    const auto type = properties_of(c).decomp_type;
    return type == UTF8PROC_DECOMP_TYPE_SUPER || type == UTF8PROC_DECOMP_TYPE_SUB;
  }

  void push(char32_t c, std::size_t cluster) {
    constexpr char32_t dot_above = 0x307;  // Folding leaves it of the Turkish İ.
    constexpr std::size_t most_marks = 8;  // On one letter, to be put in order.
    const char32_t last = out_.empty() ? U' ' : out_.back().code;
    if (is_seldom_typed(c) || (c == dot_above && last == U'i')) return;
    // Spaces mean nothing beside Chinese and Japanese, nor where French has them before a sign.
    if (c == U' ' && (last == U' ' || kind_of(last) == Kind::wide)) return;
    const bool is_sign = c == U':' || c == U';' || c == U'!' || c == U'?' || c == U'%';
    if (last == U' ' && !out_.empty() && (is_sign || kind_of(c) == Kind::wide)) out_.pop_back();
    out_.push_back({c, cluster});
    const auto rank = properties_of(c).combining_class;
    for (std::size_t at = out_.size() - 1; rank != 0 && at > 0 && out_.size() - at < most_marks &&
                                           properties_of(out_[at - 1].code).combining_class > rank;
         --at) {
      std::swap(out_[at - 1].code, out_[at].code);
    }
  }

  std::vector<Folded> out_;
};

std::u32string folded_phrase(std::string_view phrase) {
  Folder folder;
  while (!phrase.empty()) {
    const base::Character next = base::first_character(phrase);
    folder.add(next.code, 0);
    phrase.remove_prefix(std::max<std::size_t>(next.size, 1));
  }
  std::u32string codes;
  for (const Folded& each : std::move(folder).take()) codes += each.code;
  return codes;
}

std::vector<Folded> folded_page(std::span<const Cluster> clusters) {
  Folder folder;
  for (std::size_t at = 0; at < clusters.size(); ++at) {
    if (at > 0 && clusters[at].word != clusters[at - 1].word) {
      folder.add_break(*clusters[at - 1].word, *clusters[at].word, at - 1);
    }
    for (const char32_t c : clusters[at].text) folder.add(c, at);
  }
  return std::move(folder).take();
}

// The shift-and search, which lets the page have optional characters. Bit n of its state says that
// the page so far ends in the first n + 1 characters of the phrase.
class PhraseSearch {
 public:
  explicit PhraseSearch(std::u32string_view phrase)
      : last_(phrase.size() - 1), state_(last_ / bits + 1), nowhere_(state_.size()) {
    for (std::size_t at = 0; at < phrase.size(); ++at) {
      places_.try_emplace(phrase[at], nowhere_).first->second[at / bits] |= one << at % bits;
    }
  }

  // Whether the phrase ends with this character.
  bool step(const Folded& next, bool may_start) {
    const auto found = places_.find(next.code);
    const Bits& places = found != places_.end() ? found->second : nowhere_;
    std::uint64_t carry = may_start ? 1 : 0;
    std::uint64_t advanced = 0;
    for (std::size_t at = 0; at < state_.size(); ++at) {
      advanced = (state_[at] << 1U | std::exchange(carry, state_[at] >> (bits - 1))) & places[at];
      state_[at] = next.optional ? state_[at] | advanced : advanced;
    }
    return (advanced >> last_ % bits & 1U) != 0;
  }
  void restart() { state_ = nowhere_; }

 private:
  using Bits = std::vector<std::uint64_t>;
  static constexpr std::size_t bits = 64;
  static constexpr std::uint64_t one = 1;

  std::size_t last_;
  Bits state_;
  Bits nowhere_;
  std::map<char32_t, Bits> places_;  // Where the phrase has each character.
};

// A match has whole clusters: "e" is not in "é". What a break adds belongs to no cluster's text.
void find_phrase(std::span<const Folded> page, std::u32string_view phrase,
                 std::vector<Range>& found) {
  const auto is_edge = [&](std::size_t at) {
    return at == 0 || at == page.size() || page[at].cluster != page[at - 1].cluster;
  };
  PhraseSearch search(phrase);
  for (std::size_t at = 0; at < page.size(); ++at) {
    if (!search.step(page[at], is_edge(at))) continue;
    if (!is_edge(at + 1) && !page[at + 1].optional && page[at + 1].code != U' ') continue;
    std::size_t begin = at + 1;
    for (std::size_t left = phrase.size(); left > 0;) {
      if (page[--begin].code == phrase[left - 1]) --left;
    }
    found.push_back({page[begin].cluster, page[at].cluster + 1});
    search.restart();
  }
}

}  // namespace

std::vector<Range> find_phrases(std::span<const Cluster> clusters,
                                std::span<const std::string> phrases) {
  const std::vector<Folded> page = folded_page(clusters);
  std::vector<std::u32string> wanted;
  for (const std::string& phrase : phrases) wanted.push_back(folded_phrase(phrase));
  std::ranges::sort(wanted);
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
  std::vector<Range> found;
  for (const std::u32string& phrase : wanted) {
    if (!phrase.empty()) find_phrase(page, phrase, found);
  }
  const auto ends = [](Range range) { return std::pair(range.begin, range.end); };
  std::ranges::sort(found, {}, ends);
  const auto same = [&](Range a, Range b) { return ends(a) == ends(b); };
  found.erase(std::unique(found.begin(), found.end(), same), found.end());
  return found;
}

}  // namespace spool::worker::layout
