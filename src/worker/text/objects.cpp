#include "worker/text/objects.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "worker/draw/page_matrix.hpp"
#include "worker/text/layers.hpp"
#include "worker/text/transform.hpp"

namespace spool::worker {
namespace {

using layout::Box;

// What an object inherits from the forms around it.
struct Surroundings {
  pdfium::Matrix to_shown{};
  Box clip{};
  std::uint32_t annotation = 0;
};

Box bounds_of(pdfium::Object* object, const pdfium::Matrix& to_shown) {
  pdfium::Rect rect;
  pdfium::FPDFPageObj_GetBounds(object, &rect.left, &rect.bottom, &rect.right, &rect.top);
  return transformed(to_shown, rect);
}

// Intricate clips are passed over, which at worst keeps text that they hide.
Box clip_of(pdfium::Object* object, const Surroundings& around) {
  constexpr int most_paths = 8;
  constexpr int most_segments = 20;
  Box clip = around.clip;
  pdfium::ClipPath* paths = pdfium::FPDFPageObj_GetClipPath(object);
  const int count = std::min(pdfium::FPDFClipPath_CountPaths(paths), most_paths);
  for (int path = 0; path < count; ++path) {
    const int segments = pdfium::FPDFClipPath_CountPathSegments(paths, path);
    std::optional<Box> extent;
    for (int at = 0; at < segments && segments <= most_segments; ++at) {
      pdfium::Point p;
      pdfium::FPDFPathSegment_GetPoint(pdfium::FPDFClipPath_GetPathSegment(paths, path, at), &p.x,
                                       &p.y);
      const Box point = box_at(transformed(around.to_shown, p.x, p.y));
      extent = united(extent.value_or(point), point);
    }
    clip = intersection(clip, extent.value_or(clip));
  }
  return clip;
}

bool is_letter_shape(pdfium::Object* path, const Surroundings& around) {
  int fill = 0;
  int stroke = 0;
  if (pdfium::FPDFPath_CountSegments(path) < 16 ||
      pdfium::FPDFPath_GetDrawMode(path, &fill, &stroke) == 0 || fill == 0 || stroke != 0) {
    return false;
  }
  const Box box = bounds_of(path, around.to_shown);
  const float side = std::min(box.width(), box.height());
  return side > 2 && side < 24 && around.clip.contains(box.centre());
}

bool is_layer(pdfium::Mark* mark) {
  std::array<char16_t, 3> name{};
  unsigned long size = 0;
  pdfium::FPDFPageObjMark_GetName(mark, name.data(), sizeof name, &size);
  return std::u16string_view(name.data()) == u"OC";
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
  void add(pdfium::Object* object, const Surroundings& around) {
    const int type = pdfium::FPDFPageObj_GetType(object);
    if (type == pdfium::object_path && is_letter_shape(object, around)) ++found_.letter_shapes;
    if (type != pdfium::object_text && type != pdfium::object_image &&
        type != pdfium::object_form) {
      return;
    }
    pdfium::Matrix own{1, 0, 0, 1, 0, 0};
    pdfium::FPDFPageObj_GetMatrix(object, &own);
    PlacedObject placed{
        object,  own * around.to_shown, bounds_of(object, around.to_shown), clip_of(object, around),
        nullptr, around.annotation};
    const Place first = place();
    std::vector<pdfium::Mark*> layers;
    for (int at = 0, count = pdfium::FPDFPageObj_CountMarks(object); at < count; ++at) {
      pdfium::Mark* mark = pdfium::FPDFPageObj_GetMark(object, static_cast<unsigned long>(at));
      if (is_layer(mark)) layers.push_back(mark);
      if (has_actual_text(mark)) placed.actual_text = mark;
    }
    if (type == pdfium::object_text) found_.texts.push_back(placed);
    if (type == pdfium::object_image) found_.images.push_back(placed);
    if (type == pdfium::object_form) {
      // PDFium's parser bounds the depth.
      for (int at = 0, count = pdfium::FPDFFormObj_CountObjects(object); at < count; ++at) {
        add(pdfium::FPDFFormObj_GetObject(object, static_cast<unsigned long>(at)),
            {placed.matrix, placed.clip, around.annotation});
      }
    }
    for (pdfium::Mark* layer : layers) in_layers_.push_back({layer, first, place()});
  }

  void hide_layers(pdfium::Page* page) {
    std::unordered_set<pdfium::Mark*> layers;
    for (const InLayer& entry : in_layers_) layers.insert(entry.layer);
    const std::unordered_set<pdfium::Mark*> hidden = hidden_layers(page, layers);
    for (const auto& [layer, first, last] : in_layers_) {
      if (!hidden.contains(layer)) continue;
      for (std::size_t at = first.text; at < last.text; ++at) found_.texts[at].clip = {};
      for (std::size_t at = first.image; at < last.image; ++at) found_.images[at].clip = {};
    }
  }

  PageObjects take() { return std::move(found_); }

 private:
  struct Place {
    std::size_t text = 0;
    std::size_t image = 0;
  };
  struct InLayer {
    pdfium::Mark* layer = nullptr;
    Place first;
    Place last;
  };

  Place place() const { return {found_.texts.size(), found_.images.size()}; }

  PageObjects found_;
  std::vector<InLayer> in_layers_;
};

}  // namespace

PageObjects list_objects(pdfium::Page* page, const pdfium::Matrix& to_shown, const Box& bounds) {
  ObjectLister lister;
  for (int at = 0, count = pdfium::FPDFPage_CountObjects(page); at < count; ++at) {
    lister.add(pdfium::FPDFPage_GetObject(page, at), {to_shown, bounds});
  }
  lister.hide_layers(page);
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

}  // namespace spool::worker
