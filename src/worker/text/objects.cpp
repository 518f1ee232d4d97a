#include "worker/text/objects.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numeric>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "worker/text/layers.hpp"
#include "worker/text/transform.hpp"

namespace spool::worker {
namespace {

using layout::Box;

constexpr int most_clip_paths = 8;  // For one object. It bounds the time.

// What an object inherits from the forms around it.
struct Surroundings {
  pdfium::Matrix to_shown{};
  Box clip{};
  std::uint32_t annotation = 0;
  std::uint32_t field = 0;
  pdfium::Object* form = nullptr;  // The innermost.
};

Box bounds_of(pdfium::Object* object, const pdfium::Matrix& to_shown) {
  pdfium::Rect rect;
  pdfium::FPDFPageObj_GetBounds(object, &rect.left, &rect.bottom, &rect.right, &rect.top);
  return transformed(to_shown, rect);
}

// Intricate clips are left to ClipShape.
std::optional<Box> extent_of(pdfium::ClipPath* paths, int path, const pdfium::Matrix& to_shown) {
  constexpr int most_segments = 20;
  const int segments = pdfium::FPDFClipPath_CountPathSegments(paths, path);
  std::optional<Box> extent;
  for (int at = 0; at < segments && segments <= most_segments; ++at) {
    pdfium::Point p;
    pdfium::FPDFPathSegment_GetPoint(pdfium::FPDFClipPath_GetPathSegment(paths, path, at), &p.x,
                                     &p.y);
    const Box point = box_at(transformed(to_shown, p.x, p.y));
    extent = united(extent.value_or(point), point);
  }
  return extent;
}

// One path of a clip, with its curves' control points for corners.
class ClipShape {
 public:
  ClipShape(pdfium::ClipPath* paths, int path, const pdfium::Matrix& to_shown) {
    constexpr int most_segments = 200;  // It bounds the time for each text. More may cut anything.
    const int count = pdfium::FPDFClipPath_CountPathSegments(paths, path);
    layout::Point start;
    layout::Point last;
    for (int at = 0; at < count && count <= most_segments; ++at) {
      const auto* segment = pdfium::FPDFClipPath_GetPathSegment(paths, path, at);
      pdfium::Point own;
      pdfium::FPDFPathSegment_GetPoint(segment, &own.x, &own.y);
      const layout::Point point = transformed(to_shown, own.x, own.y);
      const int type = pdfium::FPDFPathSegment_GetType(segment);
      if (type == pdfium::segment_line || type == pdfium::segment_curve) {
        edges_.emplace_back(last, point);
      } else {
        if (at > 0) edges_.emplace_back(last, start);
        start = point;
      }
      last = point;
    }
    if (!edges_.empty()) edges_.emplace_back(last, start);
  }

  bool is_rectangle() const {
    constexpr std::size_t most_edges = 5;  // The last may have no length.
    return !edges_.empty() && edges_.size() <= most_edges &&
           std::ranges::all_of(edges_, [](const auto& edge) {
             constexpr float most_slant = 0.5F;  // In points.
             const layout::Point way = edge.second - edge.first;
             return std::min(std::abs(way.x), std::abs(way.y)) <= most_slant;
           });
  }

  // PDFium does not tell the rule of filling. What is inside by even-odd is so by either.
  bool takes_in(const Box& box) const {
    const layout::Point middle = box.centre();
    bool inside = false;
    for (const auto& [from, to] : edges_) {
      const Box span = united(box_at(from), box_at(to));
      if (span.left < box.right && span.right > box.left && span.top < box.bottom &&
          span.bottom > box.top) {
        return false;
      }
      if ((from.y > middle.y) != (to.y > middle.y) && from.x > middle.x) inside = !inside;
    }
    return inside;
  }

 private:
  std::vector<std::pair<layout::Point, layout::Point>> edges_;
};

bool is_named(pdfium::Mark* mark, std::u16string_view wanted) {
  std::array<char16_t, 16> name{};
  unsigned long size = 0;
  pdfium::FPDFPageObjMark_GetName(mark, name.data(), sizeof name, &size);
  return std::u16string_view(name.data()) == wanted;
}

bool has_actual_text(pdfium::Mark* mark) {
  std::array<unsigned char, 2> start{};
  unsigned long size = 0;
  const bool found = pdfium::FPDFPageObjMark_GetParamBlobValue(mark, "ActualText", start.data(),
                                                               start.size(), &size) != 0;
  const bool only_byte_order = size == 2 && start[0] == 0xFE;
  return found && size > 0 && !only_byte_order;
}

class ObjectLister {
 public:
  ObjectLister() = default;
  // Only paths come in such numbers that growing their list costs much.
  explicit ObjectLister(std::size_t objects) { found_.paths.reserve(objects); }

