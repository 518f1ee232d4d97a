#include "worker/pdfium/calls.hpp"

#include <optional>
#include <stdexcept>
#include <string>

#include "base/assert.hpp"
#include "os/shared_library.hpp"

namespace spool::worker::pdfium {

namespace {

std::optional<os::SharedLibrary> loaded;

}  // namespace

void* find(const char* name) noexcept {
  SPOOL_ASSERT(loaded);
  return loaded->find(name);
}

void load(const std::filesystem::path& library) {
  try {
    loaded.emplace(library);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::string("cannot load PDFium: ") + error.what());
  }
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
