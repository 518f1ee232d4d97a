#pragma once

// What is behind the handles of <spool/pdf.h> that several files use.

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <spool/spool.h>
#include <spool/pdf/document.hpp>
#include <spool/pdf/option_table.hpp>
#include <spool/pdf/page.hpp>
#include <spool/pdf/renderer.hpp>

#include "capi/task.hpp"

namespace spool::capi {

/// The options of a renderer that were set by name, with their values, in order.
using RendererSettings = std::vector<std::pair<std::string_view, std::string>>;

/// Text that is made on first need, and lives as long as its handle. Any thread may ask.
class KeptTexts {
 public:
  template <class Make>
  const char* get(const char* key, Make make) const {
    const std::scoped_lock lock(mutex_);
    auto found = texts_.find(key);
    if (found == texts_.end()) found = texts_.emplace(key, make()).first;
    return found->second.c_str();
  }

 private:
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::string> texts_;
};

/// Those that a spool_pdf_link can stand for.
inline std::vector<const pdf::Link*> plain_links_of(const pdf::Page& page) {
  std::vector<const pdf::Link*> links;
  for (const pdf::Link& link : page.links()) {
    if (link.has_page_or_uri()) links.push_back(&link);
  }
  return links;
}

/// Waits, and throws unless the task has succeeded and is of this kind.
template <class T>
const T& result_of(const spool_task* task, const char* if_another_kind) {
  const auto* typed = dynamic_cast<const TaskOf<T>*>(&need(task, "task"));
  if (typed == nullptr) throw Failure(SPOOL_INVALID_ARGUMENT, if_another_kind);
  return typed->handle().get();
}

}  // namespace spool::capi

struct spool_pdf_options {
  spool::pdf::Options values{};
  spool::capi::RendererSettings for_renderer{};
  /// The name of one that is set of each other kind, or empty.
  std::string_view for_page{};
  std::string_view for_batch{};
};

struct spool_pdf_renderer {
  /// Shared with its batches, since handles are freed in any order.
  std::shared_ptr<spool::pdf::Renderer> renderer;
  std::weak_ptr<spool::Executor> executor;
  spool::capi::RendererSettings settings{};
};

struct spool_pdf_document {
  spool::pdf::Document document;
  std::vector<spool_pdf_outline_entry> outline{};  // The titles belong to the document.
};

struct spool_pdf_output {
  spool::pdf::Page page;
  spool::capi::KeptTexts json{};
  std::vector<const spool::pdf::Link*> links = spool::capi::plain_links_of(page);
};

namespace spool::capi {

/// Starts Renderer::read of what `make` gives.
template <class Make>
spool_status start_read(spool_pdf_renderer* renderer, spool_pdf_document* document,
                        const spool_task_options* task_options, spool_task** task, Make make) {
  return guard([&] {
    Submission submission(task_options, task);
    pdf::Renderer& to = *need(renderer, "renderer").renderer;
    const pdf::Document from = need(document, "document").document;
    auto what = make();
    submission.submit<typename decltype(what)::Result>([&](bool wait_for_room, auto... rest) {
      return wait_for_room ? to.read_blocking(from, std::move(what), std::move(rest)...)
                           : to.read(from, std::move(what), std::move(rest)...);
    });
  });
}

/// The options that a call was given, which may be null. Each throws for one that it cannot honour.
const spool_pdf_options& options_for_renderer(const spool_pdf_options* given);
const pdf::PageRequest& options_for_page(const spool_pdf_options* given,
                                         const spool_pdf_renderer& renderer);
const pdf::Options& options_for_batch(const spool_pdf_options* given,
                                      const spool_pdf_renderer& renderer);

inline std::uint64_t warning_bits(const std::vector<pdf::Warning>& warnings) {
  static_assert(SPOOL_PDF_WARNING_DAMAGED_CONTENT ==
                1U << static_cast<int>(pdf::Warning::damaged_content));
  std::uint64_t bits = 0;
  for (const pdf::Warning warning : warnings) bits |= std::uint64_t{1} << static_cast<int>(warning);
  return bits;
}

}  // namespace spool::capi
