{ A PDF viewer for the VCL and the LCL. Set FileName, and it scrolls, zooms, selects, copies and
  searches, and shows links and the outline. It never waits for a page. Pages count from 0. }
unit SpoolPdfView;

{$I ../spool.inc}

interface

uses
  {$IFDEF FPC}Classes, SysUtils, Types, LCLType, Graphics, Controls, ExtCtrls, Clipbrd,
  {$ELSE}Winapi.Windows, System.Classes, System.SysUtils, System.Types, Vcl.Graphics, Vcl.Controls,
  Vcl.ExtCtrls, Vcl.Clipbrd,{$ENDIF}
  Spool, SpoolApi, SpoolPdf, SpoolPdfBar, SpoolPdfOutline, SpoolPdfPages;

const
  DefaultPdfViewColor = TColor($5C5652);

type
  TPdfFit = (pfNone, pfWidth, pfPage);
  TPdfErrorEvent = procedure(Sender: TObject; Status: TSpoolStatus; const Message: string) of object;
  TPdfLinkEvent = procedure(Sender: TObject; const Uri: string) of object;

  { Its events come as replies do, never inside one of its own calls. So each may free it, or give it
    another file. }
  TSpoolPdfView = class(TCustomControl)
  private
    FPages: TSpoolPdfPages;
    FOutline: TSpoolPdfOutline;
    FSplitter: TSplitter;
    FFindBar, FPageBar, FPasswordBar: TSpoolPdfBar;
    { Brings OnChange once a document has been closed. }
    FClosedTimer: TTimer;
    FRenderer: IPdfRenderer;
    FDocument: IPdfDocument;
    FFileName, FPassword, FPhrase: string;
    { What the user gave for this file. }
    FTypedPassword: string;
    { From LoadFromStream. }
    FBytes: TBytes;
    FHasBytes: Boolean;
    { While a document opens. Cancelling it disowns the reply. }
    FOpeningWanted: ICancelSource;
    { These three are for the next document. With one open, FPages has them. }
    FPage: Integer;
    FZoom: Double;
    FFit: TPdfFit;
    FShowOutline: Boolean;
    FOnOpen, FOnChange: TNotifyEvent;
    FOnError: TPdfErrorEvent;
    FOnLink: TPdfLinkEvent;
    procedure SetFileName(const Value: string);
    procedure SetPassword(const Value: string);
    function GetRenderer: IPdfRenderer;
    procedure SetRenderer(const Value: IPdfRenderer);
    function GetPage: Integer;
    procedure SetPage(Value: Integer);
    function GetZoom: Double;
    procedure SetZoom(Value: Double);
    function GetFit: TPdfFit;
    procedure SetFit(Value: TPdfFit);
    procedure SetShowOutline(Value: Boolean);
    procedure StopOpening;
    procedure CloseDocument;
    procedure Closed(Sender: TObject);
    procedure StartOpening;
    procedure Opened(const Task: ITask; const Outcome: TTaskSnapshot);
    procedure Fail(Status: TSpoolStatus; const Message: string);
    procedure PagesEvent(Event: TSpoolPdfViewEvent; const Words: string);
    procedure EntryChosen(const Entry: TPdfOutlineEntry; Clicked: Boolean);
    procedure PartKeyDown(Sender: TObject; var Key: Word; Shift: TShiftState);
    procedure FindBarAction(Asked: TBarAction);
    procedure PageBarAction(Asked: TBarAction);
    procedure PasswordBarAction(Asked: TBarAction);
    procedure ShowMatches;
    procedure HideBar(Bar: TSpoolPdfBar);
  protected
    procedure Loaded; override;
  public
    constructor Create(AOwner: TComponent); override;
    destructor Destroy; override;
    procedure GetChildren(Proc: TGetChildProc; Root: TComponent); override;
    procedure SetFocus; override;
    { Copies the stream from its position on, and empties FileName. }
    procedure LoadFromStream(Stream: TStream);
    function PageCount: Integer;
    { Asks for the number of a page to go to. }
    procedure ShowPageBar;
    { Where a page is, in this control's pixels. }
    function PageRect(Index: Integer): TRect;
    { All that is in view has been drawn, or has failed. }
    function Complete: Boolean;

    function HasSelection: Boolean;
    procedure SelectAll;
    { The clipboard gets the text once its pages have been read. }
    procedure CopyToClipboard;

    procedure ShowFindBar;
    { Highlights a phrase in the whole document, and goes to its first match from the current page
      on. An empty one ends the search, and so does another file. Without a document, it holds for
      the next one. }
    procedure Find(const Phrase: string);
    procedure FindNext(Backwards: Boolean = False);
    function Searching: Boolean;
    { So far. }
    function MatchCount: Int64;
    { From 0, or -1. }
    function MatchIndex: Int64;

    { nil until OnOpen. }
    property Document: IPdfDocument read FDocument;
    { By default one that all views share. Setting it opens the document again. }
    property Renderer: IPdfRenderer read GetRenderer write SetRenderer;
    { Setting it tries again a document that has not opened. It is never stored in the form. }
    property Password: string read FPassword write SetPassword;
    { It may be set as soon as FileName has been. }
    property Page: Integer read GetPage write SetPage;
    { 1 is actual size. Setting it makes Fit pfNone. }
    property Zoom: Double read GetZoom write SetZoom;
  published
    property FileName: string read FFileName write SetFileName;
    property Fit: TPdfFit read GetFit write SetFit default pfWidth;
    { Where the document has one. }
    property ShowOutline: Boolean read FShowOutline write SetShowOutline default True;
    property OnOpen: TNotifyEvent read FOnOpen write FOnOpen;
    { The document, the page, the zoom, the selection or the search may have changed. }
    property OnChange: TNotifyEvent read FOnChange write FOnChange;
    { A document did not open, or a copy lacks pages. The view shows that, or asks for the password. }
    property OnError: TPdfErrorEvent read FOnError write FOnError;
    { A click on a link to an http, https or mailto address. Without a handler the system opens it. }
    property OnLink: TPdfLinkEvent read FOnLink write FOnLink;
    property Align;
    property Anchors;
    property Color default DefaultPdfViewColor;
    property Constraints;
    property Enabled;
    property Font;
    property ParentFont;
    property PopupMenu;
    property TabOrder;
    property Visible;
  end;

procedure Register;

implementation

uses
  SpoolPdfToolkit;

resourcestring
  SFind = 'Find:';
  SPrevious = 'Previous';
  SNext = 'Next';
  SClose = 'Close';
  SSearching = 'Searching...';
  SNoMatches = 'No matches';
  SMatchOf = '%d of %d';
  SUnsearched = ' (pages that could not be read: %d)';
  SPassword = 'Password:';
  SOpen = 'Open';
  SPasswordRequired = 'This document needs a password.';
  SWrongPassword = 'That password is wrong.';
  SPage = 'Page:';
  SGo = 'Go';
  SPageRange = '1 to %d';
  SCopying = 'Copying...';
  SNotCopied = 'Left out of the copy: ';

const
  { In pixels at 96 dpi. }
  OutlineWidth = 220;
  { In characters, each of up to 4 bytes: the most that always fits the option 'find'. }
  LongestPhrase = 500;

procedure Register;
begin
  RegisterComponents('Spool', [TSpoolPdfView]);
end;

constructor TSpoolPdfView.Create(AOwner: TComponent);
begin
  inherited;
  SetBounds(0, 0, 400, 300);
  Color := DefaultPdfViewColor;
  FZoom := 1;
  FFit := pfWidth;
  FShowOutline := True;

  FPages := TSpoolPdfPages.Create(Self);
  FPages.Align := alClient;
  FPages.OnEvent := PagesEvent;
  FPages.OnKeyDown := PartKeyDown;
  FPages.Parent := Self;

  FOutline := TSpoolPdfOutline.Create(Self);
  FOutline.Width := 0;
  FOutline.OnChoose := EntryChosen;
  FOutline.OnKeyDown := PartKeyDown;
  FOutline.Parent := Self;
  FSplitter := TSplitter.Create(Self);
  FSplitter.ControlStyle := FSplitter.ControlStyle + [csNoDesignVisible];
  FSplitter.Visible := False;
  FSplitter.Color := clBtnFace;
  FSplitter.Parent := Self;

  FFindBar := TSpoolPdfBar.Create(Self);
  FFindBar.SetCaptions(SFind, SPrevious, SNext, SClose);
  FFindBar.Edit.MaxLength := LongestPhrase;
  FFindBar.OnAction := FindBarAction;
  FFindBar.OnKeyDown := PartKeyDown;
  FFindBar.Parent := Self;

  FPageBar := TSpoolPdfBar.Create(Self);
  FPageBar.SetCaptions(SPage, '', SGo, SClose);
  FPageBar.OnAction := PageBarAction;
  FPageBar.OnKeyDown := PartKeyDown;
  FPageBar.Parent := Self;

  FPasswordBar := TSpoolPdfBar.Create(Self);
  FPasswordBar.SetCaptions(SPassword, '', SOpen, '');
  FPasswordBar.OnAction := PasswordBarAction;
  FPasswordBar.Edit.PasswordChar := '*';
  FPasswordBar.Parent := Self;

  FClosedTimer := TTimer.Create(Self);
  FClosedTimer.Enabled := False;
  FClosedTimer.Interval := 1;
  FClosedTimer.OnTimer := Closed;
end;

destructor TSpoolPdfView.Destroy;
begin
  StopOpening;
  inherited;
end;

{ Its parts are never stored. }
procedure TSpoolPdfView.GetChildren(Proc: TGetChildProc; Root: TComponent);
begin
end;

procedure TSpoolPdfView.SetFocus;
begin
  if FPasswordBar.Visible then
    FPasswordBar.Edit.SetFocus
  else
    FPages.SetFocus;
end;

function TSpoolPdfView.PageCount: Integer;
begin
  Result := 0;
  if FDocument <> nil then
    Result := FDocument.PageCount;
end;

function TSpoolPdfView.PageRect(Index: Integer): TRect;
var
  Box: TSpoolPdfBox;

  function Edge(Place: Double; Origin: Integer): Integer;
  const
    Farthest = MaxInt div 2;
  begin
    if Abs(Place) > Farthest then
      Place := Place / Abs(Place) * Farthest;
    Result := Origin + Round(Place);
  end;

begin
  Box := FPages.ShownPage(Index).box;
  Result := Rect(Edge(Box.x0, FPages.Left), Edge(Box.y0, FPages.Top), Edge(Box.x1, FPages.Left),
    Edge(Box.y1, FPages.Top));
end;

function TSpoolPdfView.Complete: Boolean;
begin
  Result := FPages.State.complete <> 0;
end;

function TSpoolPdfView.GetPage: Integer;
begin
  Result := FPage;
  if FDocument <> nil then
    Result := FPages.State.page;
end;

procedure TSpoolPdfView.SetPage(Value: Integer);
begin
  FPage := Value;
  if FDocument <> nil then
    FPages.Apply(spool_pdf_view_go_to(FPages.View, Value, -1, -1));
end;

procedure TSpoolPdfView.ShowPageBar;
begin
  if FDocument = nil then
    Exit;
  FPageBar.Edit.Text := IntToStr(Page + 1);
  FPageBar.Status.Caption := Format(SPageRange, [PageCount]);
  FPageBar.Open;
  TryFocus(FPageBar.Edit);
end;

procedure TSpoolPdfView.PageBarAction(Asked: TBarAction);
var
  Number: Integer;
begin
  if (Asked = baNext) and TryStrToInt(Trim(FPageBar.Edit.Text), Number) and (Number > 0) then
    Page := Number - 1
  else if Asked <> baClose then
    Exit;
  HideBar(FPageBar);
end;

procedure TSpoolPdfView.HideBar(Bar: TSpoolPdfBar);
begin
  if HoldsFocus(Bar) then
    PassFocus(FPages);
  Bar.Visible := False;
end;

function TSpoolPdfView.GetZoom: Double;
begin
  Result := FZoom;
  if FDocument <> nil then
    Result := FPages.State.zoom;
end;

procedure TSpoolPdfView.SetZoom(Value: Double);
begin
  if FDocument <> nil then
    FPages.SetZoom(Value);
  FZoom := Value;
  FFit := pfNone;
end;

function TSpoolPdfView.GetFit: TPdfFit;
begin
  Result := FFit;
  if FDocument <> nil then
    Result := TPdfFit(FPages.State.fit);
end;

procedure TSpoolPdfView.SetFit(Value: TPdfFit);
begin
  FFit := Value;
  if FDocument <> nil then
    FPages.Apply(spool_pdf_view_set_fit(FPages.View, Ord(Value)));
end;

procedure TSpoolPdfView.SetShowOutline(Value: Boolean);
begin
  FShowOutline := Value;
  Value := Value and not FOutline.IsEmpty;
  if Value and (FOutline.Width = 0) then
    FOutline.Width := Scaled(Self, OutlineWidth);
  FOutline.Left := 0;
  FOutline.Visible := Value;
  FSplitter.Left := FOutline.Width + 1;  { Aligned controls keep their order. }
  FSplitter.Visible := Value;
end;

procedure TSpoolPdfView.EntryChosen(const Entry: TPdfOutlineEntry; Clicked: Boolean);
begin
  if FDocument = nil then
    Exit;
  if Entry.Page >= 0 then
    FPages.Apply(spool_pdf_view_go_to(FPages.View, Entry.Page, Entry.Left, Entry.Top))
  else if Clicked then
    FPages.Apply(spool_pdf_view_open_address(FPages.View, PAnsiChar(SpoolUtf8(Entry.Uri))));
end;

function TSpoolPdfView.HasSelection: Boolean;
begin
  Result := FPages.State.has_selection <> 0;
end;

procedure TSpoolPdfView.SelectAll;
begin
  if FDocument <> nil then
    FPages.Apply(spool_pdf_view_select_all(FPages.View));
end;

procedure TSpoolPdfView.CopyToClipboard;
begin
  if not HasSelection then
    Exit;
  FPages.Apply(spool_pdf_view_copy(FPages.View));
  FPages.Notice := SCopying;
end;

{ An event of the program comes last, since it may free the view. }
procedure TSpoolPdfView.PagesEvent(Event: TSpoolPdfViewEvent; const Words: string);
begin
  case Event of
    SPOOL_PDF_VIEW_CHANGED:
      begin
        ShowMatches;
        if Assigned(FOnChange) then
          FOnChange(Self);
      end;
    SPOOL_PDF_VIEW_LINK:
      if Assigned(FOnLink) then
        FOnLink(Self, Words)
      else
        OpenAddress(Words);
    SPOOL_PDF_VIEW_COPIED:
      begin
        FPages.Notice := '';
        if Words <> '' then
          Clipboard.AsText := AdjustLineBreaks(Words);
      end;
    SPOOL_PDF_VIEW_COPY_FAILED: Fail(SPOOL_FAILED, SNotCopied + Words);
  end;
end;

procedure TSpoolPdfView.Fail(Status: TSpoolStatus; const Message: string);
begin
  FPages.Notice := Message;
  if Assigned(FOnError) then
    FOnError(Self, Status, Message);
end;

procedure TSpoolPdfView.PartKeyDown(Sender: TObject; var Key: Word; Shift: TShiftState);
var
  WithCtrl, InBar: Boolean;
begin
  if FDocument = nil then
    Exit;
  WithCtrl := Shift * [ssShift, ssAlt, ssCtrl] = [ssCtrl];
  InBar := Sender is TSpoolPdfBar;
  if WithCtrl and (Key = Ord('F')) then
    ShowFindBar
  else if WithCtrl and (Key = Ord('G')) then
    ShowPageBar
  else if WithCtrl and not InBar and ((Key = Ord('C')) or (Key = VK_INSERT)) then
    CopyToClipboard
  { The outline keeps only Home, End and the arrows. }
  else if (Sender <> FPages) and ((Key = VK_PRIOR) or (Key = VK_NEXT)) or
    (Sender = FOutline) and (ssCtrl in Shift) and (Key > VK_DOWN) then
  begin
    FPages.TakeKey(Key, Shift);
    Exit;
  end
  else if (Key = VK_F3) and (FPhrase <> '') then
    FindNext(ssShift in Shift)
  else if (Key = VK_ESCAPE) and FFindBar.Visible then
    FindBarAction(baClose)
  else if Key = VK_F9 then
    ShowOutline := not ShowOutline
  else
    Exit;
  Key := 0;
end;

{$I viewopen.inc}
{$I viewfind.inc}

end.
