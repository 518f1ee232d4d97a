{ Tests of the unit SpoolPdf. It is built in each mode. The second argument is the sample document. }
program PdfTest;

{$H+}

uses
  {$IFDEF UNIX}cthreads,{$ENDIF} Classes, SysUtils, Math, Spool, SpoolApi, SpoolPdf, Checks;

procedure RendersAndReportsPdfErrors;
var
  Renderer: IPdfRenderer;
  Document: IPdfDocument;
  Look: TSpoolPdfRenderOptions;
  Page: IPdfOutput;
  Message: string;
  Bitmap: array[0..19, 0..119] of Byte;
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
  FillChar(Bitmap, SizeOf(Bitmap), 0);
  Page.CopyPixels(@Bitmap[19], -120);
  Expect(CompareMem(@Bitmap[0], Page.Data + 19 * 120, 120) and not Page.HasAlpha, 'a copy');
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

procedure OneRequestGivesAPictureTextAndParts;
var
  Renderer: IPdfRenderer;
  Document: IPdfDocument;
  Page, Plain: IPdfOutput;
begin
  FormatSettings.DecimalSeparator := ',';
  Renderer := NewPdfRenderer(NewExecutor, NewPdfOptions.Put('jobs', 1).Put('timeout', 600.5));
  Document := OpenSmallDocument(Renderer);
  Page := OutputOf(Renderer.Page(Document, 0,
    NewPdfOptions.Put('dpi', 144).Put('gray', False).Put('parts', 'words,links')));
  Plain := OutputOf(Renderer.Render(Document, 0, AtDpi(144), Default(TTaskOptions)));
  Expect((Page.Size = Plain.Size) and CompareMem(Page.Data, Plain.Data, Page.Size), 'the pixels');
  Expect(Page.Text = OutputOf(Renderer.Text(Document, 0, Default(TTaskOptions))).Text, 'the text');
  Expect((Length(Page.Words) = 2) and (Page.Links[0].Box.x1 = 220), 'parts, in pixels');
  Expect((Plain.Links = nil) and (Plain.PageLabel = 'iv') and (Plain.Rotation = 0), 'no links');
  Expect((Page.PageSize.Width = 200) and (Page.PageSize.Height = 200), 'the size in points');
  Expect(Page.Json('links') = '[{"box":[20,300,220,360],"uri":"a:b","kind":"uri"}]',
    'a part as JSON');
  Expect(Pos('"label":"iv"', Page.Json) > 0, 'the page as JSON');
  Expect(OutputOf(Renderer.Page(Document, 0)).Width = 417, 'the defaults');
end;

procedure RefusalsNameTheOption;
const
  Named: array[0..5] of string = ('colour', 'dpi', 'gray', 'pages', 'jobs', 'words');
var
  Renderer: IPdfRenderer;
  Document: IPdfDocument;
  Step: Integer;
begin
  Renderer := NewPdfRenderer(NewExecutor);
  Document := OpenSmallDocument(Renderer);
  for Step := 0 to High(Named) do
    try
      case Step of
        0: NewPdfOptions.Put('colour', 'red');
        1: NewPdfOptions.Put('dpi', True);
        2: NewPdfRenderer(NewExecutor, NewPdfOptions.Put('gray', True));
        3: Renderer.Page(Document, 0, NewPdfOptions.Put('pages', '1'));
        4: NewPdfBatch(Renderer, NewPdfOptions.Put('jobs', 2));
        5: OutputOf(Renderer.Page(Document, 0)).Json('words');
      end;
      Expect(False, 'a refusal of ' + Named[Step]);
    except
      on E: ESpoolError do
        Expect((E.Status = SPOOL_INVALID_ARGUMENT) and (Pos(Named[Step], string(E.Message)) = 1),
          string(E.Message));
    end;
end;

function SampleBatch(const Options: IPdfOptions): IPdfBatch;
begin
  Result := NewPdfBatch(NewPdfRenderer(NewExecutor), Options.Put('dpi', 10));
  Result.Add(string(ParamStr(2)), 'shown.pdf');
end;

procedure ABatchReportsPagesAndFailures;
var
  Batch: IPdfBatch;
  Report: IPdfReport;
