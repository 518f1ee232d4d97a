#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include <spool/pdf/parts.hpp>

#include "worker/objects/parser.hpp"

// A form's fields as the file has them. Reading and filling both go by this, so that they agree on
// names, kinds and values. Strings are UTF-8. The Objects last until the parser turns to a page.

namespace spool::worker::forms {

/// Bits of /Ff.
enum class FieldFlag : std::uint32_t {
  read_only = 1U << 0U,
  multiline = 1U << 12U,
  password = 1U << 13U,
  radio = 1U << 15U,
  push_button = 1U << 16U,
  combo = 1U << 17U,
  editable = 1U << 18U,
  multiple = 1U << 21U,
  comb = 1U << 24U,
};

struct Option {
  std::string value{};  ///< What the field's value is when this is chosen.
  std::string shown{};
};

struct Widget {
  objects::Object annotation{};
  /// The dictionary that has the last part of the name, and should hold /V. It may be the
  /// annotation itself. A field's widgets share one, unless the file repeats a name.
  objects::Object field{};
  /// Of a check box or a radio button: the name of its ticked appearance, such as "/Yes", or empty
  /// if nothing tells. `option` is the Option::value that it stands for.
  std::string on_state{};
  std::string option{};
  /// From 0. It is -1 if no page has the widget, and from field_of().
  int page = -1;
  std::uint32_t flags = 0;  ///< Its own /Ff, or its nearest parent's.
};

struct Field {
  bool has(FieldFlag flag) const { return (flags & static_cast<std::uint32_t>(flag)) != 0; }

  std::string name{};
  /// Check boxes that share a name but stand for different options are one `radio`.
  pdf::FieldKind kind = pdf::FieldKind::text;
  std::uint32_t flags = 0;
  /// Of a choice, in the order of /Opt; of a radio, each once.
  std::vector<Option> options{};
  /// At least one. For a field that has none, its own dictionary stands in.
  std::vector<Widget> widgets{};
};

inline bool has_states(pdf::FieldKind kind) {
  return kind == pdf::FieldKind::check_box || kind == pdf::FieldKind::radio;
}

/// Whether this node of the tree is a signature field that has been signed.
bool is_signed(const objects::Object& node);

/// The fields of /AcroForm in its order, and then those that only the pages have. Two share a name
/// only if they differ in kind. Throws Failure if names and options take over 256 MiB.
std::vector<Field> read_field_tree(objects::Parser& parser, int page_count);

/// As far as one widget and its parents tell, which is not enough for a check box or a radio
/// button. It has no widgets if it is no field.
Field field_of(const objects::Object& widget);

/// Forms that were joined into one file may share a name, but not its value, flags or choices. This
/// gives a field for each of them, and so mostly one. A radio's options are left out.
std::vector<Field> namesakes_in(const Field& field);

/// Of a check box or a radio button. Null if it is clear.
const Widget* ticked_widget(const Field& field);

/// What a text field holds, even if it is a password.
std::string stored_text(const Widget& widget);

/// The values of a choice, and the places of those that are among its options.
struct Chosen {
  std::vector<std::string> values{};
  std::set<std::size_t> places{};
};
Chosen chosen_in(const Field& field, const Widget& widget);

bool is_blank(const pdf::FieldValue& value);

/// What the part `fields` gives. A radio with no choice has "", and so has a password. A signed
/// signature has the signer's name, or "signed".
pdf::FieldValue value_of(const Field& field);

}  // namespace spool::worker::forms
