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
