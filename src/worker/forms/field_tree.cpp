#include "worker/forms/field_tree.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "worker/file/failure.hpp"
#include "worker/objects/text_string.hpp"

namespace spool::worker::forms {
namespace {

using objects::as_list;
using objects::entry;
using objects::name_of;
using objects::Object;
using objects::ObjectId;
using objects::text_of;
using pdf::FieldKind;

constexpr std::size_t deepest_field = 64;  // In levels. PDFium stops at 32.

bool is_widget(const Object& node) { return name_of(entry(node, "/Subtype")) == "/Widget"; }

// A node and its parents, nearest first.
using Lineage = std::vector<Object>;

// A node's own /Parent counts, as it does for viewers. `found_under` stands in for a missing one,
// but only if the node would otherwise have no name.
Lineage lineage_of(Object node, const std::map<ObjectId, Object>& found_under = {}) {
  Lineage lineage;
  std::set<ObjectId> seen;
  while (node.isDictionary() && lineage.size() < deepest_field &&
         (!node.isIndirect() || seen.insert(node.getObjGen()).second)) {
    lineage.push_back(node);
    const bool is_nameless = lineage.size() == 1 && entry(node, "/T").isNull();
    const auto holder = is_nameless ? found_under.find(node.getObjGen()) : found_under.end();
    node = entry(node, "/Parent");
    if (!node.isDictionary() && holder != found_under.end()) node = holder->second;
  }
  return lineage;
}

Object nearest(const Lineage& lineage, const std::string& key) {
  for (const Object& node : lineage) {
    if (Object found = entry(node, key); !found.isNull()) return found;
  }
  return Object::newNull();
}

std::string on_state_of(const Object& widget) {
  for (const char* use : {"/N", "/D"}) {
    Object looks = entry(entry(widget, "/AP"), use);
    if (!looks.isDictionary()) continue;
    std::set<std::string> states = looks.getKeys();
    std::erase_if(states,
                  [](const std::string& state) { return base::lower_case(state) == "/off"; });
    // Of several, one is the clear look under another name than the standard's.
    for (const char* usual : {"/Yes", "/On", "/1"}) {
      if (states.contains(usual)) return usual;
    }
    if (!states.empty()) return *states.rbegin();
  }
  const std::string state = name_of(entry(widget, "/AS"));
  return state == "/Off" ? "" : state;
}

// With /Opt, a state's name is only a number, and the widget's place among the kids picks the text.
std::string option_of(const std::string& state, Object texts, std::optional<int> place) {
  if (state.empty()) return {};
  if (int number = 0; !place) {
    const char* const end = state.data() + state.size();
    if (std::from_chars(state.data() + 1, end, number).ptr == end) place = number;
  }
  if (texts.isArray() && place && *place >= 0 && *place < texts.getArrayNItems()) {
    if (std::string text = text_of(texts.getArrayItem(*place)); !text.empty()) return text;
  }
  return text_of(Object::newName(state));
}

std::vector<Option> choices_in(const Object& list) {
  std::vector<Option> options;
  for (const Object& item : as_list(list)) {
    const std::vector<Object> texts = as_list(item);
    options.push_back(texts.empty() ? Option() : Option{text_of(texts[0]), text_of(texts.back())});
  }
  return options;
}

// With one widget, and no options yet. `place` is that among the kids of its parent.
Field field_from(const Lineage& lineage, std::optional<int> place) {
  Field field{.flags = static_cast<std::uint32_t>(objects::integer_of(nearest(lineage, "/Ff")))};
  const std::string type = name_of(nearest(lineage, "/FT"));
  if (type == "/Btn") {
    field.kind = field.has(FieldFlag::push_button) ? FieldKind::button
                 : field.has(FieldFlag::radio)     ? FieldKind::radio
                                                   : FieldKind::check_box;
  } else if (type == "/Ch" || type == "/Sig") {
    field.kind = type == "/Ch" ? FieldKind::choice : FieldKind::signature;
  } else if (type != "/Tx") {
    return {};
  }
  Widget widget{.annotation = lineage[0], .field = lineage[0], .flags = field.flags};
  for (const Object& node : lineage) {
    const std::string part = text_of(entry(node, "/T"));
    if (part.empty()) continue;
    if (field.name.empty()) widget.field = node;
    field.name.insert(0, field.name.empty() ? part : part + '.');
  }
  if (has_states(field.kind)) {
    widget.on_state = on_state_of(widget.annotation);
    if (!entry(widget.annotation, "/Opt").isNull()) place.reset();
    widget.option = option_of(widget.on_state, nearest(lineage, "/Opt"), place);
  }
  field.widgets.push_back(std::move(widget));
  return field;
}

void settle_buttons(Field& field) {
  std::set<std::string> seen;
  for (const Widget& widget : field.widgets) {
    if (!widget.option.empty() && seen.insert(widget.option).second) {
      field.options.push_back({widget.option, widget.option});
    }
  }
  if (field.options.size() > 1) field.kind = FieldKind::radio;
  if (field.kind == FieldKind::check_box) field.options.clear();
}

class TreeReader {
 public:
  std::vector<Field> read(objects::Parser& parser, int page_count) && {
    std::vector<std::pair<Object, int>> on_pages;
    for (int page = 0; page < page_count; ++page) {
      Object annotations = entry(parser.page(page), "/Annots");
      if (!is_new(annotations, seen_on_pages_)) continue;
      for (Object& annotation : as_list(annotations)) {
        if (!is_widget(annotation)) continue;
        if (annotation.isIndirect()) page_of_.try_emplace(annotation.getObjGen(), page);
        on_pages.emplace_back(annotation, page);
      }
    }
    walk_kids(Object::newNull(), entry(entry(parser.catalog(), "/AcroForm"), "/Fields"), 0);
    for (auto& [widget, page] : on_pages) {
      if (is_new(widget, seen_)) add(widget, std::nullopt, page);
    }
    for (Field& field : fields_) {
      if (has_states(field.kind)) settle_buttons(field);
    }
    return std::move(fields_);
  }

