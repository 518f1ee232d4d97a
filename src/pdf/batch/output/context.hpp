#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/output/batch_item.hpp"
#include "pdf/batch/output/output_file.hpp"
#include "pdf/batch/output/reporter.hpp"

namespace spool::pdf::batch {

/// What every destination is made from. What it refers to outlives the destination.
struct OutputContext {
  Product product;
  const BatchOptions& options;
  Reporter& reporter;
  /// The most bytes in a TIFF file of many pages.
  std::uint32_t tiff_limit;
  /// Is told of each file in an output folder, and of the pages in it, as OutputFile::commit says.
  std::function<void(const BatchItem&, std::span<const PageReport>, const FileStamps&)> on_file;

  /// True if each image gets a text file beside it.
  bool sidecars() const {
    return product == Product::images && (options.encode.text || options.encode.only_needs_ocr);
  }
  bool extracts_text() const {
    return product == Product::text || sidecars() || options.encode.words;
  }
  /// False for a page that was made but not drawn, which is only in the text file.
  bool is_in_output(const PageReport& report) const {
    return product == Product::text || report.width > 0;
  }
};

}  // namespace spool::pdf::batch
