{ The compiler settings of spool's units. They are written in Delphi's dialect, and programs in any
  of Free Pascal's modes can use them. -Mdelphiunicode is kept, and makes string UTF-16. }
{$IFDEF FPC}
  {$IFNDEF FPC_UNICODESTRINGS}{$MODE DELPHI}{$ENDIF}
  {$PACKRECORDS C}
{$ELSE}
  {$ALIGN 8}
  { Delphi's CheckSynchronize takes the whole queue at once. Free Pascal's takes one entry. }
  {$DEFINE SPOOL_BATCHED_QUEUE}
{$ENDIF}
{$H+}{$B-}{$T-}{$X+}{$MINENUMSIZE 4}
