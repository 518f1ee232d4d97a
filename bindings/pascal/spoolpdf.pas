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
    Font: string;
    Size: Double;
    Bold, Italic: Boolean;
    { Its place in the text. Places count Unicode characters from 0, so they are no index into a
      string: use IPdfOutput.TextBetween. }
    Start, Stop: Integer;
  end;
  TPdfWords = array of TPdfWord;

  TPdfFacts = record
    NeedsOcr: Boolean;
    ImageCoverage: Double;
    ImageDpi: Double;  { 0 if there is no image. }
    InvisibleChars, UnmappedChars, HiddenChars: Integer;
  end;

  TPdfBoxes = array of TSpoolPdfBox;
  TPdfStrings = array of string;

  { lkNamed is an action such as NextPage. Only an entry of the outline may be lkNone. }
  TPdfLinkKind = (lkPage, lkUri, lkFile, lkNamed, lkNone);

  TPdfLink = record
    Box: TSpoolPdfBox;  { In the pixels of the image, or in points if there is none. }
    Page: Integer;      { -1 if it leads to no page of this document. }
    Uri: string;
    Kind: TPdfLinkKind;
    Left, Top: Double;  { In points on that page, or -1. }
    Zoom: Double;       { 1 is actual size, and 0 is unset. }
    Target: string;     { The other file, or the name of the action. }
  end;
  TPdfLinks = array of TPdfLink;

  TPdfCharacter = record
    Text: string;
    Box: TSpoolPdfBox;
    Start: Integer;
  end;
  TPdfCharacters = array of TPdfCharacter;

  TPdfMatch = record
    Text: string;
    Start, Stop: Integer;
    Boxes: TPdfBoxes;  { One for each line. }
  end;
  TPdfMatches = array of TPdfMatch;

  TPdfFieldKind = (fkText, fkCheckBox, fkRadio, fkChoice, fkSignature, fkButton);

  TPdfField = record
    Name: string;
    Kind: TPdfFieldKind;
    { A check box has Checked, a choice of several Values, and any other field Value. }
    Value: string;
    Checked: Boolean;
    Values, Options: TPdfStrings;
    ReadOnly: Boolean;
    Box: TSpoolPdfBox;
  end;
  TPdfFields = array of TPdfField;

  TPdfAnnotation = record
    Kind: string;  { Such as 'highlight'. }
    Text, Author: string;
    Box: TSpoolPdfBox;
    Quoted: string;  { The page's text that it marks. }
  end;
  TPdfAnnotations = array of TPdfAnnotation;

  TPdfCell = record
    Row, Column, RowSpan, ColumnSpan: Integer;
    Head: Boolean;
    Text: string;
    Box: TSpoolPdfBox;
  end;

  TPdfBlockKind = (bkHeading, bkParagraph, bkListItem, bkTable, bkFigure, bkCaption, bkCode,
    bkFootnote, bkHeader, bkFooter);

  TPdfBlock = record
    Kind: TPdfBlockKind;
    Text: string;
    Box: TSpoolPdfBox;
    Level: Integer;  { Of a heading or a list item, from 1. Otherwise 0. }
    Cells: array of TPdfCell;
    Start, Stop: Integer;
  end;
  TPdfBlocks = array of TPdfBlock;

  { In points. }
  TPdfSize = record
    Width, Height: Double;
  end;

  TPdfPageInfo = record
    PageLabel: string;
    Rotation: Integer;
    Links: TPdfLinks;  { Those that lead to a page or a URI. }
    LinksTruncated: Boolean;
  end;

  TPdfOutlineEntry = record
    Title: string;
    Page: Integer;   { -1 if it leads to no page of this document. }
    Depth: Integer;  { From 0. An entry is followed by its children, which are one deeper. }
    { As in TPdfLink. }
    Kind: TPdfLinkKind;
    Left, Top, Zoom: Double;
    Uri, Target: string;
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
    { Like Words. Matches are those of the option 'find'. }
    function Characters: TPdfCharacters;
    function Blocks: TPdfBlocks;
    function Fields: TPdfFields;
    function Annotations: TPdfAnnotations;
    function Matches: TPdfMatches;
    { These four are for selecting, and need the part 'characters'. The first gives the Start of the
      nearest character within Reach, or -1. The second gives the place for a caret. }
    function CharacterAt(X, Y: Double; Reach: Double = 0): Integer;
    function PlaceAt(X, Y: Double): Integer;
    function TextBetween(Start, Stop: Integer): string;
    function BoxesBetween(Start, Stop: Integer): TPdfBoxes;
    { Whether the page was drawn with 'transparent'. }
    function HasAlpha: Boolean;
    { Puts the pixels straight into a bitmap of yours that has at least Width by Height. RowStride
      is the bytes from one row to the next below it, and so negative for a bottom-up DIB. Raises
      ESpoolError if the page has no pixels. }
    procedure CopyPixels(TopRow: Pointer; RowStride: Integer;
      Format: Integer = SPOOL_PDF_PIXELS_BGRA);
  end;

  { Tag is that of the task's options. }
  TPdfPartialPicture = {$IFNDEF FPC}reference to{$ENDIF}
    procedure(const Picture: IPdfOutput; Tag: NativeInt){$IFDEF FPC} of object{$ENDIF};

  { A document's attachments, or a page's images. }
  IPdfFiles = interface
    ['{DE0F5A0B-6F53-4C0B-9B55-2B1D0C3A7E24}']
    function Count: Integer;
    { Of an attachment. It is not safe as a path. }
    function Name(Index: Integer): string;
    { Of an attachment, or -1. }
    function Size(Index: Integer): Int64;
    { An array with all that is known of each, such as an image's format. }
    function Json: string;
    function Handle: PSpoolPdfFiles;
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
    { These copy the stream from its position on, so it may be freed at once. }
    function Open(Stream: TStream): ITask; overload;
    function Open(Stream: TStream; const Passwords: array of string; Flags: UInt64;
      const Options: TTaskOptions): ITask; overload;
    function Open(const Bytes: TBytes; const Passwords: array of string; Flags: UInt64;
      const Options: TTaskOptions): ITask; overload;
    { Only on Windows: prints a page on an HDC such as Printer.Canvas.Handle, in bands, and waits for
      that. It is centred at actual size, or shrunk to fit. Look may set 'gray', 'mono' or 'rotate'.
      It returns SPOOL_PDF_WARNING_ bits. }
    function Print(const Document: IPdfDocument; Page: Integer; Device: NativeUInt;
      const Look: IPdfOptions = nil; const Token: ICancelToken = nil): UInt64;
    { These two are for FilesOf. }
    function Attachments(const Document: IPdfDocument; const Options: TTaskOptions): ITask;
    function Images(const Document: IPdfDocument; Page: Integer; const Options: TTaskOptions): ITask;
    { For FileBytesOf. }
    function ReadFile(const Document: IPdfDocument; const Files: IPdfFiles; Index: Integer;
      const Options: TTaskOptions): ITask;
    { As Page, and while a slow page is being drawn OnPartial gets its pixels so far, a few times a
      second. It runs as the reply does, which it needs, but never once the task has ended. }
    function PageProgressively(const Document: IPdfDocument; Index: Integer;
      const Request: IPdfOptions; OnPartial: TPdfPartialPicture; const Options: TTaskOptions): ITask;
    { For FileBytesOf: a new PDF whose form has these values, from FieldValue or IPdfOutput.Fields. The
      task fails with SPOOL_PDF_INVALID_VALUE if the form refuses one. }
    function Fill(const Document: IPdfDocument; const Values: array of TPdfField;
      Flatten: Boolean = False): ITask; overload;
    function Fill(const Document: IPdfDocument; const Values: array of TPdfField; Flatten: Boolean;
      const Options: TTaskOptions): ITask; overload;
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

{ For Fill: a text or one option, a check box, or several options. }
function FieldValue(const Name, Value: string): TPdfField; overload;
function FieldValue(const Name: string; Checked: Boolean): TPdfField; overload;
function FieldValue(const Name: string; const Values: array of string): TPdfField; overload;

{ These wait for the task, and raise ESpoolError unless it has succeeded. }
function DocumentOf(const Task: ITask): IPdfDocument;
function OutputOf(const Task: ITask): IPdfOutput;
function PageInfoOf(const Task: ITask): TPdfPageInfo;
function FilesOf(const Task: ITask): IPdfFiles;
function FileBytesOf(const Task: ITask): TBytes;
{ nil at the end of the batch. }
function ReportOf(const Task: ITask): IPdfReport;

{ Where a box in points is in the picture that Request would give of a page of this size, and back. }
function ToPixels(const Request: IPdfOptions; const Size: TPdfSize;
  const Box: TSpoolPdfBox): TSpoolPdfBox;
function ToPoints(const Request: IPdfOptions; const Size: TPdfSize;
  const Box: TSpoolPdfBox): TSpoolPdfBox;

{ From its position on. The stream need not know its size. }
function ReadToEnd(Stream: TStream): TBytes;

implementation

{$I pdf/options.inc}
{$I pdf/document.inc}
{$I pdf/output.inc}
{$I pdf/parts.inc}
{$I pdf/selection.inc}
{$I pdf/renderer.inc}
{$I pdf/progressive.inc}
{$I pdf/fill.inc}
{$I pdf/files.inc}
{$I pdf/batch.inc}

end.
