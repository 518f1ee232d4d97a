#include "worker/text/page/hidden.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <map>
#include <optional>
#include <utility>

#include "worker/paint/box_tree.hpp"
#include "worker/paint/outline.hpp"
#include "worker/text/page/drawn_words.hpp"

// Shapes and colours name the suspects, and most pages have none. The renderer has the last word:
// a suspect is hidden if its place looks the same without it. That settles blend modes, masks,
// patterns and intricate clips, which PDFium's calls do not reveal.

namespace spool::worker {
namespace {

using layout::Box;

constexpr Colour bare_paper = 0xFFFFFF;
constexpr int faintest_contrast = 8;  // Of 255. A reader does not make out less.
constexpr float thinnest_cover = 2;   // In points. Rules and underlines are thinner.

struct Ink {
  Colour colour = 0;
  bool opaque = false;
};

Ink ink_of(pdfium::Object* object, bool stroke) {
  constexpr unsigned least_alpha = 255 - faintest_contrast;
  unsigned red = 0;
  unsigned green = 0;
  unsigned blue = 0;
  unsigned alpha = 255;
  (stroke ? pdfium::FPDFPageObj_GetStrokeColor : pdfium::FPDFPageObj_GetFillColor)(
      object, &red, &green, &blue, &alpha);
  return {red << 16U | green << 8U | blue, alpha >= least_alpha};
}

bool look_alike(Colour a, Colour b) { return contrast(a, b) <= faintest_contrast; }

float area_of(const Box& box) { return box.empty() ? 0 : box.width() * box.height(); }

Box grown(const Box& box, float by) {
  return {box.left - by, box.top - by, box.right + by, box.bottom + by};
}

// Something that may lie over or under a glyph.
struct Paint {
  enum class Kind : std::uint8_t { fill, stroke, image, shading, annotation };
  Kind kind = Kind::fill;
  Box box{};
  std::uint32_t order = 0;
  const PlacedObject* object = nullptr;
  Ink ink{0, true};
  bool even_odd = false;
  float stroke_width = 0;

  bool is_path() const { return kind == Kind::fill || kind == Kind::stroke; }
};

std::vector<Paint> list_paints(const PageObjects& objects, const std::vector<Box>& annotations) {
  std::vector<Paint> paints;
  const auto add = [&](const PlacedObject& object, Paint paint) {
    paint.box = intersection(object.bounds, object.clip);
    if (!(paint.box.width() >= thinnest_cover && paint.box.height() >= thinnest_cover)) return;
    paint.order = object.order;
    paint.object = &object;
    if (paint.is_path()) paint.ink = ink_of(object.handle, paint.kind == Paint::Kind::stroke);
    // A highlighter's blend mode hides nothing, unless it is black.
    if (!look_alike(paint.ink.colour, 0) && pdfium::FPDFPageObj_HasTransparency(object.handle)) {
      paint.ink.opaque = false;
    }
    paints.push_back(paint);
  };
  for (const PlacedPath& path : objects.paths) {
    if (path.fill != 0) add(path, {.even_odd = path.fill == pdfium::fill_even_odd});
    if (!path.stroked) continue;
    float width = 0;
    pdfium::FPDFPageObj_GetStrokeWidth(path.handle, &width);
    const pdfium::Matrix& m = path.matrix;
    width *= std::sqrt(std::max(m.a * m.a + m.b * m.b, m.c * m.c + m.d * m.d));
    if (width >= thinnest_cover) add(path, {.kind = Paint::Kind::stroke, .stroke_width = width});
  }
  for (const PlacedObject& image : objects.images) add(image, {.kind = Paint::Kind::image});
  for (const PlacedObject& shading : objects.shadings) add(shading, {.kind = Paint::Kind::shading});
  std::ranges::stable_sort(paints, {}, &Paint::order);
  for (const Box& box : annotations) {
    paints.push_back({Paint::Kind::annotation, box, std::numeric_limits<std::uint32_t>::max()});
  }
  return paints;
}

BoxTree tree_of(const std::vector<Paint>& paints) {
  std::vector<Box> boxes;
  boxes.reserve(paints.size());
  for (const Paint& paint : paints) boxes.push_back(paint.box);
  return BoxTree(boxes);
}

struct Suspect {
  std::size_t index = 0;
  Box ink{};
  Box cover{};                   ///< Only what is within it is looked at.
  const Paint* image = nullptr;  ///< What covers it, if that may be a picture of the same words.
  bool may_be_outlined = false;  ///< What it lies on or under may be the same letter as a shape.
};

class SuspectFinder {
 public:
  SuspectFinder(std::vector<Paint> paints, const Box& page)
      : page_(page), paints_(std::move(paints)), tree_(tree_of(paints_)) {}

