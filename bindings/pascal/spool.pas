{ spool's executor for Delphi, Free Pascal and Lazarus. With Free Pascal on Linux, put cthreads
  first in the program's uses clause.

  Everything is a reference-counted interface, and any thread may use it. Replies come to the main
  thread through CheckSynchronize, which the VCL and Lazarus call by themselves. While the main
  thread waits in any call of spool, it runs synchronized replies and the methods of
  TThread.Synchronize, so such a wait cannot hang on them. What a body gave to TThread.Queue runs
  before that task's reply. }
unit Spool;

{$I spool.inc}

interface

uses
  {$IFDEF FPC}Classes, SysUtils,{$ELSE}System.Classes, System.SysUtils,{$ENDIF} SpoolApi;

const
  SpoolForever = High(Cardinal);
  { Asks for zero where 0 means the default. }
  SpoolZero = SPOOL_ZERO;

type
  { Milliseconds, SpoolForever, or what AtTime or AtUtcTime gives. }
  TTimeout = Int64;
  TPriority = (prLow = -1, prNormal, prHigh, prCritical);
  TDispatch = (
    dpQueued,       { In CheckSynchronize and WaitIdle. The worker is free at once. }
    dpSynchronize,  { Also in any wait of spool. The worker is held until the reply returns. }
    dpWorker);
  TTaskState = (tsQueued, tsRunning, tsSucceeded, tsFailed, tsCancelled);
  TCancelReason = (crUser, crTimeout, crShutdown, crGroup, crSuperseded);
  TPending = (pdRun, pdCancel);

  ESpoolError = class(Exception)
  private
    FStatus: TSpoolStatus;
    FErrno: Integer;
  public
    constructor CreateStatus(AStatus: TSpoolStatus; const AMessage: string);
    { SPOOL_QUEUE_FULL, SPOOL_PDF_WRONG_PASSWORD and so on. }
    property Status: TSpoolStatus read FStatus;
    { What the system said, if Status is SPOOL_SYSTEM_ERROR. It is a C errno, also on Windows. }
    property Errno: Integer read FErrno;
  end;

  { A body that lets this or EAbort escape ends as tsCancelled. }
  ESpoolCancelled = class(ESpoolError);
  ESpoolQueueFull = class(ESpoolError);

  ICancelToken = interface;
  ITask = interface;
  IWait = interface;
  ITimer = interface;
  IWork = interface;
  IIo = interface;

  TIoResult = record
    { 0, or a Win32 error number such as ERROR_BROKEN_PIPE. }
    Error: Cardinal;
    Bytes: NativeUInt;
    { What the operation was started with. }
    Tag: NativeInt;
  end;

  { A plain procedure as a body. Tag is that of the task's options. }
  TTaskProcedure = procedure(const Token: ICancelToken; Tag: NativeInt);

  { What a body raises fails its task. What any of the others raises goes to
    ApplicationHandleException on the main thread, or else to stderr or a windowed program's dialog.
    Each is a method. In Delphi it may also be an anonymous one. }
{$IFDEF FPC}
  TSpoolAction = procedure of object;
  TTaskBody = procedure(const Token: ICancelToken) of object;
  TTaskReply = procedure(const Task: ITask) of object;
  TTaskFailure = procedure(Status: TSpoolStatus; const Message: string) of object;
  TStallReport = procedure(const Message: string) of object;
  TWaitCallback = procedure(const Wait: IWait; Signalled: Boolean) of object;
  TTimerCallback = procedure(const Timer: ITimer) of object;
  TWorkCallback = procedure(const Work: IWork) of object;
  TIoCallback = procedure(const Io: IIo; const Outcome: TIoResult) of object;
  TIoBegin = function(Overlapped: Pointer): Boolean of object;
{$ELSE}
  TSpoolAction = reference to procedure;
  TTaskBody = reference to procedure(const Token: ICancelToken);
  TTaskReply = reference to procedure(const Task: ITask);
  TTaskFailure = reference to procedure(Status: TSpoolStatus; const Message: string);
  TStallReport = reference to procedure(const Message: string);
  TWaitCallback = reference to procedure(const Wait: IWait; Signalled: Boolean);
  TTimerCallback = reference to procedure(const Timer: ITimer);
  TWorkCallback = reference to procedure(const Work: IWork);
  TIoCallback = reference to procedure(const Io: IIo; const Outcome: TIoResult);
  TIoBegin = reference to function(Overlapped: Pointer): Boolean;
{$ENDIF}

  { Releasing the last reference is Unregister. The compiler may hold one until the routine that
    called OnCancel returns. }
  ICancelRegistration = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E05}']
    { Removes the callback, and waits for it if it is running on another thread. }
    procedure Unregister;
  end;

  ICancelToken = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E01}']
    function Cancelled: Boolean;
    procedure RaiseIfCancelled;
    { What the first canceller said. False, with defaults, until there is one. }
    function GetCancellation(out Reason: TCancelReason; out Message: string): Boolean;
    { In local time, as Now gives it. 0 until it is cancelled. }
    function CancelledAt: TDateTime;
    { True once cancelled, False on time-out. }
    function Wait(Timeout: TTimeout = SpoolForever): Boolean;
    function Handle: PSpoolToken;
    { Callback runs once: on the thread that cancels, or here if that has happened. Keep the result
      for as long as you want the call. }
    function OnCancel(Callback: TSpoolAction): ICancelRegistration;
  end;

  ICancelSource = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E02}']
    { True for the first canceller. }
    function Cancel(Reason: TCancelReason = crUser; const Message: string = ''): Boolean;
    function Token: ICancelToken;
    function Handle: PSpoolCancelSource;
  end;

  TTaskSnapshot = record
    State: TTaskState;
    { Why it failed, if State is tsFailed. }
    Status: TSpoolStatus;
    Error: string;
    { What the reply raised, or empty. }
    ReplyError: string;
    { True once the task was asked to stop, even if it then succeeded or failed. }
    CancelRequested: Boolean;
    CancelReason: TCancelReason;
    CancelMessage: string;
    { In local time, as Now gives it. }
    CancelledAt: TDateTime;
  end;

  { Owns the tasks, waits, timers, work and Io that name it in their options. Releasing the last
    reference is CloseMembers(pdCancel). }
  ICleanupGroup = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E06}']
    { Ends every member, and waits for their callbacks and replies. The group can be used again. }
    procedure CloseMembers(Pending: TPending = pdRun);
    { Cancels the tasks, disarms the rest and drops their queued callbacks. It waits only for the
      cancelled operations of an Io. }
    procedure Cancel;
    function Handle: PSpoolGroup;
  end;

  { Start from Default(TTaskOptions). }
  TTaskOptions = record
    { Runs once, however the task ends, with the ITask that the submitter gets. }
    Reply: TTaskReply;
    Dispatch: TDispatch;
    Priority: TPriority;
    { A reply that has not begun when this is cancelled is skipped. }
    ReplyUntil: ICancelToken;
    { These cancel the task. A Timeout of 0 is none. }
    Token: ICancelToken;
    Timeout: TTimeout;
    { On a full queue, wait instead of raising ESpoolQueueFull. }
    WaitForRoom: Boolean;
    { What deadlock and stall messages call the task. }
    Name: string;
    { Yours: a page number, say. }
    Tag: NativeInt;
    { Owns the task until its reply has run. }
    Group: ICleanupGroup;
    { A reference that is held until the body and the reply are done: their object, say. }
    KeepAlive: IInterface;
  end;

  { Releasing it cancels nothing. A failure that nobody has read by then, with Get or Snapshot, goes
    to OnUnobserved. }
  ITask = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E03}']
    { True once the task has ended, whichever way. Its reply may not have run yet. }
    function Wait(Timeout: TTimeout = SpoolForever): Boolean;
    { Waits, and raises what the body did, or ESpoolCancelled. The first call raises the very
      object. Later ones raise a new one, with only its class and its message. }
    procedure Get;
    { Ends a waiting task at once, and asks a running one. False if it is too late. }
    function Cancel(Reason: TCancelReason = crUser; const Message: string = ''): Boolean;
    function GetCancellation(out Reason: TCancelReason; out Message: string): Boolean;
    { False if it is no longer waiting. }
    function SetPriority(Priority: TPriority): Boolean;
    function State: TTaskState;
    function Tag: NativeInt;
    function Handle: PSpoolTask;
    { Never blocks. }
    function Snapshot: TTaskSnapshot;
    { A task that runs Body once this one has succeeded, and otherwise ends as this one did. It runs
      on this task's strand or executor. Reply, ReplyUntil and WaitForRoom are refused. }
    function AndThen(Body: TTaskBody): ITask; overload;
    function AndThen(Body: TTaskBody; const Options: TTaskOptions): ITask; overload;
    { A task that calls Reply with this one, however that ends: on the main thread, in
      CheckSynchronize or in any wait. What Reply raises fails the new task. ReplyUntil skips it. }
    function AndFinally(Reply: TTaskReply): ITask; overload;
    function AndFinally(Reply: TTaskReply; const Options: TTaskOptions): ITask; overload;
  end;

  { Start from Default(TExecutorOptions). }
  TExecutorOptions = record
    { By default one for each usable CPU. }
    Workers: Integer;
    { The most tasks that may wait for a worker, or SpoolZero. By default there is no bound. }
    QueueCapacity: Integer;
    { The most threads that stand in for blocked workers, or SpoolZero. By default 256. }
    MaxSpares: Integer;
    { Bytes for each worker. By default the system's. }
    StackSize: NativeUInt;
    { On Linux: the workers do not block signals, so neither do the programs that tasks start. }
    AllowSignals: Boolean;
    { For messages and thread names. }
    Name: string;
    { For this executor, in place of the variable of that name. }
    OnUnobserved: TTaskFailure;
    { Milliseconds for which a wait may seem stuck before OnStall is told. By default 5 s. }
    StallAfter: Cardinal;
  end;

  { Releasing the last reference is Shutdown(pdRun). }
  IExecutor = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E04}']
    function Submit(Body: TTaskBody): ITask; overload;
    function Submit(Body: TTaskBody; const Options: TTaskOptions): ITask; overload;
    function Submit(Body: TTaskProcedure; Tag: NativeInt = 0): ITask; overload;
    function Submit(Body: TTaskProcedure; const Options: TTaskOptions): ITask; overload;
    { Waits until nothing is queued or running and every reply has run. False on time-out. }
    function WaitIdle(Timeout: TTimeout = SpoolForever): Boolean;
    procedure Shutdown(Pending: TPending = pdRun);
    function Stats: TSpoolStats;
    function Handle: PSpoolExecutor;
    { Never waits. False, and no task, if the queue is full or the executor has shut down. }
    function TrySubmit(Body: TTaskBody; out Task: ITask): Boolean; overload;
    function TrySubmit(Body: TTaskBody; const Options: TTaskOptions; out Task: ITask): Boolean;
      overload;
    function TrySubmit(Body: TTaskProcedure; const Options: TTaskOptions; out Task: ITask): Boolean;
      overload;
  end;

  { Runs its tasks in the order given, and never two at once, even while one is blocked. It holds no
    thread. Options.WaitForRoom is refused. }
  IStrand = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E0D}']
    function Submit(Body: TTaskBody): ITask; overload;
    function Submit(Body: TTaskBody; const Options: TTaskOptions): ITask; overload;
    function Submit(Body: TTaskProcedure; Tag: NativeInt = 0): ITask; overload;
    function Submit(Body: TTaskProcedure; const Options: TTaskOptions): ITask; overload;
    function Handle: PSpoolStrand;
  end;

  { Makes a task that your own code ends, such as the event handler of a component. Releasing the
    last reference before then fails the task. WaitIdle does not wait for it, and Shutdown cancels
    it. }
  IPromise = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E0E}']
    function Task: ITask;
    { These two are False if the task has already ended or been cancelled. }
    function SetSucceeded: Boolean;
    function SetFailed(const Message: string; Status: TSpoolStatus = SPOOL_FAILED): Boolean;
    { Cancelled when the task is, so that the work for it can stop. }
    function Token: ICancelToken;
    function Handle: PSpoolPromise;
  end;

  { While it lives, any message loop on the main thread runs the replies. Release it there. }
  IMessageLoop = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E0F}']
  end;

  IEvent = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E07}']
    procedure SetEvent;
    procedure ResetEvent;
    { False on time-out. }
    function Wait(Timeout: TTimeout = SpoolForever): Boolean;
    function Handle: PSpoolEvent;
  end;

  ISemaphore = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E08}']
    procedure Release(Count: Integer = 1);
    { Takes one. False on time-out. }
    function Wait(Timeout: TTimeout = SpoolForever): Boolean;
    function Handle: PSpoolSemaphore;
  end;

  { Start from Default(TCallbackOptions). }
  TCallbackOptions = record
    Group: ICleanupGroup;
    Priority: TPriority;
    { Runs on the closing thread, after the last callback, if CloseMembers(pdCancel) ends the
      object. The group also runs the one that it was given last for each task that it ends. }
    OnGroupCancel: TSpoolAction;
  end;

  { What waits, timers, work and Io have in common. Their callbacks run on a worker. Releasing the
    last reference closes the object and waits for its running callbacks. The reference that a
    callback is given serves until that returns, and does not keep the object open: after the
    release it acts as a closed one, and its Handle is nil. }
  ICallbackObject = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E09}']
    { Waits for the queued and running callbacks. pdCancel drops the queued ones first. }
    procedure WaitCallbacks(Pending: TPending = pdRun);
    { Disarms for good and drops the queued callbacks. It does not wait for running ones. }
    procedure Close;
  end;

  { One arming gives at most one callback. Each Arm replaces any earlier arming, and is False once
    the wait, its group or its executor is closed. }
  IWait = interface(ICallbackObject)
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E0A}']
    function Arm(const Event: IEvent; Timeout: TTimeout = SpoolForever): Boolean; overload;
    function Arm(const Semaphore: ISemaphore; Timeout: TTimeout = SpoolForever): Boolean; overload;
    function Arm(const Token: ICancelToken; Timeout: TTimeout = SpoolForever): Boolean; overload;
    function Arm(const Task: ITask; Timeout: TTimeout = SpoolForever): Boolean; overload;
    function ArmProcessExit(ProcessId: Integer; Timeout: TTimeout = SpoolForever): Boolean;
    { Only on Windows: any waitable handle but a mutex. }
    function ArmHandle(Waitable: THandle; Timeout: TTimeout = SpoolForever): Boolean;
    { True if this stopped an arming. Queued callbacks still run. }
    function Disarm: Boolean;
    function IsArmed: Boolean;
    function Handle: PSpoolWait;
  end;

  ITimer = interface(ICallbackObject)
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E0B}']
    { Fires at Due, and then every Period unless that is 0. Window is how late it may be, to
      share a wake-up with other timers. False once it, its group or its executor is closed. }
    function Arm(Due: TTimeout; Period: Cardinal = 0; Window: Cardinal = 0): Boolean;
    { True if this stopped an arming. Queued callbacks still run. }
    function Disarm: Boolean;
    function IsArmed: Boolean;
    function Handle: PSpoolTimer;
  end;

  IWork = interface(ICallbackObject)
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E0C}']
    { Queues one run, however full the queue is. Runs may overlap. False once it is closed. }
    function Submit: Boolean;
    function Handle: PSpoolWork;
  end;

  { Only on Windows: calls back as each overlapped operation on a file, pipe or socket ends, even if
    it fails at once. Keep an operation's buffer until then, or until the Io is closed. Closing it,
    or its group, cancels the operations and waits for them. Those are not called back. }
  IIo = interface(ICallbackObject)
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E10}']
    { ReadFile and WriteFile. Offset is for files. These three are False once it is closed. }
    function Read(var Buffer; Size: NativeUInt; Tag: NativeInt = 0; Offset: UInt64 = 0): Boolean;
    function Write(const Buffer; Size: NativeUInt; Tag: NativeInt = 0; Offset: UInt64 = 0): Boolean;
    { Any other operation. Call runs at once, makes one Win32 call with that POverlapped, and returns
      whether it succeeded. ERROR_PIPE_CONNECTED counts as a success. }
    function Start(Call: TIoBegin; Tag: NativeInt = 0): Boolean;
    { Asks the pending operations to end, and does not wait. Each is still called back. }
    procedure Cancel;
    function Handle: PSpoolIo;
  end;

  { In each unit that uses Spool, TThread.Synchronize comes here. When a body or a callback calls it,
    the method counts as a part of that caller. So it may release the caller's timer, group or
    executor, and a wait for the caller raises SPOOL_DEADLOCK. Other calls go on unchanged. }
  TSpoolThreadHelper = class helper for TThread
    class procedure Synchronize(AThread: TThread; AMethod: TThreadMethod); overload; static;
{$IFNDEF FPC}
    class procedure Synchronize(AThread: TThread; AProcedure: TThreadProcedure); overload; static;
{$ENDIF}
  end;