begin
  Batch := SampleBatch(NewPdfOptions.Put('pages', 'last').Put('keep_open', True));
  Expect(Batch.Next(Report, AtTime(Now + 1)), 'a time-out at a time');
  Expect((Report.Status = psOk) and (Report.Error = SPOOL_OK), 'a page');
  Expect((Report.FileName = 'shown.pdf') and (Report.Page = 3) and (Report.PageCount = 4), 'which');
  Expect((Report.Output.Width = 85) and (Report.OutputFile = ''), 'its pixels');
  Expect(Pos('{"file":"shown.pdf","page":4,', Report.Json) = 1, 'its line');
  Expect(not Batch.Next(Report, 1) and (Report = nil) and not Batch.Summary.Ended, 'a time-out');

  Batch.AddBytes(TBytes.Create(1, 2, 3), 'upload.pdf');
  Batch.Close;
  Expect(Batch.Next(Report) and (Report.Status = psFailed) and (Report.Page = -1), 'a failure');
  Expect((Report.Error = SPOOL_PDF_NOT_PDF) and (Pos('upload.pdf', Report.ErrorMessage) = 1), 'why');
  Expect(not Batch.Next(Report) and Batch.Summary.Ended, 'the end');
  Expect((Batch.Summary.Ok = 1) and (Batch.Summary.Failed = 1), 'the summary');
end;

procedure RemoveFolder(const Folder: UnicodeString);
var
  Found: TUnicodeSearchRec;
begin
  if FindFirst(Folder + '/*', faAnyFile, Found) = 0 then
    repeat
      if Found.Attr and faDirectory = 0 then
        DeleteFile(Folder + '/' + Found.Name)
      else if (Found.Name <> '.') and (Found.Name <> '..') then
        RemoveFolder(Folder + '/' + Found.Name);
    until FindNext(Found) <> 0;
  FindClose(Found);
  RemoveDir(Folder);
end;

procedure WriteAndResume(const Folder: string);
var
  Batch: IPdfBatch;
  Report: IPdfReport;
begin
  Batch := SampleBatch(NewPdfOptions.Put('output', Folder).Put('pages', '1-2'));
  while Batch.Next(Report) do
    Expect(FileExists(Report.OutputFile) and (Pos('shown-', Report.OutputFile) > 0), 'a file');
  Batch := SampleBatch(NewPdfOptions.Put('output', Folder).Put('resume', True));
  while Batch.Next(Report) do
    Expect((Report.Status = psSkipped) = (Report.Page < 2), 'only the rest is drawn');
  Expect((Batch.Summary.Skipped = 2) and (Batch.Summary.Ok = 2), 'the summary');
end;

procedure ABatchWritesAFolderAndResumesIt;
var
  Folder: UnicodeString;
begin
  Folder := UnicodeString(Format('pages-%d', [GetProcessID]));
  RemoveFolder(Folder);
  WriteAndResume(string(Folder));
  RemoveFolder(Folder);
end;

type
  TViewer = class
    Batch: IPdfBatch;
    Pages: Integer;
    procedure Reported(const Task: ITask);
    procedure Drawn(const Task: ITask);
  end;

procedure TViewer.Reported(const Task: ITask);
begin
  Expect(GetCurrentThreadId = MainThreadID, 'the main thread');
  if ReportOf(Task) = nil then
    Exit;
  Expect(ReportOf(Task).Page = Pages, 'pages in order');
  Inc(Pages);
  Batch.NextTask({$IFDEF OBJFPC}@{$ENDIF}Reported);
end;

procedure TViewer.Drawn(const Task: ITask);
begin
  Expect((GetCurrentThreadId = MainThreadID) and (OutputOf(Task).Width = 85), 'a page');
  Inc(Pages);
end;

procedure ReportsComeAsReplies;
var
  Pool: IExecutor;
  Viewer: TViewer;
begin
  Pool := NewExecutor(1);
  Viewer := TViewer.Create;
  Viewer.Batch := NewPdfBatch(NewPdfRenderer(Pool), NewPdfOptions.Put('dpi', 10));
  Viewer.Batch.Add(string(ParamStr(2)));
  Viewer.Batch.NextTask({$IFDEF OBJFPC}@{$ENDIF}Viewer.Reported);
  Pool.WaitIdle;
  Expect((Viewer.Pages = 4) and Viewer.Batch.Summary.Ended, 'all pages');
  Viewer.Free;
end;

{ In a pool built on TThread.Synchronize, the workers would wait for a thread that waits for them. }
procedure WaitingForSynchronizedPagesFinishes;
var
  Pool: IExecutor;
  Renderer: IPdfRenderer;
  Document: IPdfDocument;
  Viewer: TViewer;
  Options: TTaskOptions;
  Last: ITask;
  Page: Integer;
begin
  Pool := NewExecutor;
  Renderer := NewPdfRenderer(Pool, NewPdfOptions.Put('jobs', 1));
  Document := DocumentOf(Renderer.Open(string(ParamStr(2))));
  Viewer := TViewer.Create;
  Options := Default(TTaskOptions);
  Options.Reply := {$IFDEF OBJFPC}@{$ENDIF}Viewer.Drawn;
  Options.Dispatch := dpSynchronize;
  for Page := 0 to Document.PageCount - 1 do
    Last := Renderer.Page(Document, Page, NewPdfOptions.Put('dpi', 10), Options);
  Last.Wait;
  Pool.WaitIdle;
  Expect(Viewer.Pages = 4, 'all pages');
  Viewer.Free;
