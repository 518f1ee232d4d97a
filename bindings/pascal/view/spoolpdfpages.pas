{ The part of TSpoolPdfView that shows the pages: a window and scroll bars around a spool_pdf_view. }
unit SpoolPdfPages;

{$I ../spool.inc}

interface

uses
  {$IFDEF FPC}Classes, SysUtils, Types, Math, LCLType, LCLIntf, Graphics, Controls, Forms, StdCtrls,
  ExtCtrls,
  {$ELSE}Winapi.Windows, Winapi.Messages, System.Classes, System.SysUtils, System.Types,
  System.UITypes, System.Math, Vcl.Graphics, Vcl.Controls, Vcl.Forms, Vcl.StdCtrls, Vcl.ExtCtrls,
  {$ENDIF} Spool, SpoolApi, SpoolPdf;

type
  TPagesEvent = procedure(Event: TSpoolPdfViewEvent; const Text: string) of object;

  TSpoolPdfPages = class(TCustomControl)
  private
    FView: PSpoolPdfView;
    FViewWidth, FViewHeight, FDpi, FPageCount: Integer;
    FFrame: TBitmap;
    { The revision that FFrame shows, and its background. }
    FPainted: Int64;
    FPaintedColor: TColor;
    FBars: array[TScrollBarKind] of TScrollBar;
    FSettingBars: Boolean;
    { Runs while the button is down, so that a pointer that rests outside goes on scrolling. }
    FDragTimer: TTimer;
    FPointer: TPoint;
    FNotice: string;
    FOnEvent: TPagesEvent;
    procedure SetNotice(const Value: string);
    procedure FitView;
    procedure SetBar(Bar: TScrollBar; Whole, Place: Int64; Shown: Integer);
    procedure BarMoved(Sender: TObject);
    procedure DragGoesOn(Sender: TObject);
    procedure SendMouse(Action: TSpoolPdfMouse; X, Y: Integer);
    procedure ScrollView(Across, Down: Int64);
    procedure PaintText(const Words: string; Area: TRect);
    procedure PaintCorner(const Words: string);
    {$IFNDEF FPC}
    procedure WMGetDlgCode(var Message: TWMGetDlgCode); message WM_GETDLGCODE;
    procedure WMEraseBkgnd(var Message: TWMEraseBkgnd); message WM_ERASEBKGND;
    {$ENDIF}
  protected
    procedure Paint; override;
    procedure Resize; override;
    procedure KeyDown(var Key: Word; Shift: TShiftState); override;
    procedure MouseDown(Button: TMouseButton; Shift: TShiftState; X, Y: Integer); override;
    procedure MouseMove(Shift: TShiftState; X, Y: Integer); override;
    procedure MouseUp(Button: TMouseButton; Shift: TShiftState; X, Y: Integer); override;
    function DoMouseWheel(Shift: TShiftState; WheelDelta: Integer; MousePos: TPoint): Boolean;
      override;
  public
    constructor Create(AOwner: TComponent); override;
    destructor Destroy; override;
    procedure ShowDocument(const Renderer: IPdfRenderer; const Document: IPdfDocument; Zoom: Double;
      Fit: TSpoolPdfFit);
    procedure CloseDocument;
    { Takes the status of a call of View, and shows its effect. }
    procedure Apply(Status: TSpoolStatus);
    { Sets Key to 0 if it scrolls, zooms or selects. }
    procedure TakeKey(var Key: Word; Shift: TShiftState);
    { About the middle of the view. }
    procedure SetZoom(Zoom: Double);
    function State: TSpoolPdfViewState;
    function ShownPage(Page: Integer): TSpoolPdfShownPage;
    { nil without a document. }
    property View: PSpoolPdfView read FView;
    { Stands in place of the pages, or with a document in a corner until the next click. }
    property Notice: string read FNotice write SetNotice;
    { It may free this control. }
    property OnEvent: TPagesEvent read FOnEvent write FOnEvent;
    property OnKeyDown;
  end;

const
  { What one key or one notch of the wheel multiplies the zoom by. }
  ZoomStep = 1.25;

implementation

uses
  SpoolPdfGraphics, SpoolPdfToolkit;

const
  { In pixels at 96 dpi. }
  LineStep = 40;
  TextMargin = 6;
  LinesPerNotch = 3;
  WheelNotch = 120;
  DragMilliseconds = 30;

procedure ViewEventCame(User: Pointer; Event: TSpoolPdfViewEvent; Text: PAnsiChar); cdecl;
begin
  try
    TSpoolPdfPages(User).Apply(SPOOL_OK);
    TSpoolPdfPages(User).OnEvent(Event, SpoolString(Text));
  except
    Application.HandleException(nil);
  end;
end;

{ The pixels in one step of a scroll bar, whose range is an Integer. }
function BarUnit(Whole: Int64): Int64;
begin
  Result := 1 + Whole div (MaxInt div 2);
end;

constructor TSpoolPdfPages.Create(AOwner: TComponent);
var
  Kind: TScrollBarKind;
begin
  inherited;
  ControlStyle := ControlStyle + [csOpaque, csCaptureMouse, csDoubleClicks];
  if not (csDesigning in ComponentState) then
    ControlStyle := ControlStyle + [csAcceptsControls];  { The VCL then paints around the bars. }
  TabStop := True;
  ParentColor := True;
  FFrame := TBitmap.Create;
  for Kind := Low(Kind) to High(Kind) do
  begin
    FBars[Kind] := TScrollBar.Create(Self);
    FBars[Kind].Kind := Kind;
    FBars[Kind].TabStop := False;
    FBars[Kind].Visible := False;
    FBars[Kind].Cursor := crArrow;
    FBars[Kind].OnChange := BarMoved;
    FBars[Kind].Parent := Self;
  end;
  FDragTimer := TTimer.Create(Self);
  FDragTimer.Enabled := False;
  FDragTimer.Interval := DragMilliseconds;
  FDragTimer.OnTimer := DragGoesOn;
