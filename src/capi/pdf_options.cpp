// Options by name, and which calls take which.

#include <algorithm>

#include "capi/pdf_handles.hpp"

using namespace spool;
using namespace spool::capi;

namespace {

const spool_pdf_options& or_defaults(const spool_pdf_options* given) {
  // Never destroyed, since threads may use it while the program exits.
  static const spool_pdf_options& defaults = *new spool_pdf_options;
  return given != nullptr ? *given : defaults;
}

void refuse_if_set(std::string_view option, const char* cause) {
  if (!option.empty()) throw pdf::OptionError(option, cause);
}

}  // namespace

const spool_pdf_options& capi::options_for_renderer(const spool_pdf_options* given) {
  const spool_pdf_options& options = or_defaults(given);
  refuse_if_set(options.for_page, "it is for a page or a batch, not a renderer");
  refuse_if_set(options.for_batch, "it is for a batch, not a renderer");
  return options;
}

const pdf::PageRequest& capi::options_for_page(const spool_pdf_options* given,
                                               const spool_pdf_renderer& renderer) {
  refuse_if_set(or_defaults(given).for_batch, "it is for a batch, not one page");
  return options_for_batch(given, renderer).request;
}

const pdf::Options& capi::options_for_batch(const spool_pdf_options* given,
                                            const spool_pdf_renderer& renderer) {
  const spool_pdf_options& options = or_defaults(given);
  const RendererSettings& asked = options.for_renderer;
  if (!asked.empty() && asked != renderer.settings) {
    // The first that differs, or else the last.
    const auto odd = std::mismatch(asked.begin(), asked.end() - 1, renderer.settings.begin(),
                                   renderer.settings.end());
    throw pdf::OptionError(odd.first->first,
                           "it is for a renderer, and this one was made with other options");
  }
  return options.values;
}

spool_status spool_pdf_options_new(spool_pdf_options** options) {
  return guard([&] {
    auto& made = output(options, "options");
    made = new spool_pdf_options;
  });
}

void spool_pdf_options_free(spool_pdf_options* options) { free_handle(options); }

spool_status spool_pdf_options_set(spool_pdf_options* options, const char* name,
                                   const char* value) {
  return guard([&] {
    // On a copy, since a list may be refused after its first items have been taken.
    spool_pdf_options changed = need(options, "options");
    const pdf::Option& option = pdf::option_called(&need(name, "name"));
    changed.values.set(option.name, &need(value, "value"));
    switch (option.target) {
      using enum pdf::Option::Target;
      case renderer: changed.for_renderer.emplace_back(option.name, value); break;
      case request: changed.for_page = option.name; break;
      case batch: changed.for_batch = option.name; break;
    }
    *options = std::move(changed);
  });
}
