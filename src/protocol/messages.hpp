#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <spool/pdf/exports.hpp>
#include <spool/pdf/request.hpp>
#include <spool/pdf/warning.hpp>

#include "protocol/geometry.hpp"

// What a parent and its worker say to each other, one message a packet of an os::Channel.
//
//   Start (with the cancel list)  ->  Hello
//   Open (with the file)           ->  Opened or Failed
//   Page                           ->  PageDone or Failed
//   Export                         ->  Exported or Failed
//   Close                              no reply
//
// The worker serves requests one at a time, in order, and the parent may send ahead. So, once
// every reply has been read, a worker is working on (or died during) its oldest unanswered request,
// which started when it was sent or when the reply before it came, whichever was later. A worker
// exits when its channel closes, and at once when its parent process dies.

namespace spool::protocol {

/// Changes whenever a message does. Start and Hello always begin with it.
inline constexpr std::uint32_t version = 6;
/// Where a worker finds its end of the channel. It takes no arguments.
inline constexpr int worker_channel_fd = 3;
inline constexpr std::size_t max_packet_size = std::size_t{64} * 1024;
/// PDFium's own limit.
inline constexpr std::int32_t max_page_count = 1 << 20;

// Past these limits a worker leaves the rest out, and says so.
inline constexpr std::size_t max_outline_entries = 100'000;
inline constexpr std::size_t max_outline_depth = 64;
inline constexpr std::size_t max_links = 10'000;  ///< Of one page.
/// For the titles and targets of an outline together, and for the targets of a page's links.
inline constexpr std::size_t max_navigation_text = std::size_t{16} << 20U;
/// A longer label has "..." in place of its middle.
inline constexpr std::size_t max_label_size = 1024;

// Past these limits an Export fails.
inline constexpr std::uint64_t max_export_size = std::uint64_t{4} << 30U;  ///< In bytes.
inline constexpr std::size_t max_listed = 100'000;  ///< Attachments, or the images of one page.
inline constexpr std::size_t max_list_size = std::size_t{64} << 20U;  ///< Of such a list, in bytes.

/// The parent chooses both. A request's is never 0, and never used twice with one worker.
using RequestId = std::uint64_t;
using DocumentId = std::uint64_t;

using pdf::Box;
using pdf::Sandbox;
using Warnings = pdf::EnumSet<pdf::Warning>;

enum class Code : std::uint8_t {
  cancelled,
  not_pdf,
  damaged,
  password_required,
  wrong_password,
  page_out_of_range,  ///< Also for a region that lies outside the page.
  too_large,
  out_of_memory,
  io,
  invalid_value,
  last = invalid_value,  ///< For the decoder.
};

/// Bytes that come with a message. Small ones are in `bytes`. Otherwise that is empty, and the
/// packet carries a sealed memory file. See payload.hpp.
struct Payload {
  std::uint64_t size = 0;
  std::vector<std::byte> bytes{};
  bool operator==(const Payload&) const = default;
};

// Requests.

struct Start {
  Sandbox sandbox = Sandbox::automatic;
  std::uint64_t max_memory = 0;          ///< In bytes; 0 for no limit.
  std::vector<std::string> font_dirs{};  ///< Searched as well as the system's.
  bool operator==(const Start&) const = default;
};

/// The file must be seekable. The worker never moves its position, so workers can share it.
struct Open {
  RequestId id = 0;
  DocumentId document = 0;
  std::vector<std::string> passwords{};  ///< Tried in turn, after the empty one.
  bool page_sizes = false;  ///< Reads every page's dictionary, so ask only once a document.
  bool outline = false;     ///< Only together with the sizes.
  bool operator==(const Open&) const = default;
};

/// Closing a document that is not open does nothing.
struct Close {
  DocumentId document = 0;
  bool operator==(const Close&) const = default;
};

/// Fails with `io` if the document is not open, as when it follows an Open that failed.
/// After a request with a region the page stays loaded, until one for another page comes.
struct Page {
  RequestId id = 0;
  DocumentId document = 0;
  std::int32_t index = 0;
  pdf::PageRequest request{};
  std::int64_t max_pixels = Geometry().max_pixels;
  Geometry geometry() const { return geometry_of(request, max_pixels); }
  bool operator==(const Page&) const = default;
};

/// Asks for bytes from a document. Like a Page, it fails with `io` if that is not open.
struct Export {
  RequestId id = 0;
  DocumentId document = 0;
  Payload what{};  ///< An encoded pdf::detail::Export.
  std::int64_t max_pixels = Geometry().max_pixels;
  bool operator==(const Export&) const = default;
};

using Request = std::variant<Start, Open, Close, Page, Export>;

// Replies. Their strings are valid UTF-8, and may hold control characters.

struct Hello {
  std::string error{};  ///< Why the worker cannot serve, after which it exits. Else empty.
  std::string pdfium_version{};
  std::string sandbox_gap{};  ///< Which part of the sandbox was refused, and why. Else empty.
  bool operator==(const Hello&) const = default;
};

struct Usage {
  std::uint64_t resident_bytes = 0;  ///< The worker's memory after the request.
  std::uint64_t microseconds = 0;    ///< How long it was on the request.
  std::uint64_t began = 0;  ///< In microseconds of the steady clock, which processes share.
  std::uint32_t cpu_microseconds = 0;
  bool operator==(const Usage&) const = default;
};

/// The document's Info dictionary. Long values are cut short; dates are as the file has them.
struct Metadata {
  std::string title{};
  std::string author{};
  std::string subject{};
  std::string keywords{};
  std::string creator{};
  std::string producer{};
  std::string creation_date{};
  std::string modification_date{};
  bool operator==(const Metadata&) const = default;
};

struct OutlineEntry {
  std::string title{};
  std::optional<pdf::Link> link{};  ///< Where it leads. Its box is unused.
  std::uint8_t depth = 0;           ///< At most one more than that of the entry before.
  bool operator==(const OutlineEntry&) const = default;
};

struct Outline {
  std::vector<OutlineEntry> entries{};  ///< Each is followed by its children.
  bool truncated = false;
  bool operator==(const Outline&) const = default;
};

struct Opened {
  RequestId id = 0;
  Usage usage{};
  std::int32_t page_count = 0;   ///< At least 1.
  std::int32_t pdf_version = 0;  ///< 17 for 1.7; 0 if unknown.
  bool encrypted = false;
  std::int32_t password_index = -1;  ///< Which one opened it, or -1 if none was needed.
  Warnings warnings{};
  Metadata metadata{};
  Payload page_sizes{};            ///< Empty unless asked for. Crop boxes; see decode_page_sizes().
  std::uint64_t outline_size = 0;  ///< That payload ends in this much of an encoded Outline.
  bool operator==(const Opened&) const = default;
};

/// How many microseconds each part of a page took, in their order.
struct Stages {
  std::uint32_t load = 0;
  std::uint32_t text = 0;
  std::uint32_t draw = 0;
  std::uint32_t encode = 0;
  bool operator==(const Stages&) const = default;
};

struct PageDone {
  RequestId id = 0;
  Usage usage{};
  PageSize size{};  ///< Of the box that was asked for. lay_out() gives the image's size from it.
  Warnings warnings{};  ///< The document's too.
  /// The payload is this much of an image file or of ink (ink.hpp), and then a pdf::PageContent.
  std::uint64_t image_size = 0;
  Payload payload{};
  Stages stages{};
  bool operator==(const PageDone&) const = default;
};

struct Failed {
  RequestId id = 0;
  Usage usage{};
  Code code = Code::io;
  bool exiting = false;   ///< The worker exits after this, and has begun no later request.
  std::string message{};  ///< The cause alone. The parent adds the file, the page and the way out.
  bool operator==(const Failed&) const = default;
};

struct Exported {
  RequestId id = 0;
  Usage usage{};
  Payload payload{};  ///< A file, or an encoded list.
  bool operator==(const Exported&) const = default;
};

using Reply = std::variant<Hello, Opened, PageDone, Failed, Exported>;

}  // namespace spool::protocol
