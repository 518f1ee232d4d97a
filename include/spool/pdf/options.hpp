#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include <spool/detail/not_in_await.hpp>
#include <spool/pdf/fields.hpp>

namespace spool::pdf {

enum class Sandbox {
  automatic,  ///< Use as much of the sandbox as the kernel allows, and say once what is missing.
  require,    ///< Fail with ErrorCode::worker_unavailable unless all of it is in force.
  off
};
constexpr auto names(Sandbox /*unused*/) { return std::array{"auto", "require", "off"}; }

struct RendererOptions {
  /// The most worker processes; 0 is one for each usable CPU, if a container has the memory.
  int workers = 0;
  /// For one page or one open, counted from when a worker starts on it. Time during which this
  /// process is stopped does not count. 0 is no limit.
  std::chrono::duration<double> timeout = std::chrono::seconds(120);
  /// Bytes for one worker. 0 is no limit. It is lowered if a container has too little for all.
  std::int64_t max_memory = std::int64_t{4} << 30;
  /// Pixels in one image. 0 is no limit.
  std::int64_t max_pixels = 400'000'000;
  /// How long a worker may go on with a cancelled page before it is killed.
  std::chrono::duration<double> cancel_grace = std::chrono::milliseconds(250);
  /// Searched for fonts, besides the system's folders.
  std::vector<std::filesystem::path> font_dirs{};
  Sandbox sandbox = Sandbox::automatic;
  /// The spool-worker program. By default $SPOOL_WORKER, or else the one installed with spool.
  std::filesystem::path worker_path{};
  /// Told, at most once, what part of the sandbox the kernel refused. It runs on the renderer's own
  /// thread and must not block. By default the message goes to stderr.
  std::function<void(const std::string& message)> on_notice{};
  /// From 0 to 19: how much nicer than this process the workers are. 10 keeps a desktop program
  /// smooth while they use every CPU.
  int nice = 0;
};

struct OpenOptions {
  /// User or owner passwords, in UTF-8, tried in turn if the document is locked.
  std::vector<std::string> passwords{};
  /// What messages call the document. By default its path.
  std::string name{};
  /// Also reads Document::outline().
  bool outline = false;
  spool::detail::NotInAwait not_in_await{};
};

/// A rectangle of output pixels, from the top left.
struct Region {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  friend bool operator==(const Region&, const Region&) = default;
};

/// A rectangle in points (1/72 inch), from the top left of the page as it is shown.
struct Crop {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  friend bool operator==(const Crop&, const Crop&) = default;
};

enum class Box { crop, media };
constexpr auto names(Box /*unused*/) { return std::array{"crop", "media"}; }

enum class TextOrder {
  reading,  ///< Columns one after another, and tables by rows.
  content   ///< As the file draws it.
};
constexpr auto names(TextOrder /*unused*/) { return std::array{"reading", "content"}; }

/// `ppm` gives PGM with `gray`, and PBM with `mono`.
enum class Format { png, jpeg, webp, tiff, ppm };
constexpr auto names(Format /*unused*/) { return std::array{"png", "jpeg", "webp", "tiff", "ppm"}; }

// Microsoft's <windows.h> defines `small` as `char`.
#pragma push_macro("small")
#undef small
enum class Compression { fast, small };
#pragma pop_macro("small")
constexpr auto names(Compression /*unused*/) { return std::array{"fast", "small"}; }

/// Pixels to the inch. It converts from any number, and to a double.
class Dpi {
 public:
  template <class Number>
  requires std::is_arithmetic_v<Number>
  constexpr Dpi(Number value) noexcept : value_(static_cast<double>(value)) {}
  constexpr operator double() const noexcept { return value_; }

 private:
  double value_;
};

/// For Renderer::render and encode. The members mean what those of PageRequest do.
struct RenderOptions {
  /// Unused if `width` or `height` is set.
  Dpi dpi = 150;
  int width = 0;
  int height = 0;
  int max_side = 0;
  Region region{};
  bool gray = false;
  bool mono = false;
  bool transparent = false;
  int rotate = 0;
  Box box = Box::crop;
  /// Draws annotations and form fields.
  bool annotations = true;
  Crop crop{};
};

/// For Renderer::encode. The members mean what those of PageRequest do.
struct EncodeOptions {
  Format format = Format::png;
  int quality = 90;
  Compression compression = Compression::fast;
  bool text = false;
  TextOrder order = TextOrder::reading;
  /// Part::words.
  bool words = false;
  /// Only::needs_ocr.
  bool only_needs_ocr = false;
  bool rgb = false;
};

/// For Renderer::text. The members mean what those of PageRequest do.
struct TextOptions {
  TextOrder order = TextOrder::reading;
  /// Part::words.
  bool words = false;
  Crop crop{};
};

}  // namespace spool::pdf
