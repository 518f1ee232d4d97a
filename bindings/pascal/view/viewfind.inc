{ Part of the unit SpoolPdfView: searching. }

procedure TSpoolPdfView.ShowFindBar;
begin
  if not FFindBar.Visible and (FPhrase <> '') then
    FFindBar.Edit.Text := FPhrase;
  FFindBar.Open;
  TryFocus(FFindBar.Edit);
  FindBarAction(baTyped);
end;

procedure TSpoolPdfView.Find(const Phrase: string);
begin
  if FDocument <> nil then
    FPages.Apply(spool_pdf_view_find(FPages.View, PAnsiChar(SpoolUtf8(Phrase))))
  else if Trim(Phrase) <> '' then
    NewPdfOptions.Put('find', Phrase);  { Raises now what the search would. }
  FPhrase := Phrase;
  if FFindBar.Visible and (FFindBar.Edit.Text <> Phrase) then
    FFindBar.Edit.Text := Phrase;
end;

procedure TSpoolPdfView.FindNext(Backwards: Boolean);
begin
  if FDocument <> nil then
    FPages.Apply(spool_pdf_view_find_next(FPages.View, Ord(Backwards)));
end;

function TSpoolPdfView.Searching: Boolean;
begin
  Result := FPages.State.searching <> 0;
end;

function TSpoolPdfView.MatchCount: Int64;
begin
  Result := FPages.State.matches;
end;

function TSpoolPdfView.MatchIndex: Int64;
begin
  Result := FPages.State.match;
end;

procedure TSpoolPdfView.FindBarAction(Asked: TBarAction);
begin
  case Asked of
    baTyped:
      if FFindBar.Visible and (FFindBar.Edit.Text <> FPhrase) then
        Find(FFindBar.Edit.Text);
    baPrevious, baNext: FindNext(Asked = baPrevious);
    baClose:
      begin
        HideBar(FFindBar);
        if FDocument <> nil then
          FPages.Apply(spool_pdf_view_select_match(FPages.View));
        Find('');
      end;
  end;
end;

procedure TSpoolPdfView.ShowMatches;
var
  Now: TSpoolPdfViewState;
  Status: string;
begin
  Now := FPages.State;
  if (FDocument = nil) or (Trim(FPhrase) = '') then
    Status := ''
  else if Now.match >= 0 then
    Status := Format(SMatchOf, [Now.match + 1, Now.matches]) + StringOfChar('+', Now.searching)
  else if Now.searching <> 0 then
    Status := SSearching
  else
    Status := SNoMatches;
  if Now.unsearched > 0 then
    Status := Status + Format(SUnsearched, [Now.unsearched]);
  FFindBar.Status.Caption := Status;
end;