  /// It is quick for the glyphs of one object in a row.
  std::optional<Suspect> suspect(const PageGlyph& each, std::size_t index) {
    if (each.object != text_) start_text(each);
    if (!in_doubt_) return std::nullopt;
    const Box body = body_of(each.glyph);
    const Box ink = each.invisible || each.glyph.ink.empty() ? body : each.glyph.ink;
    const Paint* top = nullptr;
    Box cover = grown(ink, each.glyph.size);
    bool on_image = false;
    const bool complete = tree_.search(box_at(body.centre()), [&](std::size_t at) {
      const Paint& paint = paints_[at];
      on_image = paint.kind == Paint::Kind::image;
      if (top == nullptr && (paint.ink.opaque || paint.order < text_->order)) {
        if (const std::optional<Box> found = cover_of(paint, body, ink)) {
          top = &paint;
          cover = *found;
        }
      }
      return top == nullptr || (each.invisible && !on_image);
    });
    if (top == nullptr) {
      if (!complete || each.invisible || !look_alike(colour_, bare_paper)) return std::nullopt;
      return Suspect{index, ink, cover};
    }
    const bool is_image = top->kind == Paint::Kind::image;
    const bool covers = top->order > text_->order && !(is_image && may_be_the_pages_scan(*top));
    // OCR text may be drawn last, also over a box that blacks out part of its scan.
    const bool blends = top->is_path() && top->ink.opaque &&
                        (each.invisible ? on_image : look_alike(top->ink.colour, colour_));
    if (!covers && !blends) return std::nullopt;
    return Suspect{index, ink, cover, is_image && may_show_writing(*top) ? top : nullptr,
                   top->kind == Paint::Kind::fill && !fills_all(*top, intersection(body, cover))};
  }

 private:
  void start_text(const PageGlyph& first) {
    text_ = first.object;
    const int mode = pdfium::FPDFTextObj_GetTextRenderMode(text_->handle);
    colour_ = ink_of(text_->handle, mode == pdfium::text_mode_stroke).colour;
    in_doubt_ = look_alike(colour_, bare_paper);
    const auto clears = [&](std::size_t at) {
      const Paint& paint = paints_[at];
      in_doubt_ = paint.order > text_->order ||
                  (paint.is_path() && (first.invisible || look_alike(paint.ink.colour, colour_)));
      return !in_doubt_;
    };
    if (!in_doubt_ && !paints_.empty() && !tree_.search(text_->bounds, clears)) in_doubt_ = true;
  }

  static bool may_show_writing(const Paint& image) {
    return resolution_of(*image.object) >= least_legible_dpi;
  }

  // Such an image is not decoded, which would make an OCR layer as slow to read as to draw.
  bool may_be_the_pages_scan(const Paint& image) const {
    constexpr float least_share = 0.3F;  // Of the page's area.
    return area_of(image.box) >= least_share * area_of(page_) && may_show_writing(image);
  }

  // The box of that piece of the paint which takes in the glyph, if one does. It goes mainly by the
  // body, so that a bar that leaves the tips of letters has one answer for all of them.
  std::optional<Box> cover_of(const Paint& paint, const Box& body, const Box& ink) {
    constexpr float least_body = 0.6F;  // Shares of these boxes' areas.
    constexpr float least_ink = 0.25F;
    constexpr int most_segments = 2000;  // It bounds the time. Beyond it the bounds have to do.
    const auto takes_in = [&](const Box& box) {
      return area_of(intersection(box, body)) >= least_body * area_of(body) &&
             area_of(intersection(box, ink)) >= least_ink * area_of(ink);
    };
    if (!takes_in(paint.box)) return std::nullopt;
    if (!paint.is_path() || pdfium::FPDFPath_CountSegments(paint.object->handle) > most_segments) {
      return paint.box;
    }
    const Outline& outline =
        outlines_.try_emplace(paint.object, paint.object->handle, paint.object->matrix)
            .first->second;
    const std::optional<Box> piece = paint.kind == Paint::Kind::fill
                                         ? outline.fill_at(body.centre(), paint.even_odd)
                                         : outline.stroke_at(body.centre(), paint.stroke_width);
    if (!piece || !takes_in(*piece)) return std::nullopt;
    return intersection(*piece, paint.box);
  }

