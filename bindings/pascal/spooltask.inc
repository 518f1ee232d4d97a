{ Part of the unit Spool: tasks, and the callbacks that C calls. No exception may leave those. }

type
  PTaskBody = ^TTaskBody;

  TTask = class(TInterfacedObject, ITask)
    FHandle: PSpoolTask;
    FReply: TTaskReply;
    FTag: PtrInt;
    destructor Destroy; override;
    procedure Attach(AHandle: PSpoolTask);
    function Wait(Timeout: Cardinal): Boolean;
    procedure Get;
    function Cancel(Reason: TCancelReason; const Message: string): Boolean;
    function GetCancellation(out Reason: TCancelReason; out Message: string): Boolean;
    function SetPriority(Priority: TPriority): Boolean;
    function State: TTaskState;
    function Tag: PtrInt;
    function Handle: PSpoolTask;
  end;

function RunBody(User: Pointer; Run: PSpoolRun): TSpoolStatus; cdecl;
var
  Made: TCancelToken;
  Token: ICancelToken;
begin
  try
    Made := TCancelToken.Create;
    Token := Made;
    SpoolCheck(spool_run_token(Run, @Made.FHandle));
    PTaskBody(User)^(Token);
    Result := SPOOL_OK;
  except
    on E: ESpoolCancelled do
      Result := SPOOL_CANCELLED;
    on E: ESpoolError do
      if E.Status = SPOOL_OK then
        Result := spool_fail(SPOOL_FAILED, PAnsiChar(E.Message))
      else
        Result := spool_fail(E.Status, PAnsiChar(E.Message));
    on E: Exception do
      Result := spool_fail(SPOOL_FAILED, PAnsiChar(E.ClassName + ': ' + E.Message));
    else
      Result := spool_fail(SPOOL_FAILED, PAnsiChar(string(ExceptObject.ClassName)));
  end;
end;

procedure FreeBody(User: Pointer); cdecl;
begin
  if not Finalized then
    Dispose(PTaskBody(User));
end;

procedure RunReply(User: Pointer; Handle: PSpoolTask); cdecl;
begin
  try
    { The reply may show a modal dialog, whose loop must deliver the replies behind this one. }
    if (GetCurrentThreadId = MainThreadID) and Assigned(Pump) then
      Pump.Request;
    TTask(User).Attach(Handle);
    TTask(User).FReply(TTask(User));
  except
    if Assigned(ApplicationHandleException) and (GetCurrentThreadId = MainThreadID) then
      ApplicationHandleException(nil)
    else
      ShowException(ExceptObject, ExceptAddr);
  end;
end;

procedure ReleaseReply(User: Pointer); cdecl;
begin
  if not Finalized then
    TTask(User)._Release;
end;

constructor TTaskCall.Create(const AOptions: TTaskOptions);
var
  Task: TTask;
begin
  Task := TTask.Create;
  FTask := Task;
  Task.FReply := AOptions.Reply;
  Task.FTag := AOptions.Tag;

  FOptions.size := SizeOf(FOptions);
  FOptions.priority := Ord(AOptions.Priority);
  FOptions.dispatch := Ord(AOptions.Dispatch);
  FOptions.reply_until := HandleOf(AOptions.ReplyUntil);
  FOptions.token := HandleOf(AOptions.Token);
  FOptions.timeout := Duration(AOptions.Timeout);
  FOptions.name := PAnsiChar(AOptions.Name);
  if AOptions.WaitForRoom then
    FOptions.flags := SPOOL_TASK_WAIT_FOR_ROOM;
  if Assigned(AOptions.Reply) then
  begin
    Task._AddRef;
    FOptions.reply := @RunReply;
    FOptions.reply_user := Task;
    FOptions.reply_destroy := @ReleaseReply;
    { Whichever thread made the executor. }
    if AOptions.Dispatch <> dpWorker then
      FOptions.reply_on := MainDispatcher;
  end;
end;

function TTaskCall.Options: PSpoolTaskOptions;
begin
  Result := @FOptions;
end;

function TTaskCall.Slot: PPSpoolTask;
begin
  Result := @FSlot;
end;

function TTaskCall.Finish(Status: TSpoolStatus): ITask;
begin
  try
    SpoolCheck(Status);
    (FTask as TTask).Attach(FSlot);
    Result := FTask;
  finally
    spool_task_unref(FSlot);
    Free;
  end;
end;

destructor TTask.Destroy;
begin
  spool_task_unref(FHandle);
  inherited;
end;

{ The reply may start before Submit has returned, so both call this, with the same pointer. }
procedure TTask.Attach(AHandle: PSpoolTask);
begin
  if InterlockedCompareExchange(Pointer(FHandle), AHandle, nil) = nil then
    spool_task_ref(AHandle);
end;

function TTask.Wait(Timeout: Cardinal): Boolean;
begin
  Result := Succeeds(spool_task_wait(FHandle, Duration(Timeout)), SPOOL_TIMED_OUT);
end;

procedure TTask.Get;
var
  { A reply that runs meanwhile may release the caller's reference. }
  Kept: ITask;
begin
  Kept := Self;
  SpoolCheck(spool_task_get(Kept.Handle, nil));
end;

function TTask.Cancel(Reason: TCancelReason; const Message: string): Boolean;
begin
  Result := Succeeds(spool_task_cancel(FHandle, Ord(Reason), PAnsiChar(Message)), SPOOL_TOO_LATE);
end;

function TTask.GetCancellation(out Reason: TCancelReason; out Message: string): Boolean;
begin
  Result := Unpack(spool_task_cancellation(FHandle), Reason, Message);
end;

function TTask.SetPriority(Priority: TPriority): Boolean;
begin
  Result := Succeeds(spool_task_set_priority(FHandle, Ord(Priority)), SPOOL_TOO_LATE);
end;

function TTask.State: TTaskState;
begin
  Result := TTaskState(spool_task_get_state(FHandle));
end;

function TTask.Tag: PtrInt;
begin
  Result := FTag;
end;

function TTask.Handle: PSpoolTask;
begin
  Result := FHandle;
end;
