#include "worker/pdfium/calls.hpp"

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace spool::worker::pdfium {

namespace {

void* handle = nullptr;

}  // namespace

void* find(const char* name) noexcept { return ::dlsym(handle, name); }

void load(const std::filesystem::path& library) {
  handle = ::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr)
    throw std::runtime_error(std::string("cannot load PDFium: ") + ::dlerror());
  const auto bind = [&]<class Call>(Call& call, const char* name) {
    call = reinterpret_cast<Call>(find(name));
    if (call == nullptr) {
      throw std::runtime_error(library.string() + " is not PDFium, or is too old: it lacks " +
                               name);
    }
  };
#define SPOOL_BIND(name, type) bind(name, #name);
#define SPOOL_BIND_OPTIONAL(name, type) bind_optional(name, #name);
  SPOOL_PDFIUM_CALLS(SPOOL_BIND)
  SPOOL_PDFIUM_OPTIONAL_CALLS(SPOOL_BIND_OPTIONAL)
#undef SPOOL_BIND
#undef SPOOL_BIND_OPTIONAL
}

}  // namespace spool::worker::pdfium
