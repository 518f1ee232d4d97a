{ Renders every page of a PDF in parallel, to page-1.png and so on in the current folder. It is in
  Delphi's syntax. }
program Batch;

{$IFDEF FPC}{$MODE DELPHI}{$ENDIF}
{$IFDEF MSWINDOWS}{$APPTYPE CONSOLE}{$ENDIF}

uses
  {$IFDEF FPC}{$IFDEF UNIX}cthreads,{$ENDIF} SysUtils,{$ELSE}System.SysUtils,{$ENDIF}
  Spool, SpoolPdf;

procedure RenderAll(const FileName: string);
var
  Pages: IPdfBatch;
  Report: IPdfReport;
  Summary: TPdfSummary;
begin
  Pages := NewPdfBatch(NewPdfRenderer(NewExecutor),
    NewPdfOptions.Put('dpi', 100).Put('output', '.').Put('name', 'page-{page}.png'));
  Pages.Add(FileName);
  while Pages.Next(Report) do
    if Report.Status = psFailed then
      WriteLn(ErrOutput, Report.ErrorMessage);  { One bad page costs only that page. }

  Summary := Pages.Summary;
  WriteLn(Format('saved %d of %d pages', [Summary.Ok, Summary.Ok + Summary.Failed]));
  ExitCode := Ord(Summary.Failed > 0);
end;

begin
  if ParamCount <> 1 then
  begin
    WriteLn(ErrOutput, 'usage: batch FILE.pdf');
    Halt(2);
  end;
  RenderAll(ParamStr(1));
end.
