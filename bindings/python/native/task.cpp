#include "task.hpp"

#include <nanobind/stl/vector.h>

#include <tuple>

namespace spool::python {
namespace {

// Python's object holds the pointer, and not the reverse: a shared_ptr that nanobind made from a
// Python object would need the GIL on whichever thread dropped it last.
struct TicketsHandle {
  std::shared_ptr<Tickets> tickets = std::make_shared<Tickets>();
};

}  // namespace

void Tickets::push(std::uint64_t number) {
  {
    const std::scoped_lock lock(mutex_);
    numbers_.push_back(number);
  }
  pushed_.notify_one();
}

std::vector<std::uint64_t> Tickets::take() {
  std::unique_lock lock(mutex_);
  pushed_.wait(lock, [this] { return !numbers_.empty(); });
  return std::exchange(numbers_, {});
}

AnyTask::~AnyTask() {
  cancel();
  if (fork_guard_.inherited()) std::ignore = state_.release();
}

bool AnyTask::wait(double seconds) const {
  fork_guard_.check();
  const WithoutGil unlocked;
  return state_->ended.wait(duration_of(seconds));
}

nb::object AnyTask::result() const {
  fork_guard_.check();
  return state_->result();
}

void AnyTask::cancel() const {
  if (state_ && !fork_guard_.inherited()) state_->cancel();
}

void bind_task(nb::module_& module) {
  const nb::class_<Ticket> ticket(module, "Ticket");
  nb::class_<TicketsHandle>(module, "Tickets")
      .def(nb::init<>())
      .def("ticket",
           [](TicketsHandle& self, std::uint64_t number) {
             return Ticket{self.tickets, number};
           })
      .def("take", [](TicketsHandle& self) {
        const WithoutGil unlocked;
        return self.tickets->take();
      });
  nb::class_<AnyTask>(module, "Task")
      .def("wait", &AnyTask::wait)
      .def("result", &AnyTask::result)
      .def("cancel", &AnyTask::cancel);
}

}  // namespace spool::python
