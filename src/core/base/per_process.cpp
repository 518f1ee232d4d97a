#include "core/base/per_process.hpp"

#include <array>
#include <new>
#include <utility>

#include "os/lifetime.hpp"

namespace spool::detail {
namespace {

struct Kept {
  const void* memory;
  Kept* next;
};
std::atomic<Kept*> kept{nullptr};

/// For each stage, newest first. Objects that a fork left behind stay in here, and so reachable.
std::array<std::atomic<PerProcessObject*>, static_cast<int>(UnloadStage::rest) + 1> unloadable{};

}  // namespace

void keep_forever(const void* memory) noexcept {
  if (auto* entry = new (std::nothrow) Kept{memory, nullptr}) entry->next = kept.exchange(entry);
}

void PerProcessObject::delete_on_unload(UnloadStage stage) noexcept {
  next_ = unloadable[static_cast<std::size_t>(stage)].exchange(this);
  os::on_unload(unload);
}

void PerProcessObject::unload() noexcept {
  for (auto& newest : unloadable) {
    for (PerProcessObject* object = newest.load(); object != nullptr && !object->inherited();) {
      delete std::exchange(object, object->next_);
    }
  }
}

}  // namespace spool::detail
