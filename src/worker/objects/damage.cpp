#include "worker/objects/damage.hpp"

#include <algorithm>
#include <array>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "image/damage/codecs.hpp"
#include "image/damage/jpeg.hpp"
#include "worker/file/resource_names.hpp"
#include "worker/file/tokens.hpp"
#include "worker/objects/streams.hpp"

namespace spool::worker::objects {
namespace {

using namespace std::string_literals;

constexpr std::size_t largest_content = std::size_t{128} << 20U;  // In bytes.
constexpr std::size_t largest_bare_font = std::size_t{1} << 20U;
constexpr std::size_t shortest_hole_in_font = 1024;  // Some end in 512 zero bytes.
constexpr int deepest_resource = 64;

// The entries that bear on how a font, an image, a form, a pattern or a graphics state comes out.
// clang-format off
constexpr auto needed_keys = std::to_array<std::string_view>({
    "/BBox", "/Background", "/BitsPerComponent", "/BitsPerCoordinate", "/BitsPerFlag",
    "/BitsPerSample", "/Bounds", "/C0", "/C1", "/CIDToGIDMap", "/CharProcs", "/ColorSpace",
    "/Coords", "/DW", "/Decode", "/DecodeParms", "/DescendantFonts", "/Differences", "/Domain",
    "/Encode", "/Encoding", "/Extend", "/Filter", "/FirstChar", "/FontDescriptor", "/FontFile",
    "/FontFile2", "/FontFile3", "/FontMatrix", "/Function", "/Functions", "/G", "/Group", "/Height",
    "/JBIG2Globals", "/Mask", "/Matrix", "/Range", "/SMask", "/Shading", "/Size", "/TR", "/TR2",
    "/W", "/W2", "/Width", "/Widths", "/XStep", "/YStep"});
// clang-format on
static_assert(std::is_sorted(needed_keys.begin(), needed_keys.end()));

// Unlike entry(), this tells a key with a lost value from no key.
std::optional<Object> stated_entry(Object dictionary, const std::string& key) {
  if (!dictionary.isDictionary()) return std::nullopt;
  const auto all = dictionary.getDictAsMap();
  const auto found = all.find(key);
  return found == all.end() ? std::nullopt : std::optional(found->second);
}

// These two take Parser::glance_at(), and spare qpdf most of what a page names.
bool has_written_entry(std::string_view text, std::string_view key, std::string_view value) {
  Tokenizer tokenizer(text);
  int depth = 0;
  for (Token token; (token = tokenizer.next()).type != Token::Type::end;) {
    if (token.type == Token::Type::other)
      depth += (token.value == "<<" ? 1 : 0) - (token.value == ">>" ? 1 : 0);
    if (depth == 1 && token.value == key) return tokenizer.next().value == value;
  }
  return false;
}

bool is_written_as_numbers(std::string_view text) {
  int depth = 0;
  for (const char c : text) {
    depth += (c == '[' ? 1 : 0) - (c == ']' ? 1 : 0);
    if (!is_part_of_number(c) && c != '[' && c != ']' && class_of(c) != ByteClass::space)
      return false;
  }
  return depth == 0 && text.find('[') != text.npos;
}

const char* dictionary_of(ResourceName::Kind kind) {
  constexpr std::array names{"/Font",    "/XObject",   "/Pattern",
                             "/Shading", "/ExtGState", "/ColorSpace"};
  return names.at(static_cast<std::size_t>(kind));
}

// What is left of a stream when all after its dictionary is gone.
bool has_lost_its_data(Object object) {
  return object.isDictionary() && !entry(object, "/Length").isNull();
}

}  // namespace

bool has_damaged_pixels(const Decoded& image) {
  const auto bytes = image.data.bytes();
  if (image.codec == "/DCTDecode") return image::is_damaged_jpeg(bytes);
  if (image.codec == "/JPXDecode") return image::is_damaged_jpeg_2000(bytes);
  // In zero bytes. The codes of faxes and JBIG2 never give as many in a row.
  constexpr std::size_t shortest_hole = 256;
  if (image.codec == "/JBIG2Decode" && image::is_damaged_jbig2(bytes)) return true;
  return !image.codec.empty() && image::has_hole(bytes, shortest_hole);
}

// One page's objects. It goes on after a find, since JPEGs further on may need mending.
class DamageCheck::Walk {
 public:
  Walk(DamageCheck& check, const Needs& needs)
      : check_(check), parser_(check.parser_), needs_(needs) {}

