#include <spool/pdf/source.hpp>

#include "os/fd.hpp"
#include "pdf/source/input.hpp"

namespace spool::pdf {

Source::Source(std::unique_ptr<detail::Input> input) noexcept : input_(input.release()) {}

void Source::Delete::operator()(detail::Input* input) const noexcept { delete input; }

Source Source::from_path(const std::filesystem::path& path) {
  return Source(std::make_unique<detail::Input>(detail::Input::at(path)));
}

Source Source::from_bytes(std::span<const std::byte> bytes) {
  return Source(
      std::make_unique<detail::Input>(detail::Input::of_bytes({bytes.begin(), bytes.end()})));
}

Source Source::descriptor(int fd) {
  return Source(std::make_unique<detail::Input>(detail::Input::of_descriptor(os::duplicate(fd))));
}

}  // namespace spool::pdf
