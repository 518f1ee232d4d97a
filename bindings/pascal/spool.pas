{ spool's executor for Free Pascal and Lazarus. Put cthreads first in the program's uses clause.

  Everything is a reference-counted interface, and any thread may use it. Replies come to the main
  thread through CheckSynchronize, which Lazarus calls by itself. Synchronized replies also run
  while the main thread waits in any call of this unit, so such a wait cannot hang on them. }
unit Spool;

{$mode objfpc}{$H+}

interface

uses
  Classes, SysUtils, SpoolApi;

const
  { Time-outs are in milliseconds. }
  SpoolForever = High(Cardinal);

type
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
  public
    constructor CreateStatus(AStatus: TSpoolStatus; const AMessage: string);
    { SPOOL_QUEUE_FULL, SPOOL_PDF_WRONG_PASSWORD and so on. }
    property Status: TSpoolStatus read FStatus;
  end;

  { A body that lets this escape ends as tsCancelled. }
  ESpoolCancelled = class(ESpoolError);

  ICancelToken = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E01}']
    function Cancelled: Boolean;
    procedure RaiseIfCancelled;
    { What the first canceller said. False, with defaults, until there is one. }
    function GetCancellation(out Reason: TCancelReason; out Message: string): Boolean;
    { True once cancelled, False on time-out. }
    function Wait(Timeout: Cardinal = SpoolForever): Boolean;
    function Handle: PSpoolToken;
  end;

  ICancelSource = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E02}']
    { True for the first canceller. }
    function Cancel(Reason: TCancelReason = crUser; const Message: string = ''): Boolean;
    function Token: ICancelToken;
    function Handle: PSpoolCancelSource;
  end;

  { Releasing it cancels nothing. }
  ITask = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E03}']
    { True once the task has ended, whichever way. Its reply may not have run yet. }
    function Wait(Timeout: Cardinal = SpoolForever): Boolean;
    { Waits, and raises ESpoolError unless the task has succeeded. }
    procedure Get;
    { Ends a waiting task at once, and asks a running one. False if it is too late. }
    function Cancel(Reason: TCancelReason = crUser; const Message: string = ''): Boolean;
    function GetCancellation(out Reason: TCancelReason; out Message: string): Boolean;
    { False if it is no longer waiting. }
    function SetPriority(Priority: TPriority): Boolean;
    function State: TTaskState;
    function Tag: PtrInt;
    function Handle: PSpoolTask;
  end;

  TTaskBody = procedure(const Token: ICancelToken) of object;
  { What it raises goes to ApplicationHandleException, or else is shown as unhandled ones are. }
  TTaskReply = procedure(const Task: ITask) of object;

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
    Timeout: Cardinal;
    { On a full queue, wait instead of raising SPOOL_QUEUE_FULL. }
    WaitForRoom: Boolean;
    { What deadlock and stall messages call the task. }
    Name: string;
    { Yours: a page number, say. }
    Tag: PtrInt;
  end;

  { Releasing the last reference is Shutdown(pdRun). }
  IExecutor = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E04}']
    function Submit(Body: TTaskBody): ITask;
    function Submit(Body: TTaskBody; const Options: TTaskOptions): ITask;
    { Waits until nothing is queued or running and every reply has run. False on time-out. }
    function WaitIdle(Timeout: Cardinal = SpoolForever): Boolean;
    procedure Shutdown(Pending: TPending = pdRun);
    function Stats: TSpoolStats;
    function Handle: PSpoolExecutor;
  end;

{ 0 is one worker for each usable CPU, and no bound on the queue. }
function NewExecutor(Workers: Integer = 0; QueueCapacity: Integer = 0): IExecutor;
function NewCancelSource(Timeout: Cardinal = SpoolForever): ICancelSource;
{ It also follows the first of Parents to be cancelled. }
function NewCancelSource(const Parents: array of ICancelToken;
  Timeout: Cardinal = SpoolForever): ICancelSource;

{ For units that add calls of SpoolApi, as SpoolPdf does. }

{ Raises ESpoolError unless Status is SPOOL_OK. }
procedure SpoolCheck(Status: TSpoolStatus);

type
  { Makes an ITask of one C call, which must follow Create at once and be given Options and Slot:
      Call := TTaskCall.Create(...); Result := Call.Finish(spool_...(Call.Options, Call.Slot)); }
  TTaskCall = class
  private
    FOptions: TSpoolTaskOptions;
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

