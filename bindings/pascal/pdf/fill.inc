{ Part of the unit SpoolPdf: filling forms. }

function FieldValue(const Name, Value: string): TPdfField;
begin
  Result := Default(TPdfField);
  Result.Name := Name;
  Result.Value := Value;
end;

function FieldValue(const Name: string; Checked: Boolean): TPdfField;
begin
  Result := FieldValue(Name, '');
  Result.Kind := fkCheckBox;
  Result.Checked := Checked;
end;

function FieldValue(const Name: string; const Values: array of string): TPdfField;
var
  Index: Integer;
begin
  Result := FieldValue(Name, '');
  Result.Kind := fkChoice;
  SetLength(Result.Values, Length(Values));
  for Index := 0 to High(Values) do
    Result.Values[Index] := Values[Index];
end;

function TPdfRenderer.Fill(const Document: IPdfDocument; const Values: array of TPdfField;
  Flatten: Boolean): ITask;
begin
  Result := Fill(Document, Values, Flatten, Default(TTaskOptions));
end;

function TPdfRenderer.Fill(const Document: IPdfDocument; const Values: array of TPdfField;
  Flatten: Boolean; const Options: TTaskOptions): ITask;
var
  Texts, Choices: array of TEncodedTexts;
  Given: array of TSpoolPdfFieldValue;
  Index: Integer;
  Call: TTaskCall;
begin
  Texts := nil;
  Choices := nil;
  Given := nil;
  SetLength(Texts, Length(Values));
  SetLength(Choices, Length(Values));
  SetLength(Given, Length(Values));
  for Index := 0 to High(Values) do
  begin
    Texts[Index] := EncodeTexts([Values[Index].Name, Values[Index].Value]);
    Choices[Index] := EncodeTexts(Values[Index].Values);
    Given[Index].name := Texts[Index].Pointers[0];
    Given[Index].text := Texts[Index].Pointers[1];
    Given[Index].ticked := Ord(Values[Index].Checked);
    Given[Index].choices := Pointer(Choices[Index].Pointers);
    Given[Index].choice_count := Length(Values[Index].Values);
    if Values[Index].Kind = fkCheckBox then
      Given[Index].kind := SPOOL_PDF_VALUE_TICKED
    else if Values[Index].Values <> nil then
      Given[Index].kind := SPOOL_PDF_VALUE_CHOICES;
  end;
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(spool_pdf_fill(FHandle, HandleOf(Document), Pointer(Given), Length(Given),
    Ord(Flatten) * SPOOL_PDF_FILL_FLATTEN, Call.Options, Call.Slot));
end;

function FileBytesOf(const Task: ITask): TBytes;
var
  Made: PSpoolPdfBytes;
  First: PByte;
  Count: NativeUInt;
  Kept: ITask;  { As in ITask.Get. }
begin
  Kept := Task;
  SpoolCheck(spool_pdf_task_bytes(Kept.Handle, @Made));
  try
    First := spool_pdf_bytes_data(Made, @Count);
    Result := nil;
    SetLength(Result, Count);
    Move(First^, Pointer(Result)^, Count);
  finally
    spool_pdf_bytes_free(Made);
  end;
end;
