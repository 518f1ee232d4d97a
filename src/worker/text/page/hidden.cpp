#include "worker/text/page/hidden.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include "worker/layout/box_tree.hpp"
#include "worker/text/page/drawn_words.hpp"
#include "worker/text/page/suspects.hpp"

// Shapes and colours name the suspects, and the renderer has the last word: a suspect is hidden if
// its place looks the same without it. That settles blend modes, masks, patterns and intricate
// clips, which PDFium's calls do not reveal. A glyph that its font's stand-in lacks passes that
// test anywhere, so its cover must also be opaque, or its ground have its colour.

namespace spool::worker {
namespace {

using layout::Box;

bool is_plain(const Snapshot& picture, const Box& box) {
  constexpr int most_noise = 32;  // Of 255, as a JPEG of a plain colour has.
  return picture.contrast_within(box) <= most_noise;
}

// A bar takes in all of it. Ink and logos that cross a line leave part of it open.
Box waist_of(const PageGlyph& each) {
  constexpr float half_height = 0.1F;  // In ems.
  const layout::Glyph& glyph = each.glyph;
  const Box ink = ink_or_body_of(each);
  const Box middle = grown(box_at(body_of(glyph).centre()), half_height * glyph.size);
  return std::abs(glyph.direction.x) > std::abs(glyph.direction.y)
             ? Box{ink.left, middle.top, ink.right, middle.bottom}
             : Box{middle.left, ink.top, middle.right, ink.bottom};
}

class Trial {
 public:
  Trial(const std::vector<PageGlyph>& glyphs, const PageObjects& objects,
        const Snapshot::View& page, std::vector<bool>& hidden)
      : glyphs_(glyphs), objects_(objects), page_(page), hidden_(hidden) {}

  void try_suspects(std::span<const Suspect> suspects) {
    const std::optional<Snapshot::View> view = view_of(suspects);
    if (!view) return;
    std::vector<Suspect> covered;
    for (const Suspect& suspect : leaving_no_trace(suspects, *view)) {
      if (suspect.covered) {
        covered.push_back(suspect);
      } else {
        hidden_[suspect.index] = true;
      }
    }
    if (covered.empty()) return;
    constexpr float least_share = 0.5F;  // The edges of a cover are blended.
    const Opacity opacity(*view, texts_and_paints_before(glyphs_[covered[0].index].object->order));
    for (const Suspect& suspect : covered) {
      const Box body = intersection(body_of(glyphs_[suspect.index].glyph), suspect.cover);
      hidden_[suspect.index] = opacity.share_of(body) >= least_share;
    }
  }

  // The edge of a clip may take a comma or a sign from a number that is still legible.
  void try_blotted(std::vector<Suspect> suspects) {
    std::erase_if(suspects, [&](const Suspect& suspect) { return hidden_[suspect.index]; });
    try_suspects(suspects);
    std::vector<std::size_t> restored;
    for (const Suspect& suspect : suspects) {
      const std::size_t at = suspect.index;
      const layout::Glyph& glyph = glyphs_[at].glyph;
      const auto shows_beside = [&](std::size_t other) {
        if (!shows(other)) return false;
        const layout::Point offset = glyph.offset_of(glyphs_[other].glyph.origin);
        return std::abs(offset.x) < glyph.size && std::abs(offset.y) < glyph.size / 2;
      };
      const layout::Kind kind = layout::kind_of(glyph.text[0]);
      if (kind != layout::Kind::digit && !layout::is_letter(kind) &&
          (shows_beside(at - 1) || shows_beside(at + 1))) {
        restored.push_back(at);
      }
    }
    for (const std::size_t at : restored) hidden_[at] = false;
  }

