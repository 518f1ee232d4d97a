#include "worker/objects/damage.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "image/damage/codecs.hpp"
#include "image/damage/jpeg.hpp"
#include "worker/file/resource_names.hpp"
#include "worker/objects/streams.hpp"

namespace spool::worker::objects {
namespace {

constexpr std::size_t largest_content = std::size_t{128} << 20U;  // In bytes.
constexpr std::size_t largest_bare_font = std::size_t{1} << 20U;
constexpr std::size_t shortest_hole_in_font = 1024;  // Some end in 512 zero bytes.
constexpr int deepest_resource = 64;

// The entries that bear on how a font, an image, a pattern or a graphics state comes out.
constexpr std::array<std::string_view, 19> needed_keys{
    "/CIDToGIDMap", "/ColorSpace", "/DecodeParms",    "/DescendantFonts",
    "/Encoding",    "/FontFile",   "/FontDescriptor", "/FontFile2",
    "/FontFile3",   "/Function",   "/Functions",      "/JBIG2Globals",
    "/G",           "/Mask",       "/SMask",          "/Shading",
    "/Widths",      "/W",          "/CharProcs"};

const char* dictionary_of(ResourceName::Kind kind) {
  constexpr std::array names{"/Font",    "/XObject",   "/Pattern",
                             "/Shading", "/ExtGState", "/ColorSpace"};
  return names.at(static_cast<std::size_t>(kind));
}

// What is left of a stream when all after its dictionary is gone.
bool has_lost_its_data(Object object) {
  return object.isDictionary() && !entry(object, "/Length").isNull();
}

bool has_damaged_pixels(const Decoded& image) {
  const auto bytes = image.data.bytes();
  if (image.codec == "/DCTDecode") return image::is_damaged_jpeg(bytes);
  if (image.codec == "/JPXDecode") return image::is_damaged_jpeg_2000(bytes);
  // In zero bytes. The codes of faxes and JBIG2 never give as many in a row.
  constexpr std::size_t shortest_hole = 256;
  if (image.codec == "/JBIG2Decode" && image::is_damaged_jbig2(bytes)) return true;
  return !image.codec.empty() && image::has_hole(bytes, shortest_hole);
}

}  // namespace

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
    std::vector<Object> streams;
    for (auto& [key, value] : page.getDictAsMap()) {
      if (key != "/Contents") continue;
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
    Object shown = entry(entry(annotation, "/AP"), "/N");
    if (shown.isDictionary()) shown = entry(shown, name_of(entry(annotation, "/AS")));
    if (shown.isStream()) {
      if (is_new(shown)) form(shown, page_resources_, 0);
    } else if (shown.isIndirect()) {
      report(parser_.is_lost(shown));
    }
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
    for (const ResourceName& name : survey.names) resource(name, resources, depth);
  }

  void resource(const ResourceName& name, const Object& resources, int depth) {
    using enum ResourceName::Kind;
    const ResourceName::Kind kind = name.kind;
    if (!needs_.picture && (kind == shading || kind == state || kind == colour_space)) return;
    Object all = entry(resources, dictionary_of(kind));
    if (!all.isDictionary()) all = entry(page_resources_, dictionary_of(kind));
    Object found = entry(all, name.key());
    if (found.isNull()) {
      // Device colours need no entry, and a field's font may be left to the viewer.
      const bool optional =
          kind == state || kind == colour_space || (kind == font && in_annotation_);
      return report(!optional || (found.isIndirect() && parser_.is_lost(found)) ||
                    (all.isIndirect() && parser_.is_lost(all)));
    }
    if (kind != font || !found.isIndirect()) return visit(found, resources, depth);
    const auto [known, unseen] =
        check_.damaged_fonts_.try_emplace({found.getObjGen(), needs_.text});
    if (unseen) {
      // A walk of its own, so that the verdict holds for other pages too.
      Walk apart(check_, needs_);
      apart.visit(found, resources, depth);
      known->second = apart.damage_.found;
    }
    report(known->second);
  }

  bool is_new(Object object) {
    return !object.isIndirect() || visited_.insert(object.getObjGen()).second;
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
        return form(object, resources, depth);
      }
      data(object);
      object = object.getDict();
    }
    if (!object.isDictionary()) return;
    for (auto& [key, value] : object.getDictAsMap()) {
      if (key == "/ToUnicode" ? !needs_.text : std::ranges::count(needed_keys, key) == 0) continue;
      if (key == "/CharProcs" && value.isDictionary()) {
        for (const auto& glyph : value.getDictAsMap()) visit(glyph.second, resources, depth + 1);
      } else {
        visit(value, resources, depth + 1);
      }
    }
  }

  void data(Object stream) {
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

Damage DamageCheck::check(int index, const Needs& needs) { return Walk(*this, needs).page(index); }

}  // namespace spool::worker::objects
