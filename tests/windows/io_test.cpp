// Io, on named pipes and files.

#include <array>
#include <deque>
#include <filesystem>

#include "core/support.hpp"
#include "os/windows/win32.hpp"

namespace spool::test {
namespace {

std::wstring pipe_name() {
  return L"\\\\.\\pipe\\spool-io-" + std::to_wstring(GetCurrentProcessId());
}

os::Fd listening_pipe(DWORD mode = PIPE_TYPE_BYTE) {
  return os::checked_handle(
      CreateNamedPipeW(pipe_name().c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED, mode,
                       PIPE_UNLIMITED_INSTANCES, 4096, 4096, 0, nullptr),
      "CreateNamedPipe");
}

HANDLE raw(const os::Fd& fd) { return os::to_handle(fd.get()); }

/// The client's end, with calls that block.
struct PipeClient {
  void send(std::string_view text) const {
    DWORD count = 0;
    EXPECT_TRUE(
        WriteFile(raw(pipe), text.data(), static_cast<DWORD>(text.size()), &count, nullptr));
  }
  char receive() const {
    char letter = 0;
    DWORD count = 0;
    EXPECT_TRUE(ReadFile(raw(pipe), &letter, 1, &count, nullptr));
    return letter;
  }

  os::Fd pipe = os::checked_handle(CreateFileW(pipe_name().c_str(), GENERIC_READ | GENERIC_WRITE, 0,
                                               nullptr, OPEN_EXISTING, 0, nullptr),
                                   "CreateFile");
};

DWORD unread_bytes(const os::Fd& pipe) {
  DWORD count = 0;
  EXPECT_TRUE(PeekNamedPipe(raw(pipe), nullptr, 0, nullptr, &count, nullptr));
  return count;
}

/// One client of a server that sends each byte back.
struct EchoConnection {
  explicit EchoConnection(const Environment& environment)
      : io(environment, raw(pipe), [this](const IoResult& result) { go_on(result); }) {
    io.start([&](OVERLAPPED* overlapped) { return ConnectNamedPipe(raw(pipe), overlapped); });
  }

  void go_on(const IoResult& result) {
    EXPECT_FALSE(result.error) << result.error.message();
    ++callbacks;
    result.context == this ? io.write(buffer) : io.read(buffer, {.context = this});
  }

  const os::Fd pipe = listening_pipe();
  std::array<std::byte, 1> buffer{};
  int callbacks = 0;
  Io io;
};

class IoServer : public testing::TestWithParam<Pending> {};

TEST_P(IoServer, OfAHundredClientsIsClosedInMidFlight) {
  constexpr std::size_t count = 100;
  Executor pool({.workers = 4});
  CleanupGroup group;
  int cancelled = 0;
  std::deque<EchoConnection> connections;
  while (connections.size() < count + 1) {  // The last gets no client.
    connections.emplace_back(
        Environment{.executor = pool, .group = &group, .on_group_cancel = [&] { ++cancelled; }});
  }
  const std::vector<PipeClient> clients(count);
  for (const PipeClient& client : clients) client.send("a");
  for (const PipeClient& client : clients) EXPECT_EQ(client.receive(), 'a');
  // Half stay in a read, and half are in the middle of a long exchange.
  for (std::size_t i = 0; i < count; i += 2) clients[i].send(std::string(1000, 'b'));
  group.close_members(GetParam());
  EXPECT_EQ(cancelled, GetParam() == Pending::cancel ? 101 : 0);

  const auto total = [&](auto amount) {
    std::size_t sum = 0;
    for (EchoConnection& connection : connections) {
      if (connection.callbacks > 0) sum += static_cast<std::size_t>(amount(connection));
    }
    return sum;
  };
  const auto unread = [](EchoConnection& connection) { return unread_bytes(connection.pipe); };
  const auto callbacks = [](EchoConnection& connection) { return connection.callbacks; };
  const std::size_t unread_before = total(unread);
  const std::size_t callbacks_before = total(callbacks);
  for (const PipeClient& client : clients) client.send("c");
  pool.wait_idle();
  EXPECT_EQ(total(unread), unread_before + count);  // A read that was left would have taken one.
  EXPECT_EQ(total(callbacks), callbacks_before);
  for (EchoConnection& connection : connections)
    EXPECT_FALSE(connection.io.read(connection.buffer));
}

INSTANTIATE_TEST_SUITE_P(Io, IoServer, testing::Values(Pending::run, Pending::cancel));

class IoOnAPipe : public testing::Test {
 protected:
  /// Waits for the next callback.
  IoResult next() {
    called.wait();
    const std::scoped_lock lock(mutex);
    const IoResult result = results.front();
    results.pop_front();
    return result;
  }
  void note(const IoResult& result) {
    const std::scoped_lock lock(mutex);
    results.push_back(result);
    called.release();
  }
  Io bind(const os::Fd& handle) {
    return {
        {.executor = pool, .group = &group}, raw(handle), [this](auto& result) { note(result); }};
  }

