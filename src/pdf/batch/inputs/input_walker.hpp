#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/inputs/input.hpp"
#include "pdf/batch/inputs/input_queue.hpp"
#include "pdf/batch/inputs/line_reader.hpp"

namespace spool::pdf::batch {

/// Turns arguments, a list, added inputs and folders into inputs, one at a time and in a fixed
/// order. It lists a folder only on reaching it, and opens no PDF.
class InputWalker {
 public:
  /// What it is given must outlive it. Throws OptionError.
  explicit InputWalker(const BatchOptions& options, InputQueue<Input>* added = nullptr);

  /// Nothing at the end, nothing while the list's writer is behind, and nothing once cancelled.
  std::optional<Input> next();
  bool ended() const;
  /// Becomes readable when next() may have more. None if there is no list.
  std::optional<int> list_fd() const { return list_ ? std::optional(list_->fd()) : std::nullopt; }
  /// True while the caller may add inputs. It is then asked for each only when that is needed.
  bool is_fed() const { return added_ != nullptr && !added_->closed(); }

 private:
  struct Folder {
    Input place;  ///< Its name and location end in a slash, and its `folder` is that of its files.
    std::vector<std::string> entries;  ///< Those still to come, last first; folders end in a NUL.
  };

  std::optional<std::string> next_listed();
  std::string resolve_listed(std::string listed) const;
  std::optional<Input> begin(Input input);
  std::optional<Input> enter(const Input& place);
  std::optional<Input> step_in_tree();
  std::optional<std::string> mirror_of(const std::filesystem::path& folder) const;

  const BatchOptions& options_;
  InputQueue<Input>* added_;
  std::size_t next_argument_ = 0;
  std::optional<LineReader> list_;
  std::optional<std::string> first_listed_;
  bool has_listed_ = false;
  std::vector<Folder> tree_;  // From the folder that was named down to the one being read.
  bool tree_had_input_ = false;
  bool standard_input_used_ = false;
};

}  // namespace spool::pdf::batch
