#include "pdf/wire/replies.hpp"

#include <algorithm>
#include <limits>
#include <memory>
#include <system_error>
#include <type_traits>
#include <utility>

#include "base/text.hpp"
#include "pdf/wire/ink_picture.hpp"
#include "protocol/codec.hpp"
#include "protocol/payload.hpp"

namespace spool::pdf::detail {
namespace {

// Far more than any page holds, and little enough to copy.
constexpr std::uint64_t max_text_bytes = std::uint64_t{64} << 20U;
constexpr std::uint64_t max_part_bytes = std::uint64_t{256} << 20U;
// The text of an outline or of a page's links, and room for the numbers of each entry.
constexpr std::uint64_t max_navigation_bytes =
    protocol::max_navigation_text + 96 * protocol::max_outline_entries;

void expect(bool holds, const char* otherwise) {
  if (!holds) throw BadReply(otherwise);
}

protocol::SharedBytes bytes_of(protocol::Payload payload, os::Fd file) {
  auto bytes = protocol::open_payload(std::move(payload), std::move(file));
  expect(bytes.has_value(), "sent memory that is unsealed or of the wrong size");
  return std::move(*bytes);
}

std::vector<Warning> warning_list(protocol::Warnings warnings) {
  std::vector<Warning> list;
  warnings.for_each([&](Warning warning) { list.push_back(warning); });
  return list;
}

std::map<std::string, std::string> metadata_map(const protocol::Metadata& fields) {
  std::map<std::string, std::string> map{{"Title", fields.title},
                                         {"Author", fields.author},
                                         {"Subject", fields.subject},
                                         {"Keywords", fields.keywords},
                                         {"Creator", fields.creator},
                                         {"Producer", fields.producer},
                                         {"CreationDate", fields.creation_date},
                                         {"ModDate", fields.modification_date}};
  std::erase_if(map, [](const auto& entry) { return entry.second.empty(); });
  return map;
}

void check_image_size(const protocol::Page& asked, const protocol::Layout& layout,
                      std::uint64_t size) {
  expect(layout.verdict == protocol::Layout::Verdict::ok, "drew a page that it should refuse");
  const std::uint64_t pixel_bytes = static_cast<std::uint64_t>(layout.output.width) *
                                    static_cast<std::uint64_t>(layout.output.height) * 4;
  // An encoder may expand noise and pad thin images to whole blocks, but not by this much.
  const std::uint64_t most_encoded = pixel_bytes * 16 + (std::uint64_t{1} << 20U);
  // Ink has at most a byte more for each pixel.
  expect(size <= (asked.request.format ? most_encoded : pixel_bytes / 4 * 5),
         "sent an image of the wrong size");
}

std::shared_ptr<const InkPicture> ink_picture(protocol::SharedBytes payload, std::size_t ink_size,
                                              const PageOutput& page) {
  const auto width = static_cast<std::size_t>(page.width);
  const auto height = static_cast<std::size_t>(page.height);
  const auto ink =
      protocol::Ink::check(payload.bytes.first(ink_size), width, height, page.has_alpha);
  expect(ink.has_value(), "sent pixels that do not fit the page");
  // The ink of a blank page may fit a 32-bit process where its pixels cannot.
  if (height > std::size_t{std::numeric_limits<std::ptrdiff_t>::max()} / 4 / width) {
    throw std::system_error(std::make_error_code(std::errc::not_enough_memory));
  }
  return std::make_shared<const InkPicture>(std::move(payload), *ink, width, height);
}

std::optional<int> target_of(std::int32_t page, std::size_t page_count) {
  expect(std::cmp_less(page, page_count), "named a page that the document does not have");
  return page < 0 ? std::nullopt : std::optional<int>(page);
}

Outline outline_from(std::span<const std::byte> bytes, std::size_t page_count) {
  auto sent = protocol::decode_outline(bytes);
  expect(sent.has_value(), "sent an impossible outline");
  Outline outline{.truncated = sent->truncated};
  for (protocol::OutlineEntry& entry : sent->entries) {
    std::vector<OutlineEntry>* level = &outline.entries;
    for (int depth = 0; depth < entry.depth; ++depth) level = &level->back().children;
    Link link = entry.link.value_or(Link());
    level->push_back({.title = std::move(entry.title),
                      .page = target_of(link.page.value_or(-1), page_count),
                      .kind = entry.link ? std::optional(link.kind) : std::nullopt,
                      .uri = std::move(link.uri),
                      .left = link.left,
                      .top = link.top,
                      .zoom = link.zoom,
                      .target = std::move(link.target)});
  }
  return outline;
}

/// Checks each box and page number in a page's content, and scales the boxes to its picture.
struct ContentWalk {
  protocol::PageSize page;         // As the request turns it.
  const protocol::Layout* layout;  // Null if boxes stay in points.
  std::size_t page_count;