  void add(pdfium::Object* object, const Surroundings& around) {
    pdfium::Matrix own{1, 0, 0, 1, 0, 0};
    pdfium::FPDFPageObj_GetMatrix(object, &own);
    PlacedObject placed{.handle = object,
                        .matrix = own * around.to_shown,
                        .bounds = bounds_of(object, around.to_shown),
                        .clip = around.clip,
                        .annotation = around.annotation,
                        .field = around.field,
                        .order = count_++};
    const int type = pdfium::FPDFPageObj_GetType(object);
    const auto inherited_shapes = std::ssize(shapes_);
    apply_clips(placed, around, type == pdfium::object_text || type == pdfium::object_form);
    const std::size_t first_layer = in_layers_.size();
    for (int at = 0, count = pdfium::FPDFPageObj_CountMarks(object); at < count; ++at) {
      pdfium::Mark* mark = pdfium::FPDFPageObj_GetMark(object, static_cast<unsigned long>(at));
      if (is_named(mark, u"OC")) in_layers_.push_back({mark, placed.order});
      if (type != pdfium::object_path && has_actual_text(mark)) placed.actual_text = mark;
      if (type == pdfium::object_form && is_named(mark, u"PrintField")) add_field(mark, placed);
    }
    const std::size_t last_layer = in_layers_.size();
    if (type == pdfium::object_text) {
      placed.may_be_cut_out = !std::ranges::all_of(
          shapes_, [&](const auto& shape) { return shape->takes_in(placed.bounds); });
      found_.texts.push_back(placed);
    }
    if (type == pdfium::object_image) found_.images.push_back(placed);
    if (type == pdfium::object_shading) found_.shadings.push_back(placed);
    if (type == pdfium::object_path) {
      int fill = 0;
      int stroked = 0;
      pdfium::FPDFPath_GetDrawMode(object, &fill, &stroked);
      found_.paths.push_back({placed, fill, stroked != 0});
    }
    if (type == pdfium::object_form) {
      const std::size_t listed_before = found_.texts.size() + found_.images.size();
      // PDFium's parser bounds the depth.
      for (int at = 0, count = pdfium::FPDFFormObj_CountObjects(object); at < count; ++at) {
        add(pdfium::FPDFFormObj_GetObject(object, static_cast<unsigned long>(at)),
            {placed.matrix, placed.clip, around.annotation, placed.field, object});
      }
      if (found_.texts.size() + found_.images.size() > listed_before) {
        forms_.push_back({object, placed.order, count_});
      }
    }
    for (std::size_t at = first_layer; at < last_layer; ++at) in_layers_[at].end = count_;
    shapes_.erase(shapes_.begin() + inherited_shapes, shapes_.end());
  }

  void hide_layers(const LoadedPage& page) {
    // At each place in the order of drawing: the hidden stretches that start, less those that end.
    std::vector<int> depths;
    const auto hide = [&](const auto& stretches, const auto& find_hidden_among) {
      if (stretches.empty()) return;
      std::unordered_set<decltype(stretches[0].handle)> all;
      for (const auto& stretch : stretches) all.insert(stretch.handle);
      const auto hidden = find_hidden_among(all);
      for (const auto& stretch : stretches) {
        if (!hidden.contains(stretch.handle)) continue;
        depths.resize(count_ + 1);
        ++depths[stretch.first];
        --depths[stretch.end];
      }
    };
    hide(in_layers_, [&](const auto& marks) { return hidden_layers(page, marks); });
    hide(forms_, [&](const auto& forms) { return hidden_forms(page, forms); });
    if (depths.empty()) return;
    std::partial_sum(depths.begin(), depths.end(), depths.begin());
    const auto is_off = [&](const PlacedObject& object) { return depths[object.order] > 0; };
    for (PlacedObject& text : found_.texts) text.layer_off = is_off(text);
    std::erase_if(found_.images, is_off);
    std::erase_if(found_.shadings, is_off);
    std::erase_if(found_.paths, is_off);
    std::erase_if(found_.boxes, is_off);
  }

