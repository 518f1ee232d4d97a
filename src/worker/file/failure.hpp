#pragma once

#include <stdexcept>
#include <string>

#include "protocol/messages.hpp"

namespace spool::worker {

/// Ends one request, and leaves the worker fit for the next.
class Failure : public std::runtime_error {
 public:
  Failure(protocol::Code code, const std::string& cause) : std::runtime_error(cause), code_(code) {}
  protocol::Code code() const noexcept { return code_; }

 private:
  protocol::Code code_;
};

}  // namespace spool::worker
