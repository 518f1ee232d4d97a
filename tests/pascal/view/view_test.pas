{ Drives TSpoolPdfView with a real mouse and keyboard. It needs an X display: ctest starts Xvfb.
  Usage: view_test XDOTOOL QPDF. With SPOOL_SCREENSHOTS set to a folder, it saves what it sees. }
program ViewTest;

uses
  cthreads, Interfaces, InterfaceBase, Classes, SysUtils, Types, Math, LCLType, LCLIntf, Graphics, Controls, Forms,
  StdCtrls, Clipbrd, Spool, SpoolApi, SpoolPdf, SpoolPdfGraphics, SpoolPdfView, Book, Checks;

type
  TEvents = class
    Opened, Errors, Changes: Integer;
    Status: TSpoolStatus;
    Links: string;
    procedure CountOpen(Sender: TObject);
    procedure NoteError(Sender: TObject; AStatus: TSpoolStatus; const Message: string);
    procedure NoteLink(Sender: TObject; const Uri: string);
    procedure CountChange(Sender: TObject);
    procedure OpenShort(Sender: TObject);
    procedure FreeView(Sender: TObject);
    procedure FreeOnError(Sender: TObject; AStatus: TSpoolStatus; const Message: string);
    procedure FreeOnLink(Sender: TObject; const Uri: string);
    procedure Raised(Sender: TObject; E: Exception);
  end;

var
  Form: TForm;
  View: TSpoolPdfView;
  Events: TEvents;

procedure TEvents.CountOpen(Sender: TObject);
begin
  Inc(Opened);
end;

procedure TEvents.NoteError(Sender: TObject; AStatus: TSpoolStatus; const Message: string);
begin
  Inc(Errors);
  Status := AStatus;
end;

procedure TEvents.NoteLink(Sender: TObject; const Uri: string);
begin
  Links := Links + Uri + ';';
end;

procedure TEvents.CountChange(Sender: TObject);
begin
  Inc(Changes);
end;

procedure TEvents.OpenShort(Sender: TObject);
begin
  if View.FileName <> 'short.pdf' then
    View.FileName := 'short.pdf';
end;

procedure TEvents.FreeView(Sender: TObject);
begin
  FreeAndNil(View);
end;

procedure TEvents.FreeOnError(Sender: TObject; AStatus: TSpoolStatus; const Message: string);
begin
  FreeAndNil(View);
end;

procedure TEvents.FreeOnLink(Sender: TObject; const Uri: string);
begin
  FreeAndNil(View);
end;

procedure TEvents.Raised(Sender: TObject; E: Exception);
begin
  DumpExceptionBackTrace(Output);
  Expect(False, 'no exception, but got ' + E.Message);
end;

{ One turn of the message loop. }
procedure Turn;
begin
  Sleep(1);
  Application.ProcessMessages;
end;

procedure Input(const Commands: string);
begin
  Expect(ExecuteProcess(ParamStr(1), Trim(Commands)) = 0, 'xdotool ' + Commands);
end;

{ On the screen, for a place in points. }
function OnPage(Page: Integer; X, Y: Double): TPoint;
var
  Box: TRect;
begin
  Box := View.PageRect(Page);
  Result := View.ClientToScreen(
    Point(Box.Left + Round(X * Box.Width / 612), Box.Top + Round(Y * Box.Height / 792)));
end;

function MoveTo(const Place: TPoint): string;
begin
  Result := Format('mousemove %d %d ', [Place.X, Place.Y]);
end;

function Screenshot: TPortableNetworkGraphic;
var
  Device: HDC;
begin
  Form.Repaint;
  Application.ProcessMessages;
  Result := TPortableNetworkGraphic.Create;
  Device := GetDC(0);
  Result.LoadFromDevice(Device);
  ReleaseDC(0, Device);
end;

procedure Save(const Name: string);
begin
  if GetEnvironmentVariable('SPOOL_SCREENSHOTS') <> '' then
    with Screenshot do
    begin
      SaveToFile(GetEnvironmentVariable('SPOOL_SCREENSHOTS') + '/' + Name + '.png');
      Free;
    end;
end;

function ColourAt(const Place: TPoint): TColor;
var
  Device: HDC;
begin
  Form.Repaint;
  Application.ProcessMessages;
  Device := GetDC(0);
  Result := WidgetSet.DCGetPixel(Device, Place.X, Place.Y);
  ReleaseDC(0, Device);
end;

