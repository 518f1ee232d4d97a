#include "worker/forms/flatten.hpp"

#include <optional>
#include <set>
#include <utility>

#include <qpdf/QPDFMatrix.hh>

#include "worker/draw/appearances/appearance.hpp"
#include "worker/draw/appearances/entries.hpp"
#include "worker/file/failure.hpp"
#include "worker/file/tokens.hpp"
#include "worker/objects/streams.hpp"

namespace spool::worker::forms {
namespace {

using objects::as_list;
using objects::entry;
using objects::name_of;
using objects::Object;

constexpr std::size_t longest_operators = std::size_t{64} << 20U;  // In bytes.

bool is_signed(const Object& node) {
  return name_of(objects::inherited_entry(node, "/FT")) == "/Sig" &&
         !entry(objects::inherited_entry(node, "/V"), "/Contents").isNull();
}

Object copy_of(Object dictionary) {
  return dictionary.isDictionary() ? Object::newDictionary(dictionary.getDictAsMap())
                                   : Object::newDictionary();
}

// What must come before and after the page's content, so that it leaves the graphics state as it
// was. It may save states that it never restores, and the reverse.
std::pair<std::string, std::string> brackets_for(const Object& page) {
  std::string before = "q\n";
  std::size_t depth = 0;
  const std::string content = objects::content_of(page, longest_operators).value_or("");
  for_each_token(content, [&](const Token& token) {
    if (token.type != Token::Type::word) return;
    if (token.value == "q") ++depth;
    if (token.value == "Q" && depth == 0) {
      before += "q\n";
    } else if (token.value == "Q") {
      --depth;
    }
  });
  std::string after = "\nQ\n";
  for (; depth > 0; --depth) after += "Q\n";
  return {before, after};
}

class PageFlattener {
 public:
  PageFlattener(Revision& revision, const Object& page, const Object& form)
      : revision_(revision),
        page_(page),
        form_(form),
        resources_(copy_of(objects::inherited_entry(page, "/Resources"))) {}

  void draw(const Object& widget) {
    constexpr std::int64_t unseen =
        pdfium::annotation_flag_hidden | pdfium::annotation_flag_no_view;
    if ((objects::integer_of(entry(widget, "/F")) & unseen) != 0) return;
    Object look = entry(entry(widget, "/AP"), "/N");
    if (look.isDictionary()) look = entry(look, name_of(entry(widget, "/AS")));
    const Object keys = revision_.resolved(look);
    Object box = entry(keys, "/BBox");
    Object place = entry(widget, "/Rect");
    if ((!look.isStream() && !look.isOperator()) || !box.isRectangle() || !place.isRectangle())
      return;

    // The box, as the appearance's own matrix leaves it, is fitted to the widget.
    Object turn = entry(keys, "/Matrix");
    const QPDFMatrix matrix = turn.isMatrix() ? QPDFMatrix(turn.getArrayAsMatrix()) : QPDFMatrix();
    const Object::Rectangle from = matrix.transformRectangle(box.getArrayAsRectangle());
    const Object::Rectangle to = QPDFMatrix().transformRectangle(place.getArrayAsRectangle());
    if (from.urx <= from.llx || from.ury <= from.lly || to.urx <= to.llx || to.ury <= to.lly)
      return;
    const double across = (to.urx - to.llx) / (from.urx - from.llx);
    const double up = (to.ury - to.lly) / (from.ury - from.lly);

    Object layer = entry(widget, "/OC");
    if (layer.isDictionary()) out_.content += "/OC " + add_resource("/Properties", layer) + " BDC ";
    out_.content += "q ";
    out_.add({across, 0, 0, up, to.llx - from.llx * across, to.lly - from.lly * up}, "cm");
    out_.content += add_resource("/XObject", as_form_object(look)) + " Do Q\n";
    if (layer.isDictionary()) out_.content += "EMC\n";
  }

