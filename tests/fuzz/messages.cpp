// Any packet, through the decoder and then the parent's checks of a reply.

#include <array>
#include <limits>

#include "base/text.hpp"
#include "fuzzing.hpp"
#include "pdf/wire/replies.hpp"
#include "protocol/codec.hpp"

namespace {

using namespace spool::protocol;
using spool::fuzz::require;
namespace parent = spool::pdf::detail;

constexpr PageSize tiny_page{2, 3};

std::vector<std::vector<std::byte>> sample_packets() {
  const std::vector<std::byte> sizes = encode_page_sizes(std::array{tiny_page});
  const std::vector<std::byte> pixels_and_text(28, std::byte{'a'});
  return {encode(Start{.font_dirs = {"/fonts"}}),
          encode(Open{.id = 1, .passwords = {"a", "b"}}),
          encode(Close{1}),
          encode(Page{.id = 1, .geometry = {.region = Rect{0, 0, 5, 5}}}),
          encode(Hello{.pdfium_version = "7999", .sandbox_gap = "é"}),
          encode(Opened{.id = 1, .page_count = 1, .page_sizes = {sizes.size(), sizes}}),
          encode(PageDone{
              .id = 1, .size = tiny_page, .image_size = 24, .payload = {28, pixels_and_text}}),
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

void check(const Opened& reply) {
  parent::DocumentFacts document;
  parent::describe_document(document, reply, {}, std::array<std::string, 1>{"secret"});
  require(std::ssize(document.page_sizes) == reply.page_count, "every page has a size");
}

void check(const PageDone& reply) {
  const Page request{.geometry = {.dpi = 72, .max_pixels = std::numeric_limits<int64_t>::max()},
                     .appearance = {.box = Box::media},
                     .text = true};
  const auto output = parent::page_output({.page_sizes = {tiny_page}}, request, reply, {});
  require(std::ssize(output.image.bytes) == std::int64_t{output.width} * output.height * 4,
          "an image has all of its pixels");
  require(spool::base::valid_utf8(output.text), "text is UTF-8");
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
    if (const auto* page = std::get_if<Page>(&*request)) {
      const Layout layout = lay_out({612, 792}, page->geometry);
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
