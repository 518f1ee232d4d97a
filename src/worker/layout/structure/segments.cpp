#include "worker/layout/structure/segments.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <optional>

namespace spool::worker::layout {
namespace {

constexpr int quarter_turn = 6;  // In the steps of Span::angle.

// Finds the value that most glyphs have, if most have one (Boyer and Moore's vote).
template <class T>
struct Majority {
  void add(const T& value) {
    if (lead == 0) winner = value;
    lead += value == winner ? 1 : -1;
  }
  T winner{};
  int lead = 0;
};

// Letters set the type. Numbers and signs do only where there are no letters.
void measure_type(TextLine& line) {
  for (const Span* span : line.line->row) {
    line.glyphs += span->glyphs.size();
    for (const Glyph& glyph : span->glyphs) line.letters += is_letter(glyph.kind) ? 1 : 0;
  }
  Majority<float> size;
  Majority<const Font*> font;
  Majority<std::uint32_t> colour;
  std::size_t count = 0;
  std::size_t bold = 0;
  std::size_t italic = 0;
  std::size_t monospaced = 0;
  std::size_t capitals = 0;
  float largest = 0;
  float least_other = std::numeric_limits<float>::max();  // The size of what is no capital.
  const Glyph* first = nullptr;
  const Glyph* last = nullptr;
  for (const Span* span : line.line->row) {
    for (const Glyph& glyph : span->glyphs) {
      if (line.letters > 0 && !is_letter(glyph.kind)) continue;
      if (++count == 1) first = &glyph;
      last = &glyph;
      size.add(glyph.size);
      font.add(glyph.font);
      colour.add(glyph.colour);
      largest = std::max(largest, glyph.size);
      bold += glyph.font->bold ? 1 : 0;
      italic += glyph.font->italic ? 1 : 0;
      monospaced += glyph.font->monospaced ? 1 : 0;
      capitals += glyph.kind == Kind::upper ? 1 : 0;
      if (glyph.kind != Kind::upper) least_other = std::min(least_other, glyph.size);
    }
  }
  if (first == nullptr || last == nullptr) return;
  // A heading may hold a symbol or a name in another font, but not at both its ends.
  const auto prevails = [&](std::size_t number, bool Font::*trait) {
    constexpr float nearly_all = 0.9F;
    constexpr float most = 0.6F;
    const bool at_ends = first->font->*trait && last->font->*trait;
    return static_cast<float>(number) >= (at_ends ? most : nearly_all) * static_cast<float>(count);
  };
  constexpr std::size_t longest_abbreviation = 4;
  constexpr float small_capitals = 1.45F;  // Full capitals are at most so much larger.
  const bool all_capitals = capitals == count;
  const bool in_small_capitals = all_capitals || (2 * capitals > count && least_other >= largest);
  line.type = {
      .size = in_small_capitals && largest < small_capitals * size.winner ? largest : size.winner,
      .bold = prevails(bold, &Font::bold),
      .italic = prevails(italic, &Font::italic),
      // The number of a line of code may be in another font.
      .monospaced =
          prevails(monospaced, &Font::monospaced) || (line.letters == 0 && last->font->monospaced),
      .capitals = all_capitals && count > longest_abbreviation,
      .colour = colour.winner,
      .font = std::hash<std::string>()(font.winner->name)};
  line.starts_bold = (right_to_left_lead(line.line->row) > 0 ? last : first)->font->bold;
  line.uniform = first->colour == last->colour && first->font->bold == last->font->bold &&
                 (all_capitals || sized_alike(first->size, last->size));
}

void measure_words(TextLine& line, const PageDraft& page) {
  const std::vector<RowWord>& words = line.line->words;
  Box before;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const Box box = turned_upright(words[at].box, line.angle);
    line.box = at == 0 ? words[at].box : united(line.box, words[at].box);
    if (at > 0) {
      line.text += U' ';
      line.last_gap = std::max(box.left - before.right, before.left - box.right) / line.type.size;
      float& gap = at == 1 ? line.first_gap : line.inner_gap;
      gap = std::max(gap, line.last_gap);
    }
    if (at == 1) line.text_start = page.right_to_left ? -box.right : box.left;
    line.text += words[at].text;
    before = box;
  }
  line.box = page.upright(line.box);
}

TextLine describe_line(Line& source, std::size_t block, const PageDraft& page) {
  TextLine line{.line = &source, .block = block};
  line.angle = source.main->angle;
  line.baseline = source.main->baseline;
  line.start = line.text_start = page.right_to_left ? -source.right : source.left;
  line.end = page.right_to_left ? -source.left : source.right;
  line.in_annotation = source.main->glyphs[0].annotation != 0;
  measure_type(line);
  measure_words(line, page);
  constexpr float least_rise = 0.15F;  // In ems.
  const Glyph& first =
      page.right_to_left ? source.row.back()->glyphs.back() : source.row[0]->glyphs[0];
  line.starts_raised =
      !is_letter(first.kind) && first.size < small_type * line.type.size &&
      source.words.back().main->offset_of(first.origin).y < -least_rise * line.type.size;
  constexpr float shortest_prose = 15;  // In ems. Few labels are longer, and few columns narrower.
  constexpr float widest_space = 1.5F;  // In ems.
  line.is_prose = line.width() > shortest_prose * line.type.size && line.inner_gap < widest_space &&
                  3 * line.letters > 2 * line.glyphs;
  return line;
}

// Fonts for code lack Chinese and Japanese, so a comment or a string in those is in another.
bool is_code_but_for_wide(const Line& line) {
  bool has_code = false;
  for (const Span* span : line.row) {
    for (const Glyph& glyph : span->glyphs) {
      if (!is_letter(glyph.kind)) continue;
      if (!glyph.font->monospaced && (glyph.kind != Kind::wide || !has_code)) return false;
      has_code = true;
    }
  }
  return has_code;
}

Box box_of_block(const Block& block) {
  std::optional<Box> box;
  if (!block.area.empty()) box = block.area;
  for (const Line& line : block.lines) {
    for (const RowWord& word : line.words) box = united(box.value_or(word.box), word.box);
  }
  return box.value_or(Box{});
}

// Within a paragraph that is typeset, the size never changes.
bool has_noisy_sizes(std::span<const TextLine> lines) {
  constexpr std::size_t least_pairs = 3;
  constexpr float exact = 0.01F;  // In ems.
  std::size_t pairs = 0;
  std::size_t unequal = 0;
  for (std::size_t at = 1; at < lines.size(); ++at) {
    const TextLine& a = lines[at - 1];
    const TextLine& b = lines[at];
    if (a.block != b.block || !a.is_prose || !b.is_prose || ends_sentence(a.text)) continue;
    ++pairs;
    unequal += std::abs(a.type.size - b.type.size) > exact * a.type.size ? 1 : 0;
  }
  return unequal >= least_pairs && 4 * unequal > pairs;
}

}  // namespace

