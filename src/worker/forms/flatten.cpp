#include "worker/forms/flatten.hpp"

#include <algorithm>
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

constexpr std::int64_t printed_flag = 4;  // Bits of /F.
constexpr std::int64_t read_only_and_locked_flags = 64 | 128;

bool has_flag(const Object& widget, std::int64_t flag) {
  return (objects::integer_of(entry(widget, "/F")) & flag) != 0;
}

bool is_printed(const Object& widget) {
  return has_flag(widget, printed_flag) && !has_flag(widget, pdfium::annotation_flag_hidden);
}

bool is_on_screen(const Object& widget) {
  return !has_flag(widget, pdfium::annotation_flag_hidden | pdfium::annotation_flag_no_view);
}

Object shown_appearance(const Object& widget) {
  Object look = entry(entry(widget, "/AP"), "/N");
  return look.isDictionary() ? entry(look, name_of(entry(widget, "/AS"))) : look;
}

Object::Rectangle area_of(const Object& annotation) {
  Object place = entry(annotation, "/Rect");
  return place.isRectangle() ? QPDFMatrix().transformRectangle(place.getArrayAsRectangle())
                             : Object::Rectangle();
}

// The filled shapes among a page's annotations. They would hide what moves into its content.
class FilledShapes {
 public:
  void add(const Object& annotation) {
    constexpr std::size_t most = 256;  // It bounds the time for each widget.
    if (areas_.size() < most && is_on_screen(annotation) &&
        !as_list(entry(annotation, "/IC")).empty()) {
      areas_.push_back(area_of(annotation));
    }
  }

  bool meets(const Object& widget) const {
    const Object::Rectangle own = area_of(widget);
    return std::ranges::any_of(areas_, [&](const Object::Rectangle& area) {
      return own.llx < area.urx && area.llx < own.urx && own.lly < area.ury && area.lly < own.ury;
    });
  }

 private:
  std::vector<Object::Rectangle> areas_;
};

