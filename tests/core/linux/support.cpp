#include "core/linux/support.hpp"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#ifdef SPOOL_TEST_SANITIZED
#include <sanitizer/allocator_interface.h>
#endif

namespace spool::test {

Pipe::Pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) os::throw_errno("pipe2");
  reader.reset(ends[0]);
  writer.reset(ends[1]);
}

void Pipe::write_byte() const {
  if (write(writer.get(), "x", 1) != 1) os::throw_errno("write");
}

std::vector<int> thread_ids() {
  std::vector<int> ids;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task")) {
    ids.push_back(std::stoi(entry.path().filename()));
  }
  return ids;
}

std::string thread_status(int id, const std::string& field) {
  std::ifstream file("/proc/self/task/" + std::to_string(id) + "/status");
  const std::string label = field + ":\t";
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(label)) return line.substr(label.size());
  }
  return {};
}

bool is_asleep_or_gone(int id) {
  const std::string state = thread_status(id, "State");
  return state.empty() || state.starts_with('S');
}

void while_refusing(const std::vector<unsigned>& calls, unsigned error,
                    const std::function<void()>& body) {
  std::vector<sock_filter> steps{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const unsigned call : calls) {
    steps.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error));
  }
  steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog filter{.len = static_cast<unsigned short>(steps.size()), .filter = steps.data()};
  Thread([&] {
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) {
      GTEST_SKIP() << "This system allows no seccomp filter";
    }
    body();
  }).join();
}

int exit_status_of(int child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

std::int64_t heap_in_use() {
#ifdef SPOOL_TEST_SANITIZED
  return static_cast<std::int64_t>(__sanitizer_get_current_allocated_bytes());
#elif __GLIBC_PREREQ(2, 33)
  const auto heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
#else
  const auto heap = mallinfo();
  return std::int64_t{heap.uordblks} + heap.hblkhd;
#endif
}

void name_this_thread(const std::string& name) { pthread_setname_np(pthread_self(), name.c_str()); }

// The test's own threads, and a sanitizer's, keep the program's name.
bool is_named(int id) { return thread_status(id, "Name") != thread_status(getpid(), "Name"); }

std::string sleeps_of(int id) { return thread_status(id, "voluntary_ctxt_switches"); }

std::size_t stack_size() {
  pthread_attr_t attributes;
  pthread_getattr_np(pthread_self(), &attributes);
  std::size_t found = 0;
  pthread_attr_getstacksize(&attributes, &found);
  pthread_attr_destroy(&attributes);
  return found;
}

std::int64_t descriptors_in_use() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

}  // namespace spool::test
