#pragma once

#include <functional>
#include <unordered_set>

#include "worker/pdfium/page.hpp"

class QPDFObjectHandle;

namespace spool::worker {

/// Which of these marks of optional content are switched off. The page ends up as it was.
std::unordered_set<pdfium::Mark*> hidden_layers(const LoadedPage& page,
                                                const std::unordered_set<pdfium::Mark*>& layers);

using FormVisitor = std::function<bool(pdfium::Object*, const QPDFObjectHandle& stored)>;

/// Gives `visit` each of these form XObjects with its stream, and then those within it, unless it
/// returns false. With each form, `forms` has those around it.
void match_forms(const LoadedPage& page, const std::unordered_set<pdfium::Object*>& forms,
                 const FormVisitor& visit);

/// Which of these form XObjects name a layer that is off in their own /OC entry.
std::unordered_set<pdfium::Object*> hidden_forms(const LoadedPage& page,
                                                 const std::unordered_set<pdfium::Object*>& forms);

}  // namespace spool::worker
