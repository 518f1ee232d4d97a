// A worker that does as it is told, so that tests can choose its faults and its timing.
//
// It is run through a link, whose name says how it starts. A "document" is a list of words: the
// first says how it opens, and each of the others what one page does. It writes what it is asked to
// the file "log" beside the link, and takes its cues from files there.

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <map>
#include <optional>
#include <sstream>
#include <thread>

#include "os/channel.hpp"
#include "os/input_file.hpp"
#include "os/mapping.hpp"
#include "os/memory_file.hpp"
#include "protocol/cancel_list.hpp"
#include "protocol/codec.hpp"
#include "protocol/ink.hpp"
#include "protocol/payload.hpp"

namespace {

using namespace spool;
using namespace spool::protocol;

constexpr PageSize page_size{72, 72};

#ifdef _WIN32
bool is_orphan() { return false; }  // It ends with its parent's job.
#else
const pid_t first_parent = getppid();
bool is_orphan() { return getppid() != first_parent; }
#endif

class StandIn {
 public:
  explicit StandIn(const std::filesystem::path& link)
      : folder_(link.parent_path()), manner_(link.stem().string()) {}

  void serve() {
    log("start");
    std::vector<std::byte> buffer(max_packet_size);
    while (true) {
      const auto packet = channel_.receive(buffer, os::Channel::Blocking::yes);
      if (packet.status != os::Channel::Status::ok) return;
      std::visit([&](const auto& request) { handle(request, packet.fd.get()); },
                 decode_request(packet.bytes).value());
    }
  }

 private:
  void log(const std::string& line) const {
    std::ofstream(folder_ / "log", std::ios::app | std::ios::binary) << line + "\n";
  }
  bool first_time(const std::string& name) const {
    return std::filesystem::create_directory(folder_ / ("did-" + name));
  }
  void send_bytes(std::span<const std::byte> bytes, int file = -1) const {
    if (channel_.send(bytes, file, os::Channel::Blocking::yes) != os::Channel::Status::ok) _exit(0);
  }
  void send(const Reply& reply, int file = -1) const { send_bytes(encode(reply), file); }
  void send_junk() const { send_bytes(std::vector<std::byte>(100, std::byte{0xEE})); }