// What the pages share.
struct Flattening {
  Revision& revision;
  Object form;
  int last_name = 0;
  Object empty_square = Object::newNull();  // A form XObject, once one is needed.
};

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
  PageFlattener(Flattening& all, const Object& page)
      : all_(all), revision_(all.revision), page_(page) {}

  // A page's content shows on both screen and paper. For only one of them, it takes an annotation.
  void add_stamp(const Object& widget, std::vector<Object>& annotations) {
    Object look = shown_appearance(widget);
    if (!look.isStream() && !look.isOperator()) return;
    const std::int64_t flags =
        objects::integer_of(entry(widget, "/F")) | read_only_and_locked_flags;
    Object stamp =
        Object::newDictionary({{"/Type", Object::newName("/Annot")},
                               {"/Subtype", Object::newName("/Stamp")},
                               {"/F", Object::newInteger(flags)},
                               {"/AP", Object::newDictionary({{"/N", as_form_object(look)}})}});
    for (const char* key : {"/Rect", "/OC"}) {
      if (Object value = entry(widget, key); !value.isNull()) stamp.replaceKey(key, value);
    }
    annotations.push_back(revision_.add(stamp));
  }

  // The mark /PrintField lets the page's text have a value beside its label, and a box's state.
  void draw(const Object& widget, bool is_box) {
    const Object::Rectangle to = area_of(widget);
    if (to.urx <= to.llx || to.ury <= to.lly) return;
    Object layer = entry(widget, "/OC");
    if (layer.isDictionary()) out_.content += "/OC " + add_resource("/Properties", layer) + " BDC ";
    if (is_box) {
      const std::string state = name_of(entry(widget, "/AS"));
      const bool ticked = !state.empty() && state == field_of(widget).widgets.front().on_state;
      out_.content += ticked ? "/PrintField<</Ticked 1>>BDC q " : "/PrintField<</Ticked 0>>BDC q ";
      out_.add({to.urx - to.llx, 0, 0, to.ury - to.lly, to.llx, to.lly}, "cm");
      out_.content += empty_square() + " Do Q\n";
    } else {
      out_.content += "/PrintField BMC\n";
    }
    draw_appearance(shown_appearance(widget), to);
    out_.content += layer.isDictionary() ? "EMC EMC\n" : "EMC\n";
  }

  void finish() {
    if (out_.content.empty()) return;
    const auto [before, after] = brackets_for(page_);
    std::vector<Object> parts = as_list(entry(page_, "/Contents"));
    parts.insert(parts.begin(), revision_.add_stream(Object::newDictionary(), before));
    parts.push_back(revision_.add_stream(Object::newDictionary(), after + out_.content));
    revision_.set(page_, "/Contents", Object::newArray(parts));
  }

 private:
  void draw_appearance(Object look, const Object::Rectangle& to) {
    const Object keys = revision_.resolved(look);
    Object box = entry(keys, "/BBox");
    if ((!look.isStream() && !look.isOperator()) || !box.isRectangle()) return;

    // The box, as the appearance's own matrix leaves it, is fitted to the widget.
    Object turn = entry(keys, "/Matrix");
    const QPDFMatrix matrix = turn.isMatrix() ? QPDFMatrix(turn.getArrayAsMatrix()) : QPDFMatrix();
    const Object::Rectangle from = matrix.transformRectangle(box.getArrayAsRectangle());
    if (from.urx <= from.llx || from.ury <= from.lly) return;
    const double across = (to.urx - to.llx) / (from.urx - from.llx);
    const double up = (to.ury - to.lly) / (from.ury - from.lly);
    out_.content += "q ";
    out_.add({across, 0, 0, up, to.llx - from.llx * across, to.lly - from.lly * up}, "cm");
    out_.content += add_resource("/XObject", as_form_object(look)) + " Do Q\n";
  }

  const std::string& empty_square() {
    if (all_.empty_square.isNull()) {
      all_.empty_square =
          revision_.add_stream(Object::parse("<</Subtype/Form/BBox[0 0 1 1]/Resources<<>>>>"), "");
    }
    if (square_name_.empty()) square_name_ = add_resource("/XObject", all_.empty_square);
    return square_name_;
  }

  // Pages may share their resources, which a copy for each would multiply. So they are added to.
  std::string add_resource(const std::string& kind, const Object& value) {
    constexpr int deepest = 64;  // The parents may form a loop.
    Object holder = page_;
    for (int depth = 0; depth < deepest && holder.isDictionary(); ++depth) {
      if (!entry(holder, "/Resources").isNull()) break;
      holder = entry(holder, "/Parent");
    }
    if (!holder.isIndirect() || !entry(holder, "/Resources").isDictionary()) holder = page_;
    Object all = holder;
    for (const std::string& key : {std::string("/Resources"), kind}) {
      if (!entry(all, key).isDictionary()) revision_.set(all, key, Object::newDictionary());
      all = entry(all, key);
      if (all.isIndirect()) holder = all;
    }
    std::string name;
    do {
      name = "/Field" + std::to_string(++all_.last_name);
    } while (all.hasKey(name));
    revision_.set(all, name, value);
    revision_.rewrite(holder);
    return name;
  }

  // Viewers let an appearance do without its type, and take its fonts from the form, or their own.
  Object as_form_object(Object look) {
    std::optional<std::string> operators =
        look.isStream() ? objects::data_of(look, longest_operators) : std::nullopt;
    if (!operators) return look;
    Object resources = entry(look, "/Resources");
    const bool has_resources = resources.isDictionary();
    if (!has_resources) resources = entry(all_.form, "/DR");
    std::set<std::string> missing;
    std::string name;
    for_each_token(*operators, [&](const Token& token) {
      if (token.type == Token::Type::name) name = token.value;
      if (token.type == Token::Type::word && token.value == "Tf" && !name.empty() &&
          entry(entry(resources, "/Font"), name).isNull()) {
        missing.insert(name);
      }
    });
    if (has_resources && missing.empty() && name_of(entry(look, "/Subtype")) == "/Form")
      return look;
    if (!missing.empty()) {
      Object fonts = copy_of(entry(resources, "/Font"));
      for (const std::string& font : missing) fonts.replaceKey(font, stand_in_for(font));
      resources = copy_of(resources);
      resources.replaceKey("/Font", fonts);
    }
    Object keys = copy_of(look.getDict());
    for (const char* key : {"/Length", "/Filter", "/DecodeParms"}) keys.removeKey(key);
    keys.replaceKey("/Subtype", Object::newName("/Form"));
    if (resources.isDictionary()) keys.replaceKey("/Resources", resources);
    return revision_.add_stream(keys, std::move(*operators));
  }

  Object stand_in_for(const std::string& font) const {
    Object known = entry(entry(entry(all_.form, "/DR"), "/Font"), font);
    if (known.isDictionary()) return known;
    return Object::parse(
        font.starts_with("/Za")
            ? "<</Type/Font/Subtype/Type1/BaseFont/ZapfDingbats>>"
            : "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>");
  }

  Flattening& all_;
  Revision& revision_;
  Object page_;
  std::string square_name_;
  appearances::Appearance out_;
};

