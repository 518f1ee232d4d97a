{ Part of the unit Spool: strands. }

type
  TStrand = class(TInterfacedObject, IStrand)
    FExecutor: IExecutor;
    FHandle: PSpoolStrand;
    destructor Destroy; override;
    function Submit(Body: TTaskBody): ITask; overload;
    function Submit(Body: TTaskBody; const Options: TTaskOptions): ITask; overload;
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

function TStrand.Submit(Body: TTaskBody): ITask;
begin
  Result := Submit(Body, Default(TTaskOptions));
end;

function TStrand.Submit(Body: TTaskBody; const Options: TTaskOptions): ITask;
var
  Box: TBox;
  Call: TTaskCall;
begin
  Box := BoxBody(Body);
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(
    spool_strand_submit(FHandle, RunBody, Box, FreeBox, Call.Options, Call.Slot));
end;

function TStrand.Handle: PSpoolStrand;
begin
  Result := FHandle;
end;
