#include "pdf/schedule/scheduler.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "protocol/cancel_board.hpp"

namespace spool::pdf::detail {

// While one ghost is unanswered, the assignments before it and after it may all be posted too,
// with two requests each. It must not drop off the board.
static_assert((2 * Scheduler::max_assignments - 1) * 2 <= protocol::CancelBoard::capacity);

void Scheduler::add(Ticket& ticket) {
  ticket.order = ++last_order_;
  ticket.times_passed = 0;
  waiting_.insert(&ticket);
}

void Scheduler::remove(Ticket& ticket, Clock::time_point now) {
  if (ticket.worker) take_back(ticket, now);
  waiting_.erase(&ticket);
}

void Scheduler::set_lane(Ticket& ticket, int lane, Clock::time_point now) {
  if (ticket.worker && current(*ticket.worker)->ticket == &ticket) return;
  remove(ticket, now);
  ticket.lane = lane;
  add(ticket);
}

void Scheduler::close(protocol::DocumentId document) {
  for (std::size_t index = 0; index < workers_.size() && open_in_.contains(document); ++index) {
    close_in(index, document);
  }
}

std::optional<Scheduler::Placement> Scheduler::next(Clock::time_point now, bool may_start) {
  keep_lanes_strict(now);
  for (const Need need : {Need::idle, Need::vacant, Need::room_ahead}) {
    if (need == Need::vacant && !may_start) continue;
    for (const Worker& worker : workers_) {
      if (need_of(worker) != need) continue;
      take_back_for(worker, now);
      if (need != Need::room_ahead) break;  // The others would find the same.
    }
    if (const auto placement = best_placement(need, now)) return placement;
  }
  return std::nullopt;
}

const Scheduler::Assignment& Scheduler::assign(Placement placement, Clock::time_point now) {
  Ticket& ticket = *placement.ticket;
  Worker& worker = workers_[placement.worker];

  const auto place = waiting_.find(&ticket);
  auto earlier = waiting_.begin();
  for (int looked = 0; earlier != place && looked < lookahead; ++looked) {
    ++(*earlier++)->times_passed;
  }
  waiting_.erase(place);
  ticket.worker = placement.worker;

  Assignment assignment{.ticket = &ticket, .document = ticket.document, .since = now};
  if (std::erase(worker.documents, ticket.document) == 0) {
    if (worker.documents.size() == max_documents) close_in(placement.worker, worker.documents[0]);
    ++open_in_[ticket.document];
    assignment.open = ++last_request_;
  }
  worker.documents.push_back(ticket.document);
  if (ticket.page) {
    assignment.page = ++last_request_;
    const PageKey page{ticket.document, *ticket.page};
    if (ticket.tile) worker.loaded_page = page;
    if (worker.loaded_page != page) worker.loaded_page.reset();
  }
  return worker.assignments.emplace_back(assignment);
}

bool Scheduler::has_open(std::size_t worker, protocol::DocumentId document) const {
  const auto& open = workers_[worker].documents;
  return std::find(open.begin(), open.end(), document) != open.end();
}

const Scheduler::Assignment* Scheduler::current(std::size_t worker) const {
  const auto& assignments = workers_[worker].assignments;
  return assignments.empty() ? nullptr : &assignments.front();
}

void Scheduler::answered(std::size_t worker, Clock::time_point now) {
  auto& assignments = workers_[worker].assignments;
  Assignment& oldest = assignments.front();
  (oldest.open != 0 ? oldest.open : oldest.page) = 0;
  if (oldest.page == 0) {
    if (oldest.ticket) oldest.ticket->worker.reset();
    assignments.pop_front();
  }
  if (!assignments.empty()) assignments.front().since = now;
}

void Scheduler::evacuate(std::size_t index) {
  Worker& worker = workers_[index];
  for (const Assignment& assignment : worker.assignments) {
    if (!assignment.ticket) continue;
    assignment.ticket->worker.reset();
    waiting_.insert(assignment.ticket);
  }
  for (const protocol::DocumentId document : worker.documents) count_closed(document);
  worker.assignments.clear();
  worker.documents.clear();
  worker.loaded_page.reset();
  worker.state = State::leaving;
  std::erase_if(notices_, [index](const Notice& notice) { return notice.worker == index; });
}

Scheduler::Need Scheduler::need_of(const Worker& worker) {
  if (worker.held || worker.state == State::leaving) return Need::none;
  if (worker.state == State::vacant) return Need::vacant;
  if (worker.assignments.empty()) return Need::idle;
  const Ticket* running = worker.assignments.front().ticket;
  const bool full = sent_ahead(worker) || worker.assignments.size() == max_assignments ||
                    (running && running->holds_worker);
  return full ? Need::none : Need::room_ahead;
}

// There is at most one, and nothing is put behind it.
Ticket* Scheduler::sent_ahead(const Worker& worker) {
  return worker.assignments.size() > 1 ? worker.assignments.back().ticket : nullptr;
}

bool Scheduler::is_slow(const Worker& worker, Clock::time_point now) {
  return !worker.assignments.empty() && now - worker.assignments.front().since >= patience;
}

Scheduler::Fit Scheduler::fit(const Ticket& ticket, std::size_t worker) const {
  if (ticket.tile) {
    const PageKey page{ticket.document, *ticket.page};
    const auto has_page = [&page](const Worker& any) { return any.loaded_page == page; };
    if (has_page(workers_[worker])) return Fit::page_loaded;
    if (std::any_of(workers_.begin(), workers_.end(), has_page)) return Fit::better_elsewhere;
  }
  return has_open(worker, ticket.document) || !open_in_.contains(ticket.document)
             ? Fit::as_good_as_any
             : Fit::better_elsewhere;
}

// The highest lane with a job that has not begun.
int Scheduler::top_lane() const {
  int top = waiting_.empty() ? std::numeric_limits<int>::min() : (*waiting_.begin())->lane;
  for (const Worker& worker : workers_) {
    if (const Ticket* ticket = sent_ahead(worker)) top = std::max(top, ticket->lane);
  }
  return top;
}

// Nobody knows which worker will finish first, so none may have a lower lane's job lined up.
void Scheduler::keep_lanes_strict(Clock::time_point now) {
  const int top = top_lane();
  for (const Worker& worker : workers_) {
    Ticket* ticket = sent_ahead(worker);
    if (ticket && ticket->lane < top) take_back(*ticket, now);
  }
}

// Takes back the oldest job that `taker` should have instead, if there is one. Among busy workers a
// job moves only from a slow one to one that is not, so it never bounces.
void Scheduler::take_back_for(const Worker& taker, Clock::time_point now) {
  if (is_slow(taker, now)) return;
  const bool starved =
      taker.assignments.empty() && (waiting_.empty() || (*waiting_.begin())->lane < top_lane());
  Ticket* oldest = nullptr;
  for (const Worker& host : workers_) {
    Ticket* ticket = sent_ahead(host);
    if (!ticket || !(starved || is_slow(host, now))) continue;
    if (!oldest || ticket->order < oldest->order) oldest = ticket;
  }
  if (!oldest) return;
  take_back(*oldest, now);
  oldest->times_passed = lookahead;
}

std::optional<Scheduler::Placement> Scheduler::best_placement(Need need,
                                                              Clock::time_point now) const {
  if (waiting_.empty()) return std::nullopt;
  const int top = top_lane();
  std::optional<Placement> best;
  std::tuple<bool, Fit, int> best_cost;
  for (std::size_t index = 0; index < workers_.size(); ++index) {
    const Worker& worker = workers_[index];
    if (need_of(worker) != need) continue;
    int depth = 0;
    for (Ticket* ticket : waiting_) {
      if (ticket->lane < top || depth == lookahead) break;
      const std::tuple cost{is_slow(worker, now), fit(*ticket, index), depth++};
      if (!best || cost < best_cost) {
        best = Placement{ticket, index};
        best_cost = cost;
      }
      if (ticket->times_passed >= lookahead) break;
    }
  }
  return best;
}

void Scheduler::take_back(Ticket& ticket, Clock::time_point now) {
  const std::size_t index = *ticket.worker;
  bool never_opened = false;
  for (Assignment& assignment : workers_[index].assignments) {
    // Whatever counts on a withdrawn Open is withdrawn with it.
    const bool dependent =
        never_opened && assignment.ticket && assignment.document == ticket.document;
    if (assignment.ticket != &ticket && !dependent) continue;
    never_opened = never_opened || assignment.open != 0;
    for (const protocol::RequestId id : {assignment.open, assignment.page}) {
      if (id != 0) notices_.push_back({Notice::Kind::cancel_request, index, id});
    }
    assignment.ticket->worker.reset();
    waiting_.insert(std::exchange(assignment.ticket, nullptr));
    assignment.since = now;
    assignment.interrupted = &assignment == current(index);
  }
  // The worker may have seen the cancellation too late.
  if (never_opened) close_in(index, ticket.document);
}

void Scheduler::close_in(std::size_t index, protocol::DocumentId document) {
  Worker& worker = workers_[index];
  if (std::erase(worker.documents, document) == 0) return;
  count_closed(document);
  if (worker.loaded_page && worker.loaded_page->first == document) worker.loaded_page.reset();
  notices_.push_back({Notice::Kind::close_document, index, document});
}

void Scheduler::count_closed(protocol::DocumentId document) {
  if (--open_in_[document] == 0) open_in_.erase(document);
}

}  // namespace spool::pdf::detail
