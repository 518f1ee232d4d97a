// spool._native: the renderer's calls, one for one. spool/_native.pyi describes them.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include <spool/pdf.hpp>

#include "job.hpp"
#include "options.hpp"
#include "results.hpp"

namespace spool::python {
namespace {

/// Lets other Python threads run while it lives.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      // Before 3.14, an interpreter that is ending unwinds a daemon thread that asks for the GIL,
      // which would abort the process here. So the thread waits for the end, as it does in 3.14.
      while (true) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

// Python's objects hold these pointers, and not the reverse: a shared_ptr that nanobind made from a
// Python object would need the GIL on whichever thread dropped it last.
struct EngineHandle {
  std::shared_ptr<Engine> engine;
};
struct TicketsHandle {
  std::shared_ptr<Tickets> tickets = std::make_shared<Tickets>();
};

pdf::Source source_of(const nb::bytes& data) {
  const std::span bytes(data.c_str(), data.size());
  const WithoutGil unlocked;
  return pdf::Source::bytes(bytes);
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const pdf::Error& error) {
    const nb::object raised = to_python(error);
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  } catch (const pdf::BatchOptionError& error) {
    PyErr_SetObject(PyExc_ValueError, name_to_python(error.what()).ptr());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError,
                    nb::make_tuple(error.code().value(), name_to_python(error.what())).ptr());
  }
}

void bind_job(nb::module_& module) {
  using pdf::detail::SuppliedInput;
  nb::class_<TicketsHandle>(module, "Tickets")
      .def(nb::init<>())
      .def("take", [](TicketsHandle& self) {
        const WithoutGil unlocked;
        return self.tickets->take();
      });

  nb::class_<Job>(module, "Job")
      .def("wait",
           [](Job& job, double seconds) {
             const WithoutGil unlocked;
             return job.exchange().wait(Seconds(seconds));
           })
      .def("notify", [](Job& job, TicketsHandle& tickets,
                        std::uint64_t ticket) { job.exchange().notify(tickets.tickets, ticket); })
      .def("take",
           [](Job& job) {
             const std::optional<Outcome> outcome = job.exchange().take();
             return outcome ? to_python(*outcome) : nb::none();
           })
      .def("ended", [](Job& job) { return job.exchange().ended(); })
      .def("progress", [](Job& job) { return job.exchange().progress(); })
      .def("cancel", &Job::cancel)
      .def("wait_for_demand",
           [](Job& job) {
             const WithoutGil unlocked;
             return job.exchange().wait_for_demand();
           })
      .def("supply_path",
           [](Job& job, const nb::str& path) {
             job.exchange().supply(SuppliedInput{.path = name_of(path)});
           })
      .def("supply_bytes",
           [](Job& job, const nb::str& name, const nb::bytes& data, const nb::str& folder) {
             job.exchange().supply(
                 SuppliedInput{.path = name_of(name),
                               .source = std::make_shared<pdf::Source>(source_of(data)),
                               .folder = name_of(folder)});
           })
      .def("supply_error",
           [](Job& job, const nb::str& name, bool missing, const nb::str& cause) {
             const auto code = missing ? pdf::ErrorCode::not_found : pdf::ErrorCode::io;
             job.exchange().supply(SuppliedInput{
                 .path = name_of(name), .error = pdf::Error(code, name_of(cause), name_of(name))});
           })
      .def("end_inputs", [](Job& job) { job.exchange().supply(std::nullopt); });
}

Job start_open(EngineHandle& self, const nb::str& name, nb::handle source,
               std::vector<std::string> passwords) {
  pdf::Source input = nb::isinstance<nb::bytes>(source) ? source_of(nb::borrow<nb::bytes>(source))
                                                        : pdf::Source(name_of(source));
  const pdf::OpenOptions options{
      .passwords = std::move(passwords), .name = name_of(name), .outline = true};
  return Job::task(self.engine, [&](const auto& reply, const TaskOptions& task) {
    self.engine->renderer.open(std::move(input), options, reply, task);
  });
}

Job start_page(EngineHandle& self, const pdf::Document& document, int page,
               const nb::dict& options) {
  pdf::Renderer& renderer = self.engine->renderer;
  return Job::task(self.engine, [&](const auto& reply, const TaskOptions& task) {
    if (nb::cast<bool>(options["image"])) {
      renderer.encode(document, page, render_options(options), encode_options(options), reply,
                      task);
    } else {
      renderer.text(document, page, text_options(options), reply, task);
    }
  });
}

Job start_info(EngineHandle& self, const pdf::Document& document, int page) {
  return Job::task(self.engine, [&](const auto& reply, const TaskOptions& task) {
    self.engine->renderer.page_info(document, page, reply, task);
  });
}

Job start_batch(EngineHandle& self, const nb::dict& options, bool supplied) {
  return Job::batch(self.engine, batch_options(options), nb::cast<bool>(options["image"]), supplied,
                    nb::cast<bool>(options["progress"]));
}

nb::list find_inputs(const nb::str& path) {
  const std::string name = name_of(path);
  std::vector<pdf::detail::SuppliedInput> found;
  {
    const WithoutGil unlocked;
    found = pdf::detail::find_inputs({name});
  }
  nb::list list;
  for (const auto& input : found) {
    list.append(input.error ? to_python(*input.error) : name_to_python(input.path));
  }
  return list;
}

void bind(nb::module_& module) {
  // Daemon threads may rightly hold our objects when the interpreter ends.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  bind_results(module);
  bind_job(module);
  nb::class_<EngineHandle>(module, "Engine")
      .def("__init__",
           [](EngineHandle* self, const nb::dict& options) {
             new (self) EngineHandle{std::make_shared<Engine>(renderer_options(options))};
           })
      .def("open", start_open)
      .def("page", start_page)
      .def("info", start_info)
      .def("batch", start_batch);

  module.attr("version") = SPOOL_PYTHON_VERSION;
  module.def("find_inputs", find_inputs);
  module.def("choose_pages", [](const std::string& pages, int page_count) {
    return pdf::detail::choose_pages(pages, page_count);
  });
  module.def("read_passwords", [](const nb::str& file) {
    const std::string name = name_of(file);
    const WithoutGil unlocked;
    return pdf::read_passwords(name);
  });
}

}  // namespace
}  // namespace spool::python

NB_MODULE(_native, module) { spool::python::bind(module); }
