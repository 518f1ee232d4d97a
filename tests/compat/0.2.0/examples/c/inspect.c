// Passes and reads the PDF structs at their sizes in this release, and prints what it gets.

#include <stdio.h>
#include <stdlib.h>

#include <spool/spool.h>

// PDFium makes the cross-reference table itself.
static const char pdf[] =
    "%PDF-1.7\n"
    "1 0 obj<</Type/Catalog/Pages 2 0 R/Outlines 6 0 R/PageLabels<</Nums[0<</S/r/St "
    "4>>]>>>>endobj\n"
    "2 0 obj<</Type/Pages/Count 2/Kids[3 0 R 4 0 R]/MediaBox[0 0 612 792]"
    "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>>>endobj\n"
    "3 0 obj<</Type/Page/Parent 2 0 R/Contents 5 0 R/Annots["
    "<</Subtype/Link/Rect[72 700 100 720]/Dest[4 0 R/Fit]>>"
    "<</Subtype/Link/Rect[200 700 300 720]/A<</S/URI/URI(urn:spool)>>>>]>>endobj\n"
    "4 0 obj<</Type/Page/Parent 2 0 R/Rotate 90>>endobj\n"
    "5 0 obj<</Length 67>>stream\n"
    "BT /F 10 Tf 72 600 Td (low) Tj 0 120 Td (high up) Tj 3 Tr (!) Tj ET\nendstream endobj\n"
    "6 0 obj<</First 7 0 R>>endobj\n"
    "7 0 obj<</Title(Part)/Dest[3 0 R/Fit]/First 8 0 R>>endobj\n"
    "8 0 obj<</Title(Chapter)/Dest[4 0 R/Fit]>>endobj\n"
    "trailer<</Root 1 0 R>>\n%%EOF\n";

static void check(spool_status status) {
  if (status == SPOOL_OK) return;
  fprintf(stderr, "%s\n", spool_last_message());
  exit(1);
}

static spool_pdf_output* output_of(spool_task* task) {
  spool_pdf_output* output;
  check(spool_pdf_task_output(task, &output));
  spool_task_unref(task);
  return output;
}

static void print_text(const spool_pdf_output* output) {
  spool_pdf_facts facts = {.size = sizeof facts};
  check(spool_pdf_output_facts(output, &facts));
  printf("needs_ocr %d, invisible %d, unmapped %d\n", facts.needs_ocr, facts.invisible_chars,
         facts.unmapped_chars);
  for (size_t i = 0; i < spool_pdf_output_word_count(output); ++i) {
    spool_pdf_word word = {.size = sizeof word};
    check(spool_pdf_output_word(output, i, &word));
    printf("word %s on line %d at x %.0f\n", word.text, word.line, word.box.x0);
  }
}

int main(void) {
  spool_executor* pool;
  check(spool_executor_new(NULL, &pool));
  spool_pdf_renderer* renderer;
  const spool_pdf_renderer_options limits = {.size = sizeof limits, .workers = 1, .nice = 1};
  check(spool_pdf_renderer_new(pool, &limits, &renderer));

  spool_task* task;
  spool_pdf_document* document;
  const spool_pdf_open_options opening = {.size = sizeof opening, .flags = SPOOL_PDF_OPEN_OUTLINE};
  check(spool_pdf_open_bytes(renderer, pdf, sizeof pdf - 1, &opening, NULL, &task));
  check(spool_pdf_task_document(task, &document));
  spool_task_unref(task);
  for (size_t i = 0; i < spool_pdf_document_outline_count(document, NULL); ++i) {
    spool_pdf_outline_entry entry = {.size = sizeof entry};
    check(spool_pdf_document_outline_entry(document, i, &entry));
    printf("outline %s: page %d, depth %d\n", entry.title, entry.page, entry.depth);
  }

  for (int page = 0; page < spool_pdf_document_page_count(document); ++page) {
    check(spool_pdf_page_info(renderer, document, page, NULL, &task));
    spool_pdf_output* output = output_of(task);
    spool_pdf_info info = {.size = sizeof info};
    check(spool_pdf_output_info(output, &info));
    printf("page %d: label '%s', rotation %d\n", page, info.label, info.rotation);
    for (size_t i = 0; i < info.link_count; ++i) {
      spool_pdf_link link = {.size = sizeof link};
      check(spool_pdf_output_link(output, i, &link));
      printf("link to '%s' or page %d at x %.0f\n", link.uri, link.page, link.box.x0);
    }
    spool_pdf_output_free(output);
  }

  const spool_pdf_text_options reading = {
      .size = sizeof reading,
      .flags = SPOOL_PDF_TEXT_WITH_WORDS | SPOOL_PDF_TEXT_CONTENT_ORDER,
      .crop_width = 612,
      .crop_height = 400};
  check(spool_pdf_text_with_options(renderer, document, 0, &reading, NULL, &task));
  spool_pdf_output* text = output_of(task);
  print_text(text);
  spool_pdf_output_free(text);

  const spool_pdf_render_options look = {
      .size = sizeof look, .dpi = 144, .crop_x = 36, .crop_width = 576, .crop_height = 720};
  const spool_pdf_encode_options encoding = {
      .size = sizeof encoding,
      .format = SPOOL_PDF_FORMAT_PPM,
      .flags = SPOOL_PDF_ENCODE_WITH_WORDS | SPOOL_PDF_ENCODE_RGB};
  check(spool_pdf_encode(renderer, document, 0, &look, &encoding, NULL, &task));
  spool_pdf_output* image = output_of(task);
  size_t count;
  const uint8_t* bytes = spool_pdf_output_data(image, &count);
  printf("%.2s of %d x %d at %.0f dpi, in %zu bytes\n", (const char*)bytes,
         spool_pdf_output_width(image), spool_pdf_output_height(image), spool_pdf_output_dpi(image),
         count);
  print_text(image);
  spool_pdf_output_free(image);

  spool_pdf_document_free(document);
  spool_pdf_renderer_free(renderer);
  spool_executor_free(pool);
  return 0;
}
