{ Part of the unit Spool: overlapped operations on Windows. }

type
  TIoObject = class(TCallbackObject, ICallbackObject, IIo)
    FCallback: TIoCallback;
    procedure FreeHandle; override;
    procedure WaitCallbacks(Pending: TPending);
    procedure Close;
    function Read(var Buffer; Size: NativeUInt; Tag: NativeInt; Offset: UInt64): Boolean;
    function Write(const Buffer; Size: NativeUInt; Tag: NativeInt; Offset: UInt64): Boolean;
    function Start(Call: TIoBegin; Tag: NativeInt): Boolean;
    procedure Cancel;
    function Handle: PSpoolIo;
  end;

  PIoStart = ^TIoStart;
  TIoStart = record
    Call: TIoBegin;
  end;

procedure RunIoCallback(User: Pointer; Io: PSpoolIo; Context: Pointer; Error: UInt32;
  Bytes: NativeUInt); cdecl;
var
  Outcome: TIoResult;
begin
  Outcome.Error := Error;
  Outcome.Bytes := Bytes;
  Outcome.Tag := NativeInt(Context);
  try
    TIoObject(User).FCallback(TIoObject(User), Outcome);
  except
    ReportException;
  end;
end;

function BeginIo(User: Pointer; Overlapped: Pointer): UInt32; cdecl;
const
  ErrorUnhandledException = 574;
begin
  try
    Result := 0;
    if not PIoStart(User)^.Call(Overlapped) then
      Result := UInt32({$IFDEF FPC}GetLastOSError{$ELSE}GetLastError{$ENDIF});
  except
    Result := ErrorUnhandledException;
    ReportException;
  end;
end;

function NewIo(const Executor: IExecutor; Target: THandle; Callback: TIoCallback): IIo;
begin
  Result := NewIo(Executor, Target, Callback, Default(TCallbackOptions));
end;

function NewIo(const Executor: IExecutor; Target: THandle; Callback: TIoCallback;
  const Options: TCallbackOptions): IIo;
var
  Owner, View: TIoObject;
  Fields: TSpoolCallbackOptions;
begin
  Require((Executor <> nil) and Assigned(Callback), 'Executor or Callback');
  Owner := TIoObject.Create;
  Result := Owner;
  View := TIoObject.Create;
  View.FCallback := Callback;
  Fields := Owner.Prepare(Executor, View, Options);
  Owner.Finish(spool_io_new(Executor.Handle, Pointer(NativeUInt(Target)), RunIoCallback, View,
    ReleaseObject, @Fields, @Owner.FHandle));
end;

procedure TIoObject.FreeHandle;
begin
  spool_io_free(FHandle);
end;

procedure TIoObject.WaitCallbacks(Pending: TPending);
var
  Kept: IIo;  { As for a wait. }
begin
  Kept := Self;
  if HasHandle then
    SpoolCheck(spool_io_wait_callbacks(Kept.Handle, Ord(Pending)));
end;

procedure TIoObject.Close;
begin
  if HasHandle then
    SpoolCheck(spool_io_close(FHandle));
end;

function TIoObject.Read(var Buffer; Size: NativeUInt; Tag: NativeInt; Offset: UInt64): Boolean;
begin
  Result := HasHandle and Accepted(spool_io_read(FHandle, @Buffer, Size, Offset, Pointer(Tag)));
end;

function TIoObject.Write(const Buffer; Size: NativeUInt; Tag: NativeInt; Offset: UInt64): Boolean;
begin
  Result := HasHandle and Accepted(spool_io_write(FHandle, @Buffer, Size, Offset, Pointer(Tag)));
end;

function TIoObject.Start(Call: TIoBegin; Tag: NativeInt): Boolean;
var
  Started: TIoStart;
begin
  Require(Assigned(Call), 'Call');
  Started.Call := Call;
  Result := HasHandle and Accepted(spool_io_start(FHandle, BeginIo, @Started, Pointer(Tag)));
end;

procedure TIoObject.Cancel;
begin
  if HasHandle then
    SpoolCheck(spool_io_cancel(FHandle));
end;

function TIoObject.Handle: PSpoolIo;
begin
  Result := FHandle;
end;
