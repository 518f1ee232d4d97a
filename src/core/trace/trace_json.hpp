#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "core/trace/event.hpp"

namespace spool::detail {

/// Writes events, oldest first, in Chrome's trace event format, and works out the arrows. The start
/// of the recording may be missing.
class TraceJson {
 public:
  /// Times are written as counted from `start`.
  TraceJson(std::ostream& out, os::Time start);

  void name_thread(int id, std::string_view name);
  void add(const TraceEvent& event);
  void finish(std::uint64_t dropped_events);

 private:
  /// A moment inside a slice.
  struct Point {
    int process = 0;
    int track = 0;
    os::Time time = 0;
  };
  struct TaskSoFar {
    Point last{};
    std::string name{};
    bool queued = false;  // `last` is where it was submitted or became ready.
  };
  struct Thread {
    int depth = 0;
    const void* awaited = nullptr;  // By its innermost slice.
  };

  void begin_slice(const TraceEvent& event, Point at);
  void end_slice(Point at);
  void add_whole_slice(const TraceEvent& event, Point at);
  /// Draws the arrow from the task's last slice, and makes this one its last.
  void follow(const TraceEvent& event, Point inside);
  void arrow(Point from, Point to);
  void name_track(const char* what, Point track, std::string_view name);
  /// Writes an event up to its closing brace.
  void open(char phase, Point at, std::string_view kind, std::string_view name = {});

  std::ostream& out_;
  const os::Time start_;
  const char* separator_ = "";
  std::uint64_t arrows_ = 0;
  std::unordered_map<const void*, TaskSoFar> tasks_;
  std::unordered_map<int, Thread> threads_;
  std::unordered_set<int> workers_;
};

}  // namespace spool::detail
