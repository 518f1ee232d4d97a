{ Part of the unit Spool: cleanup groups. }

type
  TCleanupGroup = class(TInterfacedObject, ICleanupGroup)
    FHandle: PSpoolGroup;
    destructor Destroy; override;
    procedure CloseMembers(Pending: TPending);
    procedure Cancel;
    function Handle: PSpoolGroup;
  end;

function GroupHandle(const Group: ICleanupGroup): PSpoolGroup;
begin
  if Group = nil then
    Exit(nil);
  Result := Group.Handle;
end;

function NewCleanupGroup: ICleanupGroup;
var
  Group: TCleanupGroup;
begin
  Group := TCleanupGroup.Create;
  Result := Group;
  SpoolCheck(spool_group_new(@Group.FHandle));
end;

destructor TCleanupGroup.Destroy;
begin
  spool_group_free(FHandle);
  RunQueuedMethods;
  inherited;
end;

procedure TCleanupGroup.CloseMembers(Pending: TPending);
var
  { A reply that runs meanwhile may release the caller's reference. }
  Kept: ICleanupGroup;
begin
  Kept := Self;
  SpoolCheck(spool_group_close_members(Kept.Handle, Ord(Pending)));
  RunQueuedMethods;
end;

procedure TCleanupGroup.Cancel;
var
  Kept: ICleanupGroup;  { So may a cancel callback. }
begin
  Kept := Self;
  SpoolCheck(spool_group_cancel(Kept.Handle));
end;

function TCleanupGroup.Handle: PSpoolGroup;
begin
  Result := FHandle;
end;
