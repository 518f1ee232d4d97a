#pragma once

#include <initializer_list>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "worker/pdfium/calls.hpp"

namespace spool::worker::appearances {

/// An appearance stream in the making.
struct Appearance {
  void add(std::initializer_list<double> operands, std::string_view name) {
    add(std::span(operands), name);
  }

  void add(std::span<const double> operands, std::string_view name) {
    for (const double operand : operands) {
      content += std::to_string(operand);
      content.resize(content.find_last_not_of('0') + 1);
      if (content.back() == '.') content.pop_back();
      content += ' ';
    }
    content.append(name).append("\n");
  }

  /// Each is false for a transparent colour, which has no components.
  bool fill_with(std::span<const double> colour) { return set(colour, "g", "rg", "k"); }
  bool stroke_with(std::span<const double> colour) { return set(colour, "G", "RG", "K"); }

  pdfium::Rect box{};  ///< On the page. It clips the content.
  std::string content{};
  bool complete = true;           ///< Whether it shows all that the annotation asks for.
  char32_t wrong_letter = 0;      ///< One that no font has, or that spool cannot shape.
  bool overflows = false;         ///< Whether the box cuts some of the text off.
  bool shrunk = false;            ///< Whether it would have, at the stated size.
  std::set<std::size_t> fonts{};  ///< Those of a FontSet that it uses.

 private:
  bool set(std::span<const double> colour, const char* gray, const char* rgb, const char* cmyk) {
    if (colour.size() != 1 && colour.size() != 3 && colour.size() != 4) return false;
    add(colour, colour.size() == 1 ? gray : colour.size() == 3 ? rgb : cmyk);
    return true;
  }
};

}  // namespace spool::worker::appearances