  PageObjects take() { return std::move(found_); }

 private:
  // The objects that a mark or a form takes in, by their order.
  template <class T>
  struct Stretch {
    T* handle = nullptr;
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };

  // One path of a clip.
  struct Clip {
    const void* start = nullptr;  // Its first segment.
    pdfium::Object* form = nullptr;
    std::optional<Box> extent{};
    std::shared_ptr<const ClipShape> shape{};  // Made on first need.
  };

  // Flattening marks each field. That of a box starts with an empty form, a unit square in its
  // place.
  void add_field(pdfium::Mark* mark, PlacedObject& form) {
    const bool is_first = std::exchange(last_field_, mark) != mark;
    if (is_first) ++fields_;
    form.field = fields_;
    int ticked = 0;
    if (is_first && pdfium::FPDFPageObjMark_GetParamIntValue(mark, "Ticked", &ticked) != 0) {
      PlacedBox box{form, ticked != 0};
      box.bounds = intersection(transformed(form.matrix, pdfium::Rect{0, 1, 1, 0}), form.clip);
      if (!box.bounds.empty()) found_.boxes.push_back(box);
    }
  }

  // Objects in a row mostly share their clips, and then the segments of those.
  void apply_clips(PlacedObject& object, const Surroundings& around, bool with_shapes) {
    pdfium::ClipPath* paths = pdfium::FPDFPageObj_GetClipPath(object.handle);
    const int count = std::min(pdfium::FPDFClipPath_CountPaths(paths), most_clip_paths);
    for (int path = 0; path < count; ++path) {
      Clip& clip = last_clips_[static_cast<std::size_t>(path)];
      const void* start = pdfium::FPDFClipPath_GetPathSegment(paths, path, 0);
      if (clip.start != start || clip.form != around.form) {
        clip = {start, around.form, extent_of(paths, path, around.to_shown)};
      }
      object.clip = intersection(object.clip, clip.extent.value_or(object.clip));
      if (!with_shapes) continue;
      if (!clip.shape) clip.shape = std::make_shared<ClipShape>(paths, path, around.to_shown);
      if (!clip.shape->is_rectangle()) shapes_.push_back(clip.shape);
    }
  }

  PageObjects found_;
  std::array<Clip, most_clip_paths> last_clips_;
  std::vector<std::shared_ptr<const ClipShape>> shapes_;  // Those in force.
  std::uint32_t count_ = 0;
  std::uint32_t fields_ = 0;
  pdfium::Mark* last_field_ = nullptr;
  std::vector<Stretch<pdfium::Mark>> in_layers_;
  std::vector<Stretch<pdfium::Object>> forms_;  // Those with text or images.
};

}  // namespace

PageObjects list_objects(const LoadedPage& page, const pdfium::Matrix& to_shown,
                         const Box& bounds) {
  ObjectLister lister(page.top_objects().size());
  for (pdfium::Object* object : page.top_objects()) lister.add(object, {to_shown, bounds});
  lister.hide_layers(page);
  return lister.take();
}

PageObjects list_all_objects(pdfium::Page* page, const pdfium::Matrix& to_shown,
                             const Box& bounds) {
  ObjectLister lister;
  for (int at = 0, count = pdfium::FPDFPage_CountObjects(page); at < count; ++at) {
    lister.add(pdfium::FPDFPage_GetObject(page, at), {to_shown, bounds});
  }
  return lister.take();
}

PageObjects list_annotation_objects(pdfium::Object* form, const pdfium::Matrix& to_shown,
                                    const Box& bounds) {
  ObjectLister lister;
  for (int at = 0, count = pdfium::FPDFFormObj_CountObjects(form); at < count; ++at) {
    lister.add(pdfium::FPDFFormObj_GetObject(form, static_cast<unsigned long>(at)),
               {to_shown, bounds, static_cast<std::uint32_t>(at) + 1});
  }
  return lister.take();
}

float resolution_of(const PlacedObject& image) {
  unsigned width = 0;
  unsigned height = 0;
  pdfium::FPDFImageObj_GetImagePixelSize(image.handle, &width, &height);
  const pdfium::Matrix& m = image.matrix;
  const float dpi = 72 * std::sqrt(static_cast<float>(width) * static_cast<float>(height) /
                                   std::abs(m.a * m.d - m.b * m.c));
  return std::isnormal(dpi) ? dpi : 0;
}

}  // namespace spool::worker
