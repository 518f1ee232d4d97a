// The C interface of spool, for C99 and for any language that calls C. Link with -lspool.
//
// Statuses   A call that can fail returns a spool_status. If that is not SPOOL_OK,
//            spool_last_message() says why, and what the call would have handed out is NULL or 0.
// Handles    They are opaque. Each that a call hands out is yours to free, in any order and on any
//            thread, once your other calls on it have returned. Freeing NULL does nothing.
// Threads    Any thread may make any call, also from a callback, unless its comment says otherwise.
//            A callback must return: no longjmp or exception may leave it.
// User data  Each user pointer comes with a destroy function, which may be NULL. It is called
//            exactly once, when no callback can use the pointer any more: also if the call that was
//            given it fails, unless a struct's `size` is wrong. Any thread may be the one that
//            calls it. It and the callback may run before that call has handed out its handle, so
//            do not have the handle written into memory that they use.
// Options    Zero the struct, set `size` to its sizeof, and set what you need. Zero is the default
//            of every field, and a NULL struct is all defaults. Nothing in it need outlive the
//            call.
// Growth     Later releases add calls, enum values, flags, and fields at the end of structs. Treat
//            a status that you do not know as a failure.
// Traps      Floating-point exceptions that you have unmasked are masked inside spool, and unmasked
//            again for your callbacks.

#ifndef SPOOL_SPOOL_H
#define SPOOL_SPOOL_H

