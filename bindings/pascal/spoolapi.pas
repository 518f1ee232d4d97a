{ The C interface of spool, name for name. <spool/spool.h> documents it.
  Most programs want the units Spool and SpoolPdf, whose Handle functions lead here. }
unit SpoolApi;

{$I spool.inc}

interface

{$IFDEF FPC}
uses
  ctypes;
{$ELSE}
type
  cint = Integer;
  pcint = ^cint;
  csize_t = NativeUInt;
  pcsize_t = ^csize_t;
{$ENDIF}

const
{$IF Defined(MSWINDOWS)}
  SpoolLibrary = 'spool.dll';
{$ELSEIF Defined(FPC)}
  SpoolLibrary = 'spool';
{$ELSE}
  SpoolLibrary = 'libspool.so.1';
{$IFEND}

  SPOOL_FOREVER = High(Int64);
  SPOOL_ZERO = Low(Int32);

  SPOOL_OK = 0;
  SPOOL_FAILED = 1;
  SPOOL_CANCELLED = 2;
  SPOOL_TIMED_OUT = 3;
  SPOOL_TOO_LATE = 4;
  SPOOL_QUEUE_FULL = 5;
  SPOOL_CLOSED = 6;
  SPOOL_DEADLOCK = 7;
  SPOOL_INVALID_ARGUMENT = 8;
  SPOOL_MISUSE = 9;
  SPOOL_UNSUPPORTED = 10;
  SPOOL_NO_MEMORY = 11;
  SPOOL_SYSTEM_ERROR = 12;
  SPOOL_PDF_NOT_FOUND = 100;
  SPOOL_PDF_NOT_PDF = 101;
  SPOOL_PDF_DAMAGED = 102;
  SPOOL_PDF_PASSWORD_REQUIRED = 103;
  SPOOL_PDF_WRONG_PASSWORD = 104;
  SPOOL_PDF_PAGE_OUT_OF_RANGE = 105;
  SPOOL_PDF_TOO_LARGE = 106;
  SPOOL_PDF_TIMEOUT = 107;
  SPOOL_PDF_OUT_OF_MEMORY = 108;
  SPOOL_PDF_CRASHED = 109;
  SPOOL_PDF_NAME_CLASH = 110;
  SPOOL_PDF_IO = 111;
  SPOOL_PDF_WORKER_UNAVAILABLE = 112;
  SPOOL_PDF_INVALID_VALUE = 113;
  SPOOL_FIRST_USER_STATUS = 1000;

  SPOOL_PRIORITY_LOW = -1;
  SPOOL_PRIORITY_NORMAL = 0;
  SPOOL_PRIORITY_HIGH = 1;
  SPOOL_PRIORITY_CRITICAL = 2;

  SPOOL_PENDING_RUN = 0;
  SPOOL_PENDING_CANCEL = 1;

  SPOOL_REASON_USER = 0;
  SPOOL_REASON_TIMEOUT = 1;
  SPOOL_REASON_SHUTDOWN = 2;
  SPOOL_REASON_GROUP = 3;
  SPOOL_REASON_SUPERSEDED = 4;

  SPOOL_TASK_QUEUED = 0;
  SPOOL_TASK_RUNNING = 1;
  SPOOL_TASK_SUCCEEDED = 2;
  SPOOL_TASK_FAILED = 3;
  SPOOL_TASK_CANCELLED = 4;

  SPOOL_DISPATCH_QUEUED = 0;
  SPOOL_DISPATCH_SYNCHRONIZE = 1;
  SPOOL_DISPATCH_WORKER = 2;

  SPOOL_WAIT_BEGINS = 0;
  SPOOL_WAIT_WOKEN = 1;
  SPOOL_WAIT_ENDS = 2;

  SPOOL_RESET_MANUAL = 0;
  SPOOL_RESET_AUTOMATIC = 1;

  SPOOL_CLOCK_RELATIVE = 0;
  SPOOL_CLOCK_MONOTONIC = 1;
  SPOOL_CLOCK_REALTIME = 2;

  SPOOL_EXECUTOR_ALLOW_SIGNALS = 1;
  SPOOL_TASK_WAIT_FOR_ROOM = 1;