  // They lie over all content, so their own picture tells what they hide.
  void try_annotations(const std::vector<Box>& boxes) {
    const layout::BoxTree tree(boxes);
    std::vector<Suspect> suspects;
    for (std::size_t at = 0; at < glyphs_.size(); ++at) {
      if (hidden_[at] || !can_be_covered(glyphs_[at])) continue;
      tree.search(box_at(body_of(glyphs_[at].glyph).centre()), [&](std::size_t /*unused*/) {
        suspects.push_back({.index = at});
        return false;
      });
    }
    std::optional<Snapshot::View> view = view_of(suspects);
    if (!view) return;
    view->annotations = true;
    const std::vector<pdfium::Object*> content = texts_and_paints_before(UINT32_MAX);
    const Opacity opacity(*view, content);
    std::optional<Snapshot> picture;
    for (const Suspect& suspect : suspects) {
      const PageGlyph& each = glyphs_[suspect.index];
      const Box body = body_of(each.glyph);
      constexpr float least_covered_waist = 0.9F;
      if (opacity.share_of(body) < least_covered_body ||
          opacity.share_of(waist_of(each)) < least_covered_waist ||
          opacity.share_of(ink_or_body_of(each)) < least_covered_ink) {
        continue;
      }
      // A stamp may hold the scan that OCR text belongs to.
      if (each.invisible && !picture) picture.emplace(*view, content);
      constexpr float rim = 0.15F;  // In ems. A bar may leave it open.
      hidden_[suspect.index] =
          !each.invisible || is_plain(*picture, grown(body, -rim * each.glyph.size));
    }
    keep_crossed_letters(suspects, opacity);
  }

 private:
  bool shows(std::size_t at) const {
    return at < glyphs_.size() && !hidden_[at] && can_be_covered(glyphs_[at]);
  }

  // A pen or an arrow that crosses a word leaves it legible. A bar takes in all of a letter's body.
  void keep_crossed_letters(std::span<const Suspect> suspects, const Opacity& opacity) {
    constexpr float widest_crossing = 1;  // In ems.
    constexpr float all = 0.95F;
    for (const Suspect& suspect : suspects) {
      if (!shows(suspect.index - 1)) continue;
      float width = 0;
      bool barred = false;
      std::size_t end = suspect.index;
      for (; end < glyphs_.size() && hidden_[end]; ++end) {
        const layout::Glyph& glyph = glyphs_[end].glyph;
        width += glyph.advance / glyph.size;
        barred = barred || opacity.share_of(body_of(glyph)) >= all;
      }
      if (barred || width > widest_crossing || !shows(end)) continue;
      for (std::size_t at = suspect.index; at < end; ++at) hidden_[at] = false;
    }
  }

  std::optional<Snapshot::View> view_of(std::span<const Suspect> suspects) const {
    constexpr float pixels_per_em = 16;  // Enough for a full stop to darken a pixel.
    constexpr float least_scale = 2;     // Pixels to a point. Large letters may have fine strokes.
    constexpr float margin = 2;          // In points.
    if (suspects.empty()) return std::nullopt;
    Snapshot::View view{.page = page_.page,
                        .to_shown = page_.to_shown,
                        .scale = least_scale,
                        .layer_flags = page_.layer_flags};
    Box part = body_of(glyphs_[suspects[0].index].glyph);
    for (const Suspect& suspect : suspects) {
      const PageGlyph& each = glyphs_[suspect.index];
      part = united(part, united(body_of(each.glyph), ink_or_body_of(each)));
      // PDFium decodes an image no larger than the bitmap, and a small one would blur its writing.
      if (suspect.image != nullptr || each.invisible) {
        part.left = page_.part.left;
        part.right = page_.part.right;
      }
      view.scale = std::max(view.scale, pixels_per_em / std::max(each.glyph.size, 1.0F));
    }
    view.part = intersection(grown(part, margin), page_.part);
    return view.part.empty() ? std::nullopt : std::optional(view);
  }

  std::vector<pdfium::Object*> texts_and_paints_before(std::uint32_t order) const {
    std::vector<pdfium::Object*> handles;
    const auto add = [&](const auto& objects, std::uint32_t end) {
      for (const PlacedObject& object : objects) {
        if (object.order < end) handles.push_back(object.handle);
      }
    };
    add(objects_.texts, UINT32_MAX);
    add(objects_.images, order);
    add(objects_.shadings, order);
    add(objects_.paths, order);
    return handles;
  }

