#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace spool::pdf {

namespace detail {
struct Access;
}

enum class ErrorCode {
  not_found,           ///< There is no such file.
  not_pdf,             ///< The file has no PDF header, or is empty.
  damaged,             ///< It has the header, but the document or the page will not load.
  password_required,   ///< It is locked, and no password was given.
  wrong_password,      ///< It is locked, and none of the passwords fits.
  page_out_of_range,   ///< There is no such page, or the region lies outside it.
  too_large,           ///< Over max_pixels, what the image format can hold, or a limit on size.
  timeout,             ///< Over RendererOptions::timeout.
  out_of_memory,       ///< Over RendererOptions::max_memory, or a lower limit of the system.
  crashed,             ///< Two workers in turn died on it, or answered with nonsense.
  name_clash,          ///< In a batch: an earlier input has taken the output name.
  io,                  ///< Reading or writing failed, or the file changed while it was open.
  worker_unavailable,  ///< No worker can start, so nothing can be rendered. Not the file's fault.
  invalid_value        ///< The form has no such field or option, or the field is read-only.
};

/// The code as it is spelled above. The text is static and ends in a NUL.
std::string_view to_string(ErrorCode code) noexcept;

/// Why a document or a page failed. what() reads "FILE: page N: CAUSE; REMEDY", with N from 1 and
/// without the parts that do not apply. It holds the file's name as it was given, unescaped.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, std::string cause, std::string file = {}, std::optional<int> page = {},
        std::string_view remedy = {});

  ErrorCode code() const noexcept { return code_; }
  /// The document's name, or empty.
  const std::string& file() const noexcept;
  /// The page, from 0. None where the whole document failed.
  std::optional<int> page() const noexcept { return page_; }
  /// What went wrong, without the file, the page or the name of an option, for a program that
  /// words its own messages: "rendering took longer than 30s".
  const std::string& cause() const noexcept;
  /// How long workers spent on the page or the open before it failed, over all attempts. It is zero
  /// if no worker began it.
  std::chrono::nanoseconds elapsed() const noexcept { return elapsed_; }

 private:
  friend struct detail::Access;
  struct Text;
  ErrorCode code_;
  std::optional<int> page_;
  std::chrono::nanoseconds elapsed_{};
  std::shared_ptr<const Text> text_;  // Shared, so that copying an exception cannot throw.
};

/// An option makes no sense. what() reads "OPTION: CAUSE".
class OptionError : public std::invalid_argument {
 public:
  OptionError(std::string_view option, const std::string& cause);
  /// For a fixed `rule` that names other options by their flags: "it cannot go with --max-side".
  static OptionError against(std::string_view option, std::string_view rule);

  /// Its name, such as "max_side".
  std::string_view option() const noexcept;
  /// what(), without the name.
  std::string_view cause() const noexcept;
  /// what(), with flags in place of names: "--max-side: ...".
  const std::string& in_flags() const noexcept { return *in_flags_; }

 private:
  OptionError(std::string_view option, const std::string& cause, std::string_view with_flags);

  std::size_t option_size_;
  std::shared_ptr<const std::string> in_flags_;
};

}  // namespace spool::pdf