type
  TSpoolDuration = Int64;
  TSpoolStatus = cint;
  TSpoolPriority = cint;
  TSpoolPending = cint;
  TSpoolReason = cint;
  TSpoolTaskState = cint;
  TSpoolDispatch = cint;
  TSpoolWaitStage = cint;
  TSpoolReset = cint;
  TSpoolClock = cint;

  TSpoolCaller = record end;
  PSpoolCaller = ^TSpoolCaller;
  TSpoolCancelSource = record end;
  PSpoolCancelSource = ^TSpoolCancelSource;
  PPSpoolCancelSource = ^PSpoolCancelSource;
  TSpoolDispatcher = record end;
  PSpoolDispatcher = ^TSpoolDispatcher;
  PPSpoolDispatcher = ^PSpoolDispatcher;
  TSpoolEvent = record end;
  PSpoolEvent = ^TSpoolEvent;
  PPSpoolEvent = ^PSpoolEvent;
  TSpoolExecutor = record end;
  PSpoolExecutor = ^TSpoolExecutor;
  PPSpoolExecutor = ^PSpoolExecutor;
  TSpoolGroup = record end;
  PSpoolGroup = ^TSpoolGroup;
  PPSpoolGroup = ^PSpoolGroup;
  TSpoolIo = record end;
  PSpoolIo = ^TSpoolIo;
  PPSpoolIo = ^PSpoolIo;
  TSpoolMessageLoop = record end;
  PSpoolMessageLoop = ^TSpoolMessageLoop;
  PPSpoolMessageLoop = ^PSpoolMessageLoop;
  TSpoolPromise = record end;
  PSpoolPromise = ^TSpoolPromise;
  PPSpoolPromise = ^PSpoolPromise;
  TSpoolRegistration = record end;
  PSpoolRegistration = ^TSpoolRegistration;
  PPSpoolRegistration = ^PSpoolRegistration;
  TSpoolRun = record end;
  PSpoolRun = ^TSpoolRun;
  TSpoolSemaphore = record end;
  PSpoolSemaphore = ^TSpoolSemaphore;
  PPSpoolSemaphore = ^PSpoolSemaphore;
  TSpoolStrand = record end;
  PSpoolStrand = ^TSpoolStrand;
  PPSpoolStrand = ^PSpoolStrand;
  TSpoolTask = record end;
  PSpoolTask = ^TSpoolTask;
  PPSpoolTask = ^PSpoolTask;
  TSpoolTimer = record end;
  PSpoolTimer = ^TSpoolTimer;
  PPSpoolTimer = ^PSpoolTimer;
  TSpoolToken = record end;
  PSpoolToken = ^TSpoolToken;
  PPSpoolToken = ^PSpoolToken;
  TSpoolWait = record end;
  PSpoolWait = ^TSpoolWait;
  PPSpoolWait = ^PSpoolWait;
  TSpoolWork = record end;
  PSpoolWork = ^TSpoolWork;
  PPSpoolWork = ^PSpoolWork;

  TSpoolDestroyFn = procedure(user: Pointer); cdecl;
  TSpoolCallFn = procedure(user: Pointer); cdecl;
  TSpoolMessageFn = procedure(user: Pointer; message: PAnsiChar); cdecl;
  TSpoolFailureFn = procedure(user: Pointer; status: TSpoolStatus; message: PAnsiChar); cdecl;
  TSpoolWaitHookFn = procedure(user: Pointer; stage: TSpoolWaitStage); cdecl;
  TSpoolBodyFn = function(user: Pointer; run: PSpoolRun): TSpoolStatus; cdecl;
  TSpoolReplyFn = procedure(user: Pointer; task: PSpoolTask); cdecl;
  TSpoolWaitFn = procedure(user: Pointer; wait: PSpoolWait; status: TSpoolStatus); cdecl;
  TSpoolTimerFn = procedure(user: Pointer; timer: PSpoolTimer); cdecl;
  TSpoolWorkFn = procedure(user: Pointer; work: PSpoolWork); cdecl;
  TSpoolIoFn = procedure(user: Pointer; io: PSpoolIo; context: Pointer; error: UInt32;
    bytes: NativeUInt); cdecl;
  TSpoolIoBeginFn = function(user: Pointer; overlapped: Pointer): UInt32; cdecl;

  PSpoolCancellation = ^TSpoolCancellation;
  TSpoolCancellation = record
    size: csize_t;
    message: PAnsiChar;
    &at: Int64;
    reason: TSpoolReason;
    reserved: cint;
  end;

  PSpoolExecutorOptions = ^TSpoolExecutorOptions;
  TSpoolExecutorOptions = record
    size: csize_t;
    workers: cint;
    queue_capacity: cint;
    name: PAnsiChar;
    stall_after: TSpoolDuration;
    on_stall: TSpoolMessageFn;
    stall_user: Pointer;
    stall_destroy: TSpoolDestroyFn;
    on_unobserved: TSpoolFailureFn;
    unobserved_user: Pointer;
    unobserved_destroy: TSpoolDestroyFn;
    stack_size: csize_t;
    max_spares: cint;
    flags: UInt32;
  end;

  PSpoolStats = ^TSpoolStats;
  TSpoolStats = record
    size: csize_t;
    queued: cint;
    running: cint;
    blocked: cint;
    replies_pending: cint;
    rejected: Int64;
    succeeded: Int64;
    failed: Int64;
    cancelled: Int64;
  end;

  PSpoolTaskOptions = ^TSpoolTaskOptions;
  TSpoolTaskOptions = record
    size: csize_t;
    reply: TSpoolReplyFn;
    reply_user: Pointer;
    reply_destroy: TSpoolDestroyFn;
    priority: TSpoolPriority;
    dispatch: TSpoolDispatch;
    flags: UInt64;
    reply_on: PSpoolDispatcher;
    reply_until: PSpoolToken;
    token: PSpoolToken;
    timeout: TSpoolDuration;
    group: PSpoolGroup;
    name: PAnsiChar;
  end;

  PSpoolCallbackOptions = ^TSpoolCallbackOptions;
  TSpoolCallbackOptions = record
    size: csize_t;
    group: PSpoolGroup;
    priority: TSpoolPriority;
    flags: UInt32;
    on_group_cancel: TSpoolCallFn;
    group_cancel_user: Pointer;
    group_cancel_destroy: TSpoolDestroyFn;
  end;

  PSpoolTimerOptions = ^TSpoolTimerOptions;
  TSpoolTimerOptions = record
    size: csize_t;
    period: TSpoolDuration;
    window: TSpoolDuration;
    clock: TSpoolClock;
    flags: UInt32;
  end;

