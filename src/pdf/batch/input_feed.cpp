#include "pdf/batch/input_feed.hpp"

#include <filesystem>
#include <utility>

#include "os/atomic_file.hpp"

namespace spool::pdf::batch {
namespace {

std::optional<std::uint64_t> size_for_dealing(const Input& input) {
  if (input.error) return 0;
  if (input.is_standard_input()) return std::nullopt;
  if (const auto stamp = os::size_and_time(input.path)) return stamp->size;
  std::error_code ignored;
  if (std::filesystem::exists(input.path, ignored)) return std::nullopt;
  return 0;
}

}  // namespace

InputFeed::InputFeed(InputWalker walker, std::optional<ShardDealer> dealer, Family family)
    : walker_(std::move(walker)), dealer_(dealer), family_(std::move(family)) {}

std::optional<Input> InputFeed::next() {
  starved_ = false;
  while (ready_.empty()) {
    if (all_found()) return std::nullopt;
    starved_ = !advance();
    if (starved_) return std::nullopt;
  }
  Input input = std::move(ready_.front());
  ready_.pop_front();
  return input;
}

std::optional<int> InputFeed::awaited_fd() const {
  return starved_ ? walker_.list_fd() : std::nullopt;
}

void InputFeed::look_ahead() {
  constexpr int at_a_time = 64;
  constexpr std::size_t most = 1'000'000;
  if (starved_)
    return;  // Names that came since would lie here unseen while the run waits for them.
  for (int i = 0; i < at_a_time && ready_.size() < most && !all_found(); ++i) {
    if (!advance()) return;
  }
}

/// False if it has to wait for the list's writer.
bool InputFeed::advance() {
  std::optional<Input> input = walker_.next();
  if (!input && !walker_.ended()) return false;
  if (!dealer_) {
    if (input) ready_.push_back(std::move(*input));
    return true;
  }
  if (input) hand_.push_back(std::move(*input));
  if (hand_.size() == dealer_->hand_size() || walker_.ended()) deal_hand();
  return true;
}

void InputFeed::deal_hand() {
  std::vector<std::optional<std::uint64_t>> sizes;
  sizes.reserve(hand_.size());
  for (const Input& input : hand_) sizes.push_back(size_for_dealing(input));
  const std::vector<Share> shares = dealer_->deal(sizes);

  for (std::size_t i = 0; i < hand_.size(); ++i) {
    Input& input = hand_[i];
    input.share = shares[i];
    if (family_ && !input.error) {
      if (input.share.ours) {
        bring_forward_rivals(family_(input));
      } else {
        std::string packed = input.path + '\0' + input.folder;
        packed.shrink_to_fit();
        others_by_family_.emplace(family_(input), std::move(packed));
      }
    }
    if (input.share.ours) ready_.push_back(std::move(input));
  }
  hand_.clear();
}

void InputFeed::bring_forward_rivals(std::uint64_t family) {
  const auto [first, end] = others_by_family_.equal_range(family);
  for (auto rival = first; rival != end; ++rival) {
    const std::size_t split = rival->second.find('\0');
    ready_.push_back({.path = rival->second.substr(0, split),
                      .folder = rival->second.substr(split + 1),
                      .share = {.ours = false}});
  }
  others_by_family_.erase(first, end);
}

}  // namespace spool::pdf::batch
