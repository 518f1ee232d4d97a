#include "job.hpp"

#include <stdexcept>
#include <thread>
#include <tuple>

namespace spool::python {

void Tickets::push(std::uint64_t ticket) {
  {
    const std::scoped_lock lock(mutex_);
    tickets_.push_back(ticket);
  }
  pushed_.notify_one();
}

std::vector<std::uint64_t> Tickets::take() {
  std::unique_lock lock(mutex_);
  pushed_.wait(lock, [this] { return !tickets_.empty(); });
  return std::exchange(tickets_, {});
}

void Exchange::announce(Lock lock) {
  decltype(to_notify_) due;
  if (ready()) due.swap(to_notify_);
  lock.unlock();
  changed_.notify_all();
  for (const auto& [tickets, ticket] : due) tickets->push(ticket);
}

void Exchange::put(Outcome outcome) {
  Lock lock(mutex_);
  changed_.wait(lock, [this] { return outcomes_.size() < capacity_ || cancelled_; });
  if (cancelled_) return;
  outcomes_.push_back(std::move(outcome));
  announce(std::move(lock));
}

void Exchange::end() {
  Lock lock(mutex_);
  ended_ = true;
  announce(std::move(lock));
}

void Exchange::set_progress(const pdf::BatchProgress& progress) {
  const Lock lock(mutex_);
  progress_ = {progress.pages_done, progress.pages_expected};
}

pdf::detail::BatchHooks Exchange::input_hooks() {
  const auto next_input = [this]() -> std::optional<pdf::detail::SuppliedInput> {
    Lock lock(mutex_);
    if (inputs_.empty()) {
      if (!std::exchange(input_wanted_, true)) announce(std::move(lock));
      return std::nullopt;
    }
    pdf::detail::SuppliedInput input = std::move(inputs_.front());
    inputs_.pop_front();
    return input;
  };
  const auto inputs_ended = [this] {
    const Lock lock(mutex_);
    return inputs_ended_ && inputs_.empty();
  };
  return {.next_input = next_input, .inputs_ended = inputs_ended, .wake = input_came_};
}

bool Exchange::wait(Seconds timeout) {
  Lock lock(mutex_);
  return changed_.wait_for(lock, timeout, [this] { return ready(); });
}

void Exchange::notify(std::shared_ptr<Tickets> tickets, std::uint64_t ticket) {
  Lock lock(mutex_);
  to_notify_.emplace_back(std::move(tickets), ticket);
  announce(std::move(lock));
}

std::optional<Outcome> Exchange::take() {
  Lock lock(mutex_);
  if (outcomes_.empty()) return std::nullopt;
  Outcome outcome = std::move(outcomes_.front());
  outcomes_.pop_front();
  announce(std::move(lock));
  return outcome;
}

bool Exchange::ended() {
  const Lock lock(mutex_);
  return ended_ && outcomes_.empty();
}

std::pair<int, int> Exchange::progress() {
  const Lock lock(mutex_);
  return progress_;
}

void Exchange::cancel() {
  std::deque<Outcome> dropped;  // Outlives the lock, as freeing a page takes a while.
  Lock lock(mutex_);
  cancelled_ = true;
  dropped.swap(outcomes_);
  announce(std::move(lock));
  cancel_.cancel();
}

bool Exchange::wait_for_demand() {
  Lock lock(mutex_);
  changed_.wait(lock, [this] { return input_wanted_ || cancelled_ || ended_; });
  return !cancelled_ && !ended_;
}

void Exchange::supply(std::optional<pdf::detail::SuppliedInput> input) {
  {
    const Lock lock(mutex_);
    if (input) {
      inputs_.push_back(std::move(*input));
      input_wanted_ = false;
    } else {
      inputs_ended_ = true;
    }
  }
  input_came_.set();
}

Job::Job(std::shared_ptr<Engine> engine, std::size_t capacity)
    : engine_(std::move(engine)),
      exchange_(std::make_unique<std::shared_ptr<Exchange>>(std::make_shared<Exchange>(capacity))) {
}

Job Job::batch(std::shared_ptr<Engine> engine, pdf::BatchOptions options, bool images,
               bool supplied, bool progress) {
  // Enough that the workers go on while Python does something else with a few pages.
  Job job(engine, 2 * static_cast<std::size_t>(engine->renderer.options().workers));
  Exchange& exchange = job.exchange();
  options.token = exchange.token();
  if (supplied) {
    const bool any_order = options.hooks.any_order;
    options.hooks = exchange.input_hooks();
    options.hooks.any_order = any_order;
  }
  if (progress) {
    options.on_progress = [&exchange](const pdf::BatchProgress& now) {
      exchange.set_progress(now);
    };
  }
  std::thread([engine = std::move(engine), exchange = *job.exchange_, options = std::move(options),
               run = images ? pdf::render_batch : pdf::text_batch] {
    try {
      exchange->put(run(engine->renderer, options,
                        [&](const pdf::PageReport& report) { exchange->put(report); }));
    } catch (...) {
      exchange->put(std::current_exception());
    }
    exchange->end();
  }).detach();
  return job;
}

Job::~Job() {
  if (fork_guard_.inherited()) {
    std::ignore = exchange_.release();
  } else if (exchange_) {
    cancel();
  }
}

Exchange& Job::exchange() const {
  if (fork_guard_.inherited()) {
    throw std::logic_error("these pages were started before a fork; call spool.pages in the child");
  }
  return **exchange_;
}

void Job::cancel() const {
  if (!fork_guard_.inherited()) exchange().cancel();
}

}  // namespace spool::python
