// scripts/emulate-arm preloads this, which answers as a kernel with pages of 64 KiB would: it
// refuses a range that starts inside a page, and takes all of the last one. The C library's own
// calls do not come here. qemu's -p is no use: 7.2 crashes with it, and 9.0 ignores it.

#define _GNU_SOURCE
#include <errno.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { page = 64 * 1024 };

long __sysconf(int name);
long sysconf(int name) { return name == _SC_PAGESIZE ? page : __sysconf(name); }
int getpagesize(void) { return page; }

static size_t whole(size_t size) { return (size + page - 1) / page * page; }

static int is_inside_a_page(uintptr_t place) {
  if (place % page != 0) errno = EINVAL;
  return place % page != 0;
}

static int on_whole_pages(long call, void* start, size_t size, int argument) {
  return is_inside_a_page((uintptr_t)start) ? -1 : (int)syscall(call, start, whole(size), argument);
}

int madvise(void* start, size_t size, int advice) {
  return on_whole_pages(SYS_madvise, start, size, advice);
}

int mprotect(void* start, size_t size, int protection) {
  return on_whole_pages(SYS_mprotect, start, size, protection);
}

int munmap(void* start, size_t size) { return on_whole_pages(SYS_munmap, start, size, 0); }

void* mmap(void* start, size_t size, int protection, int flags, int fd, off_t offset) {
  size = whole(size);
  if (is_inside_a_page((uintptr_t)offset)) return MAP_FAILED;
  if (flags & MAP_FIXED) {
    if (is_inside_a_page((uintptr_t)start)) return MAP_FAILED;
    return (void*)syscall(SYS_mmap, start, size, protection, flags, fd, offset);
  }
  const long room =
      syscall(SYS_mmap, NULL, size + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
  if (room == -1) return MAP_FAILED;
  const size_t before = whole((size_t)room) - (size_t)room;
  if (before > 0) syscall(SYS_munmap, room, before);
  syscall(SYS_munmap, room + before + size, page - before);
  const long mapped =
      syscall(SYS_mmap, room + before, size, protection, flags | MAP_FIXED, fd, offset);
  if (mapped == -1) syscall(SYS_munmap, room + before, size);
  return (void*)mapped;
}

void* mmap64(void*, size_t, int, int, int, off64_t) __attribute__((alias("mmap")));
