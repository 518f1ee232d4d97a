#include "model/checker/trace.hpp"

#include <dlfcn.h>
#include <execinfo.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/checker/memory.hpp"
#include "model/checker/scheduler.hpp"

namespace spool::model::trace {
namespace {

struct Event {
  const ThreadRecord* thread;  // Null for a mark.
  const char* what;
  const void* object;
  std::optional<std::uint64_t> value;
  std::optional<std::memory_order> order;
  std::array<void*, 12> stack;
};

std::vector<Event> events;  // It must not grow during a schedule.

/// For a return address, the project's source lines that made the call, innermost first.
using SourceLines = std::map<const void*, std::vector<std::string>>;

SourceLines look_up_source_lines() {
  Dl_info library{};
  ::dladdr(memory::statics.data(), &library);
  const auto* const base = static_cast<const std::byte*>(library.dli_fbase);
  SourceLines lines;
  std::string command = "llvm-symbolizer --functions=none --obj=\"$SPOOL_MODEL_LIBRARY\" 0";
  ::setenv("SPOOL_MODEL_LIBRARY", library.dli_fname, 1);
  for (const Event& event : events) {
    for (const void* address : event.stack) {
      if (address > base && address < memory::statics.data()) lines[address];
    }
  }
  for (const auto& [address, unused] : lines) {
    command += " " + std::to_string(static_cast<const std::byte*>(address) - base - 1);
  }

  // The answer is a paragraph for each address. The first is for the 0, which keeps the program
  // from reading its input when there is no other.
  std::FILE* answer = ::popen(command.c_str(), "r");
  if (answer == nullptr) return lines;
  std::array<char, 4096> buffer{};
  const auto next_line = [&] {
    return std::string_view(std::fgets(buffer.data(), buffer.size(), answer) ? buffer.data() : "");
  };
  while (next_line().size() > 1) {
  }
  for (auto& [address, places] : lines) {
    for (std::string_view line = next_line(); line.size() > 1; line = next_line()) {
      if (line.find("/c++/") != std::string_view::npos || line.starts_with("??")) continue;
      line = line.substr(0, line.rfind(':'));
      places.emplace_back(line.substr(line.rfind('/') + 1));
    }
  }
  ::pclose(answer);
  return lines;
}

std::string describe_place(const Event& event, SourceLines& lines) {
  constexpr int most_lines = 5;
  std::string text;
  int count = 0;
  for (const void* address : event.stack) {
    for (const std::string& line : lines[address]) {
      if (count++ < most_lines) text += (text.empty() ? "" : " < ") + line;
    }
  }
  return text;
}

}  // namespace

void start() {
  events.reserve(std::size_t{4} * max_steps);
  events.clear();
  recording = true;
}

void append(const char* what, const void* object, std::optional<std::uint64_t> value,
            std::optional<std::memory_order> order) noexcept {
  if (events.size() == events.capacity()) return;
  events.push_back({scheduler::current, what, object, value, order, {}});
  ::backtrace(events.back().stack.data(), static_cast<int>(events.back().stack.size()));
}

void mark(const char* what, const void* caller) noexcept {
  if (!recording || events.size() == events.capacity()) return;
  events.push_back({nullptr, what, nullptr, {}, {}, {const_cast<void*>(caller)}});
}

void print() {
  constexpr std::array orders{"relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"};
  recording = false;
  SourceLines lines = look_up_source_lines();
  std::map<const void*, std::size_t> object_numbers;
  const ThreadRecord* last_thread = nullptr;
  for (const Event& event : events) {
    if (event.thread != nullptr && std::exchange(last_thread, event.thread) != event.thread) {
      std::printf("thread %d (%s)\n", event.thread->id, event.thread->name.data());
    }
    std::string text = event.what;
    if (event.object != nullptr) {
      const auto entry = object_numbers.try_emplace(event.object, object_numbers.size() + 1).first;
      text += " #" + std::to_string(entry->second) + (event.value ? " =" : "");
    }
    if (event.value) text += " " + std::to_string(*event.value);
    if (event.order) text += std::string(" ") + orders.at(static_cast<std::size_t>(*event.order));
    std::printf("  %-36s %s\n", text.c_str(), describe_place(event, lines).c_str());
  }
}

}  // namespace spool::model::trace
