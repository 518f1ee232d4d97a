#pragma once

// What the command says to people.

#include <chrono>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <spool/pdf/batch.hpp>

#include "cli/io/console.hpp"

namespace spool::cli {

/// "FILE: page N: CAUSE; REMEDY", where the remedy names our flag. The file's name is unescaped.
std::string message_for(const pdf::Error& error);

/// The library starts some messages with "spool: ", and Console::say would add that again.
std::string_view without_program_name(std::string_view message);

/// "FILE: page N", or only "FILE". The page counts from 0, and the name is unescaped.
std::string subject_of(std::string_view file, std::optional<int> page);

/// What `spool info` prints of a document, made printable.
std::string describe(const pdf::DocumentReport& report);

/// Prints failures and warnings as they come, and sums them up at the end.
class MessageLog {
 public:
  explicit MessageLog(Console& console) : console_(console) {}

  void failure(const pdf::Error& error);
  /// Once for each file and kind, not for each page.
  void warnings(const pdf::PageReport& report);
  /// `noun` is what the summary counts.
  void sum_up(const pdf::BatchSummary& summary, std::string_view noun);

 private:
  Console& console_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::vector<std::string> first_failures_;
  std::deque<std::pair<std::string, pdf::Warning>> recent_warnings_;
  bool told_of_old_text_ = false;
};

}  // namespace spool::cli
