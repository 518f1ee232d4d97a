#include "worker/parts/page_view.hpp"

#include <algorithm>

#include "worker/draw/appearances/entries.hpp"
#include "worker/draw/page_matrix.hpp"
#include "worker/file/failure.hpp"
#include "worker/text/transform.hpp"

namespace spool::worker {

PageView::PageView(const LoadedPage& its_page, const TextOptions& its_options)
    : page(its_page),
      options(its_options),
      to_shown(matrix_to_shown_points(page, options.quarter_turns)),
      part(taken_part(page.size(), options)) {}

std::vector<objects::Object> PageView::annotations() {
  const int count = pdfium::FPDFPage_GetAnnotCount(page.handle());
  if (count <= 0) return {};
  std::vector<objects::Object> list =
      objects::as_list(objects::entry(page.owner().parser().page(page.index()), "/Annots"));
  for (int at = 0; at < count && !has_lost_annotations_; ++at) {
    if (at < std::ssize(list) && list[static_cast<std::size_t>(at)].isDictionary()) continue;
    const pdfium::Owned<pdfium::Annotation> own(pdfium::FPDFPage_GetAnnot(page.handle(), at));
    has_lost_annotations_ = own != nullptr;
  }
  return list;
}

bool PageView::hides(int annotation) const {
  const pdfium::Owned<pdfium::Annotation> own(pdfium::FPDFPage_GetAnnot(page.handle(), annotation));
  return (pdfium::FPDFAnnot_GetFlags(own.get()) &
          (pdfium::annotation_flag_hidden | pdfium::annotation_flag_no_view)) != 0;
}

std::optional<pdf::Bounds> PageView::box_of(const objects::Object& annotation) const {
  const layout::Box box = transformed(to_shown, rectangle_of(objects::entry(annotation, "/Rect")));
  const auto x = [&](float at) { return std::max(part.left, std::min(part.right, at)); };
  const auto y = [&](float at) { return std::max(part.top, std::min(part.bottom, at)); };
  const layout::Box cut{x(box.left), y(box.top), x(box.right), y(box.bottom)};
  // A line may have no width.
  const bool is_inside = (cut.width() > 0 || (box.width() == 0 && cut.left == box.left)) &&
                         (cut.height() > 0 || (box.height() == 0 && cut.top == box.top));
  if (options.bounds && (part.empty() || !is_inside)) return std::nullopt;
  return bounds_of(cut);
}

void PageView::count(std::size_t bytes) {
  constexpr std::size_t most_bytes = std::size_t{64} << 20U;
  if ((bytes_ += bytes) > most_bytes) {
    throw Failure(protocol::Code::too_large, "the page's fields and annotations take over 64 MiB");
  }
}

pdfium::Rect rectangle_of(const objects::Object& array) {
  const std::vector<double> numbers = appearances::numbers_of(array);
  if (numbers.size() != 4) return {};
  const auto edge = [&](std::size_t at) {
    constexpr double farthest = 1e12;  // In units of the page. Any scale leaves it finite.
    return static_cast<float>(std::clamp(numbers[at], -farthest, farthest));
  };
  return {.left = std::min(edge(0), edge(2)),
          .top = std::max(edge(1), edge(3)),
          .right = std::max(edge(0), edge(2)),
          .bottom = std::min(edge(1), edge(3))};
}

}  // namespace spool::worker
