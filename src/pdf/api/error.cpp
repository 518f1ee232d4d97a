#include <spool/pdf/error.hpp>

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
  }
  return "unknown";
}

}  // namespace spool::pdf