end;

destructor TSpoolPdfPages.Destroy;
begin
  spool_pdf_view_free(FView);
  FView := nil;
  FreeAndNil(FFrame);
  inherited;
end;

procedure TSpoolPdfPages.ShowDocument(const Renderer: IPdfRenderer; const Document: IPdfDocument;
  Zoom: Double; Fit: TSpoolPdfFit);
begin
  CloseDocument;
  SpoolCheck(spool_pdf_view_new(Renderer.Handle, ViewEventCame, Self, nil, @FView));
  FPageCount := Document.PageCount;
  FDpi := 0;
  FitView;
  SetZoom(Zoom);
  Apply(spool_pdf_view_set_fit(FView, Fit));
  Apply(spool_pdf_view_set_document(FView, Document.Handle));
end;

procedure TSpoolPdfPages.CloseDocument;
begin
  spool_pdf_view_free(FView);
  FView := nil;
  FPainted := -1;
  FDragTimer.Enabled := False;
  FBars[sbHorizontal].Visible := False;
  FBars[sbVertical].Visible := False;
  Cursor := crDefault;
  Notice := '';
end;

procedure TSpoolPdfPages.SetNotice(const Value: string);
begin
  FNotice := Value;
  Invalidate;
end;

function TSpoolPdfPages.State: TSpoolPdfViewState;
begin
  Result := Default(TSpoolPdfViewState);
  Result.size := SizeOf(Result);
  Result.match := -1;
  if FView <> nil then
    SpoolCheck(spool_pdf_view_get_state(FView, @Result));
end;

function TSpoolPdfPages.ShownPage(Page: Integer): TSpoolPdfShownPage;
begin
  Result.size := SizeOf(Result);
  SpoolCheck(spool_pdf_view_page(FView, Page, @Result));
end;

procedure TSpoolPdfPages.Apply(Status: TSpoolStatus);
var
  Now: TSpoolPdfViewState;
begin
  SpoolCheck(Status);
  Now := State;
  if Now.revision = FPainted then
    Exit;
  SetBar(FBars[sbHorizontal], Now.width, Now.x, FViewWidth);
  SetBar(FBars[sbVertical], Now.height, Now.y, FViewHeight);
  FBars[sbHorizontal].Visible := Now.width > FViewWidth;
  FBars[sbVertical].Visible := True;
  Invalidate;
end;

procedure TSpoolPdfPages.SetZoom(Zoom: Double);
begin
  Apply(spool_pdf_view_set_zoom(FView, Zoom, FViewWidth / 2, FViewHeight / 2));
end;

{ The horizontal bar lies over the pages. If it took room, fitting a page could hide and show it for
  ever. }
procedure TSpoolPdfPages.FitView;
var
  Thickness, Across, Down: Integer;
begin
  Thickness := GetSystemMetrics(SM_CXVSCROLL);
  Across := Max(Width - Thickness, 1);
  Down := Max(Height, 1);
  if (FView = nil) or (Across = FViewWidth) and (Down = FViewHeight) and (Scaled(Self, 96) = FDpi) then
    Exit;
  FViewWidth := Across;
  FViewHeight := Down;
  FDpi := Scaled(Self, 96);
  FBars[sbVertical].SetBounds(Across, 0, Thickness, Down);
  FBars[sbHorizontal].SetBounds(0, Down - Thickness, Across, Thickness);
  Apply(spool_pdf_view_resize(FView, Across, Down, FDpi));
end;

procedure TSpoolPdfPages.Resize;
begin
  inherited;
  if FView <> nil then
    FitView;
end;

procedure TSpoolPdfPages.SetBar(Bar: TScrollBar; Whole, Place: Int64; Shown: Integer);
var
  Step: Int64;
  Last, Page: Integer;
begin
  Step := BarUnit(Whole);
  Last := Max(Whole, Int64(Shown)) div Step;
  Page := Shown div Step;
  FSettingBars := True;
  try
    if (Bar.Max <> Last) or (Bar.PageSize <> Page) then
    begin
      Bar.PageSize := 0;  { The VCL refuses a range that is shorter. }
      Bar.SetParams(0, 0, Last);
      Bar.PageSize := Page;
      Bar.LargeChange := EnsureRange(Page, 1, High(SmallInt));
      Bar.SmallChange := Scaled(Self, LineStep);
    end;
    Bar.Position := Place div Step;
  finally
    FSettingBars := False;
  end;
end;

procedure TSpoolPdfPages.BarMoved(Sender: TObject);
var
  Now: TSpoolPdfViewState;
begin
  if FSettingBars or (FView = nil) then
    Exit;
  Now := State;
  if Sender = FBars[sbVertical] then
    ScrollView(0, (FBars[sbVertical].Position - Now.y div BarUnit(Now.height)) * BarUnit(Now.height))
  else
    ScrollView((FBars[sbHorizontal].Position - Now.x div BarUnit(Now.width)) * BarUnit(Now.width), 0);
end;

procedure TSpoolPdfPages.ScrollView(Across, Down: Int64);
var
  Now: TSpoolPdfViewState;
begin
  Now := State;
  Apply(spool_pdf_view_scroll_to(FView, Now.x + Across, Now.y + Down));
end;

{$I pagesinput.inc}
{$I pagespaint.inc}

end.
