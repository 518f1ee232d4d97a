#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "protocol/messages.hpp"

namespace spool::pdf::detail {

using Clock = std::chrono::steady_clock;

/// What the scheduler knows of a job. It must stay alive until it is removed or finished.
struct Ticket {
  int lane = 0;  ///< Higher goes first.
  protocol::DocumentId document = 0;
  std::optional<int> page{};  ///< None for the job that first opens the document.
  bool tile = false;          ///< Its page stays loaded afterwards.
  bool holds_worker = false;  ///< Its worker pauses afterwards, so nothing is sent ahead behind it.

  // The scheduler's own.
  std::uint64_t order = 0;
  int times_passed = 0;
  std::optional<std::size_t> worker{};
};

/// Decides which worker does which job, and when. It does no I/O and reads no clock.
///
/// A worker has a current job and, so that it never waits for the parent, one more sent ahead.
/// Sending ahead is only tentative. The job is taken back when a higher lane has work, when another
/// worker has nothing to do, or when it is stuck behind a slow page. The request then stays in the
/// worker's list as a ghost, until the worker has answered it.
class Scheduler {
 public:
  static constexpr std::size_t max_documents = 16;   ///< Open in one worker.
  static constexpr std::size_t max_assignments = 4;  ///< Unanswered by one worker, ghosts included.
  /// How far down a lane a worker looks for a job that suits it, and how often it may pass one.
  static constexpr int lookahead = 16;
  /// A page that has taken this long counts as slow.
  static constexpr std::chrono::milliseconds patience{100};

  /// The requests for one job: an Open, a Page, or both.
  struct Assignment {
    Ticket* ticket = nullptr;  ///< None for a ghost.
    protocol::DocumentId document = 0;
    protocol::RequestId open = 0;  ///< 0 if there is none, or once it has been answered.
    protocol::RequestId page = 0;
    /// When the worker began the oldest unanswered request or, if later, when it became a ghost.
    Clock::time_point since{};
    bool interrupted = false;  ///< It became a ghost while the worker was on it.
  };

  struct Placement {
    Ticket* ticket = nullptr;
    std::size_t worker = 0;
  };

  /// Something to tell a worker, before any later request.
  struct Notice {
    enum class Kind { cancel_request, close_document };
    Kind kind = Kind::cancel_request;
    std::size_t worker = 0;
    std::uint64_t id = 0;
    bool operator==(const Notice&) const = default;
  };

  enum class State {
    vacant,   ///< It has no process yet.
    serving,  ///< It takes jobs.
    leaving,  ///< It takes no more.
  };

  explicit Scheduler(std::size_t workers) : workers_(workers) {}

  void add(Ticket& ticket);
  /// Wherever it is. Does nothing to one that is not here.
  void remove(Ticket& ticket, Clock::time_point now);
  /// A job that has not begun goes to the back of its new lane.
  void set_lane(Ticket& ticket, int lane, Clock::time_point now);
  /// No more jobs will come for it.
  void close(protocol::DocumentId document);

  /// A waiting job and the worker to give it to, which is vacant only if `may_start`. The caller
  /// must assign or remove the job, or forbid the start, before it asks again.
  std::optional<Placement> next(Clock::time_point now, bool may_start);
  /// The job must be waiting, and the worker serving.
  const Assignment& assign(Placement placement, Clock::time_point now);
  std::vector<Notice> take_notices() { return std::exchange(notices_, {}); }

  /// Whether the worker will have the document open by the time of its next job.
  bool has_open(std::size_t worker, protocol::DocumentId document) const;
  /// What the worker is on, if anything.
  const Assignment* current(std::size_t worker) const;
  /// The worker has answered its oldest request, and the document is open. The job leaves the
  /// scheduler if that was its last request.
  void answered(std::size_t worker, Clock::time_point now);

  State state(std::size_t worker) const { return workers_[worker].state; }
  void set_state(std::size_t worker, State state) { workers_[worker].state = state; }
  /// A held worker is given nothing.
  void set_held(std::size_t worker, bool held) { workers_[worker].held = held; }
  /// The worker's process will answer no more. Its jobs wait again, in their old places.
  void evacuate(std::size_t index);

 private:
  using PageKey = std::pair<protocol::DocumentId, int>;

  struct Worker {
    State state = State::vacant;
    bool held = false;
    std::deque<Assignment> assignments;
    // As they will be once all assignments are done.
    std::vector<protocol::DocumentId> documents;  // Least recently used first.
    std::optional<PageKey> loaded_page;
  };

  struct Earlier {
    bool operator()(const Ticket* a, const Ticket* b) const {
      return a->lane != b->lane ? a->lane > b->lane : a->order < b->order;
    }
  };

  enum class Need { idle, vacant, room_ahead, none };
  enum class Fit { page_loaded, as_good_as_any, better_elsewhere };

  static Need need_of(const Worker& worker);
  static Ticket* sent_ahead(const Worker& worker);
  static bool is_slow(const Worker& worker, Clock::time_point now);
  int top_lane() const;
  Fit fit(const Ticket& ticket, std::size_t worker) const;
  void keep_lanes_strict(Clock::time_point now);
  void take_back_for(const Worker& taker, Clock::time_point now);
  std::optional<Placement> best_placement(Need need, Clock::time_point now) const;
  void take_back(Ticket& ticket, Clock::time_point now);
  void close_in(std::size_t index, protocol::DocumentId document);
  void count_closed(protocol::DocumentId document);

  std::vector<Worker> workers_;
  // A ticket is here exactly while it has no worker. Its lane and order change only outside.
  std::set<Ticket*, Earlier> waiting_;
  std::unordered_map<protocol::DocumentId, int> open_in_;  // How many workers have each document.
  std::vector<Notice> notices_;
  std::uint64_t last_order_ = 0;
  protocol::RequestId last_request_ = 0;
};

}  // namespace spool::pdf::detail
