// An export is supervised as a page is.

#include "fixtures.hpp"

namespace spool::pdf {
namespace {

using Exports = WithStandIn;

TEST_F(Exports, OneDocumentSpreadsOverAllWorkers) {
  start({.workers = 2});
  const Document document = open_pages("gate");
  auto first = renderer->fill(document, {});
  auto second = renderer->fill(document, {});
  ASSERT_TRUE(reaches("export", 2));
  open_gate();
  EXPECT_NE(first.get().text(), second.get().text());
}

TEST_F(Exports, ValuesMayBeLongerThanAPacket) {
  const FieldValues values{{"a", std::string(200'000, 'x')}};
  const Document document = open_pages("ok");
  EXPECT_GT(renderer->fill(document, values).get().size(), 0U);
  EXPECT_GT(std::stoi(logged("export").at(0).substr(7)), 200'000);
}

TEST_F(Exports, ValuesMustBeUtf8) {
  const Document document = open_pages("ok");
  EXPECT_THROW(renderer->fill(document, {{"a", "\xFF"}}), OptionError);
}

TEST_F(Exports, ACrashIsTriedOnceMore) {
  const Document once = open_pages("crash-once");
  EXPECT_GT(renderer->fill(once, {}).get().size(), 0U);
  EXPECT_EQ(error_of(renderer->fill(open_pages("crash"), {})).code(), ErrorCode::crashed);
  EXPECT_EQ(logged("export").size(), 4U);
}

TEST_F(Exports, AHangTimesOut) {
  start({.workers = 1, .timeout = 1s});
  const Document document = open_pages("hang");
  const Error error = error_of(renderer->fill(document, {}));
  EXPECT_EQ(error.code(), ErrorCode::timeout);
  EXPECT_TRUE(mentions(error, "filling the form"));
}

TEST_F(Exports, CancellingFreesTheWorker) {
  const Document document = open_pages("gate ok");
  auto task = renderer->fill(document, {});
  ASSERT_TRUE(reaches("export"));
  task.cancel();
  EXPECT_THROW(task.get(), Cancelled);
  EXPECT_GT(submit(document, 1).get().width(), 0);
}

TEST_F(Exports, OnlyAFillMayRefuseAValue) {
  const Document document = open_pages("refuse");
  EXPECT_EQ(error_of(renderer->fill(document, {})).code(), ErrorCode::invalid_value);
  EXPECT_EQ(error_of(renderer->read(document, AttachmentList{})).code(), ErrorCode::crashed);
}

TEST_F(Exports, AReplyMustSuitItsRequest) {
  const Document document = open_pages("ok");
  EXPECT_TRUE(mentions(error_of(renderer->read(document, Attachment{.size = 99})), "wrong size"));
  EXPECT_TRUE(mentions(error_of(renderer->read(document, ImageList{})), "impossible images"));
  EXPECT_EQ(error_of(renderer->read(document, ImageList{1})).code(), ErrorCode::page_out_of_range);
  EXPECT_TRUE(mentions(error_of(renderer->fill(open_pages("page-for-export"), {})), "out of turn"));
}

}  // namespace
}  // namespace spool::pdf
