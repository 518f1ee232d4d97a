{ Part of the unit Spool: strands. }

type
  TStrand = class(TSubmitter, IStrand)
    FExecutor: IExecutor;
    FHandle: PSpoolStrand;
    destructor Destroy; override;
    function Start(Box: TBody; Call: TTaskCall): TSpoolStatus; override;
    function Handle: PSpoolStrand;
  end;

function NewStrand(const Executor: IExecutor): IStrand;
var
  Strand: TStrand;
begin
  Require(Executor <> nil, 'Executor');
  Strand := TStrand.Create;
  Strand.FExecutor := Executor;
  Result := Strand;
  SpoolCheck(spool_strand_new(Executor.Handle, @Strand.FHandle));
end;

destructor TStrand.Destroy;
begin
  spool_strand_free(FHandle);
  inherited;
end;

function TStrand.Start(Box: TBody; Call: TTaskCall): TSpoolStatus;
begin
  Result := spool_strand_submit(FHandle, RunBody, Box, FreeObject, Call.Options, Call.Slot);
end;

function TStrand.Handle: PSpoolStrand;
begin
  Result := FHandle;
end;
