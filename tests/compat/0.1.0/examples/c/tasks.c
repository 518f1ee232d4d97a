// Counts primes on the workers, collects the counts on the main thread, and cancels a task that
// would never end.

#include <stdio.h>
#include <stdlib.h>

#include <spool/spool.h>

typedef struct {
  int first;
  int last;
  long primes;
  long* total;
} range;

static void check(spool_status status) {
  if (status == SPOOL_OK) return;
  fprintf(stderr, "%s: %s\n", spool_status_name(status), spool_last_message());
  exit(1);
}

static spool_status count_primes(void* user, spool_run* run) {
  range* job = user;
  for (int number = job->first; number <= job->last; ++number) {
    int divisor = 2;
    while (divisor * divisor <= number && number % divisor != 0) ++divisor;
    job->primes += number > 1 && divisor * divisor > number;
  }
  return spool_run_check(run);
}

// A reply runs on the main thread, so the total needs no lock.
static void add_to_total(void* user, spool_task* task) {
  const range* job = user;
  check(spool_task_get(task, NULL));
  *job->total += job->primes;
}

static spool_status spin(void* user, spool_run* run) {
  (void)user;
  while (spool_run_check(run) == SPOOL_OK) continue;
  return SPOOL_CANCELLED;
}

int main(void) {
  spool_executor* pool;
  check(spool_executor_new(NULL, &pool));

  long total = 0;
  for (int first = 0; first < 100000; first += 10000) {
    range* job = malloc(sizeof *job);
    if (job == NULL) return 1;
    *job = (range){.first = first, .last = first + 9999, .total = &total};
    const spool_task_options options = {
        .size = sizeof options, .reply = add_to_total, .reply_user = job, .reply_destroy = free};
    check(spool_executor_submit(pool, count_primes, job, NULL, &options, NULL));
  }
  check(spool_executor_wait_idle(pool, SPOOL_FOREVER));
  printf("%ld primes below 100000\n", total);

  spool_task* task;
  check(spool_executor_submit(pool, spin, NULL, NULL, NULL, &task));
  check(spool_task_cancel(task, SPOOL_REASON_USER, "enough"));
  if (spool_task_get(task, NULL) == SPOOL_CANCELLED) {
    printf("cancelled: %s\n", spool_task_cancellation(task)->message);
  }
  spool_task_unref(task);
  spool_executor_free(pool);
  return 0;
}
