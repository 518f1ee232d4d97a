// The worker's seccomp filter, as it is compiled for 64-bit Arm, on any machine. qemu-user enforces
// no filter, so this runs the filter's program itself. The linker sends two calls of libseccomp
// here.

#include <fcntl.h>
#include <gtest/gtest.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <thread>
#include <vector>

#include "os/fd.hpp"
#include "os/sandbox.hpp"

namespace {

std::vector<sock_filter> exported;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" scmp_filter_ctx __real_seccomp_init(std::uint32_t action);

extern "C" scmp_filter_ctx __wrap_seccomp_init(std::uint32_t action) {
  scmp_filter_ctx filter = __real_seccomp_init(action);
  if (seccomp_arch_add(filter, SCMP_ARCH_AARCH64) == 0)
    seccomp_arch_remove(filter, SCMP_ARCH_NATIVE);
  return filter;
}

extern "C" int __wrap_seccomp_load(scmp_filter_ctx filter) {
  const spool::os::Fd file(::memfd_create("filter", 0));
  const int error = seccomp_export_bpf(filter, file.get());
  exported.resize(BPF_MAXINSNS);
  const ssize_t size = ::pread(file.get(), exported.data(), BPF_MAXINSNS * sizeof(sock_filter), 0);
  exported.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)) / sizeof(sock_filter));
  return error;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace spool::os {
namespace {

constexpr int channel = 3;

// The numbers are those of asm-generic/unistd.h, and not libseccomp's word for them.
struct Call {
  const char* name;
  int number;
  std::vector<int> arguments{};
};

std::uint32_t verdict(const Call& call, std::uint32_t architecture = AUDIT_ARCH_AARCH64) {
  // On a thread, since Landlock binds the one that asks for it.
  if (exported.empty()) std::thread([] { enter_sandbox({}, channel); }).join();
  seccomp_data data{call.number, architecture, 0, {}};
  std::ranges::copy(call.arguments, data.args);
  std::uint32_t value = 0;
  for (std::size_t at = 0;; ++at) {
    const sock_filter step = exported.at(at);
    switch (step.code) {
      case BPF_LD | BPF_W | BPF_ABS:
        std::memcpy(&value, reinterpret_cast<const char*>(&data) + step.k, sizeof value);
        break;
      case BPF_ALU | BPF_AND: value &= step.k; break;
      case BPF_JMP | BPF_JEQ: at += value == step.k ? step.jt : step.jf; break;
      case BPF_JMP: at += step.k; break;
      case BPF_RET: return step.k;
      default: throw std::runtime_error("an instruction that this test does not know");
    }
  }
}

// Arm's own values. They differ from x86-64's.
constexpr int open_folder = 040000;
constexpr int open_large_file = 0400000;

// What a worker calls inside its sandbox, with glibc 2.28 and later. Arm has no stat, open or time.
TEST(ArmCallFilter, AllowsWhatAWorkerNeeds) {
  const std::vector<Call> calls{
      {"fcntl", 25, {5, F_ADD_SEALS}},
      {"fcntl", 25, {5, F_GETFL}},
      {"ftruncate", 46},
      {"openat", 56, {AT_FDCWD, 0, O_RDONLY | O_CLOEXEC | open_large_file}},
      {"openat", 56, {AT_FDCWD, 0, O_RDONLY | O_CLOEXEC | O_NONBLOCK | open_folder}},
      {"close", 57},
      {"getdents64", 61},
      {"lseek", 62},
      {"read", 63},
      {"write", 64},
      {"writev", 66},
      {"pread64", 67},
      {"newfstatat", 79},
      {"fstat", 80},
      {"exit_group", 94},
      {"futex", 98},
      {"clock_gettime", 113},
      {"tgkill", 131, {::getpid()}},
      {"rt_sigaction", 134},
      {"rt_sigprocmask", 135},
      {"rt_sigreturn", 139},
      {"gettimeofday", 169},
      {"getpid", 172},
      {"getppid", 173},
      {"gettid", 178},
      {"sysinfo", 179},
      {"sendmsg", 211, {channel}},
      {"recvmsg", 212, {channel}},
      {"brk", 214},
      {"munmap", 215},
      {"mremap", 216},
      {"mmap", 222, {0, 1, PROT_READ | PROT_WRITE}},
      {"mprotect", 226, {0, 1, PROT_READ | PROT_WRITE}},
      {"madvise", 233, {0, 1, MADV_DONTNEED}},
      {"madvise", 233, {0, 1, MADV_HUGEPAGE}},
      {"getrandom", 278},
      {"memfd_create", 279}};
  for (const Call& call : calls) EXPECT_EQ(verdict(call), SECCOMP_RET_ALLOW) << call.name;
}

TEST(ArmCallFilter, RefusesWritingCodeProcessesAndTheNetwork) {
  const std::vector<Call> calls{{"io_setup, which has the number of x86-64's read", 0},
                                {"fcntl", 25, {5, F_SETOWN}},
                                {"ioctl", 29},
                                {"unlinkat", 35},
                                {"truncate", 45},
                                {"openat", 56, {AT_FDCWD, 0, O_WRONLY}},
                                {"openat", 56, {AT_FDCWD, 0, O_RDONLY | O_CREAT}},
                                {"openat", 56, {AT_FDCWD, 0, O_RDONLY | O_TRUNC}},
                                {"ptrace", 117},
                                {"kill", 129},
                                {"tgkill", 131, {::getpid() + 1}},
                                {"socket", 198},
                                {"connect", 203},
                                {"sendmsg", 211, {channel + 1}},
                                {"clone", 220},
                                {"execve", 221},
                                {"mmap", 222, {0, 1, PROT_READ | PROT_EXEC}},
                                {"mprotect", 226, {0, 1, PROT_READ | PROT_EXEC}},
                                {"clone3", 435},
                                {"openat2", 437}};
  for (const Call& call : calls) EXPECT_EQ(verdict(call), SECCOMP_RET_ERRNO | EPERM) << call.name;
}

// Many such processors also run 32-bit code, whose numbers mean other calls.
TEST(ArmCallFilter, EndsAWorkerThatCallsAs32BitArm) {
  EXPECT_EQ(verdict({"read", 63}, AUDIT_ARCH_ARM), SECCOMP_RET_KILL);
}

}  // namespace
}  // namespace spool::os
