{ Tests of the records and streams of the unit SpoolPdf. It is built with both kinds of string. }
program PartsTest;

uses
  {$IFDEF UNIX}cthreads,{$ENDIF} Classes, SysUtils, Math, Spool, SpoolApi, SpoolPdf, Checks;

const
  { PDFium finds the objects without a table of them. In Courier at 10 points a letter is 6 wide. }
  Pdf: AnsiString = '%PDF-1.7'#10 +
    '1 0 obj <</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[5 0 R 6 0 R 7 0 R]>>'#10 +
    '/Names<</EmbeddedFiles<</Names[(a.xml)<</Type/Filespec/F(a.xml)/EF<</F 8 0 R>>>>]>>>>'#10 +
    '/Outlines<</First<</Title(Top)/Dest[3 0 R/XYZ 20 250 2]>>>>>> endobj'#10 +
    '2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj'#10 +
    '3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]/Contents 4 0 R'#10 +
    '/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier'#10 +
    '/Encoding/WinAnsiEncoding>>>>>>/Annots[5 0 R 6 0 R 7 0 R'#10 +
    '<</Subtype/Link/Rect[0 0 9 9]/Dest[3 0 R/XYZ 20 250 2]>>'#10 +
    '<</Subtype/Link/Rect[10 0 19 9]/A<</S/GoToR/F(other.pdf)/D[0/Fit]>>>>'#10 +
    '<</Subtype/Highlight/Rect[49 267 75 280]/QuadPoints[49 280 75 280 49 267 75 267]'#10 +
    '/T(Ann)/Contents(Why?)>>]>> endobj'#10 +
    '4 0 obj <</Length 70>> stream'#10 +
    'BT /F 10 Tf 20 270 Td (Caf\351 with green) Tj 0 -12 Td (tea too) Tj ET'#10 +
    'endstream endobj'#10 +
    '5 0 obj <</Subtype/Widget/FT/Tx/T(name)/V(Ada)/DA(/Helv 9 Tf)/F 4/Rect[20 90 120 110]>> endobj'#10 +
    '6 0 obj <</Subtype/Widget/FT/Btn/T(paid)/V/Yes/AS/Yes/F 4/Rect[20 60 30 70]'#10 +
    '/AP<</N<</Yes 9 0 R/Off 9 0 R>>>>>> endobj'#10 +
    '7 0 obj <</Subtype/Widget/FT/Ch/Ff 2097152/T(days)/Opt[(Mon)(Tue)(Wed)]/V[(Mon)(Wed)]'#10 +
    '/DA(/Helv 9 Tf)/F 4/Rect[20 10 120 50]>> endobj'#10 +
    '8 0 obj <</Length 4>> stream'#10'<a/>'#10'endstream endobj'#10 +
    '9 0 obj <</Subtype/Form/BBox[0 0 10 10]/Length 3>> stream'#10'q Q'#10'endstream endobj'#10 +
    'trailer <</Root 1 0 R/Size 10>>'#10'%%EOF'#10;

function OpenStream(const Renderer: IPdfRenderer): IPdfDocument;
var
  Stream: TMemoryStream;
  Task: ITask;
begin
  Stream := TMemoryStream.Create;
  Stream.Size := 2000;  { What lies before the position is no part of the document. }
  Stream.Position := 2000;
  Stream.WriteBuffer(Pdf[1], Length(Pdf));
  Stream.Position := 2000;
  Task := Renderer.Open(Stream, [], SPOOL_PDF_OPEN_OUTLINE, Default(TTaskOptions));
  Stream.Free;
  Result := DocumentOf(Task);
end;

function PageWith(const Name, Value: string): IPdfOutput;
var
  Renderer: IPdfRenderer;
begin
  Renderer := NewPdfRenderer(NewExecutor);
  Result := OutputOf(
    Renderer.Page(OpenStream(Renderer), 0, NewPdfOptions.Put('image', False).Put(Name, Value)));
end;

procedure GivesFields;
var
  Fields: TPdfFields;
begin
  Fields := PageWith('parts', 'fields').Fields;
  Expect((Length(Fields) = 3) and (Fields[0].Name = 'name') and (Fields[0].Value = 'Ada'), 'text');
  Expect(SameValue(Fields[0].Box.y0, 190) and not Fields[0].ReadOnly, 'its box');
  Expect((Fields[1].Kind = fkCheckBox) and Fields[1].Checked and (Fields[1].Values = nil), 'a tick');
  Expect((Fields[2].Kind = fkChoice) and not Fields[2].Checked and (Length(Fields[2].Options) = 3)
    and (Length(Fields[2].Values) = 2) and (Fields[2].Values[1] = 'Wed'), 'a choice of several');
end;

procedure GivesLinksAndTheOutlineWithTheirPlaces;
var
  Links: TPdfLinks;
  Entry: TPdfOutlineEntry;
