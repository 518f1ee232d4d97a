#include "worker/forms/stored_fonts.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <qpdf/QUtil.hh>

#include "worker/fonts/compact_font.hpp"
#include "worker/layout/unicode.hpp"

namespace spool::worker::forms {
namespace {

using objects::Object;

// Viewers take two subsets of one name for one font, so the tag comes from the letters.
std::string name_of_subset(const InstalledFont& font, std::u32string_view letters) {
  std::uint64_t hash = 0;
  for (const char32_t letter : letters) hash = (hash ^ letter) * 0x100000001B3;
  std::string name;
  for (; name.size() < 6; hash /= 26) name += static_cast<char>('A' + hash % 26);
  constexpr std::size_t longest_family = 40;  // In bytes. A name may have 63.
  return name + "+" + (font.family().empty() ? "font" : font.family().substr(0, longest_family)) +
         (font.style().bold ? "-Bold" : "") + (font.style().italic ? "-Italic" : "");
}

// A joined form of an Arabic letter is copied and found as that letter.
char32_t letter_as_typed(char32_t letter) {
  if (letter < 0xFB50 || letter > 0xFEFC) return letter;
  std::array<utf8proc_int32_t, 4> parts{};
  const auto count = utf8proc_decompose_char(
      static_cast<utf8proc_int32_t>(letter), parts.data(), std::ssize(parts),
      static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT), nullptr);
  if (count < 1 || count > std::ssize(parts)) return letter;
  const std::u32string typed =
      layout::composed(std::u32string(parts.begin(), parts.begin() + count));
  return typed.size() == 1 ? typed.front() : letter;
}

std::string unicode_map_for(std::u32string_view letters) {
  constexpr std::size_t longest_section = 100;  // The format's limit.
  std::string map =
      "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
      "/CIDSystemInfo <</Registry (Adobe) /Ordering (UCS) /Supplement 0>> def\n"
      "/CMapName /Adobe-Identity-UCS def /CMapType 2 def\n"
      "1 begincodespacerange <0000> <FFFF> endcodespacerange\n";
  for (std::size_t first = 0; first < letters.size(); first += longest_section) {
    const std::size_t end = std::min(first + longest_section, letters.size());
    map += std::to_string(end - first) + " beginbfchar\n";
    for (std::size_t at = first; at < end; ++at) {
      map.append("<").append(QUtil::uint_to_string_base(at + 1, 16, 4)).append("> <");
      map.append(QUtil::hex_encode(QUtil::toUTF16(letter_as_typed(letters[at])))).append(">\n");
    }
    map += "endbfchar\n";
  }
  return map + "endcmap CMapName currentdict /CMap defineresource pop end end";
}

Object embed_subset(Revision& revision, const InstalledFont& installed,
                    std::u32string_view letters) {
  std::vector<GlyphOutline> glyphs;
  std::string widths;
  for (const char32_t letter : letters) {
    glyphs.push_back(installed.outline_of(letter));
    widths += std::to_string(std::lround(glyphs.back().advance * 1000)) + " ";
  }
  const std::string name = name_of_subset(installed, letters);
  CompactFont compact = make_compact_font(name, glyphs);
  std::string box;
  for (const int edge : compact.box) box += std::to_string(edge) + " ";

  Object descriptor =
      Object::parse("<</Type/FontDescriptor/FontName/" + name + "/FontBBox[" + box +
                    "]/Flags 4/ItalicAngle 0/Ascent 880/Descent -220/CapHeight 720/StemV 80>>");
  descriptor.replaceKey(
      "/FontFile3",
      revision.add_stream(Object::parse("<</Subtype/CIDFontType0C>>"), std::move(compact.program)));
  Object descendant =
      Object::parse("<</Type/Font/Subtype/CIDFontType0/BaseFont/" + name + "/W[1[" + widths +
                    "]]/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>");
  descendant.replaceKey("/FontDescriptor", revision.add(descriptor));
  Object font =
      Object::parse("<</Type/Font/Subtype/Type0/Encoding/Identity-H/BaseFont/" + name + ">>");
  font.replaceKey("/DescendantFonts", Object::newArray({revision.add(descendant)}));
  font.replaceKey("/ToUnicode",
                  revision.add_stream(Object::newDictionary(), unicode_map_for(letters)));
  return revision.add(font);
}

}  // namespace

Object store_font(Revision& revision, const appearances::FontSet::Font& font) {
  if (font.installed != nullptr) return embed_subset(revision, *font.installed, font.letters);
  if (Object own = font.own; font.standard.empty())
    return own.isIndirect() ? own : revision.add(own);
  return revision.add(Object::parse(
      "<</Type/Font/Subtype/Type1/Encoding/WinAnsiEncoding/BaseFont/" + font.standard + ">>"));
}

}  // namespace spool::worker::forms
