{ Tests of the Pascal units, as a Delphi program uses them. It is built with -Mdelphi, and with
  -Mdelphiunicode for the string type that Delphi has. }
program DelphiTest;

uses
  {$IFDEF UNIX}cthreads,{$ENDIF} {$IFDEF MSWINDOWS}Windows,{$ENDIF}
  Classes, SysUtils, Math, Spool, SpoolApi, Checks;

type
  TProbe = class
    Pool: IExecutor;
    Started, Go: IEvent;
    Calls, OnMain, Replies, Wakes, Handled, Signals, TimeOuts: Integer;
    Log: string;
    Zero: Double;
    Mask: TFPUExceptionMask;
    constructor Create;
    procedure Count;
    procedure CountOnMain;
    procedure Throw;
    procedure AwaitGo;
    procedure Nothing(const Token: ICancelToken);
    procedure Hold(const Token: ICancelToken);
    procedure AwaitCancel(const Token: ICancelToken);
    procedure Synchronize(const Token: ICancelToken);
    procedure QueueThrowThenSynchronize(const Token: ICancelToken);
    procedure BlockAndThrow(const Token: ICancelToken);
    procedure Explode(const Token: ICancelToken);
    procedure Divide(const Token: ICancelToken);
    procedure HoldThenLog(const Token: ICancelToken);
    procedure LogSecond(const Token: ICancelToken);
    procedure Note(const Task: ITask);
    procedure NoteAndThrow(const Task: ITask);
    procedure WaitForSynchronize(const Task: ITask);
    procedure Unobserved(Status: TSpoolStatus; const Message: string);
    procedure Tally(const Wait: IWait; Signalled: Boolean);
    procedure RearmThrice(const Timer: ITimer);
    procedure SynchronizeAndRearm(const Timer: ITimer);
    procedure CountWork(const Work: IWork);
    procedure Leave(const Work: IWork);
    procedure Wake(Sender: TObject);
    procedure Handle(Sender: TObject);
  end;

const
  SynchronizeCalls = 20;

var
  Probe: TProbe;

function Replying(Reply: TTaskReply; How: TDispatch = dpQueued): TTaskOptions;
begin
  Result := Default(TTaskOptions);
  Result.Reply := Reply;
  Result.Dispatch := How;
end;

constructor TProbe.Create;
begin
  Pool := NewExecutor(2);
  Started := NewEvent(False);
  Go := NewEvent;
end;

procedure TProbe.Count;
begin
  InterlockedIncrement(Calls);
end;

procedure TProbe.CountOnMain;
begin
  Inc(OnMain, Ord(GetCurrentThreadId = MainThreadID));
end;

procedure TProbe.Throw;
begin
  raise EConvertError.Create('thrown');
end;

procedure TProbe.AwaitGo;
begin
  Go.Wait;
end;

procedure TProbe.Nothing(const Token: ICancelToken);
begin
end;

procedure TProbe.Hold(const Token: ICancelToken);
begin
  Started.SetEvent;
  Go.Wait;
end;

procedure TProbe.AwaitCancel(const Token: ICancelToken);
begin
  Started.SetEvent;
  Token.Wait;
  Token.RaiseIfCancelled;
end;

procedure TProbe.Synchronize(const Token: ICancelToken);
var
  Index: Integer;
begin
  for Index := 1 to SynchronizeCalls do
    TThread.Synchronize(nil, CountOnMain);
end;

procedure TProbe.QueueThrowThenSynchronize(const Token: ICancelToken);
begin
  TThread.Queue(nil, Throw);
  TThread.Synchronize(nil, CountOnMain);
  TThread.Synchronize(nil, Throw);
end;

procedure TProbe.BlockAndThrow(const Token: ICancelToken);
begin
  CallBlocking(Throw);
end;

procedure TProbe.Explode(const Token: ICancelToken);
begin
  raise ESpoolError.CreateStatus(SPOOL_FIRST_USER_STATUS + InterlockedIncrement(Calls), 'exploded');
end;

procedure TProbe.Divide(const Token: ICancelToken);
begin
  Zero := 1 / Zero;
end;

procedure TProbe.HoldThenLog(const Token: ICancelToken);
begin
  Hold(Token);
  Log := Log + 'first;';
end;

procedure TProbe.LogSecond(const Token: ICancelToken);
begin
  Log := Log + 'second;';
end;

