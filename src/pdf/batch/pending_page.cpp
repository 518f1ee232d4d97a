#include "pdf/batch/pending_page.hpp"

#include <string>
#include <type_traits>
#include <utility>

#include <spool/detail/trace.hpp>

#include "base/text.hpp"
#include "pdf/batch/output/reporter.hpp"
#include "pdf/batch/waker.hpp"
#include "pdf/supervise/handles.hpp"
#include "pdf/wire/ink_picture.hpp"

namespace spool::pdf::batch {
namespace {

/// What a member of a result holds beyond its own size.
template <class T>
std::size_t bytes_in(const T& value) {
  std::size_t bytes = 0;
  if constexpr (detail::HasFields<T>) {
    detail::for_each_field(
        value, [&](const auto& /*field*/, const auto& member) { bytes += bytes_in(member); });
  } else if constexpr (std::is_same_v<T, std::string>) {
    bytes = value.size();
  } else if constexpr (requires { value.has_value(); }) {
    if (value) bytes = bytes_in(*value);
  } else if constexpr (requires { value.begin(); }) {
    for (const auto& item : value) bytes += sizeof item + bytes_in(item);
  }
  return bytes;
}

}  // namespace

void PendingPage::collect() {
  if (!task || !has_ended(*task)) return;
  // The handle outlives the handler, so that no other thread is left to free what it has just read.
  const auto ended = std::exchange(task, std::nullopt);
  try {
    const Page& page = report.result = ended->get();
    report.width = page.width();
    report.height = page.height();
    report.dpi = page.width() > 0 ? page.dpi() : 0;
    report.elapsed = page.elapsed();
    report.warnings = page.warnings();
    report.facts = page.facts();
    if (page.facts()) report.chars = static_cast<int>(base::count_characters(page.text()));
    const detail::PageOutput& held = detail::Access::output(page);
    bytes_held =
        (held.ink ? held.ink->bytes_received() : held.picture.size()) + bytes_in(page.content());
  } catch (const Error& error) {
    mark_failed(report, error);
  }
}

void PendingPage::write(const Destination& destination) {
  try {
    const spool::detail::TraceSlice slice("write");
    destination.write(*item, report);
    write_error.emplace();
  } catch (const std::system_error& error) {
    write_error = error.code();
  }
}

void PendingPage::cancel() {
  give_up(task);
  const bool written = write_error == std::error_code();
  if (report.status == PageStatus::ok && !written) mark_cancelled(report);
}

}  // namespace spool::pdf::batch
