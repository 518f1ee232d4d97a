#pragma once

// Prints on Windows. Link with spool::pdf and gdi32.

#include <windows.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include <spool/pdf/print.hpp>

namespace spool::pdf {

/// Prints a page on a device context in MM_TEXT mode, between your StartPage and EndPage, as
/// print_in_bands says. Throws std::runtime_error if the device refuses a band.
inline std::vector<Warning> print_page(Renderer& renderer, const Document& document, int page,
                                       HDC device, const PageRequest& look = PageRequest(),
                                       const CancelToken& token = {}) {
  const Paper paper{GetDeviceCaps(device, HORZRES), GetDeviceCaps(device, VERTRES),
                    static_cast<double>(GetDeviceCaps(device, LOGPIXELSX)),
                    static_cast<double>(GetDeviceCaps(device, LOGPIXELSY))};
  const auto send = [device](const Band& band) {
    const auto [x, y, width, height] = band.place;
    struct {
      BITMAPINFOHEADER header;
      std::array<std::uint32_t, 256> palette;  // An RGBQUAD is 0xRRGGBB.
    } layout{};
    layout.header.biSize = sizeof layout.header;
    layout.header.biWidth = width;
    layout.header.biHeight = height;
    layout.header.biPlanes = 1;
    layout.header.biBitCount = static_cast<WORD>(band.bits);
    layout.header.biSizeImage = static_cast<DWORD>(band.rows.size());
    layout.header.biClrUsed = static_cast<DWORD>(band.palette.size());
    std::copy(band.palette.begin(), band.palette.end(), layout.palette.begin());
    const int sent =
        StretchDIBits(device, x, y, width, height, 0, 0, width, height, band.rows.data(),
                      reinterpret_cast<const BITMAPINFO*>(&layout), DIB_RGB_COLORS, SRCCOPY);
    if (sent == 0 || static_cast<DWORD>(sent) == GDI_ERROR) {
      throw std::runtime_error("the device did not take the page; was the job cancelled?");
    }
  };
  return print_in_bands(renderer, document, page, paper, look, send, token);
}

}  // namespace spool::pdf
