{ Part of the unit Spool: the shared executor, and its end. It is not that of the C library, whose
  tasks would outlive the run-time library. }

var
  { An IExecutor, with one reference. }
  Shared: Pointer;
  { The one that was ended at exit. Another thread may be about to add a reference to it. }
  Retired: IExecutor;

{ Bodies are often methods of a form, so they must stop before the forms are destroyed. A destructor
  or a finalization that then asks for the shared executor gets a new one. }
procedure EndSharedExecutor;
begin
  if Shared = nil then
    Exit;
  SkipsReplies := True;
  spool_executor_cancel_at_exit(IExecutor(Shared).Handle);
  RunQueuedMethods;
  SkipsReplies := Finalizing;
  Retired := IExecutor(Shared);
  IExecutor(Shared) := nil;
end;

procedure ReleaseSharedExecutor;
begin
  SkipsReplies := True;
  EndSharedExecutor;
  Retired := nil;
end;

{ The last exit procedure to be added runs first. The VCL adds the one that destroys its forms in
  Application.Run, and calls this from Application.Terminate. }
function EndSharedExecutorFirst: Boolean;
begin
  AddExitProc(EndSharedExecutor);
  Result := True;
end;

function SharedExecutor: IExecutor;
var
  Made: IExecutor;
begin
  if Replace(Shared, nil, nil) then
  begin
    Made := NewExecutor;
    if Replace(Shared, nil, Pointer(Made)) then
    begin
      Made._AddRef;
      { A library or a package may be unloaded before the program exits. }
      if not (IsLibrary or ModuleIsLib) and (Retired = nil) then
      begin
        AddExitProc(EndSharedExecutor);
        AddTerminateProc(EndSharedExecutorFirst);
      end;
    end;
  end;
  Result := IExecutor(Shared);
end;

function Run(Body: TTaskBody): ITask;
begin
  Result := SharedExecutor.Submit(Body);
end;

function Run(Body: TTaskBody; Reply: TTaskReply): ITask;
var
  Options: TTaskOptions;
begin
  Options := Default(TTaskOptions);
  Options.Reply := Reply;
  Result := SharedExecutor.Submit(Body, Options);
end;

function Run(Body: TTaskProcedure; Tag: NativeInt; Reply: TTaskReply): ITask;
var
  Options: TTaskOptions;
begin
  Options := Default(TTaskOptions);
  Options.Tag := Tag;
  Options.Reply := Reply;
  Result := SharedExecutor.Submit(Body, Options);
end;
