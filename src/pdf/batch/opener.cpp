#include "pdf/batch/opener.hpp"

#include <algorithm>
#include <limits>
#include <system_error>
#include <utility>

#include "os/file.hpp"
#include "os/input_file.hpp"
#include "os/terminal.hpp"
#include "pdf/source/input.hpp"
#include "pdf/supervise/handles.hpp"

namespace spool::pdf::batch {

Opener::Opener(Renderer& renderer, const BatchOptions& options, InputFeed feed, const Waker& waker,
               Prepare prepare, bool in_order, bool outlines)
    : renderer_(renderer),
      options_(options),
      feed_(std::move(feed)),
      waker_(waker),
      prepare_(std::move(prepare)),
      in_order_(in_order),
      outlines_(outlines),
      room_(3 * static_cast<std::size_t>(renderer.options().workers)),
      room_if_fed_(std::clamp<std::size_t>(os::descriptor_limit() / 16, 1, room_)) {}

Opener::~Opener() {
  for (Opening& opening : ahead_) give_up(opening.task);
}

bool Opener::start_opens() {
  const std::size_t before = ahead_.size();
  while (ahead_.size() < (feed_.is_fed() ? room_if_fed_ : room_)) {
    std::optional<Input> input = feed_.next();
    if (!input) break;
    start(std::move(*input));
  }
  return ahead_.size() > before;
}

void Opener::start(Input input) {
  Opening& opening = ahead_.emplace_back();
  opening.item = std::make_shared<BatchItem>(BatchItem{.input = std::move(input)});
  BatchItem& item = *opening.item;
  if (item.input.error) return;
  const std::shared_ptr<Source> supplied = std::move(item.input.source);
  item.stamp = os::size_and_time(item.input.path());
  if (prepare_) prepare_(item);
  std::optional<Source> source;
  try {
    source = supplied                         ? std::move(*supplied)
             : item.input.is_standard_input() ? Source::descriptor(os::standard_input)
                                              : Source(item.input.path());
    // A feeder may remove or overwrite the file as soon as it is asked for the next one.
    if (feed_.is_fed() && !supplied) detail::Access::input(*source)->descriptor();
  } catch (const Error& error) {
    item.input.error = Error(error.code(), std::string(error.cause()), item.input.name);
    return;
  } catch (const std::system_error& error) {
    item.input.error =
        Error(ErrorCode::io, "cannot read it: " + error.code().message(), item.input.name);
    return;
  }
  detail::Access::input(*source)->watcher = waker_.event();
  opening.submitted = std::chrono::steady_clock::now();
  opening.task = renderer_.open_blocking(
      std::move(*source),
      {.passwords = options_.passwords, .name = item.input.name, .outline = outlines_},
      waker_.task_options());
}

std::shared_ptr<BatchItem> Opener::next() {
  // Of the last inputs the heaviest go first, so that the run does not end with one worker on a
  // slow page and the others idle.
  const bool by_weight = feed_.ended() && renderer_.options().workers > 1;
  auto best = ahead_.end();
  for (auto place = ahead_.begin(); place != ahead_.end(); ++place) {
    // The weight is asked first, since may_go() looks at all the earlier inputs.
    if ((best != ahead_.end() && weight_of(*place) <= weight_of(*best)) || !may_go(place)) continue;
    best = place;
    if (!by_weight) break;
  }
  if (best == ahead_.end()) return nullptr;

  Opening opening = std::move(*best);
  ahead_.erase(best);
  try {
    if (opening.task) {
      opening.item->document = opening.task->get();
      opening.item->page_count = opening.item->document.page_count();
    }
  } catch (const Error& error) {
    opening.item->input.error = error;
  }
  return std::move(opening.item);
}

const Opener::Opening* Opener::oldest_unfinished() const {
  const auto found = std::find_if(ahead_.begin(), ahead_.end(), [](const Opening& opening) {
    return opening.task && !has_ended(*opening.task);
  });
  return found == ahead_.end() ? nullptr : &*found;
}

bool Opener::may_go(std::vector<Opening>::const_iterator place) const {
  const auto goes_first = [&](const Opening& earlier) {
    return in_order_ || earlier.item->clash_key == place->item->clash_key;
  };
  return (!place->task || has_ended(*place->task)) &&
         std::none_of(ahead_.begin(), place, goes_first);
}

/// A guess at what a page costs: its share of the file. A failed input goes first.
std::uint64_t Opener::weight_of(const Opening& opening) {
  if (!opening.task || opening.task->state() != TaskState::succeeded) {
    return std::numeric_limits<std::uint64_t>::max();
  }
  const std::uint64_t bytes = opening.item->stamp.value_or(os::SizeAndTime{}).size;
  return bytes / static_cast<std::uint64_t>(std::max(1, opening.task->get().page_count()));
}

}  // namespace spool::pdf::batch