end;

procedure ABatchIsCancelledOrReleasedInMidFlight;
var
  Renderer: IPdfRenderer;
  Batch: IPdfBatch;
  Report: IPdfReport;
  Task: ITask;

  { The compiler's own references to the batch go when this returns. }
  procedure Start;
  begin
    Batch := NewPdfBatch(Renderer, NewPdfOptions.Put('dpi', 10).Put('keep_open', True));
  end;

begin
  Renderer := NewPdfRenderer(NewExecutor);
  Start;
  Batch.Add(string(ParamStr(2)));
  Expect(Batch.Next(Report), 'a page');
  Batch.Cancel;
  while Batch.Next(Report) do
    Expect(Report.Status in [psOk, psCancelled], 'no failure');
  Expect(Batch.Summary.Ended and Batch.Summary.Interrupted, 'it ends without Close');

  Start;
  Task := Batch.NextTask(Default(TTaskOptions));
  Batch := nil;
  Expect(ReportOf(Task) = nil, 'its task ends');
end;

{ What SaveToFile raises, or empty. }
function RefusalToSave(const Page: IPdfOutput; const Extension: string): string;
var
  Name: string;
begin
  Result := '';
  Name := 'saved-' + string(IntToStr(GetProcessID)) + Extension;
  try
    Page.SaveToFile(Name);
  except
    on E: ESpoolError do
      Result := string(E.Message);
  end;
  Expect(DeleteFile(Name) = (Result = ''), 'a file or a refusal for ' + Extension);
end;

procedure SaveToFileRefusesTheNameOfAnotherFormat;
const
  Formats: array[0..4] of string = ('png', 'jpg', 'webp', 'tiff', 'pgm');
var
  Renderer: IPdfRenderer;
  Document: IPdfDocument;
  Page: IPdfOutput;
  Made, Named: string;
begin
  Renderer := NewPdfRenderer(NewExecutor);
  Document := OpenSmallDocument(Renderer);
  for Made in Formats do
  begin
    Page := OutputOf(Renderer.Page(Document, 0, NewPdfOptions.Put('dpi', 9).Put('format', Made)));
    for Named in Formats do
      Expect((RefusalToSave(Page, '.' + Named) = '') = (Made = Named), Made + ' as ' + Named);
    Expect(RefusalToSave(Page, '.tmp') = '', 'a name that claims no format');
  end;
  Page := OutputOf(Renderer.Page(Document, 0, NewPdfOptions.Put('dpi', 9)));
  Expect(Pos('Put(''format'', ''png'')', RefusalToSave(Page, '.PNG')) > 0, 'the way out');
  Expect(Pos('raw pixels', RefusalToSave(Page, '.jpg')) > 0, 'white begins as a JPEG does');
  Expect(RefusalToSave(Page, '.bmp') <> '', 'pixels are no bitmap file');
  Expect(RefusalToSave(Page, '.raw') + RefusalToSave(Page, '') = '', 'pixels can be saved');
  Page := OutputOf(Renderer.Text(Document, 0, Default(TTaskOptions)));
  Expect(Pos('no picture', RefusalToSave(Page, '.png')) > 0, 'only text');
end;

const
  Tests: array[1..12] of TTest = (
    (Name: 'SaveToFileRefusesTheNameOfAnotherFormat';
      Run: @SaveToFileRefusesTheNameOfAnotherFormat),
    (Name: 'OneRequestGivesAPictureTextAndParts';
      Run: @OneRequestGivesAPictureTextAndParts),
    (Name: 'RefusalsNameTheOption'; Run: @RefusalsNameTheOption),
    (Name: 'ABatchReportsPagesAndFailures'; Run: @ABatchReportsPagesAndFailures),
    (Name: 'ABatchWritesAFolderAndResumesIt'; Run: @ABatchWritesAFolderAndResumesIt),
    (Name: 'ReportsComeAsReplies'; Run: @ReportsComeAsReplies),
    (Name: 'WaitingForSynchronizedPagesFinishes';
      Run: @WaitingForSynchronizedPagesFinishes),
    (Name: 'ABatchIsCancelledOrReleasedInMidFlight';
      Run: @ABatchIsCancelledOrReleasedInMidFlight),
    (Name: 'RendersAndReportsPdfErrors'; Run: @RendersAndReportsPdfErrors),
    (Name: 'GivesWordsAndFacts'; Run: @GivesWordsAndFacts),
    (Name: 'GivesTheOutlineLabelsAndLinks';
      Run: @GivesTheOutlineLabelsAndLinks),
    (Name: 'TheRendererRaisesNoFloatingPointException';
      Run: @TheRendererRaisesNoFloatingPointException));

begin
  RunNamedTest(Tests);
end.
