#include "worker/parts/targets.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.hpp"
#include "worker/draw/page_matrix.hpp"
#include "worker/objects/text_string.hpp"
#include "worker/parts/page_view.hpp"
#include "worker/text/transform.hpp"

namespace spool::worker {
namespace {

using objects::entry;

// A URI should be ASCII. If it is not even UTF-8, its other bytes are percent-encoded.
std::string target_uri(const Document& document, pdfium::Action* action) {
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

std::string file_opened_by(const objects::Object& action) {
  // The last is a file that is attached to this one.
  for (const objects::Object& file : {entry(action, "/F"), entry(entry(action, "/Win"), "/F"),
                                      entry(entry(action, "/T"), "/N")}) {
    for (const objects::Object& name : {file, entry(file, "/UF"), entry(file, "/F")}) {
      if (std::string text = objects::text_of(name); !text.empty()) return text;
    }
  }
  return {};
}

std::optional<int> page_named(std::string_view action, std::optional<int> from, int page_count) {
  if (action == "FirstPage") return 0;
  if (action == "LastPage") return page_count - 1;
  if (action == "NextPage" && from && *from + 1 < page_count) return *from + 1;
  if (action == "PrevPage" && from && *from > 0) return *from - 1;
  return std::nullopt;
}

// In the coordinates of the page. What is unset stays as the viewer has it.
struct Position {
  std::optional<float> x{};
  std::optional<float> y{};
  float zoom = 0;
};

Position position_in(pdfium::Destination* destination) {
  std::array<float, 4> numbers{};
  unsigned long count = 0;
  const unsigned long view = pdfium::FPDFDest_GetView(destination, &count, numbers.data());
  // This call gives 0 for null.
  const auto given = [](float number) {
    return number != 0 ? std::optional(number) : std::nullopt;
  };
  if (view == pdfium::view_fit_h || view == pdfium::view_fit_bh) return {.y = given(numbers[0])};
  if (view == pdfium::view_fit_v || view == pdfium::view_fit_bv) return {.x = given(numbers[0])};
  if (view == pdfium::view_fit_r && count == numbers.size()) {
    return {std::min(numbers[0], numbers[2]), std::max(numbers[1], numbers[3])};
  }
  if (view != pdfium::view_xyz) return {};
  Position position{given(numbers[0]), given(numbers[1]), numbers[2]};
  std::array<int, 3> has{};
  if (pdfium::FPDFDest_GetLocationInPage(destination, &has[0], &has[1], &has[2], &numbers[0],
                                         &numbers[1], &numbers[2]) != 0) {
    if (has[0] != 0) position.x = numbers[0];
    if (has[1] != 0) position.y = numbers[1];
  }
  return position;
}

// By PDFium's rules.
pdfium::Rect crop_box_of(const objects::Object& page) {
  const auto is_empty = [](const pdfium::Rect& r) {
    return r.left >= r.right || r.bottom >= r.top;
  };
  pdfium::Rect media = rectangle_of(objects::inherited_entry(page, "/MediaBox"));
  if (is_empty(media)) media = {.left = 0, .top = 792, .right = 612, .bottom = 0};
  const pdfium::Rect crop = rectangle_of(objects::inherited_entry(page, "/CropBox"));
  if (is_empty(crop)) return media;
  return {std::max(crop.left, media.left), std::min(crop.top, media.top),
          std::min(crop.right, media.right), std::max(crop.bottom, media.bottom)};
}

}  // namespace

std::optional<pdf::Link> TargetReader::read(pdfium::Action* action,
                                            pdfium::Destination* destination,
                                            const std::function<objects::Object()>& stored,
                                            std::optional<int> from) {
  // PDFium also gives the destination of an action that goes to another file, so the action
  // decides.
  const auto type = action == nullptr ? pdfium::action_go_to : pdfium::FPDFAction_GetType(action);
  if (type == pdfium::action_go_to) return read_destination(destination);
  pdf::Link link;
  if (type == pdfium::action_uri) {
    link = {.uri = target_uri(document_, action), .kind = pdf::LinkKind::uri};
  } else {
    const objects::Object own = entry(stored(), "/A");
    const std::string name = objects::name_of(entry(own, "/S"));
    if (name == "/Named") {
      link = {.kind = pdf::LinkKind::named, .target = objects::text_of(entry(own, "/N"))};
      link.page = page_named(link.target, from, document_.page_count());
    } else if (name == "/GoToR" || name == "/GoToE" || name == "/Launch") {
      link = {.kind = pdf::LinkKind::file, .target = file_opened_by(own)};
    }
  }
  if (link.uri.empty() && link.target.empty()) return std::nullopt;
  return link;
}

std::optional<pdf::Link> TargetReader::read_destination(pdfium::Destination* destination) {
  if (destination == nullptr) return std::nullopt;
  const int page = pdfium::FPDFDest_GetDestPageIndex(document_.handle(), destination);
  if (page < 0 || page >= document_.page_count()) return std::nullopt;
  pdf::Link link{.page = page};
  const auto [x, y, zoom] = position_in(destination);
  if (std::isfinite(zoom) && zoom > 0) link.zoom = zoom;
  if (!x && !y) return link;
  const std::optional<Frame>& frame = frame_of(page);
  if (!frame) return link;
  const layout::Point point = transformed(frame->to_shown, x.value_or(0), y.value_or(0));
  if (!std::isfinite(point.x + point.y)) return link;
  const bool is_on_its_side = frame->to_shown.a == 0;
  if (is_on_its_side ? y : x) link.left = std::clamp(point.x, 0.0F, frame->size.width);
  if (is_on_its_side ? x : y) link.top = std::clamp(point.y, 0.0F, frame->size.height);
  return link;
}

const std::optional<TargetReader::Frame>& TargetReader::frame_of(int page) {
  const auto [place, is_new] = frames_.try_emplace(page);
  if (!is_new) return place->second;
  const float unit = document_.user_unit(page);
  objects::Object stored = document_.parser().page(page);
  const pdfium::Rect box = crop_box_of(stored);
  if (stored.isNull() || box.left >= box.right || box.bottom >= box.top) return place->second;
  const auto turns =
      static_cast<int>(objects::integer_of(objects::inherited_entry(stored, "/Rotate")) / 90 & 3);
  const pdfium::Matrix to_shown =
      matrix_to_shown_points(box, turns) * pdfium::Matrix{unit, 0, 0, unit, 0, 0};
  const layout::Box shown = transformed(to_shown, box);
  return place->second = Frame{to_shown, {shown.width(), shown.height()}};
}

}  // namespace spool::worker
