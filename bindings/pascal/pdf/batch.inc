{ Part of the unit SpoolPdf: batches and their reports. }

type
  TPdfReport = class(TInterfacedObject, IPdfReport)
    FHandle: PSpoolPdfReport;
    destructor Destroy; override;
    function Status: TPdfPageStatus;
    function FileName: string;
    function Page: Integer;
    function PageCount: Integer;
    function OutputFile: string;
    function Error: TSpoolStatus;
    function ErrorMessage: string;
    function Output: IPdfOutput;
    function Json: string;
    function Handle: PSpoolPdfReport;
  end;

  TPdfBatch = class(TInterfacedObject, IPdfBatch)
    FRenderer: IPdfRenderer;
    FHandle: PSpoolPdfBatch;
    destructor Destroy; override;
    procedure Add(const Path: string; const Name: string = '');
    procedure AddBytes(const Bytes: TBytes; const Name: string);
    procedure Close;
    function Next(out Report: IPdfReport; Timeout: TTimeout = SpoolForever): Boolean;
    function NextTask(Reply: TTaskReply): ITask; overload;
    function NextTask(const Options: TTaskOptions): ITask; overload;
    procedure Cancel;
    function Summary: TPdfSummary;
    function Handle: PSpoolPdfBatch;
  end;

{ Takes over the handle, which may be nil. }
function WrapReport(Made: PSpoolPdfReport): IPdfReport;
var
  Report: TPdfReport;
begin
  if Made = nil then
    Exit(nil);
  Report := TPdfReport.Create;
  Report.FHandle := Made;
  Result := Report;
end;

function ReportOf(const Task: ITask): IPdfReport;
var
  Made: PSpoolPdfReport;
  Kept: ITask;  { As in ITask.Get. }
begin
  Kept := Task;
  SpoolCheck(spool_pdf_task_report(Kept.Handle, @Made));
  Result := WrapReport(Made);
end;

destructor TPdfReport.Destroy;
begin
  spool_pdf_report_free(FHandle);
  inherited;
end;

function TPdfReport.Status: TPdfPageStatus;
begin
  Result := TPdfPageStatus(spool_pdf_report_status(FHandle));
end;

function TPdfReport.FileName: string;
begin
  Result := SpoolString(spool_pdf_report_file(FHandle));
end;

function TPdfReport.Page: Integer;
begin
  Result := spool_pdf_report_page(FHandle);
end;

function TPdfReport.PageCount: Integer;
begin
  Result := spool_pdf_report_page_count(FHandle);
end;

function TPdfReport.OutputFile: string;
begin
  Result := SpoolString(spool_pdf_report_output_file(FHandle));
end;

function TPdfReport.Error: TSpoolStatus;
begin
  Result := spool_pdf_report_error(FHandle, nil);
end;

function TPdfReport.ErrorMessage: string;
var
  Found: PAnsiChar;
begin
  spool_pdf_report_error(FHandle, @Found);
  Result := SpoolString(Found);
end;

function TPdfReport.Output: IPdfOutput;
var
  Made: PSpoolPdfOutput;
begin
  SpoolCheck(spool_pdf_report_output(FHandle, @Made));
  Result := WrapOutput(Made);
end;

function TPdfReport.Json: string;
var
  Found: PAnsiChar;
begin
  SpoolCheck(spool_pdf_report_json(FHandle, @Found));
  Result := SpoolString(Found);
end;

function TPdfReport.Handle: PSpoolPdfReport;
begin
  Result := FHandle;
end;

function NewPdfBatch(const Renderer: IPdfRenderer; const Options: IPdfOptions): IPdfBatch;
var
  Made: PSpoolPdfBatch;
  Batch: TPdfBatch;
begin
  SpoolCheck(spool_pdf_batch_new(Renderer.Handle, OptionsHandle(Options), @Made));
  Batch := TPdfBatch.Create;
  Batch.FRenderer := Renderer;
  Batch.FHandle := Made;
  Result := Batch;
end;

destructor TPdfBatch.Destroy;
begin
  spool_pdf_batch_free(FHandle);
  inherited;
end;

procedure TPdfBatch.Add(const Path: string; const Name: string);
begin
  SpoolCheck(spool_pdf_batch_add(FHandle, PAnsiChar(SpoolUtf8(Path)), PAnsiChar(SpoolUtf8(Name))));
end;

procedure TPdfBatch.AddBytes(const Bytes: TBytes; const Name: string);
begin
  SpoolCheck(
    spool_pdf_batch_add_bytes(FHandle, Pointer(Bytes), Length(Bytes), PAnsiChar(SpoolUtf8(Name))));
end;

procedure TPdfBatch.Close;
begin
  SpoolCheck(spool_pdf_batch_close(FHandle));
end;

function TPdfBatch.Next(out Report: IPdfReport; Timeout: TTimeout): Boolean;
var
  Made: PSpoolPdfReport;
  Status: TSpoolStatus;
  Kept: IPdfBatch;  { A reply that runs during the wait may release the caller's reference. }
begin
  Kept := Self;
  Status := spool_pdf_batch_next(Kept.Handle, SpoolDuration(Timeout), @Made);
  if Status <> SPOOL_TIMED_OUT then
    SpoolCheck(Status);
  Report := WrapReport(Made);
  Result := Made <> nil;
end;

function TPdfBatch.NextTask(Reply: TTaskReply): ITask;
var
  Options: TTaskOptions;
begin
  Options := Default(TTaskOptions);
  Options.Reply := Reply;
  Result := NextTask(Options);
end;

function TPdfBatch.NextTask(const Options: TTaskOptions): ITask;
var
  Call: TTaskCall;
begin
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(spool_pdf_batch_next_task(FHandle, Call.Options, Call.Slot));
end;

procedure TPdfBatch.Cancel;
begin
  SpoolCheck(spool_pdf_batch_cancel(FHandle));
end;

function TPdfBatch.Summary: TPdfSummary;
var
  Found: TSpoolPdfSummary;
begin
  Found.size := SizeOf(Found);
  SpoolCheck(spool_pdf_batch_summary(FHandle, @Found));
  Result.Ok := Found.ok;
  Result.Skipped := Found.skipped;
  Result.Failed := Found.failed;
  Result.Cancelled := Found.cancelled;
  Result.Ended := Found.ended <> 0;
  Result.Interrupted := Found.interrupted <> 0;
  Result.StoppedBy := Found.stopped_by;
end;

function TPdfBatch.Handle: PSpoolPdfBatch;
begin
  Result := FHandle;
end;