// NOLINTBEGIN(modernize-*): this is C
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define SPOOL_IS_INT : int  // So that, as in C, an enum may hold any int.
extern "C" {
#else
#define SPOOL_IS_INT
#endif

// Statuses ----------------------------------------------------------------------------------------

typedef enum spool_status SPOOL_IS_INT {
  SPOOL_OK = 0,
  SPOOL_FAILED = 1,  ///< A task failed, for a cause that has no status of its own.
  SPOOL_CANCELLED = 2,
  SPOOL_TIMED_OUT = 3,  ///< The wait is over; what it waited for goes on.
  SPOOL_TOO_LATE = 4,   ///< There was nothing left to cancel, move or disarm.
  SPOOL_QUEUE_FULL = 5,
  SPOOL_CLOSED = 6,    ///< The object, its group, its executor or its thread has ended.
  SPOOL_DEADLOCK = 7,  ///< The wait could never end. The message names the parties.
  SPOOL_INVALID_ARGUMENT = 8,
  SPOOL_MISUSE = 9,        ///< A call on the wrong thread, or on a handle from before a fork.
  SPOOL_UNSUPPORTED = 10,  ///< An option is set that only a later library knows.
  SPOOL_NO_MEMORY = 11,
  SPOOL_SYSTEM_ERROR = 12,  ///< The system refused; spool_last_errno says how.

  SPOOL_PDF_NOT_FOUND = 100,
  SPOOL_PDF_NOT_PDF = 101,
  SPOOL_PDF_DAMAGED = 102,
  SPOOL_PDF_PASSWORD_REQUIRED = 103,
  SPOOL_PDF_WRONG_PASSWORD = 104,
  SPOOL_PDF_PAGE_OUT_OF_RANGE = 105,
  SPOOL_PDF_TOO_LARGE = 106,
  SPOOL_PDF_TIMEOUT = 107,
  SPOOL_PDF_OUT_OF_MEMORY = 108,
  SPOOL_PDF_CRASHED = 109,
  SPOOL_PDF_NAME_CLASH = 110,
  SPOOL_PDF_IO = 111,
  SPOOL_PDF_WORKER_UNAVAILABLE = 112,
  SPOOL_PDF_INVALID_VALUE = 113,

  SPOOL_FIRST_USER_STATUS = 1000  ///< This and those above are free for your tasks to return.
} spool_status;

/// The release of the library in use, such as "0.1.0".
const char* spool_version(void);
/// Static text such as "queue_full"; "unknown" for a status that is not spool's.
const char* spool_status_name(spool_status status);
/// Why this thread's last call that did not give SPOOL_OK did not. Never NULL. It is valid until
/// the thread's next call that returns a status.
const char* spool_last_message(void);
/// The errno of this thread's last failed call if that gave SPOOL_SYSTEM_ERROR, and otherwise 0.
/// The call also sets errno itself, but on Windows your C runtime may have an errno of its own.
int spool_last_errno(void);
/// Sets this thread's last message and returns `status`: how a task's body says why it failed.
spool_status spool_fail(spool_status status, const char* message);

// Common types ------------------------------------------------------------------------------------

/// Nanoseconds. As a time-out it runs on the monotonic clock, and a negative one is zero.
typedef int64_t spool_duration;
#define SPOOL_FOREVER INT64_MAX
#define SPOOL_MILLISECONDS(count) ((spool_duration)((count)*INT64_C(1000000)))
#define SPOOL_SECONDS(count) ((spool_duration)((count)*INT64_C(1000000000)))

/// The monotonic clock, in nanoseconds. On Linux it is CLOCK_MONOTONIC.
int64_t spool_now(void);
/// A time-out that ends at a time, and not after a duration. It serves for every `timeout` of the
/// executor's calls and of a task's options. It is an encoding, so do no arithmetic on it.
/// `time` is on the clock of spool_now.
spool_duration spool_at_monotonic(int64_t time);
/// The same in nanoseconds since 1970. It follows the wall clock when that is set.
spool_duration spool_at_realtime(int64_t time);

/// Asks for zero in a field that says so, since 0 there means the default.
#define SPOOL_ZERO INT32_MIN

typedef struct spool_caller spool_caller;
typedef struct spool_cancel_source spool_cancel_source;
typedef struct spool_dispatcher spool_dispatcher;
typedef struct spool_event spool_event;
typedef struct spool_executor spool_executor;
typedef struct spool_group spool_group;
typedef struct spool_io spool_io;
typedef struct spool_message_loop spool_message_loop;
typedef struct spool_promise spool_promise;
typedef struct spool_registration spool_registration;
typedef struct spool_run spool_run;
typedef struct spool_semaphore spool_semaphore;
typedef struct spool_strand spool_strand;
typedef struct spool_task spool_task;
typedef struct spool_timer spool_timer;
typedef struct spool_token spool_token;
typedef struct spool_wait spool_wait;
typedef struct spool_work spool_work;

typedef void (*spool_destroy_fn)(void* user);
typedef void (*spool_call_fn)(void* user);
typedef void (*spool_message_fn)(void* user, const char* message);

/// Four strict lanes, each first in, first out. Nothing is pre-empted.
typedef enum spool_priority SPOOL_IS_INT {
  SPOOL_PRIORITY_LOW = -1,
  SPOOL_PRIORITY_NORMAL = 0,
  SPOOL_PRIORITY_HIGH = 1,
  SPOOL_PRIORITY_CRITICAL = 2,
} spool_priority;

/// What becomes of unfinished work.
typedef enum spool_pending SPOOL_IS_INT {
  SPOOL_PENDING_RUN = 0,
  SPOOL_PENDING_CANCEL = 1,
} spool_pending;

// Cancellation ------------------------------------------------------------------------------------

typedef enum spool_reason SPOOL_IS_INT {
  SPOOL_REASON_USER = 0,
  SPOOL_REASON_TIMEOUT = 1,
  SPOOL_REASON_SHUTDOWN = 2,
  SPOOL_REASON_GROUP = 3,
  SPOOL_REASON_SUPERSEDED = 4,
} spool_reason;

/// What the first canceller said. It lives as long as the handle that gave it.
typedef struct spool_cancellation {
  size_t size;
  const char* message;  ///< Never NULL.
  int64_t at;           ///< On the clock of spool_now.
  spool_reason reason;
  int reserved;
} spool_cancellation;

/// A source that also follows the first of `parents` to be cancelled, and cancels itself after
/// `timeout`. For a plain one, pass NULL, 0, SPOOL_FOREVER.
spool_status spool_cancel_source_new(spool_token* const* parents, size_t parent_count,
                                     spool_duration timeout, spool_cancel_source** source);
/// Cancels nothing.
void spool_cancel_source_free(spool_cancel_source* source);
/// Runs the tokens' callbacks. SPOOL_TOO_LATE for all but the first. `message` may be NULL.
spool_status spool_cancel_source_cancel(spool_cancel_source* source, spool_reason reason,
                                        const char* message);
spool_status spool_cancel_source_token(spool_cancel_source* source, spool_token** token);

void spool_token_free(spool_token* token);
/// NULL until it is cancelled.
const spool_cancellation* spool_token_cancellation(spool_token* token);
/// SPOOL_OK once it is cancelled.
spool_status spool_token_wait(spool_token* token, spool_duration timeout);
/// The callback runs once: on the thread that cancels, or here if that has happened.
spool_status spool_token_on_cancel(spool_token* token, spool_call_fn callback, void* user,
                                   spool_destroy_fn destroy, spool_registration** registration);
/// Removes the callback, and waits for it if it is running on another thread.
void spool_registration_free(spool_registration* registration);

// Dispatchers: each thread's queue of replies -----------------------------------------------------

spool_status spool_dispatcher_current(spool_dispatcher** dispatcher);
/// Frees the handle. The queue lasts as long as its thread.
void spool_dispatcher_free(spool_dispatcher* dispatcher);
/// Only on its own thread: waits up to `timeout` for a first reply, and runs those present.
/// `count`, which may be NULL, is how many ran; none is no failure.
spool_status spool_dispatcher_pump(spool_dispatcher* dispatcher, spool_duration timeout,
                                   int* count);
/// Queues a function for the next pump.
spool_status spool_dispatcher_post(spool_dispatcher* dispatcher, spool_call_fn function, void* user,
                                   spool_destroy_fn destroy);
/// A descriptor that is readable while there is something to pump. Do not read or close it.
/// Not on Windows.
spool_status spool_dispatcher_fd(spool_dispatcher* dispatcher, int* fd);
/// Only on Windows: the HANDLE of an event that is set while there is something to pump. Do not
/// reset or close it.
spool_status spool_dispatcher_handle(spool_dispatcher* dispatcher, void** handle);
/// `notify` is called, on any thread, when a first reply has arrived since the last pump began. It
/// should only ask your loop to pump. It replaces the previous function; NULL removes that.
/// A loop nested in a reply should pump on entry, for the replies that were already announced.
spool_status spool_dispatcher_on_ready(spool_dispatcher* dispatcher, spool_call_fn notify,
                                       void* user, spool_destroy_fn destroy);

/// Only on Windows. While it lives, any message loop on this thread runs the thread's replies, also
/// that of a modal dialog or a dragged window.
spool_status spool_message_loop_new(spool_message_loop** loop);
/// Only on the thread that made it. Replies that are left stay queued.
void spool_message_loop_free(spool_message_loop* loop);

typedef enum spool_wait_stage SPOOL_IS_INT {
  SPOOL_WAIT_BEGINS = 0,
  SPOOL_WAIT_WOKEN = 1,
  SPOOL_WAIT_ENDS = 2,
} spool_wait_stage;

typedef void (*spool_wait_hook_fn)(void* user, spool_wait_stage stage);

/// For a language binding that has a queue of its own to serve while this thread blocks in spool.
/// Only on the dispatcher's thread. That thread calls `hook` in each wait that is not satisfied at
/// once, also inside a reply or a _free call, and again between the arrival of replies and running
/// them. If the hook waits in turn, the calls nest. It replaces the previous hook; NULL removes
/// that.
spool_status spool_dispatcher_on_wait(spool_dispatcher* dispatcher, spool_wait_hook_fn hook,
                                      void* user, spool_destroy_fn destroy);
/// If the dispatcher's thread is in a wait, it calls its hook with SPOOL_WAIT_WOKEN and waits on.
spool_status spool_dispatcher_wake(spool_dispatcher* dispatcher);
/// A pump in two halves, between which a binding can serve its own queue. Only on the dispatcher's
/// thread. `mark` stands for what is present now, and is 0 if nothing is. Later arrivals call
/// `notify` again.
spool_status spool_dispatcher_mark(spool_dispatcher* dispatcher, uint64_t* mark);
/// Runs what is left of that. It neither waits nor calls the hook.
spool_status spool_dispatcher_pump_marked(spool_dispatcher* dispatcher, uint64_t mark);

/// The tasks and callbacks that this thread is inside, or NULL. It is valid until they return.
const spool_caller* spool_caller_current(void);
/// For a binding that runs a function on one thread while `caller` is blocked on another. The
/// function counts as inside the caller's tasks and callbacks. So to free them does not wait for
/// them, and to wait for them gives SPOOL_DEADLOCK. `caller` may be NULL. SPOOL_CANCELLED says that
/// a close has cancelled the caller's group meanwhile, and so the caller should return at once.
spool_status spool_call_on_behalf(const spool_caller* caller, spool_call_fn function, void* user);

// Executors ---------------------------------------------------------------------------------------

/// A flag of spool_executor_options: the workers do not block signals, so neither do children that
/// tasks start with system, popen or posix_spawn.
#define SPOOL_EXECUTOR_ALLOW_SIGNALS UINT64_C(1)

typedef void (*spool_failure_fn)(void* user, spool_status status, const char* message);

typedef struct spool_executor_options {
  size_t size;
  int workers;                 ///< By default one for each usable CPU.
  int queue_capacity;          ///< The most tasks that may wait, or SPOOL_ZERO. By default any.
  const char* name;            ///< For messages and thread names.
  spool_duration stall_after;  ///< How long a wait may seem stuck. By default 5 s.
  spool_message_fn on_stall;   ///< Told who waits for what. By default that goes to stderr.
  void* stall_user;
  spool_destroy_fn stall_destroy;
  /// Told once of a failed task whose last reference goes before any call has given its status.
  /// It runs on the thread that drops that reference. By default a line goes to stderr.
  spool_failure_fn on_unobserved;
  void* unobserved_user;
  spool_destroy_fn unobserved_destroy;
  size_t stack_size;  ///< Bytes for each worker. By default the system's.
  int max_spares;     ///< Threads to stand in for blocked workers, or SPOOL_ZERO. By default 256.
  uint32_t flags;
} spool_executor_options;

typedef struct spool_stats {
  size_t size;  ///< Set by the caller.
  int queued;
  int running;
  int blocked;
  int replies_pending;
  int64_t rejected;
  int64_t succeeded;
  int64_t failed;
  int64_t cancelled;
} spool_stats;

/// Replies come to the calling thread, unless a task says otherwise.
spool_status spool_executor_new(const spool_executor_options* options, spool_executor** executor);
/// A handle to the process's one shared executor. Freeing it frees only the handle.
spool_status spool_executor_shared(spool_executor** executor);
/// Shuts down with SPOOL_PENDING_RUN. On one of its own workers it does not wait. In one of its
/// replies on another thread, it waits for the other tasks.
void spool_executor_free(spool_executor* executor);
/// Blocks until nothing is queued or running and every reply has run, and runs this thread's.
spool_status spool_executor_wait_idle(spool_executor* executor, spool_duration timeout);
/// Refuses new tasks, disarms waits and timers, waits for idle, and joins the workers.
spool_status spool_executor_shutdown(spool_executor* executor, spool_pending pending);
/// For a program that is ending. It is a shutdown that cancels, but inside the executor's own work
/// it is not refused, and waits as spool_executor_free does.
spool_status spool_executor_cancel_at_exit(spool_executor* executor);
spool_status spool_executor_stats(spool_executor* executor, spool_stats* stats);
/// The cheapest way to run something: no handle and no reply.
spool_status spool_executor_post(spool_executor* executor, spool_call_fn function, void* user,
                                 spool_destroy_fn destroy, spool_priority priority);
/// Calls a function that blocks where spool cannot see it. If this thread is a worker, a spare
/// takes its place meanwhile.
spool_status spool_call_blocking(spool_call_fn function, void* user);

/// Only in a task's body, or in the callback of a wait, timer or work: runs `action` on this thread
/// once that has returned, and before any wait for it ends. Actions run in the order given.
spool_status spool_callback_on_return(spool_call_fn action, void* user, spool_destroy_fn destroy);
/// From here on, _wait_callbacks and _free do not wait for the calling callback, so it must not use
/// its handle any more. Its user pointer stays valid. In a task's body this does nothing.
spool_status spool_callback_disassociate(void);

// Tasks -------------------------------------------------------------------------------------------

typedef enum spool_task_state SPOOL_IS_INT {
  SPOOL_TASK_QUEUED = 0,
  SPOOL_TASK_RUNNING = 1,
  SPOOL_TASK_SUCCEEDED = 2,
  SPOOL_TASK_FAILED = 3,
  SPOOL_TASK_CANCELLED = 4,
} spool_task_state;

typedef enum spool_dispatch SPOOL_IS_INT {
  /// The reply runs when its thread pumps. The worker is free at once.
  SPOOL_DISPATCH_QUEUED = 0,
  /// Also when its thread blocks in any call of spool. The worker is held until it returns.
  SPOOL_DISPATCH_SYNCHRONIZE = 1,
  /// It runs on a worker.
  SPOOL_DISPATCH_WORKER = 2,
} spool_dispatch;

/// A flag of spool_task_options: on a full queue, block instead of giving SPOOL_QUEUE_FULL.
#define SPOOL_TASK_WAIT_FOR_ROOM UINT64_C(1)

/// SPOOL_OK ends the task as succeeded, SPOOL_CANCELLED as cancelled, and any other as failed, with
/// the message of the call that gave that status. `run` is valid until the body returns.
typedef spool_status (*spool_body_fn)(void* user, spool_run* run);
/// `task` is the pointer that the submitter gets. To keep it, call spool_task_ref.
typedef void (*spool_reply_fn)(void* user, spool_task* task);

typedef struct spool_task_options {
  size_t size;
  /// Runs once, however an accepted task ends, after the body's user pointer has been destroyed.
  spool_reply_fn reply;
  void* reply_user;
  spool_destroy_fn reply_destroy;
  spool_priority priority;
  spool_dispatch dispatch;
  uint64_t flags;
  spool_dispatcher* reply_on;  ///< By default the thread that made the executor.
  spool_token* reply_until;    ///< The reply is skipped if this is cancelled by its turn.
  spool_token* token;          ///< Cancels the task.
  spool_duration timeout;      ///< Cancels the task, counted from now. By default there is none.
  spool_group* group;          ///< Owns the task until its reply has run.
  const char* name;            ///< What deadlock and stall messages call it.
} spool_task_options;

/// A refused task runs neither body nor reply. `task` may be NULL.
spool_status spool_executor_submit(spool_executor* executor, spool_body_fn body, void* user,
                                   spool_destroy_fn destroy, const spool_task_options* options,
                                   spool_task** task);

/// SPOOL_CANCELLED once the task has been asked to stop, for the body to return.
spool_status spool_run_check(spool_run* run);
/// The same as a token, which may outlive the run.
spool_status spool_run_token(spool_run* run, spool_token** token);
/// What spool_task_get will give. It is destroyed with the task, or at once if the body fails.
spool_status spool_run_set_result(spool_run* run, void* result, spool_destroy_fn destroy);
/// What spool_task_error will give if the body fails, such as another language's exception. It is
/// destroyed with the last task that has that failure, or at once if the body does not fail.
spool_status spool_run_set_error(spool_run* run, void* error, spool_destroy_fn destroy);

/// Adds a reference, and returns `task`.
spool_task* spool_task_ref(spool_task* task);
/// Gives a reference up. It cancels nothing.
void spool_task_unref(spool_task* task);
/// SPOOL_OK once the task has ended in any way, if the wait is not cancelled. Its reply may follow.
spool_status spool_task_wait(spool_task* task, spool_duration timeout);
/// Waits, and returns the task's own status. `result` may be NULL; what it gets stays the task's.
spool_status spool_task_get(spool_task* task, void** result);
/// Ends a waiting task at once, and asks a running one. Never waits. `message` may be NULL.
spool_status spool_task_cancel(spool_task* task, spool_reason reason, const char* message);
/// Moves a waiting task to the back of that lane.
spool_status spool_task_set_priority(spool_task* task, spool_priority priority);
spool_task_state spool_task_get_state(spool_task* task);
/// NULL unless it was asked to stop.
const spool_cancellation* spool_task_cancellation(spool_task* task);
/// What the body that made this task fail gave to spool_run_set_error, or NULL. It never waits.
void* spool_task_error(spool_task* task);

// Composition: tasks that follow others, and hold no thread meanwhile -----------------------------

/// `next`, which may be NULL, runs `body` once `task` has succeeded. Otherwise it ends as `task`
/// did. The body runs where that of `task` did, or on the thread of `place` when that pumps or
/// waits. It needs no room in the queue, and the options may have no reply and no flags.
spool_status spool_task_then(spool_task* task, spool_dispatcher* place, spool_body_fn body,
                             void* user, spool_destroy_fn destroy,
                             const spool_task_options* options, spool_task** next);
/// The same, but `body` runs however `task` ends.
spool_status spool_task_finally(spool_task* task, spool_dispatcher* place, spool_body_fn body,
                                void* user, spool_destroy_fn destroy,
                                const spool_task_options* options, spool_task** next);
/// `all` ends once all of `tasks` have. When one fails or is cancelled, it cancels the rest, and
/// later ends as that one did. Cancelling it cancels them all.
spool_status spool_when_all(spool_task* const* tasks, size_t count, spool_task** all);

// Promises: tasks that your own code ends, such as the callback of another library ----------------

/// `task`, which may be NULL, is an ordinary task with those options. It takes no room in the
/// queue, spool_executor_wait_idle does not wait for it, and a shutdown cancels it.
spool_status spool_promise_new(spool_executor* executor, const spool_task_options* options,
                               spool_promise** promise, spool_task** task);
/// If the task has not ended, this ends it with SPOOL_FAILED.
void spool_promise_free(spool_promise* promise);
/// These two end the task, or give SPOOL_TOO_LATE if it has ended or been cancelled. `result` is
/// what spool_task_get will give.
spool_status spool_promise_succeed(spool_promise* promise, void* result, spool_destroy_fn destroy);
/// SPOOL_CANCELLED cancels the task instead. `message` may be NULL.
spool_status spool_promise_fail(spool_promise* promise, spool_status status, const char* message);
/// A token that is cancelled when the task is, so that the work for it can stop.
spool_status spool_promise_token(spool_promise* promise, spool_token** token);

// Strands: tasks that run in the order given, and never two at once -------------------------------

/// It holds no thread, and may outlive the executor.
spool_status spool_strand_new(spool_executor* executor, spool_strand** strand);
/// Neither waits nor cancels.
void spool_strand_free(spool_strand* strand);
/// As on the executor, whose capacity they use, but SPOOL_TASK_WAIT_FOR_ROOM is refused. A task
/// that waits for a later one of its strand gets SPOOL_DEADLOCK.
spool_status spool_strand_submit(spool_strand* strand, spool_body_fn body, void* user,
                                 spool_destroy_fn destroy, const spool_task_options* options,
                                 spool_task** task);
spool_status spool_strand_post(spool_strand* strand, spool_call_fn function, void* user,
                               spool_destroy_fn destroy, spool_priority priority);

// Events and semaphores. They may be freed while a wait is armed on them. -------------------------

typedef enum spool_reset SPOOL_IS_INT {
  SPOOL_RESET_MANUAL = 0,     ///< Lets every waiter through until it is reset.
  SPOOL_RESET_AUTOMATIC = 1,  ///< Lets one waiter through each time it is set.
} spool_reset;

spool_status spool_event_new(spool_reset reset, spool_event** event);
void spool_event_free(spool_event* event);
spool_status spool_event_set(spool_event* event);
spool_status spool_event_reset(spool_event* event);
spool_status spool_event_wait(spool_event* event, spool_duration timeout);

spool_status spool_semaphore_new(int count, spool_semaphore** semaphore);
void spool_semaphore_free(spool_semaphore* semaphore);
spool_status spool_semaphore_release(spool_semaphore* semaphore, int count);
spool_status spool_semaphore_wait(spool_semaphore* semaphore, spool_duration timeout);

// Waits, timers and work: callbacks on a worker ---------------------------------------------------
//
// _free            disarms, drops queued callbacks, and waits for those running on other threads.
//                  Until then they may use the handle that they are given. They may free it, too.
// _close           does the same without waiting, and leaves the handle to be freed.
// _disarm          stops an arming, or gives SPOOL_TOO_LATE. Queued callbacks still run.
// _is_armed        is 1 if _disarm would stop an arming now, and otherwise 0.
// _wait_callbacks  waits for queued and running callbacks, and never for a signal.

typedef struct spool_callback_options {
  size_t size;
  spool_group* group;
  spool_priority priority;
  uint32_t flags;  ///< There are none yet.
  /// Runs on the closing thread, after the last callback, if spool_group_close_members with
  /// SPOOL_PENDING_CANCEL ends the object. The group also runs the one that it was given last for
  /// each task that it ends.
  spool_call_fn on_group_cancel;
  void* group_cancel_user;
  spool_destroy_fn group_cancel_destroy;
} spool_callback_options;

/// `result` is SPOOL_OK for a signal, or SPOOL_TIMED_OUT. One arming gives at most one callback.
typedef void (*spool_wait_fn)(void* user, spool_wait* wait, spool_status result);

spool_status spool_wait_new(spool_executor* executor, spool_wait_fn callback, void* user,
                            spool_destroy_fn destroy, const spool_callback_options* options,
                            spool_wait** wait);
void spool_wait_free(spool_wait* wait);
spool_status spool_wait_close(spool_wait* wait);
/// Each of these replaces any earlier arming.
spool_status spool_wait_arm_event(spool_wait* wait, spool_event* event, spool_duration timeout);
spool_status spool_wait_arm_semaphore(spool_wait* wait, spool_semaphore* semaphore,
                                      spool_duration timeout);
spool_status spool_wait_arm_token(spool_wait* wait, spool_token* token, spool_duration timeout);
spool_status spool_wait_arm_task(spool_wait* wait, spool_task* task, spool_duration timeout);
/// These two are not on Windows.
spool_status spool_wait_arm_readable(spool_wait* wait, int fd, spool_duration timeout);
spool_status spool_wait_arm_writable(spool_wait* wait, int fd, spool_duration timeout);
/// Only on Windows: any waitable HANDLE but a mutex. It may be closed while the wait is armed.
spool_status spool_wait_arm_handle(spool_wait* wait, void* handle, spool_duration timeout);
spool_status spool_wait_arm_process_exit(spool_wait* wait, int pid, spool_duration timeout);
spool_status spool_wait_disarm(spool_wait* wait);
int spool_wait_is_armed(spool_wait* wait);
spool_status spool_wait_wait_callbacks(spool_wait* wait, spool_pending pending);

/// What a timer's due time counts from.
typedef enum spool_clock SPOOL_IS_INT {
  SPOOL_CLOCK_RELATIVE = 0,   ///< Now.
  SPOOL_CLOCK_MONOTONIC = 1,  ///< The zero of spool_now.
  SPOOL_CLOCK_REALTIME = 2,   ///< 1970. It follows the wall clock when that is set.
} spool_clock;

typedef struct spool_timer_options {
  size_t size;
  spool_duration period;  ///< Repeats on a grid; missed ticks merge into one. By default once.
  spool_duration window;  ///< How late it may be, to share a wake-up with other timers.
  spool_clock clock;
  uint32_t flags;  ///< There are none yet.
} spool_timer_options;

typedef void (*spool_timer_fn)(void* user, spool_timer* timer);

spool_status spool_timer_new(spool_executor* executor, spool_timer_fn callback, void* user,
                             spool_destroy_fn destroy, const spool_callback_options* options,
                             spool_timer** timer);
void spool_timer_free(spool_timer* timer);
spool_status spool_timer_close(spool_timer* timer);
spool_status spool_timer_arm(spool_timer* timer, spool_duration due,
                             const spool_timer_options* options);
spool_status spool_timer_disarm(spool_timer* timer);
int spool_timer_is_armed(spool_timer* timer);
spool_status spool_timer_wait_callbacks(spool_timer* timer, spool_pending pending);

typedef void (*spool_work_fn)(void* user, spool_work* work);

spool_status spool_work_new(spool_executor* executor, spool_work_fn callback, void* user,
                            spool_destroy_fn destroy, const spool_callback_options* options,
                            spool_work** work);
void spool_work_free(spool_work* work);
spool_status spool_work_close(spool_work* work);
/// Queues one run, however full the queue is. Runs may overlap.
spool_status spool_work_submit(spool_work* work);
spool_status spool_work_wait_callbacks(spool_work* work, spool_pending pending);

// Io: overlapped operations, only on Windows ------------------------------------------------------
//
// _free, _close and _wait_callbacks are as above. The first two, and the group, also cancel the
// pending operations, and wait until Windows has let go of their buffers. Those operations are not
// called back. Each other one that was accepted is called back once, even if it failed at once.

/// `error` is 0 or a Win32 error number. One Io's callbacks never overlap.
typedef void (*spool_io_fn)(void* user, spool_io* io, void* context, uint32_t error, size_t bytes);
/// Makes one call with that OVERLAPPED*. Returns 0 if it succeeded, and otherwise GetLastError().
typedef uint32_t (*spool_io_begin_fn)(void* user, void* overlapped);

/// `handle` was opened for overlapped I/O, and without FILE_SKIP_COMPLETION_PORT_ON_SUCCESS. It
/// stays yours to close. Windows lets it be bound only once.
spool_status spool_io_new(spool_executor* executor, void* handle, spool_io_fn callback, void* user,
                          spool_destroy_fn destroy, const spool_callback_options* options,
                          spool_io** io);
void spool_io_free(spool_io* io);
spool_status spool_io_close(spool_io* io);
/// ReadFile and WriteFile. `offset` is for files. `context` is given to the callback.
spool_status spool_io_read(spool_io* io, void* buffer, size_t size, uint64_t offset, void* context);
spool_status spool_io_write(spool_io* io, const void* buffer, size_t size, uint64_t offset,
                            void* context);
/// Any other operation. `begin` runs at once. ERROR_PIPE_CONNECTED counts as a success.
spool_status spool_io_start(spool_io* io, spool_io_begin_fn begin, void* user, void* context);
/// Asks the pending operations to end, and does not wait. Each is still called back.
spool_status spool_io_cancel(spool_io* io);
spool_status spool_io_wait_callbacks(spool_io* io, spool_pending pending);

// Groups: one call to end many tasks, waits, timers, work and Io ----------------------------------

spool_status spool_group_new(spool_group** group);
/// Closes the members with SPOOL_PENDING_CANCEL.
void spool_group_free(spool_group* group);
/// Ends every member, and waits for their callbacks and replies, running this thread's. The group
/// can be used again. The members' handles give SPOOL_CLOSED from then on, and must still be freed.
spool_status spool_group_close_members(spool_group* group, spool_pending pending);
/// Cancels the tasks, disarms the rest and drops their queued callbacks. It waits only for the
/// cancelled operations of an Io.
spool_status spool_group_cancel(spool_group* group);

#ifdef __cplusplus
}
#endif
#undef SPOOL_IS_INT
// NOLINTEND(modernize-*)

#include <spool/pdf.h>

#endif
