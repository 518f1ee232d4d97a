// Options by name, one request of a page, and batches.

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <tuple>

#include "capi/pdf_fixture.hpp"
#include "support/files.hpp"
#include "support/pdf_builder.hpp"
#include "support/pdfs.hpp"

namespace spool::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class CApiRequests : public CApiPdf {
 protected:
  using Settings = std::initializer_list<std::pair<const char*, std::string>>;
  using Row = std::tuple<std::string, int, spool_pdf_page_status>;

  spool_pdf_options* named(Settings settings) {
    spool_pdf_options* made = nullptr;
    EXPECT_OK(spool_pdf_options_new(&made));
    for (const auto& [name, value] : settings) {
      EXPECT_OK(spool_pdf_options_set(made, name, value.c_str()));
    }
    return own(made, spool_pdf_options_free);
  }
  spool_status page(int index, const spool_pdf_options* options) {
    const spool_status status = spool_pdf_page(renderer, document, index, options, nullptr, &task);
    return status == SPOOL_OK ? drawn() : status;
  }
  std::pair<std::string, std::string> data_and_text() const {
    size_t count = 0;
    const uint8_t* const data = spool_pdf_output_data(output, &count);
    return {std::string(data, data + count), spool_pdf_output_text(output)};
  }
  std::string json(const char* field) const {
    const char* text = nullptr;
    const spool_status status = spool_pdf_output_json(output, field, &text);
    return status == SPOOL_OK ? text : spool_status_name(status);
  }
  static void expect_refusal(spool_status status, const char* part) {
    EXPECT_EQ(status, SPOOL_INVALID_ARGUMENT) << part;
    EXPECT_TRUE(message_has(part));
  }

  void start_batch(Settings settings) {
    EXPECT_OK(spool_pdf_batch_new(renderer, named(settings), &batch));
    own(batch, spool_pdf_batch_free);
  }
  spool_status add(const std::string& pdf, const char* name) {
    return spool_pdf_batch_add_bytes(batch, pdf.data(), pdf.size(), name);
  }
  spool_pdf_report* next() {
    spool_pdf_report* report = nullptr;
    EXPECT_OK(spool_pdf_batch_next(batch, SPOOL_FOREVER, &report));
    return own(report, spool_pdf_report_free);
  }
  static Row row(const spool_pdf_report* report) {
    return {spool_pdf_report_file(report), spool_pdf_report_page(report),
            spool_pdf_report_status(report)};
  }
  std::vector<Row> rest() {
    std::vector<Row> rows;
    while (const spool_pdf_report* report = next()) rows.push_back(row(report));
    return rows;
  }
  spool_pdf_summary summary() {
    auto sum = sized<spool_pdf_summary>();
    EXPECT_OK(spool_pdf_batch_summary(batch, &sum));
    return sum;
  }

  spool_pdf_batch* batch = nullptr;
};

TEST_F(CApiRequests, GivesThePixelsFilesAndTextOfTheShortCalls) {
  ASSERT_OK(open(pdfs::numbered(2)));
  auto look = sized<spool_pdf_render_options>();
  look.dpi = 40;
  look.rotate = 90;
  ASSERT_OK(render(1, &look));
  const std::string pixels = data_and_text().first;
  ASSERT_OK(page(1, named({{"dpi", "40"}, {"rotate", "90"}, {"text", "true"}})));
  EXPECT_EQ(size(), std::pair(440, 340));
  EXPECT_TRUE(data_and_text() == std::pair(pixels, std::string("Page 2")));

  auto encoding = sized<spool_pdf_encode_options>();
  encoding.format = SPOOL_PDF_FORMAT_JPEG;
  EXPECT_OK(spool_pdf_encode(renderer, document, 1, nullptr, &encoding, nullptr, &task));
  ASSERT_OK(drawn());
  const auto file = data_and_text();
  ASSERT_OK(page(1, named({{"format", "jpeg"}})));
  EXPECT_TRUE(data_and_text() == file);
  EXPECT_EQ(spool_pdf_output_stride(output), 0);

  ASSERT_OK(page(0, nullptr));
  EXPECT_EQ(size(), std::pair(1275, 1650));
}

