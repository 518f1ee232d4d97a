#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "base/quote.hpp"
#include "pdf/batch/output/destination.hpp"
#include "pdf/batch/output/joined_file.hpp"

namespace spool::pdf::batch {
namespace {

/// Gives the pages to BatchOptions::stream. If there is no stream, it only reports them.
class PageStream final : public Destination {
 public:
  explicit PageStream(const OutputContext& context)
      : Destination({.pages_in_order = context.options.stream || context.options.ordered}, nullptr),
        reporter_(context.reporter) {
    if (context.options.stream) joiner_.emplace(context, std::ref(context.options.stream));
  }

  void open(std::size_t /*inputs*/) override {}
  void admit(BatchItem& /*item*/, std::span<const int> /*chosen*/) override {}

  void put(const BatchItem& /*item*/, PageReport report) override {
    if (joiner_) joiner_->add(report);
    if (is_full()) reporter_.stop(*report.error);
    reporter_.report(std::move(report));
  }

  void finish() override {
    if (joiner_) joiner_->finish();
  }

  // A full TIFF file stops the batch, but keeps the pages that it has.
  void abandon() override {
    if (is_full()) finish();
  }

 private:
  bool is_full() const { return joiner_ && joiner_->is_full(); }

  Reporter& reporter_;
  std::optional<PageJoiner> joiner_;
};

class OneFile final : public Destination {
 public:
  explicit OneFile(const OutputContext& context)
      : Destination({.pages_in_order = true}, nullptr),
        context_(context),
        path_(context.options.output.string()),
        holds_one_page_(!context.joins_pages()) {}

  void open(std::size_t inputs) override {
    if (holds_one_page_ && inputs > 1) refuse("several inputs");
    file_.emplace(path_, context_);
  }

  void admit(BatchItem& item, std::span<const int> chosen) override {
    expect_other_than_input(item, path_);
    if (!holds_one_page_) return;
    if (owner_) {
      throw Error(
          ErrorCode::name_clash,
          base::in_quotes(path_) + " is taken by an earlier input, " + base::in_quotes(*owner_),
          item.input.name);
    }
    if (chosen.size() > 1) refuse(std::to_string(chosen.size()) + " pages");
    owner_ = item.input.name;
  }

  void put(const BatchItem& /*item*/, PageReport report) override {
    if (report.page) {
      try_writing(report, [&] {
        file_->add(report);
        if (file_->pages().is_full()) context_.reporter.stop(*report.error);
        if (holds_one_page_) file_->commit();
        if (report.status == PageStatus::ok && context_.is_in_output(report)) report.output = path_;
      });
    }
    if (!holds_one_page_ && report.status == PageStatus::ok) context_.reporter.add_uncommitted();
    context_.reporter.report(std::move(report));
  }

  void finish() override {
    if (holds_one_page_) return;
    PageReport report{.file = path_};
    try_writing(report, [this] { file_->commit(); });
    if (report.error) return context_.reporter.report(std::move(report));
    context_.reporter.take_uncommitted();
  }

  // A full TIFF file stops the batch, but keeps the pages that it has.
  void abandon() override {
    if (file_ && file_->pages().is_full()) finish();
  }

 private:
  [[noreturn]] void refuse(const std::string& surplus) const {
    throw OptionError("output", base::in_quotes(path_) + " holds one page, but there are " +
                                    surplus +
                                    "; choose one page, or name a folder or a .tiff file");
  }

  template <class Write>
  void try_writing(PageReport& report, const Write& write) {
    try {
      write();
    } catch (const std::system_error& error) {
      context_.reporter.mark_unwritten(report, path_, error.code());
      context_.reporter.stop(*report.error);
    }
  }

  OutputContext context_;
  std::string path_;
  bool holds_one_page_;
  std::optional<std::string> owner_;
  std::optional<JoinedFile> file_;
};

}  // namespace

std::unique_ptr<Destination> make_page_sequence(const OutputContext& context) {
  if (context.options.output.empty()) return std::make_unique<PageStream>(context);
  return std::make_unique<OneFile>(context);
}

}  // namespace spool::pdf::batch
