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
const protocol::Page words_request{.request = {.image = false, .parts = Part::words}};
const protocol::Page links_request{.request = {.image = false, .parts = Part::links}};

protocol::PageDone reply_with(PageContent content, std::size_t image_size = 0) {
  if (content.size == PageSize()) content.size = {wide_page.width, wide_page.height};
  std::vector<std::byte> bytes = protocol::encode_details(content);
  bytes.insert(bytes.begin(), image_size, std::byte());
  return {.size = wide_page, .image_size = image_size, .payload = {bytes.size(), bytes}};
}

PageContent with_words(const std::vector<Word>& words, const PageFacts& facts = {}) {
  return {.facts = facts, .text = "", .words = words};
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
  const Word first{"a", {1, 2, 100, 50}, 1, 1};
  const auto after_first = [&](const Word& second) {
    return output_for(words_request, reply_with(with_words({first, second}))).content.words.value();
  };
  EXPECT_EQ(after_first(first).at(1), (Word{"a", {1, 2, 100, 50}, 1, 1}));
  for (const Word& word :
       std::vector<Word>{{"", {}, 1, 1},
                         {"\xFF", {}, 1, 1},
                         {"past the edge", {0, 0, 9, 51}, 1, 1},
                         {"before the edge", {-1, 0, 9, 9}, 1, 1},
                         {"inside out", {9, 0, 8, 9}, 1, 1},
                         {"nowhere", {not_a_number, 0, 9, 9}, 1, 1},
                         {"line", {}, 0, 1},
                         {"block", {}, 1, 0},
                         {"negative", {}, -1, 1},
                         {.text = "past the text", .line = 1, .block = 1, .end = 1},
                         {.text = "before the text", .line = 1, .block = 1, .start = -1}}) {
    EXPECT_THROW(after_first(word), BadReply) << word.text;
  }
}

TEST(WorkerReplies, PlacesCountCharactersAndCellsMakeAGrid) {
  const auto passes = [](PageContent content) {
    content.text = "\xC3\xA9";
    return protocol::decode_content(protocol::encode_details(content)).has_value();
  };
  EXPECT_TRUE(passes({.matches = std::vector{Match{.end = 1}}}));
  EXPECT_FALSE(passes({.matches = std::vector{Match{.end = 2}}}));
  EXPECT_FALSE(passes({.blocks = std::vector{Block{.start = 1}}}));
  EXPECT_FALSE(passes({.characters = std::vector{Character{.text = "a", .start = 1}}}));
  const auto passes_cell = [&](const Cell& cell) {
    return passes({.blocks = std::vector{Block{.cells = {cell}}}});
  };
  EXPECT_TRUE(passes_cell({.row = 9}));
  EXPECT_FALSE(passes_cell({.row = -1}));
  EXPECT_FALSE(passes_cell({.column_span = 0}));
  EXPECT_FALSE(passes_cell({.row = 1 << 20, .column = 1 << 20}));
}

TEST(WorkerReplies, TheContentMustBeWhatWasAskedForAndFillThePayload) {
  protocol::PageDone reply = reply_with(with_words({{"a"}}));
  EXPECT_NO_THROW(output_for(words_request, reply));
  EXPECT_THROW(output_for({.request = {.image = false, .text = true}}, reply), BadReply);
  EXPECT_THROW(output_for(links_request, reply), BadReply);
  EXPECT_THROW(output_for(links_request, reply_with({})), BadReply);
  EXPECT_THROW(output_for(words_request, reply_with({.text = "", .words = std::vector<Word>()})),
               BadReply);
  reply.payload.bytes.emplace_back();
  ++reply.payload.size;
  EXPECT_THROW(output_for(words_request, reply), BadReply);
  EXPECT_THROW(output_for(words_request, {.size = wide_page}), BadReply);
}