begin
  Links := PageWith('parts', 'links').Links;
  Expect((Length(Links) = 2) and (Links[0].Kind = lkPage) and (Links[0].Page = 0), 'a page');
  Expect((Links[0].Left = 20) and (Links[0].Top = 50) and (Links[0].Zoom = 2), 'its place');
  Expect((Links[1].Kind = lkFile) and (Links[1].Target = 'other.pdf') and (Links[1].Page = -1) and
    (Links[1].Top = -1), 'another file');
  Entry := OpenStream(NewPdfRenderer(NewExecutor)).Outline.Entries[0];
  Expect((Entry.Kind = lkPage) and (Entry.Left = 20) and (Entry.Top = 50) and (Entry.Zoom = 2),
    'an entry');
end;

procedure SelectsByCharacters;
var
  Page: IPdfOutput;
  Look: IPdfOptions;
  Box: TSpoolPdfBox;
begin
  Page := PageWith('parts', 'characters');
  Expect((Page.Characters[4].Text = 'w') and (Page.Characters[4].Start = 5), 'a character');
  Expect((Page.CharacterAt(52, 27) = 5) and (Page.CharacterAt(290, 27) = -1), 'under a point');
  Expect(Page.TextBetween(Page.PlaceAt(51, 27), Page.PlaceAt(73, 27)) = 'with', 'after an accent');
  Expect(Length(Page.BoxesBetween(10, 19)) = 2, 'a box for each line');
  Look := NewPdfOptions.Put('width', 600).Put('height', 300).Put('stretch', True);
  Box := ToPixels(Look, Page.PageSize, Page.Characters[4].Box);
  Expect(SameValue(Box.x0, 100, 1), 'in pixels');
  Expect(SameValue(ToPoints(Look, Page.PageSize, Box).x0, 50, 1), 'and back');
  Expect(Page.Fields = nil, 'a part that was not asked for');
end;

procedure GivesMatchesAnnotationsAndBlocks;
var
  Match: TPdfMatch;
  Note: TPdfAnnotation;
  Block: TPdfBlock;
begin
  Match := PageWith('find', 'GREEN TEA').Matches[0];
  Expect((Match.Start = 10) and (Match.Stop = 19) and (Length(Match.Boxes) = 2) and
    SameValue(Match.Boxes[1].x0, 20, 1), 'a match over two lines');
  Note := PageWith('parts', 'annotations').Annotations[0];
  Expect((Note.Kind = 'highlight') and (Note.Author = 'Ann') and (Note.Text = 'Why?') and
    (Note.Quoted = 'with'), 'an annotation');
  Block := PageWith('parts', 'blocks').Blocks[0];
  Expect((Block.Kind = bkParagraph) and (Block.Level = 0) and (Pos('tea too', Block.Text) > 0),
    'a block');
end;

procedure ReadsAnAttachment;
var
  Renderer: IPdfRenderer;
  Document: IPdfDocument;
  Files: IPdfFiles;
  Bytes: TBytes;
begin
  Renderer := NewPdfRenderer(NewExecutor);
  Document := OpenStream(Renderer);
  Files := FilesOf(Renderer.Attachments(Document, Default(TTaskOptions)));
  Expect((Files.Count = 1) and (Files.Name(0) = 'a.xml') and (Files.Size(0) = 4), 'the list');
  Bytes := FileBytesOf(Renderer.ReadFile(Document, Files, 0, Default(TTaskOptions)));
  Expect((Length(Bytes) = 4) and (Bytes[1] = Ord('a')), 'the bytes');
  Expect(FilesOf(Renderer.Images(Document, 0, Default(TTaskOptions))).Json = '[]', 'no image');
end;

procedure FillsAForm;
var
  Renderer: IPdfRenderer;
  Filled: TStream;
  Fields: TPdfFields;
  Message: string;
begin
  Renderer := NewPdfRenderer(NewExecutor);
  Filled := TBytesStream.Create(FileBytesOf(Renderer.Fill(OpenStream(Renderer),
    [FieldValue('name', 'Bo'), FieldValue('paid', False), FieldValue('days', ['Tue', 'Wed'])])));
  Fields := OutputOf(Renderer.Page(DocumentOf(Renderer.Open(Filled)), 0,
    NewPdfOptions.Put('image', False).Put('parts', 'fields'))).Fields;
  Filled.Free;
  Expect((Fields[0].Value = 'Bo') and not Fields[1].Checked and (Fields[2].Values[0] = 'Tue'),
    'the new values');
  Fields[0].Name := 'nobody';
  Expect(StatusOf(Renderer.Fill(OpenStream(Renderer), Fields), Message) = SPOOL_PDF_INVALID_VALUE,
    'a refusal');
  Expect(Pos('nobody', Message) > 0, 'it names the field');
end;

{$IFDEF MSWINDOWS}
function CreateEnhMetaFileW(Reference: NativeUInt; FileName, Frame, Title: Pointer): NativeUInt;
  stdcall; external 'gdi32.dll';
function CloseEnhMetaFile(Device: NativeUInt): NativeUInt; stdcall; external 'gdi32.dll';
function GetEnhMetaFileBits(Metafile: NativeUInt; Size: Cardinal; Bits: Pointer): Cardinal;
  stdcall; external 'gdi32.dll';
{$ENDIF}

