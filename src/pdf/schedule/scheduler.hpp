#pragma once

#include <array>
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

/// An open, a page or an export, as the scheduler sees it. It must stay alive until it is removed
/// or finished.
struct WorkItem {
  bool is_first_open() const { return !page && !is_export; }

  int lane = 0;  ///< Higher goes first.
  protocol::DocumentId document = 0;
  std::optional<int> page{};  ///< None for what concerns the whole document.
  bool tile = false;          ///< Its page stays loaded afterwards.
  bool holds_worker = false;  ///< Its worker pauses afterwards, so nothing is sent ahead behind it.
  bool is_export = false;

  /// It is with its second worker, and gets no third. Nothing is sent ahead behind it either: on
  /// Windows, a crash on the next page can take this one's result with it.
  bool retried = false;

  // Only the scheduler changes these.
  std::uint64_t order = 0;
  int times_passed = 0;
  std::optional<std::size_t> worker{};
};

/// Decides which worker does which item, and when. It does no I/O and reads no clock.
///
/// A worker has a current item and, so that it never waits for the parent, one more sent ahead.
/// The item sent ahead is taken back when a higher lane has work, when another worker has nothing
/// to do, or when it is stuck behind a slow page. Its assignment is then withdrawn: it has no item
/// any more, but stays in the worker's list until the worker has answered it.
class Scheduler {
 public:
  static constexpr std::size_t max_documents = 16;   ///< Open in one worker.
  static constexpr std::size_t max_assignments = 4;  ///< For one worker, withdrawn ones too.
  /// How far down a lane a worker looks for an item that suits it, and how often it may pass one.
  static constexpr int lookahead = 16;
  /// A page that has taken this long counts as slow.
  static constexpr std::chrono::milliseconds slow_after{100};

  /// The requests for one item: an Open, a Page or an Export, or both.
  struct Assignment {
    WorkItem* item = nullptr;  ///< None once the assignment is withdrawn.
    protocol::DocumentId document = 0;
    protocol::RequestId open = 0;  ///< 0 if there is none, or once it has been answered.
    protocol::RequestId page = 0;  ///< Or the Export.
    /// When the worker began the oldest unanswered request or, if later, when it was withdrawn.
    Clock::time_point since{};
    bool interrupted = false;  ///< It was withdrawn while the worker was on it.
  };

  struct Placement {
    WorkItem* item = nullptr;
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
    serving,  ///< It takes items.
    leaving,  ///< It takes no more.
  };

  explicit Scheduler(std::size_t workers);

  void add(WorkItem& item);
  /// Removes an item that is waiting or assigned. Does nothing to any other.
  void remove(WorkItem& item, Clock::time_point now);
  /// An item that has not begun goes to the back of its new lane.
  void set_lane(WorkItem& item, int lane, Clock::time_point now);
  /// Has every worker close the document. A later item for it opens it again.
  void close(protocol::DocumentId document);

  /// A waiting item and the worker to give it to, which is vacant only if `may_start`. The caller
  /// must assign or remove the item, or forbid the start, before it asks again. Except for tiles,
  /// it does not look at workers that are busy with a quick page and have their next.
  std::optional<Placement> next(Clock::time_point now, bool may_start);
  /// The item must be waiting, and the worker serving.
  const Assignment& assign(Placement placement, Clock::time_point now);
  std::vector<Notice> take_notices() { return std::exchange(notices_, {}); }

  /// Whether the worker will have the document open by the time of its next item.
  bool has_open(std::size_t worker, protocol::DocumentId document) const;
  /// Whether some worker has been given an item of this document, and has not finished it.
  bool is_in_use(protocol::DocumentId document) const;
  /// What the worker is on, if anything.
  const Assignment* current(std::size_t worker) const;
  /// The worker has answered its oldest request, and the document is open. The item leaves the
  /// scheduler if that was its last request.
  void answered(std::size_t worker, Clock::time_point now);

  State state(std::size_t worker) const { return workers_[worker].state; }
  void set_state(std::size_t worker, State state);
  /// A held worker is given nothing.
  void set_held(std::size_t worker, bool held);
  bool is_held(std::size_t worker) const { return workers_[worker].held; }
  /// The worker's process will answer no more. Its items wait again, in their old places.
  void requeue_all(std::size_t index);

 private:
  using PageKey = std::pair<protocol::DocumentId, int>;

  enum class Availability { idle, vacant, room_ahead, none };
  /// A worker's keys in the indexes.
  struct Keys {
    Availability availability = Availability::none;
    WorkItem* sent_ahead = nullptr;
    Clock::time_point since{};  // Of the assignment that holds that item up.
    bool operator==(const Keys&) const = default;
  };

  struct Worker {
    State state = State::vacant;
    bool held = false;
    std::deque<Assignment> assignments;
    // These two are as they will be once all assignments are done.
    std::vector<protocol::DocumentId> documents;  // Least recently used first.
    std::optional<PageKey> loaded_page;
    Keys indexed;
  };

  struct Earlier {
    bool operator()(const WorkItem* a, const WorkItem* b) const {
      return a->lane != b->lane ? a->lane > b->lane : a->order < b->order;
    }
  };

  enum class Fit { page_loaded, as_good_as_any, better_elsewhere };
  /// A waiting item, with what some worker or other has ready for it.
  struct Candidate {
    WorkItem* item = nullptr;
    bool page_is_loaded = false;
    bool document_is_open = false;
  };

  static Availability availability_of(const Worker& worker);
  static WorkItem* sent_ahead(const Worker& worker);
  static bool is_slow(const Worker& worker, Clock::time_point now);
  static Keys keys_of(const Worker& worker);
  void reindex(std::size_t index);
  bool is_indexed() const;
  const std::set<std::size_t>& workers_with(Availability availability) const {
    return available_[static_cast<std::size_t>(availability)];
  }
  int top_lane() const;
  Candidate candidate_for(WorkItem& item) const;
  Fit fit(const Candidate& candidate, std::size_t worker) const;
  void keep_lanes_strict(Clock::time_point now);
  void take_back_for(Availability takers, Clock::time_point now);
  std::optional<Placement> best_placement(Availability availability, Clock::time_point now) const;
  void take_back(WorkItem& item, Clock::time_point now);
  void close_in(std::size_t index, protocol::DocumentId document);
  void count_closed(protocol::DocumentId document);

  std::vector<Worker> workers_;
  // An item is here exactly while it has no worker. Its lane and order are its key, so they
  // change only while it is not here.
  std::set<WorkItem*, Earlier> waiting_;
  // Indexes of the workers. Whatever changes a worker ends with reindex().
  std::array<std::set<std::size_t>, 4> available_;  // By Availability.
  std::set<WorkItem*, Earlier> sent_ahead_;
  std::set<std::pair<Clock::time_point, std::size_t>> holding_up_;  // Such an item, since then.
  std::unordered_map<protocol::DocumentId, int> open_in_;  // How many workers have each document.
  std::vector<Notice> notices_;
  std::uint64_t last_order_ = 0;
  protocol::RequestId last_request_ = 0;
};

}  // namespace spool::pdf::detail