procedure AwaitPages;
begin
  while not View.Complete do
    Turn;
end;

procedure NewView(const FileName: string);
begin
  View.Free;
  Events.Opened := 0;
  Events.Errors := 0;
  View := TSpoolPdfView.Create(Form);
  View.Align := alClient;
  View.OnOpen := Events.CountOpen;
  View.OnError := Events.NoteError;
  View.OnLink := Events.NoteLink;
  View.FileName := FileName;
  View.Parent := Form;
  View.SetFocus;
end;

function Copied(const Commands: string): string;
begin
  Clipboard.AsText := '-';
  Input(Commands + ' key ctrl+c');
  while Clipboard.AsText = '-' do
    Turn;
  Result := Clipboard.AsText;
end;

procedure ScrollsAndZooms;
var
  Place: TPoint;
  Zoom: Double;
begin
  NewView('book.pdf');
  AwaitPages;
  Expect((View.PageCount = 1000) and (Events.Opened = 1), 'the document');
  Expect(ColourAt(OnPage(0, 400, 200)) = clRed, 'the page, with its colours in their order');
  Save('opened');
  Input(MoveTo(OnPage(0, 400, 200)) + 'key End');
  while View.Page <> 999 do
    Turn;
  Input('key Home');
  while View.Page <> 0 do
    Turn;
  AwaitPages;

  Place := OnPage(0, 400, 200);
  Zoom := View.Zoom;
  Input('keydown ctrl click --repeat 8 --delay 1 4 keyup ctrl');
  while View.Zoom < 5.9 * Zoom do
    Turn;
  Expect(OnPage(0, 400, 200).Distance(Place) < 15, 'the place under the pointer stays there');
  Expect(ColourAt(Place) = clRed, 'the old picture, or the tiles already');
  AwaitPages;
  Expect(ColourAt(Place) = clRed, 'the tiles');
  Save('zoomed');
  { The scroll bar, below its thumb. }
  Input(MoveTo(View.ClientToScreen(Point(View.Width - 8, 400))) + 'click 1');
  while OnPage(0, 400, 200).Y > Place.Y - 500 do
    Turn;
  Input('key ctrl+0');
  while View.Fit <> pfPage do
    Turn;
  Expect(InRange(View.PageRect(0).Height, View.Height - 20, View.Height), 'the page fits');
end;

procedure SelectsAndCopies;
var
  Text: string;
