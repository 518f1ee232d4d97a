// The parent's checks of the words, facts, outlines and links that a worker sends.

#include "pdf/wire/replies.hpp"

#include <gtest/gtest.h>

#include <array>
#include <limits>

#include "protocol/codec.hpp"

namespace spool::pdf::detail {
namespace {

constexpr protocol::PageSize wide_page{100, 50};
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
const protocol::Page words_request{
    .encoding = {.format = protocol::Format::none}, .text = true, .words = true};
const protocol::Page links_request{.encoding = {.format = protocol::Format::none}, .info = true};

protocol::PageDone reply_with(const auto& details) {
  const std::vector<std::byte> bytes = protocol::encode_details(details);
  return {.size = wide_page, .payload = {bytes.size(), bytes}, .details_size = bytes.size()};
}

/// Passes the reply through the decoder, as the supervisor does.
template <class Message>
Message received(const Message& reply) {
  const auto decoded = protocol::decode_reply(protocol::encode(reply));
  if (!decoded) throw BadReply("undecodable");
  return std::get<Message>(*decoded);
}

PageOutput output_for(const protocol::Page& request, const protocol::PageDone& reply) {
  return page_output({.page_sizes = {wide_page, wide_page}}, request, received(reply), {});
}

Outline outline_of(const protocol::Outline& outline) {
  std::vector<std::byte> bytes = protocol::encode_page_sizes(std::array{wide_page});
  const std::vector<std::byte> tail = protocol::encode_details(outline);
  bytes.insert(bytes.end(), tail.begin(), tail.end());
  const protocol::Opened reply{
      .page_count = 1, .page_sizes = {bytes.size(), bytes}, .outline_size = tail.size()};
  DocumentFacts document;
  describe_document(document, received(reply), {}, {});
  return document.outline;
}

TEST(WorkerReplies, WordsMustBeTextOnThePageAndInOrder) {
  const protocol::Word first{"a", {1, 2, 100, 50}, 1, 1};
  const auto after_first = [&](const protocol::Word& second) {
    return output_for(words_request, reply_with(std::vector{first, second})).words;
  };
  EXPECT_EQ(after_first(first).at(1), (Word{"a", {1, 2, 100, 50}, 1, 1}));
  for (const protocol::Word& word :
       std::vector<protocol::Word>{{"", {}, 1, 1},
                                   {"\xFF", {}, 1, 1},
                                   {"past the edge", {0, 0, 9, 51}, 1, 1},
                                   {"before the edge", {-1, 0, 9, 9}, 1, 1},
                                   {"inside out", {9, 0, 8, 9}, 1, 1},
                                   {"nowhere", {not_a_number, 0, 9, 9}, 1, 1},
                                   {"line", {}, 0, 1},
                                   {"block", {}, 1, 0},
                                   {"not an int", {}, 1U << 31U, 1}}) {
    EXPECT_THROW(after_first(word), BadReply) << word.text;
  }
}

TEST(WorkerReplies, DetailsMustBeAskedForAndFitThePayload) {
  protocol::PageDone reply = reply_with(std::vector<protocol::Word>{{"a"}});
  protocol::Page plain = words_request;
  plain.words = false;
  EXPECT_THROW(output_for(plain, reply), BadReply);
  EXPECT_THROW(output_for(links_request, reply), BadReply);
  ++reply.details_size;
  EXPECT_THROW(output_for(words_request, reply), BadReply);
  EXPECT_THROW(output_for(words_request, {.size = wide_page}), BadReply);
}

TEST(WorkerReplies, TooManyLinksAreRefusedByTheirSizeAlone) {
  constexpr std::uint64_t size = 2 * protocol::max_navigation_text;
  try {
    output_for(links_request, {.size = wide_page, .payload = {size}, .details_size = size});
    FAIL();
  } catch (const BadReply& error) {
    EXPECT_STREQ(error.what(), "sent too many words or links");
  }
}

TEST(WorkerReplies, FactsMustBeInRangeAndAgreeWithTheImage) {
  protocol::PageDone reply = reply_with(std::vector<protocol::Word>{});
  for (const protocol::Facts& facts : std::vector<protocol::Facts>{{.image_coverage = 1.5},
                                                                   {.image_coverage = not_a_number},
                                                                   {.image_dpi = 0.0F},
                                                                   {.unmapped_chars = 1U << 31U}}) {
    reply.facts = facts;
    EXPECT_THROW(output_for(words_request, reply), BadReply);
  }
  const protocol::Page request{.geometry = {.max_pixels = 1 << 20},
                               .encoding = {.format = protocol::Format::png},
                               .text = true,
                               .only_needs_ocr = true};
  const auto answer = [&](bool needs_ocr, std::size_t image_size) {
    return output_for(request, {.size = wide_page,
                                .image_size = image_size,
                                .payload = {image_size, std::vector<std::byte>(image_size)},
                                .facts = {needs_ocr}});
  };
  EXPECT_EQ(answer(false, 0).width, 0);
  EXPECT_GT(answer(true, 9).width, 0);
  EXPECT_THROW(answer(false, 9), BadReply);
  EXPECT_THROW(answer(true, 0), BadReply);
}

TEST(WorkerReplies, ALinkLiesOnThePageAndHasOneTargetThatExists) {
  const auto info = [](const protocol::PageInfo& sent) {
    return output_for(links_request, reply_with(sent)).info;
  };
  EXPECT_EQ(info({"iv", 3, {{{1, 2, 3, 4}, 1}}}).links.at(0), (Link{{1, 2, 3, 4}, 1}));
  EXPECT_THROW(info({.links = {{{}, 2}}}), BadReply);
  EXPECT_THROW(info({.links = {{{}, -1}}}), BadReply);
  EXPECT_THROW(info({.links = {{{}, 0, "a:b"}}}), BadReply);
  EXPECT_THROW(info({.links = {{{0, 0, 101, 9}, 0}}}), BadReply);
  EXPECT_THROW(info({.quarter_turns = 4}), BadReply);
  EXPECT_THROW(info({std::string(protocol::max_label_size + 1, 'x')}), BadReply);
  const protocol::PageInfo crowded{
      .links = std::vector<protocol::Link>(protocol::max_links + 1, {{}, 0})};
  EXPECT_FALSE(protocol::decode_page_info(protocol::encode_details(crowded)));
}

TEST(WorkerReplies, AnOutlineIsATreeOfBoundedDepthAndSize) {
  EXPECT_EQ(outline_of({{{"a"}, {"b", 0, 1}, {"c"}}}).entries.at(0).children.at(0).page, 0);
  EXPECT_THROW(outline_of({{{"orphan", 0, 1}}}), BadReply);
  EXPECT_THROW(outline_of({{{"a"}, {"orphan", 0, 2}}}), BadReply);
  EXPECT_THROW(outline_of({{{"no such page", 1}}}), BadReply);
  EXPECT_THROW(outline_of({{{"\xFF"}}}), BadReply);
  protocol::Outline deep;
  for (std::uint8_t depth = 0; depth < protocol::max_outline_depth; ++depth) {
    deep.entries.push_back({.depth = depth});
  }
  EXPECT_EQ(outline_of(deep).entries.size(), 1U);
  deep.entries.push_back({.depth = protocol::max_outline_depth});
  EXPECT_THROW(outline_of(deep), BadReply);
  const protocol::Outline endless{
      std::vector<protocol::OutlineEntry>(protocol::max_outline_entries + 1)};
  EXPECT_FALSE(protocol::decode_outline(protocol::encode_details(endless)));
}

}  // namespace
}  // namespace spool::pdf::detail
