{ spool's PDF renderer for Delphi, Free Pascal and Lazarus. Pages are drawn in worker processes;
  each is an ITask of the executor, and counts from 0. }
unit SpoolPdf;

{$I spool.inc}

interface

uses
  {$IFDEF FPC}Classes, SysUtils,{$ELSE}System.Classes, System.SysUtils,{$ENDIF} Spool, SpoolApi;

type
  { These hold what the structs of <spool/spool.h> do, with strings of their own. }
  TPdfWord = record
    Text: string;
    Box: TSpoolPdfBox;  { In the pixels of the image, or in points if there is only text. }
    Line, Block: Integer;
  end;
  TPdfWords = array of TPdfWord;

  TPdfFacts = record
    NeedsOcr: Boolean;
    ImageCoverage: Double;
    ImageDpi: Double;  { 0 if there is no image. }
    InvisibleChars, UnmappedChars: Integer;
  end;

  TPdfLink = record
    Box: TSpoolPdfBox;  { In points. }
    Page: Integer;      { -1 if it leads to a URI. }
    Uri: string;
  end;

  TPdfPageInfo = record
    PageLabel: string;
    Rotation: Integer;
    Links: array of TPdfLink;
    LinksTruncated: Boolean;
  end;

  TPdfOutlineEntry = record
    Title: string;
    Page: Integer;   { -1 if it leads to no page of this document. }
    Depth: Integer;  { From 0. An entry is followed by its children, which are one deeper. }
  end;

  TPdfOutline = record
    Entries: array of TPdfOutlineEntry;
    Truncated: Boolean;
  end;

  IPdfDocument = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E11}']
    function PageCount: Integer;
    { In points. }
    procedure GetPageSize(Page: Integer; out Width, Height: Double);
    { 'Title', 'Author' and so on. Empty if not set. }
    function Metadata(const Key: string): string;
    function Handle: PSpoolPdfDocument;
    { Empty unless it was opened with SPOOL_PDF_OPEN_OUTLINE. }
    function Outline: TPdfOutline;
  end;

  { Pixels, an image file or text, as the task was asked. }
  IPdfOutput = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E12}']
    function Width: Integer;
    function Height: Integer;
    function Stride: Integer;
    { The file, or the pixels: top row first, as blue, green, red and $FF. }
    function Data: PByte;
    function Size: NativeInt;
    function Text: string;
    { SPOOL_PDF_WARNING_ bits. }
    function Warnings: UInt64;
    procedure SaveToFile(const FileName: string);
    function Handle: PSpoolPdfOutput;
    { Empty unless they were asked for. Each call makes a copy. }
    function Words: TPdfWords;
    { Raises ESpoolError unless the text was asked for. }
    function Facts: TPdfFacts;
  end;

  { Releasing the last reference cancels what is pending. }
  IPdfRenderer = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E13}']
    { For DocumentOf. }
    function Open(const FileName: string): ITask; overload;
    function Open(const FileName: string; const Passwords: array of string;
      const Options: TTaskOptions): ITask; overload;
    { Flags is 0 or SPOOL_PDF_OPEN_OUTLINE. }
    function Open(const FileName: string; const Passwords: array of string; Flags: UInt64;
      const Options: TTaskOptions): ITask; overload;
    { For OutputOf. }
    function Render(const Document: IPdfDocument; Page: Integer; const Look: TSpoolPdfRenderOptions;
      const Options: TTaskOptions): ITask;
    function Encode(const Document: IPdfDocument; Page: Integer; const Look: TSpoolPdfRenderOptions;
      const Encoding: TSpoolPdfEncodeOptions; const Options: TTaskOptions): ITask;
    function Text(const Document: IPdfDocument; Page: Integer; const Options: TTaskOptions): ITask;
      overload;
    function Text(const Document: IPdfDocument; Page: Integer; const How: TSpoolPdfTextOptions;
      const Options: TTaskOptions): ITask; overload;
    { For PageInfoOf. }
    function PageInfo(const Document: IPdfDocument; Page: Integer;
      const Options: TTaskOptions): ITask;
    function Handle: PSpoolPdfRenderer;
  end;