function spool_version: PAnsiChar; cdecl; external SpoolLibrary;
function spool_status_name(status: TSpoolStatus): PAnsiChar; cdecl; external SpoolLibrary;
function spool_last_message: PAnsiChar; cdecl; external SpoolLibrary;
function spool_last_errno: cint; cdecl; external SpoolLibrary;
function spool_fail(status: TSpoolStatus; message: PAnsiChar): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_now: Int64; cdecl; external SpoolLibrary;
function spool_at_monotonic(time: Int64): TSpoolDuration; cdecl; external SpoolLibrary;
function spool_at_realtime(time: Int64): TSpoolDuration; cdecl; external SpoolLibrary;

function spool_cancel_source_new(parents: PPSpoolToken; parent_count: csize_t;
  timeout: TSpoolDuration; source: PPSpoolCancelSource): TSpoolStatus; cdecl; external SpoolLibrary;
procedure spool_cancel_source_free(source: PSpoolCancelSource); cdecl; external SpoolLibrary;
function spool_cancel_source_cancel(source: PSpoolCancelSource; reason: TSpoolReason;
  message: PAnsiChar): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_cancel_source_token(source: PSpoolCancelSource; token: PPSpoolToken): TSpoolStatus;
  cdecl; external SpoolLibrary;

procedure spool_token_free(token: PSpoolToken); cdecl; external SpoolLibrary;
function spool_token_cancellation(token: PSpoolToken): PSpoolCancellation; cdecl;
  external SpoolLibrary;
function spool_token_wait(token: PSpoolToken; timeout: TSpoolDuration): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_token_on_cancel(token: PSpoolToken; callback: TSpoolCallFn; user: Pointer;
  destroy: TSpoolDestroyFn; registration: PPSpoolRegistration): TSpoolStatus; cdecl;
  external SpoolLibrary;
