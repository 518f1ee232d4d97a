#include "worker/images/survey.hpp"

#include <algorithm>
#include <exception>
#include <map>
#include <set>
#include <string>
#include <utility>

#include <qpdf/QPDF.hh>

#include "worker/file/failure.hpp"
#include "worker/file/tokens.hpp"
#include "worker/images/excerpts.hpp"
#include "worker/objects/optional_content.hpp"
#include "worker/objects/parser.hpp"
#include "worker/objects/streams.hpp"

namespace spool::worker::images {
namespace {

using objects::entry;

// Lists the images that a page's content draws, in order, also within forms.
class ImageListing {
 public:
  struct Use {
    objects::Object stream;  // Null for an inline image.
    bool plain = false;
  };

  ImageListing(const objects::Object& catalog, const objects::Object& page, std::size_t most,
               const std::function<void()>& poll)
      : layers_(catalog),
        page_resources_(objects::inherited_entry(page, "/Resources")),
        most_(most),
        poll_(poll) {
    follow(page, page_resources_, {}, 0);
  }

  bool has_default_spaces() const {
    const objects::Object spaces = entry(page_resources_, "/ColorSpace");
    return !entry(spaces, "/DefaultGray").isNull() || !entry(spaces, "/DefaultRGB").isNull();
  }

  std::vector<Use> uses;
  bool uses_pattern = false;
  bool uses_tiling_pattern = false;
  bool may_blend = false;
  bool failed = false;

 private:
  struct State {
    bool transfer = false;
    bool hidden = false;
  };

  // PDFium turns to the page's resources only if a form's have none of this kind.
  objects::Object resource(const objects::Object& resources, const char* kind,
                           const std::string& name) const {
    objects::Object all = entry(resources, kind);
    return entry(all.isDictionary() ? all : entry(page_resources_, kind), name);
  }

  static bool has_transfer_after(const objects::Object& parameters, bool before) {
    objects::Object function = entry(parameters, "/TR2");
    if (function.isNull()) function = entry(parameters, "/TR");
    return function.isNull() ? before : !function.isName();
  }

  // A soft mask's own content may blend.
  static bool brings_blending(const objects::Object& parameters) {
    objects::Object mode = entry(parameters, "/BM");
    return (!mode.isNull() && !mode.isNameAndEquals("/Normal")) ||
           entry(parameters, "/SMask").isDictionary();
  }

  void follow(const objects::Object& owner, const objects::Object& resources, State start,
              int depth) {
    constexpr std::size_t largest_content = std::size_t{16} << 20U;  // In bytes. More never pays.
    std::optional<std::string> content = objects::content_of(owner, largest_content);
    if (!content) {
      failed = true;
      return;
    }
    // A stack each, since marked content need not nest with q and Q.
    std::vector<bool> transfer{start.transfer};
    std::vector<bool> hidden{start.hidden};
    std::string tag;   // The last but one name among the operands.
    std::string name;  // The last.
    for_each_token(*content, [&](const Token& token) {
      if (++tokens_ % 4096 == 0) poll_();
      if (failed) return;
      if (token.type == Token::Type::name) tag = std::exchange(name, token.value);
      if (token.type != Token::Type::word) return;
      const std::string_view word = token.value;
      if (word == "q") {
        transfer.push_back(transfer.back());
      } else if (word == "Q" && transfer.size() > 1) {
        transfer.pop_back();
      } else if (word == "gs") {
        const objects::Object parameters = resource(resources, "/ExtGState", name);
        transfer.back() = has_transfer_after(parameters, transfer.back());
        may_blend = may_blend || brings_blending(parameters);
      } else if (word == "BDC" || word == "BMC") {
        hidden.push_back(hidden.back() ||
                         (tag == "/OC" && !shows(resource(resources, "/Properties", name))));
      } else if (word == "EMC" && hidden.size() > 1) {
        hidden.pop_back();
      } else if ((word == "scn" || word == "SCN") && !name.empty()) {
        uses_pattern = true;
        uses_tiling_pattern |= resource(resources, "/Pattern", name).isStream();
      } else if (word == "Do") {
        invoke(resource(resources, "/XObject", name), resources, {transfer.back(), hidden.back()},
               depth);
      } else if (word == "ID") {
        add({objects::Object::newNull()});
      }
      tag.clear();
      name.clear();
    });
  }

  void invoke(objects::Object object, const objects::Object& resources, State state, int depth) {
    constexpr int deepest = 32;  // Forms may call each other in a circle.
    if (!object.isStream() || forms_without_images_.contains(object.getObjGen())) return;
    state.hidden = state.hidden || !layers_.shows(object);
    objects::Object subtype = entry(object, "/Subtype");
    if (subtype.isNameAndEquals("/Image")) return add({object, !state.transfer && !state.hidden});
    if (!subtype.isNameAndEquals("/Form")) return;
    if (depth == deepest) {
      failed = true;
      return;
    }
    const std::size_t before = uses.size();
    objects::Object own = entry(object, "/Resources");
    follow(object, own.isDictionary() ? own : resources, state, depth + 1);
    if (uses.size() == before) forms_without_images_.insert(object.getObjGen());
  }

