#include "worker/forms/values.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include <qpdf/QUtil.hh>

#include "base/edit_distance.hpp"
#include "base/quote.hpp"
#include "base/text.hpp"
#include "worker/draw/appearances/entries.hpp"
#include "worker/file/failure.hpp"
#include "worker/objects/text_string.hpp"

namespace spool::worker::forms {
namespace {

using appearances::letters_in;
using base::in_quotes;
using objects::entry;
using objects::Object;
using pdf::FieldKind;

[[noreturn]] void refuse(const std::string& why) {
  throw Failure(protocol::Code::invalid_value, why);
}

// People often give only the last part of a name.
std::string explain_unknown_name(const std::string& name, std::span<const Field> fields) {
  const std::string start = "there is no field " + in_quotes(name);
  if (fields.empty()) return start + ": the document has no form";
  const auto comparable = [](std::string_view text) {
    return base::lower_case(base::shortened(text));
  };
  const std::string wanted = comparable(name);
  const Field* nearest = nullptr;
  std::size_t least = std::max<std::size_t>(2, wanted.size() / 3) + 1;  // In typing errors.
  for (const Field& field : fields) {
    const std::string_view whole = field.name;
    const std::string_view last = whole.substr(whole.rfind('.') + 1);
    for (const std::string_view part : {whole, last, last.substr(0, last.find('['))}) {
      const std::size_t distance = base::edit_distance(wanted, comparable(part));
      if (distance < least && distance < part.size()) {
        nearest = &field;
        least = distance;
      }
    }
  }
  return nearest == nullptr ? start : start + "; did you mean " + in_quotes(nearest->name) + "?";
}

// A list as a table's cell has it: ["a", "c"] or ['a', 'c']. Nothing if it is none.
std::optional<std::vector<std::string>> list_in(std::string_view text) {
  if (!text.starts_with('[') || !text.ends_with(']')) return std::nullopt;
  std::vector<std::string> items;
  for (std::size_t at = 1; (at = text.find_first_not_of(", ", at)) + 1 < text.size(); ++at) {
    const char quote = text[at];
    if (quote != '"' && quote != '\'') return std::nullopt;
    const std::size_t start = at + 1;
    at = text.find(quote, start);
    if (at == text.npos) return std::nullopt;
    items.emplace_back(text.substr(start, at - start));
  }
  return items;
}

// A password reads as empty, and so does a box that shows clear. That value must still clear them.
bool has_unread_value(const Field& field) {
  const bool is_password = field.kind == FieldKind::text && field.has(FieldFlag::password);
  if (!is_password && (!has_states(field.kind) || ticked_widget(field) != nullptr)) return false;
  const std::string stored = stored_text(field.widgets.front());
  return !stored.empty() && (is_password || stored != "Off");
}

// Each call throws Failure.
class ValueCheck {
 public:
  ValueCheck(const Field& field, const pdf::FieldValue& value, bool flatten)
      : field_(field), value_(value), flatten_(flatten) {}

  Accepted run(const Locks& locks) const {
    const bool is_locked = locks.holds(field_);
    bool changes = false;
    for (const Field& own : namesakes_in(field_)) {
      const bool is_read_only = own.has(FieldFlag::read_only);
      const bool clears = !is_read_only && !is_locked && has_unread_value(own);
      if (!clears && has_it(own)) continue;
      if (is_read_only) fail("is read-only");
      changes = true;
    }
    if (!changes) return {.unchanged = true};
    if (is_locked) fail("is read-only: a signature has locked it");
    switch (field_.kind) {
      case FieldKind::text: return for_text();
      case FieldKind::check_box: return for_check_box();
      case FieldKind::radio: return for_radio();
      case FieldKind::choice: return for_choice();
      case FieldKind::signature: fail("is for a signature, and takes no value");
      case FieldKind::button: break;
    }
    fail("is a push button, and takes no value");
  }

 private:
  [[noreturn]] void fail(const std::string& why) const { refuse_field(field_.name, why); }

  bool has_it(const Field& own) const {
    const pdf::FieldValue present = value_of(own);
    const auto* text = std::get_if<std::string>(&value_);
    const auto* list = std::get_if<std::vector<std::string>>(&present);
    const bool is_clear = list != nullptr ? list->empty() : present == pdf::FieldValue(false);
    return value_ == present || (is_clear && text != nullptr && text->empty());
  }

