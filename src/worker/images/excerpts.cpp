#include "worker/images/excerpts.hpp"

#include <cstring>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "worker/images/scaler.hpp"
#include "worker/objects/streams.hpp"

namespace spool::worker::images {
namespace {

// Some entries of an image, with all that they refer to.
class Excerpt {
 public:
  Excerpt(const objects::Object& image, std::initializer_list<const char*> keys) {
    for (const char* key : keys) {
      objects::Object value = objects::entry(image, key);
      if (!value.isNull()) entries_.append(key).append(" ").append(written(value, 0));
    }
  }

  pdfium::Owned<pdfium::Bitmap> decode(int width, int height, int bits, const char* more_entries,
                                       std::string_view data) {
    if (room_ < 0) return {};
    const std::string image = add_stream(
        "/Subtype/Image/Width " + std::to_string(width) + "/Height " + std::to_string(height) +
            "/BitsPerComponent " + std::to_string(bits) + more_entries + entries_,
        data);
    const std::string content = add_stream("", "/X Do");
    // PDFium makes the cross-reference table itself.
    file_ +=
        "1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        "2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        "3 0 obj<</Type/Page/Contents " +
        content + "/Resources<</XObject<</X " + image + ">>>>>>endobj\ntrailer<</Root 1 0 R>>\n";
    const pdfium::Owned<pdfium::Document> document(
        pdfium::FPDF_LoadMemDocument(file_.data(), static_cast<int>(file_.size()), ""));
    const pdfium::Owned<pdfium::Page> page(pdfium::FPDF_LoadPage(document.get(), 0));
    return pdfium::Owned<pdfium::Bitmap>(
        pdfium::FPDFImageObj_GetBitmap(pdfium::FPDFPage_GetObject(page.get(), 0)));
  }

  std::vector<objects::ObjectId> sources;

 private:
  static constexpr std::int64_t largest = 1 << 20;  // In bytes. Few profiles are larger.

  std::string add_stream(const std::string& entries, std::string_view data) {
    const std::string number = std::to_string(++last_number_);
    file_ +=
        number + " 0 obj<<" + entries + "/Length " + std::to_string(data.size()) + ">>stream\n";
    file_.append(data).append("\nendstream endobj\n");
    return number + " 0 R";
  }

  std::string written(objects::Object value, int depth) {
    constexpr int deepest = 8;           // Objects may refer to each other in a circle.
    constexpr int cost_of_object = 256;  // In bytes. It bounds their number too.
    room_ -= depth > deepest ? largest : cost_of_object;
    if (room_ < 0) return {};
    if (value.isIndirect()) sources.push_back(value.getObjGen());
    std::string text;
    if (value.isArray()) {
      for (const objects::Object& item : value.getArrayAsVector()) text += written(item, depth + 1);
      return "[" + text + "]";
    }
    if (!value.isDictionary() && !value.isStream()) {
      text = value.unparseResolved() + ' ';
      room_ -= std::ssize(text);
      return text;
    }
    for (auto& [key, item] : (value.isStream() ? value.getDict() : value).getDictAsMap()) {
      if (key == "/Length" || key == "/Metadata") continue;
      text += objects::Object::newName(key).unparse() + ' ' + written(item, depth + 1);
    }
    if (!value.isStream()) return "<<" + text + ">>";
    const std::optional<std::string> data = objects::raw_data_of(value, largest);
    room_ -= data ? std::ssize(*data) : largest;
    return add_stream(text, data.value_or("")) + ' ';
  }

