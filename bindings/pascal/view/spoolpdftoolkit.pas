{ For the units of TSpoolPdfView: what the VCL and the LCL spell differently. }
unit SpoolPdfToolkit;

{$I ../spool.inc}

interface

uses
  {$IFDEF FPC}Controls, Forms, LCLIntf;
  {$ELSE}Winapi.Windows, Winapi.ShellAPI, Vcl.Controls, Vcl.Forms;{$ENDIF}

{ A length in pixels at 96 dpi, for the screen that the control is on. }
function Scaled(Control: TControl; Pixels: Integer): Integer;
{ Does nothing where the control cannot be seen. }
procedure TryFocus(Control: TWinControl);
{ Whether keys go to it or a part of it, or to no control, once its form is active. }
function HoldsFocus(Control: TWinControl): Boolean;
{ Within its form, which it does not activate. }
procedure PassFocus(Control: TWinControl);
procedure OpenAddress(const Uri: string);

implementation

function Scaled(Control: TControl; Pixels: Integer): Integer;
begin
{$IFDEF FPC}
  Result := Control.Scale96ToFont(Pixels);
{$ELSE}
  Result := MulDiv(Pixels,
    {$IF CompilerVersion >= 33}Control.CurrentPPI{$ELSE}Screen.PixelsPerInch{$IFEND}, 96);
{$ENDIF}
end;

procedure TryFocus(Control: TWinControl);
var
  Form: TCustomForm;
begin
  Form := GetParentForm(Control);
  if (Form <> nil) and Form.Visible and Form.Enabled and Control.CanFocus then
    Control.SetFocus;
end;

function HoldsFocus(Control: TWinControl): Boolean;
var
  Form: TCustomForm;
begin
  Form := GetParentForm(Control);
  Result := (Form <> nil) and Control.Visible and
    ((Form.ActiveControl = nil) or Control.ContainsControl(Form.ActiveControl));
end;

procedure PassFocus(Control: TWinControl);
var
  Form: TCustomForm;
begin
  Form := GetParentForm(Control);
  if (Form <> nil) and Control.CanFocus then
    Form.ActiveControl := Control;
end;

procedure OpenAddress(const Uri: string);
begin
{$IFDEF FPC}
  OpenURL(Uri);
{$ELSE}
  ShellExecute(0, 'open', PChar(Uri), nil, nil, SW_SHOWNORMAL);
{$ENDIF}
end;

end.
