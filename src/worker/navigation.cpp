#include "worker/navigation.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/quote.hpp"
#include "base/text.hpp"
#include "worker/draw/page_matrix.hpp"
#include "worker/pdfium/strings.hpp"
#include "worker/text/transform.hpp"

namespace spool::worker {
namespace {

std::string read_utf8(const auto& call) {
  const std::u16string units = read_utf16(call);
  return to_utf8(std::u32string(units.begin(), units.end()));
}

// PDFium also gives the destination of an action that goes to another file, so the action decides.
std::int32_t target_page(const Document& document, pdfium::Action* action,
                         pdfium::Destination* destination) {
  if (destination == nullptr ||
      (action != nullptr && pdfium::FPDFAction_GetType(action) != pdfium::action_go_to)) {
    return -1;
  }
  const int page = pdfium::FPDFDest_GetDestPageIndex(document.handle(), destination);
  return page >= 0 && page < document.page_count() ? page : -1;
}

// A URI should be ASCII. If it is not even UTF-8, its other bytes are percent-encoded.
std::string target_uri(const Document& document, pdfium::Action* action) {
  if (action == nullptr || pdfium::FPDFAction_GetType(action) != pdfium::action_uri) return {};
  std::string bytes(pdfium::FPDFAction_GetURIPath(document.handle(), action, nullptr, 0), '\0');
  pdfium::FPDFAction_GetURIPath(document.handle(), action, bytes.data(),
                                static_cast<unsigned long>(bytes.size()));
  std::erase(bytes, '\0');
  if (base::valid_utf8(bytes)) return bytes;
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string uri;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    uri += byte < 0x80 ? std::string{c} : std::string{'%', digits[byte / 16], digits[byte % 16]};
  }
  return uri;
}

}  // namespace

protocol::Outline read_outline(const Document& document) {
  pdfium::Document* const handle = document.handle();
  protocol::Outline outline;
  std::unordered_set<pdfium::Bookmark*> seen;
  std::size_t text_size = 0;
  // The next entry to visit at each depth.
  std::vector<pdfium::Bookmark*> next{pdfium::FPDFBookmark_GetFirstChild(handle, nullptr)};
  while (!next.empty()) {
    pdfium::Bookmark* const entry = next.back();
    if (entry == nullptr || seen.contains(entry)) {
      next.pop_back();
      continue;
    }
    if (next.size() > protocol::max_outline_depth) {
      outline.truncated = true;
      next.pop_back();
      continue;
    }
    seen.insert(entry);
    std::string title = read_utf8([entry](char16_t* out, unsigned long size) {
      return pdfium::FPDFBookmark_GetTitle(entry, out, size);
    });
    text_size += title.size();
    if (seen.size() > protocol::max_outline_entries || text_size > protocol::max_navigation_text) {
      outline.truncated = true;
      break;
    }
    outline.entries.push_back({std::move(title),
                               target_page(document, pdfium::FPDFBookmark_GetAction(entry),
                                           pdfium::FPDFBookmark_GetDest(handle, entry)),
                               static_cast<std::uint8_t>(next.size() - 1)});
    next.back() = pdfium::FPDFBookmark_GetNextSibling(handle, entry);
    next.push_back(pdfium::FPDFBookmark_GetFirstChild(handle, entry));
  }
  return outline;
}

std::optional<std::string> read_label(const Document& document, const LoadedPage& page) {
  const std::string label = read_utf8([&](char16_t* out, unsigned long size) {
    return pdfium::FPDF_GetPageLabel(document.handle(), page.index(), out, size);
  });
  if (label.empty()) return std::nullopt;
  return base::shortened(label, protocol::max_label_size);
}

void read_links(const Document& document, const LoadedPage& page, const TextOptions& view,
                pdf::PageContent& content) {
  std::vector<pdf::Link>& links = content.links.emplace();
  const layout::Box part = taken_part(page.size(), view);
  const pdfium::Matrix to_shown = matrix_to_shown_points(page, view.quarter_turns);
  std::size_t text_size = 0;
  pdfium::Link* link = nullptr;
  for (int position = 0; pdfium::FPDFLink_Enumerate(page.handle(), &position, &link) != 0;) {
    pdfium::Rect rect;
    pdfium::FPDFLink_GetAnnotRect(link, &rect);
    const layout::Box box = intersection(transformed(to_shown, rect), part);
    if (box.empty()) continue;
    pdfium::Action* const action = pdfium::FPDFLink_GetAction(link);
    pdf::Link found{.box = bounds_of(box), .uri = target_uri(document, action)};
    const int target =
        target_page(document, action, pdfium::FPDFLink_GetDest(document.handle(), link));
    if (target >= 0) found.page = target;
    if (!found.page) found.kind = pdf::LinkKind::uri;
    if (!found.page && found.uri.empty()) continue;
    text_size += found.uri.size();
    content.links_truncated =
        links.size() == protocol::max_links || text_size > protocol::max_navigation_text;
    if (content.links_truncated) break;
    links.push_back(std::move(found));
  }
}

}  // namespace spool::worker