procedure TProbe.Note(const Task: ITask);
begin
  Inc(Replies);
  Mask := GetExceptionMask;
  CountOnMain;
end;

procedure TProbe.NoteAndThrow(const Task: ITask);
begin
  Note(Task);
  Throw;
end;

procedure TProbe.WaitForSynchronize(const Task: ITask);
begin
  Pool.Submit(Synchronize).Get;
end;

procedure TProbe.Unobserved(Status: TSpoolStatus; const Message: string);
begin
  Log := Log + string(IntToStr(Status)) + ' ' + Message + ';';
end;

procedure TProbe.Tally(const Wait: IWait; Signalled: Boolean);
begin
  Inc(Signals, Ord(Signalled));
  Inc(TimeOuts, Ord(not Signalled));
  Started.SetEvent;
end;

procedure TProbe.RearmThrice(const Timer: ITimer);
begin
  if InterlockedIncrement(Calls) < 3 then
    Timer.Arm(1)
  else
    Started.SetEvent;
end;

procedure TProbe.SynchronizeAndRearm(const Timer: ITimer);
begin
  Started.SetEvent;
  while Timer.Arm(0) do  { Until the main thread is in the destructor. }
    TThread.Synchronize(nil, Count);
  Synchronize(nil);
end;

procedure TProbe.CountWork(const Work: IWork);
begin
  Count;
end;

procedure TProbe.Leave(const Work: IWork);
begin
  OnCallbackReturn(Count);
  DisassociateCallback;
  CallBlocking(AwaitGo);
end;

procedure TProbe.Wake(Sender: TObject);
begin
  Expect(Self = Probe, 'the program''s handler gets its own object');
  InterlockedIncrement(Wakes);
end;

procedure TProbe.Handle(Sender: TObject);
begin
  Inc(Handled, Ord(ExceptObject is EConvertError));
end;

procedure ExpectSynchronized(Rounds: Integer; const Where: string);
begin
  Expect(Probe.OnMain = Rounds * SynchronizeCalls, 'Synchronize runs in ' + Where);
end;

procedure SynchronizeRunsInEveryWait;
var
  Group: ICleanupGroup;
  Options: TTaskOptions;
  Task: ITask;
begin
  Probe.Pool.Submit(Probe.Synchronize).Wait;
  ExpectSynchronized(1, 'Wait');
  Probe.Pool.Submit(Probe.Synchronize).Get;
  ExpectSynchronized(2, 'Get');
  Probe.Pool.Submit(Probe.Synchronize);
  Probe.Pool.WaitIdle;
  ExpectSynchronized(3, 'WaitIdle');
  Task := Probe.Pool.Submit(Probe.Synchronize);
  while not Task.Wait(0) do
    ThreadSwitch;
  ExpectSynchronized(4, 'a poll');
  Group := NewCleanupGroup;
  Options := Default(TTaskOptions);
  Options.Group := Group;
  Probe.Pool.Submit(Probe.Synchronize, Options);
  Group.CloseMembers;
  ExpectSynchronized(5, 'CloseMembers');
  Probe.Pool.Submit(Probe.Nothing, Replying(Probe.WaitForSynchronize));
  Probe.Pool.WaitIdle;
  ExpectSynchronized(6, 'a wait inside a reply');
  Probe.Pool.Submit(Probe.Synchronize);
  Probe.Pool := nil;
  ExpectSynchronized(7, 'the executor''s destructor');
end;

{ In a routine of its own, so that no temporary keeps the timer. }
procedure StartTimer(out Timer: ITimer);
begin
  Timer := NewTimer(Probe.Pool, Probe.SynchronizeAndRearm);
  Timer.Arm(0);
end;

procedure SynchronizeRunsInATimersDestructor;
var
  Timer: ITimer;
begin
  StartTimer(Timer);
  Probe.Started.Wait;
  Timer := nil;
  ExpectSynchronized(1, 'the timer''s destructor');
end;

