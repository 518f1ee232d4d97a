#pragma once

// Ready-made PDFs, as bytes. Pages are Letter-sized and counted from 1 unless a comment says
// otherwise.

#include <array>
#include <string>
#include <vector>

#include "support/pdf_builder.hpp"

namespace spool::test::pdfs {

/// One page for each text. "\n" starts a new line.
std::string text(const std::vector<std::string>& pages);
/// Page n says "Page n".
std::string numbered(int pages);
/// Page n says "Page n" and has its own 20 kB image of noise.
std::string many(int pages);
/// Page n of 12 is filled with grey level 20 * n of 255.
std::string grey_steps();
/// One page whose quarters are red (top left), green (top right), blue (bottom left) and white.
std::string quadrants();
/// One page of slanted lines, curves and text, which shows any seam or shift.
std::string drawing();

// Page 2 of 3 is hard work; the others say "Page 1" and "Page 3".

/// Takes many minutes, with no chance to pause.
std::string slow_middle();
/// Takes many minutes, and can pause after each fill of the page.
std::string slow_steps();
/// Needs over 1 GB to load.
std::string hungry_middle();
/// 14400 x 14400 pt.
std::string giant_middle();

/// The centres of the 20 pt black triangles of tall() and wide(), from the top or the left.
inline constexpr std::array<int, 5> triangle_marks{1000, 31000, 33000, 64500, 69000};
/// 40 x 70000 pt.
std::string tall();
/// 70000 x 40 pt.
std::string wide();

/// A red MediaBox of 595 x 842 pt around a blue CropBox of 328 x 380 pt.
std::string crop_box();
/// Nothing but a text field at [72 692 372 732] whose value is "Filled in". It either has an
/// appearance, or leaves the viewer to make one.
std::string form(bool need_appearances = false);
/// Nothing but a red square annotation at [72 620 172 720].
std::string annotated();
/// A transparency group with a red square at 50% opacity at [72 620 172 720], on bare paper.
std::string transparency();
/// Japanese text near the top left, in a font that is not embedded.
std::string cjk_not_embedded();
/// A dynamic XFA form with its placeholder page.
std::string xfa();
/// A portfolio with its cover page.
std::string portfolio();
/// Title "Café report", Author "The spool tests".
std::string with_metadata();

/// `pdf` under AES-256. It runs qpdf.
std::string encrypted(const std::string& pdf = numbered(1), const std::string& user = "foo",
                      const std::string& owner = "bar");

/// An HTML page.
std::string not_a_pdf();
/// A header and then too little to open.
std::string cut_short();

}  // namespace spool::test::pdfs
