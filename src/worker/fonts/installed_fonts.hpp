#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "os/mapping.hpp"

struct stbtt_fontinfo;

namespace spool::worker {

using Letters = std::set<char32_t>;

struct FontStyle {
  bool bold = false;
  bool italic = false;
  bool serif = false;
  bool fixed_pitch = false;
  std::string family{};                                ///< As family_key() gives it. Empty for any.
  auto operator<=>(const FontStyle&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// In ems.
struct GlyphOutline {
  struct Segment {
    std::vector<double> coordinates{};  ///< Of one point, or of the three of a cubic curve.
    bool starts = false;                ///< Whether it only moves to the start of a contour.
  };
  std::vector<Segment> segments{};
  double advance = 0;
};

/// A font's name in lower case, with only its letters and digits.
std::string plain_font_name(std::string_view name);

/// A TrueType or OpenType file. Of a collection, only the first font is used.
class InstalledFont {
 public:
  /// Throws std::runtime_error if the file cannot be read, or is no such font.
  explicit InstalledFont(const std::filesystem::path& file);
  InstalledFont(const InstalledFont&) = delete;
  InstalledFont& operator=(const InstalledFont&) = delete;
  ~InstalledFont();

  const std::filesystem::path& file() const noexcept { return file_; }
  /// As plain_font_name() gives it.
  const std::string& family() const noexcept { return family_; }
  const FontStyle& style() const noexcept { return style_; }
  /// How many of the letters it has no glyph for.
  std::size_t count_missing(const Letters& letters) const;
  GlyphOutline outline_of(char32_t letter) const;

  std::size_t size() const noexcept { return data_.bytes().size(); }
  /// Writes the file's size() bytes, changed so that PDFium looks letters up by Unicode, and so
  /// that a TrueType font's sign for a missing glyph is blank and cannot pass for a letter.
  void copy_to(std::span<std::uint8_t> out) const;

 private:
  std::filesystem::path file_;
  os::Mapping data_;
  std::unique_ptr<stbtt_fontinfo> tables_;
  std::string family_;
  FontStyle style_;
};

/// The fonts below some folders. Nothing is read before the first call.
class InstalledFonts {
 public:
  explicit InstalledFonts(std::vector<std::string> folders) : folders_(std::move(folders)) {}

  /// The font that has the most of the letters and, among equals, is of the family or else closest
  /// to the style. Null if no font has any. The choice does not depend on the order of a folder's
  /// entries.
  const InstalledFont* best_for(const Letters& letters, const FontStyle& style);
  /// The member of the style's family that is closest to it, or null.
  const InstalledFont* of_family(const FontStyle& style);

 private:
  /// Devices and inodes, so that links cannot lead in a circle.
  using Seen = std::set<std::pair<std::uint64_t, std::uint64_t>>;

  void scan_all();
  void scan(const std::filesystem::path& folder, Seen& seen);

  std::vector<std::string> folders_;  // Those that are yet to be scanned.
  std::vector<std::unique_ptr<InstalledFont>> fonts_;
};

}  // namespace spool::worker
