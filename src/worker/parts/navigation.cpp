#include "worker/parts/navigation.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/quote.hpp"
#include "worker/draw/annotations.hpp"
#include "worker/parts/targets.hpp"
#include "worker/pdfium/strings.hpp"
#include "worker/text/transform.hpp"

namespace spool::worker {
namespace {

std::string read_utf8(const auto& call) {
  const std::u16string units = read_utf16(call);
  return to_utf8(std::u32string(units.begin(), units.end()));
}

// The way to the entry in hand. The parser follows only when it is asked, which is seldom.
class OutlinePath {
 public:
  explicit OutlinePath(Document& document) : document_(document) { descend(nullptr); }

  std::size_t depth() const { return levels_.size(); }
  pdfium::Bookmark* entry() const { return levels_.back().entry; }
  void descend(pdfium::Bookmark* parent) {
    levels_.push_back({pdfium::FPDFBookmark_GetFirstChild(document_.handle(), parent)});
  }
  /// Goes on with the parent's next sibling.
  void ascend() {
    levels_.pop_back();
    if (levels_.empty()) return;
    levels_.back().entry = pdfium::FPDFBookmark_GetNextSibling(document_.handle(), entry());
    ++levels_.back().behind;
  }

  objects::Object stored() {
    objects::Object node = objects::entry(document_.parser().catalog(), "/Outlines");
    for (Level& level : levels_) {
      node = level.id ? document_.parser().object(*level.id) : objects::entry(node, "/First");
      for (int step = 0; step < level.behind; ++step) node = objects::entry(node, "/Next");
      if (node.isIndirect() || node.isNull()) level = {level.entry, node.getObjGen()};
    }
    return node;
  }

 private:
  struct Level {
    pdfium::Bookmark* entry = nullptr;
    std::optional<objects::ObjectId> id{};  // Of a sibling, which is `behind` by that many.
    int behind = 0;
  };

  Document& document_;
  std::vector<Level> levels_;
};

std::size_t text_size_of(const pdf::Link& link) { return link.uri.size() + link.target.size(); }

}  // namespace

protocol::Outline read_outline(Document& document) {
  protocol::Outline outline;
  TargetReader targets(document);
  std::unordered_set<pdfium::Bookmark*> seen;
  std::size_t text_size = 0;
  for (OutlinePath path(document); path.depth() > 0;) {
    pdfium::Bookmark* const entry = path.entry();
    const bool has_ended = entry == nullptr || seen.contains(entry);
    if (has_ended || path.depth() > protocol::max_outline_depth) {
      if (!has_ended) outline.truncated = true;
      path.ascend();
      continue;
    }
    seen.insert(entry);
    std::string title = read_utf8([entry](char16_t* out, unsigned long size) {
      return pdfium::FPDFBookmark_GetTitle(entry, out, size);
    });
    std::optional<pdf::Link> link = targets.read(
        pdfium::FPDFBookmark_GetAction(entry),
        pdfium::FPDFBookmark_GetDest(document.handle(), entry), [&] { return path.stored(); },
        std::nullopt);
    text_size += title.size() + (link ? text_size_of(*link) : 0);
    if (seen.size() > protocol::max_outline_entries || text_size > protocol::max_navigation_text) {
      outline.truncated = true;
      break;
    }
    outline.entries.push_back(
        {std::move(title), std::move(link), static_cast<std::uint8_t>(path.depth() - 1)});
    path.descend(entry);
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

void read_links(const PageView& view, pdf::PageContent& content) {
  std::vector<pdf::Link>& links = content.links.emplace();
  const LoadedPage& page = view.page;
  TargetReader targets(page.owner());
  std::size_t text_size = 0;
  pdfium::Link* link = nullptr;
  for (int next = 0; pdfium::FPDFLink_Enumerate(page.handle(), &next, &link) != 0;) {
    pdfium::Rect rect;
    pdfium::FPDFLink_GetAnnotRect(link, &rect);
    const layout::Box box = intersection(transformed(view.to_shown, rect), view.part);
    if (box.empty() || view.hides(next - 1)) continue;
    std::optional<pdf::Link> found = targets.read(
        pdfium::FPDFLink_GetAction(link), pdfium::FPDFLink_GetDest(page.document(), link),
        [&] { return stored_annotation(page, next - 1); }, page.index());
    if (!found) continue;
    found->box = bounds_of(box);
    text_size += text_size_of(*found);
    content.links_truncated =
        links.size() == protocol::max_links || text_size > protocol::max_navigation_text;
    if (content.links_truncated) break;
    links.push_back(std::move(*found));
  }
}

}  // namespace spool::worker
