#include <gtest/gtest.h>

#include "protocol/codec.hpp"
#include "protocol/payload.hpp"
#include "support/files.hpp"
#include "support/pdfs.hpp"
#include "worker/replies.hpp"

namespace spool::test {
namespace {

using namespace protocol;

TEST(WorkerDocuments, AreDescribed) {
  WorkerClient worker;
  const auto opened = as<Opened>(worker.open(pdfs::with_metadata()));
  EXPECT_EQ(opened.page_count, 1);
  EXPECT_EQ(opened.pdf_version, 17);
  EXPECT_FALSE(opened.encrypted);
  EXPECT_EQ(opened.metadata.title, "Café report");
  EXPECT_TRUE(opened.warnings == Warnings{});
  EXPECT_GT(opened.usage.resident_bytes, 0);
}

TEST(WorkerDocuments, WithEndlessMetadataAndManyPagesStillFitAPacket) {
  std::string keys;
  for (const char* key : {"Title", "Author", "Subject", "Keywords", "Creator", "Producer",
                          "CreationDate", "ModDate"}) {
    keys += std::string("/") + key + "<FEFF" + std::string(20000, '8') + ">";
  }
  PdfBuilder pdf;
  pdf.set_info(keys);
  for (std::size_t page = 0; page < max_inline_payload / sizeof(PageSize); ++page) pdf.add_page({});
  WorkerClient worker;
  EXPECT_EQ(as<Opened>(worker.open(pdf.bytes(), {.page_sizes = true})).metadata.title.size(), 3000);
}

TEST(WorkerDocuments, GiveTheSizesOfTheirTurnedCropBoxes) {
  WorkerClient worker;
  const Received reply = worker.open(
      make_pdf({{.keys = "/Rotate 90"}, {.keys = "/CropBox[10 10 110 60]"}}), {.page_sizes = true});
  const std::vector<PageSize> sizes{{792, 612}, {100, 50}};
  EXPECT_TRUE(decode_page_sizes(std::as_bytes(std::span(reply.payload)), 2) == sizes);
}

TEST(WorkerDocuments, WithoutAHeaderAreNotPdfsAndWithOneAreDamaged) {
  WorkerClient worker;
  EXPECT_EQ(failure_of(worker.open("")), Code::not_pdf);
  EXPECT_EQ(failure_of(worker.open(pdfs::not_a_pdf())), Code::not_pdf);
  EXPECT_EQ(failure_of(worker.open("%PDF")), Code::damaged);
  EXPECT_EQ(failure_of(worker.open(pdfs::cut_short())), Code::damaged);
  EXPECT_EQ(failure_of(worker.open(make_pdf({}))), Code::damaged);
  EXPECT_EQ(failure_of(worker.open(std::string(1025, ' ') + pdfs::numbered(1))), Code::not_pdf);
  EXPECT_EQ(failure_of(worker.page({})), Code::io);
  EXPECT_EQ(failure_of(worker.open(std::string(1024, ' ') + pdfs::numbered(1))), std::nullopt);
}

TEST(WorkerDocuments, TryEachPassword) {
  const std::string pdf = pdfs::encrypted();
  WorkerClient worker;
  EXPECT_EQ(failure_of(worker.open(pdf)), Code::password_required);
  EXPECT_EQ(failure_of(worker.open(pdf, {.passwords = {"a", "b"}})), Code::wrong_password);
  EXPECT_EQ(as<Opened>(worker.open(pdf, {.passwords = {"foo"}})).password_index, 0);
  const auto opened = as<Opened>(worker.open(pdf, {.passwords = {"a", "bar"}}));
  EXPECT_EQ(opened.password_index, 1);
  EXPECT_TRUE(opened.encrypted);
}

TEST(WorkerDocuments, StayApartUntilClosed) {
  WorkerClient worker;
  worker.open(pdfs::numbered(1), {.document = 1});
  worker.open(pdfs::numbered(2), {.document = 2});
  const PageRequest tile{.region = {0, 0, 9, 9}};
  EXPECT_EQ(failure_of(worker.page({.document = 1, .index = 1})), Code::page_out_of_range);
  EXPECT_EQ(failure_of(worker.page({.document = 2, .index = 1, .request = tile})), std::nullopt);
  worker.close(2);
  EXPECT_EQ(failure_of(worker.page({.document = 2, .index = 1, .request = tile})), Code::io);
  EXPECT_EQ(failure_of(worker.page({.document = 1})), std::nullopt);
}

TEST(WorkerDocuments, CutShortWhileOpenFailWithoutACrash) {
  const ScratchDir scratch;
  const auto file = scratch.write("a.pdf", pdfs::many(20));
  WorkerClient worker;
  worker.open_file(file, {.page_sizes = true});
  std::filesystem::resize_file(file, 100);
  EXPECT_EQ(failure_of(worker.page({.index = 10})), Code::io);
  EXPECT_EQ(failure_of(worker.open(pdfs::numbered(1))), std::nullopt);
}

TEST(WorkerDocuments, ThatArePlaceholdersSaySoOnEachPage) {
  WorkerClient worker;
  EXPECT_TRUE(as<Opened>(worker.open(pdfs::xfa())).warnings == Warning::xfa);
  EXPECT_TRUE(draw_pixels(worker).warnings == Warning::xfa);
  EXPECT_TRUE(as<Opened>(worker.open(pdfs::portfolio())).warnings == Warning::portfolio);
  EXPECT_TRUE(draw_pixels(worker).warnings == Warning::portfolio);
  EXPECT_TRUE(as<Opened>(worker.open(pdfs::form())).warnings == Warnings{});
}

}  // namespace
}  // namespace spool::test
