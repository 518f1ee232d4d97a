// A DLL that uses spool.dll, and frees its executor in DllMain, as a Delphi unit's finalization
// does.

#include <stdio.h>
#include <windows.h>

#include <spool/spool.h>

static spool_executor* pool;

static void sleep_for(void* forever) { Sleep(forever != NULL ? INFINITE : 20); }

__declspec(dllexport) int start(int keep_busy) {
  const spool_executor_options options = {.size = sizeof options, .workers = 4, .name = "in-dll"};
  return spool_executor_new(&options, &pool) == SPOOL_OK &&
         spool_executor_post(pool, sleep_for, keep_busy ? pool : NULL, NULL,
                             SPOOL_PRIORITY_NORMAL) == SPOOL_OK;
}

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void* reserved) {
  (void)module;
  (void)reserved;
  if (reason == DLL_PROCESS_DETACH) {
    spool_executor_free(pool);
    fputs("c_user has ended\n", stderr);
  }
  return TRUE;
}