Box turned_upright(const Box& box, int angle) {
  switch ((angle + quarter_turn / 2) / quarter_turn % 4) {
    case 1: return {box.top, -box.right, box.bottom, -box.left};
    case 2: return {-box.right, -box.bottom, -box.left, -box.top};
    case 3: return {-box.bottom, box.left, -box.top, box.right};
    default: return box;
  }
}

float pitch_between(const TextLine& upper, const TextLine& lower) {
  return (lower.baseline - upper.baseline) / std::min(upper.type.size, lower.type.size);
}

bool TextLine::is_contents_entry() const {
  constexpr float least_gap = 1.5F;  // In ems.
  const std::u32string& last = line->words.back().text;
  // Prose may have an ellipsis.
  if (has_dot_leader(text)) return !is_prose || kind_of(text.back()) == Kind::digit;
  return last_gap > least_gap && is_page_number(last);
}

std::size_t Segment::length() const {
  std::size_t sum = 0;
  for (const TextLine& line : lines) sum += line.text.size();
  return sum;
}

std::u32string Segment::text() const {
  std::u32string all;
  for (const TextLine& line : lines) all.append(all.empty() ? U"" : U" ").append(line.text);
  return all;
}

void Segment::absorb(Segment& next) {
  lines = {lines.data(), lines.size() + next.lines.size()};
  box = united(box, next.box);
  next = {};
}

