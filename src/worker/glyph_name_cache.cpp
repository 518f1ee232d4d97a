#include "worker/glyph_name_cache.hpp"

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "os/shared_library.hpp"

namespace spool::worker {
namespace {

struct NameHash : std::hash<std::string_view> {
  using is_transparent = void;
};
using GlyphsByName = std::unordered_map<std::string, unsigned, NameHash, std::equal_to<>>;

// An answer depends only on the face and the name, so no file can change what another is told.
struct GlyphNameCache {
  unsigned (*get_name_index)(void* face, const char* name) = nullptr;
  int (*done_face)(void* face) = nullptr;
  std::unordered_map<void*, GlyphsByName> faces{};

  unsigned index_of(void* face, const char* name) {
    constexpr std::size_t most_names = 1024;  // For a face. The standard encodings have under 400.
    constexpr std::size_t longest_name = 32;  // In bytes.
    const std::string_view key = name == nullptr ? "" : name;
    if (key.empty() || key.size() > longest_name) return get_name_index(face, name);
    GlyphsByName& known = faces[face];
    if (const auto found = known.find(key); found != known.end()) return found->second;
    if (known.size() == most_names) known.clear();
    return known.emplace(key, get_name_index(face, name)).first->second;
  }
};

GlyphNameCache glyph_name_cache;

}  // namespace

void prepare_glyph_name_cache(const std::filesystem::path& pdfium_library) {
  const os::SharedLibrary library(pdfium_library);
  const auto bind = [&]<class Call>(Call& call, const char* name) {
    call = reinterpret_cast<Call>(library.find(name));
  };
  bind(glyph_name_cache.get_name_index, "FT_Get_Name_Index");
  bind(glyph_name_cache.done_face, "FT_Done_Face");
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" unsigned FT_Get_Name_Index(void* face, const char* name) {
  return glyph_name_cache.index_of(face, name);
}

// Another face may get the same address.
extern "C" int FT_Done_Face(void* face) {
  glyph_name_cache.faces.erase(face);
  return glyph_name_cache.done_face(face);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace spool::worker
