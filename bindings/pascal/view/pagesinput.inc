{ Part of the unit SpoolPdfPages: the keyboard and the mouse. }

{$IFNDEF FPC}
procedure TSpoolPdfPages.WMGetDlgCode(var Message: TWMGetDlgCode);
begin
  Message.Result := DLGC_WANTARROWS;
end;
{$ENDIF}

procedure TSpoolPdfPages.KeyDown(var Key: Word; Shift: TShiftState);
begin
  inherited;
  TakeKey(Key, Shift);
end;

procedure TSpoolPdfPages.TakeKey(var Key: Word; Shift: TShiftState);
var
  Line, Screenful: Integer;
begin
  if (FView = nil) or (ssAlt in Shift) then
    Exit;
  Line := Scaled(Self, LineStep);
  Screenful := Max(FViewHeight - Line, Line);
  if ssCtrl in Shift then
    case Key of
      Ord('A'): Apply(spool_pdf_view_select_all(FView));
      VK_ADD, VK_OEM_PLUS: SetZoom(State.zoom * ZoomStep);
      VK_SUBTRACT, VK_OEM_MINUS: SetZoom(State.zoom / ZoomStep);
      Ord('0'): Apply(spool_pdf_view_set_fit(FView, SPOOL_PDF_FIT_PAGE));
      Ord('1'): SetZoom(1);
      Ord('2'): Apply(spool_pdf_view_set_fit(FView, SPOOL_PDF_FIT_WIDTH));
      VK_PRIOR: Apply(spool_pdf_view_go_to(FView, State.page - 1, -1, -1));
      VK_NEXT: Apply(spool_pdf_view_go_to(FView, State.page + 1, -1, -1));
      VK_HOME: ScrollView(0, -State.height);
      VK_END: ScrollView(0, State.height);
    else
      Exit;
    end
  else
    case Key of
      VK_UP: ScrollView(0, -Line);
      VK_DOWN: ScrollView(0, Line);
      VK_LEFT: ScrollView(-Line, 0);
      VK_RIGHT: ScrollView(Line, 0);
      VK_PRIOR: ScrollView(0, -Screenful);
      VK_NEXT: ScrollView(0, Screenful);
      VK_SPACE: ScrollView(0, IfThen(ssShift in Shift, -Screenful, Screenful));
      VK_HOME: ScrollView(0, -State.height);
      VK_END: ScrollView(0, State.height);
    else
      Exit;
    end;
  Key := 0;
end;

procedure TSpoolPdfPages.SendMouse(Action: TSpoolPdfMouse; X, Y: Integer);
begin
  FPointer := Point(X, Y);
  FDragTimer.Enabled := Action <> SPOOL_PDF_MOUSE_RELEASE;
  Apply(spool_pdf_view_mouse(FView, Action, X, Y));
end;

procedure TSpoolPdfPages.MouseDown(Button: TMouseButton; Shift: TShiftState; X, Y: Integer);
begin
  inherited;
  TryFocus(Self);
  if (FView = nil) or (Button <> mbLeft) then
    Exit;
  Notice := '';
  SendMouse(IfThen(ssDouble in Shift, SPOOL_PDF_MOUSE_DOUBLE_CLICK, SPOOL_PDF_MOUSE_PRESS), X, Y);
end;

procedure TSpoolPdfPages.MouseMove(Shift: TShiftState; X, Y: Integer);
const
  Cursors: array[SPOOL_PDF_HIT_NOTHING..SPOOL_PDF_HIT_LINK] of TCursor = (
    crDefault, crIBeam, crHandPoint);
var
  Hit: TSpoolPdfHit;
begin
  inherited;
  if FView = nil then
    Exit;
  { GTK may tell of the button being up before it sends the release. }
  if not FDragTimer.Enabled or not (ssLeft in Shift) then
  begin
    SpoolCheck(spool_pdf_view_hit(FView, X, Y, @Hit));
    Cursor := Cursors[Hit];
  end
  else if PtInRect(Rect(0, 0, FViewWidth, FViewHeight), Point(X, Y)) then
    SendMouse(SPOOL_PDF_MOUSE_DRAG, X, Y)
  else
    FPointer := Point(X, Y);  { The timer sets the pace. }
end;

procedure TSpoolPdfPages.DragGoesOn(Sender: TObject);
begin
  if MouseCapture then
    SendMouse(SPOOL_PDF_MOUSE_DRAG, FPointer.X, FPointer.Y)
  else
    FDragTimer.Enabled := False;  { Another window has taken the mouse. }
end;

procedure TSpoolPdfPages.MouseUp(Button: TMouseButton; Shift: TShiftState; X, Y: Integer);
begin
  inherited;
  if (FView <> nil) and (Button = mbLeft) then
    SendMouse(SPOOL_PDF_MOUSE_RELEASE, X, Y);
end;

function TSpoolPdfPages.DoMouseWheel(Shift: TShiftState; WheelDelta: Integer;
  MousePos: TPoint): Boolean;
var
  Pixels: Integer;
begin
  Result := FView <> nil;
  if not Result then
    Exit;
  {$IFNDEF FPC}MousePos := ScreenToClient(MousePos);{$ENDIF}
  Pixels := -WheelDelta * LinesPerNotch * Scaled(Self, LineStep) div WheelNotch;
  if ssCtrl in Shift then
    Apply(spool_pdf_view_set_zoom(FView, State.zoom * Power(ZoomStep, WheelDelta / WheelNotch),
      MousePos.X, MousePos.Y))
  else if ssShift in Shift then
    ScrollView(Pixels, 0)
  else
    ScrollView(0, Pixels);
end;