procedure spool_registration_free(registration: PSpoolRegistration); cdecl; external SpoolLibrary;

function spool_dispatcher_current(dispatcher: PPSpoolDispatcher): TSpoolStatus; cdecl;
  external SpoolLibrary;
procedure spool_dispatcher_free(dispatcher: PSpoolDispatcher); cdecl; external SpoolLibrary;
function spool_dispatcher_pump(dispatcher: PSpoolDispatcher; timeout: TSpoolDuration;
  count: pcint): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_dispatcher_post(dispatcher: PSpoolDispatcher; func: TSpoolCallFn; user: Pointer;
  destroy: TSpoolDestroyFn): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_dispatcher_fd(dispatcher: PSpoolDispatcher; fd: pcint): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_dispatcher_handle(dispatcher: PSpoolDispatcher; handle: PPointer): TSpoolStatus;
  cdecl; external SpoolLibrary;
function spool_dispatcher_on_ready(dispatcher: PSpoolDispatcher; notify: TSpoolCallFn;
  user: Pointer; destroy: TSpoolDestroyFn): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_message_loop_new(loop: PPSpoolMessageLoop): TSpoolStatus; cdecl;
  external SpoolLibrary;
procedure spool_message_loop_free(loop: PSpoolMessageLoop); cdecl; external SpoolLibrary;
function spool_dispatcher_on_wait(dispatcher: PSpoolDispatcher; hook: TSpoolWaitHookFn;
  user: Pointer; destroy: TSpoolDestroyFn): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_dispatcher_wake(dispatcher: PSpoolDispatcher): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_dispatcher_mark(dispatcher: PSpoolDispatcher; mark: PUInt64): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_dispatcher_pump_marked(dispatcher: PSpoolDispatcher; mark: UInt64): TSpoolStatus;
  cdecl; external SpoolLibrary;
function spool_caller_current: PSpoolCaller; cdecl; external SpoolLibrary;
function spool_call_on_behalf(caller: PSpoolCaller; func: TSpoolCallFn;
  user: Pointer): TSpoolStatus; cdecl; external SpoolLibrary;

function spool_executor_new(options: PSpoolExecutorOptions;
  executor: PPSpoolExecutor): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_executor_shared(executor: PPSpoolExecutor): TSpoolStatus; cdecl;
  external SpoolLibrary;
procedure spool_executor_free(executor: PSpoolExecutor); cdecl; external SpoolLibrary;
function spool_executor_wait_idle(executor: PSpoolExecutor; timeout: TSpoolDuration): TSpoolStatus;
  cdecl; external SpoolLibrary;
function spool_executor_shutdown(executor: PSpoolExecutor; pending: TSpoolPending): TSpoolStatus;
  cdecl; external SpoolLibrary;
function spool_executor_cancel_at_exit(executor: PSpoolExecutor): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_executor_stats(executor: PSpoolExecutor; stats: PSpoolStats): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_executor_post(executor: PSpoolExecutor; func: TSpoolCallFn; user: Pointer;
  destroy: TSpoolDestroyFn; priority: TSpoolPriority): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_call_blocking(func: TSpoolCallFn; user: Pointer): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_callback_on_return(action: TSpoolCallFn; user: Pointer;
  destroy: TSpoolDestroyFn): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_callback_disassociate: TSpoolStatus; cdecl; external SpoolLibrary;

function spool_executor_submit(executor: PSpoolExecutor; body: TSpoolBodyFn; user: Pointer;
  destroy: TSpoolDestroyFn; options: PSpoolTaskOptions; task: PPSpoolTask): TSpoolStatus; cdecl;
  external SpoolLibrary;

function spool_run_check(run: PSpoolRun): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_run_token(run: PSpoolRun; token: PPSpoolToken): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_run_set_result(run: PSpoolRun; value: Pointer;
  destroy: TSpoolDestroyFn): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_run_set_error(run: PSpoolRun; error: Pointer;
  destroy: TSpoolDestroyFn): TSpoolStatus; cdecl; external SpoolLibrary;