{ Start the options from Default(...); their size is set for you. }
function NewPdfRenderer(const Executor: IExecutor): IPdfRenderer; overload;
function NewPdfRenderer(const Executor: IExecutor; Options: TSpoolPdfRendererOptions): IPdfRenderer;
  overload;

{ Options, whose other fields you may then set. }
function AtDpi(Dpi: Double): TSpoolPdfRenderOptions;
function InFormat(Format: TSpoolPdfFormat): TSpoolPdfEncodeOptions;
{ Flags are SPOOL_PDF_TEXT_ bits. }
function AsText(Flags: UInt64): TSpoolPdfTextOptions;

{ These wait for the task, and raise ESpoolError unless it has succeeded. }
function DocumentOf(const Task: ITask): IPdfDocument;
function OutputOf(const Task: ITask): IPdfOutput;
function PageInfoOf(const Task: ITask): TPdfPageInfo;

implementation

type
  TPdfDocument = class(TInterfacedObject, IPdfDocument)
    FHandle: PSpoolPdfDocument;
    destructor Destroy; override;
    function PageCount: Integer;
    procedure GetPageSize(Page: Integer; out Width, Height: Double);
    function Metadata(const Key: string): string;
    function Handle: PSpoolPdfDocument;
    function Outline: TPdfOutline;
  end;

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
  end;

  TPdfRenderer = class(TInterfacedObject, IPdfRenderer)
    FExecutor: IExecutor;
    FHandle: PSpoolPdfRenderer;
    destructor Destroy; override;
    function Open(const FileName: string): ITask; overload;
    function Open(const FileName: string; const Passwords: array of string;
      const Options: TTaskOptions): ITask; overload;
    function Open(const FileName: string; const Passwords: array of string; Flags: UInt64;
      const Options: TTaskOptions): ITask; overload;
    function Render(const Document: IPdfDocument; Page: Integer; const Look: TSpoolPdfRenderOptions;
      const Options: TTaskOptions): ITask;
    function Encode(const Document: IPdfDocument; Page: Integer; const Look: TSpoolPdfRenderOptions;
      const Encoding: TSpoolPdfEncodeOptions; const Options: TTaskOptions): ITask;
    function Text(const Document: IPdfDocument; Page: Integer; const Options: TTaskOptions): ITask;
      overload;
    function Text(const Document: IPdfDocument; Page: Integer; const How: TSpoolPdfTextOptions;
      const Options: TTaskOptions): ITask; overload;
    function PageInfo(const Document: IPdfDocument; Page: Integer;
      const Options: TTaskOptions): ITask;
    function Handle: PSpoolPdfRenderer;
  end;

function AtDpi(Dpi: Double): TSpoolPdfRenderOptions;
begin
  Result := Default(TSpoolPdfRenderOptions);
  Result.size := SizeOf(Result);
  Result.dpi := Dpi;
end;

function InFormat(Format: TSpoolPdfFormat): TSpoolPdfEncodeOptions;
begin
  Result := Default(TSpoolPdfEncodeOptions);
  Result.size := SizeOf(Result);
  Result.format := Format;
end;

function AsText(Flags: UInt64): TSpoolPdfTextOptions;
begin
  Result := Default(TSpoolPdfTextOptions);
  Result.size := SizeOf(Result);
  Result.flags := Flags;
end;

function HandleOf(const Document: IPdfDocument): PSpoolPdfDocument;
begin
  if Document = nil then
    Exit(nil);
  Result := Document.Handle;
end;

function DocumentOf(const Task: ITask): IPdfDocument;
var
  Made: PSpoolPdfDocument;
  Document: TPdfDocument;
  Kept: ITask;  { As in ITask.Get. }
begin
  Kept := Task;
  SpoolCheck(spool_pdf_task_document(Kept.Handle, @Made));
  Document := TPdfDocument.Create;
  Document.FHandle := Made;
  Result := Document;
end;

