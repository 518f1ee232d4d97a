#pragma once

#include <cstddef>
#include <functional>

#include <spool/executor.hpp>
#include <spool/pdf/page.hpp>
#include <spool/timer.hpp>

#include "os/fd.hpp"
#include "os/mapping.hpp"
#include "protocol/geometry.hpp"

namespace spool::pdf::detail {

/// Memory in which a worker draws a page while the parent looks on. PDFium cannot pause inside a
/// form or an image, so a worker could not send such pictures itself. Only copies leave here, since
/// the worker can write to it at any time. It belongs to the supervisor's thread.
class LiveCanvas {
 public:
  using Show = std::function<void(Page picture)>;

  /// Gives `show` a picture a few times a second, if it has changed. Throws std::system_error.
  LiveCanvas(Executor& supervisor, protocol::PageSize size, const protocol::Layout& layout,
             bool transparent, Show show);

  /// For the worker, once.
  os::Fd take_file() { return std::move(file_); }

 private:
  void look();

  PageOutput last_;  // Without pixels until there is ink.
  std::size_t size_;
  os::Fd file_;
  os::Mapping memory_;
  Show show_;
  Timer timer_;
};

}  // namespace spool::pdf::detail
