{ Part of the unit SpoolPdf: the renderer. }

type
  TPdfRenderer = class(TInterfacedObject, IPdfRenderer)
    FExecutor: IExecutor;
    FHandle: PSpoolPdfRenderer;
    destructor Destroy; override;
    function Open(const FileName: string): ITask; overload;
    function Open(const FileName: string; const Passwords: array of string;
      const Options: TTaskOptions): ITask; overload;
    function Open(const FileName: string; const Passwords: array of string; Flags: UInt64;
      const Options: TTaskOptions): ITask; overload;
    function Page(const Document: IPdfDocument; Index: Integer;
      const Request: IPdfOptions = nil): ITask; overload;
    function Page(const Document: IPdfDocument; Index: Integer; const Request: IPdfOptions;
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
    function Open(Stream: TStream): ITask; overload;
    function Open(Stream: TStream; const Passwords: array of string; Flags: UInt64;
      const Options: TTaskOptions): ITask; overload;
    function Open(const Bytes: TBytes; const Passwords: array of string; Flags: UInt64;
      const Options: TTaskOptions): ITask; overload;
    function Print(const Document: IPdfDocument; Page: Integer; Device: NativeUInt;
      const Look: IPdfOptions = nil; const Token: ICancelToken = nil): UInt64;
    function Attachments(const Document: IPdfDocument; const Options: TTaskOptions): ITask;
    function Images(const Document: IPdfDocument; Page: Integer; const Options: TTaskOptions): ITask;
    function ReadFile(const Document: IPdfDocument; const Files: IPdfFiles; Index: Integer;
      const Options: TTaskOptions): ITask;
    function PageProgressively(const Document: IPdfDocument; Index: Integer;
      const Request: IPdfOptions; OnPartial: TPdfPartialPicture; const Options: TTaskOptions): ITask;
    function Fill(const Document: IPdfDocument; const Values: array of TPdfField;
      Flatten: Boolean = False): ITask; overload;
    function Fill(const Document: IPdfDocument; const Values: array of TPdfField; Flatten: Boolean;
      const Options: TTaskOptions): ITask; overload;
  end;

{ Takes over the handle. }
function WrapRenderer(const Executor: IExecutor; Made: PSpoolPdfRenderer): IPdfRenderer;
var
  Renderer: TPdfRenderer;
begin
  Renderer := TPdfRenderer.Create;
  Renderer.FExecutor := Executor;
  Renderer.FHandle := Made;
  Result := Renderer;
end;

function NewPdfRenderer(const Executor: IExecutor): IPdfRenderer;
begin
  Result := NewPdfRenderer(Executor, Default(TSpoolPdfRendererOptions));
end;

function NewPdfRenderer(const Executor: IExecutor; Options: TSpoolPdfRendererOptions): IPdfRenderer;
var
  Made: PSpoolPdfRenderer;
begin
  Options.size := SizeOf(Options);
  SpoolCheck(spool_pdf_renderer_new(Executor.Handle, @Options, @Made));
  Result := WrapRenderer(Executor, Made);
end;

function NewPdfRenderer(const Executor: IExecutor; const Options: IPdfOptions): IPdfRenderer;
var
  Made: PSpoolPdfRenderer;
begin
  SpoolCheck(spool_pdf_renderer_new_with_options(Executor.Handle, OptionsHandle(Options), @Made));
  Result := WrapRenderer(Executor, Made);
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

type
  { A list of strings as C takes it. }
  TEncodedTexts = record
    Encoded: array of RawByteString;
    Pointers: array of PAnsiChar;
  end;

function EncodeTexts(const Texts: array of string): TEncodedTexts;
var
  Index: Integer;
begin
  Result := Default(TEncodedTexts);
  SetLength(Result.Encoded, Length(Texts));
  SetLength(Result.Pointers, Length(Texts));
  for Index := 0 to High(Texts) do
  begin
    Result.Encoded[Index] := SpoolUtf8(Texts[Index]);
    Result.Pointers[Index] := PAnsiChar(Result.Encoded[Index]);
  end;
end;

{ The result points into Kept. }
function OpenOptions(const Passwords: array of string; Flags: UInt64;
  out Kept: TEncodedTexts): TSpoolPdfOpenOptions;
begin
  Kept := EncodeTexts(Passwords);
  Result := Default(TSpoolPdfOpenOptions);
  Result.size := SizeOf(Result);
  Result.passwords := Pointer(Kept.Pointers);
  Result.password_count := Length(Passwords);
  Result.flags := Flags;
end;

function TPdfRenderer.Open(const FileName: string; const Passwords: array of string; Flags: UInt64;
  const Options: TTaskOptions): ITask;
var
  Path: RawByteString;
  Kept: TEncodedTexts;
  How: TSpoolPdfOpenOptions;
  Call: TTaskCall;
begin
  Path := SpoolUtf8(FileName);
  How := OpenOptions(Passwords, Flags, Kept);
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(
    spool_pdf_open(FHandle, PAnsiChar(Path), @How, Call.Options, Call.Slot));
end;

function ReadToEnd(Stream: TStream): TBytes;
const
  Piece = 1024 * 1024;
var
  Count: NativeInt;
  Got: Integer;
begin
  Result := nil;
  Count := 0;
  { Other streams may raise when asked for their size, or read themselves to find it. }
  if ((Stream is TFileStream) or (Stream is TCustomMemoryStream)) and
    (Stream.Size > Stream.Position) then
    SetLength(Result, Stream.Size - Stream.Position + Piece);
  repeat
    if Length(Result) - Count < Piece then
      SetLength(Result, Count + Count div 2 + Piece);
    Got := Stream.Read(Result[Count], Piece);
    if Got < 0 then
      raise EReadError.Create('the stream could not be read');
    Inc(Count, Got);
  until Got = 0;
  SetLength(Result, Count);
end;

function TPdfRenderer.Open(Stream: TStream): ITask;
begin
  Result := Open(Stream, [], 0, Default(TTaskOptions));
end;

function TPdfRenderer.Open(Stream: TStream; const Passwords: array of string; Flags: UInt64;
  const Options: TTaskOptions): ITask;
begin
  Result := Open(ReadToEnd(Stream), Passwords, Flags, Options);
end;

function TPdfRenderer.Open(const Bytes: TBytes; const Passwords: array of string; Flags: UInt64;
  const Options: TTaskOptions): ITask;
var
  Kept: TEncodedTexts;
  How: TSpoolPdfOpenOptions;
  Call: TTaskCall;
begin
  How := OpenOptions(Passwords, Flags, Kept);
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(spool_pdf_open_bytes(
    FHandle, Pointer(Bytes), Length(Bytes), @How, Call.Options, Call.Slot));
end;

function TPdfRenderer.Print(const Document: IPdfDocument; Page: Integer; Device: NativeUInt;
  const Look: IPdfOptions; const Token: ICancelToken): UInt64;
var
  Stop: PSpoolToken;
  Kept: IPdfRenderer;  { As in ITask.Get. }
begin
  Kept := Self;
  Stop := nil;
  if Token <> nil then
    Stop := Token.Handle;
  SpoolCheck(spool_pdf_print_page(
    Kept.Handle, HandleOf(Document), Page, Pointer(Device), OptionsHandle(Look), Stop, @Result));
end;

function TPdfRenderer.Page(const Document: IPdfDocument; Index: Integer;
  const Request: IPdfOptions): ITask;
begin
  Result := Page(Document, Index, Request, Default(TTaskOptions));
end;

function TPdfRenderer.Page(const Document: IPdfDocument; Index: Integer; const Request: IPdfOptions;
  const Options: TTaskOptions): ITask;
var
  Call: TTaskCall;
begin
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(spool_pdf_page(
    FHandle, HandleOf(Document), Index, OptionsHandle(Request), Call.Options, Call.Slot));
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
