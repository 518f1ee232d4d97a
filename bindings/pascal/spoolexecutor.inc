{ Part of the unit Spool: executors, and the calls for code that runs on their workers. }

type
  TExecutor = class(TInterfacedObject, IExecutor)
    FHandle: PSpoolExecutor;
    destructor Destroy; override;
    function Submit(Body: TTaskBody): ITask; overload;
    function Submit(Body: TTaskBody; const Options: TTaskOptions): ITask; overload;
    function TrySubmit(Body: TTaskBody; out Task: ITask): Boolean; overload;
    function TrySubmit(Body: TTaskBody; const Options: TTaskOptions; out Task: ITask): Boolean;
      overload;
    function WaitIdle(Timeout: Cardinal): Boolean;
    procedure Shutdown(Pending: TPending);
    function Stats: TSpoolStats;
    function Handle: PSpoolExecutor;
  end;

  PBlockingCall = ^TBlockingCall;
  TBlockingCall = record
    Action: TSpoolAction;
    Raised: TObject;
  end;

var
  { An IExecutor, with one reference. }
  Shared: Pointer;

procedure ReportUnobserved(User: Pointer; Status: TSpoolStatus; Message: PAnsiChar); cdecl;
begin
  if Finalized then
    Exit;
  try
    TBox(User).Failure(Status, SpoolString(Message));
  except
    ReportException;
  end;
end;

function NewExecutor(const Options: TExecutorOptions): IExecutor;
var
  Fields: TSpoolExecutorOptions;
  Name: RawByteString;
  Made: PSpoolExecutor;
  Executor: TExecutor;
begin
  Fields := Default(TSpoolExecutorOptions);
  Fields.size := SizeOf(Fields);
  Fields.workers := Options.Workers;
  Fields.queue_capacity := Options.QueueCapacity;
  Fields.max_spares := Options.MaxSpares;
  Fields.stack_size := Options.StackSize;
  if Options.AllowSignals then
    Fields.flags := SPOOL_EXECUTOR_ALLOW_SIGNALS;
  Name := SpoolUtf8(Options.Name);
  if Length(Name) > 0 then
    Fields.name := PAnsiChar(Name);
  if Assigned(Options.OnUnobserved) then
  begin
    Fields.on_unobserved := ReportUnobserved;
    Fields.unobserved_user := TBox.Create;
    Fields.unobserved_destroy := FreeBox;
    TBox(Fields.unobserved_user).Failure := Options.OnUnobserved;
  end;
  SpoolCheck(spool_executor_new(@Fields, @Made));
  Executor := TExecutor.Create;
  Executor.FHandle := Made;
  Result := Executor;
end;

function NewExecutor(Workers: Integer; QueueCapacity: Integer): IExecutor;
var
  Options: TExecutorOptions;
begin
  Options := Default(TExecutorOptions);
  Options.Workers := Workers;
  Options.QueueCapacity := QueueCapacity;
  Result := NewExecutor(Options);
end;

{ Not the C library's shared executor, whose tasks would outlive the run-time library. }
function SharedExecutor: IExecutor;
var
  Made: IExecutor;
begin
  if Replace(Shared, nil, nil) then
  begin
    Made := NewExecutor;
    if Replace(Shared, nil, Pointer(Made)) then
      Made._AddRef;
  end;
  Result := IExecutor(Shared);
end;

procedure ReleaseSharedExecutor;
begin
  if Shared = nil then
    Exit;
  { Unchecked, since it is refused if one of the executor's own replies has called Halt. }
  spool_executor_shutdown(IExecutor(Shared).Handle, SPOOL_PENDING_CANCEL);
  IExecutor(Shared) := nil;
end;

function Run(Body: TTaskBody): ITask;
begin
  Result := SharedExecutor.Submit(Body);
end;

function Run(Body: TTaskBody; Reply: TTaskReply): ITask;
var
  Options: TTaskOptions;
begin
  Options := Default(TTaskOptions);
  Options.Reply := Reply;
  Result := SharedExecutor.Submit(Body, Options);
end;

destructor TExecutor.Destroy;
begin
  spool_executor_free(FHandle);
  inherited;
end;

function TExecutor.Submit(Body: TTaskBody): ITask;
begin
  Result := Submit(Body, Default(TTaskOptions));
end;

function TExecutor.Submit(Body: TTaskBody; const Options: TTaskOptions): ITask;
var
  Box: TBox;
  Call: TTaskCall;
begin
  Box := BoxBody(Body);
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(
    spool_executor_submit(FHandle, RunBody, Box, FreeBox, Call.Options, Call.Slot));
end;

function TExecutor.TrySubmit(Body: TTaskBody; out Task: ITask): Boolean;
begin
  Result := TrySubmit(Body, Default(TTaskOptions), Task);
end;

function TExecutor.TrySubmit(Body: TTaskBody; const Options: TTaskOptions;
  out Task: ITask): Boolean;
var
  Box: TBox;
  Call: TTaskCall;
  Status: TSpoolStatus;
begin
  Task := nil;
  Box := BoxBody(Body);
  Call := TTaskCall.Create(Options);
  Call.FOptions.flags := 0;
  Status := spool_executor_submit(FHandle, RunBody, Box, FreeBox, Call.Options, Call.Slot);
  Result := (Status <> SPOOL_QUEUE_FULL) and (Status <> SPOOL_CLOSED);
  if Result then
    Task := Call.Finish(Status)
  else
    Call.Free;
end;

function TExecutor.WaitIdle(Timeout: Cardinal): Boolean;
var
  { What the main thread runs meanwhile may release the caller's reference. }
  Kept: IExecutor;
begin
  Kept := Self;
  Result := Succeeds(spool_executor_wait_idle(Kept.Handle, Duration(Timeout)), SPOOL_TIMED_OUT);
end;

procedure TExecutor.Shutdown(Pending: TPending);
var
  Kept: IExecutor;  { As in WaitIdle. }
begin
  Kept := Self;
  SpoolCheck(spool_executor_shutdown(Kept.Handle, Ord(Pending)));
end;

function TExecutor.Stats: TSpoolStats;
begin
  Result.size := SizeOf(Result);
  SpoolCheck(spool_executor_stats(FHandle, @Result));
end;

function TExecutor.Handle: PSpoolExecutor;
begin
  Result := FHandle;
end;

procedure RunBlockingCall(User: Pointer); cdecl;
begin
  try
    PBlockingCall(User)^.Action();
  except
    PBlockingCall(User)^.Raised := TObject(AcquireExceptionObject);
  end;
end;

procedure CallBlocking(Action: TSpoolAction);
var
  Call: TBlockingCall;
begin
  Require(Assigned(Action), 'Action');
  Call.Action := Action;
  Call.Raised := nil;
  SpoolCheck(spool_call_blocking(RunBlockingCall, @Call));
  if Call.Raised <> nil then
    raise Call.Raised;
end;

procedure OnCallbackReturn(Action: TSpoolAction);
begin
  SpoolCheck(spool_callback_on_return(RunAction, BoxAction(Action), FreeBox));
end;

procedure DisassociateCallback;
begin
  SpoolCheck(spool_callback_disassociate());
end;
