{ Pages as bitmaps of the VCL and the LCL. }
unit SpoolPdfGraphics;

{$I ../spool.inc}

interface

uses
  {$IFDEF FPC}Graphics, GraphType,{$ELSE}Vcl.Graphics,{$ENDIF} Spool, SpoolApi, SpoolPdf;

{ Gives Bitmap the size and the pixels of a page, with its alpha if it is transparent. Raises
  ESpoolError if the page has an image file or no picture. }
procedure PaintToBitmap(const Page: IPdfOutput; Bitmap: TBitmap);

type
  { The memory of a bitmap, laid out as IPdfOutput.Data is. Stride may be negative. }
  TBitmapPixels = record
    TopRow: PByte;
    Stride: Integer;
    Alpha: Boolean;
    {$IFDEF FPC}Raw: TRawImage;{$ENDIF}
  end;

{ Write each pixel between these two. }
function BeginPixels(Bitmap: TBitmap; Width, Height: Integer; Alpha: Boolean): TBitmapPixels;
procedure EndPixels(Bitmap: TBitmap; const Pixels: TBitmapPixels);

implementation

{$IFDEF FPC}
function BeginPixels(Bitmap: TBitmap; Width, Height: Integer; Alpha: Boolean): TBitmapPixels;
begin
  Result.Raw.Init;
  if Alpha then
    Result.Raw.Description.Init_BPP32_B8G8R8A8_BIO_TTB(Width, Height)
  else
    Result.Raw.Description.Init_BPP32_B8G8R8_BIO_TTB(Width, Height);
  Result.Raw.CreateData(False);
  Result.TopRow := Result.Raw.Data;
  Result.Stride := Result.Raw.Description.BytesPerLine;
  Result.Alpha := Alpha;
end;

procedure EndPixels(Bitmap: TBitmap; const Pixels: TBitmapPixels);
begin
  Bitmap.LoadFromRawImage(Pixels.Raw, True);
end;
{$ELSE}
function BeginPixels(Bitmap: TBitmap; Width, Height: Integer; Alpha: Boolean): TBitmapPixels;
begin
  Bitmap.PixelFormat := pf32bit;
  Bitmap.AlphaFormat := afIgnored;
  Bitmap.SetSize(Width, Height);
  Result.TopRow := Bitmap.ScanLine[0];
  Result.Stride := 4 * Width;
  if Height > 1 then
    Result.Stride := PByte(Bitmap.ScanLine[1]) - Result.TopRow;
  Result.Alpha := Alpha;
end;

procedure EndPixels(Bitmap: TBitmap; const Pixels: TBitmapPixels);
begin
  if Pixels.Alpha then
    Bitmap.AlphaFormat := afDefined;
end;
{$ENDIF}

procedure PaintToBitmap(const Page: IPdfOutput; Bitmap: TBitmap);
var
  Pixels: TBitmapPixels;
begin
  if Page.Stride = 0 then
    raise ESpoolError.CreateStatus(SPOOL_INVALID_ARGUMENT,
      'the page has no pixels; ask for its picture, and without a ''format''');
  Pixels := BeginPixels(Bitmap, Page.Width, Page.Height, Page.HasAlpha);
  Page.CopyPixels(Pixels.TopRow, Pixels.Stride);
  EndPixels(Bitmap, Pixels);
end;

end.
