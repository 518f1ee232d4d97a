{ Part of the unit Spool: executors, and the calls for code that runs on their workers. }

type
  TExecutor = class(TSubmitter, IExecutor)
    FHandle: PSpoolExecutor;
    destructor Destroy; override;
    function Start(Box: TBody; Call: TTaskCall): TSpoolStatus; override;
    function TryStart(Box: TBody; const Options: TTaskOptions; out Task: ITask): Boolean;
    function TrySubmit(Body: TTaskBody; out Task: ITask): Boolean; overload;
    function TrySubmit(Body: TTaskBody; const Options: TTaskOptions; out Task: ITask): Boolean;
      overload;
    function TrySubmit(Body: TTaskProcedure; const Options: TTaskOptions; out Task: ITask): Boolean;
      overload;
    function WaitIdle(Timeout: TTimeout): Boolean;
    procedure Shutdown(Pending: TPending);
    function Stats: TSpoolStats;
    function Handle: PSpoolExecutor;
  end;

  PBlockingCall = ^TBlockingCall;
  TBlockingCall = record
    Action: TSpoolAction;
    Raised: TObject;
  end;

procedure ReportStall(User: Pointer; Message: PAnsiChar); cdecl;
begin
  if Finalized then
    Exit;
  try
    if Assigned(OnStall) and not Finalizing then
      OnStall(SpoolString(Message))
    else
      WriteDiagnostic(SpoolString(Message));
  except
    ReportException;
  end;
end;

procedure ShowUnobserved(User: Pointer); cdecl;
begin
  if SkipsReplies then
    Exit;
  try
    TRaised(User).RaiseAgain;
  except
    ReportException;
  end;
end;

procedure ReportUnobservedByDefault(Status: TSpoolStatus; const Message: string);
var
  Text: string;
begin
  Text := 'A task failed, and nobody read its error: ' + Message;
  if not SkipsReplies and (Assigned(ApplicationHandleException) or not IsConsole) then
    spool_dispatcher_post(MainDispatcher, ShowUnobserved,
      TRaised.Create(ESpoolError.CreateStatus(Status, Text)), FreeObject)
  else
    WriteDiagnostic('spool: ' + Text);
end;

procedure ReportUnobserved(User: Pointer; Status: TSpoolStatus; Message: PAnsiChar); cdecl;
begin
  if Finalized then
    Exit;
  try
    if User <> nil then
      TBox(User).Failure(Status, SpoolString(Message))
    else if Assigned(OnUnobserved) and not Finalizing then
      OnUnobserved(Status, SpoolString(Message))
    else
      ReportUnobservedByDefault(Status, SpoolString(Message));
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
  Fields.stall_after := SpoolDuration(Options.StallAfter);
  Fields.on_stall := ReportStall;
  Fields.on_unobserved := ReportUnobserved;
  if Assigned(Options.OnUnobserved) then
  begin
    Fields.unobserved_user := TBox.Create;
    Fields.unobserved_destroy := FreeObject;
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

destructor TExecutor.Destroy;
begin
  spool_executor_free(FHandle);
  RunQueuedMethods;
  inherited;
end;

function TExecutor.Start(Box: TBody; Call: TTaskCall): TSpoolStatus;
begin
  Result := spool_executor_submit(FHandle, RunBody, Box, FreeObject, Call.Options, Call.Slot);
end;

function TExecutor.TryStart(Box: TBody; const Options: TTaskOptions; out Task: ITask): Boolean;
var
  Call: TTaskCall;
  Status: TSpoolStatus;
begin
  Task := nil;
  Call := TTaskCall.Create(Options);
  Call.FOptions.flags := 0;
  Status := Start(Box, Call);
  Result := (Status <> SPOOL_QUEUE_FULL) and (Status <> SPOOL_CLOSED);
  if Result then
    Task := Call.Finish(Status)
  else
    Call.Free;
end;

function TExecutor.TrySubmit(Body: TTaskBody; out Task: ITask): Boolean;
begin
  Result := TrySubmit(Body, Default(TTaskOptions), Task);
end;

function TExecutor.TrySubmit(Body: TTaskBody; const Options: TTaskOptions;
  out Task: ITask): Boolean;
begin
  Result := TryStart(BoxBody(Body, Options), Options, Task);
end;

function TExecutor.TrySubmit(Body: TTaskProcedure; const Options: TTaskOptions;
  out Task: ITask): Boolean;
begin
  Result := TryStart(BoxProcedure(Body, Options), Options, Task);
end;

function TExecutor.WaitIdle(Timeout: TTimeout): Boolean;
var
  { What the main thread runs meanwhile may release the caller's reference. }
  Kept: IExecutor;
begin
  Kept := Self;
  Result := Succeeds(spool_executor_wait_idle(Kept.Handle, SpoolDuration(Timeout)), SPOOL_TIMED_OUT);
  RunQueuedMethods;
end;

procedure TExecutor.Shutdown(Pending: TPending);
var
  Kept: IExecutor;  { As in WaitIdle. }
begin
  Kept := Self;
  SpoolCheck(spool_executor_shutdown(Kept.Handle, Ord(Pending)));
  RunQueuedMethods;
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
  SpoolCheck(spool_callback_on_return(RunAction, BoxAction(Action), FreeObject));
end;

procedure DisassociateCallback;
begin
  SpoolCheck(spool_callback_disassociate());
end;
