#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/input.hpp"
#include "pdf/batch/name_template.hpp"
#include "pdf/batch/resume_record.hpp"

namespace spool::pdf::batch {

/// What a batch makes of each page.
enum class Product { images, text };

/// An input on its way through a batch.
struct Job {
  Input input{};

  // Set by the destination, before the input is opened.
  NamePattern names{};
  /// Jobs of one family go on in input order, however their opens finish.
  std::uint64_t family = 0;
  /// None for a pipe, which is therefore never skipped.
  std::optional<std::uint64_t> fingerprint{};

  // Set once it is open. If it fails to, `input.error` is.
  Document document{};
  std::optional<int> page_count{};
  /// This shard's pages, ascending.
  std::vector<int> pages{};
  /// One for each of `pages`, if they share a file that an earlier run has finished.
  std::vector<ResumeRecord> finished_before{};

  /// How many of `pages` have been started or skipped, and how many of those are with the renderer.
  std::size_t started = 0;
  int running = 0;

  PageReport report_of(std::optional<int> page, PageStatus status) const {
    return {.file = input.path, .page = page, .page_count = page_count, .status = status};
  }
};

}  // namespace spool::pdf::batch
