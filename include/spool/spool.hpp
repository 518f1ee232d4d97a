#pragma once

// The executor and everything around it. Link with spool::core.

#include <spool/blocking_scope.hpp>
#include <spool/cancel.hpp>
#include <spool/cleanup_group.hpp>
#include <spool/coroutine.hpp>
#include <spool/dispatcher.hpp>
#include <spool/enums.hpp>
#include <spool/environment.hpp>
#include <spool/errors.hpp>
#include <spool/event.hpp>
#include <spool/executor.hpp>
#include <spool/executor_options.hpp>
#include <spool/io.hpp>
#include <spool/promise.hpp>
#include <spool/semaphore.hpp>
#include <spool/strand.hpp>
#include <spool/task.hpp>
#include <spool/task_options.hpp>
#include <spool/this_callback.hpp>
#include <spool/timeout.hpp>
#include <spool/timer.hpp>
#include <spool/trace.hpp>
#include <spool/wait.hpp>
#include <spool/when.hpp>
#include <spool/work.hpp>