var
  { Told once of each failure that nobody read, on the thread that releases the task last. Set it
    before the first task. By default a windowed program shows the failure as it does other
    exceptions, and a console program writes a line to stderr. }
  OnUnobserved: TTaskFailure;
  { Told who waits for what when a wait seems stuck. It runs on any thread, and must not wait for the
    main one. Set it before the first task. By default the message goes to stderr, or in a windowed
    program on Windows to the debugger. }
  OnStall: TStallReport;

{ A time-out that ends at a time on the wall clock. Free Pascal converts a local time with the
  present offset from UTC, even if summer time begins or ends before then. }
function AtTime(Local: TDateTime): TTimeout;
function AtUtcTime(Utc: TDateTime): TTimeout;

{ 0 is one worker for each usable CPU, and no bound on the queue. }
function NewExecutor(Workers: Integer = 0; QueueCapacity: Integer = 0): IExecutor; overload;
function NewExecutor(const Options: TExecutorOptions): IExecutor; overload;

{ Made on first use. When the program ends, before its forms are destroyed and its units finalized,
  the tasks are cancelled and waited for, and their replies are skipped. }
function SharedExecutor: IExecutor;
{ Submits to SharedExecutor. Reply runs on the main thread. }
function Run(Body: TTaskBody): ITask; overload;
function Run(Body: TTaskBody; Reply: TTaskReply): ITask; overload;
function Run(Body: TTaskProcedure; Tag: NativeInt = 0; Reply: TTaskReply = nil): ITask; overload;

