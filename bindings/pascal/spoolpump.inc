{ Part of the unit Spool: joins the main thread's two queues. CheckSynchronize delivers spool's
  replies, and spool's waits call CheckSynchronize. }

type
  TMainThreadPump = class
    { Freeing a TThread withdraws all that was queued from its thread, and a reply may become ready
      on any thread. So a worker of our own calls TThread.Queue. }
    FRelay: PSpoolExecutor;
    FQueueDelivery: PSpoolWork;
    FRequested: Integer;
    { Only the main thread uses these. The first two count calls that are nested. }
    FWaits, FChecks: Integer;
    FPostponed: Boolean;
    constructor Create;
    destructor Destroy; override;
    { From any thread. Requests merge until Deliver begins. }
    procedure Request;
    procedure Deliver;
    procedure BeginWait;
    procedure CheckInWait;
    procedure EndWait;
  end;

  { Stands in for the program's WakeMainThread while the main thread waits. Other threads read that
    variable with no lock, and its two halves cannot be written at once. So only its code is
    replaced, and Self in these methods is the program's own object. }
  TWakeHandler = class
    procedure WakeWait(Sender: TObject);
    procedure Ignore(Sender: TObject);
  end;

  TMessageLoop = class(TInterfacedObject, IMessageLoop)
    FHandle: PSpoolMessageLoop;
    destructor Destroy; override;
  end;

var
  Pump: TMainThreadPump;
  ProgramsWakeCode: Pointer;

threadvar
  OnRelayThread, InWakeHandler: Boolean;

procedure TWakeHandler.WakeWait(Sender: TObject);
var
  Programs: TNotifyEvent;
begin
  { A handler that was set during a wait may call the one that it found there. }
  if InWakeHandler then
    Exit;
  if not OnRelayThread then
    spool_dispatcher_wake(MainDispatcher);
  TMethod(Programs).Code := ProgramsWakeCode;
  TMethod(Programs).Data := Self;
  InWakeHandler := True;
  try
    Programs(Sender);
  finally
    InWakeHandler := False;
  end;
end;

procedure TWakeHandler.Ignore(Sender: TObject);
begin
end;

procedure RepliesAreReady(User: Pointer); cdecl;
begin
  TMainThreadPump(User).Request;
end;

procedure QueueDelivery(User: Pointer; Work: PSpoolWork); cdecl;
begin
  OnRelayThread := True;
  try
    TThread.Queue(nil, TMainThreadPump(User).Deliver);
  except
    ReportException;
  end;
end;

procedure MainThreadWaits(User: Pointer; Stage: TSpoolWaitStage); cdecl;
begin
  if Stage = SPOOL_WAIT_BEGINS then
    TMainThreadPump(User).BeginWait;
  if Stage = SPOOL_WAIT_ENDS then
    TMainThreadPump(User).EndWait
  else
    TMainThreadPump(User).CheckInWait;
end;

constructor TMainThreadPump.Create;
var
  Options: TSpoolExecutorOptions;
begin
  inherited Create;
  Options := Default(TSpoolExecutorOptions);
  Options.size := SizeOf(Options);
  Options.workers := 1;
  Options.name := 'spool-relay';
  SpoolCheck(spool_executor_new(@Options, @FRelay));
  SpoolCheck(spool_work_new(FRelay, QueueDelivery, Self, nil, nil, @FQueueDelivery));
  SpoolCheck(spool_dispatcher_on_ready(MainDispatcher, RepliesAreReady, Self, nil));
  SpoolCheck(spool_dispatcher_on_wait(MainDispatcher, MainThreadWaits, Self, nil));
end;

destructor TMainThreadPump.Destroy;
begin
  spool_dispatcher_on_wait(MainDispatcher, nil, nil, nil);
  spool_dispatcher_on_ready(MainDispatcher, nil, nil, nil);
  spool_work_free(FQueueDelivery);
  spool_executor_free(FRelay);
  TThread.RemoveQueuedEvents(Deliver);
  inherited;
end;

procedure TMainThreadPump.Request;
begin
  if Exchange(FRequested, 1) = 0 then
    spool_work_submit(FQueueDelivery);
end;

procedure TMainThreadPump.Deliver;
begin
  Exchange(FRequested, 0);
  { A wait chooses for itself which replies it runs. }
  if FChecks > 0 then
    FPostponed := True
  else
    SpoolCheck(spool_dispatcher_pump(MainDispatcher, 0, nil));
end;

procedure TMainThreadPump.BeginWait;
var
  Found: Pointer;
begin
  Inc(FWaits);
  Found := TMethod(WakeMainThread).Code;
  if Found = @TWakeHandler.WakeWait then
    Exit;
  { Never nil again, since another thread may be between its test for nil and its call. }
  if Found = nil then
    ProgramsWakeCode := @TWakeHandler.Ignore
  else
    ProgramsWakeCode := Found;
  { Atomic, so that a method is either seen by the check that follows or wakes the wait. }
  Replace(TMethod(WakeMainThread).Code, Found, @TWakeHandler.WakeWait);
end;

procedure TMainThreadPump.CheckInWait;
var
  Emptied: Boolean;
begin
  Inc(FChecks);
  Emptied := False;
  while not Emptied do
    try
      CheckSynchronize;
      Emptied := True;
    except
      ReportException;  { From a method of TThread.Queue. Others may be behind it. }
    end;
  Dec(FChecks);
  if FPostponed and (FChecks = 0) then
  begin
    FPostponed := False;
    Request;
  end;
end;

procedure TMainThreadPump.EndWait;
begin
  Dec(FWaits);
  if FWaits = 0 then
    Replace(TMethod(WakeMainThread).Code, @TWakeHandler.WakeWait, ProgramsWakeCode);
end;

function DeliverToMessageLoop: IMessageLoop;
var
  Made: PSpoolMessageLoop;
  Loop: TMessageLoop;
begin
  if not OnMainThread then
    RaiseStatus(SPOOL_MISUSE, 'DeliverToMessageLoop is for the main thread, where replies arrive');
  SpoolCheck(spool_message_loop_new(@Made));
  Loop := TMessageLoop.Create;
  Loop.FHandle := Made;
  Result := Loop;
end;

destructor TMessageLoop.Destroy;
begin
  spool_message_loop_free(FHandle);
  inherited;
end;