  void operator()(Bounds& box) const {
    expect(0 <= box.x0 && box.x0 <= box.x1 && box.x1 <= page.width && 0 <= box.y0 &&
               box.y0 <= box.y1 && box.y1 <= page.height,
           "sent a box that is off the page");
    if (layout == nullptr) return;
    // The page is stretched to fill whole pixels, so each side has a scale of its own.
    const protocol::Rect part = layout->output;
    const auto x = [&](double at) {
      return std::clamp<double>(at * layout->page_width / page.width - part.x, 0, part.width);
    };
    const auto y = [&](double at) {
      return std::clamp<double>(at * layout->page_height / page.height - part.y, 0, part.height);
    };
    box = {x(box.x0), y(box.y0), x(box.x1), y(box.y1)};
  }
  template <class T>
  void operator()(std::optional<T>& value) const {
    if (value) (*this)(*value);
  }
  template <class T>
  void operator()(std::vector<T>& list) const {
    for (T& item : list) (*this)(item);
  }
  template <class T>
  void operator()([[maybe_unused]] T& owner) const {
    if constexpr (HasFields<T>) {
      for_each_field(owner, [this](const auto& field, auto& value) {
        using Value = std::remove_reference_t<decltype(value)>;
        if constexpr (std::is_same_v<Value, std::optional<int>> || std::is_same_v<Value, int>) {
          const std::optional<int> number = value;
          expect(!field.traits.page_number || !number || target_of(*number, page_count),
                 "named a page that the document does not have");
        }
        (*this)(value);
      });
    }
  }
};

std::uint64_t most_content_for(const PageRequest& request) {
  std::uint64_t most = protocol::max_packet_size;  // For the label, and all of a fixed size.
  if (request.extracts_text()) most += max_text_bytes;
  if (!request.find.empty()) most += max_part_bytes;
  request.parts.for_each(
      [&](Part part) { most += part == Part::links ? max_navigation_bytes : max_part_bytes; });
  return most;
}

void expect_what_was_asked(const PageContent& content, const PageRequest& request) {
  constexpr const char* otherwise = "sent other text or parts than it was asked for";
  expect(content.text.has_value() == request.extracts_text() &&
             content.facts.has_value() == request.extracts_text() &&
             content.matches.has_value() != request.find.empty(),
         otherwise);
  for_each_field(content, [&](const auto& field, [[maybe_unused]] const auto& value) {
    if constexpr (requires { value->size(); }) {
      const std::optional<Part> part = from_string<Part>(field.name);
      expect(!part || value.has_value() == request.parts.contains(*part), otherwise);
    }
  });
}

}  // namespace

void describe_document(DocumentFacts& document, protocol::Opened reply, os::Fd file,
                       std::span<const std::string> passwords) {
  expect(std::cmp_less(reply.password_index, passwords.size()),
         "used a password that it was not given");
  expect(reply.outline_size <= max_navigation_bytes, "sent too large an outline");
  const protocol::SharedBytes bytes = bytes_of(std::move(reply.page_sizes), std::move(file));
  auto sizes = protocol::decode_page_sizes(
      bytes.bytes.first(bytes.bytes.size() - static_cast<std::size_t>(reply.outline_size)),
      reply.page_count);
  expect(sizes.has_value(), "sent impossible page sizes");

  if (reply.outline_size > 0) {
    document.outline =
        outline_from(bytes.bytes.last(static_cast<std::size_t>(reply.outline_size)), sizes->size());
  }
  document.page_sizes = std::move(*sizes);
  if (reply.password_index >= 0) {
    document.password = {passwords[static_cast<std::size_t>(reply.password_index)]};
  }
  document.encrypted = reply.encrypted;
  if (const int version = reply.pdf_version; version != 0) {
    document.pdf_version = std::to_string(version / 10) + "." + std::to_string(version % 10);
  }
  document.metadata = metadata_map(reply.metadata);
  document.warnings = warning_list(reply.warnings);
}

void check_reopened(const DocumentFacts& document, const protocol::Opened& reply) {
  expect(std::cmp_equal(reply.page_count, document.page_sizes.size()) && reply.page_sizes.size == 0,
         "described the document differently the second time");
}

PageOutput page_output(const DocumentFacts& document, const protocol::Page& asked,
                       protocol::PageDone reply, os::Fd file) {
  constexpr std::uint64_t a_year = std::uint64_t{365} * 24 * 3600 * 1'000'000;
  expect(reply.usage.microseconds <= a_year, "reported an impossible time");
  const PageRequest& request = asked.request;
  const protocol::PageSize known = document.page_sizes[static_cast<std::size_t>(asked.index)];
  expect(reply.size == known || known == protocol::PageSize{} || request.box != Box::crop,
         "gave the page another size than before");

