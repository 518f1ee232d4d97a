{ Part of the unit SpoolPdf: what a page gives. }

type
  TPdfOutput = class(TInterfacedObject, IPdfOutput)
    FHandle: PSpoolPdfOutput;
    destructor Destroy; override;
    function Width: Integer;
    function Height: Integer;
    function Stride: Integer;
    function Data: PByte;
    function Size: NativeInt;
    function Text: string;
    function Warnings: UInt64;
    procedure SaveToFile(const FileName: string);
    function Handle: PSpoolPdfOutput;
    function Words: TPdfWords;
    function Facts: TPdfFacts;
    function Links: TPdfLinks;
    function PageLabel: string;
    function PageSize: TPdfSize;
    function Rotation: Integer;
    function Json(const Field: string = ''): string;
    function Characters: TPdfCharacters;
    function Blocks: TPdfBlocks;
    function Fields: TPdfFields;
    function Annotations: TPdfAnnotations;
    function Matches: TPdfMatches;
    function CharacterAt(X, Y: Double; Reach: Double = 0): Integer;
    function PlaceAt(X, Y: Double): Integer;
    function TextBetween(Start, Stop: Integer): string;
    function BoxesBetween(Start, Stop: Integer): TPdfBoxes;
    function HasAlpha: Boolean;
    procedure CopyPixels(TopRow: Pointer; RowStride: Integer;
      Format: Integer = SPOOL_PDF_PIXELS_BGRA);
  end;

{ Takes over the handle. }
function WrapOutput(Made: PSpoolPdfOutput): IPdfOutput;
var
  Output: TPdfOutput;
begin
  Output := TPdfOutput.Create;
  Output.FHandle := Made;
  Result := Output;
end;

function OutputOf(const Task: ITask): IPdfOutput;
var
  Made: PSpoolPdfOutput;
  Kept: ITask;  { As in ITask.Get. }
begin
  Kept := Task;
  SpoolCheck(spool_pdf_task_output(Kept.Handle, @Made));
  Result := WrapOutput(Made);
end;

destructor TPdfOutput.Destroy;
begin
  spool_pdf_output_free(FHandle);
  inherited;
end;

function TPdfOutput.Width: Integer;
begin
  Result := spool_pdf_output_width(FHandle);
end;

function TPdfOutput.Height: Integer;
begin
  Result := spool_pdf_output_height(FHandle);
end;

function TPdfOutput.Stride: Integer;
begin
  Result := spool_pdf_output_stride(FHandle);
end;

function TPdfOutput.Data: PByte;
begin
  Result := spool_pdf_output_data(FHandle, nil);
  if (Result = nil) and (Stride > 0) then
    OutOfMemoryError;
end;

function TPdfOutput.Size: NativeInt;
var
  Count: NativeUInt;
begin
  if Stride > 0 then
    Exit(NativeInt(Stride) * Height);  { Asking for the data would make the pixels. }
  spool_pdf_output_data(FHandle, @Count);
  Result := Count;
end;

function TPdfOutput.HasAlpha: Boolean;
begin
  Result := spool_pdf_output_has_alpha(FHandle) <> 0;
end;

procedure TPdfOutput.CopyPixels(TopRow: Pointer; RowStride: Integer; Format: Integer);
begin
  SpoolCheck(spool_pdf_output_copy_pixels(FHandle, TopRow, RowStride, Format));
end;

function TPdfOutput.Text: string;
begin
  Result := SpoolString(spool_pdf_output_text(FHandle));
end;

function TPdfOutput.Warnings: UInt64;
begin
  Result := spool_pdf_output_warnings(FHandle);
end;

