#pragma once

// What spool finds on a page, besides its picture. Strings are UTF-8, and places in the text
// count Unicode characters from 0.
//
// Each struct lists its members in fields(). The wire format, the JSON, Python's objects and
// Arrow's types are made from those lists, and a member that is not listed does not compile.

#include <array>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include <spool/pdf/block_kind.hpp>
#include <spool/pdf/fields.hpp>

namespace spool::pdf {

/// The left, top, right and bottom edges of something, from the top left of the page as it is
/// shown. They are in the pixels of the picture if one was asked for, and otherwise in points.
struct Bounds {
  double x0 = 0;
  double y0 = 0;
  double x1 = 0;
  double y1 = 0;

  friend bool operator==(const Bounds&, const Bounds&) = default;
};

/// In points (1/72 inch), after the page's own rotation.
struct PageSize {
  double width = 0;
  double height = 0;

  friend bool operator==(const PageSize&, const PageSize&) = default;
};

struct Word {
  std::string text{};
  Bounds box{};
  /// From 0 through the page.
  int line = 0;
  /// From 0 through the page.
  int block = 0;
  /// The font's name, without the tag of a subset.
  std::string font{};
  /// In points, whatever the boxes are in.
  double size = 0;
  bool bold = false;
  bool italic = false;
  /// Its place in the page's text.
  int start = 0;
  int end = 0;

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{Field("text", &Word::text),   Field("box", &Word::box),
                      Field("line", &Word::line),   Field("block", &Word::block),
                      Field("font", &Word::font),   Field("size", &Word::size),
                      Field("bold", &Word::bold),   Field("italic", &Word::italic),
                      Field("start", &Word::start), Field("end", &Word::end)};
  }
  friend bool operator==(const Word&, const Word&) = default;
};

/// What selection needs: one Unicode character, or a letter with its marks.
struct Character {
  std::string text{};
  Bounds box{};
  /// Its place in the page's text.
  int start = 0;

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{Field("text", &Character::text), Field("box", &Character::box),
                      Field("start", &Character::start)};
  }
  friend bool operator==(const Character&, const Character&) = default;
};

struct Cell {
  /// Both count from 0.
  int row = 0;
  int column = 0;
  int row_span = 1;
  int column_span = 1;
  /// It names its column or its row.
  bool head = false;
  std::string text{};
  Bounds box{};

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{Field("row", &Cell::row),
                      Field("column", &Cell::column),
                      Field("row_span", &Cell::row_span),
                      Field("column_span", &Cell::column_span),
                      Field("head", &Cell::head),
                      Field("text", &Cell::text),
                      Field("box", &Cell::box)};
  }
  friend bool operator==(const Cell&, const Cell&) = default;
};

struct Block {
  BlockKind kind = BlockKind::paragraph;
  /// Without markup.
  std::string text{};
  Bounds box{};
  /// Of a heading, from 1 to 6. Of a list item, its depth from 1.
  std::optional<int> level{};
  /// Of a table, row by row. They cover its grid, so some may be empty.
  std::vector<Cell> cells{};
  /// Its place in the page's text.
  int start = 0;
  int end = 0;

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{Field("kind", &Block::kind),
                      Field("text", &Block::text),
                      Field("box", &Block::box),
                      Field("level", &Block::level, {.sparse = true}),
                      Field("cells", &Block::cells, {.sparse = true}),
                      Field("start", &Block::start),
                      Field("end", &Block::end)};
  }
  friend bool operator==(const Block&, const Block&) = default;
};

/// Where a page shows an image.
struct PlacedImage {
  Bounds box{};
  /// In the image's own pixels.
  int width = 0;
  int height = 0;
  double dpi = 0;

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{Field("box", &PlacedImage::box), Field("width", &PlacedImage::width),
                      Field("height", &PlacedImage::height), Field("dpi", &PlacedImage::dpi)};
  }
  friend bool operator==(const PlacedImage&, const PlacedImage&) = default;
};

/// `file` leads to another file, and `named` is an action such as NextPage.
enum class LinkKind { page, uri, file, named };
constexpr auto names(LinkKind /*unused*/) { return std::array{"page", "uri", "file", "named"}; }

struct Link {
  Bounds box{};
  /// From 0. Only for a page of this document, to which a named action may lead too.
  std::optional<int> page{};
  std::string uri{};
  LinkKind kind = LinkKind::page;
  /// Where on the page it leads, in points from the top left of that page as it is shown.
  std::optional<double> left{};
  std::optional<double> top{};
  /// 1 is actual size.
  std::optional<double> zoom{};
  /// The other file, or the name of the action.
  std::string target{};

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{Field("box", &Link::box),
                      Field("page", &Link::page, {.page_number = true, .sparse = true}),
                      Field("uri", &Link::uri, {.sparse = true}),
                      Field("kind", &Link::kind),
                      Field("left", &Link::left, {.sparse = true}),
                      Field("top", &Link::top, {.sparse = true}),
                      Field("zoom", &Link::zoom, {.sparse = true}),
                      Field("target", &Link::target, {.sparse = true})};
  }
  bool has_page_or_uri() const noexcept { return page || !uri.empty(); }
  friend bool operator==(const Link&, const Link&) = default;
};

enum class FieldKind { text, check_box, radio, choice, signature, button };
constexpr auto names(FieldKind /*unused*/) {
  return std::array{"text", "check_box", "radio", "choice", "signature", "button"};
}

/// A check box's is a Boolean, that of a choice of several a list, and any other a string.
using FieldValue = std::variant<std::string, bool, std::vector<std::string>>;

