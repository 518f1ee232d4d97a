{ The part of TSpoolPdfView that shows the outline. An outline may have 100,000 entries, so a node is
  made only once it can be seen. }
unit SpoolPdfOutline;

{$I ../spool.inc}

interface

uses
  {$IFDEF FPC}Classes, LCLType, Controls, StdCtrls, ComCtrls,
  {$ELSE}Winapi.Windows, System.Classes, Vcl.Controls, Vcl.Forms, Vcl.ComCtrls,{$ENDIF} SpoolPdf;

type
  { Clicked is by the mouse or Enter, and not by moving onto it. }
  TEntryEvent = procedure(const Entry: TPdfOutlineEntry; Clicked: Boolean) of object;

  TSpoolPdfOutline = class(TTreeView)
  private
    FOutline: TPdfOutline;
    FFilled: Boolean;
    FOnChoose: TEntryEvent;
    procedure Fill;
    procedure AddFrom(Above: TTreeNode; Index: Integer);
    procedure Choose(Clicked: Boolean);
  protected
    procedure CreateWnd; override;
    function CanExpand(Node: TTreeNode): Boolean; override;
    procedure MouseUp(Button: TMouseButton; Shift: TShiftState; X, Y: Integer); override;
    procedure KeyUp(var Key: Word; Shift: TShiftState); override;
  public
    constructor Create(AOwner: TComponent); override;
    procedure SetOutline(const Value: TPdfOutline);
    function IsEmpty: Boolean;
    property OnChoose: TEntryEvent read FOnChoose write FOnChoose;
  end;

implementation

resourcestring
  SMore = 'More...';

const
  { Of one level. Choosing SMore adds as many again. }
  NodesAtOnce = 1000;

{ A node's Data is the index of its entry. That of SMore is minus the index of the next one. }
function IndexOf(Node: TTreeNode): Integer;
begin
  Result := NativeInt(Node.Data);
end;

constructor TSpoolPdfOutline.Create(AOwner: TComponent);
begin
  inherited;
  ControlStyle := ControlStyle + [csNoDesignVisible];
  Visible := False;
  Align := alLeft;
  BorderStyle := bsNone;
  ReadOnly := True;
  HideSelection := False;
  {$IFDEF FPC}ScrollBars := ssAutoBoth;{$ENDIF}
end;

procedure TSpoolPdfOutline.SetOutline(const Value: TPdfOutline);
begin
  FOutline := Value;
  FFilled := False;
  Fill;
end;

function TSpoolPdfOutline.IsEmpty: Boolean;
begin
  Result := FOutline.Entries = nil;
end;

procedure TSpoolPdfOutline.CreateWnd;
begin
  inherited;
  Fill;
end;

{ The VCL keeps nodes only in a window. }
procedure TSpoolPdfOutline.Fill;
begin
  if FFilled or not HandleAllocated then
    Exit;
  FFilled := True;
  Items.Clear;
  if not IsEmpty then
    AddFrom(nil, 0);
end;

procedure TSpoolPdfOutline.AddFrom(Above: TTreeNode; Index: Integer);
var
  Depth, Count: Integer;
  Node: TTreeNode;

  function IsWithin(Least: Integer): Boolean;
  begin
    Result := (Index <= High(FOutline.Entries)) and (FOutline.Entries[Index].Depth >= Least);
  end;

begin
  Depth := FOutline.Entries[Index].Depth;
  Items.BeginUpdate;
  try
    Count := 0;
    while IsWithin(Depth) and (Count < NodesAtOnce) do
    begin
      Node := Items.AddChildObject(Above, FOutline.Entries[Index].Title, Pointer(NativeInt(Index)));
      Inc(Count);
      Inc(Index);
      Node.HasChildren := IsWithin(Depth + 1);
      while IsWithin(Depth + 1) do
        Inc(Index);
    end;
    if IsWithin(Depth) then
      Items.AddChildObject(Above, SMore, Pointer(NativeInt(-Index)));
  finally
    Items.EndUpdate;
  end;
end;

function TSpoolPdfOutline.CanExpand(Node: TTreeNode): Boolean;
begin
  if Node.HasChildren and (Node.GetFirstChild = nil) then
    AddFrom(Node, IndexOf(Node) + 1);
  Result := inherited CanExpand(Node);
end;

procedure TSpoolPdfOutline.Choose(Clicked: Boolean);
var
  Node: TTreeNode;
begin
  Node := Selected;
  if Node = nil then
    Exit;
  if IndexOf(Node) >= 0 then
  begin
    FOnChoose(FOutline.Entries[IndexOf(Node)], Clicked);
    Exit;
  end;
  AddFrom(Node.Parent, -IndexOf(Node));
  Selected := Node.GetNextSibling;
  Node.Delete;
end;

procedure TSpoolPdfOutline.MouseUp(Button: TMouseButton; Shift: TShiftState; X, Y: Integer);
begin
  inherited;
  if (Button = mbLeft) and (GetNodeAt(X, Y) = Selected) and
    not (htOnButton in GetHitTestInfoAt(X, Y)) then
    Choose(True);
end;

procedure TSpoolPdfOutline.KeyUp(var Key: Word; Shift: TShiftState);
begin
  inherited;
  case Key of
    VK_RETURN, VK_END, VK_HOME, VK_UP, VK_DOWN: Choose(Key = VK_RETURN);
  end;
end;

end.
