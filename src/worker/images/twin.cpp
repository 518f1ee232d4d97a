#include "worker/images/twin.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <string_view>

#include "image/encoder.hpp"
#include "worker/pdfium/image_data.hpp"

namespace spool::worker::images {
namespace {

using pdfium::Matrix;
using pdfium::Object;
using Tag = std::uint32_t;

// The outline's objects on another copy of its page, all switched off. None if the copy differs.
std::vector<Object*> match_objects(pdfium::Page* page, const Outline& outline) {
  std::vector<Object*> objects;
  for (const Outline::Entry& entry : outline.entries) {
    Object* object = entry.form == Outline::no_form
                         ? pdfium::FPDFPage_GetObject(page, entry.index)
                         : pdfium::FPDFFormObj_GetObject(objects[entry.form],
                                                         static_cast<unsigned long>(entry.index));
    if (pdfium::FPDFPageObj_GetType(object) != pdfium::FPDFPageObj_GetType(entry.object)) return {};
    pdfium::FPDFPageObj_SetIsActive(object, entry.opened ? 1 : 0);
    objects.push_back(object);
  }
  return objects;
}

bool is_in_space(Object* image, pdfium::Page* page, int space) {
  pdfium::ImageMetadata metadata;
  return pdfium::FPDFImageObj_GetImageMetadata(image, page, &metadata) != 0 &&
         metadata.colour_space == space;
}

// It replaces the image with a JPEG, since PDFium gives a grey bitmap a palette.
bool has_no_default_gray(Object* image, pdfium::Page* page) {
  static image::Buffer jpeg = [] {
    std::array<std::uint8_t, image::Bitmap::pixel_size> pixel{};
    return image::encode({pixel.data(), 1, 1}, {{image::Format::jpeg}, image::Colour::gray});
  }();
  pdfium::FileAccess access{static_cast<unsigned long>(jpeg.size()),
                            [](void*, unsigned long at, unsigned char* out, unsigned long count) {
                              std::memcpy(out, jpeg.data() + at, count);
                              return 1;
                            }};
  return pdfium::FPDFImageObj_LoadJpegFileInline(nullptr, 0, image, &access) != 0 &&
         is_in_space(image, page, pdfium::space_gray);
}

// The lower row is the ramp. The upper one keeps the tag, since other pages may share the image.
// False if the page has a default colour space in place of RGB.
bool replace_with_ramp(Object* image, pdfium::Page* page, Tag tag) {
  constexpr std::size_t stride = std::size_t{3} * 256;
  std::array<std::uint8_t, 2 * stride> bytes{};
  std::memcpy(bytes.data(), &tag, sizeof tag);
  std::swap(bytes[0], bytes[2]);  // A bitmap has blue first, and a stream red.
  std::swap(bytes[3], bytes[5]);
  for (std::size_t i = 0; i < stride; ++i) bytes[stride + i] = static_cast<std::uint8_t>(i / 3);
  const pdfium::Owned<pdfium::Bitmap> ramp(
      pdfium::FPDFBitmap_CreateEx(256, 2, pdfium::bitmap_bgr, bytes.data(), stride));
  return pdfium::FPDFImageObj_SetBitmap(nullptr, 0, image, ramp.get()) != 0 &&
         is_in_space(image, page, pdfium::space_rgb);
}

// Moves the image into the middle of its visible part, and draws one row of it.
bool shows_ramp(Object* image, pdfium::Page* page, const Outline::Candidate& candidate,
                const Matrix& points_to_pixels) {
  constexpr int length = 320;
  constexpr int margin = 16;  // For rounding.
  constexpr std::uint32_t paper = 0x00FF00;
  const protocol::Rect visible = candidate.place.visible;
  const float width = static_cast<float>(visible.width) / 4;
  const float height = static_cast<float>(visible.height) / 4;
  const Matrix spot{width,
                    0,
                    0,
                    -height,
                    static_cast<float>(visible.x) + 1.5F * width,
                    static_cast<float>(visible.y) + 2.5F * height};
  const Matrix own = spot * inverse_of(candidate.form_to_pixels);
  const Matrix view =
      points_to_pixels * inverse_of(spot) * Matrix{length - 2 * margin, 0, 0, -32, margin, 8};
  const pdfium::Rect all{0, 0, length, 1};
  std::array<std::uint32_t, length> row{};
  row.fill(paper);
  const pdfium::Owned<pdfium::Bitmap> bitmap(
      pdfium::FPDFBitmap_CreateEx(length, 1, pdfium::bitmap_bgrx, row.data(), sizeof row));
  pdfium::FPDFPageObj_SetMatrix(image, &own);
  pdfium::FPDFPageObj_SetIsActive(image, 1);
  pdfium::FPDF_RenderPageBitmapWithMatrix(bitmap.get(), page, &view, &all,
                                          pdfium::draw_images_unsmoothed);
  pdfium::FPDFPageObj_SetIsActive(image, 0);

  std::uint32_t levels = 0;
  std::uint32_t previous = paper;
  for (const std::uint32_t pixel : row) {
    const std::uint32_t colour = pixel & 0xFFFFFFU;
    if (colour != previous && colour != paper && colour != 0x010101 * levels++) return false;
    previous = colour;
  }
  return levels == 256;
}

}  // namespace

// An inline image has no tag. Its file cannot foresee the time, and so cannot forge one.
Twin::Twin(File file)
    : file_(std::move(file)),
      first_tag_(
          static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count())) {
  access_.size = static_cast<unsigned long>(file_.size);
  access_.reader = this;
  access_.read = [](void* self, unsigned long at, unsigned char* out, unsigned long count) {
    static_cast<Twin*>(self)->read_for_pdfium(at, {out, count});
    return 1;
  };
}

