{ Part of the unit Spool: brings replies to the main thread through CheckSynchronize. }

type
  { Freeing a TThread withdraws all that was queued from its thread, and a reply may become ready
    on any thread. So one of our own does the queueing. Starting it also tells the run-time library,
    which cannot see spool's threads, to count references atomically. }
  TMainThreadPump = class
    FThread: TThreadID;
    FWake: PRTLEvent;
    FRequested, FStopping: LongInt;
    constructor Create;
    destructor Destroy; override;
    { From any thread. Requests merge until Run begins. }
    procedure Request;
    procedure Run;
  end;

var
  Pump: TMainThreadPump;

function RelayRequests(Parameter: Pointer): PtrInt;
var
  Served: TMainThreadPump absolute Parameter;
begin
  Result := 0;
  repeat
    RTLEventWaitFor(Served.FWake);
    if InterlockedExchangeAdd(Served.FStopping, 0) <> 0 then
      Exit;
    TThread.ForceQueue(nil, @Served.Run);
  until False;
end;

procedure RepliesAreReady(User: Pointer); cdecl;
begin
  TMainThreadPump(User).Request;
end;

constructor TMainThreadPump.Create;
begin
  FWake := RTLEventCreate;
  FThread := BeginThread(@RelayRequests, Self);
  if FThread = TThreadID(0) then
    RaiseStatus(SPOOL_SYSTEM_ERROR, 'spool: cannot start a thread');
  SpoolCheck(spool_dispatcher_on_ready(MainDispatcher, @RepliesAreReady, Self, nil));
end;

destructor TMainThreadPump.Destroy;
begin
  spool_dispatcher_on_ready(MainDispatcher, nil, nil, nil);
  InterlockedExchange(FStopping, 1);
  RTLEventSetEvent(FWake);
  if FThread <> TThreadID(0) then
    WaitForThreadTerminate(FThread, 0);
  TThread.RemoveQueuedEvents(@Run);
  RTLEventDestroy(FWake);
  inherited;
end;

procedure TMainThreadPump.Request;
begin
  if InterlockedExchange(FRequested, 1) = 0 then
    RTLEventSetEvent(FWake);
end;

procedure TMainThreadPump.Run;
begin
  InterlockedExchange(FRequested, 0);
  SpoolCheck(spool_dispatcher_pump(MainDispatcher, 0, nil));
end;
