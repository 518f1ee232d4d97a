#include "pdf/batch/inputs/input_feed.hpp"

#include <utility>

#include "base/assert.hpp"
#include "os/file.hpp"
#include "os/input_file.hpp"

namespace spool::pdf::batch {
namespace {

std::optional<std::uint64_t> size_for_planning(const Input& input) {
  if (input.error) return 0;
  if (input.is_standard_input() || input.source) return std::nullopt;
  if (const auto stamp = os::size_and_time(input.path())) return stamp->size;
  if (os::stamp_at(input.path())) return std::nullopt;
  return 0;
}

}  // namespace

InputFeed::InputFeed(InputWalker walker, std::optional<ShardPlanner> planner, ClashKey clash_key)
    : walker_(std::move(walker)), planner_(planner), clash_key_(std::move(clash_key)) {}

std::optional<Input> InputFeed::next() {
  waits_for_list_ = false;
  while (ready_.empty()) {
    if (all_found()) return std::nullopt;
    waits_for_list_ = !advance();
    if (waits_for_list_) return std::nullopt;
  }
  Input input = std::move(ready_.front());
  ready_.pop_front();
  ready_bytes_ -= input.name.size();
  return input;
}

std::optional<int> InputFeed::awaited_fd() const {
  return waits_for_list_ ? walker_.list_fd() : std::nullopt;
}

void InputFeed::look_ahead() {
  constexpr int at_a_time = 64;
  constexpr std::size_t most = 1'000'000;
  constexpr std::size_t most_bytes = std::size_t{128} << 20;
  // The run is about to wait on the list's descriptor. If names were read now, nothing would wake
  // it.
  if (waits_for_list_ || walker_.is_fed()) return;
  for (int i = 0; i < at_a_time && ready_.size() < most && ready_bytes_ < most_bytes; ++i) {
    if (all_found() || !advance()) return;
  }
}

void InputFeed::add_ready(Input input) {
  ready_bytes_ += input.name.size();
  ready_.push_back(std::move(input));
}

/// False if it has to wait for the list's writer.
bool InputFeed::advance() {
  std::optional<Input> input = walker_.next();
  if (!input && !walker_.ended()) return false;
  if (!planner_) {
    if (input) add_ready(std::move(*input));
    return true;
  }
  if (input) group_.push_back(std::move(*input));
  if (group_.size() == planner_->group_size() || walker_.ended()) assign_group();
  return true;
}

InputFeed::Packed InputFeed::packed(Input input) {
  if (input.location) return std::make_unique<Input>(std::move(input));
  std::string text = input.name + '\0' + input.folder;
  text.shrink_to_fit();
  return text;
}

Input InputFeed::unpacked(Packed input) {
  const std::string* const text = std::get_if<std::string>(&input);
  if (text == nullptr) return std::move(*std::get<std::unique_ptr<Input>>(input));
  const std::size_t split = text->find('\0');
  return {
      .name = text->substr(0, split), .folder = text->substr(split + 1), .share = {.ours = false}};
}

void InputFeed::assign_group() {
  std::vector<std::optional<std::uint64_t>> sizes;
  sizes.reserve(group_.size());
  for (const Input& input : group_) sizes.push_back(size_for_planning(input));
  const std::vector<Share> shares = planner_->assign(sizes);
  SPOOL_ASSERT(shares.size() == group_.size());

  for (std::size_t i = 0; i < group_.size(); ++i) {
    Input& input = group_[i];
    input.share = shares[i];
    if (clash_key_ && !input.error) {
      if (input.share.ours) {
        queue_clash_candidates(clash_key_(input));
      } else {
        const std::uint64_t key = clash_key_(input);
        other_shards_inputs_.emplace(key, packed(std::move(input)));
        continue;
      }
    }
    if (input.share.ours) add_ready(std::move(input));
  }
  group_.clear();
}

void InputFeed::queue_clash_candidates(std::uint64_t clash_key) {
  const auto [first, end] = other_shards_inputs_.equal_range(clash_key);
  for (auto other = first; other != end; ++other) {
    add_ready(unpacked(std::move(other->second)));
  }
  other_shards_inputs_.erase(first, end);
}

}  // namespace spool::pdf::batch
