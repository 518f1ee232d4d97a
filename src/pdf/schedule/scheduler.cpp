#include "pdf/schedule/scheduler.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "base/assert.hpp"
#include "protocol/cancel_list.hpp"

namespace spool::pdf::detail {

// A cancellation must stay on the list until the worker has answered that request. Meanwhile the
// assignments before it and after it may all be cancelled too, with two requests each.
static_assert((2 * Scheduler::max_assignments - 1) * 2 <= protocol::CancelList::capacity);

Scheduler::Scheduler(std::size_t workers) : workers_(workers) {
  for (std::size_t index = 0; index < workers; ++index) reindex(index);
}

void Scheduler::add(WorkItem& item) {
  SPOOL_ASSERT(!item.worker && !waiting_.contains(&item));
  item.order = ++last_order_;
  item.times_passed = 0;
  waiting_.insert(&item);
}

void Scheduler::remove(WorkItem& item, Clock::time_point now) {
  if (item.worker) take_back(item, now);
  waiting_.erase(&item);
}

void Scheduler::set_lane(WorkItem& item, int lane, Clock::time_point now) {
  if (item.worker && current(*item.worker)->item == &item) return;
  remove(item, now);
  item.lane = lane;
  add(item);
}

void Scheduler::close(protocol::DocumentId document) {
  for (std::size_t index = 0; index < workers_.size() && open_in_.contains(document); ++index) {
    close_in(index, document);
  }
}

std::optional<Scheduler::Placement> Scheduler::next(Clock::time_point now, bool may_start) {
  SPOOL_ASSERT(is_indexed());
  keep_lanes_strict(now);
  for (const Availability availability :
       {Availability::idle, Availability::vacant, Availability::room_ahead}) {
    if (availability == Availability::vacant && !may_start) continue;
    if (workers_with(availability).empty()) continue;
    take_back_for(availability, now);
    if (const auto placement = best_placement(availability, now)) return placement;
  }
  return std::nullopt;
}

const Scheduler::Assignment& Scheduler::assign(Placement placement, Clock::time_point now) {
  WorkItem& item = *placement.item;
  Worker& worker = workers_[placement.worker];

  const auto place = waiting_.find(&item);
  SPOOL_ASSERT(place != waiting_.end() && !item.worker);
  SPOOL_ASSERT(worker.state == State::serving && worker.assignments.size() < max_assignments);
  auto earlier = waiting_.begin();
  for (int looked = 0; earlier != place && looked < lookahead; ++looked) {
    ++(*earlier++)->times_passed;
  }
  waiting_.erase(place);
  item.worker = placement.worker;

  Assignment assignment{.item = &item, .document = item.document, .since = now};
  if (std::erase(worker.documents, item.document) == 0) {
    if (worker.documents.size() == max_documents) close_in(placement.worker, worker.documents[0]);
    ++open_in_[item.document];
    assignment.open = ++last_request_;
  }
  worker.documents.push_back(item.document);
  if (!item.is_first_open()) {
    assignment.page = ++last_request_;
    const PageKey page{item.document, item.page.value_or(-1)};
    if (item.tile) worker.loaded_page = page;
    if (worker.loaded_page != page) worker.loaded_page.reset();
  }
  worker.assignments.push_back(assignment);
  reindex(placement.worker);
  return worker.assignments.back();
}

bool Scheduler::has_open(std::size_t worker, protocol::DocumentId document) const {
  const auto& open = workers_[worker].documents;
  return std::find(open.begin(), open.end(), document) != open.end();
}

bool Scheduler::is_in_use(protocol::DocumentId document) const {
  for (const Worker& worker : workers_) {
    for (const Assignment& assignment : worker.assignments) {
      if (assignment.item && assignment.document == document) return true;
    }
  }
  return false;
}

const Scheduler::Assignment* Scheduler::current(std::size_t worker) const {
  const auto& assignments = workers_[worker].assignments;
  return assignments.empty() ? nullptr : &assignments.front();
}

void Scheduler::answered(std::size_t worker, Clock::time_point now) {
  auto& assignments = workers_[worker].assignments;
  SPOOL_ASSERT(!assignments.empty());
  Assignment& oldest = assignments.front();
  (oldest.open != 0 ? oldest.open : oldest.page) = 0;
  if (oldest.page == 0) {
    if (oldest.item) oldest.item->worker.reset();
    assignments.pop_front();
  }
  if (!assignments.empty()) assignments.front().since = now;
  reindex(worker);
}

void Scheduler::set_state(std::size_t worker, State state) {
  workers_[worker].state = state;
  reindex(worker);
}

void Scheduler::set_held(std::size_t worker, bool held) {
  workers_[worker].held = held;
  reindex(worker);
}

void Scheduler::requeue_all(std::size_t index) {
  Worker& worker = workers_[index];
  for (const Assignment& assignment : worker.assignments) {
    if (!assignment.item) continue;
    assignment.item->worker.reset();
    waiting_.insert(assignment.item);
  }
  for (const protocol::DocumentId document : worker.documents) count_closed(document);
  worker.assignments.clear();
  worker.documents.clear();
  worker.loaded_page.reset();
  set_state(index, State::leaving);
  std::erase_if(notices_, [index](const Notice& notice) { return notice.worker == index; });
}

Scheduler::Availability Scheduler::availability_of(const Worker& worker) {
  if (worker.held || worker.state == State::leaving) return Availability::none;
  if (worker.state == State::vacant) return Availability::vacant;
  if (worker.assignments.empty()) return Availability::idle;
  const WorkItem* running = worker.assignments.front().item;
  const bool full = sent_ahead(worker) || worker.assignments.size() == max_assignments ||
                    (running && (running->holds_worker || running->retried));
  return full ? Availability::none : Availability::room_ahead;
}

// A worker has at most one item sent ahead, and that is its last assignment.
WorkItem* Scheduler::sent_ahead(const Worker& worker) {
  return worker.assignments.size() > 1 ? worker.assignments.back().item : nullptr;
}

bool Scheduler::is_slow(const Worker& worker, Clock::time_point now) {
  return !worker.assignments.empty() && now - worker.assignments.front().since >= slow_after;
}

Scheduler::Keys Scheduler::keys_of(const Worker& worker) {
  WorkItem* item = sent_ahead(worker);
  return {availability_of(worker), item,
          item ? worker.assignments.front().since : Clock::time_point()};
}

void Scheduler::reindex(std::size_t index) {
  const Keys keys = keys_of(workers_[index]);
  const Keys old = std::exchange(workers_[index].indexed, keys);
  available_[static_cast<std::size_t>(old.availability)].erase(index);
  if (keys.availability != Availability::none) {
    available_[static_cast<std::size_t>(keys.availability)].insert(index);
  }
  if (old.sent_ahead) {
    sent_ahead_.erase(old.sent_ahead);
    holding_up_.erase({old.since, index});
  }
  if (keys.sent_ahead) {
    sent_ahead_.insert(keys.sent_ahead);
    holding_up_.emplace(keys.since, index);
  }
}

bool Scheduler::is_indexed() const {
  return sent_ahead_.size() == holding_up_.size() &&
         std::all_of(workers_.begin(), workers_.end(),
                     [](const Worker& worker) { return worker.indexed == keys_of(worker); });
}

Scheduler::Candidate Scheduler::candidate_for(WorkItem& item) const {
  const auto has_page = [&item](const Worker& worker) {
    return worker.loaded_page == PageKey{item.document, *item.page};
  };
  return {&item, item.tile && std::any_of(workers_.begin(), workers_.end(), has_page),
          open_in_.contains(item.document)};
}

Scheduler::Fit Scheduler::fit(const Candidate& candidate, std::size_t worker) const {
  const WorkItem& item = *candidate.item;
  if (candidate.page_is_loaded) {
    return workers_[worker].loaded_page == PageKey{item.document, *item.page}
               ? Fit::page_loaded
               : Fit::better_elsewhere;
  }
  return !candidate.document_is_open || has_open(worker, item.document) ? Fit::as_good_as_any
                                                                        : Fit::better_elsewhere;
}

// The highest lane with an item that has not begun.
int Scheduler::top_lane() const {
  const auto top_of = [](const std::set<WorkItem*, Earlier>& items) {
    return items.empty() ? std::numeric_limits<int>::min() : (*items.begin())->lane;
  };
  return std::max(top_of(waiting_), top_of(sent_ahead_));
}

// Nobody knows which worker will finish first, so none may have a lower lane's item lined up.
void Scheduler::keep_lanes_strict(Clock::time_point now) {
  const int top = top_lane();
  while (!sent_ahead_.empty() && (*sent_ahead_.rbegin())->lane < top) {
    take_back(**sent_ahead_.rbegin(), now);
  }
}

// Takes back the oldest items that such workers should have instead. Among busy workers an item
// moves only from a slow one to one that is not, so it never bounces.
void Scheduler::take_back_for(Availability takers, Clock::time_point now) {
  const bool are_busy = takers == Availability::room_ahead;
  const bool have_nothing_to_do =
      !are_busy && (waiting_.empty() || (*waiting_.begin())->lane < top_lane());
  std::vector<WorkItem*> items;
  if (have_nothing_to_do && !sent_ahead_.empty()) {
    items.push_back(*sent_ahead_.begin());
  } else {
    for (const auto& [since, index] : holding_up_) {
      if (now - since < slow_after) break;
      items.push_back(workers_[index].indexed.sent_ahead);
    }
  }
  if (items.empty()) return;
  const auto is_quick = [&](std::size_t index) { return !is_slow(workers_[index], now); };
  // For the others, the next call serves the next.
  const auto wanted = are_busy ? std::ranges::count_if(workers_with(takers), is_quick) : 1;
  const auto last = items.begin() + std::min(wanted, std::ssize(items));
  std::nth_element(items.begin(), last, items.end(), Earlier());
  for (auto item = items.begin(); item != last; ++item) {
    take_back(**item, now);
    (*item)->times_passed = lookahead;
  }
}

std::optional<Scheduler::Placement> Scheduler::best_placement(Availability availability,
                                                              Clock::time_point now) const {
  const int top = top_lane();
  std::vector<Candidate> candidates;
  for (WorkItem* item : waiting_) {
    if (item->lane < top || std::ssize(candidates) == lookahead) break;
    candidates.push_back(candidate_for(*item));
    if (item->times_passed >= lookahead) break;
  }
  if (candidates.empty()) return std::nullopt;
  const bool any_is_loaded = std::ranges::any_of(candidates, &Candidate::page_is_loaded);
  const std::tuple least_cost{false, any_is_loaded ? Fit::page_loaded : Fit::as_good_as_any, 0U};
  std::optional<Placement> best;
  std::tuple<bool, Fit, std::size_t> best_cost;
  for (const std::size_t index : workers_with(availability)) {
    const bool slow = is_slow(workers_[index], now);
    for (std::size_t depth = 0; depth < candidates.size(); ++depth) {
      const std::tuple cost{slow, fit(candidates[depth], index), depth};
      if (best && cost >= best_cost) continue;
      best = Placement{candidates[depth].item, index};
      if (cost == least_cost) return best;
      best_cost = cost;
    }
  }
  return best;
}

void Scheduler::take_back(WorkItem& item, Clock::time_point now) {
  SPOOL_ASSERT(item.worker.has_value());
  const std::size_t index = *item.worker;
  bool never_opened = false;
  for (Assignment& assignment : workers_[index].assignments) {
    // A page that relies on a withdrawn Open is withdrawn with it.
    const bool dependent = never_opened && assignment.item && assignment.document == item.document;
    if (assignment.item != &item && !dependent) continue;
    never_opened = never_opened || assignment.open != 0;
    for (const protocol::RequestId id : {assignment.open, assignment.page}) {
      if (id != 0) notices_.push_back({Notice::Kind::cancel_request, index, id});
    }
    assignment.item->worker.reset();
    waiting_.insert(std::exchange(assignment.item, nullptr));
    assignment.since = now;
    assignment.interrupted = &assignment == current(index);
  }
  SPOOL_ASSERT(!item.worker);
  reindex(index);
  // The worker may open the document before it sees the cancellation.
  if (never_opened) close_in(index, item.document);
}

void Scheduler::close_in(std::size_t index, protocol::DocumentId document) {
  Worker& worker = workers_[index];
  if (std::erase(worker.documents, document) == 0) return;
  count_closed(document);
  if (worker.loaded_page && worker.loaded_page->first == document) worker.loaded_page.reset();
  notices_.push_back({Notice::Kind::close_document, index, document});
}

void Scheduler::count_closed(protocol::DocumentId document) {
  SPOOL_ASSERT(open_in_.contains(document));
  if (--open_in_[document] == 0) open_in_.erase(document);
}

}  // namespace spool::pdf::detail