  void wait_until(const std::function<bool()>& condition) const {
    while (!condition()) {
      if (is_orphan()) _exit(0);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
  bool gate_is_open() const { return std::filesystem::exists(folder_ / "gate"); }
  void hang() const {
    wait_until([] { return false; });
  }

  // As under a kernel that does not enforce the memory limit.
  void hoard() const {
    const os::Mapping memory = os::Mapping::anonymous(std::size_t{160} << 20U);
    std::memset(memory.bytes().data(), 1, memory.bytes().size());
    hang();
  }

  void handle(const Start&, int file) {
    cancel_list_.emplace(file);
    log("greeting");
    if (manner_ == "silent") hang();
    if (manner_ == "gated") wait_until([&] { return gate_is_open(); });
    if (manner_ == "babbling") return send_junk();
    if (manner_ == "refusing") return send(Hello{.error = "no PDFium here"});
    if (manner_ == "dying" || (manner_ == "dying-once" && first_time("start"))) {
      std::fputs("libthing.so: \x1b[1mnot found\n", stderr);
      _exit(127);
    }
    send(Hello{.pdfium_version = "stand-in",
               .sandbox_gap = manner_ == "unconfined" ? "no Landlock here" : ""});
  }

  void handle(const Close& request, int) {
    log("close");
    documents_.erase(request.document);
  }

  void handle(const Open& request, int file) {
    if (cancel_list_->cancelled(request.id)) return send(Failed{request.id, {}, Code::cancelled});
    log("open");
    std::string text(os::stamp_of(file).size, ' ');
    os::read_at(file, 0, std::as_writable_bytes(std::span(text)));
    std::istringstream stream(text);
    std::string word;
    stream >> word;
    const auto& pages = documents_[request.document] = {std::istream_iterator<std::string>(stream),
                                                        std::istream_iterator<std::string>()};

    Opened reply{.id = request.id, .page_count = static_cast<int>(pages.size())};
    std::vector<PageSize> sizes(request.page_sizes ? pages.size() : 0, page_size);
    if (word == "crash") std::raise(SIGTERM);
    if (word == "hang") hang();
    if (word == "gate") wait_until([&] { return gate_is_open(); });
    if (word == "no-sizes") sizes.clear();
    if (word == "negative-size") sizes[0].width = -1;
    if (word == "invented-password") reply.password_index = 5;
    if (word == "page-for-open") return send(PageDone{.id = request.id, .size = page_size});
    if (word == "growing" && !request.page_sizes) ++reply.page_count;
    if (word == "only-once" && !request.page_sizes) {
      documents_.erase(request.document);
      return send(Failed{request.id, {}, Code::damaged, false, "it opened only once"});
    }
    reply.page_sizes = make_payload({encode_page_sizes(sizes)}).payload;
    send(reply);
  }

  void handle(const Page& request, int) {
    const auto cancelled = [&] { return cancel_list_->cancelled(request.id); };
    if (cancelled()) return send(Failed{request.id, {}, Code::cancelled});
    if (!documents_.contains(request.document)) return send(Failed{request.id, {}, Code::io});
    const std::string word = documents_[request.document].at(std::size_t(request.index));
    log("page " + std::to_string(request.index));

    if (word == "crash" || (word == "crash-once" && first_time("page"))) std::raise(SIGTERM);
    if (word == "hang") hang();
    if (word == "spin") {
      while (!is_orphan()) {
      }
    }
    if (word == "deaf-gate") wait_until([&] { return gate_is_open(); });
    if (word == "hoard") hoard();
    if (word == "hang-up") {
      channel_ = {};
      hang();
    }
    if (word == "gate") {
      wait_until([&] { return cancelled() || gate_is_open(); });
      if (cancelled()) return send(Failed{request.id, {}, Code::cancelled});
    }
    if (word == "hungry" || (word == "peckish" && pages_drawn_ > 0)) {
      send(Failed{request.id, {}, Code::out_of_memory, true, "it ran out of memory"});
      _exit(1);
    }
    if (word == "grow") resident_bytes_ += std::uint64_t{100} << 20U;
    ++pages_drawn_;
    if (!answer_out_of_place(word, request)) draw(word, request);
  }

  // The first page's word says what it does.
  void handle(const Export& request, int) {
    const auto cancelled = [&] { return cancel_list_->cancelled(request.id); };
    if (cancelled()) return send(Failed{request.id, {}, Code::cancelled});
    if (!documents_.contains(request.document)) return send(Failed{request.id, {}, Code::io});
    const std::string word = documents_[request.document].at(0);
    log("export " + std::to_string(request.what.size));
    if (word == "crash" || (word == "crash-once" && first_time("page"))) std::raise(SIGTERM);
    if (word == "hang") hang();
    if (word == "gate") wait_until([&] { return cancelled() || gate_is_open(); });
    if (cancelled()) return send(Failed{request.id, {}, Code::cancelled});
    if (word == "refuse") return send(Failed{request.id, {}, Code::invalid_value, false, "no"});
    if (word == "page-for-export") return send(PageDone{.id = request.id, .size = page_size});
    const std::string pid = std::to_string(getpid());
    send(Exported{request.id, {}, make_payload({std::as_bytes(std::span(pid))}).payload});
  }

  bool answer_out_of_place(const std::string& word, const Page& request) const {
    const std::map<std::string, Reply> replies{
        {"second-hello", Hello{}},
        {"open-for-page", Opened{.id = request.id, .page_count = 1}},
        {"false-cancel", Failed{request.id, {}, Code::cancelled}},
        {"false-reason", Failed{request.id, {}, Code::wrong_password}},
        {"escapes", Failed{request.id, {}, Code::damaged, false, "a\x1b[2J\n\xC2\x9B b\xC3\xA9"}}};
    if (replies.contains(word)) {
      send(replies.at(word));
    } else if (word == "junk") {
      send_junk();
    } else if (word == "long-packet") {
      send_bytes(std::vector<std::byte>(max_packet_size + 1));
    } else if (word == "flood") {
      while (true) send(Failed{request.id + 1000});
    } else {
      return false;
    }
    return true;
  }

  // The image starts with the worker's process id.
  void draw(const std::string& word, const Page& request) const {
    const Rect area = lay_out(page_size, request.geometry()).output;
    std::vector<std::byte> bytes(std::size_t(area.width) * std::size_t(area.height) * 4);
    const pid_t pid = getpid();
    std::memcpy(bytes.data(), &pid, sizeof pid);
    std::vector<std::byte> spans;
    for (int y = 0; y < area.height; ++y) {
      const std::size_t runs = runs_in(std::size_t(area.width));
      spans.insert(spans.end(), runs, std::byte{span_byte(RunKind::bgra, 1)});
    }
    if (word == "long-span") spans.back() = std::byte{span_byte(RunKind::bgra, 2)};
    bytes.insert(bytes.begin(), spans.begin(), spans.end());
    if (word == "short-image") bytes.resize(bytes.size() - 4);
    PageDone reply{.id = request.id,
                   .usage = {.resident_bytes = resident_bytes_},
                   .size = page_size,
                   .image_size = bytes.size()};
    pdf::PageContent content{.size = {page_size.width, page_size.height}};
    if (word == "bad-text" || word == "unwanted-text") {
      content.facts.emplace();
      content.text = word == "bad-text" ? "\xFF" : "text";
    }

    OutgoingPayload out = make_payload({bytes, encode_details(content)});
    reply.payload = out.payload;
    if (word == "wrong-id") ++reply.id;
    if (word == "wrong-page-size") reply.size = {144, 36};
    if (word == "endless-time") reply.usage.microseconds = ~std::uint64_t{0};
    if (word == "no-memory") out.file.reset();
    if (word == "not-memory") out.file = os::open_for_reading(folder_ / "log");
    if (word == "unsealed") out.file = os::make_memory_file("unsealed", bytes.size());
    if (word == "short-memory" || word == "vast-memory") {
      const std::uint64_t size =
          word == "short-memory" ? 4096 : std::uint64_t{1} << (os::has_seals ? 40U : 32U);
      out.file = os::make_memory_file("lie", size);
      os::seal_contents(out.file.get());
      if (word == "vast-memory") reply.image_size = reply.payload.size = size;
    }
    send(reply, out.file.get());
  }

  const std::filesystem::path folder_;
  const std::string manner_;
  os::Channel channel_ = os::Channel::to_parent(worker_channel_fd);
  std::optional<CancelList> cancel_list_;
  std::map<DocumentId, std::vector<std::string>> documents_;
  int pages_drawn_ = 0;
  std::uint64_t resident_bytes_ = 0;
};

}  // namespace

int main(int, char** arguments) { StandIn(arguments[0]).serve(); }
