#include "model/checker/atomics.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "model/checker/scheduler.hpp"
#include "model/checker/shadow.hpp"
#include "model/checker/trace.hpp"

namespace spool::model::atomics {
namespace {

static_assert(std::endian::native == std::endian::little, "a Value is copied by its first bytes");

constexpr int history_length = 4;

struct Store {
  /// Whether a thread with this clock comes after some use of this store. If so, coherence forbids
  /// it to read an older one.
  bool is_known_to(const VectorClock& clock) const noexcept {
    int known = 0;
    for (std::size_t id = 0; id < max_threads; ++id) {
      known |= first_used.epochs[id] != 0 && first_used.epochs[id] <= clock.epochs[id] ? 1 : 0;
    }
    return known != 0;
  }

  Value value = 0;
  VectorClock released;       // What a thread that acquires from this store comes after.
  VectorClock first_used;     // When each thread first wrote or read it, or 0.
  bool used_seq_cst = false;  // If so, no later seq_cst load reads an older one.
};

/// One atomic's latest stores. Their modification order is the order in which they ran.
class History {
 public:
  void restart(Value value) noexcept {
    count_ = 0;
    append(value);
  }
  int size() const noexcept { return std::min(count_, history_length); }
  /// The latest has age 0.
  Store& at_age(int age) noexcept {
    return stores_[static_cast<std::size_t>(count_ - 1 - age) % history_length];
  }
  Store& append(Value value) noexcept {
    ++count_;
    return at_age(0) = {value, {}, {}, false};
  }

 private:
  std::array<Store, history_length> stores_;
  int count_ = 0;
};

std::array<History, 4096> histories;
std::uint16_t histories_used = 0;
std::uint32_t histories_schedule = 0;

bool acquires(std::memory_order order) noexcept {
  return order != std::memory_order_relaxed && order != std::memory_order_release;
}
bool releases(std::memory_order order) noexcept { return order >= std::memory_order_release; }

Value in_memory(const Operand& operand) noexcept {
  Value value = 0;
  std::memcpy(&value, operand.address, operand.size);
  return value;
}

/// Takes a step, and finds the atomic's history. Null for an atomic that is not the scenario's.
History* arrive_at(const Operand& operand) noexcept {
  if (!shadow::is_tracked(operand.address)) return nullptr;
  step();
  const std::uint32_t number = scheduler::schedule_number();
  if (std::exchange(histories_schedule, number) != number) histories_used = 0;
  std::uint16_t& index = shadow::atomic_index(operand.address);
  const bool is_new = index == 0;
  if (is_new && (index = ++histories_used) == histories.size()) {
    fail(Fault::limit, "over %zu atomics", histories.size());
  }
  History& history = histories[index];
  // Code that is not instrumented may have constructed another atomic here.
  const Value value = in_memory(operand);
  if (is_new || history.at_age(0).value != value) history.restart(value);
  return &history;
}

void note_use(Store& store, std::memory_order order) noexcept {
  Epoch& first = store.first_used.epochs[scheduler::current->id];
  if (first == 0) first = scheduler::current->epoch();
  store.used_seq_cst |= order == std::memory_order_seq_cst;
}

Value read(const Operand& operand, Store& store, std::memory_order order) noexcept {
  if (acquires(order)) scheduler::current->acquire(store.released);
  shadow::access(operand.address, operand.size, shadow::Kind::atomic_read, operand.caller);
  note_use(store, order);
  return store.value;
}

enum class Write { store, modify };

void write(const Operand& operand, History* history, Write kind, Value value,
           std::memory_order order) noexcept {
  std::memcpy(operand.address, &value, operand.size);
  if (history == nullptr) return;
  // A read-modify-write continues the release sequence of the store that it reads.
  const VectorClock inherited = kind == Write::modify ? history->at_age(0).released : VectorClock();
  if (acquires(order)) scheduler::current->acquire(inherited);
  shadow::access(operand.address, operand.size, shadow::Kind::atomic_write, operand.caller);
  Store& store = history->append(in_memory(operand));
  trace::record(kind == Write::modify ? "modify" : "store", operand.address, store.value, order);
  store.released = inherited;
  note_use(store, order);
  if (releases(order)) scheduler::current->release(store.released);
}

int oldest_readable_age(History& history, std::memory_order order) noexcept {
  int age = 0;
  for (; age + 1 < history.size(); ++age) {
    const Store& store = history.at_age(age);
    if (order == std::memory_order_seq_cst && store.used_seq_cst) break;
    if (store.is_known_to(scheduler::current->clock)) break;
  }
  return age;
}

}  // namespace

Value load(const Operand& operand, std::memory_order order) noexcept {
  History* history = arrive_at(operand);
  if (history == nullptr) return in_memory(operand);
  const int oldest = oldest_readable_age(*history, order);
  const int age = oldest > 0 ? scheduler::strategy().disturb(Disturbance::stale_load, oldest) : 0;
  Store& store = history->at_age(age);
  trace::record(age > 0 ? "STALE load" : "load", operand.address, store.value, order);
  return read(operand, store, order);
}

void store(const Operand& operand, Value value, std::memory_order order) noexcept {
  write(operand, arrive_at(operand), Write::store, value, order);
}

Value modify(const Operand& operand, Value (*combine)(Value, Value), Value argument,
             std::memory_order order) noexcept {
  History* history = arrive_at(operand);
  const Value before = in_memory(operand);
  write(operand, history, Write::modify, combine(before, argument), order);
  return before;
}

Value compare_exchange(const Operand& operand, Value expected, Value desired,
                       std::memory_order success, std::memory_order failure) noexcept {
  History* history = arrive_at(operand);
  const Value before = in_memory(operand);
  if (before == expected) {
    write(operand, history, Write::modify, desired, success);
  } else if (history != nullptr) {
    trace::record("failed compare", operand.address, before, failure);
    read(operand, history->at_age(0), failure);
  }
  return before;
}

}  // namespace spool::model::atomics
