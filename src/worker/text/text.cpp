#include "worker/text/text.hpp"

#include "worker/pdfium/failure.hpp"
#include "worker/pdfium/strings.hpp"

namespace spool::worker {
namespace {

// PDFium turns a hyphen at the end of a line into U+0002, and starts no new line after it.
bool is_printable(char32_t c) {
  return c == U'\n' || c == U'\t' ||
         (c >= 0x20 && (c < 0x7F || c >= 0xA0) && c != 0xFFFE && c != 0xFFFF);
}

}  // namespace

std::string extract_text(const LoadedPage& page) {
  const pdfium::Owned<pdfium::TextPage> text(pdfium::FPDFText_LoadPage(page.handle()));
  if (!text) throw Failure(protocol::Code::damaged, "the page's text is damaged");
  // One at a time, because FPDFText_GetText drops what lies beyond U+FFFF.
  std::u32string characters;
  const int count = pdfium::FPDFText_CountChars(text.get());
  for (int index = 0; index < count; ++index) {
    const char32_t c = pdfium::FPDFText_GetUnicode(text.get(), index);
    if (is_printable(c)) characters += c;
  }
  return to_utf8(characters);
}

}  // namespace spool::worker
