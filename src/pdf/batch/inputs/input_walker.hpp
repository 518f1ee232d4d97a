#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/inputs/input.hpp"
#include "pdf/batch/inputs/line_reader.hpp"

namespace spool::pdf::batch {

/// Turns arguments, a list and folders into inputs, one at a time and in a fixed order. It lists a
/// folder only on reaching it, and opens no PDF.
class InputWalker {
 public:
  /// `options` must outlive it. Throws BatchOptionError.
  explicit InputWalker(const BatchOptions& options);

  /// Nothing at the end, nothing while the list's writer is behind, and nothing once cancelled.
  std::optional<Input> next();
  bool ended() const;
  /// Becomes readable when next() may have more. None if there is no list.
  std::optional<int> list_fd() const { return list_ ? std::optional(list_->fd()) : std::nullopt; }
  /// True if the caller hands over inputs as the batch goes. Those may be whole files in memory.
  bool is_supplied() const { return static_cast<bool>(options_.hooks.next_input); }

 private:
  struct Folder {
    std::string path;                  ///< Ends in a slash.
    std::string mirror;                ///< As Input::folder.
    std::vector<std::string> entries;  ///< Those still to come, last first; folders end in a NUL.
  };

  std::optional<std::string> next_listed();
  std::string resolve_listed(std::string listed) const;
  std::optional<Input> begin(const std::string& path);
  std::optional<Input> begin_supplied(detail::SuppliedInput supplied);
  std::optional<Input> enter(const std::string& path, std::string mirror);
  std::optional<Input> step_in_tree();
  std::optional<std::string> mirror_of(const std::filesystem::path& folder) const;

  const BatchOptions& options_;
  std::size_t next_argument_ = 0;
  std::optional<LineReader> list_;
  std::optional<std::string> first_listed_;
  std::vector<Folder> tree_;  // From the folder that was named down to the one being read.
  bool tree_had_input_ = false;
  bool standard_input_used_ = false;
};

}  // namespace spool::pdf::batch
