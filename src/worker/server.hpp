#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "os/fd.hpp"
#include "protocol/cancel_list.hpp"
#include "protocol/messages.hpp"
#include "protocol/payload.hpp"
#include "worker/draw/canvas.hpp"
#include "worker/draw/draw.hpp"
#include "worker/embedded/image_files.hpp"
#include "worker/images/large_images.hpp"
#include "worker/pdfium/document.hpp"
#include "worker/pdfium/page.hpp"

namespace spool::worker {

/// A reply, without its usage, and the memory file that goes with it, if any.
template <class Message>
struct Answer {
  Message message{};
  os::Fd file{};
};

/// Does what requests ask. Its calls throw Failure, image::TooLarge, std::bad_alloc, or
/// std::system_error when the kernel refuses memory.
class Server {
 public:
  Server(protocol::CancelList cancel_list, std::uint64_t max_memory)
      : cancel_list_(std::move(cancel_list)), max_memory_(max_memory) {}

  Answer<protocol::Opened> serve(const protocol::Open& request, os::Fd file);
  /// `live` may be a memory file to draw in, which the parent watches.
  Answer<protocol::PageDone> serve(const protocol::Page& request, os::Fd live);
  Answer<protocol::Exported> serve(const protocol::Export& request, os::Fd file);
  void close(protocol::DocumentId document);

  /// Frees what only the last request needed. Call it once the reply is on its way.
  void tidy();

 private:
  /// Requests with equal keys can share a loaded page. Its cached images are decoded for one scale.
  struct PageKey {
    protocol::DocumentId document = 0;
    std::int32_t index = 0;
    protocol::Box box = protocol::Box::crop;
    protocol::Geometry scale{};
    bool drawn = false;
    bool text = false;
    bool annotations = false;
    bool print = false;
    bool operator==(const PageKey&) const = default;
  };

  void stop_if_cancelled(protocol::RequestId id) const;
  Document& open_document(protocol::DocumentId id);
  /// Calls `work`, and tells a failed read of the file from damage to `subject`.
  auto checking_reads(Document& document, const char* subject, const auto& work);
  protocol::OutgoingPayload make_export(Document& document, const protocol::Export& request,
                                        const pdf::detail::Export& wanted);
  Answer<protocol::PageDone> make_page(Document& document, const protocol::Page& asked,
                                       const os::Fd& live);
  LoadedPage& load_page(Document& document, const protocol::Page& asked);

  protocol::CancelList cancel_list_;
  std::uint64_t max_memory_;
  std::map<protocol::DocumentId, Document> documents_;
  std::unique_ptr<LoadedPage> page_;
  PageKey page_key_;
  bool page_is_damaged_ = false;
  bool keep_page_ = false;
  /// Closing a page can take as long as drawing one, so it waits until the reply has gone.
  std::unique_ptr<LoadedPage> previous_page_;
  Canvas canvas_;
  embedded::ImageFiles image_files_;
  LargeImages large_images_{LargeImages::use_from_environment()};
};

}  // namespace spool::worker
