// Captions, code and footnotes.

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "worker/layout/box_tree.hpp"
#include "worker/layout/structure/segments.hpp"

namespace spool::worker::layout {
namespace {

bool is_exhibit(const Segment& segment) {
  return segment.kind == BlockKind::figure || segment.kind == BlockKind::table;
}

bool lies_just_under(const Box& lower, const Box& upper, float reach) {
  return overlap_across(lower, upper) && lower.centre().y > upper.bottom &&
         lower.top < upper.bottom + reach;
}

// A short text under a picture, in a lesser type than the body.
bool is_unlabelled_caption(const Segment& segment, const Segment& figure, const PageDraft& page) {
  constexpr std::size_t most_lines = 4;
  constexpr float reach = 1.5F;  // In ems.
  const Type& type = segment.type();
  return figure.kind == BlockKind::figure && segment.lines.size() <= most_lines &&
         !segment.first().marker && !segment.first().near_figure && !type.bold &&
         2 * segment.first().letters > segment.first().glyphs &&
         (type.size < small_type * page.body.size ||
          (type.italic && !page.body.italic && type.size <= page.body.size)) &&
         lies_just_under(segment.box, figure.box, reach * type.size);
}

bool is_all_code(const Segment& segment) {
  return segment.is_open() && !segment.first().marker && !segment.first().in_annotation &&
         std::ranges::all_of(segment.lines,
                             [](const TextLine& line) { return line.type.monospaced; });
}

// An address or a name on a line of its own is no program.
bool is_lone_name(const Segment& segment) {
  return segment.lines.size() == 1 && (segment.first().line->words.size() == 1 ||
                                       segment.first().text.find(U'@') != std::u32string::npos);
}

bool starts_with_note_mark(const TextLine& line) {
  constexpr std::size_t longest_number = 3;
  const auto digits = static_cast<std::size_t>(
      std::ranges::find_if(line.text, [](char32_t c) { return kind_of(c) != Kind::digit; }) -
      line.text.begin());
  return line.starts_raised || (digits > 0 && digits <= longest_number && line.letters > 0) ||
         std::u32string_view(U"*∗†‡⋆¹²³⁴⁵⁶⁷⁸⁹").find(line.text[0]) != std::u32string_view::npos;
}

}  // namespace

void find_captions(PageDraft& page) {
  std::vector<Segment>& all = page.segments;
  for (std::size_t at = 0; at < all.size(); ++at) {
    Segment& segment = all[at];
    if (!segment.is_open() || segment.lines.empty() || segment.last().is_contents_entry()) continue;
    const std::size_t label = caption_label_of(segment.first().text);
    const bool follows_exhibit =
        at > 0 && (is_exhibit(all[at - 1]) || all[at - 1].kind == BlockKind::caption);
    if (label > 0 || (follows_exhibit && (starts_with_credit(segment.first().text) ||
                                          is_unlabelled_caption(segment, all[at - 1], page)))) {
      segment.kind = BlockKind::caption;
    }
    // The label may have a line to itself.
    constexpr std::size_t most_lines = 3;
    constexpr float reach = 1.5F;  // In ems.
    if (label > 0 && label >= segment.length() && at + 1 < all.size() && all[at + 1].is_open() &&
        all[at + 1].lines.size() <= most_lines && caption_label_of(all[at + 1].first().text) == 0 &&
        lies_just_under(all[at + 1].box, segment.box, reach * segment.type().size)) {
      segment.absorb(all[at + 1]);
    }
  }
}

void find_code(PageDraft& page) {
  if (page.body.monospaced) return;
  constexpr float furthest_line = 4;  // In ems. It spans two empty lines.
  std::vector<Segment>& all = page.segments;
  for (std::size_t at = 0; at < all.size();) {
    Segment& code = all[at++];
    if (!is_all_code(code) || code.type().size >= large_type * page.body.size) continue;
    for (; at < all.size() && is_all_code(all[at]); ++at) {
      const float pitch = pitch_between(code.last(), all[at].first());
      if (pitch < -1 || pitch > furthest_line) break;
      code.absorb(all[at]);
    }
    if (!is_lone_name(code)) code.kind = BlockKind::code;
  }
}

void find_footnotes(PageDraft& page, const Artwork& artwork) {
  std::vector<Segment>& all = page.segments;
  const auto is_small = [&](const Segment& segment) {
    return segment.is_open() &&
           segment.type().size < (segment.first().starts_raised ? 1 : small_type) * page.body.size;
  };
  std::vector<Box> text;
  for (const Segment& segment : all) {
    if (!is_small(segment) && segment.kind != BlockKind::footer &&
        segment.kind != BlockKind::figure && (segment.lines.empty() || segment.first().is_prose)) {
      text.push_back(segment.box);
    }
  }
  const BoxTree text_tree(text);
  std::vector<Box> rules;
  for (const Box& rule : artwork.rules) rules.push_back(page.upright(rule));
  const BoxTree rule_tree(rules);
  for (std::size_t at = 0; at < all.size(); ++at) {
    Segment& note = all[at];
    if (!is_small(note) || note.first().near_figure || note.first().angle != page.angle) continue;
    const float em = note.type().size;
    constexpr float reach = 2;  // In ems, up to a rule or to the note before.
    const bool follows_note = at > 0 && all[at - 1].kind == BlockKind::footnote &&
                              lies_just_under(note.box, all[at - 1].box, reach * em);
    const bool is_marked = starts_with_note_mark(note.first());
    // A tagged note has no lines here, and is whole.
    if (follows_note &&
        (is_marked || (!all[at - 1].lines.empty() && sized_alike(em, all[at - 1].type().size))))
      note.kind = BlockKind::footnote;
    if (follows_note || note.box.top < page.paper.top + page.paper.height() / 4 ||
        text_tree.meets({note.box.left, note.box.bottom + em, note.box.right, page.paper.bottom})) {
      continue;
    }
    // A numbered list of references follows its heading, or more of itself.
    const bool follows_text = at > 0 && !all[at - 1].lines.empty() && !is_small(all[at - 1]) &&
                              all[at - 1].kind != BlockKind::heading &&
                              note.box.top > page.paper.centre().y;
    const bool is_under_rule = rule_tree.meets(
        {note.box.left, note.box.top - reach * em, note.box.left + reach * em, note.box.top});
    if (is_marked ? note.first().starts_raised || follows_text || is_under_rule
                  : follows_text && is_under_rule && all[at - 1].is_open() &&
                        note.first().is_prose && ends_sentence(note.last().text)) {
      note.kind = BlockKind::footnote;
    }
  }
}

}  // namespace spool::worker::layout