  void finish() {
    if (out_.content.empty()) return;
    const auto [before, after] = brackets_for(page_);
    std::vector<Object> parts = as_list(entry(page_, "/Contents"));
    parts.insert(parts.begin(), revision_.add_stream(Object::newDictionary(), before));
    parts.push_back(revision_.add_stream(Object::newDictionary(), after + out_.content));
    revision_.set(page_, "/Contents", Object::newArray(parts));
    revision_.set(page_, "/Resources", resources_);
  }

 private:
  std::string add_resource(const std::string& kind, const Object& value) {
    if (copied_.insert(kind).second) resources_.replaceKey(kind, copy_of(entry(resources_, kind)));
    Object all = resources_.getKey(kind);
    std::string name;
    do {
      name = "/Field" + std::to_string(++last_name_);
    } while (all.hasKey(name));
    all.replaceKey(name, value);
    return name;
  }

  // Viewers let an appearance do without its type, and take its fonts from the form.
  Object as_form_object(Object look) {
    if (!look.isStream()) return look;
    const bool has_resources = entry(look, "/Resources").isDictionary();
    if (has_resources && name_of(entry(look, "/Subtype")) == "/Form") return look;
    std::optional<std::string> operators = objects::data_of(look, longest_operators);
    if (!operators) return look;
    Object keys = copy_of(look.getDict());
    for (const char* key : {"/Length", "/Filter", "/DecodeParms"}) keys.removeKey(key);
    keys.replaceKey("/Subtype", Object::newName("/Form"));
    if (Object shared = entry(form_, "/DR"); !has_resources && shared.isDictionary()) {
      keys.replaceKey("/Resources", shared);
    }
    return revision_.add_stream(keys, std::move(*operators));
  }

  Revision& revision_;
  Object page_;
  Object form_;
  Object resources_;
  std::set<std::string> copied_;  // The kinds of resources that are no longer shared.
  int last_name_ = 0;
  appearances::Appearance out_;
};

// Leaves in the list only the signed fields, and the branches that lead to them.
std::vector<Object> signed_among(const Object& list, Revision& revision,
                                 std::set<objects::ObjectId>& seen, int depth) {
  constexpr int deepest = 64;
  std::vector<Object> kept;
  for (Object& node : as_list(list)) {
    if (depth == deepest || !seen.insert(node.getObjGen()).second) continue;
    if (!is_signed(node)) {
      const std::vector<Object> kids =
          signed_among(entry(node, "/Kids"), revision, seen, depth + 1);
      if (kids.empty()) continue;
      revision.set(node, "/Kids", Object::newArray(kids));
    }
    kept.push_back(node);
  }
  return kept;
}

}  // namespace

void flatten_form(objects::Parser& parser, int page_count, Revision& revision,
                  const std::function<void()>& check_cancel) {
  const Object form = entry(parser.catalog(), "/AcroForm");
  for (int index = 0; index < page_count; ++index) {
    check_cancel();
    Object page = parser.page(index);
    std::vector<Object> annotations;  // Those that stay.
    std::vector<Object> widgets;
    for (const Object& one : as_list(entry(page, "/Annots"))) {
      const bool stays = name_of(entry(one, "/Subtype")) != "/Widget" || is_signed(one);
      (stays ? annotations : widgets).push_back(one);
    }
    if (widgets.empty()) continue;
    if (!page.isIndirect()) throw Failure(protocol::Code::damaged, "the page tree is damaged");
    PageFlattener flattener(revision, page, form);
    for (const Object& widget : widgets) flattener.draw(widget);
    flattener.finish();
    revision.set(page, "/Annots",
                 annotations.empty() ? Object::newNull() : Object::newArray(annotations));
  }
  std::set<objects::ObjectId> seen;
  const std::vector<Object> kept = signed_among(entry(form, "/Fields"), revision, seen, 0);
  if (kept.empty()) return revision.remove(parser.catalog(), "/AcroForm");
  revision.set_within(parser.catalog(), "/AcroForm", "/Fields", Object::newArray(kept));
  revision.set_within(parser.catalog(), "/AcroForm", "/CO", Object::newNull());
}

}  // namespace spool::worker::forms
