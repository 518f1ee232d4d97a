#include "pdf/batch/output/extraction_folder.hpp"

#include <algorithm>
#include <cstring>

#include "os/atomic_file.hpp"
#include "os/file.hpp"
#include "pdf/batch/naming/hash.hpp"
#include "pdf/batch/naming/safe_name.hpp"

namespace spool::pdf::batch {
namespace {

bool holds_exactly(const std::string& path, std::span<const std::byte> bytes) {
  constexpr std::size_t step = std::size_t{1} << 20U;  // In bytes.
  const os::Fd file = os::open_regular_file(path);
  const auto stamp = file ? os::size_and_time(file.get()) : std::nullopt;
  if (!stamp || stamp->size != bytes.size()) return false;
  for (std::size_t at = 0; at < bytes.size(); at += step) {
    const std::size_t count = std::min(step, bytes.size() - at);
    const std::string part = os::read_range(file.get(), at, count);
    if (part.size() != count || std::memcmp(part.data(), &bytes[at], count) != 0) return false;
  }
  return true;
}

}  // namespace

std::string ExtractionFolder::take(const std::string& place, std::string_view name, Use use,
                                   std::span<const std::byte> bytes) {
  const auto key_of = [&](std::string_view step) {
    return hash_of(os::without_case(place + std::string(step)));
  };
  const auto first = taken_.find(key_of(name));
  const bool skips = first != taken_.end() && use != Use::shared_folder;
  for (int number = skips ? first->second.last_number + 1 : 1;; ++number) {
    std::string step = numbered(name, number);
    const std::string path = std::string(prefix_).append(place).append(step);
    const auto taken = taken_.find(key_of(step));
    if (taken != taken_.end() && !(use == Use::shared_folder && taken->second.is_folder)) continue;
    if (os::is_link(path) ||
        (os::is_present(path) &&
         !(use == Use::file ? holds_exactly(path, bytes) : os::is_folder(path))))
      continue;
    if (skips) first->second.last_number = number;
    taken_.try_emplace(key_of(step), Taken{.is_folder = use != Use::file});
    return step;
  }
}

void ExtractionFolder::write(const std::string& place, std::string_view name,
                             std::span<const std::byte> bytes, std::string& path) {
  path = prefix_ + place + take(place, name, Use::file, bytes);
  if (os::is_present(path) && holds_exactly(path, bytes)) return;
  os::AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace spool::pdf::batch
