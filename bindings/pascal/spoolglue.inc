{ Part of the unit Spool: statuses, text, atomics and callbacks, between Pascal and C. }

type
  { What a user pointer of C points to. One of its fields is set. }
  TBox = class
    Action: TSpoolAction;
    Failure: TTaskFailure;
  end;

  { The same for an object of which C holds one reference. }
  TCounted = class(TInterfacedObject)
  end;

var
  { Never freed, since another thread may use it while the program ends. }
  MainDispatcher: PSpoolDispatcher;
  { Replies are skipped while the shared executor is being ended, and from finalization on. }
  SkipsReplies: Boolean = False;
  { The units that use this one have been finalized. }
  Finalizing: Boolean = False;
  { Replies that were never run are dropped at exit, when the heap manager has already gone. }
  Finalized: Boolean = False;

threadvar
  OnMainThread: Boolean;

{$IFDEF FPC}
function Exchange(var Target: Integer; Value: Integer): Integer;
begin
  Result := InterlockedExchange(Target, Value);
end;

function Increment(var Target: Integer): Integer;
begin
  Result := InterlockedIncrement(Target);
end;

function Take(var Source: Pointer): Pointer;
begin
  Result := InterlockedExchange(Source, nil);
end;

function Load(var Source: Integer): Integer;
begin
  Result := InterlockedCompareExchange(Source, 0, 0);
end;

function Replace(var Target: Pointer; Expected, Value: Pointer): Boolean;
begin
  Result := InterlockedCompareExchange(Target, Value, Expected) = Expected;
end;

function DoNothing(Parameter: Pointer): PtrInt;
begin
  Result := 0;
end;

{ The run-time library cannot see spool's threads. Starting one of its own makes it count references
  atomically, and stops a program that lacks cthreads with a message that says so. }
procedure EnableThreads;
var
  Thread: TThreadID;
begin
  IsMultiThread := True;
  {$IFDEF MSWINDOWS}
  if IsLibrary then
    Exit;  { No thread can start under the loader lock. }
  {$ENDIF}
  Thread := BeginThread(DoNothing);
  if Thread <> TThreadID(0) then
    WaitForThreadTerminate(Thread, 0);
  CloseThread(Thread);
end;
{$ELSE}
function Exchange(var Target: Integer; Value: Integer): Integer;
begin
  Result := AtomicExchange(Target, Value);
end;

function Increment(var Target: Integer): Integer;
begin
  Result := AtomicIncrement(Target);
end;

function Take(var Source: Pointer): Pointer;
begin
  Result := AtomicExchange(Source, nil);
end;

function Load(var Source: Integer): Integer;
begin
  Result := AtomicCmpExchange(Source, 0, 0);
end;

function Replace(var Target: Pointer; Expected, Value: Pointer): Boolean;
begin
  Result := AtomicCmpExchange(Target, Value, Expected) = Expected;
end;

