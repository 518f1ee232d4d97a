#pragma once

#include <string>
#include <string_view>

#include "base/mutex.hpp"

namespace spool::cli {

/// Standard error: lines of messages and, on a terminal, one line of status below them. Any thread
/// may use it.
class Console {
 public:
  Console() = default;
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { show_status({}); }

  static bool can_show_status();
  static int columns();

  /// Prints "spool: " and the message, made printable, as one line.
  void say(std::string_view message);
  /// The same, as an item of a list.
  void list(std::string_view item);
  /// Replaces the status line; empty text removes it.
  void show_status(std::string status);

 private:
  void print(const std::string& lines, std::string status) SPOOL_REQUIRES(mutex_);

  base::Mutex mutex_;
  std::string status_ SPOOL_GUARDED_BY(mutex_);
};

}  // namespace spool::cli
