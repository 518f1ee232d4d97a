#pragma once

#include <algorithm>
#include <cmath>

#include "worker/paint/snapshot.hpp"
#include "worker/pdfium/calls.hpp"

namespace spool::worker {

/// What an object is filled or stroked with.
struct Ink {
  Colour colour = 0;
  bool opaque = false;
  bool faint = false;
};

inline Ink ink_of(pdfium::Object* object, bool stroke) {
  constexpr unsigned least_alpha = 255 - faintest_contrast;
  unsigned red = 0;
  unsigned green = 0;
  unsigned blue = 0;
  unsigned alpha = 255;
  (stroke ? pdfium::FPDFPageObj_GetStrokeColor : pdfium::FPDFPageObj_GetFillColor)(
      object, &red, &green, &blue, &alpha);
  return {red << 16U | green << 8U | blue, alpha >= least_alpha,
          alpha <= unsigned{faintest_contrast}};
}

inline bool look_alike(Colour a, Colour b) { return contrast(a, b) <= faintest_contrast; }

/// At its widest, in the space that `m` leads to.
inline float stroke_width_of(pdfium::Object* path, const pdfium::Matrix& m) {
  float width = 0;
  pdfium::FPDFPageObj_GetStrokeWidth(path, &width);
  return width * std::sqrt(std::max(m.a * m.a + m.b * m.b, m.c * m.c + m.d * m.d));
}

}  // namespace spool::worker