begin
  NewView('book.pdf');
  View.Zoom := 0.5;
  AwaitPages;
  Text := Copied(MoveTo(OnPage(0, 180, 95)) + 'click --repeat 2 --delay 1 1');
  Expect(Text = 'alpha', 'a word, not ' + Text);
  Text := Copied(MoveTo(OnPage(0, 229, 95)) + 'mousedown 1 ' + MoveTo(OnPage(0, 300, 400)) +
    MoveTo(OnPage(1, 143, 95)) + 'mouseup 1');
  Expect(Text = 'beta'#10'Page 2', 'a drag across pages, not ' + Text);
  Expect(ColourAt(OnPage(1, 126, 95)) = TColor($FFCCA6), 'the selection is shown');
  Save('selected');
  Input(MoveTo(OnPage(0, 70, 95)) + 'mousedown 1');
  while View.HasSelection do
    Turn;
  Input(MoveTo(Point(500, 790)));
  while View.Page < 3 do  { A pointer that rests below the view goes on scrolling. }
    Turn;
  Expect(Copied('mouseup 1').Contains('Page 3 alpha'), 'the pages that passed');
  Text := Copied('key ctrl+a');
  Expect(Text.StartsWith('Page 1 alpha') and Text.Contains('Page 1000 alpha'), 'all of the text');
end;

procedure Searches;
begin
  NewView('book.pdf');
  AwaitPages;
  Input(MoveTo(OnPage(0, 300, 400)) + 'key ctrl+f');
  while not (Form.ActiveControl is TEdit) do
    Turn;
  Input('type needle');
  while (TEdit(Form.ActiveControl).Text <> 'needle') or View.Searching or not View.Complete do
    Turn;
  Expect((View.MatchCount = 4) and (View.MatchIndex = 0) and (View.Page = 2), 'the first of four');
  Input('key Return Return');
  while (View.MatchIndex <> 2) or not View.Complete do
    Turn;
  Expect(View.Page = 499, 'the page of the third');
  Expect(ColourAt(OnPage(499, 105, 587)) = TColor($58EEFF), 'the other match');
  Save('found');
  Input('key shift+Return shift+F3 shift+F3');
  while (View.MatchIndex <> 3) or not View.Complete do
    Turn;
  Expect(View.Page = 999, 'backwards, it wraps around');
  Input('key Escape');
  while View.MatchCount > 0 do
    Turn;
  Expect(not (Form.ActiveControl is TEdit), 'the pages have the keyboard again');
  Expect(Copied('') = 'needle', 'the match is selected');
end;

procedure FollowsLinksAndTheOutline;
var
  Place: Integer;
begin
  NewView('book.pdf');
  AwaitPages;
  Input(MoveTo(OnPage(0, 100, 250)) + 'click 1 ' + MoveTo(OnPage(0, 100, 300)) + 'click 1');
  while Events.Links = '' do
    Turn;
  Expect(Events.Links = 'https://example.invalid/a%20b;', 'only the web link, not ' + Events.Links);
  Input(MoveTo(OnPage(0, 100, 200)) + 'click 1');
  while View.Page <> 2 do
    Turn;
  Input(MoveTo(View.ClientToScreen(Point(40, 8))) + 'click 1');
  while View.Page <> 0 do
    Turn;
  Input('key Down');
  while View.Page <> 2 do
    Turn;
  Expect(InRange(OnPage(2, 0, 400).Y - View.ClientOrigin.Y, 0, 10), 'the entry''s place');
  Input('key Right Down');
  while View.Page <> 1 do
    Turn;
  Place := View.PageRect(1).Top;
  Input('key Next');
  while View.PageRect(1).Top = Place do
    Turn;
  Expect(InRange(Place - View.PageRect(1).Top, 600, 700), 'Page Down scrolls the pages');

  Events.Links := '';
  Input('key End Return');
  while Events.Links = '' do
    Turn;
  Input('key ctrl+g');
  while not (Form.ActiveControl is TEdit) do
    Turn;
  Input('type 500');
  Input('key Return');
  while View.Page <> 499 do
    Turn;
  Expect(Events.Links = 'https://example.invalid/c;', 'an entry''s address, once: ' + Events.Links);
end;

procedure AsksForAPasswordAndShowsErrors;
var
  Stream: TStream;
begin
  NewView('missing.pdf');
  while Events.Errors = 0 do
    Turn;
  Expect((Events.Status = SPOOL_PDF_NOT_FOUND) and (View.PageCount = 0), 'the error');
  Save('missing');

  ExecuteProcess(ParamStr(2), '--no-warn --encrypt secret owner 256 -- short.pdf locked.pdf');
  Stream := TFileStream.Create('locked.pdf', fmOpenRead);
  View.LoadFromStream(Stream);
  Stream.Free;
  while not (Form.ActiveControl is TEdit) do
    Turn;
  Input('type wrong');
  Input('key Return');
  while Events.Status <> SPOOL_PDF_WRONG_PASSWORD do
    Turn;
  Save('password');
  Input('type secret');
  Input('key Return');
  AwaitPages;
  Expect(View.PageCount = 3, 'the document');
  View.Renderer := View.Renderer;
  AwaitPages;

  Form.ActiveControl := nil;
  Events.Errors := 0;
  View.FileName := 'locked.pdf';
  while Events.Errors = 0 do
    Turn;
  Expect(Events.Status = SPOOL_PDF_PASSWORD_REQUIRED, 'a typed password is for one file');
  Input('type secret');
  Input('key Return');
  AwaitPages;
end;

procedure StartsAfreshWithEachFile;
begin
  NewView('book.pdf');
  try
    View.Find(StringOfChar('x', 9999));
    Expect(False, 'a phrase that is too long is refused at once');
  except
    on ESpoolError do
      View.Find('needle');
  end;
  AwaitPages;
  View.FileName := 'book.pdf';
  View.Page := 7;
  AwaitPages;
  Expect((View.Page = 7) and not View.Searching and (View.MatchCount = 0), 'the search has ended');

  View.OnChange := Events.CountChange;
  View.FileName := '';
  Expect(Events.Changes = 0, 'no event inside a call');
  while Events.Changes = 0 do
    Turn;

  View.OnChange := Events.OpenShort;
  View.FileName := 'book.pdf';
  while View.PageCount <> 3 do
    Turn;
  View.OnChange := nil;
  View.OnOpen := Events.OpenShort;
  View.FileName := 'book.pdf';
  while View.PageCount <> 3 do
    Turn;
  View.OnChange := Events.FreeView;
  View.FileName := '';
  while View <> nil do
    Turn;
end;

procedure IsFreedAtAnyMoment;
var
  Turns, Count: Integer;
begin
  for Turns := 0 to 12 do
  begin
    NewView('missing.pdf');
    View.FileName := 'book.pdf';
    View.Find('alpha');
    for Count := 1 to Turns * 2 do
    begin
      Turn;
      View.Page := 70 * Count;
      View.SelectAll;
      View.CopyToClipboard;
    end;
  end;
  NewView('book.pdf');
  View.OnOpen := Events.FreeView;
  while View <> nil do
    Turn;
  NewView('missing.pdf');
  View.OnError := Events.FreeOnError;
  while View <> nil do
    Turn;
  NewView('book.pdf');
  AwaitPages;
  View.Find('alpha');
  View.OnChange := Events.FreeView;
  while View <> nil do
    Turn;
  NewView('book.pdf');
  AwaitPages;
  View.OnLink := Events.FreeOnLink;
  Input(MoveTo(OnPage(0, 100, 300)) + 'click 1');
  while View <> nil do
    Turn;
end;

procedure OpensTheFileThatItsFormNames;
var
  Stream: TMemoryStream;
begin
  NewView('book.pdf');
  View.Fit := pfPage;
  View.Password := 'unstored';
  Stream := TMemoryStream.Create;
  Stream.WriteComponent(View);
  NewView('');
  Stream.Position := 0;
  Stream.ReadComponent(View);
  Stream.Free;
  View.Page := 7;
  AwaitPages;
  Expect((View.Page = 7) and (View.Fit = pfPage) and (View.Password = ''), 'what was stored');
end;

procedure PaintsIntoABitmap;
var
  Bitmap: TBitmap;
begin
  NewView('book.pdf');
  AwaitPages;
  Bitmap := TBitmap.Create;
  PaintToBitmap(OutputOf(View.Renderer.Page(View.Document, 0, NewPdfOptions.Put('dpi', 36))), Bitmap);
  Expect((Bitmap.Width = 306) and (Bitmap.Height = 396), 'the size');
  Expect(Bitmap.Canvas.Pixels[200, 100] = clRed, 'the square');
  Expect(Bitmap.Canvas.Pixels[200, 296] = clWhite, 'the right way up');
  PaintToBitmap(OutputOf(View.Renderer.Page(View.Document, 0,
    NewPdfOptions.Put('dpi', 9).Put('transparent', True))), Bitmap);
  Expect(Bitmap.RawImage.Description.AlphaPrec = 8, 'alpha');
  Bitmap.Free;
end;

const
  Tests: array[1..9] of TTest = (
    (Name: 'OpensTheFileThatItsFormNames'; Run: OpensTheFileThatItsFormNames),
    (Name: 'ScrollsAndZooms'; Run: ScrollsAndZooms),
    (Name: 'SelectsAndCopies'; Run: SelectsAndCopies),
    (Name: 'Searches'; Run: Searches),
    (Name: 'FollowsLinksAndTheOutline'; Run: FollowsLinksAndTheOutline),
    (Name: 'AsksForAPasswordAndShowsErrors'; Run: AsksForAPasswordAndShowsErrors),
    (Name: 'StartsAfreshWithEachFile'; Run: StartsAfreshWithEachFile),
    (Name: 'IsFreedAtAnyMoment'; Run: IsFreedAtAnyMoment),
    (Name: 'PaintsIntoABitmap'; Run: PaintsIntoABitmap));

var
  Index: Integer;

begin
  Application.Initialize;
  Events := TEvents.Create;
  Application.OnException := Events.Raised;
  WriteBook('book.pdf', 1000);
  WriteBook('short.pdf', 3);
  Form := TForm.CreateNew(nil);
  Form.Caption := 'view_test';
  Form.SetBounds(0, 0, 900, 700);
  Form.Show;
  Turn;
  { There is no window manager to do it. }
  Input('search --sync --onlyvisible --name ^view_test$ windowfocus --sync');
  for Index := Low(Tests) to High(Tests) do
    if (ParamCount < 3) or (ParamStr(3) = Tests[Index].Name) then
    begin
      WriteLn(Tests[Index].Name);
      Flush(Output);
      Tests[Index].Run();
    end;
  Form.Free;
  Events.Free;
  WriteLn('passed');
  Flush(Output);
end.
