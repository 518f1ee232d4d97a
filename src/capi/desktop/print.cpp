// Printing on a device context of Windows.

#ifdef _WIN32
#include <spool/adapters/gdi.hpp>
#endif

#include "capi/handles.hpp"
#include "capi/pdf_handles.hpp"

using namespace spool;
using namespace spool::capi;

spool_status spool_pdf_print_page(spool_pdf_renderer* renderer, spool_pdf_document* document,
                                  [[maybe_unused]] int page, void* device,
                                  const spool_pdf_options* options, spool_token* token,
                                  uint64_t* warnings) {
  return guard([&] {
    if (warnings != nullptr) *warnings = 0;
    // Copies, since a reply that runs during the wait may free the handles.
    const std::shared_ptr<pdf::Renderer> by = need(renderer, "renderer").renderer;
    const pdf::Document from = need(document, "document").document;
    [[maybe_unused]] const pdf::PageRequest look = options_for_page(options, *renderer);
    const CancelToken stop = token != nullptr ? token->token : CancelToken();
    need(static_cast<char*>(device), "device");
#ifdef _WIN32
    const auto found = pdf::print_page(*by, from, page, static_cast<HDC>(device), look, stop);
    if (warnings != nullptr) *warnings = warning_bits(found);
#else
    throw Failure(SPOOL_UNSUPPORTED, "only Windows has device contexts");
#endif
  });
}
