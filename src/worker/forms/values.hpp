#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <spool/pdf/exports.hpp>

#include "worker/forms/field_tree.hpp"

namespace spool::worker::forms {

/// A value that its field takes.
struct Accepted {
  /// The field has it already.
  bool unchanged = false;
  /// Of a text field, or typed into a combo box.
  std::string text{};
  /// In order. Places among the options of a choice, or that of a button's ticked widget.
  std::vector<std::size_t> chosen{};
};

/// The fields that signatures have frozen: all, those in a list, or all but those.
class Locks {
 public:
  explicit Locks(std::span<const Field> fields);
  bool holds(const Field& field) const;

 private:
  struct Rule {
    bool frees_listed = false;
    std::set<std::string, std::less<>> listed{};
  };
  void add(const objects::Object& rule);

  std::vector<Rule> rules_;
};

/// By the places of their fields. Throws Failure, naming the fields that are unknown or refuse.
std::map<std::size_t, Accepted> accept_values(std::span<const Field> fields, const Locks& locks,
                                              const pdf::FilledCopy& wanted);

/// Throws the Failure `invalid_value`, which says `why` of the field.
[[noreturn]] void refuse_field(const std::string& name, const std::string& why);

/// Throws Failure if the author has certified the document against the change.
void check_certification(const objects::Object& catalog, bool flatten);

/// A text string of PDF.
objects::Object text_string(const std::string& text);

}  // namespace spool::worker::forms