struct FormField {
  /// In full, with dots between its parts.
  std::string name{};
  FieldKind kind = FieldKind::text;
  FieldValue value{};
  /// The values that a radio or a choice offers.
  std::vector<std::string> options{};
  bool read_only = false;
  /// Around all of a radio's buttons on this page.
  Bounds box{};
  /// What the form calls it for people, as in a tooltip.
  std::string label{};
  /// A viewer does not show it.
  bool hidden = false;

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{
        Field("name", &FormField::name),           Field("kind", &FormField::kind),
        Field("value", &FormField::value),         Field("options", &FormField::options),
        Field("read_only", &FormField::read_only), Field("box", &FormField::box),
        Field("label", &FormField::label),         Field("hidden", &FormField::hidden)};
  }
  friend bool operator==(const FormField&, const FormField&) = default;
};

struct Annotation {
  /// Such as "highlight" or "free_text".
  std::string kind{};
  std::string text{};
  std::string author{};
  Bounds box{};
  /// The page's text that it marks.
  std::string quoted{};

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{Field("kind", &Annotation::kind), Field("text", &Annotation::text),
                      Field("author", &Annotation::author), Field("box", &Annotation::box),
                      Field("quoted", &Annotation::quoted)};
  }
  friend bool operator==(const Annotation&, const Annotation&) = default;
};

/// A place where the page has one of PageRequest::find.
struct Match {
  /// As the page's text has it.
  std::string text{};
  int start = 0;
  int end = 0;
  /// One for each line.
  std::vector<Bounds> boxes{};

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{Field("text", &Match::text), Field("start", &Match::start),
                      Field("end", &Match::end), Field("boxes", &Match::boxes)};
  }
  friend bool operator==(const Match&, const Match&) = default;
};

/// What a pipeline decides on. With a crop or a region, it is about that part of the page.
struct PageFacts {
  /// The page shows writing that its text does not hold: it is a scan, or its letters are unmapped.
  bool needs_ocr = false;
  /// The share of the page that images cover, from 0 to 1.
  double image_coverage = 0;
  /// The resolution of the largest image, if there is one.
  std::optional<double> image_dpi{};
  /// Characters that are drawn without ink, as those of an earlier OCR run are.
  int invisible_chars = 0;
  /// Glyphs of which the file does not say what letters they are.
  int unmapped_chars = 0;
  /// Characters that no reader sees: covered, in the colour of the paper, or in a layer that is
  /// off. The text has them only with PageRequest::hidden_text.
  int hidden_chars = 0;

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{Field("needs_ocr", &PageFacts::needs_ocr),
                      Field("image_coverage", &PageFacts::image_coverage),
                      Field("image_dpi", &PageFacts::image_dpi),
                      Field("invisible_chars", &PageFacts::invisible_chars),
                      Field("unmapped_chars", &PageFacts::unmapped_chars),
                      Field("hidden_chars", &PageFacts::hidden_chars)};
  }
  friend bool operator==(const PageFacts&, const PageFacts&) = default;
};

/// A list that a page gives only if it is asked for. It is the member of PageContent with its name.
enum class Part { words, links, characters, blocks, images, fields, annotations };
constexpr auto names(Part /*unused*/) {
  return std::array{"words", "links", "characters", "blocks", "images", "fields", "annotations"};
}

using Parts = EnumSet<Part>;
constexpr Parts operator|(Part one, Part other) noexcept { return {one, other}; }

/// All that is read from a page. With a crop or a region, it is what lies in that part.
struct PageContent {
  /// Of the whole page, by the box that was asked for. PageRequest::rotate does not change it.
  PageSize size{};
  /// What the document calls the page, such as "iv", cut to 1 KiB.
  std::optional<std::string> label{};
  /// The page's own rotation, in degrees clockwise: 0, 90, 180 or 270.
  int rotation = 0;
  /// Set if the text was extracted.
  std::optional<PageFacts> facts{};
  /// Set with `facts`. It has LF line ends, and words hyphenated across lines are joined.
  std::optional<std::string> text{};
  /// In the order of the text.
  std::optional<std::vector<Word>> words{};
  std::optional<std::vector<Link>> links{};
  /// The page has over 10,000 links or 16 MiB of URIs, and the rest is left out.
  bool links_truncated = false;
  /// In the order of the text, without its white space.
  std::optional<std::vector<Character>> characters{};
  /// In the order of the text.
  std::optional<std::vector<Block>> blocks{};
  std::optional<std::vector<PlacedImage>> images{};
  /// Part::fields.
  std::optional<std::vector<FormField>> form_fields{};
  std::optional<std::vector<Annotation>> annotations{};
  /// Set with PageRequest::find, in the order of the text.
  std::optional<std::vector<Match>> matches{};

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{Field("size", &PageContent::size),
                      Field("label", &PageContent::label),
                      Field("rotation", &PageContent::rotation),
                      Field("facts", &PageContent::facts, {.sparse = true, .flattened = true}),
                      Field("text", &PageContent::text, {.sparse = true}),
                      Field("words", &PageContent::words),
                      Field("links", &PageContent::links),
                      Field("links_truncated", &PageContent::links_truncated, {.sparse = true}),
                      Field("characters", &PageContent::characters),
                      Field("blocks", &PageContent::blocks),
                      Field("images", &PageContent::images),
                      Field("fields", &PageContent::form_fields),
                      Field("annotations", &PageContent::annotations),
                      Field("matches", &PageContent::matches, {.sparse = true})};
  }
  friend bool operator==(const PageContent&, const PageContent&) = default;
};

}  // namespace spool::pdf