std::string Twin::data_of(const Stream& stream) const {
  std::string data(stream.size, '\0');
  file_.read(stream.at, {reinterpret_cast<std::uint8_t*>(data.data()), data.size()});
  return data;
}

// The key may straddle either end of what is read.
void Twin::rename_soft_masks(std::uint64_t at, std::span<std::uint8_t> out) const {
  constexpr std::string_view key = "/SMask ";
  const std::uint64_t start = at - std::min<std::uint64_t>(at, key.size());
  const std::uint64_t end = std::min<std::uint64_t>(at + out.size() + key.size(), file_.size);
  if (at + out.size() > end) return;
  std::string text = data_of({.at = start, .size = end - start});
  for (std::size_t found = 0; (found = text.find(key, found)) != text.npos;) {
    text.replace(found, key.size(), "/Mask  ");
  }
  text.copy(reinterpret_cast<char*>(out.data()), out.size(), at - start);
}

// PDFium reads each stream in one piece.
void Twin::read_for_pdfium(std::uint64_t at, std::span<std::uint8_t> out) {
  std::array<char, 4096> buffer;
  const auto text_at = [&](std::uint64_t start, std::uint64_t size) {
    file_.read(start, {reinterpret_cast<std::uint8_t*>(buffer.data()), size});
    return std::string_view(buffer.data(), size);
  };
  const std::uint64_t end = std::min(at + out.size(), file_.size);
  std::string_view before;
  if (text_at(end, std::min<std::uint64_t>(16, file_.size - end)).find("endstream") !=
      std::string_view::npos) {
    const std::uint64_t size = std::min<std::uint64_t>(at, buffer.size());
    before = text_at(at - size, size);
  }
  const bool is_stream =
      before.substr(0, before.find_last_not_of(" \t\r\n") + 1).ends_with("stream");
  (is_stream ? stream_bytes_ : other_bytes_) += out.size();
  std::optional<Dictionary> dictionary;
  if (is_stream) {
    // A dictionary that starts out of sight may be a pattern's too.
    const std::size_t previous = before.rfind("endobj");
    met_pattern_ |= previous != before.npos
                        ? before.find("/PatternType", previous) != before.npos
                        : at > before.size() || before.find("/PatternType") != before.npos;
    if (out.size() >= sizeof(Tag)) dictionary = read_dictionary(before);
  }
  if (!dictionary) {
    file_.read(at, out);
    if (!is_stream) rename_soft_masks(at, out);
    return;
  }
  const auto tag = static_cast<Tag>(first_tag_ + images_.size());
  by_number_[dictionary->number] = images_.size();
  images_.push_back({std::move(*dictionary), at, out.size()});
  std::memset(out.data(), 0, out.size());
  std::memcpy(out.data(), &tag, sizeof tag);
}

std::optional<Twin::Facts> Twin::facts_of(Object* image, pdfium::Page* page) {
  const std::vector<std::uint8_t> data = read_data(image, pdfium::FPDFImageObj_GetImageDataRaw);
  Tag tag = 0;
  if (data.size() < sizeof tag) return std::nullopt;
  std::memcpy(&tag, data.data(), sizeof tag);
  const Tag number = tag - static_cast<Tag>(first_tag_);
  if (number >= images_.size()) return std::nullopt;
  Facts facts{tag, images_[number].dictionary, std::nullopt, met_pattern_};
  if (const std::uint32_t mask = facts.dictionary.soft_mask; mask != 0) {
    pdfium::ImageMetadata unused;
    pdfium::FPDFImageObj_GetImageMetadata(image, page, &unused);
    if (!by_number_.contains(mask)) return std::nullopt;
    facts.soft_mask = images_[by_number_[mask]];
  }
  return facts;
}

// Loading it afresh frees its streams, but must not become most of the work. The strips of a scan
// have hardly any data, and take memory all the same.
void Twin::close_if_large() {
  if (stream_bytes_ <= std::max(std::uint64_t{1} << 20U, 4 * other_bytes_) &&
      images_.size() <= 2000) {
    return;
  }
  handle_.reset();
  images_.clear();
  by_number_.clear();
  met_pattern_ = false;
  stream_bytes_ = other_bytes_ = 0;
}

std::vector<std::optional<Twin::Facts>> Twin::examine(int page_index, const Outline& outline,
                                                      const Matrix& points_to_pixels,
                                                      const std::function<void()>& poll) {
  close_if_large();  // The last page may have been cancelled.
  std::vector<std::optional<Facts>> all(outline.candidates.size());
  if (!handle_) handle_.reset(pdfium::FPDF_LoadCustomDocument(&access_, ""));
  pdfium::Owned<pdfium::Page> page(pdfium::FPDF_LoadPage(handle_.get(), page_index));
  const std::vector<Object*> objects = match_objects(page.get(), outline);
  for (std::size_t i = 0; i < all.size() && !objects.empty(); ++i) {
    poll();
    const Outline::Candidate& candidate = outline.candidates[i];
    Object* image = objects[candidate.entry];
    const std::optional<Facts> facts = facts_of(image, page.get());
    if (facts && has_no_default_gray(image, page.get()) &&
        replace_with_ramp(image, page.get(), facts->tag) &&
        shows_ramp(image, page.get(), candidate, points_to_pixels)) {
      all[i] = facts;
    }
  }
  page.reset();
  close_if_large();
  return all;
}

}  // namespace spool::worker::images
