#pragma once

#include <unordered_set>

#include "worker/pdfium/calls.hpp"

namespace spool::worker {

/// Which of these marks of optional content are switched off. The page ends up as it was.
std::unordered_set<pdfium::Mark*> hidden_layers(pdfium::Page* page,
                                                const std::unordered_set<pdfium::Mark*>& layers);

}  // namespace spool::worker
