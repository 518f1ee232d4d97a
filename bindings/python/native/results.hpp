#pragma once

// From the renderer's results to plain Python values, which the package then gives their classes.

#include <nanobind/nanobind.h>

#include <string>

#include <spool/pdf.hpp>

#include "job.hpp"

namespace spool::python {

namespace nb = nanobind;

/// Adds Document, and Buffer, which lends an image's bytes uncopied.
void bind_results(nb::module_& module);

/// Throws what a failed job threw; a pdf::Error is raised as spool.Error.
nb::object to_python(const Outcome& outcome);
/// A spool.Error.
nb::object to_python(const pdf::Error& error);
/// A str, as os.fsdecode gives it.
nb::object name_to_python(const std::string& name);

}  // namespace spool::python