TEST(WorkerReplies, TooMuchContentIsRefusedByItsSizeAlone) {
  const protocol::Page bare{.request = {.image = false}};
  const protocol::Page text{.request = {.image = false, .text = true}};
  for (const auto& [request, size] : {std::pair{bare, 1U << 20U},
                                      {links_request, 26U << 20U},
                                      {text, 65U << 20U},
                                      {words_request, 321U << 20U}}) {
    try {
      output_for(request, {.size = wide_page, .payload = {size}});
      FAIL();
    } catch (const BadReply& error) {
      EXPECT_STREQ(error.what(), "sent too much text");
    }
  }
}

TEST(WorkerReplies, FactsMustBeInRangeAndAgreeWithTheImage) {
  for (const PageFacts& facts :
       std::vector<PageFacts>{{.image_coverage = 1.5},
                              {.image_coverage = not_a_number},
                              {.image_dpi = 0},
                              {.image_dpi = std::numeric_limits<double>::infinity()},
                              {.unmapped_chars = -1},
                              {.hidden_chars = -1}}) {
    EXPECT_THROW(output_for(words_request, reply_with(with_words({}, facts))), BadReply);
  }
  const protocol::Page request{.request = {.format = Format::png, .only = Only::needs_ocr}};
  const auto answer = [&](bool needs_ocr, std::size_t image_size) {
    return output_for(request, reply_with({.facts = PageFacts{needs_ocr}, .text = ""}, image_size));
  };
  EXPECT_EQ(answer(false, 0).width, 0);
  EXPECT_GT(answer(true, 9).width, 0);
  EXPECT_THROW(answer(false, 9), BadReply);
  EXPECT_THROW(answer(true, 0), BadReply);
}

TEST(WorkerReplies, ALinkLiesOnThePageAndHasOneTargetThatExists) {
  const auto received_link = [](const Link& link) {
    return output_for(links_request, reply_with({.links = std::vector{link}})).content.links->at(0);
  };
  EXPECT_EQ(received_link({{1, 2, 3, 4}, 1}), (Link{{1, 2, 3, 4}, 1}));
  for (const Link& link : std::vector<Link>{{{}, 2},
                                            {{}, -1},
                                            {},
                                            {{}, 0, "a:b"},
                                            {{0, 0, 101, 9}, 0},
                                            {.kind = LinkKind::named},
                                            {.page = 0, .kind = LinkKind::file, .target = "a.pdf"},
                                            {.page = 0, .top = -1},
                                            {.page = 0, .zoom = 0}}) {
    EXPECT_THROW(received_link(link), BadReply);
  }
  const PageContent crowded{.links = std::vector<Link>(protocol::max_links + 1, {{}, 0})};
  EXPECT_FALSE(protocol::decode_content(protocol::encode_details(crowded)));
}

TEST(WorkerReplies, APagesSizeLabelAndRotationAreInRange) {
  const auto content_of = [](const PageContent& sent) {
    return output_for({.request = {.image = false}}, reply_with(sent)).content;
  };
  EXPECT_EQ(content_of({.label = "iv", .rotation = 270}).label, "iv");
  EXPECT_THROW(content_of({.rotation = 360}), BadReply);
  EXPECT_THROW(content_of({.rotation = 45}), BadReply);
  EXPECT_THROW(content_of({.label = std::string(protocol::max_label_size + 1, 'x')}), BadReply);
  EXPECT_THROW(content_of({.size = {1, 1}}), BadReply);
}

TEST(WorkerReplies, AnOutlineIsATreeOfBoundedDepthAndSize) {
  EXPECT_EQ(
      outline_of({{{"a"}, {"b", Link{.page = 0}, 1}, {"c"}}}).entries.at(0).children.at(0).page, 0);
  EXPECT_THROW(outline_of({{{"orphan", {}, 1}}}), BadReply);
  EXPECT_THROW(outline_of({{{"a"}, {"orphan", {}, 2}}}), BadReply);
  EXPECT_THROW(outline_of({{{"no such page", Link{.page = 1}}}}), BadReply);
  EXPECT_THROW(outline_of({{{"no file", Link{.kind = LinkKind::file}}}}), BadReply);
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
