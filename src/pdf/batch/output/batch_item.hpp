#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <spool/pdf/batch.hpp>

#include "os/file.hpp"
#include "pdf/batch/inputs/input.hpp"
#include "pdf/batch/naming/name_template.hpp"

namespace spool::pdf::batch {

/// An input on its way through a batch.
struct BatchItem {
  Input input{};

  // Set before the input is opened.
  /// None unless the input is a regular file.
  std::optional<os::SizeAndTime> stamp{};
  NamePattern names{};
  /// Items with equal keys are admitted in input order, whichever of them opens first.
  std::uint64_t clash_key = 0;
  /// None for a pipe, which is therefore never skipped.
  std::optional<std::uint64_t> fingerprint{};

  // Set once it is open. If it fails to open, `input.error` is set instead.
  Document document{};
  std::optional<int> page_count{};
  /// This shard's pages, ascending.
  std::vector<int> pages{};

  /// How many of `pages` have been started or skipped, and how many of those are with the renderer.
  std::size_t started = 0;
  int running = 0;

  /// The name, in the output folder, of the file that holds this page.
  std::string name_of(int page) const { return names.name(page, *page_count); }

  PageReport report_of(std::optional<int> page, PageStatus status) const {
    return {.file = input.name, .page = page, .page_count = page_count, .status = status};
  }
};

}  // namespace spool::pdf::batch
