{ Part of the unit Spool: events and semaphores. }

type
  TEventObject = class(TInterfacedObject, IEvent)
    FHandle: PSpoolEvent;
    destructor Destroy; override;
    procedure SetEvent;
    procedure ResetEvent;
    function Wait(Timeout: TTimeout): Boolean;
    function Handle: PSpoolEvent;
  end;

  TSemaphoreObject = class(TInterfacedObject, ISemaphore)
    FHandle: PSpoolSemaphore;
    destructor Destroy; override;
    procedure Release(Count: Integer);
    function Wait(Timeout: TTimeout): Boolean;
    function Handle: PSpoolSemaphore;
  end;

function NewEvent(ManualReset: Boolean): IEvent;
const
  Resets: array[Boolean] of TSpoolReset = (SPOOL_RESET_AUTOMATIC, SPOOL_RESET_MANUAL);
var
  Event: TEventObject;
begin
  Event := TEventObject.Create;
  Result := Event;
  SpoolCheck(spool_event_new(Resets[ManualReset], @Event.FHandle));
end;

destructor TEventObject.Destroy;
begin
  spool_event_free(FHandle);
  inherited;
end;

procedure TEventObject.SetEvent;
begin
  SpoolCheck(spool_event_set(FHandle));
end;

procedure TEventObject.ResetEvent;
begin
  SpoolCheck(spool_event_reset(FHandle));
end;

function TEventObject.Wait(Timeout: TTimeout): Boolean;
begin
  Result := Succeeds(spool_event_wait(FHandle, SpoolDuration(Timeout)), SPOOL_TIMED_OUT);
end;

function TEventObject.Handle: PSpoolEvent;
begin
  Result := FHandle;
end;

function NewSemaphore(Count: Integer): ISemaphore;
var
  Made: PSpoolSemaphore;
  Semaphore: TSemaphoreObject;
begin
  SpoolCheck(spool_semaphore_new(Count, @Made));
  Semaphore := TSemaphoreObject.Create;
  Semaphore.FHandle := Made;
  Result := Semaphore;
end;

destructor TSemaphoreObject.Destroy;
begin
  spool_semaphore_free(FHandle);
  inherited;
end;

procedure TSemaphoreObject.Release(Count: Integer);
begin
  SpoolCheck(spool_semaphore_release(FHandle, Count));
end;

function TSemaphoreObject.Wait(Timeout: TTimeout): Boolean;
begin
  Result := Succeeds(spool_semaphore_wait(FHandle, SpoolDuration(Timeout)), SPOOL_TIMED_OUT);
end;

function TSemaphoreObject.Handle: PSpoolSemaphore;
begin
  Result := FHandle;
end;
