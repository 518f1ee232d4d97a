{ Tasks with typed results, on the unit Spool. }
unit SpoolFutures;

{$I spool.inc}

interface

uses
  Spool;

type
{$IFDEF FPC}
  TFutureBody<T> = function(const Token: ICancelToken): T of object;
  TFutureStep<T, R> = function(const Value: T; const Token: ICancelToken): R of object;
  TFutureReply<T> = procedure(const Value: T) of object;
{$ELSE}
  TFutureBody<T> = reference to function(const Token: ICancelToken): T;
  TFutureStep<T, R> = reference to function(const Value: T; const Token: ICancelToken): R;
  TFutureReply<T> = reference to procedure(const Value: T);
{$ENDIF}

  { If T is a class, freeing the object is up to you. }
  IFuture<T> = interface
    { To wait for it, cancel it, or follow it. }
    function Task: ITask;
    { Waits, and raises as Task.Get does. }
    function Value: T;
    { Task.AndFinally, with a reply that gets Value. If that raises, the new task fails instead. }
    function OnValue(Reply: TFutureReply<T>): ITask; overload;
    function OnValue(Reply: TFutureReply<T>; const Options: TTaskOptions): ITask; overload;
  end;

  { Each is the typed form of the call of that name in the unit Spool. }
  TFuture<T> = class
    class function Run(Body: TFutureBody<T>): IFuture<T>; static;
    class function Submit(const Executor: IExecutor; Body: TFutureBody<T>): IFuture<T>; overload;
      static;
    class function Submit(const Executor: IExecutor; Body: TFutureBody<T>;
      const Options: TTaskOptions): IFuture<T>; overload; static;
    class function WhenAll(const Futures: array of IFuture<T>): IFuture<TArray<T>>; static;
  end;

  { From a T to an R. }
  TFuture<T, R> = class
    class function AndThen(const Source: IFuture<T>; Step: TFutureStep<T, R>): IFuture<R>; overload;
      static;
    class function AndThen(const Source: IFuture<T>; Step: TFutureStep<T, R>;
      const Options: TTaskOptions): IFuture<R>; overload; static;
  end;

  { The rest is not for your use. Generic code can name only what is in a unit's interface. }

  { It holds no reference to its task, which keeps it alive. }
  TFutureJob = class(TInterfacedObject)
    FKeepAlive: IInterface;
    function Keeping(const Options: TTaskOptions): TTaskOptions;
  end;

  { All that a future holds of its job, whose body and KeepAlive may in turn hold the future. }
  TFutureCell<T> = class(TInterfacedObject)
    FValue: T;
  end;

  TFutureValueJob<T> = class(TFutureJob)
    FCell: TFutureCell<T>;
    FKeepsCell: IInterface;
    constructor Create;
  end;

  TFutureBodyJob<T> = class(TFutureValueJob<T>)
    FBody: TFutureBody<T>;
    procedure Run(const Token: ICancelToken);
  end;

  TFutureStepJob<T, R> = class(TFutureValueJob<R>)
    FSource: IFuture<T>;
    FStep: TFutureStep<T, R>;
    procedure Run(const Token: ICancelToken);
  end;

  TFutureReplyJob<T> = class(TFutureJob)
    FSource: IFuture<T>;
    FReply: TFutureReply<T>;
    procedure Run(const Ended: ITask);
  end;

  TFutureBase<T> = class(TInterfacedObject, IFuture<T>)
    FTask: ITask;
    function Task: ITask;
    function Value: T; virtual; abstract;
    function OnValue(Reply: TFutureReply<T>): ITask; overload;
    function OnValue(Reply: TFutureReply<T>; const Options: TTaskOptions): ITask; overload;
  end;

  TFutureOfCell<T> = class(TFutureBase<T>)
    FCell: TFutureCell<T>;
    FKeepsCell: IInterface;
    constructor Create(Cell: TFutureCell<T>; const ATask: ITask);
    function Value: T; override;
  end;

  TFutureOfAll<T> = class(TFutureBase<TArray<T>>)
    FInputs: array of IFuture<T>;
    function Value: TArray<T>; override;
  end;

procedure RequireForFuture(Given: Boolean; const Name: string);

implementation

uses
  SpoolApi;

procedure RequireForFuture(Given: Boolean; const Name: string);
begin
  if not Given then
    raise ESpoolError.CreateStatus(SPOOL_INVALID_ARGUMENT, Name + ' is nil');
end;

function TFutureJob.Keeping(const Options: TTaskOptions): TTaskOptions;
begin
  FKeepAlive := Options.KeepAlive;
  Result := Options;
  Result.KeepAlive := Self;
end;

constructor TFutureValueJob<T>.Create;
begin
  inherited Create;
  FCell := TFutureCell<T>.Create;
  FKeepsCell := FCell;
end;

procedure TFutureBodyJob<T>.Run(const Token: ICancelToken);
begin
  FCell.FValue := FBody(Token);
end;

procedure TFutureStepJob<T, R>.Run(const Token: ICancelToken);
begin
  FCell.FValue := FStep(FSource.Value, Token);
end;

procedure TFutureReplyJob<T>.Run(const Ended: ITask);
begin
  FReply(FSource.Value);
end;

function TFutureBase<T>.Task: ITask;
begin
  Result := FTask;
end;

function TFutureBase<T>.OnValue(Reply: TFutureReply<T>): ITask;
begin
  Result := OnValue(Reply, Default(TTaskOptions));
end;

function TFutureBase<T>.OnValue(Reply: TFutureReply<T>; const Options: TTaskOptions): ITask;
var
  Job: TFutureReplyJob<T>;
begin
  RequireForFuture(Assigned(Reply), 'Reply');
  Job := TFutureReplyJob<T>.Create;
  Job.FSource := Self;
  Job.FReply := Reply;
  Result := FTask.AndFinally(Job.Run, Job.Keeping(Options));
end;

constructor TFutureOfCell<T>.Create(Cell: TFutureCell<T>; const ATask: ITask);
begin
  inherited Create;
  FCell := Cell;
  FKeepsCell := Cell;
  FTask := ATask;
end;

function TFutureOfCell<T>.Value: T;
var
  { A reply that runs meanwhile may release the caller's reference. }
  Kept: IFuture<T>;
begin
  Kept := Self;
  Kept.Task.Get;
  Result := FCell.FValue;
end;

function TFutureOfAll<T>.Value: TArray<T>;
var
  Kept: IFuture<TArray<T>>;  { As above. }
  Index: Integer;
begin
  Kept := Self;
  Kept.Task.Get;
  Result := nil;
  SetLength(Result, Length(FInputs));
  for Index := 0 to High(FInputs) do
    Result[Index] := FInputs[Index].Value;
end;

class function TFuture<T>.Submit(const Executor: IExecutor; Body: TFutureBody<T>;
  const Options: TTaskOptions): IFuture<T>;
var
  Job: TFutureBodyJob<T>;
begin
  RequireForFuture((Executor <> nil) and Assigned(Body), 'Executor or Body');
  Job := TFutureBodyJob<T>.Create;
  Job.FBody := Body;
  Result := TFutureOfCell<T>.Create(Job.FCell, Executor.Submit(Job.Run, Job.Keeping(Options)));
end;

class function TFuture<T>.Submit(const Executor: IExecutor; Body: TFutureBody<T>): IFuture<T>;
begin
  Result := Submit(Executor, Body, Default(TTaskOptions));
end;

class function TFuture<T>.Run(Body: TFutureBody<T>): IFuture<T>;
begin
  Result := Submit(SharedExecutor, Body);
end;

class function TFuture<T, R>.AndThen(const Source: IFuture<T>; Step: TFutureStep<T, R>;
  const Options: TTaskOptions): IFuture<R>;
var
  Job: TFutureStepJob<T, R>;
begin
  RequireForFuture((Source <> nil) and Assigned(Step), 'Source or Step');
  Job := TFutureStepJob<T, R>.Create;
  Job.FSource := Source;
  Job.FStep := Step;
  Result := TFutureOfCell<R>.Create(Job.FCell, Source.Task.AndThen(Job.Run, Job.Keeping(Options)));
end;

class function TFuture<T, R>.AndThen(const Source: IFuture<T>; Step: TFutureStep<T, R>): IFuture<R>;
begin
  Result := AndThen(Source, Step, Default(TTaskOptions));
end;

class function TFuture<T>.WhenAll(const Futures: array of IFuture<T>): IFuture<TArray<T>>;
var
  All: TFutureOfAll<T>;
  Tasks: array of ITask;
  Index: Integer;
begin
  All := TFutureOfAll<T>.Create;
  Result := All;
  Tasks := nil;
  SetLength(Tasks, Length(Futures));
  SetLength(All.FInputs, Length(Futures));
  for Index := 0 to High(Futures) do
  begin
    RequireForFuture(Futures[Index] <> nil, 'A future');
    All.FInputs[Index] := Futures[Index];
    Tasks[Index] := Futures[Index].Task;
  end;
  All.FTask := Spool.WhenAll(Tasks);
end;

end.
