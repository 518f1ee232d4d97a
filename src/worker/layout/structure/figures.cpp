#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "worker/layout/box_tree.hpp"
#include "worker/layout/structure/segments.hpp"

namespace spool::worker::layout {
namespace {

constexpr float smallest_figure = 30;     // In points, each way. Less is an icon or an ornament.
constexpr std::size_t most_figures = 64;  // On a page. It bounds the time.

float area_of_box(const Box& box) { return box.empty() ? 0 : box.width() * box.height(); }

struct Drawing {
  Box box{};
  int weight = 0;  ///< How much it looks like part of a picture.
};

// A figure has an image, or a few curves or bars.
constexpr int weight_of_figure = 4;

// Joins drawings that lie close together, on a coarse grid, so that the time is linear.
class DrawingGrid {
 public:
  explicit DrawingGrid(const Box& paper)
      : paper_(paper),
        step_(std::max(paper.width(), paper.height()) / side),
        cells_(stride * stride) {}

  std::vector<Drawing> clusters_of(const std::vector<Drawing>& drawings) {
    for (const Drawing& each : drawings) cover(grown(each.box, step_ / 2));
    for (std::size_t at = stride + 1; at < cells_.size(); ++at) {
      if (at % stride == 0) continue;
      cells_[at] += cells_[at - 1] + cells_[at - stride] - cells_[at - stride - 1];
    }
    std::vector<Drawing> clusters;
    for (const Drawing& each : drawings) {
      const std::size_t at = row_of(each.box.top) * stride + column_of(each.box.left);
      if (cells_[at] > 0) {
        clusters.push_back({each.box});
        flood(at, -static_cast<int>(clusters.size()));
      }
      if (cells_[at] == 0) continue;
      Drawing& cluster = clusters[static_cast<std::size_t>(-cells_[at]) - 1];
      cluster = {united(cluster.box, each.box),
                 std::min(cluster.weight + each.weight, weight_of_figure)};
    }
    return clusters;
  }

 private:
  static constexpr std::size_t side = 100;         // In cells, each about as large as a letter.
  static constexpr std::size_t stride = side + 3;  // With an empty border.

  std::size_t cell_of(float offset) const {
    return static_cast<std::size_t>(std::clamp(offset / step_, 0.0F, float{side})) + 1;
  }
  std::size_t column_of(float x) const { return cell_of(x - paper_.left); }
  std::size_t row_of(float y) const { return cell_of(y - paper_.top); }

  // Marks the corners, whose running sums then count the boxes over each cell.
  void cover(const Box& box) {
    const std::size_t top = row_of(box.top) * stride;
    const std::size_t below = (row_of(box.bottom) + 1) * stride;
    const std::size_t left = column_of(box.left);
    const std::size_t beyond = column_of(box.right) + 1;
    ++cells_[top + left];
    --cells_[top + beyond];
    --cells_[below + left];
    ++cells_[below + beyond];
  }

  void flood(std::size_t start, int label) {
    std::vector<std::size_t> open{start};
    cells_[start] = label;
    while (!open.empty()) {
      const std::size_t at = open.back();
      open.pop_back();
      for (const std::size_t next : {at - 1, at + 1, at - stride, at + stride}) {
        if (cells_[next] <= 0) continue;
        cells_[next] = label;
        open.push_back(next);
      }
    }
  }