function spool_task_ref(task: PSpoolTask): PSpoolTask; cdecl; external SpoolLibrary;
procedure spool_task_unref(task: PSpoolTask); cdecl; external SpoolLibrary;
function spool_task_wait(task: PSpoolTask; timeout: TSpoolDuration): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_task_get(task: PSpoolTask; value: PPointer): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_task_cancel(task: PSpoolTask; reason: TSpoolReason;
  message: PAnsiChar): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_task_set_priority(task: PSpoolTask; priority: TSpoolPriority): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_task_get_state(task: PSpoolTask): TSpoolTaskState; cdecl; external SpoolLibrary;
function spool_task_cancellation(task: PSpoolTask): PSpoolCancellation; cdecl;
  external SpoolLibrary;
function spool_task_error(task: PSpoolTask): Pointer; cdecl; external SpoolLibrary;

function spool_task_then(task: PSpoolTask; place: PSpoolDispatcher; body: TSpoolBodyFn;
  user: Pointer; destroy: TSpoolDestroyFn; options: PSpoolTaskOptions;
  next: PPSpoolTask): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_task_finally(task: PSpoolTask; place: PSpoolDispatcher; body: TSpoolBodyFn;
  user: Pointer; destroy: TSpoolDestroyFn; options: PSpoolTaskOptions;
  next: PPSpoolTask): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_when_all(tasks: PPSpoolTask; count: csize_t; all: PPSpoolTask): TSpoolStatus; cdecl;
  external SpoolLibrary;

function spool_promise_new(executor: PSpoolExecutor; options: PSpoolTaskOptions;
  promise: PPSpoolPromise; task: PPSpoolTask): TSpoolStatus; cdecl; external SpoolLibrary;
procedure spool_promise_free(promise: PSpoolPromise); cdecl; external SpoolLibrary;
function spool_promise_succeed(promise: PSpoolPromise; value: Pointer;
  destroy: TSpoolDestroyFn): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_promise_fail(promise: PSpoolPromise; status: TSpoolStatus;
  message: PAnsiChar): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_promise_token(promise: PSpoolPromise; token: PPSpoolToken): TSpoolStatus; cdecl;
  external SpoolLibrary;

function spool_strand_new(executor: PSpoolExecutor; strand: PPSpoolStrand): TSpoolStatus; cdecl;
  external SpoolLibrary;
procedure spool_strand_free(strand: PSpoolStrand); cdecl; external SpoolLibrary;
function spool_strand_submit(strand: PSpoolStrand; body: TSpoolBodyFn; user: Pointer;
  destroy: TSpoolDestroyFn; options: PSpoolTaskOptions; task: PPSpoolTask): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_strand_post(strand: PSpoolStrand; func: TSpoolCallFn; user: Pointer;
  destroy: TSpoolDestroyFn; priority: TSpoolPriority): TSpoolStatus; cdecl; external SpoolLibrary;

function spool_event_new(reset: TSpoolReset; event: PPSpoolEvent): TSpoolStatus; cdecl;
  external SpoolLibrary;
procedure spool_event_free(event: PSpoolEvent); cdecl; external SpoolLibrary;
function spool_event_set(event: PSpoolEvent): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_event_reset(event: PSpoolEvent): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_event_wait(event: PSpoolEvent; timeout: TSpoolDuration): TSpoolStatus; cdecl;
  external SpoolLibrary;

function spool_semaphore_new(count: cint; semaphore: PPSpoolSemaphore): TSpoolStatus; cdecl;
  external SpoolLibrary;
procedure spool_semaphore_free(semaphore: PSpoolSemaphore); cdecl; external SpoolLibrary;
function spool_semaphore_release(semaphore: PSpoolSemaphore; count: cint): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_semaphore_wait(semaphore: PSpoolSemaphore; timeout: TSpoolDuration): TSpoolStatus;
  cdecl; external SpoolLibrary;

function spool_wait_new(executor: PSpoolExecutor; callback: TSpoolWaitFn; user: Pointer;
  destroy: TSpoolDestroyFn; options: PSpoolCallbackOptions; wait: PPSpoolWait): TSpoolStatus; cdecl;
  external SpoolLibrary;
