// Any packet, through the decoder and then the parent's checks of a reply.

#include <array>
#include <limits>

#include "base/text.hpp"
#include "fuzzing.hpp"
#include "pdf/wire/ink_picture.hpp"
#include "pdf/wire/replies.hpp"
#include "protocol/codec.hpp"
#include "protocol/payload.hpp"

namespace {

using namespace spool::protocol;
using spool::fuzz::require;
namespace pdf = spool::pdf;
namespace parent = pdf::detail;

constexpr PageSize tiny_page{2, 3};

// A reply's id picks the request that it is checked against.
const std::array<pdf::PageRequest, 4> page_requests{{{.dpi = 72, .text = true},
                                                     {.dpi = 72,
                                                      .rotate = 90,
                                                      .only = pdf::Only::needs_ocr,
                                                      .crop = {1, 0, 2, 2},
                                                      .parts = pdf::Part::words},
                                                     {.image = false, .parts = pdf::Part::words},
                                                     {.image = false, .parts = pdf::Part::links}}};

PageDone page_with(RequestId id, std::size_t image_size, pdf::PageContent content) {
  content.size = {tiny_page.width, tiny_page.height};
  if (content.text) content.facts = {image_size > 0, 0.5, 300.0, 1, 2};
  std::vector<std::byte> bytes = encode_details(content);
  bytes.insert(bytes.begin(), image_size, std::byte{span_byte(RunKind::paper, 1)});
  return {.id = id, .size = tiny_page, .image_size = image_size, .payload = {bytes.size(), bytes}};
}

Opened opened_with(const Outline& outline) {
  std::vector<std::byte> bytes = encode_page_sizes(std::array{tiny_page});
  const std::vector<std::byte> tail = encode_details(outline);
  bytes.insert(bytes.end(), tail.begin(), tail.end());
  return {
      .id = 1, .page_count = 1, .page_sizes = {bytes.size(), bytes}, .outline_size = tail.size()};
}

const std::array<parent::Export, 3> exports{pdf::AttachmentList{}, pdf::ImageList{},
                                            pdf::Attachment{.size = 3}};

Exported exported(RequestId id, const auto& list) {
  return {.id = id, .payload = make_payload({encode_details(list)}).payload};
}

std::vector<std::vector<std::byte>> sample_packets() {
  const parent::Export filled =
      pdf::FilledCopy{{{"a", "é"}, {"b", true}, {"c", std::vector<std::string>{"d"}}}};
  const std::vector<std::byte> sizes = encode_page_sizes(std::array{tiny_page});
  const std::vector<pdf::Word> words{{"a", {0, 0, 1, 1}, 0, 0}, {"é", {1, 1, 2, 2}, 1, 1}};
  return {
      encode(Start{.font_dirs = {"/fonts"}}),
      encode(Open{.id = 1, .passwords = {"a", "b"}}),
      encode(Close{1}),
      encode(Page{.id = 1, .request = {.region = {0, 0, 5, 5}}}),
      encode(Hello{.pdfium_version = "7999", .sandbox_gap = "é"}),
      encode(Opened{.id = 1, .page_count = 1, .page_sizes = {sizes.size(), sizes}}),
      encode(page_with(4, 3, {.text = "aaaa"})),
      encode(Page{.id = 1, .request = {.crop = {1, 2, 30, 40}}}),
      encode(opened_with({{{"a", pdf::Link{.page = 0}}, {"b", {}, 1}, {"c", {}, 2}, {"d"}}})),
      encode(page_with(1, 2, {.text = "a é", .words = words})),
      encode(page_with(2, 0, {.text = "a é", .words = words})),
      encode(page_with(
          3, 0,
          {.label = "iv",
           .rotation = 90,
           .links = std::vector<pdf::Link>{{{0, 0, 1, 1}, 0},
                                           {{1, 1, 2, 3}, {}, "a:b", pdf::LinkKind::uri}}})),
      encode(Export{.id = 1, .what = make_payload({encode_details(filled)}).payload}),
      encode(exported(
          0, std::vector<pdf::Attachment>{{.name = "é", .size = 3, .folders = {"a"}, .page = 0}})),
      encode(
          exported(1, std::vector<pdf::EmbeddedImage>{{.width = 2, .format = pdf::Format::jpeg}})),
      encode(Exported{.id = 2, .payload = {3, std::vector<std::byte>(3)}}),
      encode(Failed{.id = 1, .message = "a\n\xC2\x9B€"})};
}

void check_quote(const std::string& text) {
  const std::string line = parent::quotable(text);
  const auto is_control = [](char c) { return (c >= 0 && c < ' ') || c == '\x7F'; };
  require(spool::base::valid_utf8(line) && std::none_of(line.begin(), line.end(), is_control),
          "a quote is plain text");
}

void check(const Hello& reply) { check_quote(reply.error); }

void check(const Failed& reply) { parent::error_code(reply, reply.exiting); }

void check(const std::vector<spool::pdf::OutlineEntry>& entries, int page_count,
           std::size_t depth) {
  for (const auto& entry : entries) {
    require(depth < max_outline_depth && spool::base::valid_utf8(entry.title) &&
                entry.page.value_or(0) >= 0 && entry.page.value_or(0) < page_count,
            "an entry of an outline is text, and leads into the document");
    check(entry.children, page_count, depth + 1);
  }
}

void check(const spool::pdf::Bounds& box, double width, double height) {
  require(0 <= box.x0 && box.x0 <= box.x1 && box.x1 <= width && 0 <= box.y0 && box.y0 <= box.y1 &&
              box.y1 <= height,
          "a box lies on the page");
}

void check(const Opened& reply) {
  parent::DocumentFacts document;
  parent::describe_document(document, reply, {}, std::array<std::string, 1>{"secret"});
  require(std::ssize(document.page_sizes) == reply.page_count, "every page has a size");
  check(document.outline.entries, reply.page_count, 0);
}

void check(const PageDone& reply) {
  Page request{.request = page_requests.at(reply.id % page_requests.size()),
               .max_pixels = std::numeric_limits<int64_t>::max()};
  request.request.box = Box::media;
  const auto output = parent::page_output({.page_sizes = {tiny_page}}, request, reply, {});
  const auto pixels = output.ink ? output.ink->pixels() : output.picture;
  require(std::ssize(pixels) == std::int64_t{output.width} * output.height * 4,
          "an image has all of its pixels");
  require(spool::base::valid_utf8(parent::or_empty(output.content.text)), "text is UTF-8");
  const bool in_points = !request.request.image;
  const Rect image = lay_out(reply.size, request.geometry()).output;
  for (const auto& word : parent::or_empty(output.content.words)) {
    require(spool::base::valid_utf8(word.text), "a word is UTF-8");
    in_points ? check(word.box, reply.size.width, reply.size.height)
              : check(word.box, image.width, image.height);
  }
  for (const auto& link : parent::or_empty(output.content.links)) {
    require(link.uri.empty() ? link.page == 0 || !link.target.empty() : !link.page,
            "a link has one target");
    check(link.box, reply.size.width, reply.size.height);
  }
}

void check(const Exported& reply) {
  const auto result = parent::export_result({.page_sizes = {tiny_page}},
                                            exports.at(reply.id % exports.size()), reply, {});
  require(result.index() == (reply.id % exports.size() + 1) % 3,
          "a result is of the kind that was asked for");
  if (const auto* bytes = std::get_if<pdf::Bytes>(&result)) {
    require(bytes->size() == 3, "an attachment has the size that its list gave");
  } else if (const auto* files = std::get_if<pdf::AttachmentList::Result>(&result)) {
    for (const auto& file : *files) {
      require(spool::base::valid_utf8(file.name) && file.size.value_or(0) >= 0 &&
                  file.page.value_or(0) == 0,
              "an attachment has a name, a size and a page of the document");
    }
  } else {
    for (const auto& image : std::get<pdf::ImageList::Result>(result)) {
      require(image.page == 0 && image.stored_size >= 0, "an image is of the page");
    }
  }
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  static const auto samples = sample_packets();
  return spool::fuzz::mutate(samples, data, size, max_size, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto packet = std::as_bytes(std::span(data, size));
  const auto is_packet = [packet](const std::vector<std::byte>& bytes) {
    return std::equal(bytes.begin(), bytes.end(), packet.begin(), packet.end());
  };
  check_quote(std::string(data, data + size));

  if (const auto request = decode_request(packet)) {
    require(is_packet(encode(*request)), "a request has one encoding");
    if (const auto* asked = std::get_if<Export>(&*request)) {
      const auto wanted = decode_export(asked->what.bytes);
      require(!wanted || encode_details(*wanted) == asked->what.bytes,
              "an export has one encoding");
    }
    if (const auto* page = std::get_if<Page>(&*request)) {
      const Layout layout = lay_out({612, 792}, page->geometry());
      require(layout.verdict != Layout::Verdict::ok ||
                  layout.output.x + layout.output.width <= layout.page_width,
              "the output lies on the page");
    }
  }
  if (const auto reply = decode_reply(packet)) {
    require(is_packet(encode(*reply)), "a reply has one encoding");
    try {
      std::visit([](const auto& message) { check(message); }, *reply);
    } catch (const parent::BadReply&) {
      // The right answer to most of them.
    }
  }
  return 0;
}