  Box paper_;
  float step_;
  std::vector<int> cells_;  // A count of drawings, or below 0 the number of a cluster.
};

// Running text, headings, captions and tables, which no figure holds.
bool is_no_label(const TextLine& line, const PageDraft& page) {
  constexpr float largest_label = 1.4F;      // Of the body's size.
  constexpr std::size_t shortest_title = 4;  // In letters.
  return line.kind != BlockKind::paragraph || line.tagged || caption_label_of(line.text) > 0 ||
         ((line.is_prose || (line.letters > 1 && ends_sentence(line.text))) &&
          line.type.size > small_type * page.body.size) ||
         (line.type.size > largest_label * page.body.size && line.letters >= shortest_title);
}

// Without grounds, frames and underlines, and without the scan under an OCR layer.
std::vector<Drawing> drawings_of(const PageDraft& page, const Artwork& artwork) {
  std::vector<Box> texts;
  std::vector<Box> labels;
  for (const TextLine& line : page.lines) {
    (is_no_label(line, page) ? texts : labels).push_back(box_at(line.box.centre()));
  }
  std::vector<Box> blocks;
  for (const auto& [place, block] : page.settled) blocks.push_back(block.box);
  const BoxTree text_tree(texts);
  const BoxTree label_tree(labels);
  const BoxTree block_tree(blocks);
  std::vector<Drawing> drawings;
  const auto add = [&](const Box& shown, int weight, int weight_under_label) {
    constexpr float whole_page = 0.8F;  // Of its area.
    const Box box = page.upright(shown);
    if (text_tree.meets(box) || block_tree.meets(box_at(box.centre()))) return;
    const bool is_labelled = label_tree.meets(box);
    if (is_labelled && area_of_box(box) > whole_page * area_of_box(page.paper)) return;
    drawings.push_back({box, is_labelled ? weight_under_label : weight});
  };
  for (const Box& image : artwork.images) add(image, weight_of_figure, weight_of_figure);
  for (const Box& shape : artwork.shapes) add(shape, 1, 1);
  for (const Fill& fill : artwork.fills) add(fill.box, 1, 0);
  if (std::ranges::all_of(drawings, [](const Drawing& each) { return each.weight == 0; }))
    return {};
  for (const Box& rule : artwork.rules) add(rule, 0, 0);
  return drawings;
}

// A form, or a panel of a slide, is mostly words.
bool is_picture(const Box& box, const PageDraft& page) {
  constexpr float most_text = 0.2F;      // Of its area.
  constexpr std::size_t most_prose = 2;  // In lines.
  float text = 0;
  std::size_t prose = 0;
  for (const TextLine& line : page.lines) {
    if (!box.contains(line.box.centre())) continue;
    text += static_cast<float>(line.glyphs) * line.type.size * line.type.size / 2;
    prose += is_no_label(line, page) ? 1 : 0;
  }
  return text < most_text * area_of_box(box) && prose <= most_prose &&
         std::ranges::none_of(page.settled, [&](const auto& each) {
           return 2 * area_of_box(intersection(box, each.second.box)) >
                  std::min(area_of_box(box), area_of_box(each.second.box));
         });
}

// The numbers of an axis lie just outside the drawing.
bool is_label_of(const TextLine& line, const Box& figure, const PageDraft& page) {
  // In ems. The ticks of an axis lie between its numbers and the plot.
  const bool is_number = 2 * line.letters <= line.glyphs;
  const float reach = is_number ? 3 : 1.5F;
  if (intersection(grown(figure, reach * line.type.size), line.box).empty() ||
      is_no_label(line, page) || starts_with_credit(line.text))
    return false;
  const bool is_minor = is_number || line.angle != page.angle ||
                        (!line.is_prose && line.type.size < small_type * page.body.size);
  return is_minor || figure.contains(line.box.centre());
}

// A block's lines follow each other, so the figure takes the longest run of its labels.
void take_labels(PageDraft& page, Box figure) {
  std::span<TextLine> longest;
  Box with_numbers = figure;
  std::size_t first = 0;
  for (std::size_t at = 0; at < page.lines.size(); ++at) {
    TextLine& line = page.lines[at];
    const bool continues_text = at > 0 && page.lines[at - 1].block == line.block &&
                                page.lines[at - 1].is_prose && !page.lines[at - 1].near_figure;
    if (continues_text || !is_label_of(line, line.letters > 1 ? with_numbers : figure, page)) {
      first = at + 1;
      continue;
    }
    line.near_figure = true;
    // The title of an axis lies beyond its numbers, which are read before it.
    if (line.letters == 0) with_numbers = united(with_numbers, line.box);
    if (std::ranges::binary_search(page.settled, at, {}, [](auto& each) { return each.first; }))
      first = at;
    if (at + 1 - first > longest.size())
      longest = std::span(page.lines).subspan(first, at + 1 - first);
  }
  for (TextLine& line : longest) {
    line.kind = BlockKind::figure;
    line.group = page.figures.size() + 1;
    figure = united(figure, line.box);
  }
  page.figures.push_back(figure);
}

// Before the first block under it, or else after the last one above it.
std::size_t place_of_figure(const Box& figure, const std::vector<Segment>& segments) {
  std::size_t after = 0;
  std::size_t after_any = 0;
  for (std::size_t at = 0; at < segments.size(); ++at) {
    const Box& box = segments[at].box;
    const bool is_above = box.centre().y < figure.centre().y;
    if (segments[at].kind == BlockKind::footer) continue;
    if (is_above) after_any = at + 1;
    if (!overlap_across(box, figure)) continue;
    if (!is_above) return at;
    after = at + 1;
  }
  return after > 0 && segments[after - 1].kind != BlockKind::header ? after : after_any;
}

}  // namespace

void find_figures(PageDraft& page, const Artwork& artwork) {
  if (page.paper.empty() ||
      artwork.images.size() + artwork.shapes.size() + artwork.fills.size() == 0)
    return;
  const std::vector<Drawing> drawings = drawings_of(page, artwork);
  if (drawings.empty()) return;
  std::vector<Drawing> clusters = DrawingGrid(page.paper).clusters_of(drawings);
  std::erase_if(clusters, [](const Drawing& each) {
    return each.weight < weight_of_figure ||
           std::min(each.box.width(), each.box.height()) < smallest_figure;
  });
  std::ranges::stable_sort(clusters, {},
                           [](const Drawing& each) { return -area_of_box(each.box); });
  clusters.resize(std::min(clusters.size(), most_figures));
  for (const Drawing& cluster : clusters) {
    const auto holds_it = [&](const Box& larger) { return larger.contains(cluster.box.centre()); };
    if (std::ranges::none_of(page.figures, holds_it) && is_picture(cluster.box, page)) {
      take_labels(page, cluster.box);
    }
  }
}

void place_figures(PageDraft& page) {
  std::vector<Box> unplaced = page.figures;
  for (Segment& segment : page.segments) {
    if (segment.kind == BlockKind::figure && segment.settled == nullptr) {
      segment.box = std::exchange(unplaced[segment.first().group - 1], {});
    }
  }
  std::erase(unplaced, Box{});
  std::ranges::stable_sort(unplaced, {}, [&](const Box& box) {
    return std::pair(page.right_to_left ? -box.right : box.left, box.top);
  });
  for (const Box& figure : unplaced) {
    const auto place = static_cast<std::ptrdiff_t>(place_of_figure(figure, page.segments));
    page.segments.insert(page.segments.begin() + place, {.kind = BlockKind::figure, .box = figure});
  }
}

}  // namespace spool::worker::layout
