{ Part of the unit SpoolPdf: from points to characters, and to pixels. }

function TPdfOutput.CharacterAt(X, Y, Reach: Double): Integer;
begin
  SpoolCheck(spool_pdf_output_character_at(FHandle, X, Y, Reach, @Result));
end;

function TPdfOutput.PlaceAt(X, Y: Double): Integer;
begin
  SpoolCheck(spool_pdf_output_place_at(FHandle, X, Y, @Result));
end;

function TPdfOutput.TextBetween(Start, Stop: Integer): string;
var
  First: PAnsiChar;
  Count: NativeUInt;
  Part: RawByteString;
begin
  SpoolCheck(spool_pdf_output_text_between(FHandle, Start, Stop, @First, @Count));
  SetString(Part, First, Count);
  Result := SpoolString(PAnsiChar(Part));
end;

function TPdfOutput.BoxesBetween(Start, Stop: Integer): TPdfBoxes;
var
  Count: NativeUInt;
begin
  Result := nil;
  SpoolCheck(spool_pdf_output_boxes_between(FHandle, Start, Stop, nil, 0, @Count));
  SetLength(Result, Count);
  SpoolCheck(spool_pdf_output_boxes_between(FHandle, Start, Stop, Pointer(Result), Count, @Count));
end;

function ToPixels(const Request: IPdfOptions; const Size: TPdfSize;
  const Box: TSpoolPdfBox): TSpoolPdfBox;
begin
  Result := Box;
  SpoolCheck(spool_pdf_to_pixels(OptionsHandle(Request), Size.Width, Size.Height, @Result));
end;

function ToPoints(const Request: IPdfOptions; const Size: TPdfSize;
  const Box: TSpoolPdfBox): TSpoolPdfBox;
begin
  Result := Box;
  SpoolCheck(spool_pdf_to_points(OptionsHandle(Request), Size.Width, Size.Height, @Result));
end;
