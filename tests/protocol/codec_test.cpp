#include "protocol/codec.hpp"
#include "base/text.hpp"

#include <gtest/gtest.h>

#include <limits>

namespace spool::protocol {
namespace {

std::vector<Request> every_request() {
  return {
      Start{Sandbox::require, 5, {"/fonts", "not UTF-8: \xFF"}},
      Open{1, 2, {"foo", ""}, true, true}, Close{3},
      Page{4,
           5,
           6,
           {.dpi = 72.5, .region = {1, 2, 3, 4}, .box = Box::media, .format = pdf::Format::ppm},
           10},
      Page{.id = 1, .request = {.image = false, .crop = {1, 2, 3, 4}, .parts = pdf::Part::links}}};
}

std::vector<Reply> every_reply() {
  const Payload payload{8, std::vector<std::byte>(8, std::byte{7})};
  const Metadata metadata{"a", "b", "c", "d", "e", "f", "g", "é"};
  return {Hello{"error", "1.2", "gap"},
          Opened{1,
                 {2, 3},
                 1,
                 17,
                 true,
                 4,
                 {pdf::Warning::missing_font, pdf::Warning::portfolio},
                 metadata,
                 payload},
          PageDone{5, {6, 7}, {8, 9}, pdf::Warning::xfa, 3, payload, {1, 2, 3, 4}},
          Failed{10, {11, 12}, Code::too_large, true, "cause"}};
}

bool accepted(const Reply& reply) { return decode_reply(encode(reply)).has_value(); }

TEST(Codec, KeepsEveryField) {
  for (const Request& request : every_request()) {
    EXPECT_TRUE(decode_request(encode(request)) == request) << request.index();
  }
  for (const Reply& reply : every_reply()) {
    EXPECT_TRUE(decode_reply(encode(reply)) == reply) << reply.index();
  }
}

TEST(Codec, RefusesPacketsThatAreShortOrLong) {
  for (const Reply& reply : every_reply()) {
    std::vector<std::byte> packet = encode(reply);
    for (std::size_t size = 0; size < packet.size(); ++size) {
      EXPECT_FALSE(decode_reply(std::span(packet).first(size))) << size;
    }
    packet.push_back({});
    EXPECT_FALSE(decode_reply(packet));
  }
}

TEST(Codec, AcceptsOnlyWhatItWouldWrite) {
  for (const Reply& reply : every_reply()) {
    for (std::size_t at = 0; at < encode(reply).size(); ++at) {
      for (const int value : {0, 1, 2, 0x80, 0xFF}) {
        std::vector<std::byte> packet = encode(reply);
        packet[at] = static_cast<std::byte>(value);
        const auto decoded = decode_reply(packet);
        EXPECT_TRUE(!decoded || encode(*decoded) == packet) << at << " " << value;
      }
    }
  }
}

TEST(Codec, RefusesAnotherVersion) {
  std::vector<std::byte> packet = encode(Reply(Hello{}));
  packet[1] ^= std::byte{0x40};
  EXPECT_FALSE(decode_reply(packet));
}

TEST(Codec, RefusesFieldsOutOfRange) {
  EXPECT_TRUE(accepted(Opened{.page_count = 1}));
  EXPECT_FALSE(accepted(Opened{.page_count = 0}));
  EXPECT_FALSE(accepted(Opened{.page_count = max_page_count + 1}));
  EXPECT_FALSE(accepted(Opened{.page_count = 2, .page_sizes = {.size = 8}}));
  EXPECT_TRUE(accepted(PageDone{.size = {1, 1}}));
  EXPECT_FALSE(accepted(PageDone{.size = {1, std::numeric_limits<float>::quiet_NaN()}}));
  EXPECT_FALSE(accepted(PageDone{.size = {1, 1}, .image_size = 2, .payload = {.size = 1}}));
  EXPECT_FALSE(accepted(Failed{.message = "\xFF"}));
  EXPECT_FALSE(decode_request(encode(Page{.id = 1, .request = {.dpi = 0}})));
}

TEST(Codec, RefusesToWriteMoreThanAPacket) {
  EXPECT_THROW(encode(Open{.passwords = {std::string(max_packet_size, 'x')}}), std::length_error);
}

TEST(Codec, ChecksPageSizes) {
  const std::vector<PageSize> sizes{{612, 792}, {}};
  EXPECT_TRUE(decode_page_sizes(encode_page_sizes(sizes), 2) == sizes);
  EXPECT_FALSE(decode_page_sizes(encode_page_sizes(sizes), 3));
  EXPECT_FALSE(decode_page_sizes(encode_page_sizes(std::vector<PageSize>{{-1, 5}}), 1));
}

TEST(Codec, KnowsUtf8) {
  for (const char* good : {"", "plain", "é", "日本", "\xF4\x8F\xBF\xBF"}) {
    EXPECT_TRUE(base::valid_utf8(good)) << good;
  }
  for (const char* bad :
       {"\x80", "\xC3", "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE6z"}) {
    EXPECT_FALSE(base::valid_utf8(bad)) << bad;
  }
}

}  // namespace
}  // namespace spool::protocol