  // Flattening draws text over its own outlines, which fill only part of a glyph's body.
  bool fills_all(const Paint& fill, const Box& box) const {
    const auto found = outlines_.find(fill.object);
    if (found == outlines_.end()) return false;
    constexpr std::array shares{0.15F, 0.5F, 0.85F};
    for (const float across : shares) {
      for (const float down : shares) {
        const layout::Point point{box.left + across * box.width(), box.top + down * box.height()};
        if (!found->second.fill_at(point, fill.even_odd)) return false;
      }
    }
    return true;
  }

  Box page_;
  std::vector<Paint> paints_;
  BoxTree tree_;
  std::map<const PlacedObject*, Outline> outlines_;
  const PlacedObject* text_ = nullptr;
  Colour colour_ = 0;
  bool in_doubt_ = false;
};

// Sets `hidden` for the suspects that the renderer does not show.
void try_suspects(const std::vector<Suspect>& suspects, const std::vector<PageGlyph>& glyphs,
                  Snapshot::View view, std::vector<bool>& hidden) {
  constexpr float pixels_per_em = 16;  // Enough for a full stop to darken a pixel.
  constexpr float margin = 2;          // In points.
  std::vector<pdfium::Object*> texts;
  Box part = suspects.front().ink;
  view.scale = 0;
  for (const Suspect& suspect : suspects) {
    const PageGlyph& each = glyphs[suspect.index];
    part = united(part, suspect.ink);
    view.scale = std::max(view.scale, pixels_per_em / std::max(each.glyph.size, 1.0F));
    if (texts.empty() || texts.back() != each.object->handle) texts.push_back(each.object->handle);
  }
  view.part = intersection(grown(part, margin), view.part);
  if (view.part.empty()) return;
  const Snapshot with(view);
  const Snapshot without(view, texts);

  const auto place_of = [&](const Suspect& suspect) {
    return intersection(grown(suspect.ink, with.pixel_size()),
                        grown(suspect.cover, -with.pixel_size()));
  };
  const auto is_blank = [&](const Suspect& suspect) {
    constexpr int most_noise = 32;  // Of 255, as a JPEG of a plain colour has.
    return with.contrast_within(place_of(suspect)) <= most_noise;
  };
  // An image that is blank over most of its glyphs is a patch. Another may be a scan of them.
  std::map<const Paint*, std::ptrdiff_t> blank_lead;
  for (const Suspect& suspect : suspects) {
    if (suspect.image != nullptr) blank_lead[suspect.image] += is_blank(suspect) ? 1 : -1;
  }
  for (const Suspect& suspect : suspects) {
    if (suspect.image != nullptr && blank_lead[suspect.image] <= 0) continue;
    if (!view.part.contains(suspect.ink.centre())) continue;
    if (suspect.may_be_outlined && !is_blank(suspect)) continue;
    hidden[suspect.index] =
        glyphs[suspect.index].invisible
            ? is_blank(suspect)
            : with.contrast_with(without, place_of(suspect)) <= faintest_contrast;
  }
}

}  // namespace

std::vector<bool> find_hidden(const std::vector<PageGlyph>& glyphs, const PageObjects& objects,
                              const std::vector<Box>& annotations, const Snapshot::View& view) {
  std::vector<bool> hidden(glyphs.size());
  if (glyphs.empty()) return hidden;
  const auto is_space = [](const PageGlyph& each) { return each.glyph.text[0] == U' '; };
  SuspectFinder finder(list_paints(objects, annotations), view.part);
  std::vector<Suspect> suspects;
  for (std::size_t at = 0; at < glyphs.size(); ++at) {
    const PageGlyph& each = glyphs[at];
    if (each.object->layer_off) {
      hidden[at] = true;
    } else if (each.glyph.annotation == 0 && !is_space(each)) {
      if (const auto suspect = finder.suspect(each, at)) suspects.push_back(*suspect);
    }
  }
  if (suspects.empty()) return hidden;
  try_suspects(suspects, glyphs, view, hidden);
  for (std::size_t at = 1; at < glyphs.size(); ++at) {
    if (is_space(glyphs[at]) && glyphs[at].object == glyphs[at - 1].object) {
      hidden[at] = hidden[at - 1];
    }
  }
  return hidden;
}

}  // namespace spool::worker
