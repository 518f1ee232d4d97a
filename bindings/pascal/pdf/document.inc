{ Part of the unit SpoolPdf: documents. }

type
  TPdfDocument = class(TInterfacedObject, IPdfDocument)
    FHandle: PSpoolPdfDocument;
    destructor Destroy; override;
    function PageCount: Integer;
    procedure GetPageSize(Page: Integer; out Width, Height: Double);
    function Metadata(const Key: string): string;
    function Handle: PSpoolPdfDocument;
    function Outline: TPdfOutline;
  end;

function HandleOf(const Document: IPdfDocument): PSpoolPdfDocument;
begin
  if Document = nil then
    Exit(nil);
  Result := Document.Handle;
end;

function DocumentOf(const Task: ITask): IPdfDocument;
var
  Made: PSpoolPdfDocument;
  Document: TPdfDocument;
  Kept: ITask;  { As in ITask.Get. }
begin
  Kept := Task;
  SpoolCheck(spool_pdf_task_document(Kept.Handle, @Made));
  Document := TPdfDocument.Create;
  Document.FHandle := Made;
  Result := Document;
end;

destructor TPdfDocument.Destroy;
begin
  spool_pdf_document_free(FHandle);
  inherited;
end;

function TPdfDocument.PageCount: Integer;
begin
  Result := spool_pdf_document_page_count(FHandle);
end;

procedure TPdfDocument.GetPageSize(Page: Integer; out Width, Height: Double);
begin
  SpoolCheck(spool_pdf_document_page_size(FHandle, Page, @Width, @Height));
end;

function TPdfDocument.Metadata(const Key: string): string;
begin
  Result := SpoolString(spool_pdf_document_metadata(FHandle, PAnsiChar(SpoolUtf8(Key))));
end;

function TPdfDocument.Handle: PSpoolPdfDocument;
begin
  Result := FHandle;
end;

function LinkKindCalled(const Name: string): TPdfLinkKind;
const
  Names: array[TPdfLinkKind] of string = ('page', 'uri', 'file', 'named', '');
begin
  Result := Low(Result);
  while (Result <> lkNone) and (Names[Result] <> Name) do
    Inc(Result);
end;

function TPdfDocument.Outline: TPdfOutline;
var
  Entry: TSpoolPdfOutlineEntry;
  Truncated, Index: Integer;
begin
  Result := Default(TPdfOutline);
  SetLength(Result.Entries, spool_pdf_document_outline_count(FHandle, @Truncated));
  Result.Truncated := Truncated <> 0;
  Entry.size := SizeOf(Entry);
  for Index := 0 to High(Result.Entries) do
  begin
    SpoolCheck(spool_pdf_document_outline_entry(FHandle, Index, @Entry));
    Result.Entries[Index].Title := SpoolString(Entry.title);
    Result.Entries[Index].Page := Entry.page;
    Result.Entries[Index].Depth := Entry.depth;
    Result.Entries[Index].Kind := LinkKindCalled(SpoolString(Entry.kind));
    Result.Entries[Index].Left := Entry.left;
    Result.Entries[Index].Top := Entry.top;
    Result.Entries[Index].Zoom := Entry.zoom;
    Result.Entries[Index].Uri := SpoolString(Entry.uri);
    Result.Entries[Index].Target := SpoolString(Entry.target);
  end;
end;
