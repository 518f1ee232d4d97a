#include "worker/layout/page/scripts.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string_view>

namespace spool::worker::layout {
namespace {

constexpr std::u32string_view plain_forms = U"0123456789+-\u2212\u2013()";
constexpr std::u32string_view raised_forms =
    U"\u2070\u00B9\u00B2\u00B3\u2074\u2075\u2076\u2077\u2078\u2079\u207A\u207B\u207B\u207B\u207D"
    U"\u207E";
constexpr std::u32string_view lowered_forms =
    U"\u2080\u2081\u2082\u2083\u2084\u2085\u2086\u2087\u2088\u2089\u208A\u208B\u208B\u208B\u208D"
    U"\u208E";

// From a to z. Unicode has long had no raised q.
constexpr std::u32string_view raised_letters = U"ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖqʳˢᵗᵘᵛʷˣʸᶻ";

constexpr float largest_script = 0.9F;  // Of the size of its base.
// In ems of the base.
constexpr float least_small_shift = 0.08F;  // Subscripts in Word are lowered little more.
constexpr float least_full_shift = 0.2F;    // In the same size, less is the jitter of a scan.
constexpr float superior_foot = 0.28F;      // The ink of a font's own raised digits starts higher.

bool is_separator(const Glyph& glyph) { return glyph.text == U"." || glyph.text == U","; }

bool is_part_of_number(const Glyph& glyph) {
  return glyph.kind == Kind::digit || is_separator(glyph) ||
         plain_forms.find(glyph.text[0]) != std::u32string_view::npos;
}

// Such a digit has the size and the baseline of the others.
bool is_superior_figure(const Glyph& glyph) {
  const float extent = std::abs(glyph.direction.y) * glyph.ink.width() +
                       std::abs(glyph.direction.x) * glyph.ink.height();
  return glyph.kind == Kind::digit &&
         glyph.offset_of(glyph.ink.centre()).y + extent / 2 < -superior_foot * glyph.size;
}

// How far `b` stands above `a`, or 0 if they are on one level.
float rise_between(const Glyph& a, const Glyph& b) {
  const auto [smaller, larger] = std::minmax(a.size, b.size);
  const float rise = -a.offset_of(b.origin).y;
  const float least = smaller < largest_script * larger ? least_small_shift : least_full_shift;
  if (std::abs(rise) > least * larger) return rise;
  if (a.kind != Kind::digit || b.kind != Kind::digit) return 0;
  if (is_superior_figure(a) == is_superior_figure(b)) return 0;
  return is_superior_figure(b) ? larger : -larger;
}

bool has_script_forms(const Glyph* glyph) {
  return glyph->kind != Kind::digit || glyph->text[0] <= U'9';
}

// An exponent or a note's mark with a digit in it is raised whole, as in 10²ˣ, 2ⁿ⁺¹ and 12%⁴. The
// small digits after it and a slash are those of a fraction, as in 2¹/₂.
void mark_whole_exponents(std::span<const Glyph* const> word, std::vector<Script>& scripts) {
  for (std::size_t from = 1; from < word.size(); ++from) {
    const Glyph& base = *word[from - 1];
    if (base.kind != Kind::digit && base.text[0] != U'%') continue;
    if (word[from]->text[0] == U'[') continue;  // Its brackets set a reference apart.
    const auto is_small = [&](std::size_t at) {
      return at < word.size() && word[at]->size < largest_script * base.size &&
             has_script_forms(word[at]);
    };
    std::size_t to = from;
    bool has_digit = false;
    for (; is_small(to) && rise_between(base, *word[to]) > 0; ++to) {
      has_digit = has_digit || word[to]->kind == Kind::digit;
    }
    if (!has_digit) continue;
    scripts.resize(word.size());
    for (; from < to; ++from) scripts[from] = Script::raised;
    if (to == word.size() || (word[to]->text != U"/" && word[to]->text != U"\u2044")) continue;
    for (++to; is_small(to) && word[to]->kind == Kind::digit; ++to) {
      scripts[to] = rise_between(base, *word[to]) > 0 ? Script::raised : Script::lowered;
    }
  }
}

}  // namespace

std::vector<Script> scripts_beside_numbers(std::span<const Glyph* const> word, float line_size) {
  std::vector<Script> scripts;
  const auto is_digit = [](const Glyph* glyph) { return glyph->kind == Kind::digit; };
  if (std::ranges::count_if(word, is_digit) < 2) return scripts;
  const auto goes_on = [&](std::size_t at) {
    return is_part_of_number(*word[at - 1]) && is_part_of_number(*word[at]) &&
           rise_between(*word[at - 1], *word[at]) == 0;
  };
  const auto mark = [&](std::size_t from, std::size_t to, Script script) {
    std::ranges::fill(std::span(scripts).subspan(from, to - from), script);
  };
  // Runs of digits and signs on one level: [before, from) and [from, to).
  for (std::size_t before = 0, from = 0, to = 0; from < word.size(); before = from, from = to) {
    for (to = from + 1; to < word.size() && goes_on(to);) ++to;
    if (std::ranges::none_of(word.subspan(before, from - before), is_digit) ||
        std::ranges::none_of(word.subspan(from, to - from), is_digit)) {
      continue;
    }
    const Glyph& left = *word[from - 1];
    const Glyph& right = *word[from];
    const bool rises = rise_between(left, right) > 0;
    // Of two in one size, both are scripts if they are small, as in a fraction.
    const auto is_script = [&](const Glyph& glyph, const Glyph& other) {
      return glyph.size < largest_script * other.size ||
             (other.size >= largest_script * glyph.size &&
              glyph.size < largest_script * line_size) ||
             (is_superior_figure(glyph) && !is_superior_figure(other));
    };
    scripts.resize(word.size());
    if (!std::ranges::all_of(word.subspan(before, to - before), has_script_forms) ||
        (!is_script(left, right) && !is_script(right, left))) {
      scripts[from] = Script::apart;
      continue;
    }
    if (scripts[from - 1] == Script::none && is_script(left, right) && is_digit(&right)) {
      mark(before, from, rises ? Script::lowered : Script::raised);
    }
    if (is_script(right, left)) mark(from, to, rises ? Script::raised : Script::lowered);
  }
  mark_whole_exponents(word, scripts);
  return scripts;
}

char32_t script_form(char32_t c, Script script) {
  if (script == Script::raised && c >= U'a' && c <= U'z') return raised_letters[c - U'a'];
  const std::size_t at = plain_forms.find(c);
  if (at == std::u32string_view::npos) return c;
  return script == Script::raised    ? raised_forms[at]
         : script == Script::lowered ? lowered_forms[at]
                                     : c;
}

}  // namespace spool::worker::layout
