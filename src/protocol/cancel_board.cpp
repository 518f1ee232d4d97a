#include "protocol/cancel_board.hpp"

#include <atomic>

#include "os/memory_file.hpp"

namespace spool::protocol {
namespace {

using BoardSlot = std::atomic_ref<RequestId>;
static_assert(BoardSlot::is_always_lock_free, "a lock would not reach across processes");

constexpr std::size_t board_size = CancelBoard::capacity * sizeof(RequestId);

BoardSlot slot(const os::Mapping& memory, std::size_t index) {
  return BoardSlot(reinterpret_cast<RequestId*>(memory.bytes().data())[index]);
}

}  // namespace

os::Fd CancelBoard::make_file() {
  os::Fd file = os::make_memory_file("spool-cancel", board_size);
  os::seal_size(file.get());
  return file;
}

CancelBoard::CancelBoard(int file) : memory_(os::Mapping::shared(file, board_size)) {}

void CancelBoard::cancel(RequestId id) noexcept { slot(memory_, next_++ % capacity).store(id); }

bool CancelBoard::cancelled(RequestId id) const noexcept {
  for (std::size_t index = 0; index < capacity; ++index) {
    if (slot(memory_, index).load() == id) return true;
  }
  return false;
}

}  // namespace spool::protocol