procedure spool_wait_free(wait: PSpoolWait); cdecl; external SpoolLibrary;
function spool_wait_close(wait: PSpoolWait): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_wait_arm_event(wait: PSpoolWait; event: PSpoolEvent;
  timeout: TSpoolDuration): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_wait_arm_semaphore(wait: PSpoolWait; semaphore: PSpoolSemaphore;
  timeout: TSpoolDuration): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_wait_arm_token(wait: PSpoolWait; token: PSpoolToken;
  timeout: TSpoolDuration): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_wait_arm_task(wait: PSpoolWait; task: PSpoolTask;
  timeout: TSpoolDuration): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_wait_arm_readable(wait: PSpoolWait; fd: cint; timeout: TSpoolDuration): TSpoolStatus;
  cdecl; external SpoolLibrary;
function spool_wait_arm_writable(wait: PSpoolWait; fd: cint; timeout: TSpoolDuration): TSpoolStatus;
  cdecl; external SpoolLibrary;
function spool_wait_arm_handle(wait: PSpoolWait; handle: Pointer;
  timeout: TSpoolDuration): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_wait_arm_process_exit(wait: PSpoolWait; pid: cint;
  timeout: TSpoolDuration): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_wait_disarm(wait: PSpoolWait): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_wait_is_armed(wait: PSpoolWait): cint; cdecl; external SpoolLibrary;
function spool_wait_wait_callbacks(wait: PSpoolWait; pending: TSpoolPending): TSpoolStatus; cdecl;
  external SpoolLibrary;

function spool_timer_new(executor: PSpoolExecutor; callback: TSpoolTimerFn; user: Pointer;
  destroy: TSpoolDestroyFn; options: PSpoolCallbackOptions; timer: PPSpoolTimer): TSpoolStatus;
  cdecl; external SpoolLibrary;
procedure spool_timer_free(timer: PSpoolTimer); cdecl; external SpoolLibrary;
function spool_timer_close(timer: PSpoolTimer): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_timer_arm(timer: PSpoolTimer; due: TSpoolDuration;
  options: PSpoolTimerOptions): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_timer_disarm(timer: PSpoolTimer): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_timer_is_armed(timer: PSpoolTimer): cint; cdecl; external SpoolLibrary;
function spool_timer_wait_callbacks(timer: PSpoolTimer; pending: TSpoolPending): TSpoolStatus;
  cdecl; external SpoolLibrary;

function spool_work_new(executor: PSpoolExecutor; callback: TSpoolWorkFn; user: Pointer;
  destroy: TSpoolDestroyFn; options: PSpoolCallbackOptions; work: PPSpoolWork): TSpoolStatus; cdecl;
  external SpoolLibrary;
procedure spool_work_free(work: PSpoolWork); cdecl; external SpoolLibrary;
function spool_work_close(work: PSpoolWork): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_work_submit(work: PSpoolWork): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_work_wait_callbacks(work: PSpoolWork; pending: TSpoolPending): TSpoolStatus; cdecl;
  external SpoolLibrary;

function spool_io_new(executor: PSpoolExecutor; handle: Pointer; callback: TSpoolIoFn;
  user: Pointer; destroy: TSpoolDestroyFn; options: PSpoolCallbackOptions;
  io: PPSpoolIo): TSpoolStatus; cdecl; external SpoolLibrary;
procedure spool_io_free(io: PSpoolIo); cdecl; external SpoolLibrary;
function spool_io_close(io: PSpoolIo): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_io_read(io: PSpoolIo; buffer: Pointer; size: csize_t; offset: UInt64;
  context: Pointer): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_io_write(io: PSpoolIo; buffer: Pointer; size: csize_t; offset: UInt64;
  context: Pointer): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_io_start(io: PSpoolIo; begin_: TSpoolIoBeginFn; user: Pointer;
  context: Pointer): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_io_cancel(io: PSpoolIo): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_io_wait_callbacks(io: PSpoolIo; pending: TSpoolPending): TSpoolStatus; cdecl;
  external SpoolLibrary;

function spool_group_new(group: PPSpoolGroup): TSpoolStatus; cdecl; external SpoolLibrary;
procedure spool_group_free(group: PSpoolGroup); cdecl; external SpoolLibrary;
function spool_group_close_members(group: PSpoolGroup; pending: TSpoolPending): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_group_cancel(group: PSpoolGroup): TSpoolStatus; cdecl; external SpoolLibrary;

{$I pdf/api.inc}

implementation

end.
