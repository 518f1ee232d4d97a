#include "pdf/batch/opener.hpp"

#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>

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

void Opener::top_up() {
  const auto room = 3 * static_cast<std::size_t>(renderer_.options().workers);
  while (ahead_.size() < room) {
    std::optional<Input> input = feed_.next();
    if (!input) return;
    start(std::move(*input));
  }
}

void Opener::start(Input input) {
  Opening& opening = ahead_.emplace_back();
  opening.job = std::make_shared<Job>(Job{.input = std::move(input)});
  Job& job = *opening.job;
  if (job.input.error) return;
  if (folder_ != nullptr) folder_->prepare(job);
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
  for (auto place = ahead_.begin(); place != ahead_.end(); ++place) {
    const auto goes_first = [&](const Opening& earlier) {
      return in_order_ || earlier.job->family == place->job->family;
    };
    if ((place->task && !has_ended(*place->task)) ||
        std::any_of(ahead_.begin(), place, goes_first)) {
      continue;
    }
    Opening opening = std::move(*place);
    ahead_.erase(place);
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
  return nullptr;
}

}  // namespace spool::pdf::batch
