#include <gtest/gtest.h>

#include <unistd.h>
#include <algorithm>
#include <fstream>
#include <string>

#include "os/channel.hpp"
#include "os/input_file.hpp"
#include "os/memory_file.hpp"
#include "protocol/cancel_list.hpp"
#include "protocol/payload.hpp"
#ifndef _WIN32
#include "support/descriptor_limit.hpp"
#endif

namespace spool::protocol {
namespace {

using os::Channel;
constexpr auto at_once = Channel::Blocking::no;

std::vector<std::byte> filled(std::size_t size, int value) {
  return {size, static_cast<std::byte>(value)};
}

TEST(Channel, KeepsPacketsApartAndCarriesADescriptor) {
  const auto [near, far] = Channel::make_pair();
  const os::Fd file = os::make_memory_file("test", 5);
  os::seal_contents(file.get());
  ASSERT_EQ(near.send(filled(3, 1), file.get(), at_once), Channel::Status::ok);
  ASSERT_EQ(near.send(filled(2, 2), -1, at_once), Channel::Status::ok);

  auto buffer = filled(8, 0);
  Channel::Packet packet = far.receive(buffer, at_once);
  EXPECT_EQ(packet.bytes.size(), 3);
  EXPECT_TRUE(os::is_safe_to_map(packet.fd.get(), 5));
  packet = far.receive(buffer, at_once);
  EXPECT_EQ(packet.bytes.size(), 2);
  EXPECT_FALSE(packet.fd);
  EXPECT_EQ(far.receive(buffer, at_once).status, Channel::Status::would_block);
}

TEST(Channel, ReportsAPacketThatDoesNotFit) {
  const auto [near, far] = Channel::make_pair();
  ASSERT_EQ(near.send(filled(9, 1), -1, at_once), Channel::Status::ok);
  auto buffer = filled(8, 0);
  EXPECT_EQ(far.receive(buffer, at_once).status, Channel::Status::malformed);
}

#ifndef _WIN32  // Handles have no such limit.
TEST(Channel, ReportsADescriptorThatTheProcessHasNoRoomFor) {
  const auto [near, far] = Channel::make_pair();
  const os::Fd file = os::make_memory_file("test", 5);
  ASSERT_EQ(near.send(filled(1, 1), file.get(), at_once), Channel::Status::ok);
  ASSERT_EQ(near.send(filled(1, 2), file.get(), at_once), Channel::Status::ok);
  auto buffer = filled(8, 0);
  Channel::Packet packet;
  {
    const test::DescriptorLimit none(0);
    packet = far.receive(buffer, at_once);
  }
  EXPECT_EQ(packet.status, Channel::Status::no_room);
  EXPECT_TRUE(far.receive(buffer, at_once).fd);
}
#endif

TEST(Channel, DeliversTheLastWordsOfAPeerThatLeftMailUnread) {
  auto [near, far] = Channel::make_pair();
  ASSERT_EQ(near.send(filled(1, 1), -1, at_once), Channel::Status::ok);
  ASSERT_EQ(far.send(filled(4, 2), -1, at_once), Channel::Status::ok);
  far = {};
  auto buffer = filled(8, 0);
  EXPECT_EQ(near.receive(buffer, at_once).bytes.size(), 4);
  EXPECT_EQ(near.receive(buffer, at_once).status, Channel::Status::closed);
  EXPECT_EQ(near.send(filled(1, 1), -1, at_once), Channel::Status::closed);
}

#ifdef _WIN32  // On Linux, seals and the mode of the descriptor do this.
TEST(Channel, PassesAFileOnlyForReading) {
  const auto [near, far] = Channel::make_pair();
  const os::Fd file = os::make_memory_file("test");
  os::write_all(file.get(), filled(1, 1));
  ASSERT_EQ(near.send(filled(1, 1), file.get(), at_once), Channel::Status::ok);
  auto buffer = filled(8, 0);
  const os::Fd received = far.receive(buffer, at_once).fd;
  EXPECT_EQ(os::read_at(received.get(), 0, buffer), 1);
  EXPECT_THROW(os::write_all(received.get(), filled(1, 1)), std::system_error);
}

TEST(Payload, DoesNotChangeWithItsSendersView) {
  os::Fd file = os::make_memory_file("test", 100);
  const os::Mapping view = os::Mapping::shared(file.get(), 100);
  const auto in = open_payload({.size = 100}, std::move(file));
  view.bytes()[0] = std::byte{1};
  EXPECT_EQ(in.value().bytes[0], std::byte{0});
}
#endif

TEST(Payload, TravelsInThePacketOnlyWhileSmall) {
  for (const std::size_t size : {max_inline_payload, max_inline_payload + 1}) {
    OutgoingPayload out = make_payload({filled(size - 1, 1), filled(1, 2)});
    EXPECT_EQ(static_cast<bool>(out.file), size > max_inline_payload);
    const auto in = open_payload(std::move(out.payload), std::move(out.file));
    ASSERT_TRUE(in);
    ASSERT_EQ(in->bytes.size(), size);
    EXPECT_EQ(in->bytes.front(), std::byte{1});
    EXPECT_EQ(in->bytes.back(), std::byte{2});
  }
}

#ifndef _WIN32
TEST(Payload, HoldsNoMappingOnceManyAreHeld) {
  const auto mappings = [] {
    std::ifstream maps("/proc/self/maps");
    int count = 0;
    for (std::string line; std::getline(maps, line);) {
      if (line.find("spool-payload") != std::string::npos) ++count;
    }
    return count;
  };
  std::vector<SharedBytes> held;
  const auto hold = [&](int count) {
    for (int at = 0; at < count; ++at) {
      OutgoingPayload out = make_payload({filled(9, 3)}, 0);
      held.push_back(open_payload(std::move(out.payload), std::move(out.file)).value());
    }
  };
  hold(66'000);  // More than Linux would map.
  EXPECT_EQ(mappings(), max_mapped_payloads);
  EXPECT_TRUE(std::ranges::equal(held.back().bytes, filled(9, 3)));
  held.clear();
  hold(1);
  EXPECT_EQ(mappings(), 1);
}
#endif

TEST(Payload, IsRefusedIfItsFileCouldChangeOrIsNotAsStated) {
  const auto file = [](void (*seal)(int)) {
    os::Fd fd = os::make_memory_file("test", 100);
    seal(fd.get());
    return fd;
  };
  EXPECT_TRUE(open_payload({.size = 100}, file(os::seal_contents)));
  EXPECT_FALSE(open_payload({.size = 5000}, file(os::seal_contents)));
#ifndef _WIN32  // A section has no seals, and its size is in whole pages.
  EXPECT_FALSE(open_payload({.size = 101}, file(os::seal_contents)));
  EXPECT_FALSE(open_payload({.size = 100}, file(os::seal_size)));
#endif
  EXPECT_FALSE(open_payload({.size = 100}, {}));
  EXPECT_FALSE(open_payload({1, filled(1, 0)}, file(os::seal_contents)));
}

TEST(CancelList, ShowsTheLatestPostingsToTheOtherSide) {
  const os::Fd file = CancelList::make_file();
  CancelList parent(file.get());
  const CancelList worker(file.get());
  EXPECT_FALSE(worker.cancelled(1));
  for (RequestId id = 1; id <= CancelList::capacity + 1; ++id) parent.cancel(id);
  EXPECT_FALSE(worker.cancelled(1));
  EXPECT_TRUE(worker.cancelled(2));
  EXPECT_TRUE(worker.cancelled(CancelList::capacity + 1));
#ifndef _WIN32  // A section cannot change its size.
  EXPECT_NE(::ftruncate(file.get(), 0), 0);
#endif
}

}  // namespace
}  // namespace spool::protocol
