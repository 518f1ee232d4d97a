#include <webp/encode.h>

#include <memory>
#include <new>
#include <string>

#include "image/formats.hpp"
#include "image/pack.hpp"

namespace spool::image {
namespace {

int append_webp(const std::uint8_t* bytes, std::size_t count, const WebPPicture* picture) noexcept {
  try {
    static_cast<Buffer*>(picture->custom_ptr)->append(bytes, count);
    return 1;
  } catch (const std::bad_alloc&) {
    return 0;
  }
}

[[noreturn]] void throw_webp_error(WebPEncodingError error) {
  switch (error) {
    case VP8_ENC_ERROR_OUT_OF_MEMORY:
    case VP8_ENC_ERROR_BITSTREAM_OUT_OF_MEMORY:
    case VP8_ENC_ERROR_BAD_WRITE: throw std::bad_alloc();
    case VP8_ENC_ERROR_PARTITION0_OVERFLOW:
    case VP8_ENC_ERROR_PARTITION_OVERFLOW:
    case VP8_ENC_ERROR_FILE_TOO_BIG: throw TooLarge("the image has more detail than WebP can hold");
    default: throw std::runtime_error("libwebp failed with error " + std::to_string(error));
  }
}

}  // namespace

Buffer encode_webp(const Bitmap& bitmap, const Settings& settings) {
  WebPConfig config;
  WebPPicture picture;
  if (!WebPConfigInit(&config) || !WebPPictureInit(&picture)) {
    throw std::runtime_error("libwebp is not the version that spool was built for");
  }
  const std::unique_ptr<WebPPicture, void (*)(WebPPicture*)> owner(&picture, WebPPictureFree);
  config.method = settings.encoding.compression == Compression::small ? 5 : 2;
  // Lossy coding would smear two levels into many, in a larger file.
  config.lossless = settings.colour == Colour::mono;
  if (!config.lossless) config.quality = static_cast<float>(settings.encoding.quality);
  if (settings.colour != Colour::full) finish_pixels(bitmap, settings.colour);

  Buffer out;
  picture.width = static_cast<int>(bitmap.width);
  picture.height = static_cast<int>(bitmap.height);
  picture.use_argb = config.lossless;
  picture.writer = append_webp;
  picture.custom_ptr = &out;
  const auto import_pixels = bitmap.alpha ? WebPPictureImportBGRA : WebPPictureImportBGRX;
  if (!import_pixels(&picture, bitmap.pixels, static_cast<int>(bitmap.stride()))) {
    throw std::bad_alloc();
  }
  if (!WebPEncode(&config, &picture)) throw_webp_error(picture.error_code);
  return out;
}

}  // namespace spool::image
