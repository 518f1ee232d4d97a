#include "worker/pdfium/calls.hpp"

#include <stdexcept>
#include <string>

#include "os/shared_library.hpp"

namespace spool::worker::pdfium {

namespace {

os::SharedLibrary open_library(const std::filesystem::path& file) {
  try {
    return os::SharedLibrary(file);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::string("cannot load PDFium: ") + error.what());
  }
}

}  // namespace

void load(const std::filesystem::path& library) {
  const os::SharedLibrary loaded = open_library(library);
  const auto bind = [&]<class Call>(Call& call, const char* name) {
    call = reinterpret_cast<Call>(loaded.find(name));
    if (call == nullptr) {
      throw std::runtime_error(library.string() + " lacks " + name + "; spool needs PDFium build " +
                               std::to_string(minimum_build) + " or later");
    }
  };
#define SPOOL_BIND(name, type) bind(name, #name);
  SPOOL_PDFIUM_CALLS(SPOOL_BIND)
#undef SPOOL_BIND
}

}  // namespace spool::worker::pdfium