  std::string file_ = "%PDF-1.7\n";
  std::string entries_;
  int last_number_ = 3;
  std::int64_t room_ = largest;  // Negative once it has given up.
};

// What PDFium makes of a row of samples with this image's colours. Empty if that fails.
std::vector<std::uint32_t> colours_of(const Dictionary& image, const std::vector<std::uint8_t>& row,
                                      std::size_t count, std::vector<objects::ObjectId>& sources) {
  Excerpt excerpt(image.stream, {"/ColorSpace", "/Decode"});
  const auto width = static_cast<int>(count);
  const auto bitmap = excerpt.decode(width, 1, image.bits, "",
                                     {reinterpret_cast<const char*>(row.data()), row.size()});
  const Pixels pixels = pixels_of(bitmap.get(), width, 1);
  sources = excerpt.sources;
  std::vector<std::uint32_t> colours;
  for (std::size_t value = 0; value < count && pixels.start != nullptr; ++value) {
    const std::uint8_t* const pixel = pixels.start + value * pixels.size;
    colours.push_back(pixels.size == 1 ? pixel[0] * 0x010101U
                                       : std::uint32_t{pixel[2]} << 16U |
                                             std::uint32_t{pixel[1]} << 8U | pixel[0]);
  }
  return colours;
}

}  // namespace

Pixels pixels_of(pdfium::Bitmap* bitmap, int width, int height) {
  const int format = pdfium::FPDFBitmap_GetFormat(bitmap);
  if ((format != pdfium::bitmap_gray && format != pdfium::bitmap_bgr) ||
      pdfium::FPDFBitmap_GetWidth(bitmap) != width ||
      pdfium::FPDFBitmap_GetHeight(bitmap) != height) {
    return {};
  }
  return {static_cast<const std::uint8_t*>(pdfium::FPDFBitmap_GetBuffer(bitmap)),
          static_cast<std::size_t>(pdfium::FPDFBitmap_GetStride(bitmap)),
          format == pdfium::bitmap_gray ? 1U : 3U};
}

bool is_worth_an_excerpt(const Dictionary& image) {
  constexpr std::int64_t fewest_pixels = 200'000;  // About two milliseconds of PDFium's.
  return std::int64_t{image.width} * image.height >= fewest_pixels;
}

pdfium::Owned<pdfium::Bitmap> decode_as_grays(const Dictionary& mask) {
  constexpr std::size_t largest = std::size_t{8} << 20U;  // In bytes. The survey allows less.
  const std::optional<std::string> data = objects::raw_data_of(mask.stream, largest);
  if (!data) return {};
  // Rows that the data lacks are filled after a stencil's /Decode, and before any other's.
  const char* kind = "/ColorSpace/DeviceGray";
  if (mask.stencil) {
    kind = mask.decode == Dictionary::Decode::plain ? "/ImageMask true"
                                                    : "/ImageMask true/Decode[1 0]";
  }
  return Excerpt(mask.stream, {"/Filter", "/DecodeParms"})
      .decode(mask.width, mask.height, mask.bits, kind, *data);
}

// Each value in turn, in all components.
Palettes::Found Palettes::ask_pdfium(const Dictionary& image) {
  const auto bits = static_cast<unsigned>(image.bits);
  const auto components = static_cast<unsigned>(image.components);
  const unsigned count = 1U << bits;
  std::vector<std::uint8_t> row((count * components * bits + 7) / 8);
  for (unsigned at = 0, bit = 0; at < count * components; ++at, bit += bits) {
    row[bit / 8] |= static_cast<std::uint8_t>(at / components << (8 - bits - bit % 8));
  }
  Found found;
  found.colours = colours_of(image, row, count, found.sources);
  return found;
}

void Palettes::fill_in(Dictionary& image, std::vector<objects::ObjectId>& sources) {
  using enum Dictionary::Decode;
  const bool has_palette = image.components == 1 && image.bits > 0 && 8 % image.bits == 0 &&
                           image.codec != Dictionary::Codec::jpeg_2000;
  // Lossy codecs give too many colours.
  const bool needs_table = image.components == 3 && image.bits == 8 &&
                           image.codec <= Dictionary::Codec::flate &&
                           (image.space == Dictionary::Space::other || image.decode != plain);
  if (!has_palette && !needs_table) return;
  const bool gray = image.space == Dictionary::Space::gray;
  if (gray && image.bits == 1 && image.decode != other) {
    const bool inverts = image.decode == inverted && !image.stencil;
    image.palette = {inverts ? Scaler::white : Scaler::black,
                     inverts ? Scaler::black : Scaler::white};
  } else if (gray && image.bits == 8 && image.decode == plain) {
    for (std::uint32_t value = 0; value < 256; ++value) image.palette.push_back(value * 0x010101);
  } else {
    const std::string key = std::to_string(image.bits) + ' ' +
                            objects::entry(image.stream, "/ColorSpace").unparse() + ' ' +
                            objects::entry(image.stream, "/Decode").unparse();
    constexpr std::size_t always_found = 4;  // Some writers give each strip its own palette.
    if (known_.size() >= always_found && !known_.contains(key) && !is_worth_an_excerpt(image))
      return;
    const auto [known, unseen] = known_.try_emplace(key);
    if (unseen) known->second = ask_pdfium(image);
    (has_palette ? image.palette : image.grays) = known->second.colours;
    sources.insert(sources.end(), known->second.sources.begin(), known->second.sources.end());
  }
}

ColourTable::ColourTable(const Dictionary& image) : image_(image) {
  for (std::uint32_t value = 0; value < image.grays.size(); ++value) {
    slot_for(value * 0x010101) = {value * 0x010101, image.grays[value]};
  }
}

ColourTable::Slot& ColourTable::slot_for(std::uint32_t sample) noexcept {
  constexpr std::uint32_t golden_ratio = 0x9E3779B1;
  std::size_t at = sample * golden_ratio >> (32 - slot_bits);
  while (slots_[at].sample != sample && slots_[at].sample != Slot{}.sample) {
    at = (at + 1) % (std::size_t{1} << slot_bits);
  }
  return slots_[at];
}

bool ColourTable::translate(const std::uint8_t* in, std::size_t count, std::uint8_t* out) {
  Slot last;
  for (std::size_t x = 0; x < count; ++x) {
    std::uint32_t sample = 0;
    std::memcpy(&sample, in + 3 * x, sizeof sample);
    sample &= 0xFFFFFFU;
    if (sample != last.sample) {
      Slot& slot = slot_for(sample);
      if (slot.sample != sample) {
        if (new_.size() == slots_.size() / 2) return false;
        new_.push_back(slot.sample = sample);
      }
      last = slot;
    }
    std::memcpy(out + 4 * x, &last.colour, sizeof last.colour);
  }
  return true;
}

bool ColourTable::learn() {
  std::vector<std::uint8_t> row(3 * new_.size());
  for (std::size_t i = 0; i < new_.size(); ++i) std::memcpy(&row[3 * i], &new_[i], 3);
  std::vector<objects::ObjectId> sources;
  const std::vector<std::uint32_t> colours = colours_of(image_, row, new_.size(), sources);
  for (std::size_t i = 0; i < colours.size(); ++i) slot_for(new_[i]).colour = colours[i];
  new_.clear();
  return !colours.empty();
}

}  // namespace spool::worker::images
