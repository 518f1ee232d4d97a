#include "worker/text/page/suspects.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "worker/layout/box_tree.hpp"
#include "worker/paint/ink.hpp"
#include "worker/paint/outline.hpp"
#include "worker/text/page/drawn_words.hpp"

namespace spool::worker {
namespace {

using layout::Box;

constexpr float thinnest_cover = 2;  // In points. Rules and underlines are thinner.

float area_of(const Box& box) { return box.empty() ? 0 : box.width() * box.height(); }

// Tries a grid of points.
bool holds_throughout(const Box& box, const auto& holds_at) {
  constexpr std::array shares{0.5F, 0.15F, 0.85F};
  return std::ranges::all_of(shares, [&](float across) {
    return std::ranges::all_of(shares, [&](float down) {
      return holds_at(
          layout::Point{box.left + across * box.width(), box.top + down * box.height()});
    });
  });
}

// Something that may lie over or under a glyph.
struct Paint {
  enum class Kind : std::uint8_t { fill, stroke, image, shading };
  Kind kind = Kind::fill;
  Box box{};
  std::uint32_t order = 0;
  const PlacedObject* object = nullptr;
  Ink ink{0, true};
  bool even_odd = false;
  float stroke_width = 0;
  bool is_swatch = false;  ///< An image of so few pixels that it stands for a fill.

  bool is_path() const { return kind == Kind::fill || kind == Kind::stroke; }
};

std::vector<Paint> list_paints(const PageObjects& objects) {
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
    const float width = stroke_width_of(path.handle, path.matrix);
    if (width >= thinnest_cover) add(path, {.kind = Paint::Kind::stroke, .stroke_width = width});
  }
  for (const PlacedObject& image : objects.images) {
    constexpr unsigned widest_swatch = 4;  // In pixels.
    unsigned width = 0;
    unsigned height = 0;
    pdfium::FPDFImageObj_GetImagePixelSize(image.handle, &width, &height);
    add(image, {.kind = Paint::Kind::image, .is_swatch = std::max(width, height) <= widest_swatch});
  }
  for (const PlacedObject& shading : objects.shadings) add(shading, {.kind = Paint::Kind::shading});
  std::ranges::stable_sort(paints, {}, &Paint::order);
  return paints;
}

layout::BoxTree tree_of(const std::vector<Paint>& paints) {
  std::vector<Box> boxes;
  boxes.reserve(paints.size());
  for (const Paint& paint : paints) boxes.push_back(paint.box);
  return layout::BoxTree(boxes);
}

class SuspectFinder {
 public:
  SuspectFinder(std::vector<Paint> paints, const Box& page)
      : page_(page), paints_(std::move(paints)), tree_(tree_of(paints_)) {}

  /// It is quick for the glyphs of one object in a row.
  std::optional<Suspect> suspect(const PageGlyph& each, std::size_t index) {
    if (each.object != text_) start_text(each);
    if (!in_doubt_) return std::nullopt;
    const Box body = body_of(each.glyph);
    const Stack stack = stack_at(each, body);
    const Paint* top = stack.top;
    const bool is_image = top != nullptr && top->kind == Paint::Kind::image;
    Suspect found{.index = index, .cover = stack.cover, .may_be_outlined = clips_};
    found.covered = top != nullptr && is_later(*top) && !(is_image && may_be_the_pages_scan(*top));
    if (found.covered) {
      if (is_image) found.image = top->object;
    } else if (stack.near_later_paint && is_under_patchwork(body)) {
      return Suspect{.index = index, .cover = body, .covered = true, .may_be_outlined = clips_};
    } else if (each.invisible) {
      // OCR text may be drawn last, also over a box that blacks out part of its scan.
      if (top == nullptr || !top->is_path() || !top->ink.opaque || !stack.on_image)
        return std::nullopt;
    } else if (top == nullptr ? !stack.complete || !may_be_lost_in(bare_paper)
                              : !may_be_lost_on(*top)) {
      return std::nullopt;
    } else if (!ink_.faint) {
      found.ground = ink_.colour;
    }
    if ((stack.near_fill && !found.covered) ||
        (top != nullptr && top->kind == Paint::Kind::fill &&
         !fills_all(*top, intersection(body, stack.cover)))) {
      found.may_be_outlined = true;
    }
    return found;
  }

