#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "worker/layout/artwork.hpp"
#include "worker/layout/page/blocks.hpp"
#include "worker/layout/page/labels.hpp"
#include "worker/layout/structure/profile.hpp"

// The page as the steps of find_structure() see it. Boxes are measured on the page turned so that
// most of its text is upright.

namespace spool::worker::layout {

/// A line that is in no table, with what its glyphs tell.
struct TextLine {
  Line* line = nullptr;
  std::size_t block = 0;  ///< The index of the block that it came in.
  std::u32string text{};  ///< With a space between words.
  Box box{};
  int angle = 0;
  float baseline = 0;
  /// Along the line, growing in the way that the page is read. `text_start` is after a marker.
  float start = 0;
  float end = 0;
  float text_start = 0;
  Type type{};
  bool uniform = true;  ///< Its first and last letters are both in that type.
  bool starts_bold = false;
  bool starts_raised = false;  ///< As with the mark of a footnote.
  bool in_annotation = false;
  bool tagged = false;  ///< In a tagged paragraph, which is not split.
  std::size_t glyphs = 0;
  std::size_t letters = 0;
  float first_gap = 0;    ///< In ems, after the first word.
  float inner_gap = 0;    ///< The widest after that.
  float last_gap = 0;     ///< Before the last word.
  bool is_prose = false;  ///< It is a long run of words.
  Marker marker{};

  // What the steps before split_into_segments() find.
  BlockKind kind = BlockKind::paragraph;
  int outline_level = 0;
  std::size_t group = 0;     ///< From 1. The lines of one figure, or of one title of the outline.
  bool near_figure = false;  ///< It is a label, but apart from the others in the order of reading.

  float width() const { return end - start; }
  float middle() const { return (start + end) / 2; }
  /// Whether it ends in a page number that is set apart.
  bool is_contents_entry() const;
};

/// A block in the making.
struct Segment {
  std::span<TextLine> lines{};  ///< None if `settled`, and maybe none in a figure.
  BlockKind kind = BlockKind::paragraph;
  Box box{};
  int level = 0;
  Block* settled = nullptr;  ///< A table, or a block that tags make more than a paragraph.

  bool is_open() const { return settled == nullptr && kind == BlockKind::paragraph; }
  /// These three need lines.
  const TextLine& first() const { return lines.front(); }
  const TextLine& last() const { return lines.back(); }
  const Type& type() const { return first().type; }
  std::size_t length() const;
  std::u32string text() const;
  /// Takes in the next segment, whose lines must follow its own, and leaves that one empty.
  void absorb(Segment& next);
  bool is_empty() const { return lines.empty() && settled == nullptr && kind != BlockKind::figure; }
};

struct PageDraft {
  /// `whole` is the whole page. It refers to the blocks.
  PageDraft(std::vector<Block>& blocks, const Box& whole, const Type& document_body);

  /// From the page as it is shown, and back.
  Box upright(const Box& box) const;
  Box shown(const Box& box) const;

  int angle = 0;
  bool right_to_left = false;
  Box paper{};
  std::vector<TextLine> lines{};
  /// The tables and tagged blocks, each with the number of lines before it.
  std::vector<std::pair<std::size_t, Segment>> settled{};
  std::vector<TypeUse> types{};
  Type body{};
  bool noisy_sizes = false;    ///< They are the guesses of OCR.
  std::vector<Box> figures{};  ///< By TextLine::group.
  std::vector<Segment> segments{};
};

/// The box on a page that is turned so that text at this angle is upright.
Box turned_upright(const Box& box, int angle);

inline bool overlap_across(const Box& a, const Box& b) {
  return a.left < b.right && b.left < a.right;
}

/// In ems of the smaller type, from one baseline down to the other.
float pitch_between(const TextLine& upper, const TextLine& lower);

/// Also one in a font of signs.
Marker marker_of(const Line& line);

inline constexpr std::size_t most_heading_lines = 4;

// The steps, in their order.

/// Gives the lines that may be running heads in a document with others like them.
std::vector<MarginLine> find_running_heads(PageDraft& page, const Profile& profile, int index);
void find_outline_titles(PageDraft& page, std::span<const OutlineTitle> titles);
void find_figures(PageDraft& page, const Artwork& artwork);
void find_markers(PageDraft& page, const Artwork& artwork);
void split_into_segments(PageDraft& page);
void place_figures(PageDraft& page);
void find_captions(PageDraft& page);
void find_code(PageDraft& page);
void find_headings(PageDraft& page, int index);
void find_footnotes(PageDraft& page, const Artwork& artwork);
void find_list_items(PageDraft& page);

}  // namespace spool::worker::layout
