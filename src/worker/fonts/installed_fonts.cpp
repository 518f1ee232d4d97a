// stb_truetype reads the fonts. fontconfig would choose as well, but loading it and the six
// libraries that it needs would slow the start of every worker, and the sandbox lets no code be
// loaded later.

#include "worker/fonts/installed_fonts.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "base/assert.hpp"
#include "base/text.hpp"
#include "os/input_file.hpp"

#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>

namespace spool::worker {
namespace {

namespace fs = std::filesystem;

// stb_truetype checks no bounds, and a download that was cut short is the usual damage.
// Returns where the first font starts. Throws unless all of its tables lie within the file.
int checked_font_offset(std::span<const std::byte> file) {
  const auto number = [&](std::uint64_t at, std::size_t size) {
    if (at + size > file.size()) throw std::runtime_error("the font is cut short");
    std::uint64_t value = 0;
    for (const std::byte byte : file.subspan(at, size)) {
      value = value << 8U | std::to_integer<unsigned>(byte);
    }
    return value;
  };
  number(12, 4);
  const int start =
      stbtt_GetFontOffsetForIndex(reinterpret_cast<const unsigned char*>(file.data()), 0);
  if (start < 0) throw std::runtime_error("not a font");
  const auto directory = static_cast<std::uint64_t>(start);
  for (std::uint64_t table = number(directory + 4, 2); table-- > 0;) {
    const std::uint64_t entry = directory + 12 + 16 * table;
    number(number(entry + 8, 4) + number(entry + 12, 4), 0);
  }
  return start;
}

// As FreeType, and so PDFium, has it: the typographic family, or else the plain one.
std::string english_family_name(const stbtt_fontinfo& font) {
  for (const int name_id : {16, 1}) {
    int size = 0;
    const char* name =
        stbtt_GetFontNameString(&font, &size, STBTT_PLATFORM_ID_MICROSOFT, STBTT_MS_EID_UNICODE_BMP,
                                STBTT_MS_LANG_ENGLISH, name_id);
    // It is UTF-16, whose zero bytes plain_font_name() drops.
    if (name != nullptr) return plain_font_name({name, static_cast<std::size_t>(size)});
  }
  return {};
}

// Files that do not embed their fonts mostly ask for Arial, Times New Roman or Courier New.
// Liberation has their widths, and the condensed DejaVu fonts come close. Within a family, the
// shortest name is that of its plain member, as against a light or a narrow one.
std::pair<std::ptrdiff_t, std::size_t> rank_by_name(const fs::path& file) {
  constexpr std::array preferred{"liberation", "dejavusanscondensed", "dejavuserifcondensed",
                                 "dejavu", "noto"};
  const std::string name = plain_font_name(file.stem().string());
  const auto* found =
      std::ranges::find_if(preferred, [&](const char* start) { return name.starts_with(start); });
  return {found - preferred.begin(), name.size()};
}

// A blank glyph is one that starts where the next one does. The sign for a missing one is glyph 0.
void blank_missing_glyph(const stbtt_fontinfo& tables, std::span<std::uint8_t> font) {
  if (tables.glyf == 0) return;
  const std::size_t width = tables.indexToLocFormat == 0 ? 2 : 4;
  const auto starts = font.subspan(static_cast<std::size_t>(tables.loca));
  if (starts.size() >= 2 * width) std::copy_n(&starts[width], width, starts.begin());
}

// For a font that is flagged as symbolic, PDFium would prefer that map to the PDF's own encoding.
void disable_macintosh_map(const stbtt_fontinfo& tables, std::span<std::uint8_t> font) {
  const auto cmap = font.subspan(
      stbtt__find_table(tables.data, static_cast<stbtt_uint32>(tables.fontstart), "cmap"));
  for (std::size_t map = 0; map < cmap[3] && 4 + 8 * map + 8 <= cmap.size(); ++map) {
    std::uint8_t& platform = cmap[4 + 8 * map + 1];
    if (platform == STBTT_PLATFORM_ID_MAC) platform = UINT8_MAX;
  }
}

}  // namespace

std::string plain_font_name(std::string_view name) {
  std::string plain;
  for (const char byte : name) {
    const auto code = static_cast<unsigned char>(byte);
    if (std::isalnum(code) != 0) plain += byte;
  }
  return base::lower_case(plain);
}

InstalledFont::InstalledFont(const fs::path& file)
    : file_(file), tables_(std::make_unique<stbtt_fontinfo>()) {
  const os::Fd fd = os::open_for_reading(file);
  const std::uint64_t file_size = os::stamp_of(fd.get()).size;
  if (file_size == 0) throw std::runtime_error("not a font");
  data_ = os::Mapping::read_only(fd.get(), file_size);
  const auto* bytes = reinterpret_cast<const unsigned char*>(data_.bytes().data());
  if (stbtt_InitFont(tables_.get(), bytes, checked_font_offset(data_.bytes())) == 0) {
    throw std::runtime_error("not a font with outlines and a Unicode map");
  }
  family_ = english_family_name(*tables_);
  const unsigned style_bits = bytes[tables_->head + 45];  // The low byte of macStyle.
  const auto named = [&](const char* word) { return family_.find(word) != std::string::npos; };
  style_ = {.bold = (style_bits & 1U) != 0,
            .italic = (style_bits & 2U) != 0,
            .serif = named("serif") && !named("sans"),
            .fixed_pitch = named("mono")};
}

InstalledFont::~InstalledFont() = default;

std::size_t InstalledFont::count_missing(const Letters& letters) const {
  return static_cast<std::size_t>(std::ranges::count_if(letters, [&](char32_t letter) {
    return stbtt_FindGlyphIndex(tables_.get(), static_cast<int>(letter)) == 0;
  }));
}

GlyphOutline InstalledFont::outline_of(char32_t letter) const {
  const double scale = stbtt_ScaleForMappingEmToPixels(tables_.get(), 1);
  int advance = 0;
  stbtt_GetCodepointHMetrics(tables_.get(), static_cast<int>(letter), &advance, nullptr);
  stbtt_vertex* vertices = nullptr;
  const int count = stbtt_GetCodepointShape(tables_.get(), static_cast<int>(letter), &vertices);
  const auto release = [&](stbtt_vertex* all) { stbtt_FreeShape(tables_.get(), all); };
  const std::unique_ptr<stbtt_vertex, decltype(release)> owner(vertices, release);
  GlyphOutline outline{.advance = advance * scale};
  for (int at = 0; at < count; ++at) {
    const stbtt_vertex& to = vertices[at];
    const stbtt_vertex& from = vertices[std::max(at - 1, 0)];
    GlyphOutline::Segment& segment = outline.segments.emplace_back();
    const auto add = [&](double x, double y) {
      segment.coordinates.insert(segment.coordinates.end(), {x * scale, y * scale});
    };
    if (to.type == STBTT_vcurve) {  // A quadratic one.
      add((from.x + 2.0 * to.cx) / 3, (from.y + 2.0 * to.cy) / 3);
      add((to.x + 2.0 * to.cx) / 3, (to.y + 2.0 * to.cy) / 3);
    } else if (to.type == STBTT_vcubic) {
      add(to.cx, to.cy);
      add(to.cx1, to.cy1);
    }
    add(to.x, to.y);
    segment.starts = to.type == STBTT_vmove;
  }
  return outline;
}

void InstalledFont::copy_to(std::span<std::uint8_t> out) const {
  SPOOL_ASSERT(out.size() >= size());
  std::ranges::copy(data_.bytes(), std::as_writable_bytes(out).begin());
  blank_missing_glyph(*tables_, out);
  disable_macintosh_map(*tables_, out);
}

void InstalledFonts::scan(const fs::path& folder, Seen& seen) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const auto stamp = os::stamp_at(entry->path());
    if (!stamp || !seen.emplace(stamp->device, stamp->inode).second) continue;
    const std::string extension = plain_font_name(entry->path().extension().string());
    if (stamp->kind == os::FileStamp::Kind::folder) {
      scan(entry->path(), seen);
    } else if (extension == "ttf" || extension == "ttc" || extension == "otf") {
      try {
        fonts_.push_back(std::make_unique<InstalledFont>(entry->path()));
      } catch (const std::runtime_error&) {
        continue;  // The other fonts still serve.
      }
    }
  }
}

const InstalledFont* InstalledFonts::best_for(const Letters& letters, FontStyle style) {
  Seen seen;
  for (const std::string& folder : std::exchange(folders_, {})) scan(folder, seen);

  const auto distance = [&](const InstalledFont& font) {
    const FontStyle has = font.style();
    return std::tuple(font.count_missing(letters), has.fixed_pitch != style.fixed_pitch,
                      has.italic != style.italic, has.bold != style.bold, has.serif != style.serif,
                      rank_by_name(font.file()), font.file().native());
  };
  const InstalledFont* best = nullptr;
  decltype(distance(*best)) least;
  for (const auto& font : fonts_) {
    auto own = distance(*font);
    if (std::get<0>(own) == letters.size() || (best != nullptr && own >= least)) continue;
    best = font.get();
    least = std::move(own);
  }
  return best;
}

}  // namespace spool::worker