  bool shows(const objects::Object& layer) const {
    return layers_.shows(objects::Object::newDictionary({{"/OC", layer}}));
  }

  void add(Use use) {
    if (uses.size() == most_) failed = true;  // PDFium has found fewer images.
    uses.push_back(std::move(use));
  }

  objects::OptionalContent layers_;
  objects::Object page_resources_;
  std::size_t most_;
  std::size_t tokens_ = 0;
  const std::function<void()>& poll_;
  std::set<QPDFObjGen> forms_without_images_;
};

// PDFium gives the length of an encrypted stream without its padding.
bool has_same_length(const objects::Object& stream, pdfium::Object* image) {
  objects::Object length = entry(stream, "/Length");
  return objects::Object(stream).getOwningQPDF()->isEncrypted() ||
         (length.isInteger() &&
          std::cmp_equal(length.getIntValue(),
                         pdfium::FPDFImageObj_GetImageDataRaw(image, nullptr, 0)));
}

// A soft mask, or a stencil for a /Mask. PDFium heeds a colour key even in a mask.
std::optional<Dictionary> read_mask(const objects::Object& mask, bool soft) {
  // In bytes of the file. Decoding a mask row by row still takes a copy of its data.
  constexpr int largest = 4 << 20;
  std::optional<Dictionary> keys = read_dictionary(mask);
  const std::int64_t length = objects::integer_of(entry(mask, "/Length"));
  if (!keys || keys->space != Dictionary::Space::gray || keys->stencil == soft || length <= 0 ||
      length > largest || std::min(keys->width, keys->height) < 1 ||
      std::max(keys->width, keys->height) > 65535 || !entry(mask, "/Mask").isNull()) {
    return std::nullopt;
  }
  return keys;
}

std::optional<Facts> facts_of(const objects::Object& stream, bool default_spaces,
                              Palettes& palettes) {
  std::optional<Dictionary> dictionary = read_dictionary(stream);
  objects::Object space = entry(stream, "/ColorSpace");
  // An array of one name stands for that name.
  if (!dictionary || (default_spaces && !dictionary->stencil &&
                      (!space.isArray() || space.getArrayNItems() < 2))) {
    return std::nullopt;
  }
  Facts facts{.dictionary = std::move(*dictionary), .sources = {stream.getObjGen()}};
  const bool soft = !entry(stream, "/SMask").isNull();
  if (objects::Object mask = entry(stream, soft ? "/SMask" : "/Mask"); !mask.isNull()) {
    facts.mask = read_mask(mask, soft);
    if (!facts.mask || facts.dictionary.stencil) return std::nullopt;
    facts.sources.push_back(mask.getObjGen());
    palettes.fill_in(*facts.mask, facts.sources);
  }
  palettes.fill_in(facts.dictionary, facts.sources);
  return facts;
}

}  // namespace

std::vector<std::optional<Facts>> survey_images(const objects::Object& catalog,
                                                const objects::Object& page, const Outline& outline,
                                                const std::function<void()>& poll) try {
  if (!objects::Object(page).isDictionary()) return {};
  const ImageListing listing(catalog, page, outline.images, poll);
  if (listing.failed || listing.uses.size() != outline.images) return {};
  std::map<QPDFObjGen, int> counts;
  for (const ImageListing::Use& use : listing.uses) ++counts[use.stream.getObjGen()];

  std::vector<std::optional<Facts>> all;
  Palettes palettes;
  for (const Outline::Candidate& candidate : outline.candidates) {
    poll();
    const auto& [stream, plain] = listing.uses[candidate.ordinal];
    // For a blend's backdrop PDFium may draw the earlier objects again, so all of them must be in
    // its first pass.
    const bool backdrop = listing.may_blend && candidate.ordinal < outline.under_transparency;
    std::optional<Facts>& facts = all.emplace_back(
        plain && !backdrop ? facts_of(stream, listing.has_default_spaces(), palettes)
                           : std::nullopt);
    if (!facts) continue;
    if (facts->dictionary.width != candidate.width ||
        facts->dictionary.height != candidate.height ||
        (facts->dictionary.stencil && (listing.uses_pattern || !candidate.fill)) ||
        !has_same_length(stream, outline.entries[candidate.entry].object)) {
      facts.reset();
      continue;
    }
    facts->repeated = counts[stream.getObjGen()] > 1;
    facts->maybe_in_pattern = listing.uses_tiling_pattern;
  }
  return all;
} catch (const Failure&) {
  throw;
} catch (const std::exception&) {
  return {};
}

}  // namespace spool::worker::images
