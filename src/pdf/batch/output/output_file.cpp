#include "pdf/batch/output/output_file.hpp"

#include <utility>

#include "pdf/batch/inputs/text.hpp"
#include "pdf/batch/naming/extensions.hpp"

namespace spool::pdf::batch {

std::optional<FileStamps> stamps_at(const std::string& path, bool with_output,
                                    std::string_view sidecar_extension) {
  const auto output = with_output ? os::size_and_time(path) : os::SizeAndTime{};
  const auto sidecar = sidecar_extension.empty()
                           ? os::SizeAndTime{}
                           : os::size_and_time(sidecar_of(path, sidecar_extension));
  if (!output || !sidecar) return std::nullopt;
  return FileStamps{*output, *sidecar};
}

OutputFile::OutputFile(std::string path, std::string_view sidecar_extension)
    : path_(std::move(path)), sidecar_extension_(sidecar_extension), file_(path_) {
  if (!sidecar_extension.empty()) sidecar_.emplace(sidecar_of(path_, sidecar_extension));
}

void OutputFile::write(std::span<const std::byte> bytes) {
  file_.write(bytes);
  has_bytes_ = has_bytes_ || !bytes.empty();
}

void OutputFile::write_sidecar(std::string_view text) {
  if (sidecar_) sidecar_->write(bytes_of(text));
}

void OutputFile::commit(const OnStamps& on_stamps) {
  const bool with_output = has_bytes_ || !sidecar_;
  const FileStamps before{with_output ? file_.stamp() : os::SizeAndTime{},
                          sidecar_ ? sidecar_->stamp() : os::SizeAndTime{}};
  if (on_stamps) on_stamps(before);
  if (sidecar_) sidecar_->commit();
  if (with_output) file_.commit();
  if (!on_stamps) return;

  const std::optional<FileStamps> after = stamps_at(path_, with_output, sidecar_extension_);
  // Another size means that another process has replaced the file already.
  if (after && *after != before && after->output.size == before.output.size &&
      after->sidecar.size == before.sidecar.size) {
    on_stamps(*after);
  }
}

}  // namespace spool::pdf::batch