TEST_F(CApiRequests, SelectsTextAndMapsPixelsToPoints) {
  ASSERT_OK(open(make_pdf({{.content = show_text("one", 72, 700) + show_text("two", 72, 670)}})));
  const spool_pdf_options* const options =
      named({{"dpi", "144"}, {"region", "100,100,500,500"}, {"parts", "characters"}});
  ASSERT_OK(page(0, options));
  spool_pdf_box box{74, 115, 74, 115};
  ASSERT_OK(spool_pdf_to_pixels(options, 612, 792, &box));
  EXPECT_EQ(std::pair(box.x0, box.y1), std::pair(48.0, 130.0));
  int place = 0;
  EXPECT_OK(spool_pdf_output_character_at(output, box.x0, box.y0, 0, &place));
  EXPECT_EQ(place, 4);
  EXPECT_OK(spool_pdf_output_character_at(output, 400, 400, 0, &place));
  EXPECT_EQ(place, -1);
  EXPECT_OK(spool_pdf_output_place_at(output, 400, 400, &place));
  const char* text = nullptr;
  size_t count = 0;
  ASSERT_OK(spool_pdf_output_text_between(output, place, 1, &text, &count));
  EXPECT_EQ(std::string(text, count), "ne\ntwo");
  ASSERT_OK(spool_pdf_output_boxes_between(output, 0, place, &box, 1, &count));
  EXPECT_EQ(count, 2);
  ASSERT_OK(spool_pdf_to_points(options, 612, 792, &box));
  EXPECT_NEAR(box.x0, 72, 0.01);

  expect_refusal(spool_pdf_to_points(options, 0, 792, &box), "width");
  ASSERT_OK(page(0, nullptr));
  expect_refusal(spool_pdf_output_place_at(output, 0, 0, &place), "characters");
}

TEST_F(CApiRequests, GivesPartsAndFieldsInStructsAndAsJson) {
  PdfBuilder pdf;
  pdf.add_page({.content = show_text("one"),
                .keys = "/Rotate 90/Annots[<</Subtype/Link/Rect[10 20 110 50]"
                        "/A<</S/URI/URI(a:b)>>>>]"});
  pdf.add_to_catalog("/PageLabels<</Nums[0<</S/r/St 4>>]>>");
  ASSERT_OK(open(pdf.bytes()));
  ASSERT_OK(page(0, named({{"dpi", "144"}, {"parts", "words,links"}})));
  EXPECT_EQ(spool_pdf_output_word_count(output), 1);
  EXPECT_EQ(spool_pdf_output_link_count(output), 1);
  EXPECT_STREQ(spool_pdf_output_label(output), "iv");
  EXPECT_EQ(spool_pdf_output_rotation(output), 90);
  double width = 0;
  double height = 0;
  EXPECT_OK(spool_pdf_output_page_size(output, &width, &height));
  EXPECT_EQ(std::pair(width, height), std::pair(792.0, 612.0));

  const char* first = nullptr;
  ASSERT_OK(spool_pdf_output_json(output, "links", &first));
  EXPECT_EQ(json("needs_ocr"), "false");
  EXPECT_THAT(json(nullptr), AllOf(HasSubstr(R"("label":"iv")"), HasSubstr(json("words"))));
  EXPECT_STREQ(first, R"([{"box":[40,20,100,220],"uri":"a:b","kind":"uri"}])");

  ASSERT_OK(page(0, named({{"image", "false"}})));
  EXPECT_EQ(spool_pdf_output_data(output, nullptr), nullptr);
  EXPECT_EQ(json("size"), "[792,612]");
  EXPECT_EQ(json("words"), "invalid_argument");
  EXPECT_EQ(json("colour"), "invalid_argument");
  EXPECT_TRUE(message_has("colour"));
}

TEST_F(CApiRequests, ABadNameOrValueIsRefusedAndChangesNothing) {
  spool_pdf_options* const options = named({{"max-side", "50"}});
  expect_refusal(spool_pdf_options_set(options, "colour", "red"), "colour: there is no such");
  expect_refusal(spool_pdf_options_set(options, "dpi", "high"), "dpi");
  expect_refusal(spool_pdf_options_set(options, "jobs", "-1"), "jobs");
  expect_refusal(spool_pdf_options_set(options, "parts", "words,verbs"), "parts");
  expect_refusal(spool_pdf_options_set(options, "dpi", nullptr), "value is NULL");
  expect_refusal(spool_pdf_options_set(options, nullptr, "1"), "name is NULL");
  expect_refusal(spool_pdf_options_set(nullptr, "dpi", "1"), "options is NULL");
  ASSERT_OK(open(pdfs::numbered(1)));
  ASSERT_OK(page(0, options));
  EXPECT_EQ(spool_pdf_output_height(output), 50);
  EXPECT_EQ(spool_pdf_output_word_count(output), 0);
}

