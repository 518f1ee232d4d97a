#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "worker/pdfium/calls.hpp"

namespace spool::worker::appearances {

/// An appearance stream in the making. It has no resources, so its letters are outlines.
struct Appearance {
  void add(std::initializer_list<double> operands, std::string_view name) {
    add(std::span(operands), name);
  }

  void add(std::span<const double> operands, std::string_view name) {
    for (const double operand : operands) content.append(std::to_string(operand)).append(" ");
    content.append(name).append("\n");
  }

  /// Each is false for a transparent colour, which has no components.
  bool fill_with(std::span<const double> colour) { return set(colour, "g", "rg", "k"); }
  bool stroke_with(std::span<const double> colour) { return set(colour, "G", "RG", "K"); }

  pdfium::Rect box{};  ///< On the page. It clips the content.
  std::string content{};
  bool complete = true;  ///< Whether it shows all that the annotation asks for.

 private:
  bool set(std::span<const double> colour, const char* gray, const char* rgb, const char* cmyk) {
    if (colour.size() != 1 && colour.size() != 3 && colour.size() != 4) return false;
    add(colour, colour.size() == 1 ? gray : colour.size() == 3 ? rgb : cmyk);
    return true;
  }
};

}  // namespace spool::worker::appearances
