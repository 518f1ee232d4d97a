{ The document that the viewer's tests show. }
unit Book;

interface

{ Letter pages, each with "Page N alpha beta" in Courier at 20 points from (72, 100), so that a
  character is 12 points wide. Pages 3, 500 and 1000 have "needle" at (72, 600), and 500 twice. Page 1
  has links at (72, 200), (72, 250) and (72, 300), and a red square at (400, 200). }
procedure WriteBook(const FileName: string; Pages: Integer);

implementation

uses
  SysUtils;

procedure WriteBook(const FileName: string; Pages: Integer);
var
  Pdf: TextFile;
  Page: Integer;
begin
  AssignFile(Pdf, FileName);
  Rewrite(Pdf);
  WriteLn(Pdf, '%PDF-1.7');
  WriteLn(Pdf, '1 0 obj <</Type/Catalog/Pages 2 0 R/Outlines<</First<</Title(Start)/Dest[10 0 R/Fit]');
  WriteLn(Pdf, '/Next<</Title(Third page)/Dest[14 0 R/XYZ 0 392 0]');
  WriteLn(Pdf, '/Next<</Title(Web)/A<</S/URI/URI(https://example.invalid/c)>>>>');
  WriteLn(Pdf, '/First<</Title(Second page)/Dest[12 0 R/Fit]>>>>>>>>>> endobj');
  Write(Pdf, '2 0 obj <</Type/Pages/Count ', Pages, '/Kids[');
  for Page := 1 to Pages do
    WriteLn(Pdf, 8 + 2 * Page, ' 0 R');
  WriteLn(Pdf, ']>> endobj');
  WriteLn(Pdf, '3 0 obj <</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>> endobj');
  for Page := 1 to Pages do
  begin
    WriteLn(Pdf, 8 + 2 * Page, ' 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]');
    if Page = 1 then
      WriteLn(Pdf, '/Annots[<</Subtype/Link/Rect[60 580 200 610]/Dest[14 0 R/Fit]>>',
        '<</Subtype/Link/Rect[60 530 200 560]/A<</S/URI/URI(file:///none)>>>>',
        '<</Subtype/Link/Rect[60 480 200 510]/A<</S/URI/URI(https://example.invalid/a b)>>>>]');
    WriteLn(Pdf, '/Resources 3 0 R/Contents ', 9 + 2 * Page, ' 0 R>> endobj');
    WriteLn(Pdf, 9 + 2 * Page, ' 0 obj <<>> stream');
    WriteLn(Pdf, Format('BT /F 20 Tf 72 692 Td (Page %d alpha beta) Tj', [Page]));
    if (Page = 3) or (Page = 1000) then
      WriteLn(Pdf, '0 -500 Td (needle) Tj');
    if Page = 500 then
      WriteLn(Pdf, '0 -500 Td (Needle and NEEDLE) Tj');
    WriteLn(Pdf, 'ET');
    if Page = 1 then
      WriteLn(Pdf, '1 0 0 rg 380 572 40 40 re f');
    WriteLn(Pdf, 'endstream endobj');
  end;
  WriteLn(Pdf, 'trailer <</Root 1 0 R>>');
  CloseFile(Pdf);
end;

end.
