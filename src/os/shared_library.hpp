#pragma once

#include <filesystem>

namespace spool::os {

/// A shared library that stays loaded until the process ends.
class SharedLibrary {
 public:
  /// Throws std::runtime_error, which names the file and the cause.
  explicit SharedLibrary(const std::filesystem::path& file);

  /// The address of an exported symbol, or null.
  void* find(const char* name) const noexcept;

 private:
  void* handle_;
};

}  // namespace spool::os
