#include "worker/layout/text/markdown.hpp"

#include <algorithm>
#include <string>

namespace spool::worker::layout {

Text write_markdown(std::span<const Block> blocks, Hyphenation& hyphenation) {
  const auto one_line = [&](std::span<const Line> lines) {
    TextWriter writer(hyphenation);
    writer.write_block(lines);
    std::string text = std::move(writer).take().text;
    std::ranges::replace(text, '\n', ' ');
    return text;
  };
  Text out;
  for (const Block& block : blocks) {
    if (block.kind == BlockKind::heading) {
      out.text.append(static_cast<std::size_t>(std::max(block.level, 1)), '#').append(" ");
    }
    if (block.kind != BlockKind::table) {
      out.text.append(one_line(block.lines)).append("\n\n");
      continue;
    }
    out.text += "<table><tr>";
    int row = 0;
    for (const Cell& cell : block.cells) {
      for (; row < cell.row; ++row) out.text += "</tr>\n<tr>";
      out.text.append("<td rowspan=\"").append(std::to_string(cell.row_span));
      out.text.append("\" colspan=\"").append(std::to_string(cell.column_span)).append("\">");
      out.text.append(one_line(cell.lines)).append("</td>");
    }
    out.text += "</tr></table>\n\n";
  }
  return out;
}

}  // namespace spool::worker::layout
