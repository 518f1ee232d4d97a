#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "worker/draw/appearances/appearance.hpp"
#include "worker/objects/parser.hpp"

// The values that annotations of all kinds have.

namespace spool::worker::appearances {

using objects::name_of;

double number_or(objects::Object value, double otherwise);

/// Empty unless it is an array of numbers.
std::vector<double> numbers_of(objects::Object array);

/// What objects::text_of() gives, or any UTF-8, with accents joined to their letters.
std::u32string letters_of(const objects::Object& string);
std::u32string letters_in(std::string_view text);

/// Whether the font's descriptor embeds its glyphs.
bool has_program(const objects::Object& font);

/// Sets the line's width and dashes from /BS or /Border, and returns the width.
double set_border_style(Appearance& out, const objects::Object& annotation);

/// The annotation's box, less the margins in /RD.
pdfium::Rect inner_box(const Appearance& out, const objects::Object& annotation);

}  // namespace spool::worker::appearances
