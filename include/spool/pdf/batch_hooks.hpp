#pragma once

// What a language binding needs of a batch beyond its options. None of this is a stable interface.

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <spool/event.hpp>
#include <spool/pdf/error.hpp>
#include <spool/pdf/source.hpp>

namespace spool::pdf::detail {

/// An input that is handed to a batch while it runs.
struct SuppliedInput {
  /// A file or a folder. With `source` or `error` it is only a name.
  std::string path{};
  /// The PDF itself. Like a pipe, it is never skipped by a resume.
  std::shared_ptr<Source> source{};
  /// Why the PDF could not be fetched.
  std::optional<Error> error{};
  /// With `source`: where its outputs go below the output folder. Empty, or ending in a slash.
  std::string folder{};
};

struct BatchHooks {
  /// Gives one more input, or nothing if there is none for now. These come after `inputs`, and are
  /// taken only a few ahead of need. It must not block, and excludes `files_from`.
  std::function<std::optional<SuppliedInput>()> next_input{};
  /// Set with `next_input`. True once that has given its last input.
  std::function<bool()> inputs_ended{};
  /// An automatic event, which the supplier sets when either answer may have changed.
  std::optional<Event> wake{};
  /// Where there is no output and no stream, reports pages as they finish instead of in order.
  bool any_order = false;
};

/// The files that a batch would open for these inputs, in order, and those that it would refuse.
std::vector<SuppliedInput> find_inputs(std::vector<std::filesystem::path> inputs);

/// The pages, from 0, that BatchOptions::pages chooses of a document. Throws BatchOptionError.
std::vector<int> choose_pages(std::string_view pages, int page_count);

}  // namespace spool::pdf::detail
