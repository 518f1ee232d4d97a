#include "pdf/supervise/live_canvas.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "os/memory_file.hpp"
#include "pdf/supervise/handles.hpp"

namespace spool::pdf::detail {

LiveCanvas::LiveCanvas(Executor& supervisor, protocol::PageSize size,
                       const protocol::Layout& layout, bool transparent, Show show)
    : last_{.content = {.size = {size.width, size.height}},
            .width = layout.output.width,
            .height = layout.output.height,
            .dpi = layout.dpi,
            .has_alpha = transparent},
      size_(static_cast<std::size_t>(last_.width) * static_cast<std::size_t>(last_.height) * 4),
      file_(os::make_memory_file("spool-canvas", size_ + 1)),
      memory_(os::Mapping::read_only(file_.get(), size_ + 1)),
      show_(std::move(show)),
      timer_(supervisor, [this] { look(); }) {
  os::seal_size(file_.get());
  // Copying holds up all other pages, so a picture larger than A4 at 300 dpi comes less often.
  constexpr std::size_t bytes_a_period = std::size_t{36} << 20U;
  const auto period = std::chrono::milliseconds(250) * static_cast<int>(1 + size_ / bytes_a_period);
  timer_.arm(period, {.period = period});
}

void LiveCanvas::look() try {
  if (memory_.bytes().back() == std::byte{0})
    return;  // The worker sets it once the paper is white.
  const auto pixels = std::make_shared<std::vector<std::uint32_t>>(size_ / 4);
  std::memcpy(pixels->data(), memory_.bytes().data(), size_);
  const std::uint32_t paper = last_.has_alpha ? 0 : 0xFFFFFFFF;
  for (std::uint32_t& pixel : *pixels) pixel |= paper & 0xFF000000;
  if (last_.picture.empty()
          ? std::ranges::all_of(*pixels, [&](std::uint32_t pixel) { return pixel == paper; })
          : std::memcmp(last_.picture.data(), pixels->data(), size_) == 0) {
    return;
  }
  last_.picture = std::as_bytes(std::span(*pixels));
  last_.picture_owner = pixels;
  show_(Access::page(last_));
} catch (const std::bad_alloc&) {
  timer_.disarm();  // The page itself may still fit.
}

}  // namespace spool::pdf::detail
