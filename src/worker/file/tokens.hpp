#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "worker/file/file_structure.hpp"

// The syntax of content streams, CMaps and other PostScript. qpdf's tokenizer takes longer for a
// page than PDFium takes to load it.

namespace spool::worker {

enum class ByteClass : std::uint8_t { regular, space, delimiter };

inline ByteClass class_of(char c) {
  static constexpr std::array<ByteClass, 256> classes = [] {
    std::array<ByteClass, 256> all{};
    for (const char space : white_space) all[static_cast<unsigned char>(space)] = ByteClass::space;
    for (const char mark : std::string_view("()<>[]{}/%")) {
      all[static_cast<unsigned char>(mark)] = ByteClass::delimiter;
    }
    return all;
  }();
  return classes[static_cast<unsigned char>(c)];
}

inline bool is_part_of_number(char c) {
  return (c >= '0' && c <= '9') || c == '.' || c == '-' || c == '+';
}

/// Whether no operator or number can hold this byte.
inline bool is_stray(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte < '\t' || byte > '~';
}

/// The place after the string whose "(" is at `start`, or the text's size if it has no end.
std::size_t end_of_string(std::string_view text, std::size_t start);

/// The place of the "EI" that ends an inline image's data, or the text's size.
std::size_t end_of_inline_image(std::string_view text, std::size_t start);

/// The name with its escapes undone.
std::string unescaped_name(std::string_view written);

struct Token {
  enum class Type : std::uint8_t { end, word, number, name, string, array_start, other };

  Type type = Type::end;
  std::string_view value{};  ///< Without escapes. A name keeps its slash.
};

/// Takes any bytes, and passes over white space, comments and the data of inline images.
class Tokenizer {
 public:
  /// The text must outlive this.
  explicit Tokenizer(std::string_view text) : text_(text) {}

  /// The value is good until the next call.
  Token next();

 private:
  Token delimited(std::size_t start);
  void skip(ByteClass kind);

  std::string_view text_;
  std::size_t at_ = 0;
  bool in_image_ = false;
  std::string value_;
};

void for_each_token(std::string_view text, const auto& visit) {
  Tokenizer tokenizer(text);
  for (Token token; (token = tokenizer.next()).type != Token::Type::end;) visit(token);
}

}  // namespace spool::worker