 private:
  // The paints at the middle of a glyph.
  struct Stack {
    const Paint* top = nullptr;  ///< The one that takes it in.
    Box cover{};
    bool complete = false;
    bool on_image = false;   ///< Known for OCR text only.
    bool near_fill = false;  ///< One above `top` leaves the middle open, as an outline may.
    bool near_later_paint = false;
  };

  Stack stack_at(const PageGlyph& each, const Box& body) {
    const Box ink = ink_or_body_of(each);
    Stack stack{.cover = page_};
    // An image may be clear, as a watermark is, so a shape between it and the glyph goes first.
    const auto may_yield = [&] {
      return stack.top->kind == Paint::Kind::image && !each.invisible && is_later(*stack.top) &&
             !may_be_the_pages_scan(*stack.top);
    };
    stack.complete = tree_.search(box_at(body.centre()), [&](std::size_t at) {
      const Paint& paint = paints_[at];
      stack.on_image = paint.kind == Paint::Kind::image;
      const bool counts = stack.top == nullptr ? paint.ink.opaque || !is_later(paint)
                                               : may_yield() && paint.is_path() &&
                                                     paint.ink.opaque && is_later(paint);
      if (const std::optional<Box> cover = counts ? cover_of(paint, body, ink) : std::nullopt) {
        stack.top = &paint;
        stack.cover = *cover;
      } else if (counts) {
        stack.near_fill = stack.near_fill || paint.kind == Paint::Kind::fill;
        stack.near_later_paint = stack.near_later_paint || is_later(paint);
      }
      return stack.top == nullptr ||
             (each.invisible ? !stack.on_image : may_yield() && is_later(paint));
    });
    return stack;
  }

  void start_text(const PageGlyph& first) {
    text_ = first.object;
    const int mode = pdfium::FPDFTextObj_GetTextRenderMode(text_->handle);
    ink_ = ink_of(text_->handle, mode == pdfium::text_mode_stroke);
    clips_ = mode > pdfium::text_mode_invisible;
    // The words of a replacement text reach beyond their first object.
    in_doubt_ = may_be_lost_in(bare_paper) || text_->actual_text != nullptr;
    const auto clears = [&](std::size_t at) {
      const Paint& paint = paints_[at];
      in_doubt_ = is_later(paint) || (first.invisible ? paint.is_path() : may_be_lost_on(paint));
      return !in_doubt_;
    };
    if (!in_doubt_ && !paints_.empty() && !tree_.search(text_->bounds, clears)) in_doubt_ = true;
  }

  bool is_later(const Paint& paint) const { return paint.order > text_->order; }

  bool may_be_lost_in(Colour ground) const { return ink_.faint || look_alike(ink_.colour, ground); }

  bool may_be_lost_on(const Paint& ground) const {
    return ground.is_path() ? may_be_lost_in(ground.ink.colour) : ground.is_swatch;
  }

  // Such an image is not decoded, which would make an OCR layer as slow to read as to draw.
  bool may_be_the_pages_scan(const Paint& image) const {
    constexpr float least_share = 0.3F;  // Of the page's area.
    return area_of(image.box) >= least_share * area_of(page_) &&
           resolution_of(*image.object) >= least_legible_dpi;
  }

  // The box of that piece of the paint which takes in the glyph, if one does.
  std::optional<Box> cover_of(const Paint& paint, const Box& body, const Box& ink) {
    const auto takes_in = [&](const Box& box) {
      return area_of(intersection(box, body)) >= least_covered_body * area_of(body) &&
             area_of(intersection(box, ink)) >= least_covered_ink * area_of(ink);
    };
    if (!takes_in(paint.box)) return std::nullopt;
    if (!has_outline(paint)) return paint.box;
    const std::optional<Box> piece = piece_at(paint, body.centre());
    if (!piece || !takes_in(*piece)) return std::nullopt;
    return intersection(*piece, paint.box);
  }

  // Otherwise its bounds have to do, and the renderer decides.
  bool has_outline(const Paint& paint) const {
    constexpr int most_segments = 2000;
    return paint.is_path() && segments_left_ > 0 &&
           pdfium::FPDFPath_CountSegments(paint.object->handle) <= most_segments;
  }

  std::optional<Box> piece_at(const Paint& path, layout::Point point) {
    segments_left_ -= pdfium::FPDFPath_CountSegments(path.object->handle);
    const Outline& outline =
        outlines_.try_emplace(path.object, path.object->handle, path.object->matrix).first->second;
    return path.kind == Paint::Kind::fill ? outline.fill_at(point, path.even_odd)
                                          : outline.stroke_at(point, path.stroke_width);
  }

