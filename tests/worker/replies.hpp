#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include "protocol/geometry.hpp"
#include "protocol/ink.hpp"
#include "worker/worker_client.hpp"

namespace spool::test {

using pdf::Format;
using pdf::PageRequest;
using pdf::Region;
using pdf::Warning;

/// Throws if the reply is of another kind, with the cause if it is a failure.
template <class Message>
Message as(const Received& received) {
  if (const auto* message = std::get_if<Message>(&received.reply)) return *message;
  const auto* failed = std::get_if<protocol::Failed>(&received.reply);
  throw std::runtime_error(failed != nullptr ? failed->message : "an unexpected reply");
}

inline std::optional<protocol::Code> failure_of(const Received& received) {
  const auto* failed = std::get_if<protocol::Failed>(&received.reply);
  return failed != nullptr ? std::optional(failed->code) : std::nullopt;
}

/// As 0xAARRGGBB.
struct Pixels {
  static constexpr std::uint32_t white = 0xFFFFFFFF;
  static constexpr std::uint32_t black = 0xFF000000;
  static constexpr std::uint32_t red = 0xFFFF0000;
  static constexpr std::uint32_t green = 0xFF00FF00;
  static constexpr std::uint32_t blue = 0xFF0000FF;

  std::uint32_t at(int x, int y) const {
    const auto start = static_cast<std::size_t>(y * width + x) * 4;
    std::uint32_t value = 0;
    for (std::size_t i = 4; i-- > 0;) {
      value = value << 8U | static_cast<std::uint8_t>(bytes.at(start + i));
    }
    return value;
  }
  bool blank() const { return bytes.find_first_not_of('\xFF') == std::string::npos; }

  int width = 0;
  int height = 0;
  std::string bytes{};
  protocol::Warnings warnings{};
};

inline Pixels draw_pixels(WorkerClient& worker,
                          const protocol::Page& request = {.request = {.dpi = 72}}) {
  const Received received = worker.page(request);
  const auto done = as<protocol::PageDone>(received);
  const protocol::Rect output = protocol::lay_out(done.size, request.geometry()).output;
  const auto width = static_cast<std::size_t>(output.width);
  const auto height = static_cast<std::size_t>(output.height);
  std::string bytes(width * height * 4, '\0');
  protocol::Ink::check(std::as_bytes(std::span(received.payload)), width, height,
                       request.request.transparent)
      .value()
      .expand(reinterpret_cast<std::uint8_t*>(bytes.data()), std::ptrdiff_t{output.width} * 4,
              pdf::PixelFormat::bgra);
  return {output.width, output.height, std::move(bytes), done.warnings};
}

/// At 72 dpi, by a new worker.
inline Pixels draw_first_page(const std::string& pdf, const protocol::Start& start = {}) {
  WorkerClient worker(start);
  as<protocol::Opened>(worker.open(pdf));
  return draw_pixels(worker);
}

}  // namespace spool::test
