// PDFium stops reading a font folder at the first entry that it cannot examine, such as a dangling
// link, and never finds the fonts after it. It has no call that takes single font files. So the
// worker replaces the C library's call for reading a folder with one that skips such entries.

#include <dirent.h>
#include <dlfcn.h>
#include <sys/stat.h>

#include <cerrno>

namespace {

template <class Entry>
Entry* next_usable_entry(DIR* folder, const char* call) {
  static const auto next = reinterpret_cast<Entry* (*)(DIR*)>(::dlsym(RTLD_NEXT, call));
  const int earlier_error = errno;
  for (;;) {
    errno = earlier_error;  // Callers tell the folder's end from a failure by errno.
    Entry* entry = next(folder);
    if (entry == nullptr || (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN)) return entry;
    struct stat target {};
    if (::fstatat(::dirfd(folder), entry->d_name, &target, 0) == 0) return entry;
  }
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" dirent* readdir(DIR* folder) { return next_usable_entry<dirent>(folder, "readdir"); }

extern "C" dirent64* readdir64(DIR* folder) {
  return next_usable_entry<dirent64>(folder, "readdir64");
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
