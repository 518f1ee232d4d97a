#pragma once

#include "worker/draw/appearances/font_set.hpp"
#include "worker/forms/revision.hpp"

namespace spool::worker::forms {

/// What stands for the font in a stream's resources. Of an installed one, the letters that it has
/// been asked for are embedded.
objects::Object store_font(Revision& revision, const appearances::FontSet::Font& font);

}  // namespace spool::worker::forms
