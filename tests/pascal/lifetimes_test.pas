{ Tests of callbacks that release their object or raise, and of long chains. }
program LifetimesTest;

uses
  {$IFDEF UNIX}cthreads,{$ELSE}Windows,{$ENDIF} Classes, SysUtils, Spool, SpoolFutures, Checks;

const
  { Enough to overflow a stack, if releasing one link were to release the one before. }
  Links = 50000;

type
  TProbe = class
    Pool: IExecutor;
    Owned: ICallbackObject;
    Start, Done: IEvent;
    Received: Byte;
    procedure ReleaseOwned(const View: ICallbackObject);
    procedure Ticked(const Timer: ITimer);
    procedure Heard(const Wait: IWait; Signalled: Boolean);
    procedure Worked(const Work: IWork);
    procedure Completed(const Io: IIo; const Outcome: TIoResult);
    procedure Explode(const Work: IWork);
    procedure ExplodeInReply(const Task: ITask);
    procedure Observe(const Task: ITask);
    procedure Rest(const Token: ICancelToken);
    function First(const Token: ICancelToken): IInterface;
    function Next(const Value: IInterface; const Token: ICancelToken): IInterface;
  end;

  TValue = class(TInterfacedObject)
    constructor Create;
    destructor Destroy; override;
  end;

var
  Probe: TProbe;
  LiveValues: Integer;

constructor TValue.Create;
begin
  inherited Create;
  InterlockedIncrement(LiveValues);
end;

destructor TValue.Destroy;
begin
  InterlockedDecrement(LiveValues);
  inherited;
end;

procedure TProbe.ReleaseOwned(const View: ICallbackObject);
begin
  Start.Wait;
  Owned := nil;
  View.WaitCallbacks;
  View.Close;
end;

procedure TProbe.Ticked(const Timer: ITimer);
begin
  ReleaseOwned(Timer);
  Expect(not (Timer.Arm(0) or Timer.Disarm or Timer.IsArmed), 'a closed timer');
  Done.SetEvent;
end;

procedure TProbe.Heard(const Wait: IWait; Signalled: Boolean);
begin
  ReleaseOwned(Wait);
  Expect(not (Wait.Arm(Start) or Wait.Arm(NewSemaphore) or Wait.Arm(NewCancelSource.Token) or
    Wait.Arm(WhenAll([])) or Wait.ArmProcessExit(1) or Wait.ArmHandle(0)), 'a closed wait');
  Expect(not (Wait.Disarm or Wait.IsArmed), 'nothing is armed');
  Done.SetEvent;
end;

procedure TProbe.Worked(const Work: IWork);
begin
  ReleaseOwned(Work);
  Expect(not Work.Submit, 'closed work');
  Done.SetEvent;
end;

procedure TProbe.Completed(const Io: IIo; const Outcome: TIoResult);
begin
  ReleaseOwned(Io);
  Io.Cancel;
  Expect(not (Io.Read(Received, 1) or Io.Write(Received, 1)), 'a closed Io');
  Done.SetEvent;
end;

procedure TProbe.Explode(const Work: IWork);
begin
  raise Exception.Create('boom');
end;

procedure TProbe.ExplodeInReply(const Task: ITask);
begin
  Explode(nil);
end;

procedure TProbe.Observe(const Task: ITask);
begin
  Task.Snapshot;
end;

procedure TProbe.Rest(const Token: ICancelToken);
begin
end;

function TProbe.First(const Token: ICancelToken): IInterface;
begin
  Start.Wait;
  Result := TValue.Create;
end;

function TProbe.Next(const Value: IInterface; const Token: ICancelToken): IInterface;
begin
  Result := TValue.Create;
end;

