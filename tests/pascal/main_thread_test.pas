{ Tests of how replies, TThread.Queue and TThread.Synchronize share the main thread. It is built on
  Free Pascal's unit Classes, and on a stand-in for Delphi's. }
program MainThreadTest;

uses
  {$IFDEF UNIX}cthreads,{$ENDIF} Classes, SysUtils, Spool, SpoolApi, Checks, Outside;

type
  TForm = class
    Pool: IExecutor;
    Go: IEvent;
    Group: ICleanupGroup;
    Timer: ITimer;
    Source: ICancelSource;
    Registration: ICancelRegistration;
    Awaited: ITask;
    Wakes, Calls, Replies, Stalls: Integer;
    Destroyed, ClosesGroup, Releasing: Boolean;
    Shown: string;
    Release: PRTLEvent;
    procedure Wake(Sender: TObject);
    procedure Show(Sender: TObject);
    procedure Count;
    procedure Throw;
    procedure ReleaseAll;
    procedure WaitForTheCaller;
    procedure ShowProgress;
    procedure SynchronizeRelease;
    procedure Nothing(const Token: ICancelToken);
    procedure Explode(const Token: ICancelToken);
    procedure QueueCount(const Token: ICancelToken);
    procedure QueueThrow(const Token: ICancelToken);
    procedure SynchronizeCount(const Token: ICancelToken);
    procedure SynchronizeOutsideOnGo(const Token: ICancelToken);
    procedure SynchronizeWaitOnGo(const Token: ICancelToken);
    procedure ReleaseInBody(const Token: ICancelToken);
    procedure CancelSource(const Token: ICancelToken);
    procedure Search(const Token: ICancelToken);
    procedure ReleaseInTick(const Ticking: ITimer);
    procedure EndTimer;
    procedure WaitForBlockedCaller;
    procedure BlockUntilStalled(const Token: ICancelToken);
    procedure StalledAndRelease(const Message: string);
    procedure HoldUntilStalled(const Ticking: ITimer);
    procedure Stalled(const Message: string);
    procedure Note(const Task: ITask);
    procedure WaitThenNote(const Task: ITask);
    procedure ShowModal(const Task: ITask);
    procedure Modal;
    procedure Poll(const Task: ITask);
    procedure Quit(const Task: ITask);
    procedure SynchronizeModal(const Token: ICancelToken);
    procedure SynchronizeModalInTick(const Ticking: ITimer);
    procedure CloseGroup(const Task: ITask);
    procedure ReleaseInReply(const Task: ITask);
    procedure OutlastThePool(const Token: ICancelToken);
  end;

  TJob = class(TInterfacedObject)
    Progressed: Boolean;
    procedure Body(const Token: ICancelToken);
    procedure Progress;
    procedure Done(const Task: ITask);
  end;

var
  Form: TForm;

function Wakes: Integer;
begin
  Result := InterlockedExchangeAdd(Form.Wakes, 0);
end;

{ These two run nothing meanwhile, as a main thread that is busy would not. }
procedure AwaitWakesAbove(Count: Integer);
begin
  while Wakes <= Count do
    ThreadSwitch;
end;

procedure AwaitEnd(const Task: ITask);
begin
  while Task.State < tsSucceeded do
    ThreadSwitch;
end;

procedure LoopUntil(var Counter: Integer; Count: Integer);
begin
  while Counter < Count do
    CheckSynchronize(100);
end;

function Replying(Reply: TTaskReply): TTaskOptions;
begin
  Result := Default(TTaskOptions);
  Result.Reply := Reply;
end;

function InGroup: TTaskOptions;
begin
  Result := Default(TTaskOptions);
  Result.Group := Form.Group;
end;

procedure TForm.Wake(Sender: TObject);
begin
  InterlockedIncrement(Wakes);
end;

procedure TForm.Show(Sender: TObject);
begin
  Expect(GetCurrentThreadId = MainThreadID, 'it is shown on the main thread');
  Shown := string(Exception(ExceptObject).Message);
  Count;
end;

procedure TForm.Count;
begin
  Inc(Calls);
end;

procedure TForm.Throw;
begin
  raise EConvertError.Create('thrown');
end;

procedure TForm.ReleaseAll;
begin
  if Registration <> nil then
    Registration.Unregister;
  Timer := nil;
  Group := nil;
  Releasing := True;
  Pool := nil;
  Count;
