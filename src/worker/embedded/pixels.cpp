// PDFium knows every codec and colour space, but takes no object by its number, and gives no mask's
// pixels. So the image becomes all that a new document holds.

#include "worker/embedded/pixels.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "image/encoder.hpp"
#include "worker/objects/update.hpp"

namespace spool::worker::embedded {
namespace {

class ImageDocument {
 public:
  ImageDocument(const StoredImage& image, const objects::Decoded& samples) {
    const std::string width = std::to_string(image.width());
    const std::string height = std::to_string(image.height());
    std::string keys = "/Subtype/Image/Width " + width + "/Height " + height;
    const auto copy = [&](const char* key, objects::Object value) {
      if (!value.isNull()) keys.append(key).append(" ").append(text_of(value, 0));
    };
    if (image.is_stencil() || (image.at("/ColorSpace").isNull() && samples.codec != "/JPXDecode" &&
                               samples.codec != "/DCTDecode")) {
      keys += "/ColorSpace/DeviceGray/BitsPerComponent " + std::to_string(bits_of(image));
    } else {
      for (const char* key : {"/ColorSpace", "/BitsPerComponent"}) copy(key, image.at(key));
    }
    if (image.has_own_alpha()) keys += "/SMaskInData 1";  // PDFium drops the alpha of kind 2.
    copy("/Decode", image.at("/Decode"));
    if (image.has_colour_key() && !samples.codec.empty()) copy("/Mask", image.at("/Mask"));
    if (!samples.codec.empty()) {
      keys += "/Filter" + samples.codec;
      const std::vector<objects::Object> parameters = objects::as_list(image.at("/DecodeParms"));
      if (!parameters.empty()) copy("/DecodeParms", parameters.back());
    }
    const std::string xobject = add(stream_of(keys, samples.text()));
    const std::string content = add(stream_of("", width + " 0 0 " + height + " 0 0 cm/X Do"));
    const std::string page =
        add("<</Type/Page/MediaBox[0 0 " + width + " " + height + "]/Contents " + content +
            "/Resources<</XObject<</X " + xobject + ">>>>>>");
    const std::string pages = add("<</Type/Pages/Count 1/Kids[" + page + "]>>");
    root_ = add("<</Type/Catalog/Pages " + pages + ">>");
  }

  std::string file() const {
    const std::string header = "%PDF-1.7\n";
    std::string text = objects::write_update(
        objects_, header.size(), "/Size " + std::to_string(objects_.size() + 1) + "/Root " + root_);
    return text.insert(0, header);
  }

 private:
  static std::string stream_of(const std::string& keys, std::string_view data) {
    std::string text = "<<" + keys + "/Length " + std::to_string(data.size()) + ">>stream\n";
    constexpr std::string_view ending = "\nendstream";
    text.reserve(text.size() + data.size() + ending.size());
    text.append(data).append(ending);
    return text;
  }

  /// Returns a reference to it.
  std::string add(std::string body) {
    const int number = static_cast<int>(objects_.size()) + 1;
    objects_.push_back({objects::ObjectId(number, 0), std::move(body)});
    return std::to_string(number) + " 0 R";
  }

  /// Copies the profiles, palettes, functions and symbols that it refers to.
  std::string text_of(objects::Object object, int depth) {
    constexpr int deepest = 16;
    if (!object.isIndirect() || object.isScalar())
      return depth > deepest ? "null" : body_of(object, depth);
    const auto [place, is_new] = copied_.try_emplace(object.getObjGen(), "null");
    if (is_new && depth <= deepest) place->second = add(body_of(object, depth));
    return place->second;
  }

  std::string body_of(objects::Object object, int depth) {
    std::string text;
    if (object.isArray()) {
      for (const objects::Object& item : object.getArrayAsVector())
        text += text_of(item, depth + 1) + ' ';
      return '[' + text + ']';
    }
    const bool is_stream = object.isStream();
    if (!is_stream && !object.isDictionary()) return object.unparseResolved();
    for (const auto& [key, value] : (is_stream ? object.getDict() : object).getDictAsMap()) {
      if (key != "/Length")
        text += objects::Object::newName(key).unparse() + ' ' + text_of(value, depth + 1);
    }
    if (!is_stream) return "<<" + text + ">>";
    const std::string data = objects::raw_data_of(object, room_).value_or("");
    room_ -= data.size();
    return stream_of(text, data);
  }

  std::vector<objects::Replacement> objects_;
  std::map<objects::ObjectId, std::string> copied_;
  std::size_t room_ = std::size_t{256} << 20U;  // In bytes, for all streams but the image's own.
  std::string root_;
};

}  // namespace

Pixels::Pixels(pdfium::Owned<pdfium::Bitmap> bitmap)
    : bitmap_(std::move(bitmap)),
      first_(static_cast<const std::uint8_t*>(pdfium::FPDFBitmap_GetBuffer(bitmap_.get()))),
      width_(static_cast<std::size_t>(pdfium::FPDFBitmap_GetWidth(bitmap_.get()))),
      height_(static_cast<std::size_t>(pdfium::FPDFBitmap_GetHeight(bitmap_.get()))),
      stride_(static_cast<std::size_t>(pdfium::FPDFBitmap_GetStride(bitmap_.get()))) {
  const int format = pdfium::FPDFBitmap_GetFormat(bitmap_.get());
  if (format == pdfium::bitmap_gray) pixel_size_ = 1;
  if (format == pdfium::bitmap_bgr) pixel_size_ = 3;
  has_alpha_ = format == pdfium::bitmap_bgra;
}

std::optional<Pixels> Pixels::decode(const StoredImage& image, objects::Decoded samples) {
  const bool has_own_alpha = image.has_own_alpha();
  const std::string file = ImageDocument(image, std::exchange(samples, {})).file();
  if (!std::in_range<int>(file.size())) throw image::TooLarge("an image has over 2 GiB of samples");
  const pdfium::Owned<pdfium::Document> document(
      pdfium::FPDF_LoadMemDocument(file.data(), static_cast<int>(file.size()), ""));
  const pdfium::Owned<pdfium::Page> page(pdfium::FPDF_LoadPage(document.get(), 0));
  pdfium::Owned<pdfium::Bitmap> bitmap(
      pdfium::FPDFImageObj_GetBitmap(pdfium::FPDFPage_GetObject(page.get(), 0)));
  if (!bitmap) return std::nullopt;
  if (has_own_alpha) {  // Only drawing applies it.
    bitmap.reset(pdfium::FPDFBitmap_CreateEx(image.width(), image.height(), pdfium::bitmap_bgra,
                                             nullptr, 0));
    if (!bitmap) return std::nullopt;
    std::memset(pdfium::FPDFBitmap_GetBuffer(bitmap.get()), 0,
                static_cast<std::size_t>(image.pixels()) * 4);
    pdfium::FPDF_RenderPageBitmap(bitmap.get(), page.get(), 0, 0, image.width(), image.height(), 0,
                                  pdfium::draw_images_unsmoothed);
  }
  Pixels pixels(std::move(bitmap));
  if (pixels.first_ == nullptr) return std::nullopt;
  return pixels;
}

}  // namespace spool::worker::embedded