 private:
  static bool is_new(const Object& object, std::set<ObjectId>& seen) {
    return object.getObjGen().getObj() == 0 || seen.insert(object.getObjGen()).second;
  }

  void walk_kids(Object parent, const Object& kids, std::size_t depth) {
    if (depth == deepest_field || !is_new(kids, seen_)) return;
    int place = -1;
    for (Object& kid : as_list(kids)) {
      ++place;
      if (!kid.isDictionary() || !is_new(kid, seen_)) continue;
      if (kid.isIndirect() && parent.isDictionary()) found_under_.emplace(kid.getObjGen(), parent);
      Object own_kids = entry(kid, "/Kids");
      const bool is_branch = own_kids.isArray() && own_kids.getArrayNItems() > 0;
      const auto page = page_of_.find(kid.getObjGen());
      if (!is_branch || page != page_of_.end()) {
        add(kid, place, page == page_of_.end() ? -1 : page->second);
      }
      if (is_branch) walk_kids(kid, own_kids, depth + 1);
    }
  }

  void add(const Object& widget, std::optional<int> place, int page) {
    const Lineage lineage = lineage_of(widget, found_under_);
    Field found = field_from(lineage, place);
    if (found.widgets.empty()) return;
    found.widgets[0].page = page;
    count(found.name.size() + found.widgets[0].option.size());
    const FieldKind family = has_states(found.kind) ? FieldKind::radio : found.kind;
    const auto [known, is_first] = places_.try_emplace({found.name, family}, fields_.size());
    if (!is_first && !found.name.empty()) {
      return fields_[known->second].widgets.push_back(std::move(found.widgets[0]));
    }
    if (found.kind == FieldKind::choice) found.options = choices_in(nearest(lineage, "/Opt"));
    for (const Option& option : found.options) {
      count(sizeof option + option.value.size() + option.shown.size());
    }
    fields_.push_back(std::move(found));
  }

  // Fields may share one long name or list, so a small file can describe a huge form.
  void count(std::size_t bytes) {
    constexpr std::size_t most_bytes = std::size_t{256} << 20U;
    if ((bytes_ += bytes) > most_bytes) {
      throw Failure(protocol::Code::too_large, "the form's names and options take over 256 MiB");
    }
  }

