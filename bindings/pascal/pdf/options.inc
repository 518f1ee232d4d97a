{ Part of the unit SpoolPdf: options, by name and in records. }

type
  TPdfOptions = class(TInterfacedObject, IPdfOptions)
    FHandle: PSpoolPdfOptions;
    destructor Destroy; override;
    function Put(const Name, Value: string): IPdfOptions; overload;
    function Put(const Name: string; Value: Double): IPdfOptions; overload;
    function Put(const Name: string; Value: Boolean): IPdfOptions; overload;
    function Handle: PSpoolPdfOptions;
  end;

function NewPdfOptions: IPdfOptions;
var
  Options: TPdfOptions;
begin
  Options := TPdfOptions.Create;
  Result := Options;
  SpoolCheck(spool_pdf_options_new(@Options.FHandle));
end;

destructor TPdfOptions.Destroy;
begin
  spool_pdf_options_free(FHandle);
  inherited;
end;

function TPdfOptions.Put(const Name, Value: string): IPdfOptions;
begin
  SpoolCheck(
    spool_pdf_options_set(FHandle, PAnsiChar(SpoolUtf8(Name)), PAnsiChar(SpoolUtf8(Value))));
  Result := Self;
end;

function TPdfOptions.Put(const Name: string; Value: Double): IPdfOptions;
var
  Settings: TFormatSettings;
begin
  Settings := FormatSettings;
  Settings.DecimalSeparator := '.';
  Result := Put(Name, string(FloatToStr(Value, Settings)));
end;

function TPdfOptions.Put(const Name: string; Value: Boolean): IPdfOptions;
const
  Spelled: array[Boolean] of string = ('false', 'true');
begin
  Result := Put(Name, Spelled[Value]);
end;

function TPdfOptions.Handle: PSpoolPdfOptions;
begin
  Result := FHandle;
end;

function OptionsHandle(const Options: IPdfOptions): PSpoolPdfOptions;
begin
  if Options = nil then
    Exit(nil);
  Result := Options.Handle;
end;

function AtDpi(Dpi: Double): TSpoolPdfRenderOptions;
begin
  Result := Default(TSpoolPdfRenderOptions);
  Result.size := SizeOf(Result);
  Result.dpi := Dpi;
end;

function InFormat(Format: TSpoolPdfFormat): TSpoolPdfEncodeOptions;
begin
  Result := Default(TSpoolPdfEncodeOptions);
  Result.size := SizeOf(Result);
  Result.format := Format;
end;

function AsText(Flags: UInt64): TSpoolPdfTextOptions;
begin
  Result := Default(TSpoolPdfTextOptions);
  Result.size := SizeOf(Result);
  Result.flags := Flags;
end;
