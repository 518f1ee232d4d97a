#pragma once

#include "worker/draw/appearances/appearance.hpp"
#include "worker/objects/parser.hpp"

// A line or a polygon may enlarge the box, since files often leave no room for the width and the
// endings.

namespace spool::worker::appearances {

void draw_line(Appearance& out, const objects::Object& annotation, pdfium::Document* document);

/// A polygon, or else a polyline.
void draw_vertices(Appearance& out, const objects::Object& annotation, bool closed);

/// The line from a note to what it is about, in the colours and the width that are set.
void draw_callout(Appearance& out, const objects::Object& annotation, double width, bool filled);

void draw_caret(Appearance& out, const objects::Object& annotation);

}  // namespace spool::worker::appearances
