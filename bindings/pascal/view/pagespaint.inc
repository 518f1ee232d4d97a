{ Part of the unit SpoolPdfPages: painting. The library paints the pages, and this adds the words. }

{$IFNDEF FPC}
procedure TSpoolPdfPages.WMEraseBkgnd(var Message: TWMEraseBkgnd);
begin
  Message.Result := 1;
end;
{$ENDIF}

{ On a white strip across the middle of Area. }
procedure TSpoolPdfPages.PaintText(const Words: string; Area: TRect);
const
  Style = DT_CENTER or DT_WORDBREAK or DT_NOPREFIX;
var
  Needed: TRect;
  Margin: Integer;
begin
  if (Words = '') or (Area.Right <= Area.Left) or (Area.Bottom <= Area.Top) then
    Exit;
  Margin := Scaled(Self, TextMargin);
  Needed := Area;
  DrawText(Canvas.Handle, PChar(Words), Length(Words), Needed, Style or DT_CALCRECT);
  Area.Top := Max(Area.Top, (Area.Top + Area.Bottom - (Needed.Bottom - Needed.Top)) div 2);
  Area.Bottom := Area.Top + Needed.Bottom - Needed.Top;
  Canvas.FillRect(Rect(Area.Left, Area.Top - Margin, Area.Right, Area.Bottom + Margin));
  DrawText(Canvas.Handle, PChar(Words), Length(Words), Area, Style);
end;

procedure TSpoolPdfPages.PaintCorner(const Words: string);
const
  Style = DT_WORDBREAK or DT_NOPREFIX;
var
  Margin: Integer;
  Box: TRect;
begin
  Margin := Scaled(Self, TextMargin);
  Canvas.Brush.Color := clBtnFace;
  Canvas.Font.Color := clBtnText;
  Box := Rect(0, 0, Max(FViewWidth - 2 * Margin, 1), 0);
  DrawText(Canvas.Handle, PChar(Words), Length(Words), Box, Style or DT_CALCRECT);
  OffsetRect(Box, Max(FViewWidth - Margin - Box.Right, Margin), Margin div 2);
  Canvas.FillRect(Rect(Box.Left - Margin, 0, FViewWidth, Box.Bottom + Margin div 2));
  DrawText(Canvas.Handle, PChar(Words), Length(Words), Box, Style);
end;

procedure TSpoolPdfPages.Paint;
var
  Now: TSpoolPdfViewState;
  Pixels: TBitmapPixels;
  Ground: Cardinal;
  Page: Integer;
  Shown: TSpoolPdfShownPage;
begin
  Canvas.Font := Font;
  Canvas.Font.Color := clBlack;
  Canvas.Brush.Style := bsSolid;
  if FView = nil then
  begin
    Canvas.Brush.Color := Color;
    Canvas.FillRect(ClientRect);
    Canvas.Brush.Color := clWhite;
    PaintText(FNotice, ClientRect);
    Exit;
  end;

  Now := State;
  if (Now.revision <> FPainted) or (Color <> FPaintedColor) then
  begin
    Ground := ColorToRGB(Color);
    Pixels := BeginPixels(FFrame, FViewWidth, FViewHeight, False);
    try
      SpoolCheck(spool_pdf_view_paint(FView, Pixels.TopRow, Pixels.Stride,
        (Ground and $FF) shl 16 or Ground and $FF00 or (Ground shr 16) and $FF));
    finally
      EndPixels(FFrame, Pixels);
    end;
    FPainted := Now.revision;
    FPaintedColor := Color;
  end;
  Canvas.Draw(0, 0, FFrame);

  Canvas.Brush.Color := clWhite;
  for Page := Now.first_shown to Now.last_shown do
  begin
    Shown := ShownPage(Page);
    PaintText(SpoolString(Shown.error),
      Rect(Max(Round(Shown.box.x0), 0), Max(Round(Shown.box.y0), 0),
        Min(Round(Shown.box.x1), FViewWidth), Min(Round(Shown.box.y1), FViewHeight)));
  end;
  if FNotice <> '' then
    PaintCorner(FNotice)
  else if FPageCount > 1 then
    PaintCorner(Format('%d / %d', [Now.page + 1, FPageCount]));

  { Starting it afresh leaves time for other messages, however long painting takes. }
  if FDragTimer.Enabled then
  begin
    FDragTimer.Enabled := False;
    FDragTimer.Enabled := True;
  end;
end;