{ A task that ends once all of Tasks have. When one fails or is cancelled, it cancels the rest, and
  later ends as that one did. Cancelling it cancels them all. }
function WhenAll(const Tasks: array of ITask): ITask;

{ It holds a reference to Executor. }
function NewStrand(const Executor: IExecutor): IStrand;
{ It does not. Options gives the task a reply, a time-out and so on. }
function NewPromise(const Executor: IExecutor): IPromise; overload;
function NewPromise(const Executor: IExecutor; const Options: TTaskOptions): IPromise; overload;

{ Only on Windows, on the main thread, and only for a message loop that does not call
  CheckSynchronize. Those of the VCL and Lazarus do. }
function DeliverToMessageLoop: IMessageLoop;

function NewCancelSource(Timeout: TTimeout = SpoolForever): ICancelSource; overload;
{ It also follows the first of Parents to be cancelled. }
function NewCancelSource(const Parents: array of ICancelToken;
  Timeout: TTimeout = SpoolForever): ICancelSource; overload;

{ An event that is not ManualReset lets one waiter through each time it is set. }
function NewEvent(ManualReset: Boolean = True): IEvent;
function NewSemaphore(Count: Integer = 0): ISemaphore;
function NewCleanupGroup: ICleanupGroup;

{ Each of these holds a reference to Executor. }
function NewWait(const Executor: IExecutor; Callback: TWaitCallback): IWait; overload;
function NewWait(const Executor: IExecutor; Callback: TWaitCallback;
  const Options: TCallbackOptions): IWait; overload;
