#include "worker/pdfium.hpp"

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace spool::worker::pdfium {

void load(const std::filesystem::path& library) {
  void* handle = ::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr)
    throw std::runtime_error(std::string("cannot load PDFium: ") + ::dlerror());
  const auto find = [&]<class Call>(Call& call, const char* name) {
    call = reinterpret_cast<Call>(::dlsym(handle, name));
    if (call == nullptr) {
      throw std::runtime_error(library.string() + " is not PDFium, or is too old: it lacks " +
                               name);
    }
  };
#define SPOOL_FIND_CALL(name, type) find(name, #name);
  SPOOL_PDFIUM_CALLS(SPOOL_FIND_CALL)
#undef SPOOL_FIND_CALL
}

}  // namespace spool::worker::pdfium
