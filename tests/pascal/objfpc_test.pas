{ Tests of the Pascal units, from a program in Free Pascal's own dialect. }
program ObjfpcTest;

{$mode objfpc}{$H+}

uses
  {$ifdef UNIX}cthreads,{$endif} Classes, SysUtils, Spool, SpoolApi, SpoolFutures, Checks;

type
  TProbe = class
    Gate: ICancelSource;
    Bodies, Replies, OffMain, Wakes, Handled: Integer;
    Seen: ITask;
    procedure Count(const Token: ICancelToken);
    procedure AwaitCancel(const Token: ICancelToken);
    procedure Explode(const Token: ICancelToken);
    function Six(const Token: ICancelToken): Integer;
    function TimesSeven(const Value: Integer; const Token: ICancelToken): Int64;
    procedure Note(const Task: ITask);
    procedure NoteAndExplode(const Task: ITask);
    procedure NoteAndShowModal(const Task: ITask);
    procedure Forget(const Task: ITask);
    procedure SubmitAndSee(const Pool: IExecutor);
    procedure Wake(Sender: TObject);
    procedure Handle(Sender: TObject);
    function Replying(How: TDispatch): TTaskOptions;
  end;

  TCanceller = class(TThread)
    procedure Execute; override;
  end;

  TSynchronizer = class(TThread)
    procedure Execute; override;
    procedure Count;
  end;

var
  Probe: TProbe;

procedure TProbe.Count(const Token: ICancelToken);
begin
  InterlockedIncrement(Bodies);
end;

procedure TProbe.AwaitCancel(const Token: ICancelToken);
begin
  Gate.Cancel;
  Token.Wait;
  Token.RaiseIfCancelled;
end;

procedure TProbe.Explode(const Token: ICancelToken);
begin
  raise EConvertError.Create('not a number');
end;

function TProbe.Six(const Token: ICancelToken): Integer;
begin
  Result := 6;
end;

function TProbe.TimesSeven(const Value: Integer; const Token: ICancelToken): Int64;
begin
  Result := 7 * Value;
end;

procedure TProbe.Note(const Task: ITask);
begin
  Inc(Replies);
  Inc(OffMain, Ord(GetCurrentThreadId <> MainThreadID));
  Seen := Task;
end;

procedure TProbe.NoteAndExplode(const Task: ITask);
begin
  Note(Task);
  raise Exception.Create('from a reply');
end;

{ Runs the main loop, as a modal dialog does. The limit only turns a hang into a failure. }
procedure LoopUntilReplies(Count: Integer);
var
  Limit: QWord;
begin
  Limit := GetTickCount64 + 60000;
  while (Probe.Replies < Count) and (GetTickCount64 < Limit) do
    CheckSynchronize(100);
  Expect(Probe.Replies = Count, 'the loop delivers the replies');
end;

procedure TProbe.NoteAndShowModal(const Task: ITask);
begin
  Note(Task);
  LoopUntilReplies(2);
end;

procedure TProbe.Forget(const Task: ITask);
begin
  Seen := nil;
end;

{ In a routine of its own, so that no temporary keeps the task. }
procedure TProbe.SubmitAndSee(const Pool: IExecutor);
begin
  Seen := Pool.Submit(@Count);
end;

procedure TCanceller.Execute;
begin
  Probe.Seen.Cancel;
end;

procedure TSynchronizer.Execute;
begin
  Synchronize(@Count);
  Synchronize(Self, @Count);
  TThread.Synchronize(nil, @Count);
end;

procedure TSynchronizer.Count;
begin
  Inc(Probe.Replies, Ord(GetCurrentThreadId = MainThreadID));
end;

procedure TProbe.Wake(Sender: TObject);
begin
  InterlockedIncrement(Wakes);
end;

procedure TProbe.Handle(Sender: TObject);
begin
  Inc(Handled, Ord(Exception(ExceptObject).Message = 'from a reply'));
end;

function TProbe.Replying(How: TDispatch): TTaskOptions;
begin
  Result := Default(TTaskOptions);
  Result.Reply := @Note;
  Result.Dispatch := How;
end;

procedure RepliesArriveThroughCheckSynchronize;
var
  Pool: IExecutor;
  Task: ITask;
  Options: TTaskOptions;
begin
  WakeMainThread := @Probe.Wake;  { As Lazarus does. }
  Pool := NewExecutor(1);
  Options := Probe.Replying(dpQueued);
  Options.Tag := 7;
  Task := Pool.Submit(@Probe.Count, Options);
  Expect(Task.Wait and (Probe.Replies = 0), 'a plain wait runs no queued reply');
  LoopUntilReplies(1);
  Pool.Shutdown;
  Expect((Probe.Seen = Task) and (Task.Tag = 7), 'the reply gets the submitter''s ITask');
  Expect((Probe.OffMain = 0) and (Probe.Wakes > 0), 'the main thread is woken, and runs it');
  WakeMainThread := nil;
end;

procedure RepliesArriveUnderAModalDialog;
var
  Pool: IExecutor;
  Options: TTaskOptions;
begin
  Pool := NewExecutor(1);
  Options := Default(TTaskOptions);
  Options.Reply := @Probe.NoteAndShowModal;
  Pool.Submit(@Probe.Count, Options);
  Pool.Submit(@Probe.Count, Probe.Replying(dpQueued));
  Pool.Submit(@Probe.Count).Wait;
  LoopUntilReplies(2);
end;

procedure AReplySurvivesItsCancellingThread;
var
  Pool: IExecutor;
  Busy: ITask;
  Canceller: TThread;
begin
  Pool := NewExecutor(1);
  Busy := Pool.Submit(@Probe.AwaitCancel);
  Probe.Gate.Token.Wait;
  Probe.Seen := Pool.Submit(@Probe.Count, Probe.Replying(dpQueued));
  Canceller := TCanceller.Create(False);
  while not Canceller.Finished do  { WaitFor would call CheckSynchronize. }
    ThreadSwitch;
  Canceller.Free;
  LoopUntilReplies(1);
  Busy.Cancel;
end;

procedure WaitsRunSynchronizedReplies;
var
  Pool: IExecutor;
  Last: ITask;
  Options: TTaskOptions;
  Index: Integer;
begin
  Pool := NewExecutor(2, 4);
  Options := Probe.Replying(dpSynchronize);
  Options.WaitForRoom := True;
  for Index := 1 to 100 do
    Last := Pool.Submit(@Probe.Count, Options);
  Last.Get;
  Expect(Pool.WaitIdle, 'idle');
  Expect((Probe.Bodies = 100) and (Probe.Replies = 100) and (Probe.OffMain = 0), 'all ran, once');
  Expect(Pool.Stats.succeeded = 100, 'the stats agree');
end;

procedure AReplyMayReleaseTheAwaitedTask;
var
  Pool: IExecutor;
  Options: TTaskOptions;
begin
  Pool := NewExecutor(1);
  Options := Probe.Replying(dpSynchronize);
  Options.Reply := @Probe.Forget;
  Pool.Submit(@Probe.Count, Options);
  Probe.SubmitAndSee(Pool);
  Probe.Seen.Get;
  Expect((Probe.Seen = nil) and (Probe.Bodies = 2), 'the task was released, and has run');
end;

procedure CancellationCarriesItsReason;
var
  Pool: IExecutor;
  Parent: ICancelSource;
  Task: ITask;
  Options: TTaskOptions;
  Reason: TCancelReason;
  Message: string;
begin
  Pool := NewExecutor(1);
  Parent := NewCancelSource;
  Options := Default(TTaskOptions);
  Options.Token := NewCancelSource([Parent.Token]).Token;
  Task := Pool.Submit(@Probe.AwaitCancel, Options);
  Probe.Gate.Token.Wait;
  Expect(not Task.GetCancellation(Reason, Message), 'not cancelled yet');
  Expect(Parent.Cancel(crSuperseded, 'a newer search') and not Parent.Cancel, 'the first wins');
  Expect((StatusOf(Task, Message) = SPOOL_CANCELLED) and (Task.State = tsCancelled), 'cancelled');
  Expect(Task.GetCancellation(Reason, Message), 'a cancellation');
  Expect((Reason = crSuperseded) and (Message = 'a newer search'), 'the canceller''s words');
end;

procedure ExceptionsStayOutOfTheLibrary;
var
  Pool: IExecutor;
  Options: TTaskOptions;
  Message: string;
begin
  ApplicationHandleException := @Probe.Handle;
  Pool := NewExecutor(1);
  Options := Default(TTaskOptions);
  Options.Reply := @Probe.NoteAndExplode;
  Expect(StatusOf(Pool.Submit(@Probe.Explode, Options), Message) = SPOOL_FAILED, 'it failed');
  Expect(Message = 'EConvertError: not a number', 'the body''s words, not: ' + Message);
  Pool.WaitIdle;
  Expect(Probe.Handled = 1, 'the application hears of the reply''s exception');
end;

procedure RefusedAndSkippedRepliesNeverRun;
var
  Pool: IExecutor;
  Owner: ICancelSource;
  Options: TTaskOptions;
  Refusal: TSpoolStatus = SPOOL_OK;
begin
  Pool := NewExecutor(1);
  Owner := NewCancelSource;
  Options := Probe.Replying(dpQueued);
  Options.ReplyUntil := Owner.Token;
  Pool.Submit(@Probe.Count, Options).Wait;
  Owner.Cancel;
  Pool.Shutdown;
  try
    Pool.Submit(@Probe.Count, Probe.Replying(dpQueued));
  except
    on E: ESpoolError do
      Refusal := E.Status;
  end;
  CheckSynchronize;
  Expect((Refusal = SPOOL_CLOSED) and (Probe.Bodies = 1) and (Probe.Replies = 0), 'no reply');
end;

procedure AThreadOfTheProgramSynchronizesAsEver;
begin
  with TSynchronizer.Create(False) do
  begin
    LoopUntilReplies(3);
    Free;
  end;
end;

procedure AFutureGivesItsValue;
var
  Six: specialize IFuture<Integer>;
  Answer: specialize IFuture<Int64>;
begin
  Six := specialize TFuture<Integer>.Run(@Probe.Six);
  Answer := specialize TFuture<Integer, Int64>.AndThen(Six, @Probe.TimesSeven);
  Expect(Answer.Value = 42, 'the value');
end;

const
  Tests: array[1..10] of TTest = (
    (Name: 'AThreadOfTheProgramSynchronizesAsEver'; Run: @AThreadOfTheProgramSynchronizesAsEver),
    (Name: 'AFutureGivesItsValue'; Run: @AFutureGivesItsValue),
    (Name: 'RepliesArriveThroughCheckSynchronize'; Run: @RepliesArriveThroughCheckSynchronize),
    (Name: 'RepliesArriveUnderAModalDialog'; Run: @RepliesArriveUnderAModalDialog),
    (Name: 'AReplySurvivesItsCancellingThread'; Run: @AReplySurvivesItsCancellingThread),
    (Name: 'AReplyMayReleaseTheAwaitedTask'; Run: @AReplyMayReleaseTheAwaitedTask),
    (Name: 'WaitsRunSynchronizedReplies'; Run: @WaitsRunSynchronizedReplies),
    (Name: 'CancellationCarriesItsReason'; Run: @CancellationCarriesItsReason),
    (Name: 'ExceptionsStayOutOfTheLibrary'; Run: @ExceptionsStayOutOfTheLibrary),
    (Name: 'RefusedAndSkippedRepliesNeverRun'; Run: @RefusedAndSkippedRepliesNeverRun));

begin
  Probe := TProbe.Create;
  Probe.Gate := NewCancelSource;
  RunNamedTest(Tests);
  Probe.Free;
end.