TEST_F(CApiRequests, ACallRefusesWhatItCannotHonour) {
  ASSERT_OK(open(pdfs::numbered(1)));
  spool_pdf_renderer* other = nullptr;
  expect_refusal(spool_pdf_renderer_new_with_options(pool, named({{"dpi", "72"}}), &other),
                 "dpi: it is for a page");
  expect_refusal(spool_pdf_renderer_new_with_options(pool, named({{"resume", "true"}}), &other),
                 "resume: it is for a batch");
  expect_refusal(page(0, named({{"pages", "1"}})), "pages: it is for a batch");
  expect_refusal(page(0, named({{"jobs", "1"}})), "jobs: it is for a renderer");
  expect_refusal(page(0, named({{"dpi", "72"}, {"width", "10"}})), "dpi: it cannot go with");
  expect_refusal(page(0, named({{"image", "false"}, {"gray", "true"}})), "gray");
  expect_refusal(spool_pdf_batch_new(renderer, named({{"timeout", "1"}}), &batch), "timeout");
  expect_refusal(spool_pdf_batch_new(renderer, named({{"rotate", "45"}}), &batch), "rotate");

  start_batch({});
  auto waiting = sized<spool_task_options>();
  waiting.flags = SPOOL_TASK_WAIT_FOR_ROOM;
  expect_refusal(spool_pdf_batch_next_task(batch, &waiting, &task), "wait for room");
  spool_pdf_report* report = nullptr;
  expect_refusal(spool_pdf_task_report(submit([](spool_run*) { return SPOOL_OK; }), &report),
                 "not for a report");
  EXPECT_OK(spool_pdf_batch_close(batch));
  EXPECT_EQ(add(pdfs::numbered(1), "late.pdf"), SPOOL_MISUSE);
}

TEST_F(CApiRequests, OneHandleServesARendererItsPagesAndItsBatches) {
  spool_pdf_options* const options = named({{"jobs", "1"}, {"max_pixels", "10000"}});
  ASSERT_OK(spool_pdf_renderer_new_with_options(pool, options, &renderer));
  own(renderer, spool_pdf_renderer_free);
  ASSERT_OK(open(pdfs::numbered(1)));
  EXPECT_EQ(page(0, options), SPOOL_PDF_TOO_LARGE);
  EXPECT_OK(spool_pdf_options_set(options, "width", "20"));
  EXPECT_OK(page(0, options));
  EXPECT_OK(spool_pdf_options_set(options, "pages", "2"));
  ASSERT_OK(spool_pdf_batch_new(renderer, options, &batch));
  own(batch, spool_pdf_batch_free);
  EXPECT_OK(add(pdfs::numbered(3), "a.pdf"));
  EXPECT_THAT(rest(), ElementsAre(Row("a.pdf", 1, SPOOL_PDF_PAGE_OK)));

  EXPECT_OK(spool_pdf_options_set(options, "nice", "2"));
  spool_pdf_batch* refused = nullptr;
  expect_refusal(spool_pdf_batch_new(renderer, options, &refused), "nice");
}

