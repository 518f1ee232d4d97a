#include "core/trace/trace_json.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace spool::detail {
namespace {

// A viewer groups tracks by process. The numbers need not be real ones.
constexpr int host_process = 1;
constexpr int worker_processes = 2;

/// For the inside of a JSON string. A byte that is not UTF-8 becomes U+FFFD.
std::string escaped(std::string_view text) {
  std::string json;
  while (!text.empty()) {
    const auto [size, code] = base::first_character(text);
    if (size == 0) {
      json += "\\ufffd";
    } else if (code < ' ' || code == '"' || code == '\\') {
      constexpr std::string_view digits = "0123456789abcdef";
      json.append("\\u00").append({digits[code / 16], digits[code % 16]});
    } else {
      json += text.substr(0, size);
    }
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return json;
}

/// Whatever the locale.
std::string in_microseconds(os::Time nanoseconds) {
  const os::Time time = std::max<os::Time>(nanoseconds, 0);
  return std::to_string(time / 1000) + '.' + std::to_string(1000 + time % 1000).substr(1);
}

}  // namespace

TraceJson::TraceJson(std::ostream& out, os::Time start) : out_(out), start_(start) {
  out_ << R"({"traceEvents":[)";
  name_track("process_name", {host_process}, "threads");
  name_track("process_name", {worker_processes}, "PDF workers");
}

void TraceJson::name_thread(int id, std::string_view name) {
  name_track("thread_name", {host_process, id}, name);
}

void TraceJson::finish(std::uint64_t dropped_events) {
  out_ << "\n],\"otherData\":{\"dropped_events\":" << std::to_string(dropped_events) << "}}\n";
}

void TraceJson::add(const TraceEvent& event) {
  using enum TraceEvent::Type;
  const Point at{event.type == worker ? worker_processes : host_process, event.track, event.time};
  if (event.type == begin || event.type == wait) return begin_slice(event, at);
  if (event.type == end) return end_slice(at);
  if (event.type == worker && workers_.insert(event.track).second) {
    name_track("thread_name", at, "spool-worker");
  }
  add_whole_slice(event, at);
}

void TraceJson::begin_slice(const TraceEvent& event, Point at) {
  Thread& thread = threads_[event.track];
  ++thread.depth;
  const auto known = tasks_.find(event.task);
  if (event.type == TraceEvent::Type::wait) {
    thread.awaited = event.task;
    open('B', at, event.kind, known != tasks_.end() ? known->second.name : std::string());
    out_ << '}';
    return;
  }
  open('B', at, event.kind, event.name.data());
  if (known != tasks_.end() && known->second.queued) {
    out_ << R"(,"args":{"queued_us":)" << in_microseconds(at.time - known->second.last.time) << '}';
  }
  out_ << '}';
  follow(event, {at.process, at.track, at.time + 1});
}

void TraceJson::end_slice(Point at) {
  Thread& thread = threads_[at.track];
  if (thread.depth == 0) return;
  --thread.depth;
  const auto awaited = tasks_.find(std::exchange(thread.awaited, nullptr));
  if (awaited != tasks_.end() && !awaited->second.queued) {
    arrow(awaited->second.last, {at.process, at.track, at.time - 1});
  }
  open('E', at, "");
  out_ << '}';
}

// An arrow needs a slice at each end, so a moment is written as a very short one.
void TraceJson::add_whole_slice(const TraceEvent& event, Point at) {
  using enum TraceEvent::Type;
  open('X', at, event.kind, event.name.data());
  out_ << R"(,"dur":)" << in_microseconds(std::max<os::Time>(event.length, 2)) << '}';
  const Point inside{at.process, at.track, at.time + 1};
  if (const auto source = tasks_.find(event.source); source != tasks_.end()) {
    arrow(source->second.last, inside);
  }
  if (event.type == submit) tasks_.erase(event.task);
  follow(event, inside);
}

void TraceJson::follow(const TraceEvent& event, Point inside) {
  using enum TraceEvent::Type;
  if (event.task == nullptr) return;
  const auto [entry, is_new] = tasks_.try_emplace(event.task);
  TaskSoFar& task = entry->second;
  if (!is_new) arrow(task.last, inside);
  if (task.name.empty()) task.name = event.name.data();
  task.last = inside;
  task.queued = event.type == submit || event.type == ready;
}

void TraceJson::arrow(Point from, Point to) {
  if (from.time >= to.time) return;
  const std::string id = std::to_string(++arrows_);
  open('s', from, "flow");
  out_ << R"(,"id":)" << id << '}';
  open('f', to, "flow");
  out_ << R"(,"bp":"e","id":)" << id << '}';
}

void TraceJson::name_track(const char* what, Point track, std::string_view name) {
  open('M', {track.process, track.track, start_}, what);
  out_ << R"(,"args":{"name":")" << escaped(name) << "\"}}";
}

void TraceJson::open(char phase, Point at, std::string_view kind, std::string_view name) {
  out_ << std::exchange(separator_, ",") << "\n{\"ph\":\"" << phase << R"(","pid":)"
       << std::to_string(at.process) << R"(,"tid":)" << std::to_string(at.track) << R"(,"ts":)"
       << in_microseconds(at.time - start_);
  if (kind.empty()) return;
  out_ << R"(,"cat":")" << kind << R"(","name":")" << kind << (name.empty() ? "" : " ")
       << escaped(name) << '"';
}

}  // namespace spool::detail
