{ Tests of what tasks take and give: futures, exceptions, plain procedures and times. }
program ResultsTest;

uses
  {$IFDEF UNIX}cthreads,{$ENDIF} Classes, SysUtils, Spool, SpoolApi, SpoolFutures, Checks;

type
  EMine = class(Exception)
    Line: Integer;
  end;

  TProbe = class
    Pool: IExecutor;
    Stuck: ITask;
    Calls: Integer;
    Log: string;
    function Count(const Token: ICancelToken): Integer;
    function FailToCount(const Token: ICancelToken): Integer;
    function CountUntilCancelled(const Token: ICancelToken): Integer;
    function Spell(const Value: Integer; const Token: ICancelToken): string;
    procedure Show(const Value: string);
    procedure Bump;
    procedure Explode(const Token: ICancelToken);
    procedure GiveUp(const Token: ICancelToken);
    procedure NoteTag(const Task: ITask);
    procedure Unobserved(Status: TSpoolStatus; const Message: string);
    procedure Stalled(const Message: string);
  end;

  TOwner = class(TInterfacedObject)
    Future: IFuture<Integer>;
    destructor Destroy; override;
  end;

var
  Probe: TProbe;

destructor TOwner.Destroy;
begin
  Probe.Log := 'freed';
  inherited;
end;

function TProbe.Count(const Token: ICancelToken): Integer;
begin
  Result := InterlockedIncrement(Calls);
end;

function TProbe.FailToCount(const Token: ICancelToken): Integer;
begin
  Result := 0;
  Explode(Token);
end;

function TProbe.CountUntilCancelled(const Token: ICancelToken): Integer;
begin
  Result := 0;
  Token.Wait;
  Token.RaiseIfCancelled;
end;

function TProbe.Spell(const Value: Integer; const Token: ICancelToken): string;
begin
  Result := '#' + string(IntToStr(Value));
end;

procedure TProbe.Show(const Value: string);
begin
  Expect(GetCurrentThreadId = MainThreadID, 'on the main thread');
  Log := Log + Value;
end;

procedure TProbe.Bump;
begin
  Inc(Calls);
end;

procedure TProbe.Explode(const Token: ICancelToken);
var
  Error: EMine;
begin
  Error := EMine.Create('mine');
  Error.Line := 7;
  raise Error;
end;

procedure TProbe.GiveUp(const Token: ICancelToken);
begin
  Abort;
end;

procedure TProbe.NoteTag(const Task: ITask);
begin
  Show(string(IntToStr(Task.Tag)));
end;

procedure TProbe.Unobserved(Status: TSpoolStatus; const Message: string);
begin
  Log := Log + Message;
end;

procedure TProbe.Stalled(const Message: string);
begin
  Log := Message;
  Stuck.Cancel;
end;

procedure AddTag(const Token: ICancelToken; Tag: NativeInt);
begin
  InterlockedExchangeAdd(Probe.Calls, Integer(Tag));
end;

procedure AwaitCancel(const Token: ICancelToken; Tag: NativeInt);
begin
  Token.Wait;
end;

{ The Line of the EMine that Get raises, or -1. }
function LineOf(const Task: ITask): Integer;
begin
  Result := -1;
  try
    Task.Get;
  except
    on E: EMine do
      if string(E.Message) = 'mine' then
        Result := E.Line;
  end;
end;

procedure GetRaisesWhatTheBodyDid;
var
  Task: ITask;
begin
  Task := Probe.Pool.Submit(Probe.Explode);
  Expect(LineOf(Task) = 7, 'the very object');
  Expect(LineOf(Task) = 0, 'and then one of its class');
  Expect(Task.Snapshot.Error = 'EMine: mine', 'a snapshot names it');
  Task := Probe.Pool.Submit(Probe.GiveUp);
  Expect(Task.Wait and (Task.State = tsCancelled), 'Abort cancels');
end;

procedure AFutureGoesThroughThenToTheMainThread;
var
  Counted: IFuture<Integer>;
  Spelled: IFuture<string>;
begin
  Counted := TFuture<Integer>.Run(Probe.Count);
  Spelled := TFuture<Integer, string>.AndThen(Counted, Probe.Spell);
  Spelled.OnValue(Probe.Show).Get;
  Expect((Counted.Value = 1) and (Spelled.Value = '#1') and (Probe.Log = '#1'), 'each has its value');