TEST_F(CApiRequests, ABatchReportsPagesAndFailuresByTheirShownNames) {
  const ScratchDir folder;
  const std::string path = folder.write("tmp1", pdfs::numbered(2)).string();
  start_batch({{"image", "false"}, {"text", "true"}});
  EXPECT_OK(add(pdfs::not_a_pdf(), "upload.pdf"));
  EXPECT_OK(spool_pdf_batch_add(batch, path.c_str(), "report.pdf"));

  const spool_pdf_report* report = next();
  EXPECT_EQ(row(report), Row("upload.pdf", -1, SPOOL_PDF_PAGE_FAILED));
  const char* text = nullptr;
  EXPECT_EQ(spool_pdf_report_error(report, &text), SPOOL_PDF_NOT_PDF);
  EXPECT_THAT(text, HasSubstr("upload.pdf"));
  EXPECT_EQ(spool_pdf_report_output(report, &output), SPOOL_PDF_NOT_PDF);

  report = next();
  EXPECT_EQ(row(report), Row("report.pdf", 0, SPOOL_PDF_PAGE_OK));
  EXPECT_EQ(spool_pdf_report_page_count(report), 2);
  EXPECT_OK(spool_pdf_report_error(report, nullptr));
  ASSERT_OK(spool_pdf_report_output(report, &output));
  EXPECT_STREQ(spool_pdf_output_text(own(output, spool_pdf_output_free)), "Page 1");
  ASSERT_OK(spool_pdf_report_json(report, &text));
  EXPECT_THAT(
      text, AllOf(HasSubstr(R"({"file":"report.pdf","page":1,)"), HasSubstr(R"("text":"Page 1")")));
  EXPECT_EQ(summary().ended, 0);

  EXPECT_THAT(rest(), ElementsAre(Row("report.pdf", 1, SPOOL_PDF_PAGE_OK)));
  const spool_pdf_summary sum = summary();
  EXPECT_EQ(std::tuple(sum.ok, sum.failed, sum.ended, sum.interrupted, sum.stopped_by),
            std::tuple(2, 1, 1, 0, SPOOL_OK));
}

TEST_F(CApiRequests, TheJsonOfAFailedReportHasNullForThePartsAskedFor) {
  start_batch({{"parts", "links"}});
  EXPECT_OK(add("no PDF", "a.pdf"));
  const char* json = nullptr;
  ASSERT_OK(spool_pdf_report_json(next(), &json));
  EXPECT_THAT(json, AllOf(HasSubstr(R"("links":null)"), testing::Not(HasSubstr("words"))));
}

TEST_F(CApiRequests, AFolderThatABatchWroteIsResumed) {
  const ScratchDir folder;
  const std::string input = folder.write("a.pdf", pdfs::numbered(3)).string();
  const std::string out = (folder / "out").string();
  start_batch({{"dpi", "20"}, {"output", out}, {"pages", "1"}});
  EXPECT_OK(spool_pdf_batch_add(batch, input.c_str(), nullptr));
  EXPECT_THAT(read_file(spool_pdf_report_output_file(next())), testing::StartsWith("\x89PNG"));
  EXPECT_EQ(next(), nullptr);

  start_batch({{"dpi", "20"}, {"output", out}, {"pages", "1-2"}, {"resume", "true"}});
  EXPECT_OK(spool_pdf_batch_add(batch, input.c_str(), nullptr));
  const spool_pdf_report* const skipped = next();
  EXPECT_EQ(row(skipped), Row(input, 0, SPOOL_PDF_PAGE_SKIPPED));
  expect_refusal(spool_pdf_report_output(skipped, &output), "skipped");
  EXPECT_THAT(rest(), ElementsAre(Row(input, 1, SPOOL_PDF_PAGE_OK)));

#ifdef SPOOL_COMMAND
  const std::string lines = (folder / "lines").string();
  const std::string command = "'" SPOOL_COMMAND "' render '" + input + "' -o '" + out +
                              "' --dpi 20 --resume --json >'" + lines + "'";
  ASSERT_EQ(std::system(command.c_str()), 0);  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
  EXPECT_THAT(read_file(lines), AllOf(HasSubstr(R"("page":1,"page_count":3,"status":"skipped")"),
                                      HasSubstr(R"("page":2,"page_count":3,"status":"skipped")"),
                                      HasSubstr(R"("page":3,"page_count":3,"status":"ok")")));
#endif
}

TEST_F(CApiRequests, AnOpenBatchTimesOutAndItsTasksReply) {
  start_batch({{"keep_open", "true"}, {"dpi", "10"}});
  spool_pdf_report* report = nullptr;
  EXPECT_EQ(spool_pdf_batch_next(batch, SPOOL_MILLISECONDS(1), &report), SPOOL_TIMED_OUT);
  const int64_t due = spool_now() + SPOOL_MILLISECONDS(20);
  EXPECT_EQ(spool_pdf_batch_next(batch, spool_at_monotonic(due), &report), SPOOL_TIMED_OUT);
  EXPECT_GE(spool_now(), due);

  Probe replies[3];
  int asked = 0;
  const auto ask = [&] {
    const auto options = replies[asked++].as_reply();
    EXPECT_OK(spool_pdf_batch_next_task(batch, &options, &task));
    return own(task, spool_task_unref);
  };
  EXPECT_OK(spool_task_cancel(ask(), SPOOL_REASON_USER, nullptr));
  EXPECT_EQ(spool_pdf_task_report(task, &report), SPOOL_CANCELLED);
  ask();
  EXPECT_OK(add(pdfs::numbered(1), "a.pdf"));
  ASSERT_OK(spool_pdf_task_report(task, &report));
  EXPECT_EQ(row(own(report, spool_pdf_report_free)), Row("a.pdf", 0, SPOOL_PDF_PAGE_OK));
  EXPECT_OK(spool_pdf_batch_close(batch));
  EXPECT_OK(spool_pdf_task_report(ask(), &report));
  EXPECT_EQ(report, nullptr);
  settle();
  for (const Probe& reply : replies) {
    EXPECT_EQ(std::pair(+reply.calls, +reply.destroyed), std::pair(1, 1));
  }
}

