#pragma once

// From the dicts that spool/_options.py has checked and filled in, to the renderer's options.

#include <nanobind/nanobind.h>

#include <string>

#include <spool/pdf.hpp>

namespace spool::python {

namespace nb = nanobind;

pdf::RendererOptions renderer_options(const nb::dict& options);
pdf::RenderOptions render_options(const nb::dict& options);
pdf::EncodeOptions encode_options(const nb::dict& options);
pdf::TextOptions text_options(const nb::dict& options);
pdf::BatchOptions batch_options(const nb::dict& options);

/// The bytes that a str stands for as a file name, as os.fsencode gives them.
std::string name_of(nb::handle name);

}  // namespace spool::python
