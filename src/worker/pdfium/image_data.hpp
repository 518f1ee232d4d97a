#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "worker/pdfium/calls.hpp"

namespace spool::worker {

inline std::string filter_of(pdfium::Object* image, int index) {
  std::array<char, 32> name{};
  pdfium::FPDFImageObj_GetImageFilter(image, index, name.data(), name.size());
  return name.data();
}

/// `read` is PDFium's call for the raw data, or for the decoded.
inline std::vector<std::uint8_t> read_data(pdfium::Object* image,
                                           decltype(pdfium::FPDFImageObj_GetImageDataRaw) read) {
  std::vector<std::uint8_t> data(read(image, nullptr, 0));
  read(image, data.data(), static_cast<unsigned long>(data.size()));
  return data;
}

}  // namespace spool::worker
