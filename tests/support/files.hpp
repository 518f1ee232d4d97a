#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace spool::test {

std::string read_file(const std::filesystem::path& path);

/// Makes the folders above `path` too.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// The files below `folder`, hidden ones too, as sorted relative paths. None if it is missing.
std::vector<std::string> list_files(const std::filesystem::path& folder);

/// A fresh temporary folder, removed with all that is in it.
class ScratchDir {
 public:
  ScratchDir();
  ScratchDir(const ScratchDir&) = delete;
  ScratchDir& operator=(const ScratchDir&) = delete;
  ~ScratchDir();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  /// Writes a file in the folder and returns its full path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

}  // namespace spool::test
