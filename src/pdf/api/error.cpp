#include <spool/pdf/error.hpp>

#include <algorithm>
#include <utility>

namespace spool::pdf {
namespace {

std::string whole_message(const std::string& cause, const std::string& file,
                          std::optional<int> page, std::string_view remedy) {
  std::string message;
  if (!file.empty()) message += file + ": ";
  if (page) message += "page " + std::to_string(*page + 1LL) + ": ";
  message += cause;
  if (!remedy.empty()) message.append("; ").append(remedy);
  return message;
}

constexpr std::string_view after_option = ": ";

std::string flag_for(std::string_view option) {
  std::string flag = "--" + std::string(option);
  std::replace(flag.begin(), flag.end(), '_', '-');
  return flag;
}

/// Makes "max_side" of "--max-side".
std::string with_names_for_flags(std::string text) {
  for (std::size_t at = 0; (at = text.find("--", at)) != std::string::npos;) {
    for (text.erase(at, 2); at < text.size() && text[at] != ' '; ++at) {
      if (text[at] == '-') text[at] = '_';
    }
  }
  return text;
}

}  // namespace

struct Error::Text {
  std::string cause;
  std::string file;
};

Error::Error(ErrorCode code, std::string cause, std::string file, std::optional<int> page,
             std::string_view remedy)
    : std::runtime_error(whole_message(cause, file, page, remedy)),
      code_(code),
      page_(page),
      text_(std::make_shared<const Text>(Text{std::move(cause), std::move(file)})) {}

const std::string& Error::file() const noexcept { return text_->file; }

const std::string& Error::cause() const noexcept { return text_->cause; }

OptionError::OptionError(std::string_view option, const std::string& cause)
    : OptionError(option, cause, cause) {}

OptionError::OptionError(std::string_view option, const std::string& cause,
                         std::string_view with_flags)
    : std::invalid_argument(std::string(option).append(after_option) + cause),
      option_size_(option.size()),
      in_flags_(std::make_shared<const std::string>(
          flag_for(option).append(after_option).append(with_flags))) {}

OptionError OptionError::against(std::string_view option, std::string_view rule) {
  return {option, with_names_for_flags(std::string(rule)), rule};
}

std::string_view OptionError::option() const noexcept { return {what(), option_size_}; }

std::string_view OptionError::cause() const noexcept {
  return what() + option_size_ + after_option.size();
}

std::string_view to_string(ErrorCode code) noexcept {
  switch (code) {
    case ErrorCode::not_found: return "not_found";
    case ErrorCode::not_pdf: return "not_pdf";
    case ErrorCode::damaged: return "damaged";
    case ErrorCode::password_required: return "password_required";
    case ErrorCode::wrong_password: return "wrong_password";
    case ErrorCode::page_out_of_range: return "page_out_of_range";
    case ErrorCode::too_large: return "too_large";
    case ErrorCode::timeout: return "timeout";
    case ErrorCode::out_of_memory: return "out_of_memory";
    case ErrorCode::crashed: return "crashed";
    case ErrorCode::name_clash: return "name_clash";
    case ErrorCode::io: return "io";
    case ErrorCode::worker_unavailable: return "worker_unavailable";
    case ErrorCode::invalid_value: return "invalid_value";
  }
  return "unknown";
}

}  // namespace spool::pdf