// Leaves in the list only the signed fields, and the branches that lead to them.
std::vector<Object> signed_among(const Object& list, Revision& revision,
                                 std::set<objects::ObjectId>& seen, int depth) {
  constexpr int deepest = 64;
  std::vector<Object> kept;
  if (list.getObjectID() != 0 && Object(list).isArray() && !seen.insert(list.getObjGen()).second)
    return kept;
  for (Object& node : as_list(list)) {
    if (depth == deepest || (node.isIndirect() && !seen.insert(node.getObjGen()).second)) continue;
    if (!is_signed(node)) {
      const std::vector<Object> kids =
          signed_among(entry(node, "/Kids"), revision, seen, depth + 1);
      if (kids.empty()) {
        revision.leave_out(node);
        continue;
      }
      revision.set(node, "/Kids", Object::newArray(kids));
    }
    kept.push_back(node);
  }
  return kept;
}

}  // namespace

bool outlasts_flattening(const Widget& widget) {
  const std::vector<double> corners = appearances::numbers_of(entry(widget.annotation, "/Rect"));
  return widget.page >= 0 && (is_on_screen(widget.annotation) || is_printed(widget.annotation)) &&
         corners.size() == 4 && corners[0] != corners[2] && corners[1] != corners[3];
}

void flatten_form(objects::Parser& parser, int page_count, Revision& revision,
                  const std::function<void()>& check_cancel) {
  const Object form = entry(parser.catalog(), "/AcroForm");
  Flattening all{revision, form};
  for (int index = 0; index < page_count; ++index) {
    check_cancel();
    Object page = parser.page(index);
    std::vector<Object> annotations;  // Those that stay.
    std::vector<Object> widgets;
    std::vector<bool> lies_on_a_shape;  // By widgets.
    FilledShapes shapes;
    for (const Object& one : as_list(entry(page, "/Annots"))) {
      if (name_of(entry(one, "/Subtype")) != "/Widget" || is_signed(one)) {
        annotations.push_back(one);
        shapes.add(one);
      } else {
        widgets.push_back(one);
        lies_on_a_shape.push_back(shapes.meets(one));
      }
    }
    if (widgets.empty()) continue;
    if (!page.isIndirect()) throw Failure(protocol::Code::damaged, "the page tree is damaged");
    // Some programs never ask for printing, and mean nothing by that.
    const bool heeds_printing = std::ranges::any_of(widgets, is_printed);
    PageFlattener flattener(all, page);
    for (std::size_t at = 0; at < widgets.size(); ++at) {
      const Object& widget = widgets[at];
      const pdf::FieldKind kind = field_of(widget).kind;
      const bool on_paper = is_printed(widget) || (is_on_screen(widget) && !heeds_printing &&
                                                   kind != pdf::FieldKind::button);
      if (on_paper && is_on_screen(widget) && !lies_on_a_shape[at]) {
        flattener.draw(widget, has_states(kind));
      } else if (on_paper || is_on_screen(widget)) {
        flattener.add_stamp(widget, annotations);
      }
      revision.leave_out(widget);
    }
    flattener.finish();
    revision.remove(page, "/Thumb");  // It may show old values.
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
