#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/input.hpp"
#include "pdf/batch/input_walker.hpp"
#include "pdf/batch/shard_dealer.hpp"

namespace spool::pdf::batch {

/// The inputs that this shard has to open, in order. They are its own, and ahead of each, those of
/// other shards that may have taken its names: so every shard settles a clash the same way.
class InputFeed {
 public:
  /// Equal for inputs whose output names might meet.
  using Family = std::function<std::uint64_t(const Input&)>;

  /// With no dealer, every input is ours. `family` is empty if the inputs do not name the outputs.
  explicit InputFeed(InputWalker walker, std::optional<ShardDealer> dealer = {},
                     Family family = {});

  /// Nothing at the end, nothing while the list's writer is behind, and nothing once cancelled.
  std::optional<Input> next();
  bool ended() const { return ready_.empty() && all_found(); }
  /// Set if the last next() gave nothing for want of names. It becomes readable with more.
  std::optional<int> awaited_fd() const;

  /// Finds a few more inputs ahead of need, so that they can be counted.
  void look_ahead();
  std::size_t found_ahead() const { return ready_.size(); }
  bool all_found() const { return walker_.ended() && hand_.empty(); }

 private:
  bool advance();
  void deal_hand();
  void bring_forward_rivals(std::uint64_t family);

  InputWalker walker_;
  std::optional<ShardDealer> dealer_;
  Family family_;
  std::vector<Input> hand_;
  std::deque<Input> ready_;
  // Each is a path, a NUL and a folder: there may be millions, and a whole Input is much larger.
  std::multimap<std::uint64_t, std::string> others_by_family_;
  bool starved_ = false;
};

}  // namespace spool::pdf::batch
