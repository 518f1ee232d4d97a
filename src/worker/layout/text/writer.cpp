#include "worker/layout/text/writer.hpp"

#include <string_view>

namespace spool::worker::layout {
namespace {

std::string without_soft_hyphen(std::u32string_view word) {
  return to_utf8(word.back() == soft_hyphen ? word.substr(0, word.size() - 1) : word);
}

}  // namespace

void TextWriter::end_line(Join join, bool ends_block) {
  if (join == Join::no) {
    out_.text += ends_block ? "\n\n" : "\n";
  } else if (join == Join::without_hyphen) {
    const std::u32string_view broken = previous_->words.back().text;
    std::string& written = out_.words.back().text;
    out_.text.resize(out_.text.size() - written.size());
    written = to_utf8(broken.substr(0, broken.size() - 1));
    out_.text += written;
  }
}

void TextWriter::write_block(std::span<const Line> lines) {
  for (const Line& line : lines) {
    const bool same_block = &line != &lines.front();
    if (previous_ != nullptr) {
      end_line(hyphenation_.join_of(*previous_, line, same_block), !same_block);
    }
    for (const RowWord& word : line.words) {
      if (word.text == U"\u00AD") continue;
      if (&word != &line.words.front()) out_.text += ' ';
      out_.words.push_back({without_soft_hyphen(word.text), word.box, line_number_, block_number_});
      out_.text += out_.words.back().text;
    }
    previous_ = &line;
    ++line_number_;
  }
  ++block_number_;
}

}  // namespace spool::worker::layout
