{ Part of the unit SpoolPdf: the parts of a page, as records. }

type
  { One value of an output. Each method reads the member or the item that Name leads to from it. }
  TPartPath = record
    Output: PSpoolPdfOutput;
    Path: string;
    function Value(const Name: string): TSpoolPdfItem;
    { 0 for anything but a list. }
    function Count(const Name: string): Integer;
    function Item(const Name: string; Index: Integer): TPartPath;
    function Text(const Name: string): string;
    function Texts(const Name: string): TPdfStrings;
    function Number(const Name: string; IfUnset: Double = 0): Double;
    function Whole(const Name: string; IfUnset: Integer = 0): Integer;
    function Flag(const Name: string): Boolean;
    function Box: TSpoolPdfBox;
  end;

function Root(Output: PSpoolPdfOutput): TPartPath;
begin
  Result.Output := Output;
  Result.Path := '';
end;

function TPartPath.Value(const Name: string): TSpoolPdfItem;
begin
  Result.size := SizeOf(Result);
  SpoolCheck(spool_pdf_output_item(Output, PAnsiChar(SpoolUtf8(Path + Name)), @Result));
end;

function TPartPath.Count(const Name: string): Integer;
begin
  Result := 0;
  if Value(Name).kind = SPOOL_PDF_ITEM_LIST then
    Result := Whole(Name);
end;

function TPartPath.Item(const Name: string; Index: Integer): TPartPath;
begin
  Result.Output := Output;
  Result.Path := Path + Name + '/' + string(IntToStr(Index)) + '/';
end;

function TPartPath.Text(const Name: string): string;
begin
  Result := SpoolString(Value(Name).text);
end;

function TPartPath.Texts(const Name: string): TPdfStrings;
var
  Index: Integer;
begin
  Result := nil;
  SetLength(Result, Count(Name));
  for Index := 0 to High(Result) do
    Result[Index] := Item(Name, Index).Text('');
end;

function TPartPath.Number(const Name: string; IfUnset: Double): Double;
var
  Found: TSpoolPdfItem;
begin
  Found := Value(Name);
  Result := Found.number;
  if Found.kind = SPOOL_PDF_ITEM_UNSET then
    Result := IfUnset;
end;

function TPartPath.Whole(const Name: string; IfUnset: Integer): Integer;
begin
  Result := Round(Number(Name, IfUnset));
end;

function TPartPath.Flag(const Name: string): Boolean;
begin
  Result := (Value(Name).kind = SPOOL_PDF_ITEM_BOOLEAN) and (Whole(Name) <> 0);
end;

function TPartPath.Box: TSpoolPdfBox;
begin
  Result := Value('box').box;
end;

function TPdfOutput.Words: TPdfWords;
var
  Index: Integer;
  From: TPartPath;
begin
  Result := nil;
  SetLength(Result, Root(FHandle).Count('words'));
  for Index := 0 to High(Result) do
  begin
    From := Root(FHandle).Item('words', Index);
    Result[Index].Text := From.Text('text');
    Result[Index].Box := From.Box;
    Result[Index].Line := From.Whole('line');
    Result[Index].Block := From.Whole('block');
    Result[Index].Font := From.Text('font');
    Result[Index].Size := From.Number('size');
    Result[Index].Bold := From.Flag('bold');
    Result[Index].Italic := From.Flag('italic');
    Result[Index].Start := From.Whole('start');
    Result[Index].Stop := From.Whole('end');
  end;
end;

function TPdfOutput.Links: TPdfLinks;
var
  Index: Integer;
  From: TPartPath;
begin
  Result := nil;
  SetLength(Result, Root(FHandle).Count('links'));
  for Index := 0 to High(Result) do
  begin
    From := Root(FHandle).Item('links', Index);
    Result[Index].Box := From.Box;
    Result[Index].Page := From.Whole('page', -1);
    Result[Index].Uri := From.Text('uri');
    Result[Index].Kind := TPdfLinkKind(From.Whole('kind'));
    Result[Index].Left := From.Number('left', -1);
    Result[Index].Top := From.Number('top', -1);
    Result[Index].Zoom := From.Number('zoom');
    Result[Index].Target := From.Text('target');
  end;
