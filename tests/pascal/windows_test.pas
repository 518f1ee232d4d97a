{ Tests of what the Pascal units have only on Windows. }
program WindowsTest;

uses
  Windows, Classes, SysUtils, Spool, SpoolApi, Checks;

const
  Clients = 100;

type
  { Sends each byte back. }
  TConnection = class
    Pipe: THandle;
    Io: IIo;
    Received: Byte;
    function Connect(Overlapped: Pointer): Boolean;
    procedure Completed(const Source: IIo; const Outcome: TIoResult);
  end;

  TStep = (stConnect, stRead, stWrite);

var
  Window: HWND;
  Cancelled: IEvent;

function TConnection.Connect(Overlapped: Pointer): Boolean;
begin
  Result := ConnectNamedPipe(Pipe, Overlapped);
end;

procedure TConnection.Completed(const Source: IIo; const Outcome: TIoResult);
begin
  if Outcome.Error = ERROR_OPERATION_ABORTED then
    Cancelled.SetEvent
  else if TStep(Outcome.Tag) = stRead then
  begin
    Expect((Outcome.Error = 0) and (Outcome.Bytes = 1), 'a byte is read');
    Source.Write(Received, 1, Ord(stWrite));
  end
  else
    Source.Read(Received, 1, Ord(stRead));
end;

function PipeName: UnicodeString;
begin
  Result := '\\.\pipe\spool-pascal-' + UnicodeString(IntToStr(GetCurrentProcessId));
end;

function Listen(const Options: TCallbackOptions): TConnection;
begin
  Result := TConnection.Create;
  Result.Pipe := CreateNamedPipeW(PWideChar(PipeName), PIPE_ACCESS_DUPLEX or FILE_FLAG_OVERLAPPED,
    0, Clients, 64, 64, 0, nil);
  Result.Io := NewIo(SharedExecutor, Result.Pipe, Result.Completed, Options);
  Expect(Result.Io.Start(Result.Connect, Ord(stConnect)), 'it listens');
end;

procedure Send(Client: THandle; Value: Byte);
var
  Count: DWORD;
begin
  Expect(WriteFile(Client, Value, 1, Count, nil), 'the client writes');
end;

procedure APipeServerIsClosedInMidFlight;
var
  Options: TCallbackOptions;
  Connections: array[1..Clients] of TConnection;
  Ends: array[1..Clients] of THandle;
  Index: Integer;
  Echo: Byte;
  Count: DWORD;
begin
  Options := Default(TCallbackOptions);
  Options.Group := NewCleanupGroup;
  for Index := 1 to Clients do
    Connections[Index] := Listen(Options);
  for Index := 1 to Clients do
  begin
    Ends[Index] := CreateFileW(PWideChar(PipeName), GENERIC_READ or GENERIC_WRITE, 0, nil,
      OPEN_EXISTING, 0, 0);
    Send(Ends[Index], Index);
    Expect(ReadFile(Ends[Index], Echo, 1, Count, nil) and (Echo = Index), 'the echo');
  end;
  for Index := 1 to Clients div 2 do
    Send(Ends[Index], 1);
  Options.Group.CloseMembers(pdCancel);

  for Index := 1 to Clients do
  begin
    Connections[Index].Received := 0;
    Send(Ends[Index], 255);
  end;
  for Index := 1 to Clients do
  begin
    Expect(Connections[Index].Received = 0, 'no read was left pending');
    Expect(not Connections[Index].Io.Read(Echo, 1), 'closed');
    CloseHandle(Ends[Index]);
    CloseHandle(Connections[Index].Pipe);
    Connections[Index].Free;
  end;
end;

procedure ACancelledOperationIsCalledBack;
var
  Connection: TConnection;
begin
  Cancelled := NewEvent;
  Connection := Listen(Default(TCallbackOptions));
  Connection.Io.Cancel;
  Expect(Cancelled.Wait, 'with ERROR_OPERATION_ABORTED');
  Connection.Io.WaitCallbacks;
  CloseHandle(Connection.Pipe);
  Connection.Free;
end;

procedure SetCaption(const Token: ICancelToken; Tag: NativeInt);
begin
  SendMessageW(Window, WM_SETTEXT, 0, LPARAM(PWideChar('50%')));
end;

procedure AWaitServesSentMessages;
begin
  Window := CreateWindowExW(0, 'STATIC', '', 0, 0, 0, 0, 0, HWND(-3), 0, 0, nil);
  Run(SetCaption).Get;
  Expect(GetWindowTextLengthW(Window) = 3, 'the caption is set');
  DestroyWindow(Window);
end;

const
  Tests: array[1..3] of TTest = (
    (Name: 'APipeServerIsClosedInMidFlight'; Run: APipeServerIsClosedInMidFlight),
    (Name: 'ACancelledOperationIsCalledBack'; Run: ACancelledOperationIsCalledBack),
    (Name: 'AWaitServesSentMessages'; Run: AWaitServesSentMessages));

begin
  RunNamedTest(Tests);
end.
