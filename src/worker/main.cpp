// spool-worker: the process in which PDFium runs. protocol/messages.hpp says how to talk to it.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <new>
#include <optional>
#include <system_error>

#include "base/quote.hpp"
#include "base/text.hpp"
#include "image/encoder.hpp"
#include "os/channel.hpp"
#include "os/sandbox.hpp"
#include "os/self.hpp"
#include "os/worker_process.hpp"
#include "protocol/codec.hpp"
#include "worker/file/failure.hpp"
#include "worker/glyph_name_cache.hpp"
#include "worker/pdfium/calls.hpp"
#include "worker/pdfium/fonts.hpp"
#include "worker/pdfium/stand_ins.hpp"
#include "worker/server.hpp"

namespace spool::worker {
namespace {

using os::Channel;

constexpr const char* out_of_memory_cause = "the worker ran out of memory";
constexpr std::size_t longest_cause = 900;  // In bytes. It may quote a value of any length.

// Answers the parent's requests until the channel closes. It then exits without running any
// destructor, because the kernel frees everything faster.
class RequestLoop {
 public:
  [[noreturn]] void run() {
    current_ = this;
    start();
    for (;;) {
      Channel::Packet packet = receive();
      const auto request = protocol::decode_request(packet.bytes);
      if (!request || std::holds_alternative<protocol::Start>(*request)) {
        std::fputs("spool-worker: the parent sent a message that makes no sense\n", stderr);
        std::_Exit(EXIT_FAILURE);
      }
      if (const auto* open = std::get_if<protocol::Open>(&*request)) {
        answer(open->id, [&] { return server_->serve(*open, std::move(packet.fd)); });
      } else if (const auto* page = std::get_if<protocol::Page>(&*request)) {
        answer(page->id, [&] { return server_->serve(*page, std::move(packet.fd)); });
      } else if (const auto* wanted = std::get_if<protocol::Export>(&*request)) {
        answer(wanted->id, [&] { return server_->serve(*wanted, std::move(packet.fd)); });
      } else {
        server_->close(std::get<protocol::Close>(*request).document);
      }
    }
  }

 private:
  Channel::Packet receive() {
    Channel::Packet packet = channel_.receive(buffer_, Channel::Blocking::yes);
    if (packet.status == Channel::Status::closed) std::_Exit(EXIT_SUCCESS);
    return packet;
  }

  void send(std::span<const std::byte> packet, int fd = -1) {
    if (channel_.send(packet, fd, Channel::Blocking::yes) != Channel::Status::ok) {
      std::_Exit(EXIT_SUCCESS);
    }
  }

  void start() {
    protocol::Hello hello;
    try {
      const Channel::Packet packet = receive();
      const auto request = protocol::decode_request(packet.bytes);
      const auto* start = request ? std::get_if<protocol::Start>(&*request) : nullptr;
      if (start == nullptr) throw std::runtime_error("it belongs to another version of spool");
      prepare(*start, packet.fd.get(), hello);
    } catch (const std::exception& error) {
      hello.error = error.what();
      // It may quote a path, and the parent takes only UTF-8.
      if (!base::valid_utf8(hello.error)) {
        std::erase_if(hello.error, [](unsigned char byte) { return byte >= 0x80; });
      }
    }
    send(protocol::encode(protocol::Reply(hello)));
    if (!hello.error.empty()) std::_Exit(EXIT_FAILURE);
  }

  void prepare(const protocol::Start& start, int cancel_list, protocol::Hello& hello) {
    const auto home = os::executable_path().parent_path();
    if (home.empty()) throw std::runtime_error("it cannot find its own folder");
    pdfium::load(home / os::pdfium_library_name);
    prepare_glyph_name_cache(home / os::pdfium_library_name);
    if (!(std::ifstream(home / "pdfium-version") >> hello.pdfium_version)) {
      hello.pdfium_version = "unknown";
    }
    server_.emplace(protocol::CancelList(cancel_list), start.max_memory);

    font_folders_ = font_folders(start.font_dirs);
    for (const std::string& folder : font_folders_) font_paths_.push_back(folder.c_str());
    font_paths_.push_back(nullptr);
    const pdfium::LibraryConfig config{.font_folders = font_paths_.data()};
    pdfium::FPDF_InitLibraryWithConfig(&config);
    install_font_search(font_folders_);

    os::configure_memory(start.max_memory);
    if (start.sandbox != protocol::Sandbox::off) {
      hello.sandbox_gap = os::enter_sandbox(font_folders_, protocol::worker_channel_fd);
    }
    if (start.sandbox == protocol::Sandbox::require && !hello.sandbox_gap.empty()) {
      throw std::runtime_error("the sandbox is required, but " + hello.sandbox_gap);
    }
  }

  void answer(protocol::RequestId id, const auto& serve) {
    using protocol::Code;
    const auto began = std::chrono::steady_clock::now();
    const auto cpu_before = os::cpu_time();
    const auto reply = [&](auto message, int fd) {
      const auto spent = std::chrono::steady_clock::now() - began;
      message.id = id;
      message.usage = {
          gauge_.resident_bytes(), static_cast<std::uint64_t>(spent / std::chrono::microseconds(1)),
          static_cast<std::uint64_t>(began.time_since_epoch() / std::chrono::microseconds(1)),
          static_cast<std::uint32_t>((os::cpu_time() - cpu_before).count())};
      send(protocol::encode(protocol::Reply(std::move(message))), fd);
    };
    const auto fail = [&](Code code, const char* cause) {
      reply(protocol::Failed{.code = code, .message = base::shortened(cause, longest_cause)}, -1);
    };

    // When malloc fails, PDFium either aborts or leaves an image out in silence. So the worker
    // sends this reply from inside the failed call, and exits.
    out_of_memory_reply_ = protocol::encode(protocol::Reply(protocol::Failed{
        .id = id, .code = Code::out_of_memory, .exiting = true, .message = out_of_memory_cause}));
    os::on_memory_exhausted([]() noexcept {
      current_->send(current_->out_of_memory_reply_);
      std::_Exit(EXIT_FAILURE);
    });
    try {
      auto result = serve();
      reply(std::move(result.message), result.file.get());
    } catch (const Failure& failure) {
      fail(failure.code(), failure.what());
    } catch (const image::TooLarge& error) {
      fail(Code::too_large, error.what());
    } catch (const std::bad_alloc&) {
      fail(Code::out_of_memory, out_of_memory_cause);
    } catch (const std::system_error& error) {
      const bool memory = error.code() == std::errc::not_enough_memory;
      fail(memory ? Code::out_of_memory : Code::io, memory ? out_of_memory_cause : error.what());
    } catch (const std::runtime_error& error) {
      fail(Code::io, error.what());
    }
    os::on_memory_exhausted(nullptr);
    server_->tidy();
    os::trim_memory();
  }

  static inline RequestLoop* current_ = nullptr;

  Channel channel_ = Channel::to_parent(protocol::worker_channel_fd);
  std::vector<std::byte> buffer_{protocol::max_packet_size};
  std::vector<std::byte> out_of_memory_reply_;
  std::vector<std::string> font_folders_;
  std::vector<const char*> font_paths_;
  os::MemoryGauge gauge_;
  std::optional<Server> server_;
};

}  // namespace
}  // namespace spool::worker

int main() {
  if (!spool::os::inherited_channel(spool::protocol::worker_channel_fd)) {
    std::fputs("spool-worker is started by spool and its libraries, not by hand.\n", stderr);
    return 2;
  }
  spool::os::set_up_worker_process(spool::protocol::worker_channel_fd);
  spool::worker::RequestLoop().run();
}
