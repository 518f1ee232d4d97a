#include "pdf/wire/requests.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <stdexcept>

#include "os/file.hpp"

namespace spool::pdf::detail {
namespace {

void require_option(bool holds, const char* rule) {
  if (!holds) throw std::invalid_argument(std::string("spool: ") + rule);
}

protocol::Sandbox on_the_wire(Sandbox sandbox) {
  switch (sandbox) {
    case Sandbox::automatic: return protocol::Sandbox::automatic;
    case Sandbox::require: return protocol::Sandbox::require;
    case Sandbox::off: return protocol::Sandbox::off;
  }
  throw std::invalid_argument("spool: RendererOptions::sandbox is not a Sandbox");
}

protocol::Box on_the_wire(Box box) {
  switch (box) {
    case Box::crop: return protocol::Box::crop;
    case Box::media: return protocol::Box::media;
  }
  throw std::invalid_argument("spool: RenderOptions::box is not a Box");
}

protocol::Format on_the_wire(Format format) {
  switch (format) {
    case Format::png: return protocol::Format::png;
    case Format::jpeg: return protocol::Format::jpeg;
    case Format::webp: return protocol::Format::webp;
    case Format::tiff: return protocol::Format::tiff;
    case Format::ppm: return protocol::Format::pnm;
  }
  throw std::invalid_argument("spool: EncodeOptions::format is not a Format");
}

protocol::Compression on_the_wire(Compression compression) {
  switch (compression) {
    case Compression::fast: return protocol::Compression::fast;
    case Compression::small: return protocol::Compression::small;
  }
  throw std::invalid_argument("spool: EncodeOptions::compression is not a Compression");
}

protocol::Order on_the_wire(TextOrder order) {
  switch (order) {
    case TextOrder::reading: return protocol::Order::reading;
    case TextOrder::content: return protocol::Order::content;
  }
  throw std::invalid_argument("spool: the order is not a TextOrder");
}

std::optional<protocol::Area> on_the_wire(const Crop& crop) {
  if (crop == Crop{}) return std::nullopt;
  require_option(crop.x >= 0 && crop.y >= 0 && crop.width > 0 && crop.height > 0,
                 "a crop needs x and y from 0, and a width and a height above 0");
  const auto edge = [](double points) {
    return static_cast<float>(std::min(points, double{std::numeric_limits<float>::max()}));
  };
  return protocol::Area{edge(crop.x), edge(crop.y), edge(crop.x + crop.width),
                        edge(crop.y + crop.height)};
}

protocol::Geometry geometry_of(const RenderOptions& options, std::int64_t max_pixels) {
  require_option(options.width >= 0 && options.height >= 0 && options.max_side >= 0,
                 "RenderOptions::width, height and max_side must not be negative");
  require_option(options.rotate % 90 == 0, "RenderOptions::rotate must be a multiple of 90");
  protocol::Geometry geometry{
      .width = options.width,
      .height = options.height,
      .max_side = options.max_side,
      .quarter_turns = static_cast<std::uint8_t>((options.rotate / 90 % 4 + 4) % 4),
      .max_pixels = max_pixels > 0 ? max_pixels : std::numeric_limits<std::int64_t>::max()};

  if (options.width == 0 && options.height == 0) {
    geometry.dpi = options.dpi;
    require_option(std::isfinite(geometry.dpi) && geometry.dpi > 0,
                   "RenderOptions::dpi must be above 0");
  }
  if (const Region& region = options.region; region != Region{}) {
    require_option(region.x >= 0 && region.y >= 0 && region.width > 0 && region.height > 0,
                   "RenderOptions::region needs x and y from 0, and width and height from 1");
    geometry.region = protocol::Rect{region.x, region.y, region.width, region.height};
  }
  geometry.crop = on_the_wire(options.crop);
  require_option(!geometry.crop || !geometry.region,
                 "RenderOptions::region and crop cannot both be set");
  return geometry;
}

}  // namespace

protocol::Start start_request(const RendererOptions& options) {
  require_option(options.workers >= 0, "RendererOptions::workers must not be negative");
  require_option(options.timeout.count() >= 0 && options.cancel_grace.count() >= 0,
                 "RendererOptions::timeout and cancel_grace must not be negative");
  require_option(options.max_memory >= 0 && options.max_pixels >= 0,
                 "RendererOptions::max_memory and max_pixels must not be negative");
  require_option(options.nice >= 0 && options.nice <= 19,
                 "RendererOptions::nice must be from 0 to 19");

  protocol::Start start{.sandbox = on_the_wire(options.sandbox),
                        .max_memory = static_cast<std::uint64_t>(options.max_memory)};
  std::size_t size = 0;
  for (const std::filesystem::path& folder : options.font_dirs) {
    require_option(!folder.empty(), "RendererOptions::font_dirs holds an empty path");
    size += sizeof(std::uint32_t) +
            start.font_dirs.emplace_back(os::absolute_path(folder).string()).size();
  }
  require_option(size <= protocol::max_packet_size / 2,
                 "the paths in RendererOptions::font_dirs must not pass 32 KiB in all");
  return start;
}

protocol::Page render_request(const RenderOptions& options, const RendererOptions& limits) {
  protocol::Colour colour = protocol::Colour::full;
  if (options.gray) colour = protocol::Colour::gray;
  if (options.mono) colour = protocol::Colour::mono;
  return {.geometry = geometry_of(options, limits.max_pixels),
          .appearance = {.box = on_the_wire(options.box),
                         .colour = colour,
                         .transparent = options.transparent,
                         .annotations = options.annotations}};
}

protocol::Page encode_request(const RenderOptions& options, const EncodeOptions& encoding,
                              const RendererOptions& limits) {
  require_option(encoding.quality >= 1 && encoding.quality <= 100,
                 "EncodeOptions::quality must be from 1 to 100");
  require_option(!encoding.rgb || !(options.gray || options.mono || options.transparent),
                 "EncodeOptions::rgb cannot go with RenderOptions::gray, mono or transparent");
  protocol::Page request = render_request(options, limits);
  request.encoding = {.format = on_the_wire(encoding.format),
                      .quality = static_cast<std::uint8_t>(encoding.quality),
                      .compression = on_the_wire(encoding.compression),
                      .rgb = encoding.rgb};
  request.text = encoding.text || encoding.words || encoding.only_needs_ocr;
  request.order = on_the_wire(encoding.order);
  request.words = encoding.words;
  request.only_needs_ocr = encoding.only_needs_ocr;
  return request;
}

protocol::Page text_request(const TextOptions& options) {
  return {.geometry = {.crop = on_the_wire(options.crop)},
          .encoding = {.format = protocol::Format::none},
          .text = true,
          .order = on_the_wire(options.order),
          .words = options.words};
}

protocol::Page info_request() {
  return {.encoding = {.format = protocol::Format::none}, .info = true};
}

std::vector<std::string> passwords_for_one_open(std::span<const std::string> passwords) {
  // Small enough that a worker's unanswered requests never fill its socket.
  constexpr std::size_t max_bytes = 4096;
  // PDF's own limit is 127 bytes, and PDFium spends long on hashing longer ones.
  constexpr std::size_t max_password = 512;
  std::vector<std::string> batch;
  std::size_t size = 0;
  for (const std::string& password : passwords) {
    if (size >= max_bytes) break;
    size += sizeof(std::uint32_t) + batch.emplace_back(password, 0, max_password).size();
  }
  return batch;
}

}  // namespace spool::pdf::detail