  const std::string& text(const std::string& wanted) const {
    if (const auto* given = std::get_if<std::string>(&value_)) return *given;
    fail("takes " + wanted + ", not " +
         (std::holds_alternative<bool>(value_) ? "true or false" : "a list"));
  }

  std::optional<std::size_t> find_option(const std::string& given) const {
    const std::vector<Option>& options = field_.options;
    auto found = std::ranges::find(options, given, &Option::value);
    if (found == options.end()) found = std::ranges::find(options, given, &Option::shown);
    if (found == options.end()) {
      found = std::ranges::find(options, letters_in(given),
                                [](const Option& option) { return letters_in(option.value); });
    }
    if (found == options.end()) return std::nullopt;
    return static_cast<std::size_t>(found - options.begin());
  }

  std::size_t option(const std::string& given) const {
    if (const auto place = find_option(given)) return *place;
    constexpr std::size_t longest_list = 300;  // In bytes.
    std::string list;
    for (const Option& known : field_.options) {
      list += list.empty() ? "; it has " : ", ";
      if (list.size() > longest_list) fail("has no option " + in_quotes(given) + list + "and more");
      list += in_quotes(known.value);
    }
    fail("has no option " + in_quotes(given) + list);
  }

  Accepted for_text() const {
    const std::string& given = text("text");
    if (field_.has(FieldFlag::password) && !given.empty() && !flatten_) {
      fail(
          "is for a password, which anyone could read in the file; flatten it, to show only stars");
    }
    const std::int64_t length = std::ssize(letters_in(given));
    for (const Widget& widget : field_.widgets) {
      const auto most = objects::integer_of(objects::inherited_entry(widget.annotation, "/MaxLen"));
      if (most > 0 && length > most) {
        fail("takes at most " + std::to_string(most) + " characters, not " +
             std::to_string(length));
      }
    }
    return {.text = given};
  }

  Accepted for_check_box() const {
    if (const bool* ticked = std::get_if<bool>(&value_)) {
      return *ticked ? Accepted{.chosen = {0}} : Accepted{};
    }
    const std::string& given = text("true or false");
    const std::string word = base::lower_case(given);  // A CSV file has only text.
    if (word.empty()) return {};
    const std::string& state = field_.widgets.front().option;
    if (given == state || word == "true" || word == "yes" || word == "1") return {.chosen = {0}};
    if (word == "off" || word == "false" || word == "no" || word == "0") return {};
    fail("takes true or false, not " + in_quotes(given));
  }

  Accepted for_radio() const {
    const std::string& given = text("one of its options");
    if (given.empty() || (given == "Off" && !find_option(given))) return {};
    const auto ticked =
        std::ranges::find(field_.widgets, field_.options[option(given)].value, &Widget::option);
    return {.chosen = {static_cast<std::size_t>(ticked - field_.widgets.begin())}};
  }

  Accepted for_choice() const {
    std::optional<std::vector<std::string>> list;
    if (const auto* items = std::get_if<std::vector<std::string>>(&value_)) list = *items;
    if (const auto* cell = std::get_if<std::string>(&value_);
        cell != nullptr && !find_option(*cell)) {
      list = list_in(*cell);
    }
    if (list && field_.has(FieldFlag::multiple)) {
      std::set<std::size_t> places;
      for (const std::string& given : *list) places.insert(option(given));
      return {.chosen = {places.begin(), places.end()}};
    }
    const std::string& given = text("one of its options");
    const bool takes_any = field_.has(FieldFlag::combo) && field_.has(FieldFlag::editable);
    if (given.empty() || (takes_any && !find_option(given))) return {.text = given};
    return {.chosen = {option(given)}};
  }

  const Field& field_;
  const pdf::FieldValue& value_;
  bool flatten_;
};

class Acceptor {
 public:
  Acceptor(std::span<const Field> fields, const Locks& locks, bool flatten)
      : fields_(fields), locks_(locks), flatten_(flatten) {
    for (std::size_t at = 0; at < fields.size(); ++at) places_[fields[at].name].push_back(at);
  }