TEST_F(CApiRequests, CancellingABatchReportsThePagesUnderWay) {
  start_batch({});
  EXPECT_OK(add(pdfs::slow_steps(), "a.pdf"));
  EXPECT_EQ(row(next()), Row("a.pdf", 0, SPOOL_PDF_PAGE_OK));
  EXPECT_OK(spool_pdf_batch_cancel(batch));
  const spool_pdf_report* const report = next();
  EXPECT_EQ(row(report), Row("a.pdf", 1, SPOOL_PDF_PAGE_CANCELLED));
  EXPECT_EQ(spool_pdf_report_output(report, &output), SPOOL_CANCELLED);
  rest();
  EXPECT_EQ(summary().interrupted, 1);
}

TEST_F(CApiRequests, ABatchInMidFlightAndWhatItUsesAreFreedInAnyOrder) {
  std::string order = "ber";
  do {
    SCOPED_TRACE(order);
    const ScratchDir folder;
    spool_executor* executor = nullptr;
    ASSERT_OK(spool_executor_new(nullptr, &executor));
    ASSERT_OK(spool_pdf_renderer_new(executor, nullptr, &renderer));
    ASSERT_OK(spool_pdf_batch_new(
        renderer, named({{"output", folder.path().string()}, {"pages", "1-2"}}), &batch));
    EXPECT_OK(add(pdfs::slow_steps(), "a.pdf"));
    const spool_pdf_report* const report = next();
    ASSERT_OK(spool_pdf_batch_next_task(batch, nullptr, &task));
    for (const char which : order) {
      if (which == 'b') spool_pdf_batch_free(std::exchange(batch, nullptr));
      if (which == 'r') spool_pdf_renderer_free(std::exchange(renderer, nullptr));
      if (which != 'e') continue;
      EXPECT_OK(spool_executor_shutdown(executor, SPOOL_PENDING_CANCEL));
      spool_executor_free(executor);
      spool_pdf_batch* refused = nullptr;
      EXPECT_EQ(spool_pdf_batch_new(renderer, nullptr, &refused),
                renderer != nullptr ? SPOOL_CLOSED : SPOOL_INVALID_ARGUMENT);
      EXPECT_EQ(spool_pdf_batch_next_task(batch, nullptr, nullptr),
                batch != nullptr ? SPOOL_CLOSED : SPOOL_INVALID_ARGUMENT);
    }
    EXPECT_OK(spool_task_wait(task, 0));
    spool_task_unref(task);
    EXPECT_EQ(row(report), Row("a.pdf", 0, SPOOL_PDF_PAGE_OK));
    std::vector<std::string> files = list_files(folder.path());
    std::erase_if(files, [](const std::string& name) { return name.starts_with(".spool"); });
    EXPECT_THAT(files, ElementsAre("a-1.png"));
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST_F(CApiRequests, FillsAForm) {
  PdfBuilder form;
  std::string fields;
  for (const char* keys : {"/FT/Tx/T(a)", "/FT/Btn/T(b)", "/FT/Ch/T(c)/Ff 2097152/Opt[(x)(y)]"}) {
    fields += form.add_object(std::string("<</Subtype/Widget/Rect[9 9 99 39]") + keys + ">>") + " ";
  }
  form.add_page({.keys = "/Annots[" + fields + "]"});
  form.add_to_catalog("/AcroForm<</Fields[" + fields + "]>>");
  ASSERT_OK(open(form.bytes()));

  const char* const choices[] = {"y", "x"};
  spool_pdf_field_value values[] = {{"a", SPOOL_PDF_VALUE_TEXT, 0, "Zoë", nullptr, 0},
                                    {"b", SPOOL_PDF_VALUE_TICKED, 1, nullptr, nullptr, 0},
                                    {"c", SPOOL_PDF_VALUE_CHOICES, 0, nullptr, choices, 2}};
  spool_pdf_bytes* copy = nullptr;
  const auto fill = [&](std::uint64_t flags) {
    EXPECT_OK(spool_pdf_fill(renderer, document, values, 3, flags, nullptr, &task));
    const spool_status status = spool_pdf_task_bytes(task, &copy);
    own(copy, spool_pdf_bytes_free);
    spool_task_unref(task);
    return status;
  };
  const auto fields_of_copy = [&] {
    size_t size = 0;
    const uint8_t* const data = spool_pdf_bytes_data(copy, &size);
    EXPECT_OK(open(std::string(data, data + size)));
    EXPECT_OK(page(0, named({{"parts", "fields"}})));
    return json("fields");
  };
  ASSERT_OK(fill(0));
  EXPECT_THAT(fields_of_copy(), AllOf(HasSubstr(R"("value":"Zoë")"), HasSubstr(R"("value":true)"),
                                      HasSubstr(R"("value":["x","y"])")));
  ASSERT_OK(fill(SPOOL_PDF_FILL_FLATTEN));
  EXPECT_EQ(fields_of_copy(), "[]");
  EXPECT_EQ(fill(0), SPOOL_PDF_INVALID_VALUE);
  EXPECT_TRUE(message_has("there is no field 'a'"));
  values[0].name = nullptr;
  expect_refusal(spool_pdf_fill(renderer, document, values, 3, 0, nullptr, &task), "name");
}

TEST_F(CApiRequests, ListsAndReadsEmbeddedFiles) {
  PdfBuilder builder;
  builder.add_to_catalog("/AF[<</F(a.xml)/EF<</F " + builder.add_stream("<a/>") + ">>>>]");
  builder.add_page({.content = "BI/W 2/H 1/BPC 8/CS/G ID ab EI"});
  ASSERT_OK(open(builder.bytes()));
  spool_pdf_files* files = nullptr;
  const auto take_list_and_read = [&] {
    EXPECT_OK(spool_pdf_task_files(task, &files));
    own(files, spool_pdf_files_free);
    spool_task_unref(task);
    EXPECT_EQ(spool_pdf_files_count(files), 1U);
    expect_refusal(spool_pdf_read_file(renderer, document, files, 1, nullptr, &task), "index 1");
    EXPECT_OK(spool_pdf_read_file(renderer, document, files, 0, nullptr, &task));
    spool_pdf_bytes* bytes = nullptr;
    EXPECT_OK(spool_pdf_task_bytes(task, &bytes));
    spool_task_unref(task);
    size_t count = 0;
    const uint8_t* const data = spool_pdf_bytes_data(own(bytes, spool_pdf_bytes_free), &count);
    return std::string(data, data + count);
  };
  ASSERT_OK(spool_pdf_list_attachments(renderer, document, nullptr, &task));
  EXPECT_EQ(take_list_and_read(), "<a/>");
  EXPECT_STREQ(spool_pdf_files_name(files, 0), "a.xml");
  EXPECT_EQ(spool_pdf_files_size(files, 0), 4);

  ASSERT_OK(spool_pdf_list_images(renderer, document, 0, nullptr, &task));
  EXPECT_THAT(take_list_and_read(), HasSubstr("IHDR"));
  const char* listed = nullptr;
  ASSERT_OK(spool_pdf_files_json(files, &listed));
  EXPECT_THAT(listed, HasSubstr(R"("page":1,"width":2,"height":1,"format":"png")"));

  const ScratchDir folder;
  const Settings drawn{{"extract", "images"}, {"output", folder.path().string()}, {"dpi", "9"}};
  expect_refusal(spool_pdf_batch_new(renderer, named(drawn), &batch), "dpi");
  start_batch({{"extract", "attachments"}, {"output", folder.path().string()}});
  ASSERT_OK(add(builder.bytes(), "in.pdf"));
  EXPECT_EQ(read_file(spool_pdf_report_output_file(next())), "<a/>");
  EXPECT_EQ(next(), nullptr);
}

}  // namespace
}  // namespace spool::test