procedure PrintsOnlyTheInkAndOnlyOnWindows;
var
  Renderer: IPdfRenderer;
  Device: NativeUInt;
  Status: TSpoolStatus;
begin
  Renderer := NewPdfRenderer(NewExecutor);
  Device := {$IFDEF MSWINDOWS}CreateEnhMetaFileW(0, nil, nil, nil){$ELSE}1{$ENDIF};
  Status := SPOOL_OK;
  try
    Renderer.Print(OpenStream(Renderer), 0, Device);
  except
    on E: ESpoolError do
      Status := E.Status;
  end;
{$IFDEF MSWINDOWS}
  Expect(Status = SPOOL_OK, 'the page is printed');
  { At 96 dpi, the page as one bitmap would take 640,000 bytes. }
  Expect(InRange(Int64(GetEnhMetaFileBits(CloseEnhMetaFile(Device), 0, nil)), 1000, 64000), 'bands');
{$ELSE}
  Expect(Status = SPOOL_UNSUPPORTED, 'a refusal');
{$ENDIF}
end;

procedure APathThatLeadsNowhereIsRefused;
const
  Paths: array[1..6] of PAnsiChar = ('nothing', 'words/0', 'fields/3', 'fields/-1', 'fields/0x',
    'fields/0/name/0');
var
  Page: IPdfOutput;
  Item: TSpoolPdfItem;
  Path: PAnsiChar;
begin
  Page := PageWith('parts', 'fields');
  Item.size := SizeOf(Item);
  for Path in Paths do
    Expect(spool_pdf_output_item(Page.Handle, Path, @Item) = SPOOL_INVALID_ARGUMENT, string(Path));
  SpoolCheck(spool_pdf_output_item(Page.Handle, 'size/1', @Item));
  Expect(Item.number = 300, 'the height');
end;

type
  TWatcher = class
    Task: ITask;
    Width: Integer;
    Ended: Boolean;
    procedure Show(const Picture: IPdfOutput; Tag: NativeInt);
    procedure Reply(const Done: ITask);
  end;

procedure TWatcher.Show(const Picture: IPdfOutput; Tag: NativeInt);
begin
  Expect(Tag = 7, 'the tag');
  Width := Picture.Width;
  Task.Cancel;
end;

procedure TWatcher.Reply(const Done: ITask);
begin
  Ended := True;
end;

procedure ASlowPageComesInStages;
var
  Slow: TMemoryStream;
  Renderer: IPdfRenderer;
  Watcher: TWatcher;
  Options: TTaskOptions;
  Count: Integer;

  procedure Add(const Text: AnsiString);
  begin
    Slow.WriteBuffer(Text[1], Length(Text));
  end;

begin
  Slow := TMemoryStream.Create;
  Add('%PDF-1.7'#10'1 0 obj <</Pages 2 0 R>> endobj 2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> ' +
    'endobj 3 0 obj <</Type/Page/MediaBox[0 0 99 99]/Contents 4 0 R>> endobj 4 0 obj <<>> stream'#10);
  for Count := 1 to 100000 do  { Many minutes' work. }
    Add('0 0 m 99 1 l 98 99 l 0 98 l f ');
  Add(#10'endstream endobj trailer <</Root 1 0 R>>');
  Slow.Position := 0;
  Renderer := NewPdfRenderer(NewExecutor);
  Watcher := TWatcher.Create;
  Options := Default(TTaskOptions);
  Options.Reply := Watcher.Reply;
  Options.Tag := 7;
  Watcher.Task := Renderer.PageProgressively(DocumentOf(Renderer.Open(Slow)), 0,
    NewPdfOptions.Put('width', 1500), Watcher.Show, Options);
  while not Watcher.Ended do
    CheckSynchronize(1000);
  Expect((Watcher.Width = 1500) and (Watcher.Task.State = tsCancelled), 'a picture before the end');
  Watcher.Free;
  Slow.Free;
end;

const
  Tests: array[1..9] of TTest = (
    (Name: 'ReadsAnAttachment'; Run: ReadsAnAttachment),
    (Name: 'PrintsOnlyTheInkAndOnlyOnWindows'; Run: PrintsOnlyTheInkAndOnlyOnWindows),
    (Name: 'APathThatLeadsNowhereIsRefused'; Run: APathThatLeadsNowhereIsRefused),
    (Name: 'FillsAForm'; Run: FillsAForm),
    (Name: 'ASlowPageComesInStages'; Run: ASlowPageComesInStages),
    (Name: 'GivesFields'; Run: GivesFields),
    (Name: 'GivesLinksAndTheOutlineWithTheirPlaces'; Run: GivesLinksAndTheOutlineWithTheirPlaces),
    (Name: 'SelectsByCharacters'; Run: SelectsByCharacters),
    (Name: 'GivesMatchesAnnotationsAndBlocks'; Run: GivesMatchesAnnotationsAndBlocks));

begin
  RunNamedTest(Tests);
end.
