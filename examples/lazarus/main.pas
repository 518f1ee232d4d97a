unit Main;

{$MODE DELPHI}

interface

uses
  Classes, Forms, Dialogs, Menus, SpoolPdfView;

type
  TMainForm = class(TForm)
    View: TSpoolPdfView;
    MainMenu: TMainMenu;
    OpenItem: TMenuItem;
    OpenDialog: TOpenDialog;
    procedure FormCreate(Sender: TObject);
    procedure OpenItemClick(Sender: TObject);
  end;

var
  MainForm: TMainForm;

implementation

{$R *.lfm}

procedure TMainForm.FormCreate(Sender: TObject);
begin
  View.FileName := ParamStr(1);
end;

procedure TMainForm.OpenItemClick(Sender: TObject);
begin
  if OpenDialog.Execute then
    View.FileName := OpenDialog.FileName;
end;

end.
