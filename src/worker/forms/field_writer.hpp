#pragma once

#include <set>
#include <utility>
#include <vector>

#include "worker/draw/appearances/appearance.hpp"
#include "worker/draw/appearances/font_set.hpp"
#include "worker/forms/revision.hpp"
#include "worker/forms/values.hpp"
#include "worker/pdfium/document.hpp"

namespace spool::worker::forms {

/// Gives fields their values and the appearances that show them. Its calls throw Failure.
class FieldWriter {
 public:
  /// With `for_good`, nobody will be able to scroll in a field, so all of its text must show.
  FieldWriter(Document& document, Revision& revision, bool for_good);

  void write(const Field& field, const Accepted& value);
  /// Draws the value that the field has, where its appearance is missing, blank or `may_be_stale`,
  /// and for good also where it shows something else.
  void refresh(const Field& field, bool may_be_stale);
  /// Adds the fonts, once all letters are known.
  void finish();

 private:
  using Object = objects::Object;

  void store(const Field& field, const std::string& key, const Object& value);
  void write_choice(const Field& field, const Accepted& value);
  void link_to_parents(const Field& field);
  void tick(const Field& field, const Widget* chosen);
  void supply_states(const Field& field, const Widget& widget);
  void refresh_text(const Field& field, const Widget& widget, bool may_be_stale);
  appearances::Appearance draw_text(const Field& field, const Widget& widget);
  /// Returns why it will not do, or nothing.
  std::string install(const Field& field, const Widget& widget, appearances::Appearance drawn);
  Object add_appearance(appearances::Appearance appearance);

  Document& document_;
  Revision& revision_;
  bool for_good_;
  Object form_;
  appearances::FontSet fonts_;
  std::vector<std::pair<Object, std::set<std::size_t>>> wanted_fonts_;  // By streams' resources.
};

}  // namespace spool::worker::forms
