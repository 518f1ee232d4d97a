// Renders every page of a PDF in parallel, to page-1.png and so on in the current folder.

#include <stdio.h>
#include <stdlib.h>

#include <spool/spool.h>

typedef struct {
  int number;
  int failed;
} page_job;

static void check(spool_status status) {
  if (status == SPOOL_OK) return;
  fprintf(stderr, "%s\n", spool_last_message());
  exit(1);
}

static int write_file(const char* name, const uint8_t* bytes, size_t count) {
  FILE* file = fopen(name, "wb");
  if (file == NULL) return 0;
  const size_t written = fwrite(bytes, 1, count, file);
  return fclose(file) == 0 && written == count;
}

static void save_page(void* user, spool_task* task) {
  page_job* job = user;
  spool_pdf_output* png;
  if (spool_pdf_task_output(task, &png) != SPOOL_OK) {
    fprintf(stderr, "%s\n", spool_last_message());  // One bad page costs only that page.
    job->failed = 1;
    return;
  }
  char name[32];
  snprintf(name, sizeof name, "page-%d.png", job->number);
  size_t count;
  const uint8_t* bytes = spool_pdf_output_data(png, &count);
  if (write_file(name, bytes, count)) {
    printf("%s: %d x %d\n", name, spool_pdf_output_width(png), spool_pdf_output_height(png));
  } else {
    perror(name);
    job->failed = 1;
  }
  spool_pdf_output_free(png);
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s FILE.pdf\n", argv[0]);
    return 2;
  }
  spool_executor* pool;
  const spool_executor_options bounded = {.size = sizeof bounded, .queue_capacity = 16};
  check(spool_executor_new(&bounded, &pool));
  spool_pdf_renderer* renderer;
  check(spool_pdf_renderer_new(pool, NULL, &renderer));

  spool_task* opening;
  spool_pdf_document* document;
  check(spool_pdf_open(renderer, argv[1], NULL, NULL, &opening));
  check(spool_pdf_task_document(opening, &document));
  spool_task_unref(opening);

  const int pages = spool_pdf_document_page_count(document);
  page_job* jobs = calloc((size_t)pages, sizeof *jobs);
  if (jobs == NULL) return 1;
  const spool_pdf_render_options look = {.size = sizeof look, .dpi = 100};
  for (int page = 0; page < pages; ++page) {
    jobs[page].number = page + 1;
    // Synchronized replies run while this thread waits for room, so pages never pile up.
    const spool_task_options options = {.size = sizeof options,
                                        .reply = save_page,
                                        .reply_user = &jobs[page],
                                        .dispatch = SPOOL_DISPATCH_SYNCHRONIZE,
                                        .flags = SPOOL_TASK_WAIT_FOR_ROOM};
    check(spool_pdf_encode(renderer, document, page, &look, NULL, &options, NULL));
  }
  check(spool_executor_wait_idle(pool, SPOOL_FOREVER));

  int failed = 0;
  for (int page = 0; page < pages; ++page) failed |= jobs[page].failed;
  free(jobs);
  spool_pdf_document_free(document);
  spool_pdf_renderer_free(renderer);
  spool_executor_free(pool);
  return failed;
}