function NewTimer(const Executor: IExecutor; Callback: TTimerCallback): ITimer; overload;
function NewTimer(const Executor: IExecutor; Callback: TTimerCallback;
  const Options: TCallbackOptions): ITimer; overload;
function NewWork(const Executor: IExecutor; Callback: TWorkCallback): IWork; overload;
function NewWork(const Executor: IExecutor; Callback: TWorkCallback;
  const Options: TCallbackOptions): IWork; overload;
{ Target was opened for overlapped I/O, and stays yours to close. It can be bound only once. }
function NewIo(const Executor: IExecutor; Target: THandle; Callback: TIoCallback): IIo; overload;
function NewIo(const Executor: IExecutor; Target: THandle; Callback: TIoCallback;
  const Options: TCallbackOptions): IIo; overload;

{ Calls Action, which blocks where spool cannot see it. On a worker, a spare thread stands in
  meanwhile. What Action raises comes out of this call. }
procedure CallBlocking(Action: TSpoolAction);
{ In a body, or in the callback of a wait, timer or work: runs Action on this thread once that has
  returned, and before any wait for it ends. }
procedure OnCallbackReturn(Action: TSpoolAction);
{ From here on, the object of the calling callback does not wait for it. So the callback must not
  use that object any more. }
procedure DisassociateCallback;

