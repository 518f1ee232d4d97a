// pdf::Batch for Python. Every call that can wait frees the GIL.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include <atomic>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "engine.hpp"
#include "results.hpp"
#include "task.hpp"

namespace spool::python {
namespace {

using Report = std::optional<pdf::PageReport>;

/// What outlives the batch, for a task that is still under way.
struct Status {
  std::atomic<int> pages_done = 0;
  std::atomic<int> pages_expected = 0;
  std::atomic<bool> abandoned = false;

  /// A stopped batch reports what it had begun, with gaps. None of that may pass for a next page.
  nb::object to_python(const Report& report) const {
    const bool counts = report && !abandoned && report->status != pdf::PageStatus::cancelled;
    return counts ? python::to_python(*report) : nb::none();
  }
};

class PythonBatch {
 public:
  PythonBatch(const EngineHandle& handle, const pdf::Options& options, bool progress)
      : engine_(handle.engine) {
    pdf::BatchOptions batch = options.batch;
    if (progress) {
      batch.on_progress = [status = status_](const pdf::BatchProgress& now) {
        status->pages_done = now.pages_done;
        status->pages_expected = now.pages_expected;
      };
    }
    const WithoutGil unlocked;
    batch_.emplace(engine_->renderer, options.request, batch);
  }
  PythonBatch(const PythonBatch&) = delete;
  PythonBatch& operator=(const PythonBatch&) = delete;
  ~PythonBatch() {
    const WithoutGil unlocked;
    batch_.reset();
    engine_.reset();
  }

  void add(nb::handle source, const nb::str& name, const nb::str& folder) {
    batch().add(source_of(source), name_of(name), name_of(folder));
  }
  void add_failure(const nb::str& name, bool missing, const nb::str& cause) {
    const auto code = missing ? pdf::ErrorCode::not_found : pdf::ErrorCode::io;
    batch().add_failure(pdf::Error(code, name_of(cause), name_of(name)));
  }
  bool wait_for_room() {
    const WithoutGil unlocked;
    return batch().wait_for_room();
  }
  void close() { batch().close(); }

  nb::object next(double seconds) {
    Report report;
    {
      const WithoutGil unlocked;
      report = batch().next(duration_of(seconds));
    }
    return status_->to_python(report);
  }
  AnyTask next_task(std::optional<Ticket> ticket) {
    return {
        std::move(ticket),
        [&](const auto& reply, const TaskOptions& task) { return batch().next_task(reply, task); },
        [status = status_](const Report& report) { return status->to_python(report); }};
  }

  bool ended() { return batch().ended(); }
  std::pair<int, int> progress() const { return {status_->pages_done, status_->pages_expected}; }
  nb::tuple summary() {
    const pdf::BatchSummary summary = batch().summary();
    if (summary.stopped_by) throw pdf::Error(*summary.stopped_by);
    return nb::make_tuple(summary.ok, summary.skipped, summary.failed);
  }

  /// Does what ~Batch would, which cannot run while other threads are in its calls.
  void abandon() {
    if (fork_guard_.inherited() || ended()) return;
    status_->abandoned = true;
    const WithoutGil unlocked;
    batch().cancel();
    while (batch().next()) {
    }
  }

 private:
  pdf::Batch& batch() {
    if (fork_guard_.inherited() || !batch_) {
      throw std::logic_error(
          "these pages were started before a fork; call spool.pages in the child");
    }
    return *batch_;
  }

  detail::ForkGuard fork_guard_;
  std::shared_ptr<Engine> engine_;
  std::shared_ptr<Status> status_ = std::make_shared<Status>();
  std::optional<pdf::Batch> batch_;
};

}  // namespace

void bind_batch(nb::module_& module) {
  nb::class_<PythonBatch>(module, "Batch")
      .def(nb::init<const EngineHandle&, const pdf::Options&, bool>())
      .def("add", &PythonBatch::add)
      .def("add_failure", &PythonBatch::add_failure)
      .def("wait_for_room", &PythonBatch::wait_for_room)
      .def("close", &PythonBatch::close)
      .def("next", &PythonBatch::next)
      .def("next_task", &PythonBatch::next_task, nb::arg().none())
      .def("ended", &PythonBatch::ended)
      .def("progress", &PythonBatch::progress)
      .def("summary", &PythonBatch::summary)
      .def("abandon", &PythonBatch::abandon);
}

}  // namespace spool::python
