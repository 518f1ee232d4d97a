#pragma once

#include "interpreter.hpp"

namespace spool::python {

/// Adds the table of options, and Options, which is set from their names and texts.
void bind_options(nb::module_& module);

}  // namespace spool::python
