#pragma once

#include <sys/syscall.h>

// Kernel headers before Linux 5.3, such as a manylinux build uses, lack these numbers.
#ifndef SYS_pidfd_send_signal
#define SYS_pidfd_send_signal 424
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