{ For units that add calls of SpoolApi, as SpoolPdf does. }

{ Raises ESpoolError unless Status is SPOOL_OK. }
procedure SpoolCheck(Status: TSpoolStatus);
{ To and from the text of the C interface, which is UTF-8. }
function SpoolUtf8(const Text: string): RawByteString;
function SpoolString(Text: PAnsiChar): string;
{ A time-out as the C interface takes it. }
function SpoolDuration(Timeout: TTimeout): TSpoolDuration;

type
  TBesideReply = procedure(const KeepAlive: IInterface; Tag: NativeInt; const Argument: IInterface);

{ For a callback that C gives the user pointer of a task's reply. It calls Call with two of the task's
  options, and deals with exceptions as for the reply. }
procedure CallBesideReply(ReplyUser: Pointer; Call: TBesideReply; const Argument: IInterface);

type
  { Makes an ITask of one C call, which must follow Create at once and be given Options and Slot:
      Call := TTaskCall.Create(...); Result := Call.Finish(spool_...(Call.Options, Call.Slot)); }
  TTaskCall = class
  private
    FOptions: TSpoolTaskOptions;
    FName: RawByteString;
    FSlot: PSpoolTask;
    FTask: ITask;
  public
    constructor Create(const AOptions: TTaskOptions);
    function Options: PSpoolTaskOptions;
    function Slot: PPSpoolTask;
    { Frees this object, also if it raises. }
    function Finish(Status: TSpoolStatus): ITask;
  end;

implementation

{$IFNDEF FPC}
uses
  System.DateUtils, System.SyncObjs;
{$ENDIF}

{$I spoolglue.inc}
{$I spoolsynchronize.inc}
{$I spoolpump.inc}
{$I spoolcancel.inc}
{$I spoolgroup.inc}
{$I spoolbody.inc}
{$I spooltask.inc}
{$I spoolexecutor.inc}
{$I spoolshared.inc}
{$I spoolstrand.inc}
{$I spoolpromise.inc}
{$I spoolsignals.inc}
{$I spoolcallbacks.inc}
{$I spoolio.inc}

initialization
  OnMainThread := True;
  EnableThreads;
  SpoolCheck(spool_dispatcher_current(@MainDispatcher));
  Pump := TMainThreadPump.Create;

finalization
  Finalizing := True;
  ReleaseSharedExecutor;
  FreeAndNil(Pump);
  Finalized := True;
end.
