{ Part of the unit Spool: promises. }

type
  TPromise = class(TInterfacedObject, IPromise)
    FHandle: PSpoolPromise;
    FTask: ITask;
    destructor Destroy; override;
    function Task: ITask;
    function SetSucceeded: Boolean;
    function SetFailed(const Message: string; Status: TSpoolStatus): Boolean;
    function Token: ICancelToken;
    function Handle: PSpoolPromise;
  end;

function NewPromise(const Executor: IExecutor): IPromise;
begin
  Result := NewPromise(Executor, Default(TTaskOptions));
end;

function NewPromise(const Executor: IExecutor; const Options: TTaskOptions): IPromise;
var
  Promise: TPromise;
  Call: TTaskCall;
begin
  Require(Executor <> nil, 'Executor');
  Promise := TPromise.Create;
  Result := Promise;
  Call := TTaskCall.Create(Options);
  Promise.FTask := Call.Finish(
    spool_promise_new(Executor.Handle, Call.Options, @Promise.FHandle, Call.Slot));
end;

destructor TPromise.Destroy;
begin
  spool_promise_free(FHandle);
  inherited;
end;

function TPromise.Task: ITask;
begin
  Result := FTask;
end;

function TPromise.SetSucceeded: Boolean;
begin
  Result := Succeeds(spool_promise_succeed(FHandle, nil, nil), SPOOL_TOO_LATE);
end;

function TPromise.SetFailed(const Message: string; Status: TSpoolStatus): Boolean;
begin
  Result := Succeeds(spool_promise_fail(FHandle, Status, PAnsiChar(SpoolUtf8(Message))),
    SPOOL_TOO_LATE);
end;

function TPromise.Token: ICancelToken;
var
  Made: TCancelToken;
begin
  Made := TCancelToken.Create;
  Result := Made;
  SpoolCheck(spool_promise_token(FHandle, @Made.FHandle));
end;

function TPromise.Handle: PSpoolPromise;
begin
  Result := FHandle;
end;
