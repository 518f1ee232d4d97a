#include <spool/detail/loop_descriptor.hpp>

#include "os/fd.hpp"

namespace spool::detail {

LoopDescriptor::LoopDescriptor() : fd_(os::duplicate(dispatcher_.fd()).release()) {}

LoopDescriptor::~LoopDescriptor() { os::Fd(fd_).reset(); }

}  // namespace spool::detail
