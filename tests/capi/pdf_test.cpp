#include <cstddef>
#include <tuple>

#include "capi/pdf_fixture.hpp"
#include "os/input_file.hpp"
#include "support/files.hpp"
#include "support/pdfs.hpp"

namespace spool::test {
namespace {

TEST_F(CApiPdf, OpensAPathOrADescriptorAndDescribesTheDocument) {
  const ScratchDir folder;
  const std::string path = folder.write("a.pdf", pdfs::with_metadata()).string();
  EXPECT_OK(spool_pdf_open(renderer, path.c_str(), nullptr, nullptr, &task));
  ASSERT_OK(opened());
  EXPECT_STREQ(spool_pdf_document_metadata(document, "Title"), "Café report");
  EXPECT_EQ(spool_pdf_document_metadata(document, "Colour"), nullptr);

  EXPECT_OK(spool_pdf_open_fd(renderer, os::open_for_reading(path).get(), nullptr, nullptr, &task));
  ASSERT_OK(opened());
  double width = 0;
  double height = 0;
  EXPECT_OK(spool_pdf_document_page_size(document, 0, &width, &height));
  EXPECT_EQ(std::pair(width, height), std::pair(612.0, 792.0));
  const int past = spool_pdf_document_page_count(document);
  EXPECT_EQ(spool_pdf_document_page_size(document, past, &width, &height),
            SPOOL_PDF_PAGE_OUT_OF_RANGE);
}

TEST_F(CApiPdf, RendersPixelsAsTheOptionsSay) {
  ASSERT_OK(open(pdfs::quadrants()));
  ASSERT_OK(render(0));
  EXPECT_EQ(size(), std::pair(1275, 1650));
  EXPECT_EQ(spool_pdf_output_dpi(output), 150);
  EXPECT_EQ(pixel(10, 10), 0xFFFF0000);

  auto options = sized<spool_pdf_render_options>();
  options.dpi = 72;
  options.rotate = 90;
  options.region_x = 1;
  options.region_y = 2;
  options.region_width = 30;
  options.region_height = 20;
  ASSERT_OK(render(0, &options));
  EXPECT_EQ(size(), std::pair(30, 20));
  EXPECT_EQ(pixel(10, 10), 0xFF0000FF);

  ASSERT_OK(open(pdfs::annotated()));
  options = sized<spool_pdf_render_options>();
  options.width = 612;
  options.flags = SPOOL_PDF_TRANSPARENT | SPOOL_PDF_NO_ANNOTATIONS;
  ASSERT_OK(render(0, &options));
  EXPECT_EQ(pixel(120, 120) >> 24, 0);

  ASSERT_OK(open(pdfs::crop_box()));
  options.width = 595;
  options.flags = SPOOL_PDF_MEDIA_BOX | SPOOL_PDF_GRAY;
  ASSERT_OK(render(0, &options));
  EXPECT_EQ(size(), std::pair(595, 842));
  EXPECT_EQ(pixel(1, 1) & 0xFF, (pixel(1, 1) >> 16) & 0xFF);
}

TEST_F(CApiPdf, CopiesPixelsIntoTheCallersBitmap) {
  ASSERT_OK(open(pdfs::quadrants()));
  auto options = sized<spool_pdf_render_options>();
  options.width = 20;
  ASSERT_OK(render(0, &options));
  EXPECT_EQ(spool_pdf_output_has_alpha(output), 0);
  std::vector<uint8_t> bitmap(std::size_t{80} * static_cast<std::size_t>(size().second));
  uint8_t* const top_row = &bitmap[bitmap.size() - 80];
  EXPECT_OK(spool_pdf_output_copy_pixels(output, top_row, -80, SPOOL_PDF_PIXELS_RGBA));
  EXPECT_EQ(std::vector(top_row, top_row + 4), (std::vector<uint8_t>{255, 0, 0, 255}));
  EXPECT_EQ(spool_pdf_output_copy_pixels(output, top_row, -79, SPOOL_PDF_PIXELS_BGRA),
            SPOOL_INVALID_ARGUMENT);
  EXPECT_EQ(spool_pdf_output_copy_pixels(output, top_row, -80, spool_pdf_pixel_format{4}),
            SPOOL_INVALID_ARGUMENT);
  EXPECT_EQ(spool_pdf_output_copy_pixels(nullptr, top_row, -80, SPOOL_PDF_PIXELS_BGRA),
            SPOOL_INVALID_ARGUMENT);
}

TEST_F(CApiPdf, EncodesAndExtractsText) {
  ASSERT_OK(open(pdfs::numbered(2)));
  auto encoding = sized<spool_pdf_encode_options>();
  encoding.format = SPOOL_PDF_FORMAT_JPEG;
  encoding.flags = SPOOL_PDF_ENCODE_WITH_TEXT;
  EXPECT_OK(spool_pdf_encode(renderer, document, 1, nullptr, &encoding, nullptr, &task));
  ASSERT_OK(drawn());
  size_t count = 0;
  const auto* const bytes = reinterpret_cast<const char*>(spool_pdf_output_data(output, &count));
  EXPECT_THAT(std::string(bytes, count),
              testing::AllOf(testing::StartsWith("\xFF\xD8"), testing::EndsWith("\xFF\xD9")));
  EXPECT_STREQ(spool_pdf_output_text(output), "Page 2");

  EXPECT_OK(spool_pdf_text(renderer, document, 0, nullptr, &task));
  EXPECT_EQ(spool_pdf_task_document(task, &document), SPOOL_INVALID_ARGUMENT);
  ASSERT_OK(drawn());
  EXPECT_STREQ(spool_pdf_output_text(output), "Page 1");
  EXPECT_EQ(spool_pdf_output_data(output, &count), nullptr);
  EXPECT_EQ(count, 0);
}

TEST_F(CApiPdf, GivesWordsAndFactsWithTheText) {
  ASSERT_OK(open(make_pdf({{show_text("low one", 72, 100) + "3 Tr " + show_text("high")}})));
  auto options = sized<spool_pdf_text_options>();
  const auto text = [&] {
    EXPECT_OK(spool_pdf_text_with_options(renderer, document, 0, &options, nullptr, &task));
    EXPECT_OK(drawn());
    return spool_pdf_output_text(output);
  };
  options.flags = SPOOL_PDF_TEXT_WITH_WORDS;
  EXPECT_STREQ(text(), "high\n\nlow one");
  ASSERT_EQ(spool_pdf_output_word_count(output), 3);
  auto word = sized<spool_pdf_word>();
  ASSERT_OK(spool_pdf_output_word(output, 1, &word));
  EXPECT_STREQ(word.text, "low");
  EXPECT_EQ(std::pair(word.line, word.block), std::pair(1, 1));
  EXPECT_NEAR(word.box.x0, 72, 1);
  EXPECT_NEAR(word.box.y1, 697, 1);
  EXPECT_EQ(spool_pdf_output_word(output, 3, &word), SPOOL_INVALID_ARGUMENT);
  EXPECT_EQ(word.text, nullptr);
  auto facts = sized<spool_pdf_facts>();
  ASSERT_OK(spool_pdf_output_facts(output, &facts));
  EXPECT_EQ(std::tuple(facts.needs_ocr, facts.invisible_chars, facts.image_dpi),
            std::tuple(0, 4, 0));

  options.flags = SPOOL_PDF_TEXT_CONTENT_ORDER;
  EXPECT_STREQ(text(), "low one\n\nhigh");
  EXPECT_EQ(spool_pdf_output_word_count(output), 0);
  options.crop_y = 400;
  options.crop_width = options.crop_height = 600;
  EXPECT_STREQ(text(), "low one");
  ASSERT_OK(render(0));
  EXPECT_EQ(spool_pdf_output_facts(output, &facts), SPOOL_INVALID_ARGUMENT);
}

TEST_F(CApiPdf, CountsHiddenText) {
  ASSERT_OK(open(make_pdf({{show_text("secret") + " 0 0 612 792 re f"}})));
  EXPECT_OK(spool_pdf_text_with_options(renderer, document, 0, nullptr, nullptr, &task));
  ASSERT_OK(drawn());
  auto facts = sized<spool_pdf_facts>();
  ASSERT_OK(spool_pdf_output_facts(output, &facts));
  EXPECT_EQ(facts.hidden_chars, 6);
  EXPECT_STREQ(spool_pdf_output_text(output), "");
}

TEST_F(CApiPdf, DrawsOnlyAPageThatNeedsOcr) {
  PdfBuilder pdf;
  const std::string image = pdf.add_stream(
      std::string(10'000, '\xEE'),
      "/Subtype/Image/ColorSpace/DeviceGray/BitsPerComponent 8/Width 100/Height 100");
  pdf.add_page({"72 0 0 72 0 0 cm /I Do", 72, 72, "", "/XObject<</I " + image + ">>"});
  pdf.add_page({show_text("low", 72, 100) + show_text("high")});
  ASSERT_OK(open(pdf.bytes()));
  auto encoding = sized<spool_pdf_encode_options>();
  encoding.flags = SPOOL_PDF_ENCODE_ONLY_NEEDS_OCR | SPOOL_PDF_ENCODE_RGB |
                   SPOOL_PDF_ENCODE_WITH_WORDS | SPOOL_PDF_ENCODE_CONTENT_ORDER;
  EXPECT_OK(spool_pdf_encode(renderer, document, 0, nullptr, &encoding, nullptr, &task));
  ASSERT_OK(drawn());
  auto facts = sized<spool_pdf_facts>();
  ASSERT_OK(spool_pdf_output_facts(output, &facts));
  ASSERT_EQ(std::tuple(facts.needs_ocr, facts.image_coverage, facts.image_dpi),
            std::tuple(1, 1, 100));
  constexpr size_t png_colour_type = 25;
  EXPECT_EQ(spool_pdf_output_data(output, nullptr)[png_colour_type], 2);

  EXPECT_OK(spool_pdf_encode(renderer, document, 1, nullptr, &encoding, nullptr, &task));
  ASSERT_OK(drawn());
  EXPECT_EQ(spool_pdf_output_data(output, nullptr), nullptr);
  EXPECT_STREQ(spool_pdf_output_text(output), "low\n\nhigh");
  EXPECT_EQ(spool_pdf_output_word_count(output), 2);
}

TEST_F(CApiPdf, GivesTheOutlineLabelsAndLinks) {
  PdfBuilder pdf;
  const std::string first = pdf.add_page({});
  const std::string link = "<</Subtype/Link/Rect[10 20 110 50]";
  pdf.add_page({.keys = "/Rotate 90/Annots[" + link + "/Dest[" + first + "/Fit]>>" + link +
                        "/A<</S/GoToR/F(b.pdf)>>>>" + link + "/A<</S/URI/URI(a:b)>>>>]"});
  pdf.add_to_catalog(
      "/PageLabels<</Nums[0<</S/r>>]>>/Outlines<</First<</Title(A)/Next<</Title(C)>>"
      "/First<</Title(B)/Dest[" +
      first + "/XYZ null 700 2]>>>>>>");
  ASSERT_OK(open(pdf.bytes()));
  EXPECT_EQ(spool_pdf_document_outline_count(document, nullptr), 0);
  auto options = sized<spool_pdf_open_options>();
  options.flags = SPOOL_PDF_OPEN_OUTLINE;
  ASSERT_OK(open(pdf.bytes(), &options));
  int truncated = 1;
  EXPECT_EQ(spool_pdf_document_outline_count(document, &truncated), 3);
  EXPECT_EQ(truncated, 0);
  std::vector<std::tuple<std::string, int, int>> entries;
  auto entry = sized<spool_pdf_outline_entry>();
  while (spool_pdf_document_outline_entry(document, entries.size(), &entry) == SPOOL_OK) {
    entries.emplace_back(entry.title, entry.page, entry.depth);
  }
  EXPECT_EQ(entries, (decltype(entries){{"A", -1, 0}, {"B", 0, 1}, {"C", -1, 0}}));
  ASSERT_OK(spool_pdf_document_outline_entry(document, 1, &entry));
  EXPECT_EQ(std::tuple(std::string(entry.kind), entry.left, entry.top, entry.zoom),
            std::tuple("page", -1, 92, 2));

  EXPECT_OK(spool_pdf_page_info(renderer, document, 1, nullptr, &task));
  ASSERT_OK(drawn());
  auto info = sized<spool_pdf_info>();
  ASSERT_OK(spool_pdf_output_info(output, &info));
  EXPECT_STREQ(info.label, "ii");
  EXPECT_EQ(std::tuple(info.rotation, info.link_count, info.links_truncated),
            std::tuple(90, 2U, 0));
  auto found = sized<spool_pdf_link>();
  ASSERT_OK(spool_pdf_output_link(output, 0, &found));
  EXPECT_EQ(std::tuple(found.page, found.box.x0, found.box.y0, found.box.x1, found.box.y1),
            std::tuple(0, 20, 10, 50, 110));
  ASSERT_OK(spool_pdf_output_link(output, 1, &found));
  EXPECT_EQ(found.page, -1);
  EXPECT_STREQ(found.uri, "a:b");
  ASSERT_OK(render(0));
  EXPECT_EQ(spool_pdf_output_info(output, &info), SPOOL_INVALID_ARGUMENT);
}

TEST_F(CApiPdf, TheFirstReleasesStructsEndBeforeTheCropAndTheOpenFlags) {
  auto opening = sized<spool_pdf_open_options>();
  opening.size = offsetof(spool_pdf_open_options, flags);
  opening.flags = UINT64_MAX;
  ASSERT_OK(open(pdfs::quadrants(), &opening));
  auto options = sized<spool_pdf_render_options>();
  options.crop_width = 72;
  options.crop_height = 36;
  ASSERT_OK(render(0, &options));
  EXPECT_EQ(size(), std::pair(150, 75));
  options.size = offsetof(spool_pdf_render_options, crop_x);
  ASSERT_OK(render(0, &options));
  EXPECT_EQ(size(), std::pair(1275, 1650));
}

TEST_F(CApiPdf, EachFailureHasItsStatusAndNamesTheFile) {
  auto options = sized<spool_pdf_open_options>();
  options.name = "upload 7";
  EXPECT_EQ(open(pdfs::not_a_pdf(), &options), SPOOL_PDF_NOT_PDF);
  EXPECT_TRUE(message_has("upload 7"));
  EXPECT_EQ(open(pdfs::cut_short()), SPOOL_PDF_DAMAGED);
  if (os::has_handles) return;  // The rest needs qpdf, which Wine cannot run.
  const std::string locked = pdfs::encrypted();
  EXPECT_EQ(open(locked), SPOOL_PDF_PASSWORD_REQUIRED);
  const char* const passwords[] = {"wrong", "foo"};
  options.passwords = passwords;
  options.password_count = 1;
  EXPECT_EQ(open(locked, &options), SPOOL_PDF_WRONG_PASSWORD);
  options.password_count = 2;
  ASSERT_OK(open(locked, &options));
  EXPECT_EQ(render(1), SPOOL_PDF_PAGE_OUT_OF_RANGE);

  ASSERT_OK(open(pdfs::xfa()));
  ASSERT_OK(render(0));
  EXPECT_EQ(spool_pdf_output_warnings(output), SPOOL_PDF_WARNING_XFA);
}

TEST_F(CApiPdf, TheRenderersOptionsReachIt) {
  auto options = sized<spool_pdf_renderer_options>();
  options.timeout = SPOOL_NO_LIMIT;
  options.max_memory = SPOOL_NO_LIMIT;
  options.max_pixels = 1000;
  start(options);
  ASSERT_OK(open(pdfs::numbered(1)));
  EXPECT_EQ(render(0), SPOOL_PDF_TOO_LARGE);

  options.worker_path = "/no/such/worker";
  start(options);
  EXPECT_EQ(open(pdfs::numbered(1)), SPOOL_PDF_WORKER_UNAVAILABLE);
  EXPECT_TRUE(message_has(os::has_handles ? R"(\no\such\worker)" : "/no/such/worker"));

  options.nice = 20;
  EXPECT_EQ(spool_pdf_renderer_new(pool, &options, &renderer), SPOOL_INVALID_ARGUMENT);
  EXPECT_TRUE(message_has("nice"));
}

TEST_F(CApiPdf, FreeingTheRendererCancelsItsPagesAndStillReplies) {
  ASSERT_OK(spool_pdf_renderer_new(pool, nullptr, &renderer));
  ASSERT_OK(open(pdfs::slow_steps()));
  ASSERT_OK(render(0));
  Probe reply;
  const auto options = reply.as_reply();
  EXPECT_OK(spool_pdf_render(renderer, document, 1, nullptr, &options, &task));
  spool_pdf_renderer_free(renderer);
  EXPECT_EQ(pixel(0, 0), 0xFFFFFFFF);
  EXPECT_EQ(drawn(), SPOOL_CANCELLED);
  settle();
  EXPECT_EQ(std::pair(+reply.calls, +reply.destroyed), std::pair(1, 1));
}

}  // namespace
}  // namespace spool::test
