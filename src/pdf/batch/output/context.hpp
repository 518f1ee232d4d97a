#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/naming/extensions.hpp"
#include "pdf/batch/output/batch_item.hpp"
#include "pdf/batch/output/output_file.hpp"
#include "pdf/batch/output/reporter.hpp"

namespace spool::pdf::batch {

/// What every destination is made from. What it refers to outlives the destination.
struct OutputContext {
  const PageRequest& request;  ///< It has a format if its pictures are written.
  const BatchOptions& options;
  Reporter& reporter;
  /// The most bytes in a TIFF file of many pages.
  std::uint32_t tiff_limit;
  /// Is told of each file in an output folder, and of the pages in it, as OutputFile::commit says.
  std::function<void(const BatchItem&, std::span<const PageReport>, const FileStamps&)> on_file{};

  /// The extension of the text file beside each image. Empty if there is none.
  std::string_view sidecars() const {
    const bool wanted = request.image && (request.text || request.only == Only::needs_ocr);
    return wanted ? text_extension(request) : "";
  }
  /// True if a file can hold more than one page.
  bool joins_pages() const { return !request.image || request.format == Format::tiff; }
  /// False for a page that was made but not drawn, which is only in the text file.
  bool is_in_output(const PageReport& report) const { return !request.image || report.width > 0; }
};

}  // namespace spool::pdf::batch