  // Of several fields with one name, it is enough that one takes the value.
  void add(const std::string& name, const pdf::FieldValue& value) {
    const std::vector<std::size_t>& places = places_of(name);
    // The part `fields` lists those without a name too.
    if (!given_.insert(places.front()).second && !name.empty()) {
      refuse_field(name, "is given twice");
    }
    const std::size_t before = accepted.size();
    for (const std::size_t place : places) {
      try {
        accepted[place] = ValueCheck(fields_[place], value, flatten_).run(locks_);
        if (name.empty()) return;
      } catch (const Failure&) {
        if (place == places.back() && accepted.size() == before) throw;
      }
    }
  }

  std::map<std::size_t, Accepted> accepted;

 private:
  const std::vector<std::size_t>& places_of(const std::string& name) {
    if (const auto found = places_.find(name); found != places_.end()) return found->second;
    if (by_letters_.empty()) {
      for (const auto& [known, places] : places_) by_letters_[letters_in(known)] = places;
    }
    const auto found = by_letters_.find(letters_in(name));
    if (found == by_letters_.end()) refuse(explain_unknown_name(name, fields_));
    return found->second;
  }

  std::span<const Field> fields_;
  const Locks& locks_;
  bool flatten_;
  std::map<std::string, std::vector<std::size_t>> places_;
  std::map<std::u32string, std::vector<std::size_t>> by_letters_;
  std::set<std::size_t> given_;
};

}  // namespace

Locks::Locks(std::span<const Field> fields) {
  for (const Field& field : fields) {
    const Object& node = field.widgets.front().field;
    if (field.kind != FieldKind::signature || !is_signed(node)) continue;
    add(entry(node, "/Lock"));
    for (const Object& reference : objects::as_list(entry(entry(node, "/V"), "/Reference"))) {
      add(entry(reference, "/TransformParams"));
    }
  }
}

void Locks::add(const Object& rule) {
  const std::string action = objects::name_of(entry(rule, "/Action"));
  const bool forbids_all = !action.empty() && objects::integer_of(entry(rule, "/P")) == 1;
  if (action == "/All" || forbids_all) {
    rules_.push_back({.frees_listed = true});
  } else if (action == "/Include" || action == "/Exclude") {
    rules_.push_back({.frees_listed = action == "/Exclude"});
    for (const Object& name : objects::as_list(entry(rule, "/Fields"))) {
      rules_.back().listed.insert(objects::text_of(name));
    }
  }
}

bool Locks::holds(const Field& field) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    std::string_view name = field.name;  // And then those of its parents.
    while (!rule.listed.contains(name)) {
      const std::size_t dot = name.rfind('.');
      if (dot == name.npos) return rule.frees_listed;
      name = name.substr(0, dot);
    }
    return !rule.frees_listed;
  });
}

void refuse_field(const std::string& name, const std::string& why) {
  refuse("field " + in_quotes(name) + " " + why);
}

std::map<std::size_t, Accepted> accept_values(std::span<const Field> fields, const Locks& locks,
                                              const pdf::FilledCopy& wanted) {
  constexpr int most_named = 5;  // More would not be read, and each suggestion takes a search.
  Acceptor acceptor(fields, locks, wanted.options.flatten);
  std::string refusals;
  int count = 0;
  for (const auto& [name, value] : wanted.values) {
    try {
      acceptor.add(name, value);
    } catch (const Failure& failure) {
      if (count > 0) refusals += refusals.ends_with('?') ? " Also, " : ". Also, ";
      refusals += failure.what();
      if (++count == most_named || fields.empty()) break;
    }
  }
  if (count > 0) refuse(refusals);
  return std::move(acceptor.accepted);
}

void check_certification(const Object& catalog, bool flatten) {
  const Object signature = entry(entry(catalog, "/Perms"), "/DocMDP");
  for (const Object& reference : objects::as_list(entry(signature, "/Reference"))) {
    if (objects::name_of(entry(reference, "/TransformMethod")) != "/DocMDP") continue;
    if (objects::integer_of(entry(entry(reference, "/TransformParams"), "/P")) == 1) {
      refuse("the document is certified, and its signature allows no changes");
    }
    if (flatten) refuse("the document is certified, and its signature does not allow flattening");
  }
}

Object text_string(const std::string& text) {
  const bool is_plain = std::ranges::all_of(
      text, [](char c) { return (c >= ' ' && c <= '~') || c == '\n' || c == '\r' || c == '\t'; });
  return Object::newString(is_plain ? text : QUtil::utf8_to_utf16(text));
}

}  // namespace spool::worker::forms
