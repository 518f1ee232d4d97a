#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/output/context.hpp"
#include "protocol/tiff_joiner.hpp"

namespace spool::pdf::batch {

/// Makes one text of many pages. Plain text has a form feed after each page, so that the pages
/// after a failed one keep their numbers. In Markdown that would spoil the next line: an empty line
/// parts its pages, and a comment stands for one that failed.
class TextJoiner {
 public:
  explicit TextJoiner(TextFormat format) : format_(format) {}

  /// What the page adds.
  std::string add(const PageReport& report);

 private:
  TextFormat format_;
  bool started_ = false;
};

/// Puts pages one after another into one run of bytes.
class PageJoiner {
 public:
  using Sink = std::function<void(std::span<const std::byte>)>;

  PageJoiner(const OutputContext& context, Sink sink);

  /// A page that failed or was not drawn adds nothing to images. A page that does not fit in a TIFF
  /// file is marked as failed, and so is every later one.
  void add(PageReport& report);
  void finish();

  /// True once a page has been added that did not fail.
  bool has_pages() const { return has_pages_; }
  /// True once a page has not fitted in the TIFF file.
  bool is_full() const { return full_; }

 private:
  void add_tiff(PageReport& report);

  std::optional<TextJoiner> text_;
  Sink sink_;
  std::optional<protocol::TiffJoiner> tiff_;
  bool has_pages_ = false;
  bool has_tiff_pages_ = false;
  bool full_ = false;
};

/// Makes `report` that of a page for which its TIFF file has no room.
void mark_tiff_full(PageReport& report);

}  // namespace spool::pdf::batch