  std::vector<Field> fields_;
  std::map<std::pair<std::string, FieldKind>, std::size_t> places_;
  std::map<ObjectId, int> page_of_;
  std::map<ObjectId, Object> found_under_;
  std::set<ObjectId> seen_;
  std::set<ObjectId> seen_on_pages_;
  std::size_t bytes_ = 0;
};

// The field's, or else one that a program has put on the widget.
Object stored_entry(const Widget& widget, const std::string& key) {
  Object stored = objects::inherited_entry(widget.field, key);
  const bool is_blank = stored.isNull() || (stored.isString() && text_of(stored).empty());
  return is_blank ? objects::inherited_entry(widget.annotation, key) : stored;
}

std::string text_in(const Field& field, const Widget& widget) {
  if (field.kind == FieldKind::signature) {
    const Object stored = stored_entry(widget, "/V");
    if (entry(stored, "/Contents").isNull()) return {};
    const std::string signer = text_of(entry(stored, "/Name"));
    return signer.empty() ? "signed" : signer;
  }
  return field.kind != FieldKind::text || field.has(FieldFlag::password) ? "" : stored_text(widget);
}

}  // namespace

// Programs that fill forms set the value, or the state that shows, or both. What shows comes first.
const Widget* ticked_widget(const Field& field) {
  const Widget* best = nullptr;
  int best_rank = 0;
  for (const Widget& widget : field.widgets) {
    const std::string value = text_of(stored_entry(widget, "/V"));
    const std::string state = name_of(entry(widget.annotation, "/AS"));
    if (state == "/Off") continue;
    const bool shows = !state.empty() && state == widget.on_state;
    bool is_named = !widget.on_state.empty() &&
                    (value == widget.option || value == text_of(Object::newName(widget.on_state)));
    // They also guess the name of a check box's state.
    if (field.kind == FieldKind::check_box && (widget.on_state.empty() || state == '/' + value)) {
      const std::string word = base::lower_case(value);
      is_named |= !word.empty() && word != "off" && word != "no" && word != "0" && word != "false";
    }
    if (const int rank = 2 * int{shows} + int{is_named}; rank > best_rank) {
      best = &widget;
      best_rank = rank;
    }
  }
  return best;
}

std::string stored_text(const Widget& widget) {
  Object stored = stored_entry(widget, "/V");
  return stored.isNull() ? objects::rich_text_of(stored_entry(widget, "/RV")) : text_of(stored);
}

Chosen chosen_in(const Field& field, const Widget& widget) {
  const std::vector<Option>& options = field.options;
  std::set<std::size_t> listed;
  for (Object& item : as_list(stored_entry(widget, "/I"))) {
    const auto place = static_cast<std::size_t>(objects::integer_of(item));
    if (item.isInteger() && place < options.size()) listed.insert(place);
  }
  Chosen chosen;
  Object stored = stored_entry(widget, "/V");
  if (stored.isNull()) {
    for (const std::size_t place : listed) chosen.values.push_back(options[place].value);
    chosen.places = std::move(listed);
    return chosen;
  }
  // By value, and failing that by label. /I tells apart the options that share a value.
  std::multimap<std::string_view, std::size_t> exact;
  for (const std::size_t place : listed) exact.emplace(options[place].value, place);
  std::map<std::string_view, std::size_t> first;
  for (std::size_t at = 0; at < options.size(); ++at) first.emplace(options[at].value, at);
  for (std::size_t at = 0; at < options.size(); ++at) first.emplace(options[at].shown, at);
  for (const Object& item : as_list(stored)) {
    std::string text = text_of(item);
    if (text.empty()) continue;
    if (const auto one = exact.lower_bound(text); one != exact.end() && one->first == text) {
      chosen.places.insert(one->second);
      exact.erase(one);
    } else if (const auto known = first.find(text); known != first.end()) {
      chosen.places.insert(known->second);
      text = options[known->second].value;
    }
    chosen.values.push_back(std::move(text));
  }
  return chosen;
}

bool is_signed(const Object& node) {
  return name_of(objects::inherited_entry(node, "/FT")) == "/Sig" &&
         !entry(objects::inherited_entry(node, "/V"), "/Contents").isNull();
}

bool is_blank(const pdf::FieldValue& value) {
  return std::visit([]<class T>(const T& held) { return held == T(); }, value);
}

std::vector<Field> namesakes_in(const Field& field) {
  // Where no option repeats, they are no copies: some programs make each button a field.
  const bool is_one_group = has_states(field.kind) && field.options.size() == field.widgets.size();
  std::vector<Field> namesakes;
  std::map<ObjectId, std::size_t> places;
  for (const Widget& widget : field.widgets) {
    const auto [place, is_new] =
        places.try_emplace(is_one_group ? ObjectId() : widget.field.getObjGen(), namesakes.size());
    if (is_new)
      namesakes.push_back({.name = field.name, .kind = field.kind, .flags = widget.flags});
    Field& own = namesakes[place->second];
    if (is_new && field.kind == FieldKind::choice) {
      own.options = place->second == 0 ? field.options : choices_in(stored_entry(widget, "/Opt"));
    }
    own.widgets.push_back(widget);
  }
  return namesakes;
}

std::vector<Field> read_field_tree(objects::Parser& parser, int page_count) {
  return TreeReader().read(parser, page_count);
}

Field field_of(const Object& widget) {
  const Lineage lineage = lineage_of(widget);
  Field field = field_from(lineage, std::nullopt);
  if (field.kind == FieldKind::choice) field.options = choices_in(nearest(lineage, "/Opt"));
  if (has_states(field.kind)) settle_buttons(field);
  return field;
}

pdf::FieldValue value_of(const Field& field) {
  if (has_states(field.kind)) {
    const Widget* const ticked = ticked_widget(field);
    if (field.kind == FieldKind::check_box) return ticked != nullptr;
    return ticked == nullptr ? std::string() : ticked->option;
  }
  std::vector<std::string> values;
  for (const Widget& widget : field.widgets) {
    if (field.kind == FieldKind::choice) {
      values = chosen_in(field, widget).values;
    } else if (std::string text = text_in(field, widget); !text.empty()) {
      values.push_back(std::move(text));
    }
    if (!values.empty()) break;
  }
  if (field.kind == FieldKind::choice && field.has(FieldFlag::multiple)) return values;
  return values.empty() ? std::string() : values[0];
}

}  // namespace spool::worker::forms
