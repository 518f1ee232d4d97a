{ What the Pascal test programs share. A program's first argument names the test to run. }
unit Checks;

{$I spool.inc}

interface

uses
  SysUtils, Spool, SpoolApi;

type
  TTest = record
    Name: string;
    Run: TProcedure;
  end;

procedure Expect(Condition: Boolean; const What: string);
{ What Get raises, or SPOOL_OK. An exception of another class is SPOOL_FAILED. }
function StatusOf(const Task: ITask; out Message: string): TSpoolStatus;
{ Prints "passed" afterwards. CTest looks for that, since Wine may exit with 0 without starting. }
procedure RunNamedTest(const Tests: array of TTest);

implementation

uses
  heaptrc;

procedure Expect(Condition: Boolean; const What: string);
begin
  if Condition then
    Exit;
  WriteLn('expected: ', What);
  Flush(Output);
  Halt(1);
end;

function StatusOf(const Task: ITask; out Message: string): TSpoolStatus;
begin
  Result := SPOOL_OK;
  Message := '';
  try
    Task.Get;
  except
    on E: ESpoolError do
    begin
      Result := E.Status;
      Message := string(E.Message);
    end;
    on E: Exception do
    begin
      Result := SPOOL_FAILED;
      Message := string(E.ClassName) + ': ' + string(E.Message);
    end;
  end;
end;

procedure RunNamedTest(const Tests: array of TTest);
var
  Test: TTest;
begin
  for Test in Tests do
    if Test.Name = string(ParamStr(1)) then
    begin
      Test.Run();
      WriteLn('passed');
      Flush(Output);
      Exit;
    end;
  Expect(False, 'the name of a test');
end;

initialization
  { The heap tracer flushes only a file that it was given, so its summary would be lost in a pipe. }
  SetHeapTraceOutput(StdErr);
end.
