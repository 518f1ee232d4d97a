#include <memory>
#include <thread>

#include "pdf/fixtures.hpp"

namespace spool::pdf {
namespace {

class PartialPictures : public WithRenderer {
 protected:
  /// Page 2 takes minutes, inside one form, where PDFium cannot pause.
  Task<Page> start_slow_page(const TaskOptions& options = TaskOptions()) {
    const auto keep = [this, caller = std::this_thread::get_id()](const Page& picture) {
      EXPECT_EQ(std::this_thread::get_id(), caller);
      EXPECT_FALSE(replied);
      pictures.push_back(Image{picture});
    };
    return renderer->page_progressively(
        document, 1, {.dpi = 72}, keep, [this](Task<Page>&) { replied = true; }, options);
  }
  static void pump_until(const std::function<bool()>& condition) {
    while (!condition()) Dispatcher::current().pump(Timeout::never());
  }
  /// Returns once a picture waits for this thread.
  static void await_mail() {
    const Event ready;
    Dispatcher::current().on_ready([&ready] { ready.set(); });
    ready.wait();
    Dispatcher::current().on_ready({});
  }

  Document document = open(pdfs::slow_middle());
  std::vector<Image> pictures;
  bool replied = false;
};

TEST_F(PartialPictures, ComeOnTheThreadOfTheReplyAndStayAsTheyWere) {
  Task<Page> task = start_slow_page();
  pump_until([&] { return !pictures.empty(); });
  const Image& picture = pictures.front();
  ASSERT_EQ(std::pair(picture.width(), picture.height()), std::pair(612, 792));
  const std::vector<std::byte> before(picture.bytes().begin(), picture.bytes().end());
  EXPECT_NE(std::count(before.begin(), before.end(), std::byte{0xFF}), std::ssize(before));
  EXPECT_EQ(pixel(picture, 300, 400) >> 24U, 0xFFU);
  task.cancel();
  pump_until([&] { return replied; });
  EXPECT_TRUE(std::ranges::equal(pictures.front().bytes(), before));
  std::vector<std::byte> copy(before.size());
  pictures.front().copy_pixels(copy.data(), pictures.front().stride());
  EXPECT_TRUE(copy == before);
}

TEST_F(PartialPictures, OneThatWaitsIsDroppedByACancel) {
  Task<Page> task = start_slow_page();
  await_mail();
  task.cancel();
  pump_until([&] { return replied; });
  EXPECT_TRUE(pictures.empty());
}

TEST_F(PartialPictures, OneThatWaitsIsDroppedWithTheOwnerOfTheReply) {
  auto owner = std::make_shared<int>();
  Task<Page> task = start_slow_page({.reply_while = owner});
  await_mail();
  owner.reset();
  Dispatcher::current().pump();
  EXPECT_TRUE(pictures.empty());
  task.cancel();
}

TEST_F(PartialPictures, TheWholePageIsTheSameAsWithoutThem) {
  const Document drawing = open(pdfs::drawing());
  for (const PageRequest& request :
       {PageRequest{.dpi = 72, .text = true}, PageRequest{.width = 20, .transparent = true},
        PageRequest{.region = {5, 5, 300, 300}}}) {
    const Page page = renderer
                          ->page_progressively(
                              drawing, 0, request, [](const Page&) {}, [](Task<Page>&) {})
                          .get();
    const Page plain = renderer->page(drawing, 0, request).get();
    EXPECT_TRUE(same_pixels(Image{page}, Image{plain}));
    EXPECT_EQ(page.content(), plain.content());
  }
}

TEST_F(PartialPictures, WhatTheyCannotHonourIsRefused) {
  EXPECT_THROW(start_slow_page({.dispatch = Dispatch::worker}), std::invalid_argument);
  EXPECT_THROW(renderer->page_progressively(
                   document, 0, {.format = Format::png}, [](const Page&) {}, [](Task<Page>&) {}),
               OptionError);
}

}  // namespace
}  // namespace spool::pdf