destructor TPdfDocument.Destroy;
begin
  spool_pdf_document_free(FHandle);
  inherited;
end;

function TPdfDocument.PageCount: Integer;
begin
  Result := spool_pdf_document_page_count(FHandle);
end;

procedure TPdfDocument.GetPageSize(Page: Integer; out Width, Height: Double);
begin
  SpoolCheck(spool_pdf_document_page_size(FHandle, Page, @Width, @Height));
end;

function TPdfDocument.Metadata(const Key: string): string;
begin
  Result := SpoolString(spool_pdf_document_metadata(FHandle, PAnsiChar(SpoolUtf8(Key))));
end;

function TPdfDocument.Handle: PSpoolPdfDocument;
begin
  Result := FHandle;
end;

function TPdfDocument.Outline: TPdfOutline;
var
  Entry: TSpoolPdfOutlineEntry;
  Truncated, Index: Integer;
begin
  Result := Default(TPdfOutline);
  SetLength(Result.Entries, spool_pdf_document_outline_count(FHandle, @Truncated));
  Result.Truncated := Truncated <> 0;
  Entry.size := SizeOf(Entry);
  for Index := 0 to High(Result.Entries) do
  begin
    SpoolCheck(spool_pdf_document_outline_entry(FHandle, Index, @Entry));
    Result.Entries[Index].Title := SpoolString(Entry.title);
    Result.Entries[Index].Page := Entry.page;
    Result.Entries[Index].Depth := Entry.depth;
  end;
end;

function OutputOf(const Task: ITask): IPdfOutput;
var
  Made: PSpoolPdfOutput;
  Output: TPdfOutput;
  Kept: ITask;  { As in ITask.Get. }
begin
  Kept := Task;
  SpoolCheck(spool_pdf_task_output(Kept.Handle, @Made));
  Output := TPdfOutput.Create;
  Output.FHandle := Made;
  Result := Output;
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
end;

function TPdfOutput.Size: NativeInt;
var
  Count: NativeUInt;
begin
  spool_pdf_output_data(FHandle, @Count);
  Result := Count;
end;

function TPdfOutput.Text: string;
begin
  Result := SpoolString(spool_pdf_output_text(FHandle));
end;

function TPdfOutput.Warnings: UInt64;
begin
  Result := spool_pdf_output_warnings(FHandle);
end;

procedure TPdfOutput.SaveToFile(const FileName: string);
var
  Stream: TFileStream;
begin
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

function TPdfOutput.Words: TPdfWords;
var
  Found: TSpoolPdfWord;
  Index: Integer;
begin
  Result := nil;
  SetLength(Result, spool_pdf_output_word_count(FHandle));
  Found.size := SizeOf(Found);
  for Index := 0 to High(Result) do
  begin
    SpoolCheck(spool_pdf_output_word(FHandle, Index, @Found));
    Result[Index].Text := SpoolString(Found.text);
    Result[Index].Box := Found.box;
    Result[Index].Line := Found.line;
    Result[Index].Block := Found.block;
  end;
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
end;

function PageInfoOf(const Task: ITask): TPdfPageInfo;
var
  Output: IPdfOutput;
  Info: TSpoolPdfInfo;
  Link: TSpoolPdfLink;
  Index: Integer;
begin
  Output := OutputOf(Task);
  Info.size := SizeOf(Info);
  SpoolCheck(spool_pdf_output_info(Output.Handle, @Info));
  Result := Default(TPdfPageInfo);
  Result.PageLabel := SpoolString(Info.label_);
  Result.Rotation := Info.rotation;
  Result.LinksTruncated := Info.links_truncated <> 0;
  SetLength(Result.Links, Info.link_count);
  Link.size := SizeOf(Link);
  for Index := 0 to High(Result.Links) do
  begin
    SpoolCheck(spool_pdf_output_link(Output.Handle, Index, @Link));
    Result.Links[Index].Box := Link.box;
    Result.Links[Index].Page := Link.page;
    Result.Links[Index].Uri := SpoolString(Link.uri);
  end;
end;

