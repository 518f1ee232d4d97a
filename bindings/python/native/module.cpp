// spool._native: the library's calls, one for one. spool/_native.pyi describes them.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <spool/pdf.hpp>

#include "engine.hpp"
#include "options.hpp"
#include "results.hpp"
#include "task.hpp"

namespace spool::python {
namespace {

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const pdf::Error& error) {
    const nb::object raised = to_python(error);
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  } catch (const pdf::OptionError& error) {
    PyErr_SetObject(PyExc_ValueError, name_to_python(error.what()).ptr());
  } catch (const std::system_error& error) {
    const int number = error.code().value();
    const nb::object message = name_to_python(error.what());
    // The fourth is an error number of Windows, from which Python derives errno.
    const nb::tuple arguments = error.code().category() == std::generic_category()
                                    ? nb::make_tuple(number, message)
                                    : nb::make_tuple(number, message, nb::none(), number);
    PyErr_SetObject(PyExc_OSError, arguments.ptr());
  }
}

/// The converter of a task whose result Python wraps. It keeps the renderer for the task.
auto wrapper(const EngineHandle& handle) {
  return [engine = handle.engine](const auto& result) {
    return nb::cast(result, nb::rv_policy::copy);
  };
}

AnyTask start_open(const EngineHandle& self, const nb::str& name, nb::handle source,
                   const pdf::Options& options, std::optional<Ticket> ticket) {
  const pdf::OpenOptions opening{
      .passwords = options.batch.passwords, .name = name_of(name), .outline = true};
  return {std::move(ticket),
          [&](const auto& reply, const TaskOptions& task) {
            return self.engine->renderer.open(source_of(source), opening, reply, task);
          },
          wrapper(self)};
}

AnyTask start_page(const EngineHandle& self, const pdf::Document& document, int index,
                   const pdf::Options& options, std::optional<Ticket> ticket) {
  return {std::move(ticket),
          [&](const auto& reply, const TaskOptions& task) {
            return self.engine->renderer.page(document, index, options.request, reply, task);
          },
          wrapper(self)};
}

template <class What>
AnyTask start_read(const EngineHandle& self, const pdf::Document& document, What what,
                   std::optional<Ticket> ticket) {
  return {std::move(ticket),
          [&](const auto& reply, const TaskOptions& task) {
            return self.engine->renderer.read(document, std::move(what), reply, task);
          },
          [engine = self.engine](const auto& result) { return to_python(result); }};
}

AnyTask list_attachments(const EngineHandle& self, const pdf::Document& document,
                         std::optional<Ticket> ticket) {
  return start_read(self, document, pdf::AttachmentList{}, std::move(ticket));
}

AnyTask read_attachment(const EngineHandle& self, const pdf::Document& document, std::string name,
                        std::optional<std::int64_t> size, bool too_large, std::int64_t id,
                        std::optional<Ticket> ticket) {
  return start_read(
      self, document,
      pdf::Attachment{.name = std::move(name), .size = size, .too_large = too_large, .id = id},
      std::move(ticket));
}

AnyTask start_fill(const EngineHandle& self, const pdf::Document& document, pdf::FieldValues values,
                   bool flatten, std::optional<Ticket> ticket) {
  return start_read(self, document, pdf::FilledCopy{std::move(values), {flatten}},
                    std::move(ticket));
}

nb::list find_inputs(const nb::str& path) {
  const std::string name = name_of(path);
  std::vector<pdf::detail::FoundInput> found;
  {
    const WithoutGil unlocked;
    found = pdf::detail::find_inputs({name});
  }
  nb::list list;
  for (const auto& input : found) list.append(name_to_python(input.path));
  return list;
}

void bind(nb::module_& module) {
  // Daemon threads may rightly hold our objects when the interpreter ends.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  bind_options(module);
  bind_results(module);
  bind_task(module);
  nb::class_<EngineHandle>(module, "Engine")
      .def("__init__",
           [](EngineHandle* self, const pdf::Options& options) {
             new (self) EngineHandle{std::make_shared<Engine>(options.renderer)};
           })
      .def("open", start_open, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("fill", start_fill, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("attachments", list_attachments, nb::arg(), nb::arg().none())
      .def("read_attachment", read_attachment, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
           nb::arg(), nb::arg().none())
      .def("page", start_page, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  bind_batch(module);

  module.attr("version") = SPOOL_PYTHON_VERSION;
  module.def("find_inputs", find_inputs);
}

}  // namespace
}  // namespace spool::python

NB_MODULE(_native, module) { spool::python::bind(module); }
