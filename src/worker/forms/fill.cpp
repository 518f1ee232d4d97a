#include "worker/forms/fill.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "worker/file/failure.hpp"
#include "worker/forms/field_tree.hpp"
#include "worker/forms/field_writer.hpp"
#include "worker/forms/flatten.hpp"
#include "worker/pdfium/fields.hpp"

namespace spool::worker {
namespace {

using objects::entry;
using objects::Object;

bool has_no_number(const forms::Field& field) {
  return std::ranges::any_of(field.widgets, [](const forms::Widget& widget) {
    return widget.annotation.getObjectID() == 0 || widget.field.getObjectID() == 0;
  });
}

// Against the standard, a field may be written out in the list that has it. `holder` is the nearest
// object with a number.
void rewrite_holders(forms::Revision& revision, const Object& list, Object holder,
                     std::set<objects::ObjectId>& seen, int depth = 0) {
  constexpr int deepest = 64;
  const bool has_number = list.getObjectID() != 0;
  if (depth == deepest || (has_number && !seen.insert(list.getObjGen()).second)) return;
  if (has_number) holder = list;
  for (Object& node : objects::as_list(list)) {
    if (!node.isIndirect()) revision.rewrite(holder);
    if (node.isIndirect() && !seen.insert(node.getObjGen()).second) continue;
    rewrite_holders(revision, entry(node, "/Kids"), node.isIndirect() ? node : holder, seen,
                    depth + 1);
  }
}

void rewrite_holders_of_fields(Document& document, forms::Revision& revision) {
  objects::Parser& parser = document.parser();
  std::set<objects::ObjectId> seen;
  Object form = entry(parser.catalog(), "/AcroForm");
  rewrite_holders(revision, entry(form, "/Fields"), form.isIndirect() ? form : parser.catalog(),
                  seen);
  for (int index = 0; index < document.page_count(); ++index) {
    rewrite_holders(revision, entry(parser.page(index), "/Annots"), parser.page(index), seen);
  }
}

// Removes what would make a viewer show something other than the new appearances.
void settle_form(const Object& catalog, forms::Revision& revision, bool flatten,
                 bool has_all_appearances) {
  const Object none = Object::newNull();
  // Acrobat takes the values from XFA's copy. Reader's extra rights would not outlast that change,
  // and it would warn of it.
  if (flatten || !entry(entry(catalog, "/AcroForm"), "/XFA").isNull()) {
    for (const char* rights : {"/UR", "/UR3"}) revision.set_within(catalog, "/Perms", rights, none);
  }
  revision.set_within(catalog, "/AcroForm", "/XFA", none);
  if (has_all_appearances) revision.set_within(catalog, "/AcroForm", "/NeedAppearances", none);
}

using AcceptedValues = std::map<std::size_t, forms::Accepted>;

void check_xfa_data(Document& document, std::span<const forms::Field> fields,
                    const AcceptedValues& values) {
  std::set<std::string> missing = fields_filled_only_in_xfa(document.parser());
  for (const auto& [place, value] : values) missing.erase(fields[place].name);
  if (missing.empty()) return;
  forms::refuse_field(*missing.begin(),
                      "has a value only in the form's XFA data, which would be lost; give it one");
}

bool holds_a_value(const forms::Field& field) {
  return !forms::is_blank(value_of(field)) ||
         (field.kind == pdf::FieldKind::text &&
          std::ranges::any_of(field.widgets, [](auto& one) { return !stored_text(one).empty(); }));
}

}  // namespace

std::string fill_form(Document& document, const pdf::FilledCopy& wanted,
                      const std::function<void()>& check_cancel) {
  objects::Parser& parser = document.parser();
  const bool flatten = wanted.options.flatten;
  const Object catalog = parser.catalog();
  if (Object dynamic = entry(catalog, "/NeedsRendering");
      dynamic.isBool() && dynamic.getBoolValue()) {
    throw Failure(protocol::Code::invalid_value,
                  "the form is dynamic XFA, which only Adobe's programs can fill");
  }
  const std::vector<forms::Field> fields = forms::read_field_tree(parser, document.page_count());
  forms::Revision revision(parser, document.reader());
  const forms::Locks locks(fields);
  const AcceptedValues values = forms::accept_values(fields, locks, wanted);
  const bool changes_values =
      std::ranges::any_of(values, [](const auto& one) { return !one.second.unchanged; });
  if (fields.empty() || (values.empty() && !flatten)) return revision.write();
  if (changes_values || flatten) {
    forms::check_certification(catalog, flatten);
  } else if (!entry(entry(catalog, "/Perms"), "/DocMDP").isNull()) {
    return revision.write();
  }
  const auto locked = std::ranges::find_if(fields, [&](const forms::Field& field) {
    return locks.holds(field) && !forms::is_signed(field.widgets.front().field);
  });
  if (flatten && locked != fields.end()) {
    forms::refuse_field(locked->name, "cannot be flattened: a signature has locked it");
  }
  const bool has_xfa = !entry(entry(catalog, "/AcroForm"), "/XFA").isNull();
  if (has_xfa && !changes_values && !flatten) return revision.write();
  if (has_xfa) check_xfa_data(document, fields, values);
  const bool replaces_a_value = std::ranges::any_of(values, [&](const auto& one) {
    return !one.second.unchanged && holds_a_value(fields[one.first]);
  });

  // Viewers that obey /NeedAppearances would draw the new values in a font that may lack their
  // letters. So it goes, and spool makes all the appearances that it asks for, if it may.
  const bool all_afresh = needs_appearances(document);
  const bool is_signed = std::ranges::any_of(fields, [](const forms::Field& field) {
    return field.kind == pdf::FieldKind::signature && holds_a_value(field);
  });
  forms::FieldWriter writer(document, revision, flatten);
  for (std::size_t at = 0; at < fields.size(); ++at) {
    check_cancel();
    const auto given = values.find(at);
    const bool is_given = given != values.end();
    if (is_given && !given->second.unchanged) {
      writer.write(fields[at], given->second);
    } else if ((is_given || all_afresh || flatten) && !locks.holds(fields[at])) {
      const bool may_redraw =
          is_given && !is_signed && !fields[at].has(forms::FieldFlag::read_only);
      writer.refresh(fields[at], all_afresh || may_redraw);
    }
  }
  writer.finish();
  settle_form(catalog, revision, flatten, all_afresh && locked == fields.end());
  if (flatten) {
    forms::flatten_form(parser, document.page_count(), revision, check_cancel);
  } else if (std::ranges::any_of(fields, has_no_number)) {
    rewrite_holders_of_fields(document, revision);
  }
  // An update is quicker and keeps signed bytes, but also all that it replaces.
  Object rights = entry(catalog, "/Perms");
  const bool must_keep_bytes = is_signed || (rights.isDictionary() && !rights.getKeys().empty());
  return (flatten || replaces_a_value) && !must_keep_bytes ? revision.write_afresh(check_cancel)
                                                           : revision.write();
}

}  // namespace spool::worker
