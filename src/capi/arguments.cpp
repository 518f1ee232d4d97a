#include "capi/arguments.hpp"

namespace spool::capi {

void refuse_size(const char* type) {
  throw Failure(SPOOL_INVALID_ARGUMENT,
                std::string(type) + ".size is wrong; set it to sizeof(" + type + ")");
}

void refuse_newer(const char* type) {
  throw Failure(SPOOL_UNSUPPORTED, std::string(type) + " sets something that libspool " +
                                       SPOOL_VERSION " does not know; zero it, or upgrade");
}

void refuse_value(int value, const char* type) {
  throw Failure(SPOOL_INVALID_ARGUMENT, std::to_string(value) + " is not a " + type);
}

void check_flags(std::uint64_t flags, std::uint64_t known, const char* type) {
  if ((flags & ~known) != 0) refuse_newer(type);
}

Priority convert(spool_priority priority) {
  switch (priority) {
    case SPOOL_PRIORITY_LOW: return Priority::low;
    case SPOOL_PRIORITY_NORMAL: return Priority::normal;
    case SPOOL_PRIORITY_HIGH: return Priority::high;
    case SPOOL_PRIORITY_CRITICAL: return Priority::critical;
  }
  refuse_value(priority, "spool_priority");
}

}  // namespace spool::capi
