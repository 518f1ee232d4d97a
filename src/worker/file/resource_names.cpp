#include "worker/file/resource_names.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <optional>

#include "image/damage/codecs.hpp"
#include "worker/file/file_structure.hpp"

namespace spool::worker {
namespace {

// In bytes that no operator or number can hold. A few come from sloppy writers, and do no harm.
constexpr std::size_t most_stray_bytes = 16;
// In zero bytes. No text in a string has as many in a row.
constexpr std::size_t shortest_hole_in_string = 256;

enum class ByteClass : std::uint8_t { regular, space, delimiter };

constexpr std::array<ByteClass, 256> byte_classes = [] {
  std::array<ByteClass, 256> classes{};
  for (const char c : white_space) classes[static_cast<unsigned char>(c)] = ByteClass::space;
  for (const char c : std::string_view("()<>[]{}/%")) {
    classes[static_cast<unsigned char>(c)] = ByteClass::delimiter;
  }
  return classes;
}();

ByteClass class_of(char c) { return byte_classes[static_cast<unsigned char>(c)]; }

bool is_stray(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte < '\t' || byte > '~';
}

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
    end_font(text_.size());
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
    for (std::size_t depth = 0; at_ < text_.size();) {
      const char c = text_[at_++];
      if (c == '\\') ++at_;
      if (c == '(') ++depth;
      if (c == ')' && --depth == 0) break;
    }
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

  // Only decoding tells for certain where the data ends. Operators after "EI" are a good sign.
  void skip_image() {
    constexpr std::size_t sample = 10;
    seek_noise_ = false;
    for (at_ = text_.find("ID", at_); (at_ = text_.find("EI", at_)) != text_.npos; ++at_) {
      const std::string_view after = text_.substr(at_ + 2, sample);
      if (after.empty() ||
          (class_of(after[0]) == ByteClass::space && std::ranges::none_of(after, is_stray))) {
        return;
      }
    }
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
      end_font(start);
      font_ = name;
      font_start_ = ahead;
    }
  }

  // A font is used by a string, or later on if a saved state or a form inherits it.
  void end_font(std::size_t end) {
    if (font_.empty()) return;
    const std::string_view scope = text_.substr(font_start_, end - font_start_);
    if (std::ranges::any_of(scope, [](char c) { return c == '(' || c == '<' || c == 'q'; }) ||
        scope.find("Do") != scope.npos) {
      survey_.names.insert({ResourceName::Kind::font, font_});
    }
  }

  std::string_view text_;
  bool seek_noise_;
  std::size_t at_ = 0;
  std::size_t strays_ = 0;
  std::string_view font_;
  std::size_t font_start_ = 0;
  ContentSurvey survey_;
};

}  // namespace

std::string ResourceName::key() const {
  std::string key;
  for (std::size_t at = 0; at < written.size(); ++at) {
    auto byte = static_cast<unsigned char>(written[at]);
    if (unsigned char escaped = 0; byte == '#' && at + 2 < written.size()) {
      const char* const digits = &written[at + 1];
      if (std::from_chars(digits, digits + 2, escaped, 16).ptr == digits + 2) {
        byte = escaped;
        at += 2;
      }
    }
    key += static_cast<char>(byte);
  }
  return key;
}

ContentSurvey survey_content(std::string_view content, bool seek_noise) {
  return Skimmer(content, seek_noise).run();
}

}  // namespace spool::worker
