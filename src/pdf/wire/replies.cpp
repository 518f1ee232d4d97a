#include "pdf/wire/replies.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "protocol/codec.hpp"

namespace spool::pdf::detail {
namespace {

// Far more than any page holds, and little enough to copy.
constexpr std::uint64_t max_text_bytes = std::uint64_t{64} << 20U;
constexpr std::uint64_t max_words_bytes = std::uint64_t{256} << 20U;
// The text of an outline or of a page's links, and room for the numbers of each entry.
constexpr std::uint64_t max_navigation_bytes =
    protocol::max_navigation_text + 16 * protocol::max_outline_entries;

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
  if (warnings.missing_font) list.push_back(Warning::missing_font);
  if (warnings.xfa) list.push_back(Warning::xfa);
  if (warnings.portfolio) list.push_back(Warning::portfolio);
  if (warnings.unmapped_letters) list.push_back(Warning::unmapped_letters);
  if (warnings.broken_image) list.push_back(Warning::broken_image);
  if (warnings.missing_annotation) list.push_back(Warning::missing_annotation);
  if (warnings.truncated_file) list.push_back(Warning::truncated_file);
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

void measure_image(PageOutput& output, const protocol::Page& request,
                   const protocol::PageDone& reply) {
  const protocol::Layout layout = protocol::lay_out(reply.size, request.geometry);
  expect(layout.verdict == protocol::Layout::Verdict::ok, "drew a page that it should refuse");
  output.width = layout.output.width;
  output.height = layout.output.height;
  output.dpi = layout.dpi;
  output.has_alpha =
      request.appearance.transparent && request.appearance.colour != protocol::Colour::mono;

  const std::uint64_t pixel_bytes =
      static_cast<std::uint64_t>(output.width) * static_cast<std::uint64_t>(output.height) * 4;
  // An encoder may expand noise and pad thin images to whole blocks, but not by this much.
  const std::uint64_t most_encoded = pixel_bytes * 16 + (std::uint64_t{1} << 20U);
  expect(request.encoding.format == protocol::Format::pixels
             ? reply.image_size == pixel_bytes
             : reply.image_size > 0 && reply.image_size <= most_encoded,
         "sent an image of the wrong size");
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
    level->push_back({std::move(entry.title), target_of(entry.page, page_count)});
  }
  return outline;
}

Bounds bounds_on(protocol::PageSize page, const protocol::Area& area) {
  expect(area.right <= page.width && area.bottom <= page.height, "sent a box that is off the page");
  return {area.left, area.top, area.right, area.bottom};
}

PageInfo info_from(std::span<const std::byte> bytes, protocol::PageSize page,
                   std::size_t page_count) {
  auto sent = protocol::decode_page_info(bytes);
  expect(sent.has_value(), "sent an impossible description of the page");
  PageInfo info{.label = std::move(sent->label),
                .rotation = 90 * sent->quarter_turns,
                .links_truncated = sent->truncated};
  for (protocol::Link& link : sent->links) {
    info.links.push_back(
        {bounds_on(page, link.box), target_of(link.page, page_count), std::move(link.uri)});
  }
  return info;
}

// The page is stretched to fill whole pixels, so each side has a scale of its own.
Bounds in_pixels(const Bounds& box, protocol::PageSize page, const protocol::Layout& layout) {
  const auto x = [&](double at) {
    return std::clamp<double>(at * layout.page_width / page.width - layout.output.x, 0,
                              layout.output.width);
  };
  const auto y = [&](double at) {
    return std::clamp<double>(at * layout.page_height / page.height - layout.output.y, 0,
                              layout.output.height);
  };
  return {x(box.x0), y(box.y0), x(box.x1), y(box.y1)};
}

std::vector<Word> words_from(std::span<const std::byte> bytes, const protocol::Page& request,
                             protocol::PageSize size) {
  auto sent = protocol::decode_words(bytes);
  expect(sent.has_value(), "sent impossible words");
  const protocol::PageSize page = protocol::turned(size, request.geometry.quarter_turns);
  const protocol::Layout layout = protocol::lay_out(size, request.geometry);
  std::vector<Word> words;
  words.reserve(sent->size());
  for (protocol::Word& word : *sent) {
    Bounds box = bounds_on(page, word.box);
    if (request.encoding.format != protocol::Format::none) box = in_pixels(box, page, layout);
    words.push_back(
        {std::move(word.text), box, static_cast<int>(word.line), static_cast<int>(word.block)});
  }
  return words;
}

PageFacts facts_from(const protocol::Facts& sent) {
  return {sent.needs_ocr, sent.image_coverage, sent.image_dpi,
          static_cast<int>(sent.invisible_chars), static_cast<int>(sent.unmapped_chars)};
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

PageOutput page_output(const DocumentFacts& document, const protocol::Page& request,
                       protocol::PageDone reply, os::Fd file) {
  constexpr std::uint64_t a_year = std::uint64_t{365} * 24 * 3600 * 1'000'000;
  expect(reply.usage.microseconds <= a_year, "reported an impossible time");
  const protocol::PageSize known = document.page_sizes[static_cast<std::size_t>(request.index)];
  expect(reply.size == known || known == protocol::PageSize{} ||
             request.appearance.box != protocol::Box::crop,
         "gave the page another size than before");

  PageOutput output{.warnings = warning_list(reply.warnings),
                    .elapsed = std::chrono::microseconds(reply.usage.microseconds)};
  if (request.encoding.format == protocol::Format::none ||
      (request.only_needs_ocr && !reply.facts.needs_ocr)) {
    expect(reply.image_size == 0, "sent an image that nobody asked for");
  } else {
    measure_image(output, request, reply);
  }
  const std::uint64_t text_size = reply.payload.size - reply.image_size - reply.details_size;
  expect(text_size <= (request.text ? max_text_bytes : 0), "sent too much text");
  const std::uint64_t most_links = request.info ? max_navigation_bytes : 0;
  expect(reply.details_size <= (request.words ? max_words_bytes : most_links),
         "sent too many words or links");

  protocol::SharedBytes payload = bytes_of(std::move(reply.payload), std::move(file));
  const auto image = payload.bytes.first(static_cast<std::size_t>(reply.image_size));
  const auto text = payload.bytes.subspan(image.size(), static_cast<std::size_t>(text_size));
  if (!text.empty()) {
    output.text.assign(reinterpret_cast<const char*>(text.data()), text.size());
    expect(base::valid_utf8(output.text), "sent text that is not UTF-8");
  }
  const auto details = payload.bytes.subspan(image.size() + text.size());
  if (request.text) output.facts = facts_from(reply.facts);
  if (request.words) output.words = words_from(details, request, reply.size);
  if (request.info) output.info = info_from(details, reply.size, document.page_sizes.size());
  if (!image.empty()) output.image = {std::move(payload.owner), image};
  return output;
}

ErrorCode error_code(const protocol::Failed& reply, bool of_open) {
  const auto only_if = [](bool suits, ErrorCode code) {
    expect(suits, "gave a reason that does not suit the request");
    return code;
  };
  switch (reply.code) {
    case protocol::Code::not_pdf: return only_if(of_open, ErrorCode::not_pdf);
    case protocol::Code::password_required: return only_if(of_open, ErrorCode::password_required);
    case protocol::Code::wrong_password: return only_if(of_open, ErrorCode::wrong_password);
    case protocol::Code::page_out_of_range: return only_if(!of_open, ErrorCode::page_out_of_range);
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
    const bool continues = is_utf8 && (byte & 0xC0U) == 0x80;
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
