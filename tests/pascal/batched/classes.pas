{ Stands in for the unit Classes, with a queue that behaves as Delphi's does:
  - CheckSynchronize takes the whole queue at once, so a nested call cannot reach the rest of it.
  - A queued method that raises drops the rest.
  - WakeMainThread is called under the queue's lock, which is recursive. }
unit Classes;

{$mode delphi}

interface

type
  TNotifyEvent = procedure(Sender: TObject) of object;
  TThreadMethod = procedure of object;

  TThread = class
    class procedure Queue(Thread: TThread; Method: TThreadMethod); static;
    class procedure Synchronize(Thread: TThread; Method: TThreadMethod); static;
    class procedure RemoveQueuedEvents(Thread: TThread; Method: TThreadMethod); static;
  end;

var
  WakeMainThread: TNotifyEvent;
  ApplicationHandleException: procedure(Sender: TObject) of object;
  MainThreadID: TThreadID;

function CheckSynchronize(Timeout: Integer = 0): Boolean;

implementation

type
  TEntry = class
    Method: TThreadMethod;
    { Only for Synchronize, whose caller frees the entry. }
    Done: PRTLEvent;
    Raised: TObject;
  end;

var
  Lock: TRTLCriticalSection;
  Arrived: PRTLEvent;
  Entries: TArray<TEntry>;

procedure Add(Entry: TEntry);
begin
  EnterCriticalSection(Lock);
  try
    Insert(Entry, Entries, Length(Entries));
    RTLEventSetEvent(Arrived);
    if Assigned(WakeMainThread) then
      WakeMainThread(nil);
  finally
    LeaveCriticalSection(Lock);
  end;
end;

function NewEntry(Method: TThreadMethod): TEntry;
begin
  Result := TEntry.Create;
  Result.Method := Method;
end;

class procedure TThread.Queue(Thread: TThread; Method: TThreadMethod);
begin
  if GetCurrentThreadId = MainThreadID then
    Method()
  else
    Add(NewEntry(Method));
end;

class procedure TThread.Synchronize(Thread: TThread; Method: TThreadMethod);
var
  Entry: TEntry;
  Raised: TObject;
begin
  if GetCurrentThreadId = MainThreadID then
  begin
    Method();
    Exit;
  end;
  Entry := NewEntry(Method);
  Entry.Done := RTLEventCreate;
  Add(Entry);
  RTLEventWaitFor(Entry.Done);
  RTLEventDestroy(Entry.Done);
  Raised := Entry.Raised;
  Entry.Free;
  if Raised <> nil then
    raise Raised;
end;

class procedure TThread.RemoveQueuedEvents(Thread: TThread; Method: TThreadMethod);
var
  Index: Integer;
begin
  EnterCriticalSection(Lock);
  for Index := High(Entries) downto 0 do
    if (Entries[Index].Done = nil) and
      (CompareByte(TMethod(Entries[Index].Method), TMethod(Method), SizeOf(TMethod)) = 0) then
    begin
      Entries[Index].Free;
      Delete(Entries, Index, 1);
    end;
  LeaveCriticalSection(Lock);
end;

procedure Drop(const Batch: TArray<TEntry>; First: Integer);
var
  Index: Integer;
begin
  for Index := First to High(Batch) do
    if Batch[Index].Done = nil then
      Batch[Index].Free;
end;

function CheckSynchronize(Timeout: Integer): Boolean;
var
  Batch: TArray<TEntry>;
  Index: Integer;
begin
  if Timeout > 0 then
    RTLEventWaitFor(Arrived, Timeout);
  RTLEventResetEvent(Arrived);
  EnterCriticalSection(Lock);
  Batch := Entries;
  Entries := nil;
  LeaveCriticalSection(Lock);
  Result := Batch <> nil;
  for Index := 0 to High(Batch) do
  begin
    try
      Batch[Index].Method();
    except
      if Batch[Index].Done = nil then
      begin
        Drop(Batch, Index);
        raise;
      end;
      Batch[Index].Raised := TObject(AcquireExceptionObject);
    end;
    if Batch[Index].Done = nil then
      Batch[Index].Free
    else
      RTLEventSetEvent(Batch[Index].Done);
  end;
end;

initialization
  MainThreadID := GetCurrentThreadId;
  InitCriticalSection(Lock);
  Arrived := RTLEventCreate;

finalization
  Drop(Entries, 0);
  Entries := nil;
  RTLEventDestroy(Arrived);
  DoneCriticalSection(Lock);
end.
