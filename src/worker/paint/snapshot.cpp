#include "worker/paint/snapshot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <new>
#include <set>
#include <utility>

#include "worker/draw/page_matrix.hpp"

namespace spool::worker {
namespace {

float affordable_scale(const Snapshot::View& view) {
  constexpr float most_pixels = 4e6F;     // 16 MB, or an A4 page at 200 dpi.
  constexpr float longest_side = 16'000;  // In pixels. PDFium loses shapes at twice this.
  const float width = view.part.width();
  const float height = view.part.height();
  return std::min({view.scale, std::sqrt(most_pixels / (width * height)),
                   longest_side / std::max(width, height)});
}

// Connected pixels of ink.
struct Blot {
  float width = 0;
  float height = 0;
  float ink = 0;           ///< Its share of its box.
  layout::Point centre{};  ///< Of its mass, in shares of the box's sides.
};

// Erases the blot that has this pixel.
Blot take_blot(std::vector<std::uint8_t>& ink, int width, int height, int x, int y) {
  std::vector<std::pair<int, int>> open;
  const auto take = [&](int across, int down) {
    if (across < 0 || across >= width || down < 0 || down >= height) return;
    std::uint8_t& pixel = ink[static_cast<unsigned>(down * width + across)];
    if (pixel != 0) open.emplace_back(across, down);
    pixel = 0;
  };
  int left = x;
  int right = x;
  int bottom = y;
  int area = 0;
  layout::Point sum;
  for (take(x, y); !open.empty(); ++area) {
    const auto [across, down] = open.back();
    open.pop_back();
    sum = sum + layout::Point{static_cast<float>(across - x), static_cast<float>(down - y)};
    left = std::min(left, across);
    right = std::max(right, across);
    bottom = std::max(bottom, down);
    for (int near = 0; near < 9; ++near) take(across + near % 3 - 1, down + near / 3 - 1);
  }
  const layout::Point sides{static_cast<float>(right - left + 1),
                            static_cast<float>(bottom - y + 1)};
  const layout::Point centre = sum * (1 / static_cast<float>(area)) +
                               layout::Point{static_cast<float>(x - left) + 0.5F, 0.5F};
  return {sides.x,
          sides.y,
          static_cast<float>(area) / (sides.x * sides.y),
          {centre.x / sides.x, centre.y / sides.y}};
}

// Or a word whose letters touch.
bool is_like_a_letter(const Blot& blot, float pixels_per_point) {
  constexpr float smallest = 2.5F;  // In points, as are the next two. Less is a dot or noise.
  constexpr float tallest = 30;
  constexpr float longest = 120;
  constexpr float most_ink = 0.9F;    // Of its box. Bars have more.
  constexpr float least_ink = 0.15F;  // Slanted lines have less.
  const auto [narrow, wide] = std::minmax(blot.width, blot.height);
  return narrow >= smallest * pixels_per_point && narrow <= tallest * pixels_per_point &&
         wide <= longest * pixels_per_point && blot.ink >= least_ink && blot.ink <= most_ink;
}

}  // namespace

int contrast(Colour a, Colour b) {
  const auto in = [&](unsigned shift) {
    return std::abs(static_cast<int>(a >> shift & 0xFFU) - static_cast<int>(b >> shift & 0xFFU));
  };
  return std::max({in(0), in(8), in(16)});
}

Snapshot::Snapshot(const View& view, const std::vector<pdfium::Object*>& without)
    : corner_{view.part.left, view.part.top},
      scale_(affordable_scale(view)),
      width_(static_cast<int>(view.part.width() * scale_) + 1),
      height_(static_cast<int>(view.part.height() * scale_) + 1),
      pixels_(static_cast<unsigned>(width_ * height_), 0xFF000000 | view.paper) {
  const pdfium::Owned<pdfium::Bitmap> bitmap(pdfium::FPDFBitmap_CreateEx(
      width_, height_, pdfium::bitmap_bgrx, pixels_.data(), width_ * 4));
  if (!bitmap) throw std::bad_alloc();
  // PDFium applies a caller's matrix after its own, so this one undoes that first.
  const pdfium::Matrix matrix =
      inverse_of(matrix_to_shown_points(view.page, 0)) * view.to_shown *
      pdfium::Matrix{scale_, 0, 0, scale_, -corner_.x * scale_, -corner_.y * scale_};
  const pdfium::Rect clip{0, 0, static_cast<float>(width_), static_cast<float>(height_)};
  for (pdfium::Object* object : without) pdfium::FPDFPageObj_SetIsActive(object, 0);
  pdfium::FPDF_RenderPageBitmapWithMatrix(
      bitmap.get(), view.page, &matrix, &clip,
      (view.annotations ? pdfium::draw_annotations : 0) | view.layer_flags);
  for (pdfium::Object* object : without) pdfium::FPDFPageObj_SetIsActive(object, 1);
}

Snapshot::Pixels Snapshot::pixels_in(const layout::Box& box) const {
  const auto edge = [&](float offset, int least, int most) {
    return static_cast<int>(std::lround(
        std::clamp(offset * scale_, static_cast<float>(least), static_cast<float>(most))));
  };
  const int left = edge(box.left - corner_.x, 0, width_ - 1);
  const int top = edge(box.top - corner_.y, 0, height_ - 1);
  return {left, top, edge(box.right - corner_.x, left + 1, width_),
          edge(box.bottom - corner_.y, top + 1, height_)};
}

int Snapshot::contrast_with(const Snapshot& other, const layout::Box& box) const {
  const auto [left, top, right, bottom] = pixels_in(box);
  int most = 0;
  for (int y = top; y < bottom; ++y) {
    for (int x = left; x < right; ++x) most = std::max(most, contrast(at(x, y), other.at(x, y)));
  }
  return most;
}

int Snapshot::contrast_within(const layout::Box& box) const {
  const auto [left, top, right, bottom] = pixels_in(box);
  int most = 0;
  for (int y = top; y < bottom; ++y) {
    for (int x = left; x < right; ++x) most = std::max(most, contrast(at(x, y), at(left, top)));
  }
  return most;
}

float Snapshot::share_like(const Snapshot& other, const layout::Box& box) const {
  const auto [left, top, right, bottom] = pixels_in(box);
  int alike = 0;
  for (int y = top; y < bottom; ++y) {
    for (int x = left; x < right; ++x) {
      if (contrast(at(x, y), other.at(x, y)) <= faintest_contrast) ++alike;
    }
  }
  return static_cast<float>(alike) / static_cast<float>((right - left) * (bottom - top));
}

bool Snapshot::has_colour(Colour colour, const layout::Box& box) const {
  const auto [left, top, right, bottom] = pixels_in(box);
  for (int y = top; y < bottom; ++y) {
    for (int x = left; x < right; ++x) {
      if (contrast(at(x, y), colour) <= faintest_contrast) return true;
    }
  }
  return false;
}

bool Snapshot::shows_writing() const {
  constexpr int ink_contrast = 64;           // With the paper, of 255.
  constexpr double least_paper = 0.7;        // Of all pixels. A photograph has less of one shade.
  constexpr int fewest_letters = 40;         // About a line.
  constexpr std::size_t fewest_shapes = 10;  // The marks of a chart or a pattern are all alike.
  const auto shade = [](Colour colour) { return static_cast<int>(colour >> 8U & 0xFFU); };
  std::array<std::size_t, 256> shades{};
  for (auto first = pixels_.begin(); first != pixels_.end();) {  // Paper comes in long runs.
    const auto last = std::find_if(first, pixels_.end(), [&](Colour c) { return c != *first; });
    shades[static_cast<unsigned>(shade(*first))] += static_cast<std::size_t>(last - first);
    first = last;
  }
  int paper = 0;  // The median.
  for (std::size_t darker = shades[0]; 2 * darker < pixels_.size();) {
    darker += shades[static_cast<unsigned>(++paper)];
  }
  double plain = 0;
  for (int each = 0; each < std::ssize(shades); ++each) {
    if (2 * std::abs(each - paper) < ink_contrast)
      plain += static_cast<double>(shades[static_cast<unsigned>(each)]);
  }
  if (plain < least_paper * static_cast<double>(pixels_.size())) return false;

  std::vector<std::uint8_t> ink(pixels_.size());
  std::ranges::transform(pixels_, ink.begin(), [&, paper](Colour colour) {
    return std::abs(shade(colour) - paper) > ink_contrast;
  });
  int letters = 0;
  std::set<std::array<long, 3>> shapes;
  for (int y = 0; y < height_; ++y) {
    for (int x = 0; x < width_; ++x) {
      if (ink[static_cast<unsigned>(y * width_ + x)] == 0) continue;
      const Blot blot = take_blot(ink, width_, height_, x, y);
      if (!is_like_a_letter(blot, scale_)) continue;
      constexpr float steps = 12;  // Coarse enough for copies of one shape to agree, at any size.
      shapes.insert({std::lround(blot.ink * steps), std::lround(blot.centre.x * steps),
                     std::lround(blot.centre.y * steps)});
      if (++letters >= fewest_letters && shapes.size() >= fewest_shapes) return true;
    }
  }
  return false;
}

Opacity::Opacity(const Snapshot::View& view, const std::vector<pdfium::Object*>& without)
    : on_white_(view, without),
      on_black_({view.page, view.to_shown, view.part, view.scale, view.annotations, 0}, without) {}

}  // namespace spool::worker