end;

procedure AFailureSkipsWhatFollowsAndKeepsItsClass;
var
  Spelled: IFuture<string>;
begin
  Spelled := TFuture<Integer, string>.AndThen(TFuture<Integer>.Run(Probe.FailToCount), Probe.Spell);
  Expect((LineOf(Spelled.OnValue(Probe.Show)) = 7) and (Probe.Log = ''), 'it comes out at the end');
end;

procedure WhenAllGivesTheValuesInOrderOrTheFirstFailure;
var
  Futures: array[0..19] of IFuture<Integer>;
  Values: TArray<Integer>;
  Index: Integer;
begin
  for Index := 0 to High(Futures) do
    Futures[Index] := TFuture<Integer>.Submit(Probe.Pool, Probe.Count);
  Values := TFuture<Integer>.WhenAll(Futures).Value;
  Expect(Length(Values) = Length(Futures), 'one value for each');
  for Index := 0 to High(Futures) do
    Expect(Values[Index] = Futures[Index].Value, 'in order');
  Expect(WhenAll([]).Wait, 'none at all is done');

  Futures[0] := TFuture<Integer>.Run(Probe.CountUntilCancelled);
  Futures[1] := TFuture<Integer>.Run(Probe.FailToCount);
  Expect(LineOf(TFuture<Integer>.WhenAll(Futures).Task) = 7, 'the failure');
  Expect(Futures[0].Task.State = tsCancelled, 'the rest are cancelled');
end;

procedure AContinuationHonoursOrRefusesItsOptions;
var
  Owner: ICancelSource;
  Options: TTaskOptions;
  Source: ITask;
  Message: string;
begin
  Source := Probe.Pool.Submit(AddTag, 5);
  Owner := NewCancelSource;
  Options := Default(TTaskOptions);
  Options.ReplyUntil := Owner.Token;
  Source.AndFinally(Probe.NoteTag, Options).Get;
  Owner.Cancel;
  Expect(StatusOf(Source.AndFinally(Probe.NoteTag, Options), Message) = SPOOL_CANCELLED, 'skipped');
  Expect(Probe.Log = '5', 'only the first has run');
  try
    Source.AndThen(Probe.GiveUp, Options);
    Expect(False, 'AndThen refuses ReplyUntil');
  except
    on E: ESpoolError do
      Expect(E.Status = SPOOL_INVALID_ARGUMENT, 'an invalid argument');
  end;
end;

procedure APlainProcedureGetsItsTag;
var
  Options: TTaskOptions;
  Task: ITask;
begin
  Options := Default(TTaskOptions);
  Options.Tag := 1000;
  Probe.Pool.Submit(AddTag, 1);
  NewStrand(Probe.Pool).Submit(AddTag, 10);
  Run(AddTag, 100, Probe.NoteTag);
  Expect(Probe.Pool.TrySubmit(AddTag, Options, Task), 'accepted');
  Probe.Pool.WaitIdle;
  SharedExecutor.WaitIdle;
  Expect((Probe.Calls = 1111) and (Probe.Log = '100'), 'each tag has arrived');
end;

procedure AFullQueueHasAClassOfItsOwn;
var
  Options: TExecutorOptions;
  Pool: IExecutor;
begin
  Options := Default(TExecutorOptions);
  Options.Workers := 1;
  Options.QueueCapacity := SpoolZero;
  Options.MaxSpares := SpoolZero;
  Pool := NewExecutor(Options);
  Pool.Submit(AwaitCancel);
  try
    Pool.Submit(AwaitCancel);
    Expect(False, 'refused');
  except
    on E: ESpoolQueueFull do
      Pool.Shutdown(pdCancel);
  end;
end;

procedure ATimeOutMayBeATime;
const
  Slack = 1 / MinsPerDay;  { For the grain of Now, and the gap between reading two clocks. }
var
  Options: TTaskOptions;
  Task: ITask;
  Token: ICancelToken;
  Due: TDateTime;
