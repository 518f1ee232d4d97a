#include "protocol/cancel_list.hpp"

#include <atomic>

#include "os/memory_file.hpp"

namespace spool::protocol {
namespace {

using CancelEntry = std::atomic_ref<RequestId>;
static_assert(CancelEntry::is_always_lock_free, "a lock would not reach across processes");

constexpr std::size_t list_size = CancelList::capacity * sizeof(RequestId);

CancelEntry slot(const os::Mapping& memory, std::size_t index) {
  return CancelEntry(reinterpret_cast<RequestId*>(memory.bytes().data())[index]);
}

}  // namespace

os::Fd CancelList::make_file() {
  os::Fd file = os::make_memory_file("spool-cancel", list_size);
  os::seal_size(file.get());
  return file;
}

CancelList::CancelList(int file) : memory_(os::Mapping::shared(file, list_size)) {}

void CancelList::cancel(RequestId id) noexcept { slot(memory_, next_++ % capacity).store(id); }

bool CancelList::cancelled(RequestId id) const noexcept {
  for (std::size_t index = 0; index < capacity; ++index) {
    if (slot(memory_, index).load() == id) return true;
  }
  return false;
}

}  // namespace spool::protocol
