{ Lazarus would write this itself, but cannot in an install that is read-only. }
unit spool_lcl;

{$warn 5023 off : no warning about unused units}
interface

uses
  SpoolApi, Spool, SpoolFutures, SpoolPdf, SpoolPdfGraphics, SpoolPdfToolkit,
  SpoolPdfPages, SpoolPdfBar, SpoolPdfOutline, SpoolPdfView, LazarusPackageIntf;

implementation

procedure Register;
begin
  RegisterUnit('SpoolPdfView', @SpoolPdfView.Register);
end;

initialization
  RegisterPackage('spool_lcl', @Register);
end.
