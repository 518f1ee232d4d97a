#include "worker/layout/tags/portions.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "worker/layout/tags/tagged_table.hpp"

namespace spool::worker::layout {
namespace {

using Placing = Portion::Placing;

// What a tag's ancestors, and the tag itself, make of its content.
struct Ancestry {
  std::uint32_t owner = 0;  // The nearest tag that makes a block.
  Role role = Role::group;  // As which it does.
  int lists = 0;
  bool label = false;
  bool aside = false;
  bool inset = false;  // It interrupts another block, which goes on after it.
  bool in_table = false;
  bool in_shape = false;  // In a figure that is no picture, such as a box of text.
};

// Paragraphs and groups within these are a part of them.
bool is_whole(Role role) { return role != Role::group && role != Role::paragraph; }

BlockKind kind_for(Role role) {
  switch (role) {
    case Role::heading: return BlockKind::heading;
    case Role::item: return BlockKind::list_item;
    case Role::figure: return BlockKind::figure;
    case Role::caption: return BlockKind::caption;
    case Role::code: return BlockKind::code;
    case Role::note: return BlockKind::footnote;
    default: return BlockKind::paragraph;
  }
}

class PortionFinder {
 public:
  PortionFinder(std::span<const Tag> tags, std::span<const Extent> extents, const Box& page)
      : tags_(tags), extents_(extents), page_(page), ancestries_(tags.size()), begun_(tags.size()) {
    found_.all.emplace_back();
    found_.of_tag.resize(tags.size());
    found_.is_label.resize(tags.size());
  }

  Portions find() && {
    for (std::uint32_t at = 1; at < tags_.size(); ++at) {
      const Role role = tags_[at].role;
      if (found_.of_tag[at] != 0) continue;  // It is in a cell.
      if (role == Role::artifact || role == Role::pagination) {
        at = extents_[at].end - 1;
        continue;
      }
      ancestries_[at] = ancestry_of(at);
      if (role == Role::table) add_table(at);
      const bool is_figure = ancestries_[at].owner == at && ancestries_[at].role == Role::figure;
      if (extents_[at].own_glyphs > 0 || is_figure) add_content(at);
    }
    return std::move(found_);
  }

 private:
  // Not a bullet, a rule or an icon, nor the scan or the background of a whole page.
  bool is_picture(const Extent& figure) const {
    constexpr float smallest_side = 20;    // In points.
    constexpr float largest_share = 0.9F;  // Of the page's area.
    const Box box = intersection(figure.artwork.value_or(Box{}), page_);
    return std::min(box.width(), box.height()) >= smallest_side &&
           box.width() * box.height() < largest_share * page_.width() * page_.height();
  }

  Ancestry ancestry_of(std::uint32_t at) const {
    constexpr std::size_t longest_heading = 300;  // In glyphs. More is a misused style.
    const Ancestry& outer = ancestries_[tags_[at].parent];
    const Extent& extent = extents_[at];
    const bool in_text = outer.role != Role::group;
    Ancestry own = outer;
    const auto open = [&](Role role) {
      own.owner = at;
      own.role = role;
      return own;
    };
    if (outer.label) return own;
    switch (const Role role = tags_[at].role) {
      case Role::label: own.label = outer.role == Role::item && !begun_[outer.owner]; return own;
      case Role::aside: own.aside = true; [[fallthrough]];
      case Role::group: return is_whole(outer.role) ? own : open(Role::group);
      case Role::paragraph: return is_whole(outer.role) ? own : open(role);
      case Role::formula: return in_text ? own : open(Role::paragraph);
      case Role::code:
        return in_text && extent.glyphs < extents_[outer.owner].glyphs ? own : open(role);
      case Role::list: ++own.lists; return open(Role::group);
      case Role::table:
      case Role::cell:
      case Role::head_cell: own.in_table = true; return open(Role::group);
      case Role::heading: return open(extent.glyphs > longest_heading ? Role::paragraph : role);
      case Role::figure:
        own.in_shape = !is_picture(extent);
        if (outer.role == Role::heading || outer.role == Role::figure || own.in_shape) return own;
        [[fallthrough]];
      case Role::note: own.inset = outer.inset || in_text; return open(role);
      case Role::caption:
      case Role::entry:
      case Role::item: return open(role);
      default: return own;
    }
  }

  void add_table(std::uint32_t at) {
    std::optional<TaggedTable> table = tagged_table(tags_, extents_, at);
    if (!table) return;
    const auto whole = static_cast<std::uint32_t>(found_.all.size());
    found_.all.push_back({.block = std::move(table->block), .placing = Placing::floating});
    for (const std::uint32_t cell : table->tags) {
      if (cell != 0) {
        std::fill(found_.of_tag.begin() + cell, found_.of_tag.begin() + extents_[cell].end,
                  static_cast<std::uint32_t>(found_.all.size()));
      }
      found_.all.push_back({.placing = Placing::cell, .table = whole});
    }
    open_ = {};
  }

  void add_content(std::uint32_t at) {
    const Ancestry& ancestry = ancestries_[at];
    if (ancestry.in_shape && ancestry.role == Role::group) return;
    Open& open = open_.at(ancestry.inset ? 1 : 0);
    if (open.portion == 0 || open.owner != ancestry.owner) {
      // The label of an item that is a heading is the heading's number.
      const bool numbers_it = open.only_label && ancestry.role == Role::heading;
      if (!numbers_it) {
        open.portion = static_cast<std::uint32_t>(found_.all.size());
        found_.all.emplace_back();
      }
      found_.all[open.portion] = portion_for(ancestry);
      open.owner = ancestry.owner;
      open.only_label = true;
    }
    open.only_label = open.only_label && ancestry.label;
    begun_[ancestry.owner] = true;
    found_.of_tag[at] = open.portion;
    found_.is_label[at] = ancestry.label;
  }

  Portion portion_for(const Ancestry& ancestry) const {
    // What follows a nested list in an item is no new item.
    const Role role =
        ancestry.role == Role::item && begun_[ancestry.owner] ? Role::paragraph : ancestry.role;
    Portion portion{.block = {.kind = kind_for(role), .tagged = true},
                    .loose = role == Role::group};
    portion.tabular = ancestry.in_table || !is_whole(role) || role == Role::figure;
    if (role == Role::heading) portion.block.level = tags_[ancestry.owner].level;
    if (role == Role::item) portion.block.level = std::max(ancestry.lists, 1);
    if (role == Role::figure) {
      portion.block.area = intersection(extents_[ancestry.owner].artwork.value_or(Box{}), page_);
    }
    if (ancestry.aside || ancestry.inset || role == Role::figure || role == Role::caption) {
      portion.placing = Placing::floating;
    }
    // The tree has a note where it is called, and a table's caption within the table.
    if (role == Role::note || (role == Role::caption && ancestry.in_table))
      portion.placing = Placing::geometry;
    return portion;
  }

  struct Open {
    std::uint32_t portion = 0;
    std::uint32_t owner = 0;
    bool only_label = false;
  };

  std::span<const Tag> tags_;
  std::span<const Extent> extents_;
  Box page_;
  std::vector<Ancestry> ancestries_;
  std::vector<bool> begun_;     // For each owner: it has a portion.
  std::array<Open, 2> open_{};  // In the running text, and in an inset.
  Portions found_;
};

}  // namespace

Portions find_portions(std::span<const Tag> tags, std::span<const Extent> extents,
                       const Box& page) {
  return PortionFinder(tags, extents, page).find();
}

}  // namespace spool::worker::layout
