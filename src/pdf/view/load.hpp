#pragma once

#include <functional>
#include <memory>
#include <string>

#include <spool/pdf/renderer.hpp>
#include <spool/timer.hpp>

namespace spool::pdf::view {

/// Where pages come from, and whom to tell on this thread when one has come.
struct PageSupply {
  Renderer* renderer = nullptr;
  Document document{};
  std::function<void()> on_arrival{};
  /// Whether a slow picture comes in stages, which costs a copy of each picture.
  bool in_stages = false;
};

/// One request for a page, and then its result. Destroying its last copy cancels the request.
class Load {
 public:
  /// While the queue is full, it keeps asking. After any other refusal it is done at once, and
  /// nobody is told.
  Load(const PageSupply& supply, int page, const PageRequest& request, Priority priority);

  void set_priority(Priority priority);
  bool done() const { return state_->done; }
  /// A default Page until it is done, and if it has failed.
  const Page& page() const { return state_->page; }
  /// Until it is done: what there is so far of a slow picture.
  const Page& partial() const { return state_->partial; }
  const std::string& error() const { return state_->error; }

 private:
  struct State {
    ~State();
    PageSupply supply;
    int index = 0;
    PageRequest request;
    bool done = false;
    Task<Page> task;  // Until its reply has run.
    Timer retry;
    Priority priority = Priority::normal;
    Page page;
    Page partial;
    std::string error;
  };

  static void ask(const std::shared_ptr<State>& state);
  static void ask_later(const std::shared_ptr<State>& state);

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

/// How many pages that are not in view may be under way: for a copy, a search and looking ahead.
std::size_t background_loads(const PageSupply& supply);

}  // namespace spool::pdf::view