  // The sizes are checked before any memory is mapped.
  const protocol::Geometry geometry = asked.geometry();
  const protocol::Layout layout = protocol::lay_out(reply.size, geometry);
  expect(request.image || reply.image_size == 0, "sent an image that nobody asked for");
  if (reply.image_size > 0) check_image_size(asked, layout, reply.image_size);
  expect(reply.payload.size - reply.image_size <= most_content_for(request), "sent too much text");
  protocol::SharedBytes payload = bytes_of(std::move(reply.payload), std::move(file));
  const auto image = payload.bytes.first(static_cast<std::size_t>(reply.image_size));

  std::optional<PageContent> content =
      protocol::decode_content(payload.bytes.subspan(image.size()));
  expect(content.has_value(), "sent text that is not UTF-8, or impossible parts");
  expect_what_was_asked(*content, request);
  expect(content->size == PageSize{reply.size.width, reply.size.height}, "gave the page two sizes");
  expect(request.draws(*content) == !image.empty(),
         image.empty() ? "sent no image" : "sent an image that nobody asked for");
  ContentWalk{protocol::turned(reply.size, geometry.quarter_turns),
              request.image ? &layout : nullptr, document.page_sizes.size()}(*content);

  PageOutput output{.content = std::move(*content),
                    .warnings = warning_list(reply.warnings),
                    .elapsed = std::chrono::microseconds(reply.usage.microseconds)};
  if (request.image) output.dpi = layout.dpi;
  if (image.empty()) return output;
  output.width = layout.output.width;
  output.height = layout.output.height;
  output.is_file = request.format.has_value();
  output.has_alpha = request.transparent;
  if (output.is_file) {
    output.picture = image;
    output.picture_owner = std::move(payload.owner);
  } else {
    output.ink = ink_picture(std::move(payload), image.size(), output);
  }
  return output;
}

ExportResult export_result(const DocumentFacts& document, const Export& wanted,
                           protocol::Exported reply, os::Fd file) {
  const auto* attachment = std::get_if<Attachment>(&wanted);
  const auto* images = std::get_if<ImageList>(&wanted);
  const bool is_list = images != nullptr || std::holds_alternative<AttachmentList>(wanted);
  const std::uint64_t size = reply.payload.size;
  expect(!is_list || size <= protocol::max_list_size, "sent too long a list");
  expect(attachment != nullptr ? !attachment->size || std::cmp_equal(*attachment->size, size)
                               : size > 0,
         "sent a file of the wrong size");
  protocol::SharedBytes payload = bytes_of(std::move(reply.payload), std::move(file));
  if (!is_list) return Bytes(std::move(payload.owner), payload.bytes);
  if (images != nullptr) {
    auto list = protocol::decode_images(payload.bytes);
    const auto is_of_page = [&](const EmbeddedImage& image) { return image.page == images->page; };
    expect(list && std::all_of(list->begin(), list->end(), is_of_page), "sent impossible images");
    return std::move(*list);
  }
  auto list = protocol::decode_attachments(payload.bytes);
  expect(list.has_value(), "sent impossible attachments");
  for (const Attachment& listed : *list) {
    expect(!listed.page || target_of(*listed.page, document.page_sizes.size()),
           "named a page that the document does not have");
  }
  return std::move(*list);
}

ErrorCode error_code(const protocol::Failed& reply, bool of_open, bool of_fill) {
  const auto only_if = [](bool suits, ErrorCode code) {
    expect(suits, "gave a reason that does not suit the request");
    return code;
  };
  switch (reply.code) {
    case protocol::Code::not_pdf: return only_if(of_open, ErrorCode::not_pdf);
    case protocol::Code::password_required: return only_if(of_open, ErrorCode::password_required);
    case protocol::Code::wrong_password: return only_if(of_open, ErrorCode::wrong_password);
    case protocol::Code::page_out_of_range: return only_if(!of_open, ErrorCode::page_out_of_range);
    case protocol::Code::invalid_value:
      return only_if(of_fill && !of_open, ErrorCode::invalid_value);
    case protocol::Code::damaged: return ErrorCode::damaged;
    case protocol::Code::too_large: return ErrorCode::too_large;
    case protocol::Code::out_of_memory: return ErrorCode::out_of_memory;
    case protocol::Code::io: return ErrorCode::io;
    case protocol::Code::cancelled: break;
  }
  throw BadReply("dropped a request that was not cancelled");
}

std::string quotable(std::string_view text) {
  constexpr std::size_t max_bytes = 1000;
  const bool is_utf8 = base::valid_utf8(text);
  std::string line;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool continues = is_utf8 && !base::starts_character(c);
    if (line.size() >= max_bytes && !continues) break;
    if (continues && byte < 0xA0 && line.back() == '\xC2') {
      line.back() = ' ';  // U+0080 to U+009F are control characters too.
    } else if (byte < 0x20 || byte == 0x7F) {
      line += ' ';
    } else {
      line += byte < 0x80 || is_utf8 ? c : '?';
    }
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line;
}

}  // namespace spool::pdf::detail
