// Renders every page of a PDF in parallel, to page-1.png and so on in the current folder.

#include <stdio.h>
#include <stdlib.h>

#include <spool/spool.h>

static void check(spool_status status) {
  if (status == SPOOL_OK) return;
  fprintf(stderr, "%s\n", spool_last_message());
  exit(1);
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s FILE.pdf\n", argv[0]);
    return 2;
  }
  spool_executor* pool;
  check(spool_executor_new(NULL, &pool));
  spool_pdf_renderer* renderer;
  check(spool_pdf_renderer_new(pool, NULL, &renderer));

  spool_pdf_options* options;
  check(spool_pdf_options_new(&options));
  check(spool_pdf_options_set(options, "dpi", "100"));
  check(spool_pdf_options_set(options, "output", "."));
  check(spool_pdf_options_set(options, "name", "page-{page}.png"));
  spool_pdf_batch* batch;
  check(spool_pdf_batch_new(renderer, options, &batch));
  check(spool_pdf_batch_add(batch, argv[1], NULL));

  int failed = 0;
  for (;;) {
    spool_pdf_report* report;
    check(spool_pdf_batch_next(batch, SPOOL_FOREVER, &report));
    if (report == NULL) break;
    spool_pdf_output* page;
    if (spool_pdf_report_output(report, &page) == SPOOL_OK) {
      printf("%s: %d x %d\n", spool_pdf_report_output_file(report), spool_pdf_output_width(page),
             spool_pdf_output_height(page));
    } else {
      fprintf(stderr, "%s\n", spool_last_message());  // One bad page costs only that page.
      failed = 1;
    }
    spool_pdf_output_free(page);
    spool_pdf_report_free(report);
  }

  spool_pdf_batch_free(batch);
  spool_pdf_options_free(options);
  spool_pdf_renderer_free(renderer);
  spool_executor_free(pool);
  return failed;
}
