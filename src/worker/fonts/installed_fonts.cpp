// stb_truetype reads the fonts. fontconfig would choose as well, but loading it and the six
// libraries that it needs would slow the start of every worker, and the sandbox lets no code be
// loaded later.

#include "worker/fonts/installed_fonts.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <initializer_list>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "base/assert.hpp"
#include "base/text.hpp"
#include "os/input_file.hpp"
#include "worker/fonts/font_families.hpp"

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

// The first of these entries that the font has.
std::string english_name(const stbtt_fontinfo& font, std::initializer_list<int> name_ids) {
  for (const int name_id : name_ids) {
    int size = 0;
    const char* name =
        stbtt_GetFontNameString(&font, &size, STBTT_PLATFORM_ID_MICROSOFT, STBTT_MS_EID_UNICODE_BMP,
                                STBTT_MS_LANG_ENGLISH, name_id);
    // It is UTF-16, whose zero bytes plain_font_name() drops.
    if (name != nullptr) return plain_font_name({name, static_cast<std::size_t>(size)});
  }
  return {};
}

// 0 if the font has no such table, or the file ends before that byte.
unsigned byte_of_table(const stbtt_fontinfo& font, std::span<const std::byte> file,
                       const char* table, std::size_t offset) {
  const std::size_t start =
      stbtt__find_table(font.data, static_cast<stbtt_uint32>(font.fontstart), table);
  return start != 0 && start + offset < file.size()
             ? std::to_integer<unsigned>(file[start + offset])
             : 0;
}

// Free fonts tell their kind by their names, and those of Windows only by their tables.
FontStyle style_in_tables(const stbtt_fontinfo& font, std::span<const std::byte> file) {
  const auto byte = [&](const char* table, std::size_t at) {
    return byte_of_table(font, file, table, at);
  };
  constexpr std::size_t panose = 32;  // Its bytes are the kind, serifs, weight and proportion.
  const bool is_text = byte("OS/2", panose) == 2;
  const bool has_serifs =
      is_text && byte("OS/2", panose + 1) >= 2 && byte("OS/2", panose + 1) <= 10;
  const bool is_fixed = byte("post", 15) != 0 || (is_text && byte("OS/2", panose + 3) == 9);
  const unsigned style_bits = byte("head", 45);  // The low byte of macStyle.
  // Unlike the typographic family, the plain one tells Arial from Arial Narrow.
  const std::string family = english_name(font, {1});
  const auto named = [&](const char* word) { return family.find(word) != std::string::npos; };
  // All ideographs have one width, and their fonts seldom fill in PANOSE's serifs.
  const bool has_ideographs = stbtt_FindGlyphIndex(&font, U'一') != 0;
  const bool is_ming = named("simsun") || named("mingliu") || named("mincho") || named("batang");
  return {.bold = (style_bits & 1U) != 0,
          .italic = (style_bits & 2U) != 0,
          .serif = (named("serif") || has_serifs || is_ming) && !named("sans"),
          .fixed_pitch = named("mono") || (is_fixed && !has_ideographs),
          .family = family_key(family)};
}

// Files that do not embed their fonts mostly ask for Arial, Times New Roman or Courier New.
// Liberation has their widths, and the condensed DejaVu fonts come close. Within a family, the
// shortest name is that of its plain member, as against a light or a narrow one.
std::pair<std::ptrdiff_t, std::size_t> rank_by_name(const InstalledFont& font) {
  constexpr std::array preferred{"liberation", "dejavusanscondensed", "dejavuserifcondensed",
                                 "dejavu", "noto"};
  const std::string name = plain_font_name(font.file().stem().string());
  const std::string& family = font.style().family;
  if (family == "arial" || family == "timesnewroman" || family == "couriernew") {
    return {-1, name.size()};
  }
  const auto* found =
      std::ranges::find_if(preferred, [&](const char* start) { return name.starts_with(start); });
  return {found - preferred.begin(), name.size()};
}

auto distance_of(const InstalledFont& font, const FontStyle& style) {
  const FontStyle& has = font.style();
  return std::tuple(style.family.empty() || has.family != style.family,
                    has.fixed_pitch != style.fixed_pitch, has.italic != style.italic,
                    has.bold != style.bold, has.serif != style.serif, rank_by_name(font),
                    font.file().native());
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
  // As FreeType, and so PDFium, has it: the typographic family, or else the plain one.
  family_ = english_name(*tables_, {16, 1});
  style_ = style_in_tables(*tables_, data_.bytes());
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

void InstalledFonts::scan_all() {
  Seen seen;
  for (const std::string& folder : std::exchange(folders_, {})) scan(folder, seen);
}

const InstalledFont* InstalledFonts::of_family(const FontStyle& style) {
  scan_all();
  const InstalledFont* best = nullptr;
  for (const auto& font : fonts_) {
    if (style.family.empty() || font->style().family != style.family) continue;
    if (best == nullptr || distance_of(*font, style) < distance_of(*best, style)) best = font.get();
  }
  return best;
}

const InstalledFont* InstalledFonts::best_for(const Letters& letters, const FontStyle& style) {
  scan_all();
  const auto distance = [&](const InstalledFont& font) {
    return std::pair(font.count_missing(letters), distance_of(font, style));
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
