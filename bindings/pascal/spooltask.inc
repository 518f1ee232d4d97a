{ Part of the unit Spool: tasks, their bodies and their replies. }

type
  TTask = class(TInterfacedObject, ITask)
    FHandle: PSpoolTask;
    FReply: TTaskReply;
    FTag: NativeInt;
    { Written once, before FReplyFailed is set. }
    FReplyError: string;
    FReplyFailed: Integer;
    destructor Destroy; override;
    procedure Attach(AHandle: PSpoolTask);
    function Wait(Timeout: Cardinal): Boolean;
    procedure Get;
    function Cancel(Reason: TCancelReason; const Message: string): Boolean;
    function GetCancellation(out Reason: TCancelReason; out Message: string): Boolean;
    function SetPriority(Priority: TPriority): Boolean;
    function State: TTaskState;
    function Snapshot: TTaskSnapshot;
    function Tag: NativeInt;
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
    TBox(User).Body(Token);
    Result := SPOOL_OK;
  except
    if ExceptObject is ESpoolCancelled then
      Result := SPOOL_CANCELLED
    else
      Result := spool_fail(StatusOf(ExceptObject), PAnsiChar(SpoolUtf8(Describe(ExceptObject))));
  end;
end;

function BoxBody(Body: TTaskBody): TBox;
begin
  Require(Assigned(Body), 'Body');
  Result := TBox.Create;
  Result.Body := Body;
end;

procedure RunReply(User: Pointer; Handle: PSpoolTask); cdecl;
var
  Task: TTask;
begin
  if Finalizing then
    Exit;
  Task := TTask(User);
  try
    { The reply may show a modal dialog, whose loop must deliver the replies behind this one. }
    if OnMainThread then
      Pump.Request;
    Task.Attach(Handle);
    Task.FReply(Task);
  except
    Task.FReplyError := Describe(ExceptObject);
    Exchange(Task.FReplyFailed, 1);
    ReportException;
  end;
end;

procedure ReleaseReply(User: Pointer); cdecl;
begin
  if Finalized then
    Exit;
  TTask(User).FReply := nil;  { An anonymous method may hold the task. }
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
  FOptions.group := GroupHandle(AOptions.Group);
  FName := SpoolUtf8(AOptions.Name);
  FOptions.name := PAnsiChar(FName);
  if AOptions.WaitForRoom then
    FOptions.flags := SPOOL_TASK_WAIT_FOR_ROOM;
  if Assigned(AOptions.Reply) then
  begin
    Task._AddRef;
    FOptions.reply := RunReply;
    FOptions.reply_user := Task;
    FOptions.reply_destroy := ReleaseReply;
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
  if Replace(Pointer(FHandle), nil, AHandle) then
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
  Result := Succeeds(spool_task_cancel(FHandle, Ord(Reason), PAnsiChar(SpoolUtf8(Message))),
    SPOOL_TOO_LATE);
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

function TTask.Snapshot: TTaskSnapshot;
const
  NanosecondsPerDay = 86400.0e9;
var
  Cancellation: PSpoolCancellation;
begin
  Result := Default(TTaskSnapshot);
  { First, so that a reply's error implies an ending. }
  if Load(FReplyFailed) <> 0 then
    Result.ReplyError := FReplyError;
  Result.State := State;
  if Result.State = tsFailed then
  begin
    Result.Status := spool_task_get(FHandle, nil);
    Result.Error := SpoolString(spool_last_message());
  end;
  Cancellation := spool_task_cancellation(FHandle);
  Result.CancelRequested := Unpack(Cancellation, Result.CancelReason, Result.CancelMessage);
  if Result.CancelRequested then
    Result.CancelledAt := Now - (spool_now() - Cancellation^.&at) / NanosecondsPerDay;
end;

function TTask.Tag: NativeInt;
begin
  Result := FTag;
end;

function TTask.Handle: PSpoolTask;
begin
  Result := FHandle;
end;
