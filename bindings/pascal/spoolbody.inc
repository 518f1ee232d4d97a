{ Part of the unit Spool: the bodies of tasks, and what they raise. }

type
  TBody = class
    FKeepAlive: IInterface;
    constructor Create(const Options: TTaskOptions);
    procedure Run(const Token: ICancelToken); virtual; abstract;
  end;

  TMethodBody = class(TBody)
    FMethod: TTaskBody;
    procedure Run(const Token: ICancelToken); override;
  end;

  TProcedureBody = class(TBody)
    FProcedure: TTaskProcedure;
    FTag: NativeInt;
    procedure Run(const Token: ICancelToken); override;
  end;

  TFinallyBody = class(TBody)
    FReply: TTaskReply;
    FSource: ITask;
    FUntil: ICancelToken;
    procedure Run(const Token: ICancelToken); override;
  end;

  { Holds what was raised. A handler frees what it catches, so the object can be raised only once. }
  TRaised = class
    FObject: Pointer;
    FClass: TClass;
    FMessage: {$IFDEF FPC}AnsiString{$ELSE}string{$ENDIF};
    FStatus: TSpoolStatus;
    constructor Create(Raised: TObject);
    destructor Destroy; override;
    { Returns only if the object is gone, and was no Exception. }
    procedure RaiseAgain;
  end;

  { What executors and strands have in common. }
  TSubmitter = class(TInterfacedObject)
    function Start(Box: TBody; Call: TTaskCall): TSpoolStatus; virtual; abstract;
    function SubmitBox(Box: TBody; const Options: TTaskOptions): ITask;
    function Submit(Body: TTaskBody): ITask; overload;
    function Submit(Body: TTaskBody; const Options: TTaskOptions): ITask; overload;
    function Submit(Body: TTaskProcedure; Tag: NativeInt): ITask; overload;
    function Submit(Body: TTaskProcedure; const Options: TTaskOptions): ITask; overload;
  end;

constructor TBody.Create(const Options: TTaskOptions);
begin
  inherited Create;
  FKeepAlive := Options.KeepAlive;
end;

procedure TMethodBody.Run(const Token: ICancelToken);
begin
  FMethod(Token);
end;

procedure TProcedureBody.Run(const Token: ICancelToken);
begin
  FProcedure(Token, FTag);
end;

procedure TFinallyBody.Run(const Token: ICancelToken);
begin
  if SkipsReplies or ((FUntil <> nil) and FUntil.Cancelled) then
    Abort;
  FReply(FSource);
end;

function BoxBody(Body: TTaskBody; const Options: TTaskOptions): TMethodBody;
begin
  Require(Assigned(Body), 'Body');
  Result := TMethodBody.Create(Options);
  Result.FMethod := Body;
end;

function BoxProcedure(Body: TTaskProcedure; const Options: TTaskOptions): TProcedureBody;
begin
  Require(Assigned(Body), 'Body');
  Result := TProcedureBody.Create(Options);
  Result.FProcedure := Body;
  Result.FTag := Options.Tag;
end;

constructor TRaised.Create(Raised: TObject);
begin
  inherited Create;
  FObject := Raised;
  FClass := Raised.ClassType;
  FStatus := StatusOf(Raised);
  if Raised is Exception then
    FMessage := Exception(Raised).Message;
end;

destructor TRaised.Destroy;
begin
  TObject(FObject).Free;
  inherited;
end;

procedure TRaised.RaiseAgain;
var
  Raised: TObject;
begin
  Raised := TObject(Take(FObject));
  if (Raised = nil) and FClass.InheritsFrom(Exception) then
  begin
    Raised := ExceptClass(FClass).Create(FMessage);
    if Raised is ESpoolError then
      ESpoolError(Raised).FStatus := FStatus;
  end;
  if Raised <> nil then
    raise Raised;
end;

function RunBody(User: Pointer; Run: PSpoolRun): TSpoolStatus; cdecl;
var
  Made: TCancelToken;
  Token: ICancelToken;
  Text: RawByteString;
begin
  try
    Made := TCancelToken.Create;
    Token := Made;
    SpoolCheck(spool_run_token(Run, @Made.FHandle));
    TBody(User).Run(Token);
    Result := SPOOL_OK;
  except
    if (ExceptObject is ESpoolCancelled) or (ExceptObject is EAbort) then
      Result := SPOOL_CANCELLED
    else
    begin
      Result := StatusOf(ExceptObject);
      Text := SpoolUtf8(Describe(ExceptObject));
      spool_run_set_error(Run, TRaised.Create(TObject(AcquireExceptionObject)), FreeObject);
      spool_fail(Result, PAnsiChar(Text));
    end;
  end;
end;

function TSubmitter.SubmitBox(Box: TBody; const Options: TTaskOptions): ITask;
var
  Call: TTaskCall;
begin
  Call := TTaskCall.Create(Options);
  Result := Call.Finish(Start(Box, Call));
end;

function TSubmitter.Submit(Body: TTaskBody): ITask;
begin
  Result := Submit(Body, Default(TTaskOptions));
end;

function TSubmitter.Submit(Body: TTaskBody; const Options: TTaskOptions): ITask;
begin
  Result := SubmitBox(BoxBody(Body, Options), Options);
end;

function TSubmitter.Submit(Body: TTaskProcedure; Tag: NativeInt): ITask;
var
  Options: TTaskOptions;
begin
  Options := Default(TTaskOptions);
  Options.Tag := Tag;
  Result := Submit(Body, Options);
end;

function TSubmitter.Submit(Body: TTaskProcedure; const Options: TTaskOptions): ITask;
begin
  Result := SubmitBox(BoxProcedure(Body, Options), Options);
end;
