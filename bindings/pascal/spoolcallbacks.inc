{ Part of the unit Spool: waits, timers and work. }

type
  { Each C handle has two of these. The user's one owns the handle. Callbacks get the other, the
    view, because they may run while the owner is being destroyed. }
  TCallbackObject = class(TCounted)
    FHandle: Pointer;
    { Only the owner has these. It holds one reference to the view, and C holds another. }
    FView: TCallbackObject;
    FExecutor: IExecutor;
    destructor Destroy; override;
    procedure FreeHandle; virtual; abstract;
    { False for a view whose owner has gone, which then acts as a closed object does. Freeing the
      handle waits for every callback that could be using it, so this needs no lock. }
    function HasHandle: Boolean;
    { The steps before and after the C call that makes the handle. }
    function Prepare(const Executor: IExecutor; View: TCallbackObject;
      const Options: TCallbackOptions): TSpoolCallbackOptions;
    procedure Finish(Status: TSpoolStatus);
  end;

  TWaitObject = class(TCallbackObject, ICallbackObject, IWait)
    FCallback: TWaitCallback;
    procedure FreeHandle; override;
    procedure WaitCallbacks(Pending: TPending);
    procedure Close;
    function Arm(const Event: IEvent; Timeout: TTimeout): Boolean; overload;
    function Arm(const Semaphore: ISemaphore; Timeout: TTimeout): Boolean; overload;
    function Arm(const Token: ICancelToken; Timeout: TTimeout): Boolean; overload;
    function Arm(const Task: ITask; Timeout: TTimeout): Boolean; overload;
    function ArmProcessExit(ProcessId: Integer; Timeout: TTimeout): Boolean;
    function ArmHandle(Waitable: THandle; Timeout: TTimeout): Boolean;
    function Disarm: Boolean;
    function IsArmed: Boolean;
    function Handle: PSpoolWait;
  end;

  TTimerObject = class(TCallbackObject, ICallbackObject, ITimer)
    FCallback: TTimerCallback;
    procedure FreeHandle; override;
    procedure WaitCallbacks(Pending: TPending);
    procedure Close;
    function Arm(Due: TTimeout; Period, Window: Cardinal): Boolean;
    function Disarm: Boolean;
    function IsArmed: Boolean;
    function Handle: PSpoolTimer;
  end;

  TWorkObject = class(TCallbackObject, ICallbackObject, IWork)
    FCallback: TWorkCallback;
    procedure FreeHandle; override;
    procedure WaitCallbacks(Pending: TPending);
    procedure Close;
    function Submit: Boolean;
    function Handle: PSpoolWork;
  end;

function Accepted(Status: TSpoolStatus): Boolean;
begin
  Result := Succeeds(Status, SPOOL_CLOSED);
end;

function TCallbackObject.HasHandle: Boolean;
begin
  Result := FHandle <> nil;
end;

function TCallbackObject.Prepare(const Executor: IExecutor; View: TCallbackObject;
  const Options: TCallbackOptions): TSpoolCallbackOptions;
begin
  FExecutor := Executor;
  FView := View;
  View._AddRef;
  View._AddRef;
  Result := Default(TSpoolCallbackOptions);
  Result.size := SizeOf(Result);
  Result.group := GroupHandle(Options.Group);
  Result.priority := Ord(Options.Priority);
  if Assigned(Options.OnGroupCancel) then
  begin
    Result.on_group_cancel := RunAction;
    Result.group_cancel_user := BoxAction(Options.OnGroupCancel);
    Result.group_cancel_destroy := FreeObject;
  end;
end;

procedure TCallbackObject.Finish(Status: TSpoolStatus);
begin
  SpoolCheck(Status);
  FView.FHandle := FHandle;
end;

destructor TCallbackObject.Destroy;
begin
  if FView <> nil then
  begin
    FreeHandle;
    FView.FHandle := nil;
    FView._Release;
  end;
  inherited;
end;

