#pragma once

// What "the same page of the same input with the same options" means.
//
// The values are stored in users' folders, so they must never change for a call that an earlier
// release could make. An option that is added later enters the hash only when it is used, that is,
// when it differs from its default. No version number may enter it.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <spool/pdf/option_table.hpp>

#include "pdf/batch/inputs/input.hpp"

namespace spool::pdf::batch {

/// From the file's size, its modification time, and the 64 KiB at each end, so that its cost does
/// not grow with the file. Nothing for a pipe, or a file that cannot be read.
std::optional<std::uint64_t> fingerprint_of(const Input& input);

/// From the options that bear on a page's bytes, and no others: no password goes into it.
std::uint64_t fingerprint_of(const Options& options);

/// From the numbers of the pages that share one file.
std::uint64_t fingerprint_of(std::span<const int> pages);

/// The three fingerprints. `pages` is 0 where each page has a file of its own.
struct Fingerprints {
  std::uint64_t input = 0;
  std::uint64_t options = 0;
  std::uint64_t pages = 0;
};

/// The key of a resume record. `name` is that of the page's file in the output folder.
std::uint64_t key_of(const Fingerprints& fingerprints, int page, std::string_view name);

}  // namespace spool::pdf::batch
