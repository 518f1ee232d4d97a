#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/output/batch_item.hpp"
#include "pdf/batch/output/context.hpp"
#include "pdf/batch/output/output_folder.hpp"

namespace spool::pdf::batch {

/// Where the pages of a batch go. It writes each, and then reports it.
class Destination {
 public:
  struct Needs {
    bool pages_in_order = false;
    /// An input's pages cannot be split between shards.
    bool whole_inputs = false;
    /// Each page has a file of its own, which write() makes.
    bool own_files = false;
  };

  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  virtual ~Destination() = default;

  Needs needs() const { return needs_; }
  /// Null unless the inputs name the outputs.
  OutputFolder* folder() const { return folder_.get(); }

  /// Called first, with how many inputs have been named so far. Throws std::system_error, and
  /// OptionError to refuse the batch.
  virtual void open(std::size_t /*inputs*/) { folder_->create(); }
  /// Called for each input once it is open, with the pages that any shard takes of it. Throws Error
  /// to refuse the input, and OptionError to refuse the batch.
  virtual void admit(BatchItem& item, std::span<const int> chosen) = 0;
  /// Called before a page is made. It marks the report as failed if the page could not be written,
  /// which saves making it. The report then comes to put() like any other.
  virtual void check_page(const BatchItem& /*item*/, PageReport& /*report*/) {}
  /// With `own_files`, it comes before put() for a page that is `ok`. Other threads may call it,
  /// for several pages at once. Throws std::system_error.
  virtual void write(const BatchItem& /*item*/, PageReport& /*report*/) const {}
  /// Takes what has become of a page, or of a whole input. It is never given cancelled pages.
  virtual void put(const BatchItem& item, PageReport report) = 0;
  /// Called last: finish() if every page has been put, and otherwise abandon().
  virtual void finish() {}
  virtual void abandon() {}

 protected:
  Destination(Needs needs, std::unique_ptr<OutputFolder> folder)
      : needs_(needs), folder_(std::move(folder)) {}

 private:
  Needs needs_;
  std::unique_ptr<OutputFolder> folder_;
};

/// A file for each page.
std::unique_ptr<Destination> make_file_per_page(const OutputContext& context,
                                                std::unique_ptr<OutputFolder> folder);
/// A TIFF or text file for each input.
std::unique_ptr<Destination> make_file_per_input(const OutputContext& context,
                                                 std::unique_ptr<OutputFolder> folder);
/// One file or one stream for the whole batch, or nothing but the reports.
std::unique_ptr<Destination> make_page_sequence(const OutputContext& context);

/// The destination that the options ask for. It touches no file yet. Throws OptionError.
std::unique_ptr<Destination> make_destination(const OutputContext& context);

}  // namespace spool::pdf::batch
