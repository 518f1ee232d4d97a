#pragma once

// From the renderer's results to Python's values, by the lists in their fields().

#include <spool/pdf.hpp>

#include "interpreter.hpp"

namespace spool::python {

/// Adds Document, Page, and what describes the fields of a page.
void bind_results(nb::module_& module);

/// A dict of attributes of spool.Page. Under "_made" it has the Page, if there is one.
nb::object to_python(const pdf::PageReport& report);
/// A list of dicts.
nb::object to_python(const std::vector<pdf::Attachment>& list);
nb::object to_python(const pdf::Bytes& file);
/// A spool.Error.
nb::object to_python(const pdf::Error& error);

}  // namespace spool::python
