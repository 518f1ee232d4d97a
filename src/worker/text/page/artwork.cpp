#include "worker/text/page/artwork.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "worker/layout/box_tree.hpp"
#include "worker/paint/ink.hpp"
#include "worker/paint/outline.hpp"

namespace spool::worker {
namespace {

using layout::Box;
using layout::Point;

// In points.
constexpr float thickest_rule = 3.2F;    // The heaviest borders of word processors have 3.
constexpr float thinnest_rule = 0.1F;    // A hairline is given this, so that its box is not empty.
constexpr float most_rule_slant = 0.6F;  // From end to end, as rounding to a printer's dots leaves.
constexpr float widest_corner = 14;      // The radius of a rounded frame.

bool is_thin(const Box& box) { return std::min(box.width(), box.height()) <= thickest_rule; }

bool is_square_to_page(Point from, Point to) {
  const auto [across, along] = std::minmax({std::abs(to.x - from.x), std::abs(to.y - from.y)});
  constexpr float least_steepness = 20;  // The short steps of a curve are not level.
  return across <= most_rule_slant && least_steepness * across <= along;
}

// Whether it has only level and upright sides, but for rounded corners of its box.
bool is_rectilinear(const Outline::Subpath& subpath, bool closed) {
  const auto& [points, box] = subpath;
  const float corner = std::min(widest_corner, std::max(box.width(), box.height()) / 4);
  const auto is_in_corner = [&](Point p) {
    return std::min(p.x - subpath.box.left, subpath.box.right - p.x) <= corner &&
           std::min(p.y - subpath.box.top, subpath.box.bottom - p.y) <= corner;
  };
  for (std::size_t at = closed ? 0 : 1; at < points.size(); ++at) {
    const Point from = at == 0 ? points.back() : points[at - 1];
    const Point step = points[at] - from;
    if (!is_square_to_page(from, points[at]) &&
        !(dot(step, step) <= corner * corner && is_in_corner(from))) {
      return false;
    }
  }
  return true;
}

bool fills_its_box(const Outline::Subpath& subpath) {
  constexpr float least_share = 0.85F;  // Rounded corners take the rest.
  float twice_area = 0;
  Point from = subpath.points.back() - subpath.points[0];
  for (const Point point : subpath.points) {
    const Point to = point - subpath.points[0];
    twice_area += dot(to, downwards(std::exchange(from, to)));
  }
  return std::abs(twice_area) >= 2 * least_share * subpath.box.width() * subpath.box.height();
}

class ArtworkReader {
 public:
  explicit ArtworkReader(const Box& bounds) : found_{.page = bounds} {}

  void add_picture(const PlacedObject& object, bool is_image) {
    object_ = &object;
    const std::optional<Box> box = shown(object.bounds);
    if (!box) return;
    if (is_thin(*box)) {
      rules_.push_back({*box});
      return;
    }
    (is_image ? found_.images : found_.shapes).push_back(*box);
    grounds_.push_back(*box);
  }

  void add_path(const PlacedPath& path) {
    object_ = &path;
    const Outline outline(path.handle, path.matrix);
    shape_.reset();
    constexpr Ink none{.faint = true};
    if (const Ink ink = path.fill != 0 ? ink_of(path.handle, false) : none; !ink.faint) {
      add_filled(outline.subpaths(), ink.colour);
    }
    if (const Ink ink = path.stroked ? ink_of(path.handle, true) : none; !ink.faint) {
      const float width = stroke_width_of(path.handle, path.matrix);
      for (const auto& subpath : outline.subpaths()) add_stroked(subpath, width, ink.colour);
    }
    if (const auto box = shape_ ? shown(thickened(*shape_, 0)) : std::nullopt) {
      found_.shapes.push_back(*box);
      if (path.fill != 0) grounds_.push_back(*box);
    }
  }

  // White shows only where there is some colour, as between the cells of a shaded table.
  layout::Artwork take() {
    const auto is_white = [](const layout::Fill& fill) { return look_alike(fill.colour, white); };
    std::optional<layout::BoxTree> tree;
    const auto shows = [&](const layout::Fill& fill) {
      if (!is_white(fill)) return true;
      if (!tree) tree.emplace(grounds_);
      bool meets = false;
      tree->search(fill.box, [&](std::size_t at) {
        meets = is_thin(fill.box) || grounds_[at].contains(fill.box.centre());
        return !meets;
      });
      return meets;
    };
    for (const layout::Fill& rule : rules_) {
      if (shows(rule)) found_.rules.push_back(rule.box);
    }
    std::erase_if(found_.fills, [&](const layout::Fill& fill) {
      return !shows(fill) || (is_white(fill) && intersection(fill.box, found_.page) == found_.page);
    });
    return std::move(found_);
  }