  std::vector<Suspect> leaving_no_trace(std::span<const Suspect> suspects,
                                        const Snapshot::View& view) const {
    std::vector<pdfium::Object*> texts;
    for (const Suspect& suspect : suspects) {
      pdfium::Object* text = glyphs_[suspect.index].object->handle;
      if (texts.empty() || texts.back() != text) texts.push_back(text);
    }
    const Snapshot with(view);
    std::optional<Snapshot> without;  // The first picture clears most suspects.
    const auto leaves_a_trace = [&](const Box& place) {
      if (!without) without.emplace(view, texts);
      return with.contrast_with(*without, place) > faintest_contrast;
    };
    const auto place_of = [&](const Suspect& suspect) {
      return intersection(grown(ink_or_body_of(glyphs_[suspect.index]), with.pixel_size()),
                          grown(suspect.cover, -with.pixel_size()));
    };
    // An image that is blank over most of its glyphs is a patch. Another may be a scan of them.
    std::map<const PlacedObject*, std::ptrdiff_t> blank_lead;
    for (const Suspect& suspect : suspects) {
      if (suspect.image == nullptr) continue;
      const bool legible = resolution_of(*suspect.image) >= least_legible_dpi;
      blank_lead[suspect.image] += !legible || is_plain(with, place_of(suspect)) ? 1 : -1;
    }
    std::vector<Suspect> traceless;
    for (const Suspect& suspect : suspects) {
      const PageGlyph& each = glyphs_[suspect.index];
      const Box place = place_of(suspect);
      // On a huge page, small text may be too fine for the snapshot to show.
      constexpr float fewest_pixels = 4;  // To an em.
      const bool too_fine = each.glyph.size < fewest_pixels * with.pixel_size();
      if ((too_fine && !suspect.covered && !suspect.ground) ||
          !view.part.contains(ink_or_body_of(each).centre()) ||
          (suspect.image != nullptr && blank_lead[suspect.image] <= 0) ||
          ((suspect.may_be_outlined || each.invisible) && !is_plain(with, place)) ||
          (suspect.ground && !with.has_colour(*suspect.ground, place)) ||
          (!each.invisible && leaves_a_trace(place))) {
        continue;
      }
      traceless.push_back(suspect);
    }
    return traceless;
  }

  const std::vector<PageGlyph>& glyphs_;
  const PageObjects& objects_;
  const Snapshot::View& page_;
  std::vector<bool>& hidden_;
};

}  // namespace

std::vector<bool> find_hidden(const std::vector<PageGlyph>& glyphs, const PageObjects& objects,
                              const std::vector<Box>& annotations, const Snapshot::View& view) {
  std::vector<bool> hidden(glyphs.size());
  if (glyphs.empty()) return hidden;
  std::vector<Suspect> suspects = find_suspects(glyphs, objects, view.part);
  // A watermark makes a suspect of a corrected value, whose ink would then pass for the old one's.
  const auto under_images =
      std::stable_partition(suspects.begin(), suspects.end(),
                            [](const Suspect& suspect) { return suspect.image == nullptr; });
  Trial trial(glyphs, objects, view, hidden);
  trial.try_suspects({suspects.begin(), under_images});
  trial.try_suspects({under_images, suspects.end()});
  trial.try_blotted(find_blotted(glyphs, objects, view.part));
  if (!annotations.empty()) trial.try_annotations(annotations);
  for (std::size_t at = 0; at < glyphs.size(); ++at) {
    const PageGlyph& each = glyphs[at];
    if (each.object->layer_off) {
      hidden[at] = true;
    } else if (at > 0 && each.glyph.text[0] == U' ' && each.object == glyphs[at - 1].object) {
      hidden[at] = hidden[at - 1];
    }
  }
  return hidden;
}

}  // namespace spool::worker
