#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "os/atomic_file.hpp"
#include "os/file.hpp"

namespace spool::pdf::batch {

struct FileStamps {
  /// All zero if there is only the text file.
  os::SizeAndTime output{};
  /// Of the text file beside an image; all zero if there is none.
  os::SizeAndTime sidecar{};
  bool operator==(const FileStamps&) const = default;
};

/// Of the files that are asked for. Nothing if one of those is missing.
std::optional<FileStamps> stamps_at(const std::string& path, bool with_output,
                                    std::string_view sidecar_extension);

/// An image or text file and, if asked for, the text file beside it. Neither has a name before
/// commit(), and an image of no bytes never gets one. Failures throw std::system_error.
class OutputFile {
 public:
  using OnStamps = std::function<void(const FileStamps&)>;

  /// With no extension there is no sidecar.
  OutputFile(std::string path, std::string_view sidecar_extension);

  void write(std::span<const std::byte> bytes);
  /// Does nothing if there is no sidecar.
  void write_sidecar(std::string_view text);

  /// Calls `on_stamps`, names the sidecar, and then names the file. So wherever a run is killed, a
  /// file that can be seen has its text and its resume record. Some mounts set a file's time when
  /// it is closed or renamed; there `on_stamps` is called again at the end, with the new times.
  void commit(const OnStamps& on_stamps = {});

 private:
  std::string path_;
  std::string sidecar_extension_;
  os::AtomicFile file_;
  std::optional<os::AtomicFile> sidecar_;
  bool has_bytes_ = false;
};

}  // namespace spool::pdf::batch
