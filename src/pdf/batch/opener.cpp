#include "pdf/batch/opener.hpp"

#include <unistd.h>

#include <algorithm>
#include <limits>
#include <system_error>
#include <utility>

#include "os/atomic_file.hpp"

namespace spool::pdf::batch {

Opener::Opener(Renderer& renderer, const BatchOptions& options, InputFeed feed, const Bell& bell,
               const OutputFolder* folder, bool in_order)
    : renderer_(renderer),
      options_(options),
      feed_(std::move(feed)),
      bell_(bell),
      folder_(folder),
      in_order_(in_order) {}

Opener::~Opener() {
  for (Opening& opening : ahead_) {
    if (opening.task) opening.task->cancel();
  }
}

bool Opener::top_up() {
  const std::size_t before = ahead_.size();
  const auto room = 3 * static_cast<std::size_t>(renderer_.options().workers);
  while (ahead_.size() < room) {
    std::optional<Input> input = feed_.next();
    if (!input) break;
    start(std::move(*input));
  }
  return ahead_.size() > before;
}

void Opener::start(Input input) {
  Opening& opening = ahead_.emplace_back();
  opening.job = std::make_shared<Job>(Job{.input = std::move(input)});
  Job& job = *opening.job;
  if (job.input.error) return;
  if (folder_ != nullptr) folder_->prepare(job);
  if (!in_order_)
    opening.bytes = os::size_and_time(job.input.path).value_or(os::SizeAndTime{}).size;
  std::optional<Source> source;
  try {
    source =
        job.input.is_standard_input() ? Source::descriptor(STDIN_FILENO) : Source(job.input.path);
  } catch (const std::system_error& error) {
    job.input.error =
        Error(ErrorCode::io, "cannot read it: " + error.code().message(), job.input.path);
    return;
  }
  opening.task = renderer_.open_blocking(std::move(*source),
                                         {.passwords = options_.passwords, .name = job.input.path},
                                         bell_.reply(), bell_.task_options());
}

std::shared_ptr<Job> Opener::next() {
  // Of the last inputs the heaviest go first, so that the run does not end with one worker on a
  // slow page and the others idle.
  const bool by_weight = feed_.ended() && renderer_.options().workers > 1;
  auto best = ahead_.end();
  for (auto place = ahead_.begin(); place != ahead_.end(); ++place) {
    if (!may_go(place)) continue;
    if (best == ahead_.end() || weight_of(*place) > weight_of(*best)) best = place;
    if (!by_weight) break;
  }
  if (best == ahead_.end()) return nullptr;

  Opening opening = std::move(*best);
  ahead_.erase(best);
  try {
    if (opening.task) {
      opening.job->document = opening.task->get();
      opening.job->page_count = opening.job->document.page_count();
    }
  } catch (const Error& error) {
    opening.job->input.error = error;
  }
  return std::move(opening.job);
}

bool Opener::may_go(std::vector<Opening>::const_iterator place) const {
  const auto goes_first = [&](const Opening& earlier) {
    return in_order_ || earlier.job->family == place->job->family;
  };
  return (!place->task || has_ended(*place->task)) &&
         std::none_of(ahead_.begin(), place, goes_first);
}

/// A guess at what a page costs: its share of the file. A failure is told before anything else.
std::uint64_t Opener::weight_of(const Opening& opening) {
  if (!opening.task || opening.task->state() != TaskState::succeeded) {
    return std::numeric_limits<std::uint64_t>::max();
  }
  return opening.bytes / static_cast<std::uint64_t>(std::max(1, opening.task->get().page_count()));
}

}  // namespace spool::pdf::batch
