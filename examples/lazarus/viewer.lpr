{ A PDF viewer. Usage: viewer [FILE.pdf] }
program Viewer;

{$MODE DELPHI}

uses
  {$IFDEF UNIX}cthreads,{$ENDIF} Interfaces, Forms, Main;

begin
  Application.Scaled := True;
  Application.Initialize;
  Application.CreateForm(TMainForm, MainForm);
  Application.Run;
end.