function NewPdfRenderer(const Executor: IExecutor): IPdfRenderer;
begin
  Result := NewPdfRenderer(Executor, Default(TSpoolPdfRendererOptions));
end;

function NewPdfRenderer(const Executor: IExecutor; Options: TSpoolPdfRendererOptions): IPdfRenderer;
var
  Made: PSpoolPdfRenderer;
  Renderer: TPdfRenderer;
begin
  Options.size := SizeOf(Options);
  SpoolCheck(spool_pdf_renderer_new(Executor.Handle, @Options, @Made));
  Renderer := TPdfRenderer.Create;
  Renderer.FExecutor := Executor;
  Renderer.FHandle := Made;
  Result := Renderer;
end;

destructor TPdfRenderer.Destroy;
begin
  spool_pdf_renderer_free(FHandle);
  inherited;
end;

function TPdfRenderer.Open(const FileName: string): ITask;
begin
  Result := Open(FileName, [], Default(TTaskOptions));
end;

function TPdfRenderer.Open(const FileName: string; const Passwords: array of string;
  const Options: TTaskOptions): ITask;
begin
  Result := Open(FileName, Passwords, 0, Options);
end;

function TPdfRenderer.Open(const FileName: string; const Passwords: array of string; Flags: UInt64;
  const Options: TTaskOptions): ITask;
var
  Path: RawByteString;
  Encoded: array of RawByteString;
  Pointers: array of PAnsiChar;
  How: TSpoolPdfOpenOptions;
  Call: TTaskCall;
  Index: Integer;
begin
  Path := SpoolUtf8(FileName);
  Encoded := nil;
  Pointers := nil;
  SetLength(Encoded, Length(Passwords));
  SetLength(Pointers, Length(Passwords));
  for Index := 0 to High(Passwords) do
  begin
    Encoded[Index] := SpoolUtf8(Passwords[Index]);
    Pointers[Index] := PAnsiChar(Encoded[Index]);
  end;
  How := Default(TSpoolPdfOpenOptions);
  How.size := SizeOf(How);
  How.passwords := Pointer(Pointers);
  How.password_count := Length(Pointers);
  How.flags := Flags;
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(spool_pdf_open(FHandle, PAnsiChar(Path), @How, Call.Options, Call.Slot));
end;

function TPdfRenderer.Render(const Document: IPdfDocument; Page: Integer;
  const Look: TSpoolPdfRenderOptions; const Options: TTaskOptions): ITask;
var
  Call: TTaskCall;
begin
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(
    spool_pdf_render(FHandle, HandleOf(Document), Page, @Look, Call.Options, Call.Slot));
end;

function TPdfRenderer.Encode(const Document: IPdfDocument; Page: Integer;
  const Look: TSpoolPdfRenderOptions; const Encoding: TSpoolPdfEncodeOptions;
  const Options: TTaskOptions): ITask;
var
  Call: TTaskCall;
begin
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(
    spool_pdf_encode(FHandle, HandleOf(Document), Page, @Look, @Encoding, Call.Options, Call.Slot));
end;

function TPdfRenderer.Text(const Document: IPdfDocument; Page: Integer;
  const Options: TTaskOptions): ITask;
begin
  Result := Text(Document, Page, AsText(0), Options);
end;

function TPdfRenderer.Text(const Document: IPdfDocument; Page: Integer;
  const How: TSpoolPdfTextOptions; const Options: TTaskOptions): ITask;
var
  Call: TTaskCall;
begin
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(
    spool_pdf_text_with_options(FHandle, HandleOf(Document), Page, @How, Call.Options, Call.Slot));
end;

function TPdfRenderer.PageInfo(const Document: IPdfDocument; Page: Integer;
  const Options: TTaskOptions): ITask;
var
  Call: TTaskCall;
begin
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(
    spool_pdf_page_info(FHandle, HandleOf(Document), Page, Call.Options, Call.Slot));
end;

function TPdfRenderer.Handle: PSpoolPdfRenderer;
begin
  Result := FHandle;
end;

end.
