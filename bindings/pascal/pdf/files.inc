{ Part of the unit SpoolPdf: files from a document. }

type
  TPdfFiles = class(TInterfacedObject, IPdfFiles)
    FHandle: PSpoolPdfFiles;
    destructor Destroy; override;
    function Count: Integer;
    function Name(Index: Integer): string;
    function Size(Index: Integer): Int64;
    function Json: string;
    function Handle: PSpoolPdfFiles;
  end;

function FilesOf(const Task: ITask): IPdfFiles;
var
  Files: TPdfFiles;
  Kept: ITask;  { As in ITask.Get. }
begin
  Kept := Task;
  Files := TPdfFiles.Create;
  Result := Files;
  SpoolCheck(spool_pdf_task_files(Kept.Handle, @Files.FHandle));
end;

destructor TPdfFiles.Destroy;
begin
  spool_pdf_files_free(FHandle);
  inherited;
end;

function TPdfFiles.Count: Integer;
begin
  Result := spool_pdf_files_count(FHandle);
end;

function TPdfFiles.Name(Index: Integer): string;
begin
  Result := SpoolString(spool_pdf_files_name(FHandle, Index));
end;

function TPdfFiles.Size(Index: Integer): Int64;
begin
  Result := spool_pdf_files_size(FHandle, Index);
end;

function TPdfFiles.Json: string;
var
  Found: PAnsiChar;
begin
  SpoolCheck(spool_pdf_files_json(FHandle, @Found));
  Result := SpoolString(Found);
end;

function TPdfFiles.Handle: PSpoolPdfFiles;
begin
  Result := FHandle;
end;

function TPdfRenderer.Attachments(const Document: IPdfDocument; const Options: TTaskOptions): ITask;
var
  Call: TTaskCall;
begin
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(
    spool_pdf_list_attachments(FHandle, HandleOf(Document), Call.Options, Call.Slot));
end;

function TPdfRenderer.Images(const Document: IPdfDocument; Page: Integer;
  const Options: TTaskOptions): ITask;
var
  Call: TTaskCall;
begin
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(
    spool_pdf_list_images(FHandle, HandleOf(Document), Page, Call.Options, Call.Slot));
end;

function TPdfRenderer.ReadFile(const Document: IPdfDocument; const Files: IPdfFiles; Index: Integer;
  const Options: TTaskOptions): ITask;
var
  List: PSpoolPdfFiles;
  Call: TTaskCall;
begin
  List := nil;
  if Files <> nil then
    List := Files.Handle;
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(
    spool_pdf_read_file(FHandle, HandleOf(Document), List, Index, Call.Options, Call.Slot));
end;