 private:
  static constexpr Colour white = 0xFFFFFF;

  static Box thickened(const Box& line, float width) {
    const float half = std::max(width, thinnest_rule) / 2;
    const float across = line.width() <= line.height() ? half : 0;
    const float down = line.height() <= line.width() ? half : 0;
    return {line.left - across, line.top - down, line.right + across, line.bottom + down};
  }

  std::optional<Box> shown(const Box& box) const {
    const Box part = intersection(intersection(box, object_->clip), found_.page);
    return part.empty() ? std::nullopt : std::optional(part);
  }

  // Browsers shade a row cell by cell, and a cell that only makes room is as thin as a rule.
  bool widens_last_fill(const Box& box, Colour colour) const {
    if (found_.fills.empty() || !is_thin(box)) return false;
    const layout::Fill& last = found_.fills.back();
    const auto meet = [](float a, float b) { return std::abs(a - b) < thinnest_rule; };
    return last.colour == colour && meet(last.box.top, box.top) &&
           meet(last.box.bottom, box.bottom) &&
           (meet(last.box.right, box.left) || meet(last.box.left, box.right));
  }

  void add_rectangle(const Box& whole, Colour colour) {
    const std::optional<Box> box = shown(whole);
    if (!box) return;
    if (widens_last_fill(*box, colour)) {
      found_.fills.back().box = united(found_.fills.back().box, *box);
      return;
    }
    (is_thin(*box) ? rules_ : found_.fills).push_back({*box, colour});
    if (!is_thin(*box) && !look_alike(colour, white)) grounds_.push_back(*box);
  }

  void add_shape(const Box& box, Colour colour) {
    if (!look_alike(colour, white)) shape_ = united(shape_.value_or(box), box);
  }

  void add_sides(const Outline::Subpath& subpath, float width, Colour colour) {
    for (std::size_t at = 1; at < subpath.points.size(); ++at) {
      const Point from = subpath.points[at - 1];
      const Point to = subpath.points[at];
      const Box side = united(box_at(from), box_at(to));
      if (is_square_to_page(from, to) && side != box_at(from)) {
        add_rectangle(thickened(side, width), colour);
      }
    }
  }

  void add_stroked(const Outline::Subpath& subpath, float width, Colour colour) {
    if (is_rectilinear(subpath, false)) {
      add_sides(subpath, width, colour);
    } else {
      add_shape(subpath.box, colour);
    }
  }

  // A frame, or a whole grid, may be one rectangle with holes in it.
  void add_filled(const std::vector<Outline::Subpath>& subpaths, Colour colour) {
    const auto is_hole = [&](std::size_t at, std::size_t outer) {
      return at < subpaths.size() && outer < subpaths.size() && !is_thin(subpaths[at].box) &&
             intersection(subpaths[at].box, subpaths[outer].box) == subpaths[at].box;
    };
    std::size_t outer = 0;
    for (std::size_t at = 0; at < subpaths.size(); ++at) {
      const Outline::Subpath& subpath = subpaths[at];
      const bool hole = at > 0 && is_hole(at, outer);
      if (!hole) outer = at;
      if (subpath.points.size() < 3) continue;
      if (is_thin(subpath.box)) {  // Also a border with mitred ends, or a round dot.
        add_rectangle(thickened(subpath.box, 0), colour);
      } else if (!is_rectilinear(subpath, true)) {
        add_shape(subpath.box, colour);
      } else if (hole || is_hole(at + 1, at) || is_hole(at, at + 1) || !fills_its_box(subpath)) {
        add_sides(subpath, 0, colour);
      } else {
        add_rectangle(subpath.box, colour);
      }
    }
  }

  layout::Artwork found_;
  std::vector<layout::Fill> rules_;
  std::vector<Box> grounds_;  // What white shows on.
  const PlacedObject* object_ = nullptr;
  std::optional<Box> shape_;  // Of the path that is being read.
};

}  // namespace

layout::Artwork read_artwork(const PageObjects& objects, const layout::Box& bounds) {
  ArtworkReader reader(bounds);
  for (const PlacedObject& image : objects.images) reader.add_picture(image, true);
  for (const PlacedObject& shading : objects.shadings) reader.add_picture(shading, false);
  for (const PlacedPath& path : objects.paths) {
    if (path.field == 0) reader.add_path(path);
  }
  return reader.take();
}

}  // namespace spool::worker
