#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/inputs/input.hpp"
#include "pdf/batch/inputs/input_walker.hpp"
#include "pdf/batch/inputs/shard_planner.hpp"

namespace spool::pdf::batch {

/// Gives the inputs that this shard has to open, in order. Before each of its own it gives any
/// earlier inputs of other shards whose output names might be the same. So every shard sees a name
/// clash, and decides it in the same way.
class InputFeed {
 public:
  /// Equal for inputs whose output names might be the same.
  using ClashKey = std::function<std::uint64_t(const Input&)>;

  /// With no planner, every input is ours. `clash_key` is empty if the inputs do not name the
  /// outputs.
  explicit InputFeed(InputWalker walker, std::optional<ShardPlanner> planner = {},
                     ClashKey clash_key = {});

  /// Nothing at the end, nothing while the list's writer is behind, and nothing once cancelled.
  std::optional<Input> next();
  bool ended() const { return ready_.empty() && all_found(); }
  /// Set if the last next() found the list empty for now. It becomes readable when more names come.
  std::optional<int> awaited_fd() const;

  /// Finds a few more inputs ahead of need, so that they can be counted.
  void look_ahead();
  std::size_t found_ahead() const { return ready_.size(); }
  bool is_fed() const { return walker_.is_fed(); }
  bool all_found() const { return walker_.ended() && group_.empty(); }

 private:
  /// A path, a NUL and a folder where that is all, as there may be millions and an Input is large.
  using Packed = std::variant<std::string, std::unique_ptr<Input>>;
  static Packed packed(Input input);
  static Input unpacked(Packed input);

  bool advance();
  void add_ready(Input input);
  void assign_group();
  void queue_clash_candidates(std::uint64_t clash_key);

  InputWalker walker_;
  std::optional<ShardPlanner> planner_;
  ClashKey clash_key_;
  std::vector<Input> group_;
  std::deque<Input> ready_;
  std::size_t ready_bytes_ = 0;                               // Of their paths.
  std::multimap<std::uint64_t, Packed> other_shards_inputs_;  // By clash key.
  bool waits_for_list_ = false;
};

}  // namespace spool::pdf::batch
