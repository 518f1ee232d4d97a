#include "worker/forms/page_fields.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "worker/forms/field_tree.hpp"
#include "worker/objects/text_string.hpp"

namespace spool::worker::forms {

/// What a widget cannot tell by itself. It holds no Object, so it outlasts the parser's turns.
struct FieldIndex {
  struct Entry {
    std::shared_ptr<const pdf::FormField> field;
    /// Forms that were joined into one file may share names, but not values.
    std::shared_ptr<const pdf::FieldValue> value;
  };
  std::map<objects::ObjectId, Entry> by_widget;
  std::map<std::string, Entry> by_name;  // For widgets that have no number.
};

namespace {

bool is_orphan(const objects::Object& widget) {
  return objects::entry(widget, "/T").isNull() && objects::entry(widget, "/Parent").isNull();
}

pdf::FormField outline_of(const Field& field) {
  pdf::FormField shown{
      .name = field.name, .kind = field.kind, .read_only = field.has(FieldFlag::read_only)};
  for (const Option& option : field.options) shown.options.push_back(option.value);
  return shown;
}

void add_to_index(FieldIndex& index, const Field& whole) {
  const auto shown = std::make_shared<const pdf::FormField>(outline_of(whole));
  for (Field& field : namesakes_in(whole)) {
    if (!has_states(field.kind)) {
      std::erase_if(field.widgets,
                    [](const Widget& widget) { return !is_orphan(widget.annotation); });
    }
    if (field.widgets.empty()) continue;
    const FieldIndex::Entry entry{shown, std::make_shared<const pdf::FieldValue>(value_of(field))};
    for (Widget& widget : field.widgets) {
      if (widget.annotation.isIndirect()) {
        index.by_widget.emplace(widget.annotation.getObjGen(), entry);
      } else {
        index.by_name.emplace(field.name, entry);
      }
    }
  }
}

const FieldIndex& index_of(Document& document) {
  if (!document.field_index()) {
    FieldIndex index;
    for (const Field& field : read_field_tree(document.parser(), document.page_count())) {
      add_to_index(index, field);
    }
    document.field_index() = std::make_shared<const FieldIndex>(std::move(index));
  }
  return *document.field_index();
}

// It has no field if the widget belongs to none.
FieldIndex::Entry entry_for(const objects::Object& widget, Document& document) {
  const Field alone = field_of(widget);
  if (has_states(alone.kind) || is_orphan(widget)) {
    const FieldIndex& index = index_of(document);
    const auto numbered = index.by_widget.find(widget.getObjGen());
    if (numbered != index.by_widget.end()) return numbered->second;
    const auto named = index.by_name.find(alone.name);
    if (named != index.by_name.end() && !alone.name.empty()) return named->second;
  }
  if (alone.widgets.empty()) return {};
  return {std::make_shared<const pdf::FormField>(outline_of(alone)),
          std::make_shared<const pdf::FieldValue>(value_of(alone))};
}

std::size_t bytes_in(const std::vector<std::string>& texts) {
  std::size_t bytes = 0;
  for (const std::string& text : texts) bytes += sizeof(std::string) + text.size();
  return bytes;
}

std::size_t bytes_in(const pdf::FormField& field) {
  std::size_t bytes = sizeof field + field.name.size() + field.label.size();
  if (const auto* text = std::get_if<std::string>(&field.value)) bytes += text->size();
  if (const auto* list = std::get_if<std::vector<std::string>>(&field.value)) {
    bytes += bytes_in(*list);
  }
  return bytes + bytes_in(field.options);
}

// A further widget of a field that is listed already.
void add_widget(pdf::FormField& field, const pdf::Bounds& box, bool hidden) {
  if (hidden) return;
  if (std::exchange(field.hidden, false)) {
    field.box = box;
  } else if (field.kind == pdf::FieldKind::radio) {
    field.box = {std::min(field.box.x0, box.x0), std::min(field.box.y0, box.y0),
                 std::max(field.box.x1, box.x1), std::max(field.box.y1, box.y1)};
  }
}

}  // namespace

std::vector<pdf::FormField> read_fields(PageView& view) {
  std::vector<pdf::FormField> fields;
  std::map<std::pair<std::string, pdf::FieldKind>, std::size_t> listed;
  int index = -1;
  for (const objects::Object& widget : view.annotations()) {
    ++index;
    if (objects::name_of(objects::entry(widget, "/Subtype")) != "/Widget") continue;
    const std::optional<pdf::Bounds> box = view.box_of(widget);
    if (!box) continue;
    const auto [found, value] = entry_for(widget, view.page.owner());
    if (!found) continue;
    const bool hidden = view.hides(index) || box->x0 == box->x1 || box->y0 == box->y1;
    const auto [place, is_new] = listed.try_emplace({found->name, found->kind}, fields.size());
    if (!is_new && !found->name.empty()) {
      pdf::FormField& known = fields[place->second];
      if (is_blank(known.value) && !is_blank(*value)) {
        known.value = *value;
        view.count(bytes_in(known));
      }
      if (known.value == *value || is_blank(*value)) {
        add_widget(known, *box, hidden);
        continue;
      }
    }
    pdf::FormField& field = fields.emplace_back(*found);
    field.value = *value;
    field.box = *box;
    field.label = objects::text_of(objects::inherited_entry(widget, "/TU"));
    field.hidden = hidden;
    view.count(bytes_in(field));
  }
  return fields;
}

}  // namespace spool::worker::forms
