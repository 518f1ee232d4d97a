#include "worker/forms/fill.hpp"

#include "worker/file/failure.hpp"

namespace spool::worker {

std::string fill_form(Document& /*document*/, const pdf::FilledCopy& /*wanted*/,
                      const std::function<void()>& /*check_cancel*/) {
  throw Failure(protocol::Code::io, "this worker cannot fill forms");
}

}  // namespace spool::worker
