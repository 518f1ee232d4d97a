// A stand-in for spool-worker that sleeps for a page's time, and returns a result of a page's size.
// A file has a page for each of its bytes.

#include <chrono>
#include <thread>
#include <vector>

#include "os/channel.hpp"
#include "os/input_file.hpp"
#include "protocol/codec.hpp"
#include "protocol/payload.hpp"

int main() try {
  using namespace spool::protocol;
  using spool::os::Channel;
  constexpr std::chrono::milliseconds page_time{20};
  constexpr PageSize letter{612, 792};
  const std::vector<std::byte> image(330'000, std::byte{1});
  const auto content =
      encode_details(spool::pdf::PageContent{.size = {letter.width, letter.height}});

  const Channel channel = Channel::to_parent(worker_channel_fd);
  const auto send = [&](const Reply& reply, int file) {
    return channel.send(encode(reply), file, Channel::Blocking::yes) == Channel::Status::ok;
  };
  std::vector<std::byte> buffer(max_packet_size);
  for (bool heard = true; heard;) {
    const Channel::Packet packet = channel.receive(buffer, Channel::Blocking::yes);
    if (packet.status != Channel::Status::ok) break;
    const Request request = decode_request(packet.bytes).value();
    if (std::holds_alternative<Start>(request)) {
      heard = send(Hello{}, -1);
    } else if (const auto* open = std::get_if<Open>(&request)) {
      const auto page_count = static_cast<int>(spool::os::stamp_of(packet.fd.get()).size);
      const std::vector<PageSize> sizes(open->page_sizes ? static_cast<std::size_t>(page_count) : 0,
                                        letter);
      const OutgoingPayload out = make_payload({encode_page_sizes(sizes)});
      heard = send(Opened{.id = open->id, .page_count = page_count, .page_sizes = out.payload},
                   out.file.get());
    } else if (const auto* page = std::get_if<Page>(&request)) {
      std::this_thread::sleep_for(page_time);
      const OutgoingPayload out = make_payload({image, content});
      heard = send(PageDone{.id = page->id,
                            .usage = {.cpu_microseconds = 20'000},
                            .size = letter,
                            .image_size = image.size(),
                            .payload = out.payload},
                   out.file.get());
    }
  }
} catch (const std::exception&) {
  return 1;
}