  std::mutex mutex;
  std::deque<IoResult> results;
  Semaphore called;
  Executor pool{{.workers = 1, .max_spares = 0}};
  CleanupGroup group;
  const os::Fd pipe = listening_pipe(PIPE_TYPE_MESSAGE | PIPE_READMODE_MESSAGE);
  PipeClient client;
  std::array<std::byte, 4> buffer{};
  Io io = bind(pipe);
};

TEST_F(IoOnAPipe, CallsBackOnceHoweverAnOperationEnds) {
  io.start([&](OVERLAPPED* overlapped) { return ConnectNamedPipe(raw(pipe), overlapped); });
  EXPECT_FALSE(next().error);  // The client came first.

  io.read(buffer, {.context = &buffer});
  io.cancel();
  const IoResult cancelled = next();
  EXPECT_EQ(cancelled.error, std::errc::operation_canceled);
  EXPECT_EQ(cancelled.context, &buffer);

  for (const bool read_first : {false, true}) {
    if (read_first) io.read(buffer);
    client.send("sixsix");
    if (!read_first) io.read(buffer);
    const IoResult cut = next();
    EXPECT_EQ(std::pair(cut.error.value(), cut.bytes),
              std::pair(int{ERROR_MORE_DATA}, buffer.size()));
    io.read(buffer);
    EXPECT_EQ(next().bytes, 2U);
  }

  io.read(buffer);
  client.pipe.reset();
  EXPECT_EQ(next().error, std::errc::broken_pipe);
  io.read(buffer);
  EXPECT_EQ(next().error, std::errc::broken_pipe);
  io.wait_callbacks();
  EXPECT_TRUE(results.empty());
}

TEST_F(IoOnAPipe, TheDestructorLeavesNoReadPending) {
  io.read(buffer);
  io = {};
  client.send("late");
  EXPECT_EQ(unread_bytes(pipe), 4U);
  pool.wait_idle();
  EXPECT_TRUE(results.empty());
}

TEST_F(IoOnAPipe, AShutdownLeavesNoReadPending) {
  io.read(buffer);
  pool.shutdown();
  client.send("late");
  EXPECT_EQ(unread_bytes(pipe), 4U);
  EXPECT_TRUE(results.empty());
}

TEST_F(IoOnAPipe, ACloseDuringTheStartCancelsThatOperation) {
  io.start([&](OVERLAPPED* overlapped) {
    io.close();
    return ReadFile(raw(pipe), buffer.data(), 4, nullptr, overlapped);
  });
  client.send("late");
  EXPECT_EQ(unread_bytes(pipe), 4U);
}

TEST_F(IoOnAPipe, ACallbackMayDestroyItWithAReadPending) {
  const os::Fd other = listening_pipe();
  const PipeClient other_client;
  Io doomed;
  doomed = Io(pool, raw(other), [&](const IoResult& result) {
    doomed.read(buffer);
    doomed = {};
    note(result);
  });
  doomed.write(buffer);
  next();
  other_client.send("late");
  EXPECT_EQ(unread_bytes(other), 4U);
  pool.wait_idle();
}

TEST_F(IoOnAPipe, ACancelledGroupDropsItsOperationsAndLaterOnesGetTheirOwnResults) {
  const Event busy;
  const Event go;
  pool.post([&] { busy.set(), go.wait(); });
  busy.wait();
  io.start([](OVERLAPPED*) { return SetLastError(ERROR_BAD_COMMAND), false; });  // It is queued.
  io.read(buffer);
  group.cancel();
  go.set();
  io.read(buffer, {.context = this});
  client.send("new");
  const IoResult result = next();
  EXPECT_EQ(result.context, this);
  EXPECT_EQ(result.bytes, 3U);
}

TEST_F(IoOnAPipe, AStartThatThrowsLeavesNothingPending) {
  EXPECT_THROW(io.start([](OVERLAPPED*) -> bool { throw std::runtime_error("no"); }),
               std::runtime_error);
  io.write(buffer);
  EXPECT_EQ(next().bytes, 4U);
}

TEST_F(IoOnAPipe, AnOperationThatItDidNotStartIsIgnored) {
  OVERLAPPED own{};
  WriteFile(raw(pipe), "x", 1, nullptr, &own);
  EXPECT_EQ(client.receive(), 'x');
  io.write(buffer);
  EXPECT_EQ(next().bytes, 4U);
}

TEST_F(IoOnAPipe, RefusesAHandleThatCannotBeBound) {
  EXPECT_THROW(bind(pipe), std::system_error);
  EXPECT_THROW(bind(client.pipe), std::system_error);
  EXPECT_THROW(bind(os::Fd()), std::system_error);
}

TEST_F(IoOnAPipe, AFileIsReadAndWrittenAtAnOffset) {
  const auto path = std::filesystem::temp_directory_path() / pipe_name().substr(9);
  const os::Fd file = os::checked_handle(
      CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, CREATE_ALWAYS,
                  FILE_FLAG_OVERLAPPED | FILE_FLAG_DELETE_ON_CLOSE, nullptr),
      "CreateFile");
  const Io on_file = bind(file);
  on_file.write(std::as_bytes(std::span("abc", 3)), {.offset = 10});
  EXPECT_EQ(next().bytes, 3U);
  on_file.read(buffer, {.offset = 12});
  EXPECT_EQ(next().bytes, 1U);
  EXPECT_EQ(buffer[0], std::byte{'c'});
  on_file.read(buffer, {.offset = 13});
  EXPECT_EQ(next().error.value(), ERROR_HANDLE_EOF);
}

}  // namespace
}  // namespace spool::test