end;

procedure TForm.WaitForTheCaller;
begin
  Awaited.Wait;
end;

procedure TForm.ShowProgress;
begin
  Expect(not Destroyed, 'no method runs on a destroyed form');
  Count;
end;

procedure TForm.SynchronizeRelease;
begin
  TThread.Synchronize(nil, ReleaseAll);
end;

procedure TForm.Nothing(const Token: ICancelToken);
begin
end;

procedure TForm.Explode(const Token: ICancelToken);
begin
  Throw;
end;

procedure TForm.QueueCount(const Token: ICancelToken);
begin
  TThread.Queue(nil, Count);
end;

procedure TForm.QueueThrow(const Token: ICancelToken);
begin
  TThread.Queue(nil, Throw);
end;

procedure TForm.SynchronizeCount(const Token: ICancelToken);
begin
  TThread.Synchronize(nil, Count);
end;

procedure TForm.SynchronizeOutsideOnGo(const Token: ICancelToken);
begin
  Go.Wait;
  SynchronizeOutside(Count);
end;

procedure TForm.SynchronizeWaitOnGo(const Token: ICancelToken);
begin
  Go.Wait;
  TThread.Synchronize(nil, WaitForTheCaller);
end;

procedure TForm.ReleaseInBody(const Token: ICancelToken);
begin
  SynchronizeRelease;
end;

procedure TForm.CancelSource(const Token: ICancelToken);
begin
  Source.Cancel;
end;

procedure TForm.Search(const Token: ICancelToken);
begin
  repeat
    Expect(not Destroyed, 'no body runs on a destroyed form');
    Token.RaiseIfCancelled;
    TThread.Queue(nil, ShowProgress);
    TThread.Synchronize(nil, ShowProgress);
    SynchronizeOutside(ShowProgress);
    Token.Wait(1);
  until False;
end;

procedure TForm.ReleaseInTick(const Ticking: ITimer);
begin
  SynchronizeRelease;
end;

procedure TForm.EndTimer;
begin
  if ClosesGroup then
    Group.CloseMembers(pdCancel);
  Timer := nil;
  Count;
end;

procedure TForm.WaitForBlockedCaller;
begin
  case Calls of
    0: Awaited.Get;
    1: Pool.WaitIdle;
  else
    Group.CloseMembers(pdRun);
  end;
  Count;
end;

procedure TForm.BlockUntilStalled(const Token: ICancelToken);
begin
  TThread.Queue(nil, WaitForBlockedCaller);
  RTLEventWaitFor(Release);
end;

procedure TForm.StalledAndRelease(const Message: string);
begin
  Stalled(Message);
  RTLEventSetEvent(Release);
end;

procedure TForm.HoldUntilStalled(const Ticking: ITimer);
begin
  TThread.Queue(nil, EndTimer);
  while InterlockedExchangeAdd(Stalls, 0) = 0 do
    ThreadSwitch;
end;

procedure TForm.Stalled(const Message: string);
begin
  Shown := Message;
  InterlockedIncrement(Stalls);
end;

procedure TForm.Note(const Task: ITask);
begin
  Inc(Replies);
end;

procedure TForm.WaitThenNote(const Task: ITask);
begin
  Go.SetEvent;
  Awaited.Get;
  Note(Task);
end;

procedure TForm.ShowModal(const Task: ITask);
begin
  LoopUntil(Replies, 1);
  Note(Task);
end;

procedure TForm.Poll(const Task: ITask);
var
  Options: TTaskOptions;
begin
  Options := InGroup;
  Options.Reply := Poll;
  Pool.Submit(Nothing, Options);
end;