procedure RunWaitCallback(User: Pointer; Wait: PSpoolWait; Status: TSpoolStatus); cdecl;
begin
  try
    TWaitObject(User).FCallback(TWaitObject(User), Status = SPOOL_OK);
  except
    ReportException;
  end;
end;

function NewWait(const Executor: IExecutor; Callback: TWaitCallback): IWait;
begin
  Result := NewWait(Executor, Callback, Default(TCallbackOptions));
end;

function NewWait(const Executor: IExecutor; Callback: TWaitCallback;
  const Options: TCallbackOptions): IWait;
var
  Owner, View: TWaitObject;
  Fields: TSpoolCallbackOptions;
begin
  Require((Executor <> nil) and Assigned(Callback), 'Executor or Callback');
  Owner := TWaitObject.Create;
  Result := Owner;
  View := TWaitObject.Create;
  View.FCallback := Callback;
  Fields := Owner.Prepare(Executor, View, Options);
  Owner.Finish(spool_wait_new(Executor.Handle, RunWaitCallback, View, ReleaseObject, @Fields,
    @Owner.FHandle));
end;

procedure TWaitObject.FreeHandle;
begin
  spool_wait_free(FHandle);
end;

procedure TWaitObject.WaitCallbacks(Pending: TPending);
var
  { What the main thread runs meanwhile may release the caller's reference. }
  Kept: IWait;
begin
  Kept := Self;
  if HasHandle then
    SpoolCheck(spool_wait_wait_callbacks(Kept.Handle, Ord(Pending)));
end;

procedure TWaitObject.Close;
begin
  if HasHandle then
    SpoolCheck(spool_wait_close(FHandle));
end;

function TWaitObject.Arm(const Event: IEvent; Timeout: TTimeout): Boolean;
begin
  Require(Event <> nil, 'Event');
  Result := HasHandle and
    Accepted(spool_wait_arm_event(FHandle, Event.Handle, SpoolDuration(Timeout)));
end;

function TWaitObject.Arm(const Semaphore: ISemaphore; Timeout: TTimeout): Boolean;
begin
  Require(Semaphore <> nil, 'Semaphore');
  Result := HasHandle and
    Accepted(spool_wait_arm_semaphore(FHandle, Semaphore.Handle, SpoolDuration(Timeout)));
end;

function TWaitObject.Arm(const Token: ICancelToken; Timeout: TTimeout): Boolean;
begin
  Result := HasHandle and
    Accepted(spool_wait_arm_token(FHandle, HandleOf(Token), SpoolDuration(Timeout)));
end;

function TWaitObject.Arm(const Task: ITask; Timeout: TTimeout): Boolean;
begin
  Require(Task <> nil, 'Task');
  Result := HasHandle and
    Accepted(spool_wait_arm_task(FHandle, Task.Handle, SpoolDuration(Timeout)));
end;

function TWaitObject.ArmProcessExit(ProcessId: Integer; Timeout: TTimeout): Boolean;
begin
  Result := HasHandle and
    Accepted(spool_wait_arm_process_exit(FHandle, ProcessId, SpoolDuration(Timeout)));
end;

function TWaitObject.ArmHandle(Waitable: THandle; Timeout: TTimeout): Boolean;
begin
  Result := HasHandle and
    Accepted(spool_wait_arm_handle(FHandle, Pointer(NativeUInt(Waitable)), SpoolDuration(Timeout)));
end;

function TWaitObject.Disarm: Boolean;
begin
  Result := HasHandle and Succeeds(spool_wait_disarm(FHandle), SPOOL_TOO_LATE);
end;

function TWaitObject.IsArmed: Boolean;
begin
  Result := spool_wait_is_armed(FHandle) <> 0;
end;

function TWaitObject.Handle: PSpoolWait;
begin
  Result := FHandle;
end;

procedure RunTimerCallback(User: Pointer; Timer: PSpoolTimer); cdecl;
begin
  try
    TTimerObject(User).FCallback(TTimerObject(User));
  except
    ReportException;
  end;
end;

function NewTimer(const Executor: IExecutor; Callback: TTimerCallback): ITimer;
begin
  Result := NewTimer(Executor, Callback, Default(TCallbackOptions));
end;

function NewTimer(const Executor: IExecutor; Callback: TTimerCallback;
  const Options: TCallbackOptions): ITimer;
var
  Owner, View: TTimerObject;
  Fields: TSpoolCallbackOptions;
begin
  Require((Executor <> nil) and Assigned(Callback), 'Executor or Callback');
  Owner := TTimerObject.Create;
  Result := Owner;
  View := TTimerObject.Create;
  View.FCallback := Callback;
  Fields := Owner.Prepare(Executor, View, Options);
  Owner.Finish(spool_timer_new(Executor.Handle, RunTimerCallback, View, ReleaseObject, @Fields,
    @Owner.FHandle));
end;

procedure TTimerObject.FreeHandle;
begin
  spool_timer_free(FHandle);
end;

procedure TTimerObject.WaitCallbacks(Pending: TPending);
var
  Kept: ITimer;  { As for a wait. }
begin
  Kept := Self;
  if HasHandle then
    SpoolCheck(spool_timer_wait_callbacks(Kept.Handle, Ord(Pending)));
end;

procedure TTimerObject.Close;
begin
  if HasHandle then
    SpoolCheck(spool_timer_close(FHandle));
end;

function TTimerObject.Arm(Due: TTimeout; Period, Window: Cardinal): Boolean;
var
  Options: TSpoolTimerOptions;
begin
  Options := Default(TSpoolTimerOptions);
  Options.size := SizeOf(Options);
  Options.period := SpoolDuration(Period);
  Options.window := SpoolDuration(Window);
  Result := HasHandle and Accepted(spool_timer_arm(FHandle, SpoolDuration(Due), @Options));
end;

function TTimerObject.Disarm: Boolean;
begin
  Result := HasHandle and Succeeds(spool_timer_disarm(FHandle), SPOOL_TOO_LATE);
end;

function TTimerObject.IsArmed: Boolean;
begin
  Result := spool_timer_is_armed(FHandle) <> 0;
end;

function TTimerObject.Handle: PSpoolTimer;
begin
  Result := FHandle;
end;

procedure RunWorkCallback(User: Pointer; Work: PSpoolWork); cdecl;
begin
  try
    TWorkObject(User).FCallback(TWorkObject(User));
  except
    ReportException;
  end;
end;

function NewWork(const Executor: IExecutor; Callback: TWorkCallback): IWork;
begin
  Result := NewWork(Executor, Callback, Default(TCallbackOptions));
end;

function NewWork(const Executor: IExecutor; Callback: TWorkCallback;
  const Options: TCallbackOptions): IWork;
var
  Owner, View: TWorkObject;
  Fields: TSpoolCallbackOptions;
begin
  Require((Executor <> nil) and Assigned(Callback), 'Executor or Callback');
  Owner := TWorkObject.Create;
  Result := Owner;
  View := TWorkObject.Create;
  View.FCallback := Callback;
  Fields := Owner.Prepare(Executor, View, Options);
  Owner.Finish(spool_work_new(Executor.Handle, RunWorkCallback, View, ReleaseObject, @Fields,
    @Owner.FHandle));
end;

procedure TWorkObject.FreeHandle;
begin
  spool_work_free(FHandle);
end;

procedure TWorkObject.WaitCallbacks(Pending: TPending);
var
  Kept: IWork;  { As for a wait. }
begin
  Kept := Self;
  if HasHandle then
    SpoolCheck(spool_work_wait_callbacks(Kept.Handle, Ord(Pending)));
end;

procedure TWorkObject.Close;
begin
  if HasHandle then
    SpoolCheck(spool_work_close(FHandle));
end;

function TWorkObject.Submit: Boolean;
begin
  Result := HasHandle and Accepted(spool_work_submit(FHandle));
end;

function TWorkObject.Handle: PSpoolWork;
begin
  Result := FHandle;
end;
