#pragma once

#include <unordered_set>

#include "worker/pdfium/page.hpp"

namespace spool::worker {

/// Which of these marks of optional content are switched off. The page ends up as it was.
std::unordered_set<pdfium::Mark*> hidden_layers(pdfium::Page* page,
                                                const std::unordered_set<pdfium::Mark*>& layers);

/// Which of these form XObjects name a layer that is off in their own /OC entry. With each form,
/// `forms` has those around it.
std::unordered_set<pdfium::Object*> hidden_forms(const LoadedPage& page,
                                                 const std::unordered_set<pdfium::Object*>& forms);

}  // namespace spool::worker
