#include "os/shared_library.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace spool::os {

SharedLibrary::SharedLibrary(const std::filesystem::path& file)
    : handle_(::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw std::runtime_error(::dlerror());
}

void* SharedLibrary::find(const char* name) const noexcept { return ::dlsym(handle_, name); }

}  // namespace spool::os