{ What Halt does first. A real one would leave the stack's references to the heap tracer. }
procedure TForm.Quit(const Task: ITask);
begin
  TProcedure(ExitProc)();
  Expect(Awaited.State = tsCancelled, 'the other task has ended');
  Note(Task);
end;

procedure TForm.Modal;
begin
  Pool.Submit(Nothing, Replying(CloseGroup));
  LoopUntil(Replies, 1);
end;

procedure TForm.SynchronizeModal(const Token: ICancelToken);
begin
  TThread.Synchronize(nil, Modal);
  Count;
end;

procedure TForm.SynchronizeModalInTick(const Ticking: ITimer);
begin
  SynchronizeModal(nil);
end;

procedure TForm.CloseGroup(const Task: ITask);
begin
  Group.CloseMembers(pdCancel);
  Note(Task);
end;

procedure TForm.ReleaseInReply(const Task: ITask);
begin
  ReleaseAll;
end;

procedure TForm.OutlastThePool(const Token: ICancelToken);
begin
  Go.SetEvent;
  while not Releasing do
    ThreadSwitch;
  TThread.Synchronize(nil, Count);
  Expect(Calls = 1, 'the release has not returned');
end;

procedure TJob.Body(const Token: ICancelToken);
begin
  TThread.Queue(nil, Progress);
end;

procedure TJob.Progress;
begin
  Progressed := True;
end;

procedure TJob.Done(const Task: ITask);
begin
  Expect(Progressed, 'the queued method has run');
  Inc(Form.Replies);
end;

type
  TEnding = (enQueued, enSynchronize, enFinally);

function StartJob(Ending: TEnding): ITask;
var
  Job: TJob;
  Options: TTaskOptions;
begin
  Job := TJob.Create;
  Options := Default(TTaskOptions);
  Options.KeepAlive := Job;
  if Ending <> enFinally then
    Options.Reply := Job.Done;
  if Ending = enSynchronize then
    Options.Dispatch := dpSynchronize;
  Result := Form.Pool.Submit(Job.Body, Options);
  if Ending = enFinally then
    Result.AndFinally(Job.Done, Options);
end;

procedure QueuedMethodsRunBeforeTheirTasksReply;
const
  Jobs = 200;
var
  Ending: TEnding;
  InLoop: Boolean;
  Index: Integer;
begin
  for Ending := Low(TEnding) to High(TEnding) do
    for InLoop := False to True do
    begin
      Form.Replies := 0;
      { The second ends while the first one's reply has been announced, and not yet run. }
      AwaitEnd(StartJob(Ending));
      AwaitEnd(StartJob(Ending));
      for Index := 3 to Jobs do
        StartJob(Ending);
      if InLoop then
        LoopUntil(Form.Replies, Jobs);
      Form.Pool.WaitIdle;
      Expect(Form.Replies = Jobs, 'every reply has run');
    end;
end;

procedure AWaitForManyTasksLeavesNoQueuedMethod;
begin
  AwaitEnd(Form.Pool.Submit(Form.QueueCount));
  Form.Pool.WaitIdle;
  Expect(Form.Calls = 1, 'after WaitIdle');
  Form.Group := NewCleanupGroup;
  AwaitEnd(Form.Pool.Submit(Form.QueueCount, InGroup));
  Form.Group.CloseMembers;
  Expect(Form.Calls = 2, 'after CloseMembers');
end;

procedure ShutDownPool(const Token: ICancelToken; Tag: NativeInt);
begin
  Form.Pool.Shutdown;
end;

{ Its workers have gone by then, so the release has nothing to wait for. }
procedure ReleasingAnExecutorLeavesNoQueuedMethod;
begin
  AwaitEnd(Form.Pool.Submit(Form.QueueCount));
  AwaitEnd(Run(ShutDownPool));
  Form.Pool := nil;
  Expect(Form.Calls = 1, 'it has run');
end;

procedure StartTimerThatIsReleasedOutside;
var
  Options: TExecutorOptions;
  InItsGroup: TCallbackOptions;
begin
  Options := Default(TExecutorOptions);
  Options.StallAfter := 10;
  Form.Pool := NewExecutor(Options);
  Form.Group := NewCleanupGroup;
  InItsGroup := Default(TCallbackOptions);
  InItsGroup.Group := Form.Group;
  Form.Timer := NewTimer(Form.Pool, Form.HoldUntilStalled, InItsGroup);
  Form.Timer.Arm(0);
end;

{ The run-time library's own Synchronize would never return, so the callback stands in for it. }
procedure AMethodThatIsSynchronizedOutsideAndEndsItsCallerIsReported;
var
  ByGroup: Boolean;
begin
  OnStall := Form.Stalled;
  for ByGroup := False to True do
  begin
    Form.Calls := 0;
    Form.Stalls := 0;
    Form.Shown := '';
    Form.ClosesGroup := ByGroup;
    StartTimerThatIsReleasedOutside;
    LoopUntil(Form.Calls, 1);
    Expect(Pos('has not returned', Form.Shown) > 0, 'it names the callback, not: ' + Form.Shown);
  end;
end;

procedure StartTaskThatIsAwaitedOutside;
var
  Options: TExecutorOptions;
  InItsGroup: TTaskOptions;
begin
  Options := Default(TExecutorOptions);
  Options.StallAfter := 10;
  Form.Pool := NewExecutor(Options);
  Form.Group := NewCleanupGroup;
  InItsGroup := Default(TTaskOptions);
  InItsGroup.Group := Form.Group;
  Form.Awaited := Form.Pool.Submit(Form.BlockUntilStalled, InItsGroup);
end;

{ The body blocks as the run-time library's own Synchronize does. }
procedure AMethodThatIsSynchronizedOutsideAndWaitsForItsCallerIsReported;
var
  Way: Integer;
begin
  OnStall := Form.StalledAndRelease;
  Form.Release := RTLEventCreate;
  for Way := 1 to 3 do
  begin
    Form.Shown := '';
    StartTaskThatIsAwaitedOutside;
    LoopUntil(Form.Calls, Way);
    Expect(Pos('Synchronize', Form.Shown) > 0, 'it names the cause, not: ' + Form.Shown);
  end;
  RTLEventDestroy(Form.Release);
end;

{ The method is queued after the reply is announced, before each of the checks that deliver it. }
procedure AReplyMayWaitForAMethodThatIsQueuedBehindIt;
var
  Checks, Check, Seen: Integer;
begin
  for Checks := 0 to 2 do
  begin
    Form.Replies := 0;
    Form.Go.ResetEvent;
    Form.Awaited := Form.Pool.Submit(Form.SynchronizeOutsideOnGo);
    Seen := Wakes;
    Form.Pool.Submit(Form.Nothing, Replying(Form.WaitThenNote));
    AwaitWakesAbove(Seen);
    for Check := 1 to Checks do
    begin
      Seen := Wakes;
      if CheckSynchronize and (Form.Replies = 0) then
        AwaitWakesAbove(Seen);
    end;
    Seen := Wakes;
    Form.Go.SetEvent;
    if Form.Replies = 0 then
      AwaitWakesAbove(Seen);
    LoopUntil(Form.Replies, 1);
  end;
  Expect(Form.Calls = 3, 'each method has run once');
end;

procedure AModalDialogInAReplyGetsTheOthers;
var
  InWait: Boolean;
begin
  for InWait := False to True do
  begin
    Form.Replies := 0;
    AwaitEnd(Form.Pool.Submit(Form.Nothing, Replying(Form.ShowModal)));
    AwaitEnd(Form.Pool.Submit(Form.Nothing, Replying(Form.Note)));
    if InWait then
      Form.Pool.WaitIdle;
    LoopUntil(Form.Replies, 2);
  end;
end;

procedure RepliesGoOnAfterAQueuedMethodRaises;
var
  Seen: Integer;
begin
  AwaitEnd(Form.Pool.Submit(Form.QueueThrow));
  Seen := Wakes;
  Form.Pool.Submit(Form.Nothing, Replying(Form.Note));
  AwaitWakesAbove(Seen);
  try
    CheckSynchronize;
    Expect(False, 'it raises');
  except
    on EConvertError do
      LoopUntil(Form.Replies, 1);
  end;
end;

{ Each is a routine of its own, so that no temporary keeps what it makes. }
procedure StartTimer;
begin
  Form.Timer := NewTimer(Form.Pool, Form.ReleaseInTick);
  Form.Timer.Arm(0);
end;

procedure StartGroup;
begin
  Form.Group := NewCleanupGroup;
  Form.Pool.Submit(Form.ReleaseInBody, InGroup);
end;

procedure ASynchronizedMethodMayReleaseItsTimer;
var
  Pool: IExecutor;
begin
  Pool := Form.Pool;
  StartTimer;
  LoopUntil(Form.Calls, 1);
end;

procedure ASynchronizedMethodMayReleaseItsExecutor;
var
  Task: ITask;
begin
  Task := Form.Pool.Submit(Form.ReleaseInBody);
  LoopUntil(Form.Calls, 1);
  Task.Get;
end;

procedure ReleasingAnExecutorInItsOwnWorkWaitsForTheRest;
var
  InReply: Boolean;
  Other: ITask;
  procedure Start;
  begin
    Form.Pool := NewExecutor(2);
    Form.Releasing := False;
    Form.Go.ResetEvent;
    Other := Form.Pool.Submit(Form.OutlastThePool);
    Form.Go.Wait;
    if InReply then
      Form.Pool.Submit(Form.Nothing, Replying(Form.ReleaseInReply))
    else
      Form.Pool.Submit(Form.ReleaseInBody);
  end;
begin
  for InReply := False to True do
  begin
    Form.Calls := 0;
    Start;
    LoopUntil(Form.Calls, 2);
    Other.Get;
  end;
end;

procedure AMemberStopsIfItsGroupIsClosedUnderItsSynchronize;
var
  InItsGroup: TCallbackOptions;
  Task: ITask;
begin
  Form.Group := NewCleanupGroup;
  Task := Form.Pool.Submit(Form.SynchronizeModal, InGroup);
  LoopUntil(Form.Replies, 1);
  Task.Wait;
  Expect((Task.State = tsCancelled) and (Form.Calls = 0), 'the body has stopped');

  Form.Replies := 0;
  InItsGroup := Default(TCallbackOptions);
  InItsGroup.Group := Form.Group;
  Form.Timer := NewTimer(Form.Pool, Form.SynchronizeModalInTick, InItsGroup);
  Form.Timer.Arm(0);
  LoopUntil(Form.Replies, 1);
  Form.Pool.WaitIdle;
  Expect(Form.Calls = 0, 'the callback has stopped');
end;

procedure ASynchronizedMethodMayReleaseItsGroup;
var
  Pool: IExecutor;
begin
  Pool := Form.Pool;
  StartGroup;
  LoopUntil(Form.Calls, 1);
end;

procedure StartMemberBehindTheCloser;
begin
  AwaitWakesAbove(0);
  Form.Pool.Submit(Form.SynchronizeCount, InGroup);
  AwaitWakesAbove(1);
end;

procedure ReleasingAGroupThereStillWaitsForItsOtherMembers;
var
  Pool: IExecutor;
begin
  Pool := Form.Pool;
  StartGroup;
  StartMemberBehindTheCloser;
  CheckSynchronize;
  Expect(Form.Calls = 2, 'both methods have run');
end;

procedure ASynchronizedMethodMayUnregisterItsCaller;
var
  Pool: IExecutor;
begin
  Pool := Form.Pool;
  Form.Source := NewCancelSource;
  Form.Registration := Form.Source.Token.OnCancel(Form.SynchronizeRelease);
  Pool.Submit(Form.CancelSource).Get;
  Expect(Form.Calls = 1, 'it has run');
end;

procedure ASynchronizedMethodThatWaitsForItsCallerRaises;
var
  Message: string;
begin
  Form.Awaited := Form.Pool.Submit(Form.SynchronizeWaitOnGo);
  Form.Go.SetEvent;
  while Form.Awaited.State < tsSucceeded do
    CheckSynchronize(1);
  Expect(StatusOf(Form.Awaited, Message) = SPOOL_DEADLOCK, 'a deadlock, not: ' + Message);
end;

procedure RunAndForget;
begin
  Run(Form.Explode);
end;

procedure AWindowedProgramIsShownAFailureThatNobodyRead;
begin
  ApplicationHandleException := Form.Show;
  RunAndForget;
  LoopUntil(Form.Calls, 1);
  Expect(Pos('EConvertError: thrown', Form.Shown) > 0, 'its words, not: ' + Form.Shown);
end;

procedure DestroyForms;
begin
  Form.Destroyed := True;
  Expect((Form.Awaited.State = tsCancelled) and (Form.Replies = 0), 'it has ended, with no reply');
  Run(Form.Nothing).Get;
end;

{ In the order of the VCL, when FormCreate starts the search. }
procedure TheSharedExecutorEndsBeforeTheFormsDo;
begin
  Form.Awaited := Run(Form.Search, Form.Note);
  AddExitProc(DestroyForms);
  LoopUntil(Form.Calls, 3);
  CallTerminateProcs;
end;

procedure TheSharedExecutorEndsBeforeAnEarlierExitProcedure;
begin
  AddExitProc(DestroyForms);
  Form.Awaited := Run(Form.Search, Form.Note);
  LoopUntil(Form.Calls, 3);
end;

procedure TheSharedExecutorEndsEvenInsideItsOwnReply;
begin
  Form.Awaited := Run(Form.Search);
  LoopUntil(Form.Calls, 3);
  Run(Form.Nothing, Form.Quit);
  LoopUntil(Form.Replies, 1);
end;

procedure ACancellingCloseEndsAPollingLoopQuietly;
begin
  ApplicationHandleException := Form.Show;
  Form.Group := NewCleanupGroup;
  Form.Poll(nil);
  Form.Group.CloseMembers(pdCancel);
  Expect(Form.Shown = '', 'nothing is shown, not: ' + Form.Shown);
end;

procedure FreeForm;
begin
  Form.Pool := nil;
  WakeMainThread := nil;
  FreeAndNil(Form);
end;

const
  Tests: array[1..21] of TTest = (
    (Name: 'TheSharedExecutorEndsEvenInsideItsOwnReply';
      Run: TheSharedExecutorEndsEvenInsideItsOwnReply),
    (Name: 'ACancellingCloseEndsAPollingLoopQuietly'; Run: ACancellingCloseEndsAPollingLoopQuietly),
    (Name: 'ReleasingAnExecutorInItsOwnWorkWaitsForTheRest';
      Run: ReleasingAnExecutorInItsOwnWorkWaitsForTheRest),
    (Name: 'AMemberStopsIfItsGroupIsClosedUnderItsSynchronize';
      Run: AMemberStopsIfItsGroupIsClosedUnderItsSynchronize),
    (Name: 'ReleasingAnExecutorLeavesNoQueuedMethod'; Run: ReleasingAnExecutorLeavesNoQueuedMethod),
    (Name: 'AMethodThatIsSynchronizedOutsideAndEndsItsCallerIsReported';
      Run: AMethodThatIsSynchronizedOutsideAndEndsItsCallerIsReported),
    (Name: 'QueuedMethodsRunBeforeTheirTasksReply'; Run: QueuedMethodsRunBeforeTheirTasksReply),
    (Name: 'AWaitForManyTasksLeavesNoQueuedMethod'; Run: AWaitForManyTasksLeavesNoQueuedMethod),
    (Name: 'AReplyMayWaitForAMethodThatIsQueuedBehindIt';
      Run: AReplyMayWaitForAMethodThatIsQueuedBehindIt),
    (Name: 'AMethodThatIsSynchronizedOutsideAndWaitsForItsCallerIsReported';
      Run: AMethodThatIsSynchronizedOutsideAndWaitsForItsCallerIsReported),
    (Name: 'AModalDialogInAReplyGetsTheOthers'; Run: AModalDialogInAReplyGetsTheOthers),
    (Name: 'RepliesGoOnAfterAQueuedMethodRaises'; Run: RepliesGoOnAfterAQueuedMethodRaises),
    (Name: 'ASynchronizedMethodMayReleaseItsTimer'; Run: ASynchronizedMethodMayReleaseItsTimer),
    (Name: 'ASynchronizedMethodMayReleaseItsExecutor';
      Run: ASynchronizedMethodMayReleaseItsExecutor),
    (Name: 'ASynchronizedMethodMayReleaseItsGroup'; Run: ASynchronizedMethodMayReleaseItsGroup),
    (Name: 'ReleasingAGroupThereStillWaitsForItsOtherMembers';
      Run: ReleasingAGroupThereStillWaitsForItsOtherMembers),
    (Name: 'ASynchronizedMethodMayUnregisterItsCaller';
      Run: ASynchronizedMethodMayUnregisterItsCaller),
    (Name: 'ASynchronizedMethodThatWaitsForItsCallerRaises';
      Run: ASynchronizedMethodThatWaitsForItsCallerRaises),
    (Name: 'AWindowedProgramIsShownAFailureThatNobodyRead';
      Run: AWindowedProgramIsShownAFailureThatNobodyRead),
    (Name: 'TheSharedExecutorEndsBeforeTheFormsDo'; Run: TheSharedExecutorEndsBeforeTheFormsDo),
    (Name: 'TheSharedExecutorEndsBeforeAnEarlierExitProcedure';
      Run: TheSharedExecutorEndsBeforeAnEarlierExitProcedure));

procedure CreateForm;
begin
  Form := TForm.Create;
  Form.Pool := NewExecutor(4);
  Form.Go := NewEvent;
  WakeMainThread := Form.Wake;
  AddExitProc(FreeForm);
end;

begin
  CreateForm;
  RunNamedTest(Tests);
end.