  // Flattening draws text over its own outlines, which fill only part of a glyph's body.
  bool fills_all(const Paint& fill, const Box& box) {
    return has_outline(fill) && holds_throughout(box, [&](layout::Point point) {
             return piece_at(fill, point).has_value();
           });
  }

  // Shapes may cover together what none covers alone, as the cells of a table do.
  bool is_under_patchwork(const Box& body) {
    return holds_throughout(body, [&](layout::Point point) {
      bool painted = false;
      tree_.search(box_at(point), [&](std::size_t at) {
        const Paint& paint = paints_[at];
        painted =
            is_later(paint) && paint.ink.opaque && has_outline(paint) && piece_at(paint, point);
        return !painted;
      });
      return painted;
    });
  }

  Box page_;
  std::vector<Paint> paints_;
  layout::BoxTree tree_;
  std::map<const PlacedObject*, Outline> outlines_;
  int segments_left_ = 10'000'000;  // To be visited. It bounds the time for a map.
  const PlacedObject* text_ = nullptr;
  Ink ink_;
  bool clips_ = false;  // Later paint then shows in the shape of the text.
  bool in_doubt_ = false;
};

bool is_block(const PageGlyph& each) {
  const char32_t c = each.glyph.text[0];
  return c >= U'▀' && std::u32string_view(U"█▉▊▇▆■▮◼⬛").find(c) != std::u32string_view::npos;
}

// PDFium tells only that there is some transparency. With a solid colour it is one of these two.
bool has_mask_or_blend_mode(pdfium::Object* object) {
  return pdfium::FPDFPageObj_HasTransparency(object) != 0 && ink_of(object, false).opaque;
}

// Otherwise it may leave no trace only because the host lacks a font.
bool surely_has_ink(const PageGlyph& each) {
  return !each.invisible && !each.glyph.ink.empty() &&
         (!each.font || !each.font->stand_in || (each.glyph.text[0] <= 0xFF && !each.unmapped));
}

}  // namespace

bool can_be_covered(const PageGlyph& each) {
  return !each.object->layer_off && each.glyph.annotation == 0 && each.glyph.text[0] != U' ';
}

Box ink_or_body_of(const PageGlyph& each) {
  return each.invisible || each.glyph.ink.empty() ? body_of(each.glyph) : each.glyph.ink;
}

std::vector<Suspect> find_blotted(const std::vector<PageGlyph>& glyphs, const PageObjects& objects,
                                  const Box& page) {
  std::vector<Box> blots;
  for (const PageGlyph& each : glyphs) {
    if (is_block(each) && can_be_covered(each)) blots.push_back(ink_or_body_of(each));
  }
  for (const PlacedPath& path : objects.paths) {
    // A highlighter has a colour.
    if (path.fill != 0 && has_mask_or_blend_mode(path.handle) &&
        look_alike(ink_of(path.handle, false).colour, bare_paper)) {
      blots.push_back(intersection(path.bounds, path.clip));
    }
  }
  const layout::BoxTree tree(blots);
  std::vector<Suspect> suspects;
  const PlacedObject* text = nullptr;
  bool masked = false;
  for (std::size_t at = 0; at < glyphs.size(); ++at) {
    const PageGlyph& each = glyphs[at];
    if (std::exchange(text, each.object) != each.object) {
      masked = text->may_be_cut_out || has_mask_or_blend_mode(text->handle);
    }
    if ((!masked && blots.empty()) || !can_be_covered(each) || !surely_has_ink(each) ||
        is_block(each)) {
      continue;
    }
    bool blotted = masked;
    tree.search(box_at(each.glyph.ink.centre()),
                [&](std::size_t /*unused*/) { return !(blotted = true); });
    if (blotted) suspects.push_back({.index = at, .cover = page, .may_be_outlined = true});
  }
  return suspects;
}

std::vector<Suspect> find_suspects(const std::vector<PageGlyph>& glyphs, const PageObjects& objects,
                                   const Box& page) {
  SuspectFinder finder(list_paints(objects), page);
  std::vector<Suspect> suspects;
  for (std::size_t at = 0; at < glyphs.size(); ++at) {
    if (!can_be_covered(glyphs[at])) continue;
    if (const auto suspect = finder.suspect(glyphs[at], at)) suspects.push_back(*suspect);
  }
  return suspects;
}

}  // namespace spool::worker
