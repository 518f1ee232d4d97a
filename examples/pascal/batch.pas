{ The batch loop that hangs in pools built on TThread.Synchronize: submit pages with synchronized
  replies, block the main thread on a task, then wait for idle. There, the workers wait for a main
  thread that waits for them. Here each wait runs the replies, so it finishes.

  Writes page-1.png and so on in the current folder. It is in Delphi's syntax. }
program Batch;

{$IFDEF FPC}{$MODE DELPHI}{$ENDIF}
{$IFDEF MSWINDOWS}{$APPTYPE CONSOLE}{$ENDIF}

uses
  {$IFDEF FPC}{$IFDEF UNIX}cthreads,{$ENDIF} SysUtils,{$ELSE}System.SysUtils,{$ENDIF}
  Spool, SpoolApi, SpoolPdf;

type
  TSaver = class
    Saved: Integer;
    procedure PageDone(const Task: ITask);
  end;

{ On the main thread, as a form's method would be. }
procedure TSaver.PageDone(const Task: ITask);
begin
  try
    OutputOf(Task).SaveToFile(Format('page-%d.png', [Task.Tag]));
    Inc(Saved);
  except
    on E: Exception do
      WriteLn(ErrOutput, E.Message);  { One bad page costs only that page. }
  end;
end;

procedure RenderAll(const FileName: string; Saver: TSaver);
var
  Pool: IExecutor;
  Renderer: IPdfRenderer;
  Document: IPdfDocument;
  Options: TTaskOptions;
  Last: ITask;
  Page: Integer;
begin
  Pool := NewExecutor;
  Renderer := NewPdfRenderer(Pool);
  Document := DocumentOf(Renderer.Open(FileName));

  Options := Default(TTaskOptions);
  Options.Reply := Saver.PageDone;
  Options.Dispatch := dpSynchronize;
  for Page := 0 to Document.PageCount - 1 do
  begin
    Options.Tag := Page + 1;
    Last := Renderer.Encode(Document, Page, AtDpi(100), InFormat(SPOOL_PDF_FORMAT_PNG), Options);
  end;
  if Last <> nil then
    Last.Wait;
  Pool.WaitIdle;

  WriteLn(Format('saved %d of %d pages', [Saver.Saved, Document.PageCount]));
  ExitCode := Ord(Saver.Saved < Document.PageCount);
end;

var
  Saver: TSaver;
begin
  if ParamCount <> 1 then
  begin
    WriteLn(ErrOutput, 'usage: batch FILE.pdf');
    Halt(2);
  end;
  Saver := TSaver.Create;
  try
    RenderAll(ParamStr(1), Saver);
  except
    on E: ESpoolError do
    begin
      WriteLn(ErrOutput, E.Message);
      ExitCode := 1;
    end;
  end;
  Saver.Free;
end.
