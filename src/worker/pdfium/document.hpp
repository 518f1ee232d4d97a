#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "os/fd.hpp"
#include "protocol/messages.hpp"
#include "worker/file/file_reader.hpp"
#include "worker/pdfium/calls.hpp"

namespace spool::worker {
namespace layout {
class Spellings;
}
namespace objects {
class Parser;
}

/// An open PDF. Its calls throw Failure.
class Document {
 public:
  Document(os::Fd file, const std::vector<std::string>& passwords);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  ~Document();

  /// Everything but the id, the usage and the page sizes.
  protocol::Opened describe() const;
  int page_count() const noexcept { return page_count_; }
  /// Of the crop box, without reading the page's content. 0 by 0 if it cannot be read.
  protocol::PageSize page_size(int index) const noexcept;
  protocol::Warnings warnings() const noexcept { return warnings_; }

  /// Throws if a read has failed, which makes whatever PDFium made of it worthless.
  void check_reads() const { reader_.check(); }

  /// Notes that its fonts have stand-ins that were chosen for one page.
  void note_own_stand_ins() noexcept { has_own_stand_ins_ = true; }
  /// Whether it must be reloaded before another page is loaded. That page must not inherit such
  /// stand-ins. PDFium also keeps every stream that it has read, which may be `allowance` bytes.
  bool needs_reload(std::uint64_t allowance) const noexcept;
  /// None of its pages may be loaded.
  void reload();

  /// Opened on first need, and closed by reload().
  objects::Parser& parser();

  /// Where sampled_spellings() keeps its result, also across reload().
  std::shared_ptr<const layout::Spellings>& spellings() noexcept { return spellings_; }

  FileReader& reader() noexcept { return reader_; }
  pdfium::Document* handle() const noexcept { return handle_.get(); }
  pdfium::Form* form() const noexcept { return form_.get(); }

 private:
  static int read_for_pdfium(void* document, unsigned long at, unsigned char* out,
                             unsigned long count);
  /// Returns PDFium's error, or 0.
  unsigned long try_to_load();
  /// False if it needs another password.
  bool load();
  bool load_with(const std::string& password);
  std::string info(const char* key) const;

  FileReader reader_;
  std::string ending_;  // PDFium sees these bytes after those of the file.
  pdfium::FileAccess access_;
  pdfium::FormFillInfo form_info_;
  pdfium::Owned<pdfium::Document> handle_;
  pdfium::Owned<pdfium::Form> form_;  // Must be destroyed before the document.

  std::unique_ptr<objects::Parser> parser_;
  std::shared_ptr<const layout::Spellings> spellings_;
  std::string password_;
  std::int32_t password_index_ = -1;
  int page_count_ = 0;
  protocol::Warnings warnings_;
  bool has_own_stand_ins_ = false;
  std::uint64_t read_by_load_ = 0;
  std::uint64_t read_until_loaded_ = 0;
};

}  // namespace spool::worker