begin
  Expect(not NewEvent.Wait(AtTime(Now - 1)) and not NewEvent.Wait(AtUtcTime(0)), 'the past');
  Token := NewCancelSource(AtTime(Now + Slack * 30)).Token;
  Expect(not Token.Wait(20) and (Token.CancelledAt = 0), 'half an hour has not passed');

  Due := Now + 30 / MSecsPerDay;
  Token := NewCancelSource(AtTime(Due)).Token;
  Expect(Token.Wait and (Now > Due - 2 / MSecsPerDay), 'not early');
  Expect(Abs(Token.CancelledAt - Due) < Slack, 'the token says when');

  Options := Default(TTaskOptions);
  Options.Timeout := AtTime(Due);
  Task := Probe.Pool.Submit(AwaitCancel, Options);
  Expect(Task.Wait and (Task.Snapshot.CancelReason = crTimeout), 'a task takes one too');
end;

procedure UnregisterWorksWhileTheCompilerHoldsAReference;
var
  Source: ICancelSource;
begin
  Source := NewCancelSource;
  Source.Token.OnCancel(Probe.Bump).Unregister;
  Source.Cancel;
  Expect(Probe.Calls = 0, 'it is not called');
end;

procedure RunAndForget;
begin
  Run(Probe.Explode);
end;

procedure TheSharedExecutorTellsOnUnobserved;
begin
  OnUnobserved := Probe.Unobserved;
  RunAndForget;
  SharedExecutor.WaitIdle;
  Expect(Probe.Log = 'EMine: mine', 'one report, not: ' + Probe.Log);
end;

procedure OnStallIsToldOfAShutdownThatIsStuck;
var
  Options: TExecutorOptions;
  Pool: IExecutor;
begin
  OnStall := Probe.Stalled;
  Options := Default(TExecutorOptions);
  Options.Name := 'stuck';
  Options.StallAfter := 10;
  Pool := NewExecutor(Options);
  Probe.Stuck := Pool.Submit(AwaitCancel);
  Pool.Shutdown;
  Expect(Pos('stuck', Probe.Log) > 0, 'it names the executor, not: ' + Probe.Log);
end;

procedure StartOwner;
var
  Owner: TOwner;
  Options: TTaskOptions;
begin
  Owner := TOwner.Create;
  Options := Default(TTaskOptions);
  Options.KeepAlive := Owner;
  Owner.Future := TFuture<Integer>.Submit(Probe.Pool, Probe.Count, Options);
end;

procedure AnOwnerThatHoldsItsFutureIsKeptOnlyUntilTheBodyIsDone;
begin
  StartOwner;
  Probe.Pool.WaitIdle;
  Expect((Probe.Calls = 1) and (Probe.Log = 'freed'), 'it has run, and is freed');
end;

const
  Tests: array[1..12] of TTest = (
    (Name: 'AnOwnerThatHoldsItsFutureIsKeptOnlyUntilTheBodyIsDone';
      Run: AnOwnerThatHoldsItsFutureIsKeptOnlyUntilTheBodyIsDone),
    (Name: 'OnStallIsToldOfAShutdownThatIsStuck'; Run: OnStallIsToldOfAShutdownThatIsStuck),
    (Name: 'GetRaisesWhatTheBodyDid'; Run: GetRaisesWhatTheBodyDid),
    (Name: 'AFutureGoesThroughThenToTheMainThread'; Run: AFutureGoesThroughThenToTheMainThread),
    (Name: 'AFailureSkipsWhatFollowsAndKeepsItsClass';
      Run: AFailureSkipsWhatFollowsAndKeepsItsClass),
    (Name: 'WhenAllGivesTheValuesInOrderOrTheFirstFailure';
      Run: WhenAllGivesTheValuesInOrderOrTheFirstFailure),
    (Name: 'AContinuationHonoursOrRefusesItsOptions'; Run: AContinuationHonoursOrRefusesItsOptions),
    (Name: 'APlainProcedureGetsItsTag'; Run: APlainProcedureGetsItsTag),
    (Name: 'AFullQueueHasAClassOfItsOwn'; Run: AFullQueueHasAClassOfItsOwn),
    (Name: 'ATimeOutMayBeATime'; Run: ATimeOutMayBeATime),
    (Name: 'UnregisterWorksWhileTheCompilerHoldsAReference';
      Run: UnregisterWorksWhileTheCompilerHoldsAReference),
    (Name: 'TheSharedExecutorTellsOnUnobserved'; Run: TheSharedExecutorTellsOnUnobserved));

begin
  Probe := TProbe.Create;
  Probe.Pool := NewExecutor(2);
  RunNamedTest(Tests);
  Probe.Free;
end.