procedure AWaitKeepsTheProgramsWakeHandlerAndItsQueuedReplies;
begin
  WakeMainThread := Probe.Wake;  { As the VCL does, after spool's unit has started. }
  Probe.Pool.Submit(Probe.Nothing, Replying(Probe.Note)).Wait;
  while InterlockedExchangeAdd(Probe.Wakes, 0) = 0 do  { Until the reply has been announced. }
    ThreadSwitch;
  Probe.Pool.Submit(Probe.Synchronize).Wait;
  Expect(Probe.Replies = 0, 'a plain wait runs no queued reply');
  Expect(Probe.Wakes > SynchronizeCalls, 'the program is still told');
  Expect(TMethod(WakeMainThread).Code = @TProbe.Wake, 'its handler is back');
  while Probe.Replies = 0 do
    CheckSynchronize(100);
end;

procedure ExceptionsOfSynchronizedMethodsStayOutOfTheWait;
var
  Message: string;
begin
  ApplicationHandleException := Probe.Handle;
  StatusOf(Probe.Pool.Submit(Probe.QueueThrowThenSynchronize), Message);
  Expect(Message = 'EConvertError: thrown', 'Synchronize raises in the body');
  Expect((Probe.Handled = 1) and (Probe.OnMain = 1), 'the application hears of the queued one');
  StatusOf(Probe.Pool.Submit(Probe.BlockAndThrow), Message);
  Expect(Message = 'EConvertError: thrown', 'CallBlocking raises in the body');
end;

procedure ACapacityOfZeroRefusesWhileTheWorkerIsBusy;
var
  Options: TExecutorOptions;
  Pool: IExecutor;
  Waiting: TTaskOptions;
  Task: ITask;
begin
  Options := Default(TExecutorOptions);
  Options.Workers := 1;
  Options.QueueCapacity := SpoolZero;
  Options.MaxSpares := SpoolZero;
  Options.StackSize := 1 shl 20;
  Pool := NewExecutor(Options);
  Expect(Pool.TrySubmit(Probe.Hold, Task) and (Task <> nil), 'the free worker takes one');
  Probe.Started.Wait;
  Waiting := Replying(Probe.Note);
  Waiting.WaitForRoom := True;
  Expect(not Pool.TrySubmit(Probe.Nothing, Waiting, Task) and (Task = nil), 'none may wait');
  Probe.Go.SetEvent;
  Pool.Shutdown;
  Expect(not Pool.TrySubmit(Probe.Nothing, Task), 'refused after Shutdown');
  Expect((Probe.Replies = 0) and (Pool.Stats.succeeded = 1), 'a refused task does nothing');
end;

procedure ASnapshotTellsAll;
const
  Slack = 1 / MinsPerDay;  { For the grain of Now, and the gap between reading two clocks. }
var
  Task: ITask;
  Seen: TTaskSnapshot;
  Before: TDateTime;
begin
  ApplicationHandleException := Probe.Handle;
  Task := Probe.Pool.Submit(Probe.Explode, Replying(Probe.NoteAndThrow));
  Probe.Pool.WaitIdle;
  Seen := Task.Snapshot;
  Expect((Seen.State = tsFailed) and (Seen.Status = 1001) and (Seen.Error = 'exploded'), 'failed');
  Expect((Seen.ReplyError = 'EConvertError: thrown') and not Seen.CancelRequested, 'its reply');

  Task := Probe.Pool.Submit(Probe.AwaitCancel);
  Probe.Started.Wait;
  Expect(Task.Snapshot.State = tsRunning, 'running');
  Before := Now;
  Task.Cancel(crSuperseded, 'newer');
  Task.Wait;
  Seen := Task.Snapshot;
  Expect((Seen.State = tsCancelled) and Seen.CancelRequested and (Seen.Error = ''), 'cancelled');
  Expect((Seen.CancelReason = crSuperseded) and (Seen.CancelMessage = 'newer'), 'why');
  Expect((Seen.CancelledAt > Before - Slack) and (Seen.CancelledAt < Now + Slack), 'when');
end;

procedure FailFourWays;
var
  Options: TExecutorOptions;
  Pool: IExecutor;
  Message: string;
begin
  Options := Default(TExecutorOptions);
  Options.OnUnobserved := Probe.Unobserved;
  Pool := NewExecutor(Options);
  StatusOf(Pool.Submit(Probe.Explode), Message);
  Pool.Submit(Probe.Explode, Replying(Probe.Note)).Wait;
  with Pool.Submit(Probe.Explode) do
    Expect(Wait and (Snapshot.Status = 1003), 'read by Snapshot');
  Pool.Submit(Probe.AwaitCancel).Cancel;
  Pool.Shutdown;
end;

procedure OnlyAFailureThatNobodyReadIsReported;
begin
  FailFourWays;
  Expect(Probe.Log = '1002 exploded;', 'one report, not: ' + Probe.Log);
end;

procedure Register(const Source: ICancelSource; out Registration: ICancelRegistration);
begin
  Registration := Source.Token.OnCancel(Probe.Count);
end;

procedure ACancelCallbackRunsOnceWhileItIsKept;
var
  Source: ICancelSource;
  Kept, Dropped: ICancelRegistration;
begin
  Source := NewCancelSource;
  Register(Source, Kept);
  Register(Source, Dropped);
  Dropped := nil;
  Source.Cancel;
  Source.Cancel;
  Expect(Probe.Calls = 1, 'only the kept one runs');
  Register(Source, Kept);
  Expect(Probe.Calls = 2, 'a late one runs at once');
end;

procedure RunUsesTheSharedExecutorWhichEndsWithTheProgram;
begin
  Run(Probe.Nothing, Probe.Note);
  SharedExecutor.WaitIdle;
  Expect((Probe.Replies = 1) and (Probe.OnMain = 1), 'the reply comes to the main thread');
  Run(Probe.AwaitCancel);
  Probe.Started.Wait;
end;

procedure AWaitTakesEverySource;
var
  Wait: IWait;
  Event: IEvent;
  Semaphore: ISemaphore;
begin
  Wait := NewWait(Probe.Pool, Probe.Tally);
  Event := NewEvent(False);
  Expect(Wait.Arm(Event) and Wait.IsArmed and Wait.Disarm and not Wait.Disarm, 'it disarms once');
  Wait.Arm(Event);
  Event.SetEvent;
  Expect(Probe.Started.Wait and not Wait.IsArmed and not Event.Wait(0), 'the signal is consumed');
  Semaphore := NewSemaphore;
  Wait.Arm(Semaphore, 1);
  Probe.Started.Wait;
  Semaphore.Release(2);
  Wait.Arm(Semaphore);
  Probe.Started.Wait;
  Expect(Semaphore.Wait(0) and not Semaphore.Wait(0), 'one count was left');
  Wait.Arm(NewCancelSource(1).Token);
  Probe.Started.Wait;
  Wait.Arm(Probe.Pool.Submit(Probe.Nothing));
  Probe.Started.Wait;
  Wait.WaitCallbacks;
  Expect((Probe.Signals = 4) and (Probe.TimeOuts = 1), 'one callback for each arming');
  Wait.Close;
  Expect(not Wait.Arm(Event), 'closed');
end;

procedure AWaitTakesAHandleOnWindowsOnly;
var
  Wait: IWait;
  {$IFDEF MSWINDOWS}Event: THandle;{$ENDIF}
begin
  Wait := NewWait(Probe.Pool, Probe.Tally);
  {$IFDEF MSWINDOWS}
  Event := CreateEvent(nil, False, False, nil);
  Wait.ArmHandle(Event, 1);
  Probe.Started.Wait;
  Wait.ArmHandle(Event);
  SetEvent(Event);
  Probe.Started.Wait;
  Expect((Probe.TimeOuts = 1) and (Probe.Signals = 1), 'a time-out, and then the signal');
  Expect(WaitForSingleObject(Event, 0) = WAIT_TIMEOUT, 'the signal is consumed');
  CloseHandle(Event);
  {$ENDIF}
  try
    Wait.ArmHandle(0);
    Expect(False, 'what is no handle is refused');
  except
    on E: ESpoolError do
      Expect((E.Status = SPOOL_SYSTEM_ERROR) and (E.Errno <> 0), 'a system error');
  end;
end;

procedure AGroupEndsItsTimersWorkAndTasks;
var
  Options: TCallbackOptions;
  InGroup: TTaskOptions;
  Timer: ITimer;
  Work: IWork;
  Task: ITask;
begin
  Options := Default(TCallbackOptions);
  Options.Group := NewCleanupGroup;
  Options.OnGroupCancel := Probe.CountOnMain;
  Timer := NewTimer(Probe.Pool, Probe.RearmThrice, Options);
  Timer.Arm(1);
  Probe.Started.Wait;
  Work := NewWork(Probe.Pool, Probe.CountWork, Options);
  Expect(Work.Submit and Work.Submit, 'accepted');
  Work.WaitCallbacks;
  Expect(Probe.Calls = 3 + 2, 'three ticks and two runs');
  Expect(Timer.Arm(3600000, 1000, 10) and Timer.IsArmed, 'armed');
  InGroup := Default(TTaskOptions);
  InGroup.Group := Options.Group;
  Task := Probe.Pool.Submit(Probe.AwaitCancel, InGroup);
  Options.Group.CloseMembers(pdCancel);
  Expect((Task.Snapshot.CancelReason = crGroup) and (Probe.OnMain = 3), 'each member is cancelled');
  Expect(not Timer.IsArmed and not Timer.Arm(0) and not Work.Submit, 'and closed');
end;

procedure ADisassociatedCallbackIsNotWaitedFor;
var
  Work: IWork;
begin
  Work := NewWork(Probe.Pool, Probe.Leave);
  Work.Submit;
  Work.WaitCallbacks;
  Expect(Probe.Calls = 0, 'it has not returned');
  Probe.Go.SetEvent;
  Probe.Pool.WaitIdle;
  Expect(Probe.Calls = 1, 'its action has run');
end;

procedure AStrandStaysSerialWhileATaskIsBlocked;
var
  Strand: IStrand;
  Second: ITask;
begin
  Strand := NewStrand(Probe.Pool);
  Strand.Submit(Probe.HoldThenLog);
  Second := Strand.Submit(Probe.LogSecond, Replying(Probe.Note));
  Probe.Started.Wait;
  Probe.Pool.Submit(Probe.Nothing).Get;
  Expect(Second.State = tsQueued, 'a later task of the pool has passed it');
  Probe.Go.SetEvent;
  Probe.Pool.WaitIdle;
  Expect((Probe.Log = 'first;second;') and (Probe.OnMain = 1), 'in order, not: ' + Probe.Log);
end;

{ In a routine of its own, so that no temporary keeps the promise. }
function TaskOfADroppedPromise: ITask;
begin
  Result := NewPromise(Probe.Pool).Task;
end;

procedure APromiseEndsItsTaskOnce;
var
  Promise: IPromise;
  Message: string;
begin
  Promise := NewPromise(Probe.Pool, Replying(Probe.Note));
  Expect(Probe.Pool.WaitIdle and not Promise.Task.Wait(0), 'an open promise is not work');
  Expect(Promise.SetSucceeded and not Promise.SetFailed('late'), 'the first setting wins');
  Probe.Pool.WaitIdle;
  Expect((Promise.Task.State = tsSucceeded) and (Probe.OnMain = 1), 'its reply has run');

  Promise := NewPromise(Probe.Pool);
  Promise.SetFailed('no route', 1234);
  Expect((StatusOf(Promise.Task, Message) = 1234) and (Message = 'no route'), 'its failure');

  Promise := NewPromise(Probe.Pool);
  Promise.Task.Cancel;
  Expect(Promise.Token.Cancelled and not Promise.SetSucceeded, 'a cancel reaches the token');

  Expect(StatusOf(TaskOfADroppedPromise, Message) = SPOOL_FAILED, 'a dropped one fails');
  Expect(Pos('without being set', Message) > 0, 'and says why, not: ' + Message);
end;

procedure APlainMessageLoopGetsRepliesOnWindowsOnly;
var
  Loop: IMessageLoop;
  {$IFDEF MSWINDOWS}Message: TMsg;{$ENDIF}
begin
  {$IFDEF MSWINDOWS}
  Loop := DeliverToMessageLoop;
  SetExceptionMask([]);
  Probe.Pool.Submit(Probe.Nothing, Replying(Probe.Note));
  Probe.Pool.Submit(Probe.Nothing, Replying(Probe.Note, dpSynchronize));
  while (Probe.Replies < 2) and GetMessage(Message, 0, 0, 0) do
    DispatchMessage(Message);
  Expect(Probe.OnMain = 2, 'both have run, with no CheckSynchronize');
  {$ELSE}
  try
    Loop := DeliverToMessageLoop;
    Expect(Loop = nil, 'refused');
  except
    on E: ESpoolError do
      Expect(E.Status = SPOOL_SYSTEM_ERROR, 'a system error');
  end;
  {$ENDIF}
end;

procedure FloatingPointExceptionsFireOnlyInTheProgram;
var
  Before, After: TFPUExceptionMask;
  Pool: IExecutor;
  Timer: ITimer;
  Message: string;
  Round: Integer;
begin
  Before := SetExceptionMask([]);  { Even an inexact result would raise. }
  Timer := NewTimer(Probe.Pool, Probe.RearmThrice);
  SpoolCheck(spool_timer_arm(Timer.Handle, SPOOL_FOREVER - 1, nil));
  Timer.Arm(1, 7, 3);
  Probe.Started.Wait(SpoolForever - 1);
  Probe.Pool.Submit(Probe.Nothing, Replying(Probe.Note));
  Probe.Pool.WaitIdle;
  After := SetExceptionMask(Before);
  Expect((After = []) and (Probe.Mask = []), 'the caller and its reply keep their masks');
  Pool := NewExecutor(1);
  for Round := 1 to 2 do
  begin
    StatusOf(Pool.Submit(Probe.Divide), Message);
    Expect(Pos('EZeroDivide', Message) = 1, 'a body''s own division raises, not: ' + Message);
  end;
end;

procedure TextCrossesAsUtf8;
const
  Utf8: array[0..9] of Byte = ($C3, $A9, $E6, $97, $A5, $F0, $9F, $93, $84, 0);
var
  Source: ICancelSource;
  Token: ICancelToken;
  Reason: TCancelReason;
  Sent, Received: string;
begin
  {$IF SizeOf(Char) = 2}
  Sent := #$00E9#$65E5#$D83D#$DCC4;
  {$ELSE}
  SetMultiByteConversionCodePage(CP_UTF8);  { As Lazarus does. }
  Sent := PAnsiChar(@Utf8);
  {$IFEND}
  Source := NewCancelSource;
  Token := Source.Token;
  Source.Cancel(crUser, Sent);
  Expect(StrComp(spool_token_cancellation(Token.Handle)^.message, PAnsiChar(@Utf8)) = 0, 'UTF-8');
  Expect(Token.GetCancellation(Reason, Received) and (Received = Sent), 'it comes back whole');
end;

const
  Tests: array[1..18] of TTest = (
    (Name: 'SynchronizeRunsInEveryWait'; Run: SynchronizeRunsInEveryWait),
    (Name: 'SynchronizeRunsInATimersDestructor'; Run: SynchronizeRunsInATimersDestructor),
    (Name: 'AWaitKeepsTheProgramsWakeHandlerAndItsQueuedReplies';
      Run: AWaitKeepsTheProgramsWakeHandlerAndItsQueuedReplies),
    (Name: 'ExceptionsOfSynchronizedMethodsStayOutOfTheWait';
      Run: ExceptionsOfSynchronizedMethodsStayOutOfTheWait),
    (Name: 'ACapacityOfZeroRefusesWhileTheWorkerIsBusy';
      Run: ACapacityOfZeroRefusesWhileTheWorkerIsBusy),
    (Name: 'ASnapshotTellsAll'; Run: ASnapshotTellsAll),
    (Name: 'OnlyAFailureThatNobodyReadIsReported'; Run: OnlyAFailureThatNobodyReadIsReported),
    (Name: 'ACancelCallbackRunsOnceWhileItIsKept'; Run: ACancelCallbackRunsOnceWhileItIsKept),
    (Name: 'RunUsesTheSharedExecutorWhichEndsWithTheProgram';
      Run: RunUsesTheSharedExecutorWhichEndsWithTheProgram),
    (Name: 'AWaitTakesEverySource'; Run: AWaitTakesEverySource),
    (Name: 'AWaitTakesAHandleOnWindowsOnly'; Run: AWaitTakesAHandleOnWindowsOnly),
    (Name: 'AGroupEndsItsTimersWorkAndTasks'; Run: AGroupEndsItsTimersWorkAndTasks),
    (Name: 'ADisassociatedCallbackIsNotWaitedFor'; Run: ADisassociatedCallbackIsNotWaitedFor),
    (Name: 'AStrandStaysSerialWhileATaskIsBlocked'; Run: AStrandStaysSerialWhileATaskIsBlocked),
    (Name: 'APromiseEndsItsTaskOnce'; Run: APromiseEndsItsTaskOnce),
    (Name: 'APlainMessageLoopGetsRepliesOnWindowsOnly';
      Run: APlainMessageLoopGetsRepliesOnWindowsOnly),
    (Name: 'FloatingPointExceptionsFireOnlyInTheProgram';
      Run: FloatingPointExceptionsFireOnlyInTheProgram),
    (Name: 'TextCrossesAsUtf8'; Run: TextCrossesAsUtf8));

begin
  Probe := TProbe.Create;
  RunNamedTest(Tests);
  Probe.Pool := nil;
  WakeMainThread := nil;
  Probe.Free;
end.