Box PageDraft::upright(const Box& box) const { return turned_upright(box, angle); }

Box PageDraft::shown(const Box& box) const {
  return turned_upright(box, (4 - (angle + quarter_turn / 2) / quarter_turn) * quarter_turn);
}

PageDraft::PageDraft(std::vector<Block>& blocks, const Box& whole, const Type& document_body) {
  std::map<int, std::size_t> glyphs_by_angle{{0, 0}};
  int lead = 0;
  std::vector<TypeUse> in_tables;
  for (const Block& block : blocks) {
    for (const Line& line : block.lines) {
      glyphs_by_angle[line.main->angle] += line.main->glyphs.size();
      lead += right_to_left_lead(line.row);
    }
    for (const Cell& cell : block.cells) {
      for (const Line& line : cell.lines) {
        glyphs_by_angle[line.main->angle] += line.main->glyphs.size();
        in_tables.push_back({{.size = line.main->size}, line.main->glyphs.size()});
      }
    }
  }
  angle =
      std::ranges::max_element(glyphs_by_angle, {}, [](auto& each) { return each.second; })->first;
  right_to_left = lead > 0;
  paper = upright(whole);

  std::size_t characters = 0;
  for (std::size_t at = 0; at < blocks.size(); ++at) {
    Block& block = blocks[at];
    const bool stands = block.kind != BlockKind::paragraph || block.lines.empty();
    if (stands) {
      settled.emplace_back(
          lines.size(),
          Segment{.kind = block.kind, .box = upright(box_of_block(block)), .settled = &block});
    }
    for (Line& source : block.lines) {
      TextLine line = describe_line(source, at, *this);
      line.tagged = block.tagged;
      if (!line.type.monospaced && !lines.empty() && lines.back().block == at &&
          lines.back().type.monospaced) {
        line.type.monospaced = is_code_but_for_wide(source);
      }
      // Labels and figures may outnumber the words of the text, but say less of it.
      constexpr std::size_t weight_of_prose = 4;
      const bool is_sentence =
          starts_small(line.text) || ends_sentence(line.text) || ends_with_colon(line.text);
      types.push_back({line.type, line.is_prose
                                      ? line.letters * (is_sentence && !line.type.bold ? 2 : 1)
                                      : line.letters / weight_of_prose + 1});
      characters += types.back().characters;
      if (!stands) lines.push_back(std::move(line));
    }
  }
  // Around a table there may be nothing but headings.
  constexpr std::size_t least_text = 100;  // In characters.
  body = body_type(characters < least_text && !in_tables.empty() ? in_tables : types);
  const bool is_sparse = characters < least_text;
  if (document_body.size > 0 && (is_sparse || document_body.size > small_type * body.size)) {
    body = document_body;
  }
  // On a cover, most of the few words may be the title's.
  const auto differs = [&](const TypeUse& use) { return !sized_alike(use.type.size, body.size); };
  if (is_sparse && document_body.size == 0 && !paper.empty() &&
      std::ranges::any_of(types, differs)) {
    constexpr float least_lines = 56;  // Of running text, that would fit the longer side.
    constexpr float usual_size = 12;   // In points. That is no title, even on a label or a receipt.
    const float longer = std::max(paper.width(), paper.height());
    body.size = std::min(body.size, std::max(longer / least_lines, usual_size));
  }
  noisy_sizes = has_noisy_sizes(lines);
}

}  // namespace spool::worker::layout
