#include "worker/draw/appearances/entries.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "worker/layout/unicode.hpp"
#include "worker/objects/text_string.hpp"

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

std::u32string letters_of(const objects::Object& string) {
  return letters_in(objects::text_of(string));
}

std::u32string letters_in(std::string_view text) {
  std::u32string letters;
  while (!text.empty()) {
    const base::Character next = base::first_character(text);
    letters += next.size == 0 ? layout::replacement_character : next.code;
    text.remove_prefix(std::max<std::size_t>(next.size, 1));
  }
  return layout::composed(letters);
}

bool has_program(const objects::Object& font) {
  return std::ranges::any_of(std::array{"/FontFile", "/FontFile2", "/FontFile3"}, [&](auto key) {
    return entry(entry(font, "/FontDescriptor"), key).isStream();
  });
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
