{ spool's PDF renderer for Delphi, Free Pascal and Lazarus. Pages are drawn in worker processes;
  each is an ITask of the executor, and counts from 0. }
unit SpoolPdf;

{$I spool.inc}

interface

uses
  {$IFDEF FPC}Classes, SysUtils,{$ELSE}System.Classes, System.SysUtils,{$ENDIF} Spool, SpoolApi;

type
  { These hold what the structs of <spool/pdf.h> do, with strings of their own. }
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
    InvisibleChars, UnmappedChars, HiddenChars: Integer;
  end;

  TPdfLink = record
    Box: TSpoolPdfBox;  { In the pixels of the image, or in points if there is none. }
    Page: Integer;      { -1 if it leads to a URI. }
    Uri: string;
  end;
  TPdfLinks = array of TPdfLink;

  { In points. }
  TPdfSize = record
    Width, Height: Double;
  end;

  TPdfPageInfo = record
    PageLabel: string;
    Rotation: Integer;
    Links: TPdfLinks;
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

  { Any options of the command, by name. Each is for a renderer, a page or a batch, and a call that
    cannot honour one raises ESpoolError. Calls copy what they need, and nil is all defaults. }
  IPdfOptions = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E21}']
    { Each changes this object and gives it back, or raises ESpoolError and changes nothing. No
      other thread may use it meanwhile. }
    function Put(const Name, Value: string): IPdfOptions; overload;
    function Put(const Name: string; Value: Double): IPdfOptions; overload;
    function Put(const Name: string; Value: Boolean): IPdfOptions; overload;
    function Handle: PSpoolPdfOptions;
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

  { A page: any mix of a picture, text and parts, as was asked. }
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
    { Writes Data as it is. Raises ESpoolError, and writes nothing, if the name has the extension of
      an image format that Data is not in. }
    procedure SaveToFile(const FileName: string);
    function Handle: PSpoolPdfOutput;
    { Empty unless they were asked for. Each call makes a copy. }
    function Words: TPdfWords;
    { Raises ESpoolError unless the text was asked for. }
    function Facts: TPdfFacts;
    { Like Words. }
    function Links: TPdfLinks;
    { What the document calls the page, such as 'iv', or empty. }
    function PageLabel: string;
    function PageSize: TPdfSize;
    { The page's own, in degrees clockwise. }
    function Rotation: Integer;
    { One field or part, such as 'words', or an object with them all. Pages count from 1 there.
      Raises ESpoolError if it has no such field. }
    function Json(const Field: string = ''): string;
  end;

  { psSkipped: with 'resume', the folder holds the page already. }
  TPdfPageStatus = (psOk, psSkipped, psFailed, psCancelled);

  { What became of a page, or of an input that failed as a whole. }
  IPdfReport = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E22}']
    function Status: TPdfPageStatus;
    { The input, as it was named or found. }
    function FileName: string;
    { -1 where the whole input failed. }
    function Page: Integer;
    { Of the input, or 0 if that did not open. }
    function PageCount: Integer;
    { The file that holds the page, or empty. }
    function OutputFile: string;
    { SPOOL_OK and empty, unless Status is psFailed. }
    function Error: TSpoolStatus;
    function ErrorMessage: string;
    { Raises ESpoolError unless Status is psOk. }
    function Output: IPdfOutput;
    { Its line as in `spool render --json`, with the text and parts that it has. }
    function Json: string;
    function Handle: PSpoolPdfReport;
  end;

  TPdfSummary = record
    { These count the reports that have been given. }
    Ok, Skipped, Failed, Cancelled: Integer;
    { There are no more reports. The next two are set from then on. }
    Ended: Boolean;
    { It was cancelled, or its executor shut down. }
    Interrupted: Boolean;
    { SPOOL_OK, or a reported failure after which it gave up: a full disk, say. }
    StoppedBy: TSpoolStatus;
  end;

  { Makes the same request of each page of many inputs. It moves on only while you ask for its next
    report. Releasing the last reference cancels what is left, and removes unfinished files. }
  IPdfBatch = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E23}']
    { A file or a folder. Reports and output files are named after Name, by default the path. }
    procedure Add(const Path: string; const Name: string = '');
    { The bytes are copied. }
    procedure AddBytes(const Bytes: TBytes; const Name: string);
    { Says that nothing more will be added. Without 'keep_open', asking for a report does that. }
    procedure Close;
    { False at the end, and on time-out: Summary.Ended tells which. A bad input or page is a report,
      not an exception. }
    function Next(out Report: IPdfReport; Timeout: TTimeout = SpoolForever): Boolean;
    { The same without blocking, for ReportOf. Cancelling the task loses no report. }
    function NextTask(Reply: TTaskReply): ITask; overload;
    function NextTask(const Options: TTaskOptions): ITask; overload;
    { It does not block. Pages under way are still reported, as cancelled. }
    procedure Cancel;
    function Summary: TPdfSummary;
    function Handle: PSpoolPdfBatch;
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
    { For OutputOf: any mix of a picture, text and parts, from one loading of the page. The picture
      is pixels, or with 'format' an image file. }
    function Page(const Document: IPdfDocument; Index: Integer;
      const Request: IPdfOptions = nil): ITask; overload;
    function Page(const Document: IPdfDocument; Index: Integer; const Request: IPdfOptions;
      const Options: TTaskOptions): ITask; overload;
    { These are short for Page. }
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

function NewPdfOptions: IPdfOptions;

{ Start the options from Default(...); their size is set for you. }
function NewPdfRenderer(const Executor: IExecutor): IPdfRenderer; overload;
function NewPdfRenderer(const Executor: IExecutor; Options: TSpoolPdfRendererOptions): IPdfRenderer;
  overload;
function NewPdfRenderer(const Executor: IExecutor; const Options: IPdfOptions): IPdfRenderer;
  overload;
{ It takes the options of a page and of a batch. With 'output' it writes files, as `spool render`
  does. It holds a reference to Renderer. }
function NewPdfBatch(const Renderer: IPdfRenderer; const Options: IPdfOptions = nil): IPdfBatch;

{ Options, whose other fields you may then set. }
function AtDpi(Dpi: Double): TSpoolPdfRenderOptions;
function InFormat(Format: TSpoolPdfFormat): TSpoolPdfEncodeOptions;
{ Flags are SPOOL_PDF_TEXT_ bits. }
function AsText(Flags: UInt64): TSpoolPdfTextOptions;

{ These wait for the task, and raise ESpoolError unless it has succeeded. }
function DocumentOf(const Task: ITask): IPdfDocument;
function OutputOf(const Task: ITask): IPdfOutput;
function PageInfoOf(const Task: ITask): TPdfPageInfo;
{ nil at the end of the batch. }
function ReportOf(const Task: ITask): IPdfReport;

implementation

{$I pdf/options.inc}
{$I pdf/document.inc}
{$I pdf/output.inc}
{$I pdf/renderer.inc}
{$I pdf/batch.inc}

end.
