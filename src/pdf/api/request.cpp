// The requests of the short calls.

#include <spool/pdf/request.hpp>

namespace spool::pdf {

PageRequest request_for(const RenderOptions& render) {
  PageRequest request{.width = render.width,
                      .height = render.height,
                      .max_side = render.max_side,
                      .region = render.region,
                      .gray = render.gray,
                      .mono = render.mono,
                      .transparent = render.transparent,
                      .rotate = render.rotate,
                      .box = render.box,
                      .no_annotations = !render.annotations,
                      .crop = render.crop};
  if (render.width == 0 && render.height == 0) request.dpi = double{render.dpi};
  return request;
}

PageRequest request_for(const RenderOptions& render, const EncodeOptions& encode) {
  PageRequest request = request_for(render);
  request.rgb = encode.rgb;
  request.format = encode.format;
  request.quality = encode.quality;
  request.compression = encode.compression;
  request.only = encode.only_needs_ocr ? Only::needs_ocr : Only::all;
  request.text = encode.text;
  request.order = encode.order;
  request.parts.set(Part::words, encode.words);
  return request;
}

PageRequest request_for(const TextOptions& text) {
  return {.image = false,
          .crop = text.crop,
          .text = true,
          .order = text.order,
          .parts = text.words ? Part::words : Parts()};
}

}  // namespace spool::pdf