{ The 'format' of the output's file, or empty if it has pixels or no picture. }
function FormatOfData(Output: TPdfOutput): string;
begin
  Result := '';
  if (Output.Stride = 0) and (Output.Size > 0) then
    { The first byte tells spool's own formats apart. }
    case Output.Data^ of
      $89: Result := 'png';
      $FF: Result := 'jpeg';
      Ord('R'): Result := 'webp';
      Ord('I'), Ord('M'): Result := 'tiff';
      Ord('P'): Result := 'ppm';
    end;
end;

procedure CheckExtension(Output: TPdfOutput; const FileName: string);
const
  { With the 'format' that gives each, if there is one. }
  Extensions: array[0..11, 0..1] of string = (
    ('.png', 'png'), ('.jpg', 'jpeg'), ('.jpeg', 'jpeg'), ('.webp', 'webp'), ('.tif', 'tiff'),
    ('.tiff', 'tiff'), ('.ppm', 'ppm'), ('.pgm', 'ppm'), ('.pbm', 'ppm'), ('.pnm', 'ppm'),
    ('.bmp', ''), ('.gif', ''));
var
  Index: Integer;
  Held, Wanted, Advice: string;
begin
  Index := High(Extensions);
  while (Index >= 0) and (Extensions[Index, 0] <> LowerCase(ExtractFileExt(FileName))) do
    Dec(Index);
  if Index < 0 then
    Exit;
  Wanted := Extensions[Index, 1];
  Held := FormatOfData(Output);
  if (Held <> '') and (Held = Wanted) then
    Exit;

  if Held <> '' then
    Held := 'is a ' + Held + ' file'
  else if Output.Size > 0 then
    Held := 'is raw pixels'
  else
    Held := 'has no picture';
  if Wanted <> '' then
    Advice := 'ask for the page with Put(''format'', ''' + Wanted + '''), or use another extension'
  else
    Advice := 'spool cannot make that format, so use Put(''format'', ''png'') and a .png name';
  raise ESpoolError.CreateStatus(SPOOL_INVALID_ARGUMENT,
    'cannot save ' + FileName + ': the output ' + Held + '; ' + Advice);
end;

procedure TPdfOutput.SaveToFile(const FileName: string);
var
  Stream: TFileStream;
begin
  CheckExtension(Self, FileName);
  Stream := TFileStream.Create({$IFDEF FPC}SpoolUtf8{$ENDIF}(FileName), fmCreate);
  try
    Stream.WriteBuffer(Data^, Size);
  finally
    Stream.Free;
  end;
end;

function TPdfOutput.Handle: PSpoolPdfOutput;
begin
  Result := FHandle;
end;

function TPdfOutput.Facts: TPdfFacts;
var
  Found: TSpoolPdfFacts;
begin
  Found.size := SizeOf(Found);
  SpoolCheck(spool_pdf_output_facts(FHandle, @Found));
  Result.NeedsOcr := Found.needs_ocr <> 0;
  Result.ImageCoverage := Found.image_coverage;
  Result.ImageDpi := Found.image_dpi;
  Result.InvisibleChars := Found.invisible_chars;
  Result.UnmappedChars := Found.unmapped_chars;
  Result.HiddenChars := Found.hidden_chars;
end;

function TPdfOutput.PageLabel: string;
begin
  Result := SpoolString(spool_pdf_output_label(FHandle));
end;

function TPdfOutput.PageSize: TPdfSize;
begin
  SpoolCheck(spool_pdf_output_page_size(FHandle, @Result.Width, @Result.Height));
end;

function TPdfOutput.Rotation: Integer;
begin
  Result := spool_pdf_output_rotation(FHandle);
end;

function TPdfOutput.Json(const Field: string): string;
var
  Found: PAnsiChar;
begin
  SpoolCheck(spool_pdf_output_json(FHandle, PAnsiChar(SpoolUtf8(Field)), @Found));
  Result := SpoolString(Found);
end;

function PageInfoOf(const Task: ITask): TPdfPageInfo;
var
  Output: IPdfOutput;
  Info: TSpoolPdfInfo;
  Link: TPdfLink;
  Count: Integer;
begin
  Output := OutputOf(Task);
  Info.size := SizeOf(Info);
  SpoolCheck(spool_pdf_output_info(Output.Handle, @Info));
  Result.PageLabel := Output.PageLabel;
  Result.Rotation := Output.Rotation;
  Result.Links := Output.Links;
  Count := 0;
  for Link in Output.Links do
    if (Link.Page >= 0) or (Link.Uri <> '') then
    begin
      Result.Links[Count] := Link;
      Inc(Count);
    end;
  SetLength(Result.Links, Count);
  Result.LinksTruncated := Info.links_truncated <> 0;
end;
