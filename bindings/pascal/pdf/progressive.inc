{ Part of the unit SpoolPdf: partial pictures. }

type
  { Takes the place of the task's KeepAlive. }
  TPartialBox = class(TInterfacedObject)
    FShow: TPdfPartialPicture;
    FKeepAlive: IInterface;
  end;

procedure ShowPartial(const KeepAlive: IInterface; Tag: NativeInt; const Argument: IInterface);
begin
  (KeepAlive as TPartialBox).FShow(Argument as IPdfOutput, Tag);
end;

procedure PartialCame(ReplyUser: Pointer; Picture: PSpoolPdfOutput); cdecl;
begin
  CallBesideReply(ReplyUser, ShowPartial, WrapOutput(Picture));
end;

function TPdfRenderer.PageProgressively(const Document: IPdfDocument; Index: Integer;
  const Request: IPdfOptions; OnPartial: TPdfPartialPicture; const Options: TTaskOptions): ITask;
var
  Box: TPartialBox;
  Boxed: TTaskOptions;
  Call: TTaskCall;
begin
  if not Assigned(OnPartial) then
    raise ESpoolError.CreateStatus(SPOOL_INVALID_ARGUMENT, 'OnPartial is nil');
  Box := TPartialBox.Create;
  Box.FShow := OnPartial;
  Box.FKeepAlive := Options.KeepAlive;
  Boxed := Options;
  Boxed.KeepAlive := Box;
  Call := TTaskCall.Create(Boxed);
  Result := Call.Finish(spool_pdf_page_progressively(FHandle, HandleOf(Document), Index,
    OptionsHandle(Request), PartialCame, Call.Options, Call.Slot));
end;
