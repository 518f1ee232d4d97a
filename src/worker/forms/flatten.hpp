#pragma once

#include <functional>

#include "worker/forms/field_tree.hpp"
#include "worker/forms/revision.hpp"

namespace spool::worker::forms {

/// Whether a screen or a printer shows it.
bool outlasts_flattening(const Widget& widget);

/// Draws each widget on its page as it shows, and removes all fields but those that are signed. One
/// that is only for the screen, or only for paper, becomes such a stamp. Throws Failure.
void flatten_form(objects::Parser& parser, int page_count, Revision& revision,
                  const std::function<void()>& check_cancel);

}  // namespace spool::worker::forms