end;

function TPdfOutput.Characters: TPdfCharacters;
var
  Index: Integer;
  From: TPartPath;
begin
  Result := nil;
  SetLength(Result, Root(FHandle).Count('characters'));
  for Index := 0 to High(Result) do
  begin
    From := Root(FHandle).Item('characters', Index);
    Result[Index].Text := From.Text('text');
    Result[Index].Box := From.Box;
    Result[Index].Start := From.Whole('start');
  end;
end;

function CellAt(const From: TPartPath): TPdfCell;
begin
  Result.Row := From.Whole('row');
  Result.Column := From.Whole('column');
  Result.RowSpan := From.Whole('row_span');
  Result.ColumnSpan := From.Whole('column_span');
  Result.Head := From.Flag('head');
  Result.Text := From.Text('text');
  Result.Box := From.Box;
end;

function TPdfOutput.Blocks: TPdfBlocks;
var
  Index, Cell: Integer;
  From: TPartPath;
begin
  Result := nil;
  SetLength(Result, Root(FHandle).Count('blocks'));
  for Index := 0 to High(Result) do
  begin
    From := Root(FHandle).Item('blocks', Index);
    Result[Index].Kind := TPdfBlockKind(From.Whole('kind'));
    Result[Index].Text := From.Text('text');
    Result[Index].Box := From.Box;
    Result[Index].Level := From.Whole('level');
    Result[Index].Start := From.Whole('start');
    Result[Index].Stop := From.Whole('end');
    SetLength(Result[Index].Cells, From.Count('cells'));
    for Cell := 0 to High(Result[Index].Cells) do
      Result[Index].Cells[Cell] := CellAt(From.Item('cells', Cell));
  end;
end;

function TPdfOutput.Fields: TPdfFields;
var
  Index: Integer;
  From: TPartPath;
begin
  Result := nil;
  SetLength(Result, Root(FHandle).Count('fields'));
  for Index := 0 to High(Result) do
  begin
    From := Root(FHandle).Item('fields', Index);
    Result[Index].Name := From.Text('name');
    Result[Index].Kind := TPdfFieldKind(From.Whole('kind'));
    Result[Index].Value := From.Text('value');
    Result[Index].Checked := From.Flag('value');
    Result[Index].Values := From.Texts('value');
    Result[Index].Options := From.Texts('options');
    Result[Index].ReadOnly := From.Flag('read_only');
    Result[Index].Box := From.Box;
  end;
end;

function TPdfOutput.Annotations: TPdfAnnotations;
var
  Index: Integer;
  From: TPartPath;
begin
  Result := nil;
  SetLength(Result, Root(FHandle).Count('annotations'));
  for Index := 0 to High(Result) do
  begin
    From := Root(FHandle).Item('annotations', Index);
    Result[Index].Kind := From.Text('kind');
    Result[Index].Text := From.Text('text');
    Result[Index].Author := From.Text('author');
    Result[Index].Box := From.Box;
    Result[Index].Quoted := From.Text('quoted');
  end;
end;

function TPdfOutput.Matches: TPdfMatches;
var
  Index, Line: Integer;
  From: TPartPath;
begin
  Result := nil;
  SetLength(Result, Root(FHandle).Count('matches'));
  for Index := 0 to High(Result) do
  begin
    From := Root(FHandle).Item('matches', Index);
    Result[Index].Text := From.Text('text');
    Result[Index].Start := From.Whole('start');
    Result[Index].Stop := From.Whole('end');
    SetLength(Result[Index].Boxes, From.Count('boxes'));
    for Line := 0 to High(Result[Index].Boxes) do
      Result[Index].Boxes[Line] := From.Item('boxes', Line).Value('').box;
  end;
end;
