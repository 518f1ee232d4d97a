{ Part of the unit Spool: tokens and their sources. }

type
  TCancelToken = class(TInterfacedObject, ICancelToken)
    FHandle: PSpoolToken;
    destructor Destroy; override;
    function Cancelled: Boolean;
    procedure RaiseIfCancelled;
    function GetCancellation(out Reason: TCancelReason; out Message: string): Boolean;
    function CancelledAt: TDateTime;
    function Wait(Timeout: TTimeout): Boolean;
    function OnCancel(Callback: TSpoolAction): ICancelRegistration;
    function Handle: PSpoolToken;
  end;

  TCancelRegistration = class(TInterfacedObject, ICancelRegistration)
    FHandle: Pointer;
    destructor Destroy; override;
    procedure Unregister;
  end;

  TCancelSource = class(TInterfacedObject, ICancelSource)
    FHandle: PSpoolCancelSource;
    destructor Destroy; override;
    function Cancel(Reason: TCancelReason; const Message: string): Boolean;
    function Token: ICancelToken;
    function Handle: PSpoolCancelSource;
  end;

function Unpack(Cancellation: PSpoolCancellation; out Reason: TCancelReason;
  out Message: string): Boolean;
begin
  Reason := crUser;
  Message := '';
  Result := Cancellation <> nil;
  if Result then
  begin
    Reason := TCancelReason(Cancellation^.reason);
    Message := SpoolString(Cancellation^.message);
  end;
end;

function TimeOf(Cancellation: PSpoolCancellation): TDateTime;
begin
  if Cancellation = nil then
    Exit(0);
  Result := Now - (spool_now() - Cancellation^.&at) / 86400.0e9;
end;

function HandleOf(const Token: ICancelToken): PSpoolToken;
begin
  if Token = nil then
    Exit(nil);
  Result := Token.Handle;
end;

destructor TCancelToken.Destroy;
begin
  spool_token_free(FHandle);
  inherited;
end;

function TCancelToken.Cancelled: Boolean;
begin
  Result := spool_token_cancellation(FHandle) <> nil;
end;

procedure TCancelToken.RaiseIfCancelled;
begin
  if Cancelled then
    RaiseStatus(SPOOL_CANCELLED,
      Trim('cancelled ' + SpoolString(spool_token_cancellation(FHandle)^.message)));
end;

function TCancelToken.GetCancellation(out Reason: TCancelReason; out Message: string): Boolean;
begin
  Result := Unpack(spool_token_cancellation(FHandle), Reason, Message);
end;

function TCancelToken.CancelledAt: TDateTime;
begin
  Result := TimeOf(spool_token_cancellation(FHandle));
end;

function TCancelToken.Wait(Timeout: TTimeout): Boolean;
begin
  Result := Succeeds(spool_token_wait(FHandle, SpoolDuration(Timeout)), SPOOL_TIMED_OUT);
end;

function TCancelToken.OnCancel(Callback: TSpoolAction): ICancelRegistration;
var
  Registration: TCancelRegistration;
begin
  Registration := TCancelRegistration.Create;
  Result := Registration;
  SpoolCheck(spool_token_on_cancel(FHandle, RunAction, BoxAction(Callback), FreeObject,
    @Registration.FHandle));
end;

function TCancelToken.Handle: PSpoolToken;
begin
  Result := FHandle;
end;

destructor TCancelRegistration.Destroy;
begin
  Unregister;
  inherited;
end;

procedure TCancelRegistration.Unregister;
begin
  spool_registration_free(Take(FHandle));
end;

function NewCancelSource(Timeout: TTimeout): ICancelSource;
begin
  Result := NewCancelSource([], Timeout);
end;

function NewCancelSource(const Parents: array of ICancelToken; Timeout: TTimeout): ICancelSource;
var
  Handles: array of PSpoolToken;
  Made: PSpoolCancelSource;
  Source: TCancelSource;
  Index: Integer;
begin
  Handles := nil;
  SetLength(Handles, Length(Parents));
  for Index := 0 to High(Parents) do
    Handles[Index] := HandleOf(Parents[Index]);
  SpoolCheck(spool_cancel_source_new(Pointer(Handles), Length(Handles), SpoolDuration(Timeout), @Made));
  Source := TCancelSource.Create;
  Source.FHandle := Made;
  Result := Source;
end;

destructor TCancelSource.Destroy;
begin
  spool_cancel_source_free(FHandle);
  inherited;
end;

function TCancelSource.Cancel(Reason: TCancelReason; const Message: string): Boolean;
begin
  Result := Succeeds(
    spool_cancel_source_cancel(FHandle, Ord(Reason), PAnsiChar(SpoolUtf8(Message))), SPOOL_TOO_LATE);
end;

function TCancelSource.Token: ICancelToken;
var
  Made: TCancelToken;
begin
  Made := TCancelToken.Create;
  Result := Made;
  SpoolCheck(spool_cancel_source_token(FHandle, @Made.FHandle));
end;

function TCancelSource.Handle: PSpoolCancelSource;
begin
  Result := FHandle;
end;