{ Routines of their own, so that the compiler's hidden references are gone on return. }
procedure StartTimer;
begin
  Probe.Owned := NewTimer(Probe.Pool, Probe.Ticked);
  (Probe.Owned as ITimer).Arm(0);
end;

procedure StartWait;
begin
  Probe.Owned := NewWait(Probe.Pool, Probe.Heard);
  (Probe.Owned as IWait).Arm(Probe.Start, 0);
end;

procedure StartWork;
begin
  Probe.Owned := NewWork(Probe.Pool, Probe.Worked);
  (Probe.Owned as IWork).Submit;
end;

{$IFDEF MSWINDOWS}
procedure StartIo;
var
  Name: UnicodeString;
  Pipe: THandle;
begin
  Name := '\\.\pipe\spool-lifetimes-' + UnicodeString(IntToStr(GetCurrentProcessId));
  Pipe := CreateNamedPipeW(PWideChar(Name), PIPE_ACCESS_DUPLEX or FILE_FLAG_OVERLAPPED, 0, 1, 64,
    64, 0, nil);
  Probe.Owned := NewIo(Probe.Pool, Pipe, Probe.Completed);
  { With no client it fails at once, and is called back. }
  (Probe.Owned as IIo).Read(Probe.Received, 1);
end;
{$ENDIF}

procedure ExpectTheCallbackToFinish(Starter: TProcedure);
begin
  Probe.Start.ResetEvent;
  Starter();
  Probe.Start.SetEvent;
  Probe.Done.Wait;
  Probe.Pool.WaitIdle;
end;

procedure ACallbackThatReleasesItsObjectFindsItClosed;
begin
  ExpectTheCallbackToFinish(StartTimer);
  ExpectTheCallbackToFinish(StartWait);
  ExpectTheCallbackToFinish(StartWork);
{$IFDEF MSWINDOWS}
  ExpectTheCallbackToFinish(StartIo);
{$ENDIF}
end;

function LogName: AnsiString;
begin
  Result := AnsiString(Format('stderr-%d', [GetProcessID]));
end;

{ In Free Pascal each thread has an ErrOutput of its own. }
procedure OpenLog(const Token: ICancelToken; Tag: NativeInt);
begin
  AssignFile(ErrOutput, LogName);
  Rewrite(ErrOutput);
end;

procedure CloseLog(const Token: ICancelToken; Tag: NativeInt);
begin
  CloseFile(ErrOutput);
end;

function LogHasTheException: Boolean;
var
  Log: THandle;
  Line: AnsiString;
begin
  Line := StringOfChar(AnsiChar(' '), 200);
  Log := FileOpen(LogName, fmOpenRead or fmShareDenyNone);
  FileRead(Log, Line[1], Length(Line));
  FileClose(Log);
  Result := Pos(AnsiString('Exception: boom'), Line) > 0;
end;

procedure WhatACallbackRaisesIsOnStandardErrorAtOnce;
var
  Work: IWork;
  Options: TTaskOptions;
begin
  Probe.Pool.Submit(OpenLog).Get;
  Work := NewWork(Probe.Pool, Probe.Explode);
  Work.Submit;
  Work.WaitCallbacks;
  Expect(LogHasTheException, 'from a worker');
  Probe.Pool.Submit(CloseLog).Get;
  Work.Submit;
  Work.WaitCallbacks;  { A closed stderr does no harm. }

  OpenLog(nil, 0);
  Options := Default(TTaskOptions);
  Options.Reply := Probe.ExplodeInReply;
  Probe.Pool.Submit(Probe.Rest, Options);
  Probe.Pool.WaitIdle;
  Expect(LogHasTheException, 'from the main thread');
  CloseLog(nil, 0);
  DeleteFile(LogName);
end;

function LongChain: IFuture<IInterface>;
var
  Index: Integer;
begin
  Result := TFuture<IInterface>.Submit(Probe.Pool, Probe.First);
  for Index := 1 to Links do
    Result := TFuture<IInterface, IInterface>.AndThen(Result, Probe.Next);
end;

procedure AFinishedFutureLetsGoOfItsSource;
var
  Last: IFuture<IInterface>;
begin
  Last := LongChain;
  Probe.Start.SetEvent;
  Last.Task.Get;
  Probe.Pool.WaitIdle;
  Expect(LiveValues = 1, 'only the last value is left');
end;

procedure CancelALongChain;
begin
  LongChain.Task.Cancel;
end;

{ Fails its promise, and so the whole chain, by returning. }
procedure AbandonAMixedChain(out Last: ITask);
var
  Promise: IPromise;
  Index: Integer;
begin
  Promise := NewPromise(Probe.Pool);
  Last := Promise.Task;
  for Index := 1 to Links div 3 do
    Last := WhenAll([Last.AndThen(Probe.Rest)]).AndFinally(Probe.Observe);
end;

procedure AnUnfinishedChainIsReleasedWithoutRecursion;
var
  Last: ITask;
begin
  CancelALongChain;
  AbandonAMixedChain(Last);
  Probe.Start.SetEvent;
  Last.Get;
  Probe.Pool.WaitIdle;
  Expect(LiveValues = 0, 'no value is left');
end;

const
  Tests: array[1..4] of TTest = (
    (Name: 'ACallbackThatReleasesItsObjectFindsItClosed';
      Run: ACallbackThatReleasesItsObjectFindsItClosed),
    (Name: 'WhatACallbackRaisesIsOnStandardErrorAtOnce';
      Run: WhatACallbackRaisesIsOnStandardErrorAtOnce),
    (Name: 'AFinishedFutureLetsGoOfItsSource'; Run: AFinishedFutureLetsGoOfItsSource),
    (Name: 'AnUnfinishedChainIsReleasedWithoutRecursion';
      Run: AnUnfinishedChainIsReleasedWithoutRecursion));

var
  Options: TExecutorOptions;
begin
  { One thread, whose ErrOutput a test can redirect. }
  Options := Default(TExecutorOptions);
  Options.Workers := 1;
  Options.MaxSpares := SpoolZero;
  Probe := TProbe.Create;
  Probe.Pool := NewExecutor(Options);
  Probe.Start := NewEvent;
  Probe.Done := NewEvent(False);
  RunNamedTest(Tests);
  Probe.Free;
end.