var
  MainDispatcher: PSpoolDispatcher;
  { Replies that were never run are dropped at exit, when the heap manager has already gone. }
  Finalized: Boolean = False;

constructor ESpoolError.CreateStatus(AStatus: TSpoolStatus; const AMessage: string);
begin
  inherited Create(AMessage);
  FStatus := AStatus;
end;

procedure RaiseStatus(Status: TSpoolStatus; const Message: string);
begin
  if Status = SPOOL_CANCELLED then
    raise ESpoolCancelled.CreateStatus(Status, Message);
  raise ESpoolError.CreateStatus(Status, Message);
end;

procedure SpoolCheck(Status: TSpoolStatus);
begin
  if Status <> SPOOL_OK then
    RaiseStatus(Status, spool_last_message);
end;

{ For a call that has one harmless way to fail. }
function Succeeds(Status, Harmless: TSpoolStatus): Boolean;
begin
  Result := Status <> Harmless;
  if Result then
    SpoolCheck(Status);
end;

function Duration(Milliseconds: Cardinal): TSpoolDuration;
begin
  if Milliseconds = SpoolForever then
    Exit(SPOOL_FOREVER);
  Result := Int64(Milliseconds) * 1000000;
end;

function Unpack(Cancellation: PSpoolCancellation; out Reason: TCancelReason;
  out Message: string): Boolean;
begin
  Reason := crUser;
  Message := '';
  Result := Cancellation <> nil;
  if Result then
  begin
    Reason := TCancelReason(Cancellation^.reason);
    Message := Cancellation^.message;
  end;
end;

{$i spoolpump.inc}
{$i spoolcancel.inc}
{$i spooltask.inc}

type
  TExecutor = class(TInterfacedObject, IExecutor)
    FHandle: PSpoolExecutor;
    destructor Destroy; override;
    function Submit(Body: TTaskBody): ITask;
    function Submit(Body: TTaskBody; const Options: TTaskOptions): ITask;
    function WaitIdle(Timeout: Cardinal): Boolean;
    procedure Shutdown(Pending: TPending);
    function Stats: TSpoolStats;
    function Handle: PSpoolExecutor;
  end;

function NewExecutor(Workers, QueueCapacity: Integer): IExecutor;
var
  Options: TSpoolExecutorOptions;
  Executor: TExecutor;
begin
  Options := Default(TSpoolExecutorOptions);
  Options.size := SizeOf(Options);
  Options.workers := Workers;
  Options.queue_capacity := QueueCapacity;
  Executor := TExecutor.Create;
  Result := Executor;
  SpoolCheck(spool_executor_new(@Options, @Executor.FHandle));
end;

destructor TExecutor.Destroy;
begin
  spool_executor_free(FHandle);
  inherited;
end;

function TExecutor.Submit(Body: TTaskBody): ITask;
begin
  Result := Submit(Body, Default(TTaskOptions));
end;

function TExecutor.Submit(Body: TTaskBody; const Options: TTaskOptions): ITask;
var
  Stored: PTaskBody;
  Call: TTaskCall;
begin
  if not Assigned(Body) then
    RaiseStatus(SPOOL_INVALID_ARGUMENT, 'Body is nil');
  New(Stored);
  Stored^ := Body;
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(
    spool_executor_submit(FHandle, @RunBody, Stored, @FreeBody, Call.Options, Call.Slot));
end;

function TExecutor.WaitIdle(Timeout: Cardinal): Boolean;
begin
  Result := Succeeds(spool_executor_wait_idle(FHandle, Duration(Timeout)), SPOOL_TIMED_OUT);
end;

procedure TExecutor.Shutdown(Pending: TPending);
begin
  SpoolCheck(spool_executor_shutdown(FHandle, Ord(Pending)));
end;

function TExecutor.Stats: TSpoolStats;
begin
  Result.size := SizeOf(Result);
  SpoolCheck(spool_executor_stats(FHandle, @Result));
end;

function TExecutor.Handle: PSpoolExecutor;
begin
  Result := FHandle;
end;

initialization
  SpoolCheck(spool_dispatcher_current(@MainDispatcher));
  Pump := TMainThreadPump.Create;

finalization
  FreeAndNil(Pump);
  Finalized := True;
  spool_dispatcher_free(MainDispatcher);
end.
