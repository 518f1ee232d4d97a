#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/bell.hpp"
#include "pdf/batch/input_feed.hpp"
#include "pdf/batch/job.hpp"
#include "pdf/batch/output_folder.hpp"

namespace spool::pdf::batch {

/// Opens a few inputs ahead of need, so that workers do not idle between documents.
class Opener {
 public:
  /// With `in_order`, jobs come out in input order. Without it only those of one family do, so that
  /// an input that is slow to open holds up no other. `folder`, if any, prepares each job.
  Opener(Renderer& renderer, const BatchOptions& options, InputFeed feed, const Bell& bell,
         const OutputFolder* folder, bool in_order);
  Opener(const Opener&) = delete;
  Opener& operator=(const Opener&) = delete;
  ~Opener();

  /// Starts as many opens as there is room for. True if it took any input.
  bool top_up();
  /// The next job that has opened or failed to, if there is one. Throws Cancelled if its open was.
  std::shared_ptr<Job> next();

  bool ended() const { return ahead_.empty() && feed_.ended(); }
  std::size_t under_way() const { return ahead_.size(); }
  InputFeed& feed() { return feed_; }

 private:
  struct Opening {
    std::shared_ptr<Job> job;
    std::optional<Task<Document>> task;  ///< None if the input was bad from the start.
    std::uint64_t bytes = 0;
  };

  void start(Input input);
  bool may_go(std::vector<Opening>::const_iterator place) const;
  static std::uint64_t weight_of(const Opening& opening);

  Renderer& renderer_;
  const BatchOptions& options_;
  InputFeed feed_;
  const Bell& bell_;
  const OutputFolder* folder_;
  bool in_order_;
  std::vector<Opening> ahead_;
};

}  // namespace spool::pdf::batch
