#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

// What is known of a whole document, from its outline and from a sample of its pages.

namespace spool::worker::layout {

/// As ratios to the body's size. From this size, type alone makes a heading.
inline constexpr float large_type = 1.15F;
inline constexpr float small_type = 0.93F;

/// How a line is set.
struct Type {
  float size = 0;
  bool bold = false;
  bool italic = false;
  bool monospaced = false;
  bool capitals = false;
  std::uint32_t colour = 0;
  std::size_t font = 0;  ///< A hash of its name.
};

/// Whether a reader would see no difference in size.
bool sized_alike(float a, float b);
bool coloured_alike(const Type& a, const Type& b);
/// In size, weight, slant and colour.
bool set_alike(const Type& a, const Type& b);

/// How much of the text is in one type.
struct TypeUse {
  Type type{};
  std::size_t characters = 0;
};

/// The type of running text. Notes may outweigh it, so it is the largest that has a good share.
Type body_type(std::span<const TypeUse> uses);

/// A line near the top or the bottom of a page, and clear of the rest.
struct MarginLine {
  int page = 0;
  bool at_top = false;
  float depth = 0;      ///< From that edge to its baseline.
  float from_side = 0;  ///< To the nearer one, so that facing pages agree.
  float size = 0;
  std::u32string key{};  ///< Its letters.
  std::vector<std::uint32_t> numbers{};
  bool numbered = false;  ///< It shares its row with a page number.
  bool set_off = false;   ///< It stands well clear of the text.
  bool large = false;     ///< It might be a heading.
};

struct HeadingMark {
  Type type{};
  int number_depth = 0;          ///< 2 for 3.1, or 0 if it has no number.
  int outline_level = 0;         ///< 0 if it is not in the outline.
  bool has_bare_number = false;  ///< With no full stop or bracket, which a step would have.
};

struct OutlineTitle {
  std::u32string text{};
  int level = 1;
};

/// What one page tells of its document.
struct PageSurvey {
  int page = 0;
  std::vector<TypeUse> types{};
  std::vector<MarginLine> margins{};
  std::vector<HeadingMark> headings{};
};

/// Gives levels to headings. A level depends only on the heading and on the surveys.
class HeadingLevels {
 public:
  HeadingLevels() = default;
  /// `number_offset` is what the outline adds to the depth of a number, or negative if unknown.
  HeadingLevels(std::span<const PageSurvey> surveys, int number_offset);

  bool empty() const { return tiers_.empty(); }
  int level_of(const HeadingMark& heading) const;

 private:
  struct Tier {
    Type type{};
    int level = 0;
  };
  std::vector<Tier> tiers_;  // The most prominent first.
  Type sections_;  // The first tier that is numbered 1, 2, 3. Its size is 0 if there are none.
  int number_offset_ = 0;
};

class Profile {
 public:
  /// Of a document of one page.
  Profile() = default;
  /// `outline` has the titles that lead to each page.
  explicit Profile(std::map<int, std::vector<OutlineTitle>> outline);

  /// Takes the sample, once.
  void learn(std::vector<PageSurvey> surveys);

  std::span<const OutlineTitle> titles_on(int page) const;
  /// Its size is 0 if the sample had no text.
  const Type& body() const { return body_; }
  /// Whether the sample has running heads or feet that say this, or that lie in this place.
  bool is_running(const MarginLine& line) const;
  /// Whether other pages have its words with other numbers, as invoices have their totals.
  bool is_field(const MarginLine& line) const;
  /// Whether it is a lone number that counts on from those of the sample.
  bool counts_pages(const MarginLine& line) const;
  /// Of the sample, or else of this page alone.
  HeadingLevels levels_with(const PageSurvey& page) const;

 private:
  void learn_margins(std::span<const PageSurvey> surveys);

  std::map<int, std::vector<OutlineTitle>> outline_;
  int number_offset_ = -1;
  Type body_;
  std::vector<MarginLine> margins_;  // Of the whole sample.
  std::vector<MarginLine> running_;
  HeadingLevels levels_;
};

}  // namespace spool::worker::layout
