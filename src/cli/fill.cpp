#include "cli/fill.hpp"

#include <system_error>

#include "base/quote.hpp"
#include "cli/report/messages.hpp"
#include "os/atomic_file.hpp"

namespace spool::cli {
namespace {

void save_whole(const std::string& path, const pdf::Bytes& bytes) {
  try {
    os::AtomicFile file(path);
    file.write(bytes.bytes());
    file.commit();
  } catch (const std::system_error& error) {
    throw OutputError(error.code(), "cannot write " + base::in_quotes(path));
  }
}

}  // namespace

pdf::BatchSummary fill_input(pdf::Renderer& renderer, const Settings& settings,
                             const std::optional<Output>& stream, Console& console) {
  pdf::Document form;
  pdf::BatchSummary opening =
      pdf::open_batch(renderer, settings.batch, [&](const pdf::DocumentReport& report) {
        if (report.error) console.say(message_for(*report.error));
        form = report.document;
      });
  if (!form) return opening;
  try {
    const Task<pdf::Bytes> copy =
        renderer.fill(form, settings.filled.values, settings.filled.options,
                      TaskOptions{.token = settings.batch.token});
    stream ? stream->write(copy.get().bytes())
           : save_whole(settings.output.value_or(""), copy.get());
    return {.ok = 1};
  } catch (const pdf::Error& error) {
    console.say(message_for(error));
    return {.failed = 1};
  } catch (const Cancelled&) {
    return {.interrupted = true};
  }
}

}  // namespace spool::cli
