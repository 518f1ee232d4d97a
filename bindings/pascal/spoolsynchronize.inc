{ Part of the unit Spool: TThread.Synchronize, when a body or a callback calls it.

  The run-time library does not say whose method it is running, and Delphi's hides from a nested
  wait the methods that it has taken but not yet begun. So we keep such calls in a list of our own,
  and give TThread.Queue only their tickets. }

type
  TSynchronizedCall = class
    FAction: TSpoolAction;
    FCaller: PSpoolCaller;
    FTicket: Integer;
    FRaised: TObject;
    { The caller's group was closed during the call, so what the caller uses may be gone. }
    FCancelled: Boolean;
    FDone: {$IFDEF FPC}PRTLEvent{$ELSE}TEvent{$ENDIF};
    { In whichever of the two lists it is. }
    FNext: TSynchronizedCall;
    constructor Create(Action: TSpoolAction);
    destructor Destroy; override;
    procedure Await;
    procedure Serve;
  end;

  { Self in this method is a ticket. }
  TTicket = class
    procedure Serve;
  end;

  { Only the last helper of a class counts, so from here on TThread is the run-time library's. }
  TPlainThreadHelper = class helper for TThread
  end;

var
  LastTicket: Integer;
  { Any thread pushes a TSynchronizedCall here. }
  NewCalls: Pointer;
  { Only the main thread uses this. It has the oldest first. }
  WaitingCalls: TSynchronizedCall;

constructor TSynchronizedCall.Create(Action: TSpoolAction);
begin
  inherited Create;
  FAction := Action;
  FCaller := spool_caller_current();
  FTicket := Increment(LastTicket);
  FDone := {$IFDEF FPC}RTLEventCreate{$ELSE}TEvent.Create{$ENDIF};
end;

destructor TSynchronizedCall.Destroy;
begin
  {$IFDEF FPC}RTLEventDestroy(FDone){$ELSE}FDone.Free{$ENDIF};
  inherited;
end;

procedure TSynchronizedCall.Await;
var
  Ticket: TThreadMethod;
begin
  repeat
    FNext := TSynchronizedCall(NewCalls);
  until Replace(NewCalls, FNext, Self);
  Ticket := NumberedMethod(@TTicket.Serve, FTicket);
  TThread.Queue(nil, Ticket);
  {$IFDEF FPC}RTLEventWaitFor(FDone){$ELSE}FDone.WaitFor{$ENDIF};
  if FRaised <> nil then
    raise FRaised;
  if FCancelled then
    Abort;
end;

procedure RunSynchronizedCall(User: Pointer); cdecl;
begin
  try
    if not Finalizing then
      TSynchronizedCall(User).FAction();
  except
    TSynchronizedCall(User).FRaised := TObject(AcquireExceptionObject);
  end;
end;

procedure TSynchronizedCall.Serve;
begin
  FCancelled := spool_call_on_behalf(FCaller, RunSynchronizedCall, Self) = SPOOL_CANCELLED;
  {$IFDEF FPC}RTLEventSetEvent(FDone){$ELSE}FDone.SetEvent{$ENDIF};
end;

procedure CollectNewCalls;
var
  Call, Newer: TSynchronizedCall;
  Last: ^TSynchronizedCall;
begin
  Last := @WaitingCalls;
  while Last^ <> nil do
    Last := @Last^.FNext;
  Call := TSynchronizedCall(Take(NewCalls));
  while Call <> nil do
  begin
    Newer := Last^;
    Last^ := Call;
    Call := Call.FNext;
    Last^.FNext := Newer;
  end;
end;

{ Does nothing if that call has been served. }
procedure ServeTicket(Ticket: Integer);
var
  Call: TSynchronizedCall;
  Link: ^TSynchronizedCall;
begin
  CollectNewCalls;
  Link := @WaitingCalls;
  while (Link^ <> nil) and (Link^.FTicket <> Ticket) do
    Link := @Link^.FNext;
  Call := Link^;
  if Call = nil then
    Exit;
  Link^ := Call.FNext;
  Call.Serve;
end;

procedure TTicket.Serve;
begin
  ServeTicket(Integer(NativeInt(Self)));
end;

{ CheckSynchronize, and then the calls that were waiting before it and that it could not reach. }
procedure ServeQueue;
var
  Tickets: array of Integer;
  Call: TSynchronizedCall;
  Ticket: Integer;
  Emptied: Boolean;
begin
  CollectNewCalls;
  Tickets := nil;
  Call := WaitingCalls;
  while Call <> nil do
  begin
    SetLength(Tickets, Length(Tickets) + 1);
    Tickets[High(Tickets)] := Call.FTicket;
    Call := Call.FNext;
  end;
  Emptied := False;
  while not Emptied do
    try
      CheckSynchronize;
      Emptied := True;
    except
      ReportException;  { From a method of TThread.Queue. Others may be behind it. }
    end;
  for Ticket in Tickets do
    ServeTicket(Ticket);
end;

function IsCalledBySpool: Boolean;
begin
  Result := not OnMainThread and (spool_caller_current() <> nil);
end;

procedure SynchronizeForSpool(Action: TSpoolAction);
var
  Call: TSynchronizedCall;
begin
  Call := TSynchronizedCall.Create(Action);
  try
    Call.Await;
  finally
    Call.Free;
  end;
end;

procedure SynchronizeMethod(Thread: TThread; Method: TThreadMethod);
begin
  if IsCalledBySpool then
    SynchronizeForSpool(Method)
  else
    TThread.Synchronize(Thread, Method);
end;

class procedure TSpoolThreadHelper.Synchronize(AThread: TThread; AMethod: TThreadMethod);
begin
  SynchronizeMethod(AThread, AMethod);
end;

{$IFNDEF FPC}
procedure SynchronizeProcedure(Thread: TThread; Proc: TThreadProcedure);
begin
  if IsCalledBySpool then
    SynchronizeForSpool(procedure begin Proc(); end)
  else
    TThread.Synchronize(Thread, Proc);
end;

class procedure TSpoolThreadHelper.Synchronize(AThread: TThread; AProcedure: TThreadProcedure);
begin
  SynchronizeProcedure(AThread, AProcedure);
end;
{$ENDIF}
