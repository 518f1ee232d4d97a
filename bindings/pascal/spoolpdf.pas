{ spool's PDF renderer for Free Pascal and Lazarus. Pages are drawn in worker processes; each is an
  ITask of the executor, and counts from 0. }
unit SpoolPdf;

{$mode objfpc}{$H+}

interface

uses
  Classes, SysUtils, Spool, SpoolApi;

type
  IPdfDocument = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E11}']
    function PageCount: Integer;
    { In points. }
    procedure GetPageSize(Page: Integer; out Width, Height: Double);
    { 'Title', 'Author' and so on. Empty if not set. }
    function Metadata(const Key: string): string;
    function Handle: PSpoolPdfDocument;
  end;

  { Pixels, an image file or text, as the task was asked. }
  IPdfOutput = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E12}']
    function Width: Integer;
    function Height: Integer;
    function Stride: Integer;
    { The file, or the pixels: top row first, as blue, green, red and $FF. }
    function Data: PByte;
    function Size: SizeInt;
    function Text: string;
    { SPOOL_PDF_WARNING_ bits. }
    function Warnings: UInt64;
    procedure SaveToFile(const FileName: string);
    function Handle: PSpoolPdfOutput;
  end;

  { Releasing the last reference cancels what is pending. }
  IPdfRenderer = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E13}']
    { For DocumentOf. }
    function Open(const FileName: string): ITask;
    function Open(const FileName: string; const Passwords: array of string;
      const Options: TTaskOptions): ITask;
    { For OutputOf. }
    function Render(const Document: IPdfDocument; Page: Integer; const Look: TSpoolPdfRenderOptions;
      const Options: TTaskOptions): ITask;
    function Encode(const Document: IPdfDocument; Page: Integer; const Look: TSpoolPdfRenderOptions;
      const Encoding: TSpoolPdfEncodeOptions; const Options: TTaskOptions): ITask;
    function Text(const Document: IPdfDocument; Page: Integer; const Options: TTaskOptions): ITask;
    function Handle: PSpoolPdfRenderer;
  end;

{ Start the options from Default(...); their size is set for you. }
function NewPdfRenderer(const Executor: IExecutor): IPdfRenderer;
function NewPdfRenderer(const Executor: IExecutor; Options: TSpoolPdfRendererOptions): IPdfRenderer;

{ Options, whose other fields you may then set. }
function AtDpi(Dpi: Double): TSpoolPdfRenderOptions;
function InFormat(Format: TSpoolPdfFormat): TSpoolPdfEncodeOptions;

{ These wait for the task, and raise ESpoolError unless it has succeeded. }
function DocumentOf(const Task: ITask): IPdfDocument;
function OutputOf(const Task: ITask): IPdfOutput;

implementation

uses
  ctypes;

type
  TPdfDocument = class(TInterfacedObject, IPdfDocument)
    FHandle: PSpoolPdfDocument;
    destructor Destroy; override;
    function PageCount: Integer;
    procedure GetPageSize(Page: Integer; out Width, Height: Double);
    function Metadata(const Key: string): string;
    function Handle: PSpoolPdfDocument;
  end;

  TPdfOutput = class(TInterfacedObject, IPdfOutput)
    FHandle: PSpoolPdfOutput;
    destructor Destroy; override;
    function Width: Integer;
    function Height: Integer;
    function Stride: Integer;
    function Data: PByte;
    function Size: SizeInt;
    function Text: string;
    function Warnings: UInt64;
    procedure SaveToFile(const FileName: string);
    function Handle: PSpoolPdfOutput;
  end;

  TPdfRenderer = class(TInterfacedObject, IPdfRenderer)
    FExecutor: IExecutor;
    FHandle: PSpoolPdfRenderer;
    destructor Destroy; override;
    function Open(const FileName: string): ITask;
    function Open(const FileName: string; const Passwords: array of string;
      const Options: TTaskOptions): ITask;
    function Render(const Document: IPdfDocument; Page: Integer; const Look: TSpoolPdfRenderOptions;
      const Options: TTaskOptions): ITask;
    function Encode(const Document: IPdfDocument; Page: Integer; const Look: TSpoolPdfRenderOptions;
      const Encoding: TSpoolPdfEncodeOptions; const Options: TTaskOptions): ITask;
    function Text(const Document: IPdfDocument; Page: Integer; const Options: TTaskOptions): ITask;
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
  Result := spool_pdf_document_metadata(FHandle, PAnsiChar(Key));
end;

function TPdfDocument.Handle: PSpoolPdfDocument;
begin
  Result := FHandle;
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

function TPdfOutput.Size: SizeInt;
var
  Count: csize_t;
begin
  spool_pdf_output_data(FHandle, @Count);
  Result := Count;
end;

function TPdfOutput.Text: string;
begin
  Result := spool_pdf_output_text(FHandle);
end;

function TPdfOutput.Warnings: UInt64;
begin
  Result := spool_pdf_output_warnings(FHandle);
end;

procedure TPdfOutput.SaveToFile(const FileName: string);
var
  Stream: TFileStream;
begin
  Stream := TFileStream.Create(FileName, fmCreate);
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
var
  Pointers: array of PAnsiChar = nil;
  How: TSpoolPdfOpenOptions;
  Call: TTaskCall;
  Index: Integer;
begin
  SetLength(Pointers, Length(Passwords));
  for Index := 0 to High(Passwords) do
    Pointers[Index] := PAnsiChar(Passwords[Index]);
  How := Default(TSpoolPdfOpenOptions);
  How.size := SizeOf(How);
  How.passwords := Pointer(Pointers);
  How.password_count := Length(Pointers);
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(spool_pdf_open(FHandle, PAnsiChar(FileName), @How, Call.Options, Call.Slot));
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
var
  Call: TTaskCall;
begin
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(spool_pdf_text(FHandle, HandleOf(Document), Page, Call.Options, Call.Slot));
end;

function TPdfRenderer.Handle: PSpoolPdfRenderer;
begin
  Result := FHandle;
end;

end.
