#pragma once

// A cleanup group covers whole chains: the continuations of a member, and its earlier links.

#include <span>

#include <spool/task.hpp>

namespace spool::detail {

/// For a new continuation whose options name no group. Gives its source's, unless a close has
/// covered that source already.
GroupHandle inherit_group(TaskBase& continuation, const TaskBase& source);

/// For a new join. If those of its inputs that have a group all have the same, its continuations
/// inherit that.
void pass_group_on(TaskBase& join, std::span<const TaskHandle* const> inputs);

}  // namespace spool::detail
