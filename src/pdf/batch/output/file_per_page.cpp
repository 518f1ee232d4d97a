#include <memory>
#include <span>
#include <string>
#include <utility>

#include "base/quote.hpp"
#include "pdf/batch/inputs/text.hpp"
#include "pdf/batch/output/destination.hpp"
#include "pdf/batch/output/output_file.hpp"

namespace spool::pdf::batch {
namespace {

class FilePerPage final : public Destination {
 public:
  FilePerPage(OutputContext context, std::unique_ptr<OutputFolder> folder)
      : Destination({.own_files = true}, std::move(folder)), context_(std::move(context)) {}

  void admit(BatchItem& item, std::span<const int> chosen) override {
    if (chosen.size() > 1 && !folder()->names_pages()) {
      throw Error(ErrorCode::name_clash,
                  "its " + std::to_string(chosen.size()) + " pages would all be called " +
                      base::in_quotes(item.name_of(0)) + ", as the name has no {page}",
                  item.input.name);
    }
    folder()->take_names(item, chosen, context_.sidecars());
  }

  void check_page(const BatchItem& item, PageReport& report) override {
    folder()->check_writable(item, report, context_.reporter);
  }

  void put(const BatchItem& /*item*/, PageReport report) override {
    context_.reporter.report(std::move(report));
  }

  void write(const BatchItem& item, PageReport& report) const override {
    const std::string path = folder()->path_of(item.name_of(*report.page));
    OutputFile file(path, context_.sidecars());
    file.write(context_.request.image ? report.result.bytes() : bytes_of(report.result.text()));
    file.write_sidecar(report.result.text());
    file.commit([&](const FileStamps& stamps) { context_.on_file(item, {&report, 1}, stamps); });
    if (context_.is_in_output(report)) report.output = path;
  }

 private:
  OutputContext context_;
};

}  // namespace

std::unique_ptr<Destination> make_file_per_page(const OutputContext& context,
                                                std::unique_ptr<OutputFolder> folder) {
  return std::make_unique<FilePerPage>(context, std::move(folder));
}

}  // namespace spool::pdf::batch
