#include "worker/file/resource_names.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

#include "image/damage/codecs.hpp"
#include "worker/file/tokens.hpp"

namespace spool::worker {
namespace {

// In bytes that no operator or number can hold. A few come from sloppy writers, and do no harm.
constexpr std::size_t most_stray_bytes = 16;
// In zero bytes. No text in a string has as many in a row.
constexpr std::size_t shortest_hole_in_string = 256;

std::optional<ResourceName::Kind> kind_used_by(std::string_view word) {
  if (word == "Do") return ResourceName::Kind::xobject;
  if (word == "gs") return ResourceName::Kind::state;
  if (word == "cs" || word == "CS") return ResourceName::Kind::colour_space;
  if (word == "scn" || word == "SCN") return ResourceName::Kind::pattern;
  if (word == "sh") return ResourceName::Kind::shading;
  return std::nullopt;
}

class Skimmer {
 public:
  Skimmer(std::string_view content, bool seek_noise)
      : text_(content.substr(0, content.find_last_not_of(white_space) + 1)),
        seek_noise_(seek_noise) {}

  ContentSurvey run() {
    while (at_ < text_.size()) {
      const std::size_t start = at_;
      at_ = std::min(at_ + std::strcspn(&text_[at_], "/(%"), text_.size());
      if (seek_noise_) {
        strays_ += static_cast<std::size_t>(
            std::ranges::count_if(text_.substr(start, at_ - start), is_stray));
      }
      if (at_ == text_.size()) break;
      switch (text_[at_]) {
        case '/': read_name(); break;
        case '(': skip_string(); break;
        case '%': at_ = text_.find_first_of("\r\n", at_); break;
        default: ++at_, strays_ += seek_noise_ ? 1U : 0U;
      }
    }
    if (strays_ > most_stray_bytes) survey_.has_noise = true;
    return std::move(survey_);
  }

 private:
  void skip(ByteClass kind, std::size_t& at) const {
    while (at < text_.size() && class_of(text_[at]) == kind) ++at;
  }

  std::string_view next_word(std::size_t& at) const {
    skip(ByteClass::space, at);
    const std::size_t start = at;
    skip(ByteClass::regular, at);
    return text_.substr(start, at - start);
  }

  void skip_string() {
    const std::size_t start = at_;
    at_ = end_of_string(text_, start);
    if (!seek_noise_ || at_ - start < shortest_hole_in_string) return;
    const std::string_view string = text_.substr(start, at_ - start);
    if (at_ >= text_.size() ||
        image::has_hole({reinterpret_cast<const std::uint8_t*>(string.data()), string.size()},
                        shortest_hole_in_string)) {
      survey_.has_noise = true;
    }
  }

  bool follows_start_of_image() const {
    std::size_t end = at_;
    while (end > 0 && class_of(text_[end - 1]) == ByteClass::space) --end;
    return text_.substr(0, end).ends_with("BI") &&
           (end == 2 || (class_of(text_[end - 3]) != ByteClass::regular && text_[end - 3] != '/'));
  }

  void skip_image() {
    seek_noise_ = false;
    at_ = end_of_inline_image(text_, text_.find("ID", at_));
  }

  void read_name() {
    if (follows_start_of_image()) return skip_image();
    const std::size_t start = at_++;
    skip(ByteClass::regular, at_);
    const std::string_view name = text_.substr(start, at_ - start);
    std::size_t ahead = at_;
    if (const auto kind = kind_used_by(next_word(ahead))) {
      survey_.names.insert({*kind, name});
    } else if (next_word(ahead) == "Tf") {
      survey_.names.insert({ResourceName::Kind::font, name});
    }
  }

  std::string_view text_;
  bool seek_noise_;
  std::size_t at_ = 0;
  std::size_t strays_ = 0;
  ContentSurvey survey_;
};

}  // namespace

std::string ResourceName::key() const { return unescaped_name(written); }

ContentSurvey survey_content(std::string_view content, bool seek_noise) {
  return Skimmer(content, seek_noise).run();
}

std::set<std::string> fonts_that_show(std::string_view content) {
  std::set<std::string> shown;
  std::set<std::string> selected{std::string()};
  std::vector<const std::string*> fonts{&*selected.begin()};  // One for each saved state.
  std::string name;
  for_each_token(content, [&](const Token& token) {
    const std::string_view word = token.value;
    if (token.type == Token::Type::name) name = word;
    if (token.type != Token::Type::word) return;
    if (word == "Tf") fonts.back() = &*selected.insert(name).first;
    if (word == "q") fonts.push_back(fonts.back());
    if (word == "Q" && fonts.size() > 1) fonts.pop_back();
    if (word == "Tj" || word == "TJ" || word == "'" || word == "\"" || word == "Do") {
      shown.insert(*fonts.back());
    }
  });
  return shown;
}

}  // namespace spool::worker