  Damage page(int index) {
    Object page = parser_.page(index);
    report(parser_.is_displaced(index));
    if (!page.isDictionary()) return damage_;
    report(parser_.is_garbled(page.getObjGen()));
    page_resources_ = inherited_entry(page, "/Resources");
    report(parser_.is_garbled(page_resources_.getObjGen()));
    std::vector<Object> streams;
    for (auto& [key, value] : page.getDictAsMap()) {
      if (key == "/MediaBox" || key == "/CropBox" || key == "/Rotate") visit(value, value, 0);
      if (key != "/Contents") continue;
      report(value.isArray() && parser_.is_garbled(value.getObjGen()));
      streams = value.isArray() ? value.getArrayAsVector() : std::vector{value};
    }
    content(streams, page_resources_, 0);
    in_annotation_ = true;
    Object annotations = needs_.annotations.empty() ? Object::newNull() : entry(page, "/Annots");
    for (const int place : needs_.annotations) {
      if (annotations.isArray() && place < annotations.getArrayNItems()) {
        appearance(annotations.getArrayItem(place));
      }
    }
    return damage_;
  }

 private:
  void report(bool damaged) { damage_.found = damage_.found || damaged; }

  void appearance(const Object& annotation) {
    std::optional<Object> shown = annotation;
    for (const std::string& key : {"/AP"s, "/N"s, name_of(entry(annotation, "/AS"))}) {
      shown = stated_entry(*shown, key);
      if (!shown) return;
      report(parser_.is_lost(*shown));
      if (shown->isStream()) break;
    }
    if (shown->isStream() && is_new(*shown)) form(*shown, page_resources_, 0);
  }

  void form(const Object& stream, const Object& outer, int depth) {
    Object own = entry(stream, "/Resources");
    content({stream}, own.isDictionary() ? own : outer, depth + 1);
  }

  void content(const std::vector<Object>& streams, const Object& resources, int depth) {
    Decoded all{.checksummed = true};
    for (Object stream : streams) {
      if (!stream.isStream()) {
        report(parser_.is_lost(stream) || has_lost_its_data(stream));
        continue;
      }
      if (all.data.size() >= largest_content) return;
      Decoded part = decode(stream, largest_content - all.data.size());
      report(part.state == Decoded::State::damaged || parser_.is_garbled(stream.getObjGen()));
      if (part.state != Decoded::State::whole || !part.codec.empty()) return;
      report(part.shortened && !part.checksummed);
      part.data.resize(part.text().find_last_not_of(white_space) + 1);
      if (part.data.size() == 0) continue;
      all.checksummed = all.checksummed && part.checksummed;
      if (all.data.size() == 0) {
        all.data = std::move(part.data);
      } else {
        all.data.append("\n", 1);
        all.data.append(part.data.data(), part.data.size());
      }
    }
    *all.data.room(1) = 0;
    const ContentSurvey survey = survey_content(all.text(), !all.checksummed);
    report(survey.has_noise);
    std::optional<std::set<std::string>> shown;
    for (const ResourceName& name : survey.names) {
      const bool before = damage_.found;
      resource(name, resources, depth);
      if (before || !damage_.found || name.kind != ResourceName::Kind::font) continue;
      if (!shown) shown = fonts_that_show(all.text());
      damage_.found = shown->contains(name.key());
    }
  }

  void resource(const ResourceName& name, const Object& resources, int depth) {
    using enum ResourceName::Kind;
    const ResourceName::Kind kind = name.kind;
    if (!needs_.picture && (kind == shading || kind == state || kind == colour_space)) return;
    Object all = entry(resources, dictionary_of(kind));
    if (!all.isDictionary()) all = entry(page_resources_, dictionary_of(kind));
    if (all.isIndirect() && is_new(all)) report(parser_.is_garbled(all.getObjGen()));
    Object found = entry(all, name.key());
    if (!needs_.picture && kind != font) {
      const std::string text = parser_.glance_at(found.getObjGen());
      // An image, or a pattern that is a shading.
      if (kind == xobject ? has_written_entry(text, "/Subtype", "/Image")
                          : has_written_entry(text, "/PatternType", "2"))
        return;
    }
    if (found.isNull()) {
      // Device colours need no entry, and a field's font may be left to the viewer.
      const bool optional =
          kind == state || kind == colour_space || (kind == font && in_annotation_);
      return report(!optional || (found.isIndirect() && parser_.is_lost(found)) ||
                    (all.isIndirect() && parser_.is_lost(all)));
    }
    if (kind != font || !found.isIndirect()) return visit(found, resources, depth);
    const auto [known, unseen] =
        check_.damaged_fonts_.try_emplace({found.getObjGen(), needs_.picture, needs_.text});
    if (unseen) {
      // A walk of its own, so that the verdict holds for other pages too.
      Walk apart(check_, needs_);
      apart.visit(found, resources, depth);
      known->second = apart.damage_.found;
    }
    report(known->second);
  }

