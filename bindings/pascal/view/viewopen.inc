{ Part of the unit SpoolPdfView: opening documents. }

type
  { Takes the reply to an open, which may come after its view has gone. }
  TOpening = class(TInterfacedObject)
    FView: TSpoolPdfView;
    FWanted: ICancelToken;
    procedure Reply(const Task: ITask);
  end;

var
  { Views come and go, but their workers stay. So freeing a view ends no process. }
  SharedRenderer: IPdfRenderer;

procedure TOpening.Reply(const Task: ITask);
var
  Outcome: TTaskSnapshot;
begin
  Outcome := Task.Snapshot;  { Always, or a failure would be shown as unobserved. }
  if not FWanted.Cancelled then
    FView.Opened(Task, Outcome);
end;

function TSpoolPdfView.GetRenderer: IPdfRenderer;
begin
  if FRenderer <> nil then
    Exit(FRenderer);
  { Pages take none of the executor's threads, and the main thread goes before the workers. }
  if SharedRenderer = nil then
    SharedRenderer := NewPdfRenderer(NewExecutor(1), NewPdfOptions.Put('nice', 10));
  Result := SharedRenderer;
end;

procedure TSpoolPdfView.SetRenderer(const Value: IPdfRenderer);
begin
  CloseDocument;
  FRenderer := Value;
  StartOpening;
end;

procedure TSpoolPdfView.SetFileName(const Value: string);
begin
  CloseDocument;
  FBytes := nil;
  FHasBytes := False;
  FTypedPassword := '';
  FFileName := Value;
  StartOpening;
end;

procedure TSpoolPdfView.LoadFromStream(Stream: TStream);
var
  Bytes: TBytes;
begin
  Bytes := ReadToEnd(Stream);
  FileName := '';
  FBytes := Bytes;
  FHasBytes := True;
  StartOpening;
end;

procedure TSpoolPdfView.SetPassword(const Value: string);
begin
  FPassword := Value;
  if FDocument = nil then
    StartOpening;
end;

procedure TSpoolPdfView.Loaded;
begin
  inherited;
  StartOpening;
end;

procedure TSpoolPdfView.StopOpening;
begin
  if FOpeningWanted <> nil then
    FOpeningWanted.Cancel(crSuperseded);
  FOpeningWanted := nil;
end;

procedure TSpoolPdfView.CloseDocument;
begin
  StopOpening;
  FZoom := Zoom;
  FFit := Fit;
  FPage := 0;
  if FDocument <> nil then
  begin
    FPhrase := '';
    HideBar(FFindBar);
    HideBar(FPageBar);
    FClosedTimer.Enabled := True;
  end;
  FDocument := nil;
  FPages.CloseDocument;
  FOutline.SetOutline(Default(TPdfOutline));
  SetShowOutline(FShowOutline);
  HideBar(FPasswordBar);
  FPasswordBar.Edit.Text := '';
  ShowMatches;
end;

procedure TSpoolPdfView.Closed(Sender: TObject);
begin
  FClosedTimer.Enabled := False;
  if Assigned(FOnChange) then
    FOnChange(Self);
end;

procedure TSpoolPdfView.StartOpening;
var
  Opening: TOpening;
  Options: TTaskOptions;
  Passwords: array of string;

  procedure Offer(const Candidate: string);
  begin
    if Candidate = '' then
      Exit;
    SetLength(Passwords, Length(Passwords) + 1);
    Passwords[High(Passwords)] := Candidate;
  end;

begin
  StopOpening;
  if csDesigning in ComponentState then
    FPages.Notice := FFileName;
  if (ComponentState * [csLoading, csDesigning] <> []) or (FFileName = '') and not FHasBytes then
    Exit;
  FOpeningWanted := NewCancelSource;
  Options := Default(TTaskOptions);
  Opening := TOpening.Create;
  Options.KeepAlive := Opening;
  Opening.FView := Self;
  Opening.FWanted := FOpeningWanted.Token;
  Options.Token := Opening.FWanted;
  Options.Reply := Opening.Reply;
  Options.Priority := prCritical;
  Passwords := nil;
  Offer(FTypedPassword);
  Offer(FPassword);
  if FHasBytes then
    Renderer.Open(FBytes, Passwords, SPOOL_PDF_OPEN_OUTLINE, Options)
  else
    Renderer.Open(FFileName, Passwords, SPOOL_PDF_OPEN_OUTLINE, Options);
end;

procedure TSpoolPdfView.Opened(const Task: ITask; const Outcome: TTaskSnapshot);

  procedure AskForPassword(const Why: string);
  begin
    FPasswordBar.Open;
    if HoldsFocus(Self) then
      PassFocus(FPasswordBar.Edit);
    Fail(Outcome.Status, Why);
  end;

begin
  FOpeningWanted := nil;
  if Outcome.State = tsCancelled then
    Exit;  { The executor has shut down. }
  if Outcome.State = tsFailed then
  begin
    case Outcome.Status of
      SPOOL_PDF_PASSWORD_REQUIRED: AskForPassword(SPasswordRequired);
      SPOOL_PDF_WRONG_PASSWORD: AskForPassword(SWrongPassword);
    else
      Fail(Outcome.Status, Outcome.Error);
    end;
    Exit;
  end;

  HideBar(FPasswordBar);
  FOutline.SetOutline(DocumentOf(Task).Outline);
  SetShowOutline(FShowOutline);
  FPages.ShowDocument(Renderer, DocumentOf(Task), FZoom, Ord(FFit));
  FDocument := DocumentOf(Task);
  if FPage > 0 then
    SetPage(FPage);
  if Trim(FPhrase) <> '' then
    Find(FPhrase);
  if Assigned(FOnOpen) then
    FOnOpen(Self);
end;

procedure TSpoolPdfView.PasswordBarAction(Asked: TBarAction);
begin
  if Asked <> baNext then
    Exit;
  FTypedPassword := FPasswordBar.Edit.Text;
  StartOpening;
end;
