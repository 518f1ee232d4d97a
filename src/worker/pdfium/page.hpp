#pragma once

#include <optional>

#include "protocol/messages.hpp"
#include "worker/pdfium/calls.hpp"
#include "worker/pdfium/document.hpp"

namespace spool::worker {

/// A page with its content parsed. It must go before its document. Its calls throw Failure.
class LoadedPage {
 public:
  LoadedPage(Document& document, int index, protocol::Box box);
  LoadedPage(const LoadedPage&) = delete;
  LoadedPage& operator=(const LoadedPage&) = delete;
  ~LoadedPage();

  protocol::PageSize size() const;
  bool lacks_a_font();

  pdfium::Page* handle() const noexcept { return handle_.get(); }
  pdfium::Form* form() const noexcept { return document_.form(); }

 private:
  void load(int index);
  void widen_to_media_box(int index);

  Document& document_;
  pdfium::Owned<pdfium::Page> handle_;
  std::optional<pdfium::Rect> crop_box_to_restore_;
  std::optional<bool> lacks_a_font_;
};

}  // namespace spool::worker
