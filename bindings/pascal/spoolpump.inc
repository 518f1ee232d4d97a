{ Part of the unit Spool: joins the main thread's two queues. CheckSynchronize delivers spool's
  replies, and spool's waits call CheckSynchronize.

  Outside a wait, replies are delivered by markers that we give to TThread.Queue. One marker notes
  which replies are present, and the next runs them. So whatever their bodies queued has run first.
  Each marker carries the number of its round, and one from an earlier round does nothing.

  With SPOOL_BATCHED_QUEUE, CheckSynchronize takes the whole queue at once, which has two effects:
  - A reply could wait for a method that is behind its marker and out of reach. So while replies
    are noted, WakeMainThread moves the marker behind each new entry. Delphi calls it under the
    queue's lock, so the marker is the last of its batch.
  - A method that raises drops the rest of its batch. So a timer repeats a marker until it runs. }

type
  TMainThreadPump = class
    { Freeing a TThread withdraws all that was queued from its thread, and a reply may become ready
      on any thread. So a worker of our own calls TThread.Queue. }
    FRelay: PSpoolExecutor;
    FQueueMarker: PSpoolWork;
    FRepeatMarker: PSpoolTimer;
    { Milliseconds. Only the relay's worker uses it. }
    FRepeatAfter: Integer;
    { Only the main thread uses the rest. }
    FNoted: UInt64;
    { These two count calls that are nested. }
    FWaits, FChecks: Integer;
    FPostponed: Boolean;
    constructor Create;
    destructor Destroy; override;
    { Asks for a marker, from any thread. }
    procedure Request;
    procedure Deliver;
    procedure Check;
    procedure UpdateWakeHandler;
  end;

  { Self in this method is the number of a round. }
  TMarker = class
    procedure Arrive;
  end;

  { Stands in for the program's WakeMainThread for a while. Other threads read that variable with no
    lock, and its two halves cannot be written at once. So only its code is replaced, and Self in
    these methods is the program's own object. }
  TWakeHandler = class
    procedure Wake(Sender: TObject);
    procedure Ignore(Sender: TObject);
  end;

  TMessageLoop = class(TInterfacedObject, IMessageLoop)
    FHandle: PSpoolMessageLoop;
    destructor Destroy; override;
  end;

const
  { The delay doubles, so that a main thread that is busy for long is not flooded with wake-ups. }
  FirstRepeatAfter = 50;
  LongestRepeatAfter = 6400;

var
  Pump: TMainThreadPump;
  ProgramsWakeCode: Pointer;
  { The main thread writes these two, and any thread reads them. }
  CurrentRound: Integer = 1;
  KeepsMarkerLast: Integer = 0;

threadvar
  OnRelayThread, InWakeHandler: Boolean;

procedure TMarker.Arrive;
begin
  if (Pump <> nil) and (Integer(NativeInt(Self)) = CurrentRound) then
    Pump.Deliver;
end;

procedure QueueMarker;
var
  Marker: TThreadMethod;
begin
  Marker := NumberedMethod(@TMarker.Arrive, Load(CurrentRound));
{$IFDEF SPOOL_BATCHED_QUEUE}
  TThread.RemoveQueuedEvents(nil, Marker);
{$ENDIF}
  if OnMainThread then
    Pump.Request  { Here TThread.Queue would call it at once. }
  else
    TThread.Queue(nil, Marker);
end;

procedure TWakeHandler.Wake(Sender: TObject);
var
  Programs: TNotifyEvent;
begin
  { A handler that was set meanwhile may call the one that it found there. }
  if InWakeHandler then
    Exit;
  TMethod(Programs).Code := ProgramsWakeCode;
  TMethod(Programs).Data := Self;
  InWakeHandler := True;
  try
    if not OnRelayThread then
    begin
      if Load(KeepsMarkerLast) <> 0 then
        QueueMarker;
      spool_dispatcher_wake(MainDispatcher);
    end;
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

procedure RelayMarker(Target: TMainThreadPump; RepeatAfter: Integer);
begin
  OnRelayThread := True;
  Target.FRepeatAfter := RepeatAfter;
  if Target.FRepeatMarker <> nil then
    spool_timer_arm(Target.FRepeatMarker, SpoolDuration(RepeatAfter), nil);
  try
    QueueMarker;
  except
    ReportException;
  end;
end;

procedure MarkerIsWanted(User: Pointer; Work: PSpoolWork); cdecl;
begin
  RelayMarker(TMainThreadPump(User), FirstRepeatAfter);
end;

procedure MarkerIsLate(User: Pointer; Timer: PSpoolTimer); cdecl;
var
  RepeatAfter: Integer;
begin
  RepeatAfter := TMainThreadPump(User).FRepeatAfter;
  if RepeatAfter < LongestRepeatAfter then
    RepeatAfter := 2 * RepeatAfter;
  RelayMarker(TMainThreadPump(User), RepeatAfter);
end;

procedure MainThreadWaits(User: Pointer; Stage: TSpoolWaitStage); cdecl;
var
  Target: TMainThreadPump;
begin
  Target := TMainThreadPump(User);
  Inc(Target.FWaits, Ord(Stage = SPOOL_WAIT_BEGINS) - Ord(Stage = SPOOL_WAIT_ENDS));
  Target.UpdateWakeHandler;
  if Stage <> SPOOL_WAIT_ENDS then
    Target.Check;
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
  SpoolCheck(spool_work_new(FRelay, MarkerIsWanted, Self, nil, nil, @FQueueMarker));
{$IFDEF SPOOL_BATCHED_QUEUE}
  SpoolCheck(spool_timer_new(FRelay, MarkerIsLate, Self, nil, nil, @FRepeatMarker));
{$ENDIF}
  SpoolCheck(spool_dispatcher_on_ready(MainDispatcher, RepliesAreReady, Self, nil));
  SpoolCheck(spool_dispatcher_on_wait(MainDispatcher, MainThreadWaits, Self, nil));
end;

destructor TMainThreadPump.Destroy;
var
  Marker: TThreadMethod;
begin
  spool_dispatcher_on_wait(MainDispatcher, nil, nil, nil);
  spool_dispatcher_on_ready(MainDispatcher, nil, nil, nil);
  FNoted := 0;
  UpdateWakeHandler;
  spool_executor_free(FRelay);
  spool_work_free(FQueueMarker);
  spool_timer_free(FRepeatMarker);
  Marker := NumberedMethod(@TMarker.Arrive, CurrentRound);
  TThread.RemoveQueuedEvents(nil, Marker);
  inherited;
end;

procedure TMainThreadPump.Request;
begin
  spool_work_submit(FQueueMarker);
end;

{ While any reply is present, a marker is on its way. So a modal dialog that one reply shows gets
  the others. }
procedure TMainThreadPump.Deliver;
var
  Due: UInt64;
begin
  { A wait chooses for itself which replies it runs. }
  if FChecks > 0 then
  begin
    FPostponed := True;
    Exit;
  end;
  if FRepeatMarker <> nil then
    spool_timer_disarm(FRepeatMarker);
  Due := FNoted;
  SpoolCheck(spool_dispatcher_mark(MainDispatcher, @FNoted));
  UpdateWakeHandler;
  if FNoted = 0 then
    Exit;
  Increment(CurrentRound);
  Request;
  SpoolCheck(spool_dispatcher_pump_marked(MainDispatcher, Due));
end;

procedure TMainThreadPump.Check;
begin
  Inc(FChecks);
  ServeQueue;
  Dec(FChecks);
  if FPostponed and (FChecks = 0) then
  begin
    FPostponed := False;
    Request;
  end;
end;

procedure TMainThreadPump.UpdateWakeHandler;
var
  Found: Pointer;
begin
{$IFDEF SPOOL_BATCHED_QUEUE}
  Exchange(KeepsMarkerLast, Ord(FNoted <> 0));
{$ENDIF}
  Found := TMethod(WakeMainThread).Code;
  if (FWaits = 0) and (KeepsMarkerLast = 0) then
    Replace(TMethod(WakeMainThread).Code, @TWakeHandler.Wake, ProgramsWakeCode)
  else if Found <> @TWakeHandler.Wake then
  begin
    { Never nil again, since another thread may be between its test for nil and its call. }
    if Found = nil then
      ProgramsWakeCode := @TWakeHandler.Ignore
    else
      ProgramsWakeCode := Found;
    { Atomic, so that a method is either seen by the check that follows or wakes the wait. }
    Replace(TMethod(WakeMainThread).Code, Found, @TWakeHandler.Wake);
  end;
end;

{ After a wait for many tasks, whose caller may go on to free what their queued methods use. }
procedure RunQueuedMethods;
begin
  if OnMainThread and not Finalizing then
    Pump.Check;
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