  bool is_new(const Object& object) {
    return object.getObjectID() == 0 || visited_.insert(object.getObjGen()).second;
  }

  void visit(Object object, const Object& resources, int depth) {
    report(parser_.is_lost(object));
    if (object.isScalar() || depth > deepest_resource || !is_new(object)) return;
    const std::string subtype = name_of(entry(object, "/Subtype"));
    if (subtype == "/Image" && !needs_.picture) return;
    report(parser_.is_garbled(object.getObjGen()) || has_lost_its_data(object));
    if (object.isArray()) {
      for (const Object& item : object.getArrayAsVector()) visit(item, resources, depth + 1);
      return;
    }
    if (object.isStream()) {
      if (subtype == "/Form" || integer_of(entry(object, "/PatternType")) == 1) {
        form(object, resources, depth);
      } else {
        data(object);
      }
      object = object.getDict();
    }
    if (!object.isDictionary()) return;
    for (auto& [key, value] : object.getDictAsMap()) {
      if (!is_needed(key, value)) continue;
      if (key == "/CharProcs" && value.isDictionary()) {
        glyphs(value, entry(object, "/Resources"), depth + 1);
      } else {
        visit(value, resources, depth + 1);
      }
    }
  }

  // A font without resources borrows the page's, which need hold only those of the glyphs it shows.
  void glyphs(Object procedures, const Object& resources, int depth) {
    const bool borrows = entry(resources, "/XObject").isNull();
    for (const auto& [name, glyph] : procedures.getDictAsMap()) {
      if (borrows) {
        visit(glyph, resources, depth);
      } else if (is_new(glyph)) {
        content({glyph}, resources, depth);
      }
    }
  }

  bool is_needed(const std::string& key, const Object& value) {
    if (key == "/ToUnicode") return needs_.text;
    if (key == "/Group" || key == "/Shading") return needs_.picture;
    if ((key == "/Widths" || key == "/W") &&
        is_written_as_numbers(parser_.glance_at(value.getObjGen()))) {
      return false;
    }
    return std::binary_search(needed_keys.begin(), needed_keys.end(), key);
  }

  void data(const Object& stream) {
    const auto [known, unseen] = check_.streams_.try_emplace(stream.getObjGen(), Verdict::sound);
    if (unseen) known->second = judge(stream);
    report(known->second == Verdict::damaged);
    if (known->second == Verdict::needs_height) damage_.jpegs_to_mend.insert(known->first);
  }

  static Verdict judge(const Object& stream) {
    // Other data without a filter is not worth reading, since any bytes may be right.
    const bool bare_font = entry(stream, "/Filter").isNull() && !entry(stream, "/Length1").isNull();
    const Decoded decoded = decode(stream, bare_font ? largest_bare_font : 0);
    // Most of a Type 1 font is encrypted, and so has no runs of zeros.
    if (bare_font && integer_of(entry(stream, "/Length2")) > 0 &&
        image::has_hole(decoded.data.bytes(), shortest_hole_in_font)) {
      return Verdict::damaged;
    }
    if (decoded.state == Decoded::State::unknown) return Verdict::sound;
    if (decoded.state == Decoded::State::damaged) return Verdict::damaged;
    const bool mended =
        decoded.codec == "/DCTDecode" &&
        image::mend_jpeg_height({decoded.data.data(), decoded.data.size()},
                                static_cast<std::size_t>(integer_of(entry(stream, "/Height"))));
    if ((decoded.shortened && !decoded.checksummed) || has_damaged_pixels(decoded))
      return Verdict::damaged;
    return mended ? Verdict::needs_height : Verdict::sound;
  }

  DamageCheck& check_;
  Parser& parser_;
  const Needs& needs_;
  Object page_resources_ = Object::newNull();
  bool in_annotation_ = false;
  std::set<ObjectId> visited_;
  Damage damage_;
};

Damage DamageCheck::check(int index, const Needs& needs) {
  try {
    return Walk(*this, needs).page(index);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
    return {.found = true};  // qpdf throws only at objects that make no sense.
  }
}

}  // namespace spool::worker::objects
