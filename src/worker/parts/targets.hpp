#pragma once

#include <functional>
#include <map>
#include <optional>

#include "worker/objects/parser.hpp"
#include "worker/pdfium/document.hpp"

namespace spool::worker {

/// Tells where links and outline entries lead.
class TargetReader {
 public:
  explicit TargetReader(Document& document) : document_(document) {}

  /// A link without its box, or nothing if it leads nowhere. `stored` gives the link's dictionary,
  /// for what PDFium does not tell. `from` is the page that has the link. It may turn the parser.
  std::optional<pdf::Link> read(pdfium::Action* action, pdfium::Destination* destination,
                                const std::function<objects::Object()>& stored,
                                std::optional<int> from);

 private:
  struct Frame {
    pdfium::Matrix to_shown{};
    protocol::PageSize size{};
  };

  std::optional<pdf::Link> read_destination(pdfium::Destination* destination);
  const std::optional<Frame>& frame_of(int page);

  Document& document_;
  std::map<int, std::optional<Frame>> frames_;
};

}  // namespace spool::worker
