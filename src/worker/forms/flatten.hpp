#pragma once

#include <functional>

#include "worker/forms/revision.hpp"

namespace spool::worker::forms {

/// Draws each widget on its page as it shows, and removes all fields but those that are signed.
/// Throws Failure.
void flatten_form(objects::Parser& parser, int page_count, Revision& revision,
                  const std::function<void()>& check_cancel);

}  // namespace spool::worker::forms
