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

using base::in_quotes;
using objects::entry;
using objects::Object;
using pdf::FieldKind;

[[noreturn]] void refuse(const std::string& why) {
  throw Failure(protocol::Code::invalid_value, why);
}

// An accent may be typed as part of its letter or after it.
std::u32string composed_letters(const std::string& text) {
  return appearances::letters_of(text_string(text));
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

// The fields that a signature has frozen: all, those in a list, or all but those.
class Locks {
 public:
  explicit Locks(std::span<const Field> fields) {
    for (const Field& field : fields) {
      if (field.kind != FieldKind::signature) continue;
      const Object signature = entry(field.widgets.front().field, "/V");
      if (entry(signature, "/Contents").isNull()) continue;
      rules_.push_back(entry(field.widgets.front().field, "/Lock"));
      for (const Object& reference : objects::as_list(entry(signature, "/Reference"))) {
        rules_.push_back(entry(reference, "/TransformParams"));
      }
    }
  }

  bool holds(const std::string& name) const {
    return std::ranges::any_of(rules_, [&](const Object& rule) {
      const std::string action = objects::name_of(entry(rule, "/Action"));
      const bool listed =
          std::ranges::any_of(objects::as_list(entry(rule, "/Fields")), [&](const Object& item) {
            return (name + '.').starts_with(objects::text_of(item) + '.');
          });
      return action == "/All" || action == (listed ? "/Include" : "/Exclude");
    });
  }

 private:
  std::vector<Object> rules_;
};

// Each call throws Failure.
class ValueCheck {
 public:
  ValueCheck(const Field& field, const pdf::FieldValue& value) : field_(field), value_(value) {}

  Accepted run(const Locks& locks) const {
    if (is_unchanged()) return {.unchanged = true};
    if (field_.has(FieldFlag::read_only)) fail("is read-only");
    if (locks.holds(field_.name)) fail("is read-only: a signature has locked it");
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
  [[noreturn]] void fail(const std::string& why) const {
    refuse("field " + in_quotes(field_.name) + " " + why);
  }

  bool is_unchanged() const {
    const pdf::FieldValue present = value_of(field_);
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
      found = std::ranges::find(options, composed_letters(given), [](const Option& option) {
        return composed_letters(option.value);
      });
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
    const std::int64_t length = std::ssize(composed_letters(given));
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
    if (given == field_.widgets.front().option || word == "true") return {.chosen = {0}};
    if (word == "off" || word == "false") return {};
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
    const auto* list = std::get_if<std::vector<std::string>>(&value_);
    if (list != nullptr && field_.has(FieldFlag::multiple)) {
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
};

class Acceptor {
 public:
  explicit Acceptor(std::span<const Field> fields) : fields_(fields), locks_(fields) {
    for (std::size_t at = 0; at < fields.size(); ++at) places_[fields[at].name].push_back(at);
  }

  // Of several fields with one name, it is enough that one takes the value.
  void add(const std::string& name, const pdf::FieldValue& value) {
    const std::vector<std::size_t>& places = places_of(name);
    // The part `fields` lists those without a name too.
    if (!given_.insert(places.front()).second && !name.empty()) {
      refuse("field " + in_quotes(name) + " is given twice");
    }
    const std::size_t before = accepted.size();
    for (const std::size_t place : places) {
      try {
        accepted[place] = ValueCheck(fields_[place], value).run(locks_);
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
      for (const auto& [known, places] : places_) by_letters_[composed_letters(known)] = places;
    }
    const auto found = by_letters_.find(composed_letters(name));
    if (found == by_letters_.end()) refuse(explain_unknown_name(name, fields_));
    return found->second;
  }

  std::span<const Field> fields_;
  Locks locks_;
  std::map<std::string, std::vector<std::size_t>> places_;
  std::map<std::u32string, std::vector<std::size_t>> by_letters_;
  std::set<std::size_t> given_;
};

}  // namespace

std::map<std::size_t, Accepted> accept_values(std::span<const Field> fields,
                                              const pdf::FieldValues& values) {
  constexpr int most_named = 5;  // More would not be read, and each suggestion takes a search.
  Acceptor acceptor(fields);
  std::string refusals;
  int count = 0;
  for (const auto& [name, value] : values) {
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
