{ Tests of the unit SpoolPdf. It is built in each mode. The second argument is the sample document. }
program PdfTest;

{$H+}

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
  Document := DocumentOf(Renderer.Open(string(ParamStr(2)), ['unused'], Default(TTaskOptions)));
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
  Document := DocumentOf(Renderer.Open(string(ParamStr(2))));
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

{ PDFium finds the objects without a table of them. }
function OpenSmallDocument(const Renderer: IPdfRenderer): IPdfDocument;
var
  Name: AnsiString;
  Pdf: TextFile;
begin
  Name := AnsiString(Format('small-%d.pdf', [GetProcessID]));
  AssignFile(Pdf, Name);
  Rewrite(Pdf);
  WriteLn(Pdf, '%PDF-1.7');
  WriteLn(Pdf, '1 0 obj <</Pages 2 0 R/PageLabels<</Nums[0<</S/r/St 4>>]>>');
  WriteLn(Pdf, '/Outlines<</First<</Title(Top)/First<</Title<FEFF05D0>/Dest[3 0 R/Fit]>>>>>>>> endobj');
  WriteLn(Pdf, '2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj');
  WriteLn(Pdf, '3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R');
  WriteLn(Pdf, '/Annots[<</Subtype/Link/Rect[10 20 110 50]/A<</S/URI/URI(a:b)>>>>]>> endobj');
  WriteLn(Pdf, '4 0 obj <<>> stream');
  WriteLn(Pdf, 'BT /F 20 Tf 50 30 Td (low) Tj 3 Tr 0 130 Td (high) Tj ET');
  WriteLn(Pdf, 'endstream endobj trailer <</Root 1 0 R>>');
  CloseFile(Pdf);
  Result := DocumentOf(Renderer.Open(string(Name), [], SPOOL_PDF_OPEN_OUTLINE, Default(TTaskOptions)));
  DeleteFile(Name);
end;

procedure GivesWordsAndFacts;
var
  Renderer: IPdfRenderer;
  Document: IPdfDocument;
  How: TSpoolPdfTextOptions;
  Encoding: TSpoolPdfEncodeOptions;
  Page: IPdfOutput;
  Words: TPdfWords;
begin
  Renderer := NewPdfRenderer(NewExecutor);
  Document := OpenSmallDocument(Renderer);
  How := AsText(SPOOL_PDF_TEXT_WITH_WORDS);
  Page := OutputOf(Renderer.Text(Document, 0, How, Default(TTaskOptions)));
  Words := Page.Words;
  Expect((Length(Words) = 2) and (Words[1].Text = 'low'), 'the words in reading order');
  Expect((Words[1].Line = 1) and (Words[1].Block = 1), 'the line and the block');
  Expect(SameValue(Words[1].Box.x0, 50, 1) and SameValue(Words[1].Box.y1, 174, 1), 'the box');
  Expect((Page.Facts.InvisibleChars = 4) and not Page.Facts.NeedsOcr, 'the facts');

  How.flags := SPOOL_PDF_TEXT_CONTENT_ORDER;
  Page := OutputOf(Renderer.Text(Document, 0, How, Default(TTaskOptions)));
  Expect(Page.Text = 'low'#10#10'high', 'the file''s own order');
  How.crop_width := 200;
  How.crop_height := 100;
  Expect(OutputOf(Renderer.Text(Document, 0, How, Default(TTaskOptions))).Text = 'high', 'the crop');

  Encoding := InFormat(SPOOL_PDF_FORMAT_PNG);
  Encoding.flags := SPOOL_PDF_ENCODE_WITH_WORDS or SPOOL_PDF_ENCODE_ONLY_NEEDS_OCR;
  Page := OutputOf(Renderer.Encode(Document, 0, AtDpi(144), Encoding, Default(TTaskOptions)));
  Expect((Page.Size = 0) and SameValue(Page.Words[1].Box.x0, 100, 2), 'words in pixels, and no image');
end;

procedure GivesTheOutlineLabelsAndLinks;
var
  Renderer: IPdfRenderer;
  Document: IPdfDocument;
  Outline: TPdfOutline;
  Info: TPdfPageInfo;
begin
  Renderer := NewPdfRenderer(NewExecutor);
  Document := OpenSmallDocument(Renderer);
  Outline := Document.Outline;
  Expect((Length(Outline.Entries) = 2) and not Outline.Truncated, 'two entries');
  Expect((Outline.Entries[0].Title = 'Top') and (Outline.Entries[0].Page = -1), 'the first');
  Expect((Outline.Entries[1].Depth = 1) and (Outline.Entries[1].Page = 0), 'its child');
  Expect(Outline.Entries[1].Title = SpoolString(#$D7#$90), 'a Hebrew title');
  Info := PageInfoOf(Renderer.PageInfo(Document, 0, Default(TTaskOptions)));
  Expect((Info.PageLabel = 'iv') and (Info.Rotation = 0) and (Length(Info.Links) = 1), 'the page');
  Expect((Info.Links[0].Uri = 'a:b') and (Info.Links[0].Page = -1), 'the link''s target');
  Expect((Info.Links[0].Box.y0 = 150) and (Info.Links[0].Box.x1 = 110), 'the link''s box');
end;

const
  Tests: array[1..4] of TTest = (
    (Name: 'RendersAndReportsPdfErrors'; Run: @RendersAndReportsPdfErrors),
    (Name: 'GivesWordsAndFacts'; Run: @GivesWordsAndFacts),
    (Name: 'GivesTheOutlineLabelsAndLinks';
      Run: @GivesTheOutlineLabelsAndLinks),
    (Name: 'TheRendererRaisesNoFloatingPointException';
      Run: @TheRendererRaisesNoFloatingPointException));

begin
  RunNamedTest(Tests);
end.
