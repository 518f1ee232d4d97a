{ A unit that does not use Spool, as a component's would not. }
unit Outside;

{$mode delphi}

interface

uses
  Classes;

{ The run-time library's own TThread.Synchronize. }
procedure SynchronizeOutside(Method: TThreadMethod);

implementation

procedure SynchronizeOutside(Method: TThreadMethod);
begin
  TThread.Synchronize(nil, Method);
end;

end.
