{ Part of the unit Spool: tasks, their replies and what follows them. }

type
  TTask = class(TInterfacedObject, ITask)
    FHandle: PSpoolTask;
    FReply: TTaskReply;
    FKeepAlive: IInterface;
    FTag: NativeInt;
    { Written once, before FReplyFailed is set. }
    FReplyError: string;
    FReplyFailed: Integer;
    destructor Destroy; override;
    procedure Attach(AHandle: PSpoolTask);
    function Wait(Timeout: TTimeout): Boolean;
    procedure Get;
    function Cancel(Reason: TCancelReason; const Message: string): Boolean;
    function GetCancellation(out Reason: TCancelReason; out Message: string): Boolean;
    function SetPriority(Priority: TPriority): Boolean;
    function State: TTaskState;
    function Snapshot: TTaskSnapshot;
    function Tag: NativeInt;
    function Handle: PSpoolTask;
    function AndThen(Body: TTaskBody): ITask; overload;
    function AndThen(Body: TTaskBody; const Options: TTaskOptions): ITask; overload;
    function AndFinally(Reply: TTaskReply): ITask; overload;
    function AndFinally(Reply: TTaskReply; const Options: TTaskOptions): ITask; overload;
  end;

procedure RunReply(User: Pointer; Handle: PSpoolTask); cdecl;
var
  Task: TTask;
begin
  if SkipsReplies then
    Exit;
  Task := TTask(User);
  try
    Task.Attach(Handle);
    Task.FReply(Task);
  except
    Task.FReplyError := Describe(ExceptObject);
    Exchange(Task.FReplyFailed, 1);
    ReportException;
  end;
end;

procedure CallBesideReply(ReplyUser: Pointer; Call: TBesideReply; const Argument: IInterface);
begin
  try
    if not SkipsReplies then
      Call(TTask(ReplyUser).FKeepAlive, TTask(ReplyUser).FTag, Argument);
  except
    ReportException;
  end;
end;

procedure ReleaseReply(User: Pointer); cdecl;
begin
  if Finalized then
    Exit;
  TTask(User).FReply := nil;  { An anonymous method may hold the task. }
  TTask(User).FKeepAlive := nil;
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
  FOptions.timeout := SpoolDuration(AOptions.Timeout);
  FOptions.group := GroupHandle(AOptions.Group);
  FName := SpoolUtf8(AOptions.Name);
  FOptions.name := PAnsiChar(FName);
  if AOptions.WaitForRoom then
    FOptions.flags := SPOOL_TASK_WAIT_FOR_ROOM;
  if Assigned(AOptions.Reply) then
  begin
    Task._AddRef;
    Task.FKeepAlive := AOptions.KeepAlive;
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
    { Unless it has waited for room, its group is closing. That is nothing to show the user. }
    if (Status = SPOOL_CANCELLED) and (FOptions.flags = 0) then
      Abort;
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

function TTask.Wait(Timeout: TTimeout): Boolean;
begin
  Result := Succeeds(spool_task_wait(FHandle, SpoolDuration(Timeout)), SPOOL_TIMED_OUT);
end;

procedure TTask.Get;
var
  { A reply that runs meanwhile may release the caller's reference. }
  Kept: ITask;
  Status: TSpoolStatus;
begin
  Kept := Self;
  Status := spool_task_get(Kept.Handle, nil);
  if (Status <> SPOOL_OK) and (spool_task_error(FHandle) <> nil) then
    TRaised(spool_task_error(FHandle)).RaiseAgain;
  SpoolCheck(Status);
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
  Result.CancelledAt := TimeOf(Cancellation);
end;

function TTask.Tag: NativeInt;
begin
  Result := FTag;
end;

function TTask.Handle: PSpoolTask;
begin
  Result := FHandle;
end;

function TTask.AndThen(Body: TTaskBody): ITask;
begin
  Result := AndThen(Body, Default(TTaskOptions));
end;

function TTask.AndThen(Body: TTaskBody; const Options: TTaskOptions): ITask;
var
  Box: TBody;
  Call: TTaskCall;
begin
  Box := BoxBody(Body, Options);
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(
    spool_task_then(FHandle, nil, RunBody, Box, FreeObject, Call.Options, Call.Slot));
end;

function TTask.AndFinally(Reply: TTaskReply): ITask;
begin
  Result := AndFinally(Reply, Default(TTaskOptions));
end;

function TTask.AndFinally(Reply: TTaskReply; const Options: TTaskOptions): ITask;
var
  Box: TFinallyBody;
  Call: TTaskCall;
begin
  Require(Assigned(Reply), 'Reply');
  Box := TFinallyBody.Create(Options);
  Box.FReply := Reply;
  Box.FSource := Self;
  Box.FUntil := Options.ReplyUntil;
  Call := TTaskCall.Create(Options);
  Call.FOptions.reply_until := nil;
  Result := Call.Finish(
    spool_task_finally(FHandle, MainDispatcher, RunBody, Box, FreeObject, Call.Options, Call.Slot));
end;

function WhenAll(const Tasks: array of ITask): ITask;
var
  Handles: array of PSpoolTask;
  Call: TTaskCall;
  Index: Integer;
begin
  Handles := nil;
  SetLength(Handles, Length(Tasks));
  for Index := 0 to High(Tasks) do
  begin
    Require(Tasks[Index] <> nil, 'A task');
    Handles[Index] := Tasks[Index].Handle;
  end;
  Call := TTaskCall.Create(Default(TTaskOptions));
  Result := Call.Finish(spool_when_all(Pointer(Handles), Length(Handles), Call.Slot));
end;
