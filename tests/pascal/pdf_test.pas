{ Tests of the unit SpoolPdf. The second argument is the sample document. }
program PdfTest;

{$mode delphi}

uses
  {$IFDEF UNIX}cthreads,{$ENDIF} SysUtils, Math, Spool, SpoolApi, SpoolPdf, Checks;

procedure RendersAndReportsPdfErrors;
var
  Renderer: IPdfRenderer;
  Document: IPdfDocument;
  Look: TSpoolPdfRenderOptions;
  Page: IPdfOutput;
  Message: string;
begin
  Renderer := NewPdfRenderer(NewExecutor);
  Expect(StatusOf(Renderer.Open('missing.pdf'), Message) = SPOOL_PDF_NOT_FOUND, 'not found');
  Expect(Pos('missing.pdf', Message) > 0, 'the message names the file');
  Document := DocumentOf(Renderer.Open(ParamStr(2), ['unused'], Default(TTaskOptions)));
  Look := AtDpi(72);
  Look.region_width := 30;
  Look.region_height := 20;
  Page := OutputOf(Renderer.Render(Document, 0, Look, Default(TTaskOptions)));
  Expect((Page.Width = 30) and (Page.Height = 20) and (Page.Size = 20 * Page.Stride), 'the region');
  Expect(Page.Data[3] = $FF, 'opaque pixels');
  Page := OutputOf(Renderer.Text(Document, 0, Default(TTaskOptions)));
  Expect(Pos('spool', Page.Text) > 0, 'the sample''s words');
end;

procedure TheRendererRaisesNoFloatingPointException;
var
  Renderer: IPdfRenderer;
  Document: IPdfDocument;
  Look: TSpoolPdfRenderOptions;
  Refusal: TSpoolStatus;
begin
  SetExceptionMask([]);  { Even an inexact result would raise. }
  Renderer := NewPdfRenderer(NewExecutor);
  Document := DocumentOf(Renderer.Open(ParamStr(2)));
  Look := AtDpi(0);
  PUInt64(@Look.dpi)^ := $7FF0000000000001;  { A signalling NaN. }
  Refusal := SPOOL_OK;
  try
    Renderer.Render(Document, 0, Look, Default(TTaskOptions)).Get;
  except
    on E: ESpoolError do
      Refusal := E.Status;
  end;
  Expect(Refusal = SPOOL_INVALID_ARGUMENT, 'a NaN is refused');
  Renderer.Render(Document, 0, AtDpi(11), Default(TTaskOptions)).Get;
end;

const
  Tests: array[1..2] of TTest = (
    (Name: 'RendersAndReportsPdfErrors'; Run: RendersAndReportsPdfErrors),
    (Name: 'TheRendererRaisesNoFloatingPointException';
      Run: TheRendererRaisesNoFloatingPointException));

begin
  RunNamedTest(Tests);
end.
