#include "support/pdf_builder.hpp"

#include <utility>

namespace spool::test {
namespace {

std::string resource_entry(const std::string& more, const std::string& fonts = {}) {
  return "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>" + fonts +
         ">>/ExtGState<</Half<</ca 0.5>>>>" + more + ">>";
}

}  // namespace

std::string PdfBuilder::add_object(std::string body) {
  objects_.push_back(std::move(body));
  return std::to_string(objects_.size() + 2) + " 0 R";
}

std::string PdfBuilder::add_stream(std::string_view data, const std::string& keys) {
  return add_object("<<" + keys + "/Length " + std::to_string(data.size()) + ">>\nstream\n" +
                    std::string(data) + "\nendstream");
}

std::string PdfBuilder::add_form(std::string_view content, const std::string& resources) {
  return add_stream(content,
                    "/Type/XObject/Subtype/Form/BBox[0 0 612 792]" + resource_entry(resources));
}

std::string PdfBuilder::add_page(const PageSpec& page) {
  const std::string content = add_stream(page.content);
  return pages_.emplace_back(
      add_object("<</Type/Page/Parent 2 0 R/MediaBox[0 0 " + std::to_string(page.width) + " " +
                 std::to_string(page.height) + "]/Contents " + content +
                 resource_entry(page.resources, page.fonts) + page.keys + ">>"));
}

void PdfBuilder::set_info(const std::string& keys) {
  trailer_ = "/Info " + add_object("<<" + keys + ">>");
}

std::string PdfBuilder::bytes() const {
  std::string file = "%PDF-1.7\n%\xE2\xE3\xCF\xD3\n";
  std::string table = "0000000000 65535 f \n";
  int count = 1;
  const auto write = [&](const std::string& body) {
    const std::string offset = std::to_string(file.size());
    table.append(10 - offset.size(), '0').append(offset).append(" 00000 n \n");
    file.append(std::to_string(count++)).append(" 0 obj\n").append(body).append("\nendobj\n");
  };

  std::string kids;
  for (const std::string& page : pages_) kids.append(page).append(" ");
  write("<</Type/Catalog/Pages 2 0 R" + catalog_ + ">>");
  write("<</Type/Pages/Count " + std::to_string(pages_.size()) + "/Kids[" + kids + "]>>");
  for (const std::string& body : objects_) write(body);

  const std::string size = std::to_string(count);
  return file + "xref\n0 " + size + "\n" + table + "trailer\n<</Root 1 0 R/Size " + size +
         trailer_ + ">>\nstartxref\n" + std::to_string(file.size()) + "\n%%EOF\n";
}

std::string make_pdf(const std::vector<PageSpec>& pages) {
  PdfBuilder pdf;
  for (const PageSpec& page : pages) pdf.add_page(page);
  return pdf.bytes();
}

std::string show_text(std::string_view text, int x, int y) {
  std::string operators = "BT /F 24 Tf " + std::to_string(x) + " " + std::to_string(y) + " Td (";
  for (const char c : text) {
    if (c == '(' || c == ')' || c == '\\') operators += '\\';
    operators += c;
  }
  return operators + ") Tj ET\n";
}

}  // namespace spool::test
