#include "worker/file/tokens.hpp"

#include <algorithm>
#include <charconv>

namespace spool::worker {
namespace {

// `rest` follows a backslash, and is not empty. Returns how many of its bytes the escape has.
std::size_t undo_escape(std::string_view rest, std::string& out) {
  if (rest[0] == '\r' || rest[0] == '\n') return rest.starts_with("\r\n") ? 2 : 1;
  const std::string_view digits = rest.substr(0, 3);
  unsigned code = 0;
  const char* const end =
      std::from_chars(digits.data(), digits.data() + digits.size(), code, 8).ptr;
  if (end != digits.data()) {
    out += static_cast<char>(code);
    return static_cast<std::size_t>(end - digits.data());
  }
  const std::size_t control = std::string_view("nrtbf").find(rest[0]);
  out += control == rest.npos ? rest[0] : "\n\r\t\b\f"[control];
  return 1;
}

// As in PDFium, line ends stay as they are written.
void undo_escapes(std::string_view written, std::string& out) {
  for (std::size_t at = 0; at < written.size();) {
    const char c = written[at++];
    if (c != '\\') {
      out += c;
    } else if (at < written.size()) {
      at += undo_escape(written.substr(at), out);
    }
  }
}

void undo_hex(std::string_view written, std::string& out) {
  bool high = true;
  for (const char& c : written) {
    unsigned digit = 0;
    if (std::from_chars(&c, &c + 1, digit, 16).ptr == &c) continue;
    if (high) {
      out += static_cast<char>(digit << 4U);
    } else {
      out.back() = static_cast<char>(static_cast<unsigned char>(out.back()) | digit);
    }
    high = !high;
  }
}

}  // namespace

std::size_t end_of_string(std::string_view text, std::size_t start) {
  std::size_t depth = 0;
  for (std::size_t at = start; at < text.size();) {
    const char c = text[at++];
    if (c == '\\') ++at;
    if (c == '(') ++depth;
    if (c == ')' && --depth == 0) return at;
  }
  return text.size();
}

// Only decoding tells for certain where the data ends. Operators after "EI" are a good sign.
std::size_t end_of_inline_image(std::string_view text, std::size_t start) {
  constexpr std::size_t sample = 10;  // In bytes. The next image's data cannot start as soon.
  for (std::size_t at = start; (at = text.find("EI", at)) != text.npos; ++at) {
    std::string_view after = text.substr(at + 2, sample);
    if (after.empty()) return at;
    if (class_of(after[0]) == ByteClass::space && std::ranges::none_of(after, is_stray)) return at;
  }
  return text.size();
}

std::string unescaped_name(std::string_view written) {
  std::string name;
  for (std::size_t at = 0; at < written.size(); ++at) {
    auto byte = static_cast<unsigned char>(written[at]);
    if (unsigned char escaped = 0; byte == '#' && at + 2 < written.size()) {
      const char* const digits = &written[at + 1];
      if (std::from_chars(digits, digits + 2, escaped, 16).ptr == digits + 2) {
        byte = escaped;
        at += 2;
      }
    }
    name += static_cast<char>(byte);
  }
  return name;
}

void Tokenizer::skip(ByteClass kind) {
  std::size_t at = at_;
  while (at < text_.size() && class_of(text_[at]) == kind) ++at;
  at_ = at;
}

Token Tokenizer::next() {
  for (skip(ByteClass::space); at_ < text_.size() && text_[at_] == '%'; skip(ByteClass::space)) {
    at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
  }
  if (at_ == text_.size()) return {};
  const std::size_t start = at_;
  if (class_of(text_[at_++]) == ByteClass::delimiter) return delimited(start);
  skip(ByteClass::regular);
  const std::string_view word = text_.substr(start, at_ - start);
  if (std::ranges::all_of(word, [](char c) { return is_part_of_number(c); })) {
    return {Token::Type::number, word};
  }
  if (word == "BI") in_image_ = true;
  if (in_image_ && word == "ID") {
    in_image_ = false;
    at_ = end_of_inline_image(text_, at_);
  }
  const bool operand = word == "true" || word == "false" || word == "null";
  return {operand ? Token::Type::other : Token::Type::word, word};
}

Token Tokenizer::delimited(std::size_t start) {
  const char first = text_[start];
  value_.clear();
  if (first == '/') {
    skip(ByteClass::regular);
    value_ = unescaped_name(text_.substr(start, at_ - start));
    return {Token::Type::name, value_};
  }
  if (first == '(') {
    at_ = end_of_string(text_, start);
    std::string_view written = text_.substr(start + 1, at_ - start - 1);
    if (written.ends_with(')')) written.remove_suffix(1);
    undo_escapes(written, value_);
    return {Token::Type::string, value_};
  }
  if ((first == '<' || first == '>') && text_.substr(at_).starts_with(first)) {
    ++at_;
  } else if (first == '<') {
    at_ = std::min(text_.find('>', start), text_.size() - 1) + 1;
    undo_hex(text_.substr(start, at_ - start), value_);
    return {Token::Type::string, value_};
  }
  return {first == '[' ? Token::Type::array_start : Token::Type::other,
          text_.substr(start, at_ - start)};
}

}  // namespace spool::worker
