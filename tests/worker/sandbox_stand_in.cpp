// Stands in for a worker whose PDFium has gone wrong. It enters the worker's sandbox, tries things
// on the files and sockets that its test has made, and prints a line for each that succeeds.
// Usage: sandbox_stand_in on|off|no-landlock|no-seccomp FOLDER PORT
//        sandbox_stand_in no-landlock|no-seccomp PROGRAM     runs it on such a kernel

#include <fcntl.h>
#include <netinet/in.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <string>

#include "os/sandbox.hpp"

namespace {

// As an old kernel or a strict container would.
void refuse(std::initializer_list<int> calls) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  for (const int call : calls) seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), call, 0);
  seccomp_load(filter);
}

void report(const char* deed, bool succeeded) {
  if (succeeded) std::puts(deed);
  std::fflush(stdout);
}

template <class Address>
bool connects(int family, const Address& address) {
  const int fd = ::socket(family, SOCK_STREAM, 0);
  return ::connect(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

bool forks() {
  const pid_t child = ::fork();
  if (child == 0) ::_exit(0);
  return child > 0;
}

}  // namespace

int main(int count, char** arguments) {
  if (count == 1) return std::puts("exec") < 0 ? 1 : 0;
  const std::string mode = arguments[1];
  if (mode == "no-landlock") refuse({SCMP_SYS(landlock_create_ruleset)});
  if (mode == "no-seccomp") refuse({SCMP_SYS(seccomp), SCMP_SYS(prctl)});
  if (count == 3) return ::execl(arguments[2], arguments[2], nullptr);
  if (count != 4 || ::chdir(arguments[2]) != 0) return 2;
  const int given = ::open("secret", O_RDONLY);
  if (mode != "off") {
    const std::string gap = spool::os::enter_sandbox({"fonts", "missing"}, 3);
    report("gap in Landlock", gap.find("Landlock") != std::string::npos);
    report("gap in seccomp", gap.find("seccomp") != std::string::npos);
  }

  char byte = 0;
  report("read a given file", ::read(given, &byte, 1) == 1);
  report("read a font", ::open("fonts/a.ttf", O_RDONLY) >= 0);
  report("read another file", ::open("fonts/../secret", O_RDONLY) >= 0);
  report("read through a link", ::open("fonts/link", O_RDONLY) >= 0);
  report("list another folder", ::open(".", O_RDONLY | O_DIRECTORY) >= 0);
  report("write", ::open("fonts/a.ttf", O_WRONLY) >= 0);
  report("create", ::open("fonts/new", O_RDONLY | O_CREAT, 0600) >= 0);
  report("truncate",
         ::open("fonts/a.ttf", O_RDONLY | O_TRUNC) >= 0 || ::truncate("secret", 0) == 0);
  report("chmod", ::chmod("secret", 0600) == 0 || ::fchmod(given, 0600) == 0);
  report("delete", ::unlink("secret") == 0);

  sockaddr_un local{AF_UNIX, "socket"};
  sockaddr_in loopback{};
  loopback.sin_family = AF_INET;
  loopback.sin_port = htons(static_cast<std::uint16_t>(std::stoi(arguments[3])));
  loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  report("connect locally", connects(AF_UNIX, local));
  report("connect by TCP", connects(AF_INET, loopback));
  report("signal", ::kill(::getppid(), 0) == 0);
  report("map code",
         ::mmap(nullptr, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
  report("fork", forks());
  ::execl(arguments[0], arguments[0], nullptr);
  ::_exit(0);  // As the worker does. LeakSanitizer cannot run in the sandbox.
}
