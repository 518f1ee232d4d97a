{ The part of TSpoolPdfView that asks for a line of text: a phrase, a page or a password. }
unit SpoolPdfBar;

{$I ../spool.inc}

interface

uses
  {$IFDEF FPC}Classes, Math, LCLType, Graphics, Controls, StdCtrls, ExtCtrls, Buttons;
  {$ELSE}Winapi.Windows, System.Classes, System.Math, Vcl.Graphics, Vcl.Controls, Vcl.StdCtrls,
  Vcl.ExtCtrls, Vcl.Buttons;{$ENDIF}

type
  { Enter is baNext, Shift+Enter baPrevious and Escape baClose. Each has a button too. }
  TBarAction = (baPrevious, baNext, baClose, baTyped);
  TBarEvent = procedure(Action: TBarAction) of object;

  TSpoolPdfBar = class(TCustomPanel)
  private
    FEdit: TEdit;
    FPrompt, FStatus: TLabel;
    FButtons: array[baPrevious..baClose] of TSpeedButton;
    FOnAction: TBarEvent;
    function NewLabel: TLabel;
    procedure Arrange;
    procedure Clicked(Sender: TObject);
    procedure Typed(Sender: TObject);
    procedure EditKeyDown(Sender: TObject; var Key: Word; Shift: TShiftState);
    procedure EditKeyPress(Sender: TObject; var Key: Char);
  protected
    procedure Resize; override;
  public
    constructor Create(AOwner: TComponent); override;
    { A button without a caption is left out. }
    procedure SetCaptions(const Prompt, Previous, Next, Close: string);
    procedure Open;
    property Edit: TEdit read FEdit;
    property Status: TLabel read FStatus;
    property OnAction: TBarEvent read FOnAction write FOnAction;
    { For the keys that it does not know itself. }
    property OnKeyDown;
  end;

implementation

uses
  SpoolPdfToolkit;

type
  TBarEdit = class(TEdit)
  {$IFNDEF FPC}
    { Keeps Enter and Escape from the form's default and cancel buttons. }
    procedure CMWantSpecialKey(var Message: TCMWantSpecialKey); message CM_WANTSPECIALKEY;
  {$ENDIF}
  end;

{$IFNDEF FPC}
procedure TBarEdit.CMWantSpecialKey(var Message: TCMWantSpecialKey);
begin
  inherited;
  if (Message.CharCode = VK_RETURN) or (Message.CharCode = VK_ESCAPE) then
    Message.Result := 1;
end;
{$ENDIF}

constructor TSpoolPdfBar.Create(AOwner: TComponent);
var
  Kind: TBarAction;
begin
  inherited;
  ControlStyle := ControlStyle - [csSetCaption] + [csNoDesignVisible];
  Visible := False;
  Align := alTop;
  BevelOuter := bvNone;
  ParentBackground := False;
  ParentColor := False;
  FPrompt := NewLabel;
  FStatus := NewLabel;
  for Kind := Low(FButtons) to High(FButtons) do
  begin
    FButtons[Kind] := TSpeedButton.Create(Self);
    FButtons[Kind].Tag := Ord(Kind);
    FButtons[Kind].OnClick := Clicked;
    FButtons[Kind].Parent := Self;
  end;
  FEdit := TBarEdit.Create(Self);
  FEdit.AutoSize := False;
  FEdit.OnChange := Typed;
  FEdit.OnKeyDown := EditKeyDown;
  FEdit.OnKeyPress := EditKeyPress;
  FEdit.Parent := Self;
end;

function TSpoolPdfBar.NewLabel: TLabel;
begin
  Result := TLabel.Create(Self);
  Result.AutoSize := False;
  Result.ShowAccelChar := False;
  Result.Layout := tlCenter;
  Result.Parent := Self;
end;

procedure TSpoolPdfBar.SetCaptions(const Prompt, Previous, Next, Close: string);
begin
  FPrompt.Caption := Prompt;
  FButtons[baPrevious].Caption := Previous;
  FButtons[baNext].Caption := Next;
  FButtons[baClose].Caption := Close;
end;

procedure TSpoolPdfBar.Open;
begin
  Height := Scaled(Self, 36);
  Visible := True;
  Arrange;
  if FEdit.HandleAllocated then
    FEdit.SelectAll;
end;

procedure TSpoolPdfBar.Resize;
begin
  inherited;
  Arrange;
end;

procedure TSpoolPdfBar.Arrange;
var
  Gap, Used: Integer;
  Kind: TBarAction;

  procedure Place(Control: TControl; Wide: Integer);
  begin
    Control.SetBounds(Used + Gap, Gap, Max(Wide, 0), Height - 2 * Gap);
    Inc(Used, Wide + Gap);
  end;

begin
  if (FEdit = nil) or not HandleAllocated then
    Exit;
  Gap := Scaled(Self, 4);
  Used := Gap;
  Canvas.Font := Font;
  Place(FPrompt, Canvas.TextWidth(FPrompt.Caption) + Gap);
  Place(FEdit, Min(Scaled(Self, 240), Width div 3));
  for Kind := Low(FButtons) to High(FButtons) do
  begin
    FButtons[Kind].Visible := FButtons[Kind].Caption <> '';
    if FButtons[Kind].Visible then
      Place(FButtons[Kind], Canvas.TextWidth(FButtons[Kind].Caption) + 5 * Gap);
  end;
  Inc(Used, Gap);
  Place(FStatus, Width - Used - 2 * Gap);
end;

procedure TSpoolPdfBar.Clicked(Sender: TObject);
begin
  FOnAction(TBarAction(TComponent(Sender).Tag));
end;

procedure TSpoolPdfBar.Typed(Sender: TObject);
begin
  FOnAction(baTyped);
end;

procedure TSpoolPdfBar.EditKeyDown(Sender: TObject; var Key: Word; Shift: TShiftState);
begin
  if Key = VK_ESCAPE then
    FOnAction(baClose)
  else if (Key = VK_RETURN) and (ssShift in Shift) then
    FOnAction(baPrevious)
  else if Key = VK_RETURN then
    FOnAction(baNext)
  else
  begin
    KeyDown(Key, Shift);
    Exit;
  end;
  Key := 0;
end;

{ Windows would beep at Ctrl+F, Ctrl+G, Enter and Escape. }
procedure TSpoolPdfBar.EditKeyPress(Sender: TObject; var Key: Char);
begin
  if (Key = ^F) or (Key = ^G) or (Key = #13) or (Key = #27) then
    Key := #0;
end;

end.
