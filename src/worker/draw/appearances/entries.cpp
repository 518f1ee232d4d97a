#include "worker/draw/appearances/entries.hpp"

#include <algorithm>

#include <qpdf/QUtil.hh>

#include "worker/layout/unicode.hpp"
#include "worker/objects/streams.hpp"

namespace spool::worker::appearances {

using objects::entry;

double number_or(objects::Object value, double otherwise) {
  return value.isNumber() ? value.getNumericValue() : otherwise;
}

std::vector<double> numbers_of(objects::Object array) {
  if (!array.isArray()) return {};
  std::vector<double> numbers;
  for (objects::Object& item : array.getArrayAsVector()) {
    if (!item.isNumber()) return {};
    numbers.push_back(item.getNumericValue());
  }
  return numbers;
}

std::u32string letters_of(objects::Object string) {
  constexpr std::size_t longest = std::size_t{1} << 20U;  // In bytes.
  if (string.isStream())
    string = objects::Object::newString(objects::data_of(string, longest).value_or(""));
  if (!string.isString()) return {};
  const std::string bytes = QUtil::utf8_to_utf16(string.getUTF8Value());
  std::u32string units;
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {  // After the byte order mark.
    units += static_cast<char32_t>(char32_t{static_cast<unsigned char>(bytes[at])} << 8U |
                                   char32_t{static_cast<unsigned char>(bytes[at + 1])});
  }
  return layout::composed(layout::whole_characters(units));
}

double set_border_style(Appearance& out, const objects::Object& annotation) {
  double width = 1;
  std::vector<double> dashes;
  objects::Object border = entry(annotation, "/Border");
  if (objects::Object style = entry(annotation, "/BS"); style.isDictionary()) {
    width = number_or(entry(style, "/W"), 1);
    if (name_of(entry(style, "/S")) == "/D") {
      dashes = numbers_of(entry(style, "/D"));
      if (dashes.empty()) dashes = {3};
    }
  } else if (border.isArray() && border.getArrayNItems() >= 3) {
    width = number_or(border.getArrayItem(2), 1);
    if (border.getArrayNItems() > 3) dashes = numbers_of(border.getArrayItem(3));
  }
  width = std::max(width, 0.0);
  out.add({width}, "w");
  if (std::ranges::any_of(dashes, [](double length) { return length > 0; })) {
    out.content += '[';
    out.add(dashes, "] 0 d");
  }
  return width;
}

pdfium::Rect inner_box(const Appearance& out, const objects::Object& annotation) {
  const std::vector<double> margins = numbers_of(entry(annotation, "/RD"));
  if (margins.size() != 4) return out.box;
  const auto margin = [&](std::size_t side) { return static_cast<float>(margins[side]); };
  // The standard says top before bottom, but producers and viewers go by a rectangle's order.
  const pdfium::Rect inner{.left = out.box.left + margin(0),
                           .top = out.box.top - margin(3),
                           .right = out.box.right - margin(2),
                           .bottom = out.box.bottom + margin(1)};
  return inner.left < inner.right && inner.bottom < inner.top ? inner : out.box;
}

}  // namespace spool::worker::appearances