{ The run-time library cannot see spool's threads. }
procedure EnableThreads;
begin
  IsMultiThread := True;
end;
{$ENDIF}

{$IF (SizeOf(Char) = 1) and not Defined(MSWINDOWS)}
{ The bytes pass unchanged, as the system's file names need. }
function SpoolUtf8(const Text: string): RawByteString;
begin
  Result := Text;
end;

function SpoolString(Text: PAnsiChar): string;
begin
  Result := Text;
end;
{$ELSE}
function SpoolUtf8(const Text: string): RawByteString;
begin
  Result := UTF8Encode(UnicodeString(Text));
end;

function SpoolString(Text: PAnsiChar): string;
begin
  Result := string(UTF8ToString(Text));
end;
{$IFEND}

constructor ESpoolError.CreateStatus(AStatus: TSpoolStatus; const AMessage: string);
begin
  inherited Create({$IFDEF FPC}AnsiString{$ENDIF}(AMessage));
  FStatus := AStatus;
end;

procedure RaiseStatus(Status: TSpoolStatus; const Message: string; Errno: Integer = 0);
var
  Error: ESpoolError;
begin
  case Status of
    SPOOL_CANCELLED: Error := ESpoolCancelled.CreateStatus(Status, Message);
    SPOOL_QUEUE_FULL: Error := ESpoolQueueFull.CreateStatus(Status, Message);
  else
    Error := ESpoolError.CreateStatus(Status, Message);
  end;
  Error.FErrno := Errno;
  raise Error;
end;

procedure SpoolCheck(Status: TSpoolStatus);
begin
  if Status <> SPOOL_OK then
    RaiseStatus(Status, SpoolString(spool_last_message()), spool_last_errno());
end;

procedure Require(Given: Boolean; const Name: string);
begin
  if not Given then
    RaiseStatus(SPOOL_INVALID_ARGUMENT, Name + ' is nil');
end;

{ For a call that has one harmless way to fail. }
function Succeeds(Status, Harmless: TSpoolStatus): Boolean;
begin
  Result := Status <> Harmless;
  if Result then
    SpoolCheck(Status);
end;

const
  NanosecondsPerMillisecond = 1000000;
  LongestTimeout = High(Int64) div NanosecondsPerMillisecond;

function SpoolDuration(Timeout: TTimeout): TSpoolDuration;
begin
  { -1 is INFINITE in an Integer. }
  if (Timeout = SpoolForever) or (Timeout = -1) or (Timeout > LongestTimeout) then
    Exit(SPOOL_FOREVER);
  if Timeout < 0 then
    Exit(Timeout);  { From AtUtcTime, or else the same as zero. }
  Result := Timeout * NanosecondsPerMillisecond;
end;

function AtUtcTime(Utc: TDateTime): TTimeout;
var
  Milliseconds: Int64;
begin
  if Utc <= UnixDateDelta then
    Exit(spool_at_realtime(0));
  Milliseconds := Round((Utc - UnixDateDelta) * MSecsPerDay);
  if Milliseconds > LongestTimeout then
    Exit(SpoolForever);
  Result := spool_at_realtime(Milliseconds * NanosecondsPerMillisecond);
end;

function AtTime(Local: TDateTime): TTimeout;
begin
{$IFDEF FPC}
  Result := AtUtcTime(Local + GetLocalTimeOffset / Double(MinsPerDay));
{$ELSE}
  Result := AtUtcTime(TTimeZone.Local.ToUniversalTime(Local));
{$ENDIF}
end;

{ For TThread.Queue: a method that gets Number as its Self, and so refers to no object. }
function NumberedMethod(Code: Pointer; Number: Integer): TThreadMethod;
var
  Parts: TMethod;
begin
  Parts.Code := Code;
  Parts.Data := Pointer(NativeInt(Number));
  Result := TThreadMethod(Parts);
end;

function StatusOf(Raised: TObject): TSpoolStatus;
begin
  Result := SPOOL_FAILED;
  if (Raised is ESpoolError) and (ESpoolError(Raised).Status <> SPOOL_OK) then
    Result := ESpoolError(Raised).Status;
end;

function Describe(Raised: TObject): string;
begin
  Result := string(Raised.ClassName);
  if Raised is ESpoolError then
    Result := string(Exception(Raised).Message)
  else if Raised is Exception then
    Result := Result + ': ' + string(Exception(Raised).Message);
end;

{$IFDEF MSWINDOWS}
procedure OutputDebugStringW(Text: PWideChar); stdcall; external 'kernel32.dll';
{$ENDIF}

{ It raises no EInOutError, since it is the last resort of routines that C calls. }
procedure WriteDiagnostic(const Line: string);
begin
  if IsConsole then
  begin
    {$IFOPT I+}{$DEFINE SPOOL_IO_CHECKS}{$I-}{$ENDIF}
    IOResult;  { An earlier error that nobody has read would skip the write. }
    WriteLn(ErrOutput, Line);
    Flush(ErrOutput);
    IOResult;
    {$IFDEF SPOOL_IO_CHECKS}{$I+}{$ENDIF}
  end;
{$IFDEF MSWINDOWS}
  if not IsConsole then
    OutputDebugStringW(PWideChar(UnicodeString(Line)));
{$ENDIF}
end;

{ For the except block of a routine that C calls, since no exception may leave that. }
procedure ReportException;
begin
  if ExceptObject is EAbort then
    Exit;
  if OnMainThread and Assigned(ApplicationHandleException) then
    ApplicationHandleException(nil)
  else
  begin
    WriteDiagnostic('spool: A callback raised an exception at $' +
      string(IntToHex(Int64(NativeUInt(ExceptAddr)), 8)) + ': ' + Describe(ExceptObject));
    { On a console this would write to the buffer of stdout. }
    if not IsConsole then
      ShowException(ExceptObject, ExceptAddr);
  end;
end;

function BoxAction(Action: TSpoolAction): TBox;
begin
  Require(Assigned(Action), 'The callback');
  Result := TBox.Create;
  Result.Action := Action;
end;

procedure RunAction(User: Pointer); cdecl;
begin
  try
    if not Finalized then
      TBox(User).Action();
  except
    ReportException;
  end;
end;

procedure FreeObject(User: Pointer); cdecl;
begin
  if not Finalized then
    TObject(User).Free;
end;

procedure ReleaseObject(User: Pointer); cdecl;
begin
  if not Finalized then
    TCounted(User)._Release;
end;
