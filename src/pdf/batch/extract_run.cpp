// Inputs give lists, and lists give files. Many of each are with the workers at once, but they are
// taken in order, so that names and limits do not depend on which is done first.

#include "pdf/batch/extract_run.hpp"

#include <algorithm>
#include <cstdint>
#include <deque>
#include <limits>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <variant>
#include <vector>

#include "base/quote.hpp"
#include "os/file.hpp"
#include "pdf/batch/inputs/page_ranges.hpp"
#include "pdf/batch/naming/safe_name.hpp"
#include "pdf/batch/opener.hpp"
#include "pdf/batch/output/extraction_folder.hpp"

namespace spool::pdf::batch {
namespace {

/// How much one document's images may take: a reserve, and more for each byte that it stores them
/// in. The worker bounds its attachments.
class ImageBudget {
 public:
  explicit ImageBudget(const BatchItem& item)
      : unclaimed_(item.stamp ? static_cast<double>(item.stamp->size)
                              : std::numeric_limits<double>::max()) {}

  /// Before any work is spent on it. False if it is over the limit.
  bool admit(const EmbeddedImage& image) {
    constexpr double pixels_per_byte = 20'000;  // A blank page of a fax has as many.
    constexpr double growth = 1000;  // Times. A JPEG 2000 scan may grow by hundreds as a PNG.
    const double stored = std::min(static_cast<double>(image.stored_size), unclaimed_);
    unclaimed_ -= stored;
    bytes_ += stored * growth;
    pixels_ += stored * pixels_per_byte;
    return take(pixels_,
                image.format == Format::jpeg ? 0 : static_cast<double>(image.width) * image.height);
  }
  /// Once it has refused a file it refuses all, so that no more need be made.
  bool admit(const Bytes& file) {
    is_spent_ = is_spent_ || !take(bytes_, static_cast<double>(file.size()));
    return !is_spent_;
  }
  bool is_spent() const { return is_spent_; }

 private:
  static bool take(double& left, double wanted) {
    if (wanted > left) return false;
    left -= wanted;
    return true;
  }

  double unclaimed_;
  double pixels_ = 2e9;
  double bytes_ = 1 << 30;
  bool is_spent_ = false;
};

struct Extraction {
  explicit Extraction(std::shared_ptr<BatchItem> its_item)
      : item(std::move(its_item)), budget(*item) {}

  std::shared_ptr<BatchItem> item;
  ImageBudget budget;
  std::set<std::pair<std::int64_t, bool>> images_seen;  // Ids, and whether it is the mask.
  std::optional<std::string> place;                     // Set with its first file.
};

/// A list that a worker is making. With no task, it is the input's own error.
struct PendingList {
  std::shared_ptr<Extraction> of;
  std::optional<int> page{};
  std::optional<Task<AttachmentList::Result>> attachments{};
  std::optional<Task<ImageList::Result>> images{};
};

/// A file to write, or a failure to report in its place.
struct PendingFile {
  std::shared_ptr<Extraction> of;
  PageReport report{};
  std::variant<Attachment, EmbeddedImage> what{};
  std::string name{};
  std::optional<Task<Bytes>> task{};
};

template <class T>
bool is_under_way(const std::optional<Task<T>>& task) {
  return task && !has_ended(*task);
}

class ExtractRun final : public Run {
 public:
  ExtractRun(Renderer& renderer, const BatchOptions& options, Reporter& reporter,
             InputQueue<Input>& added, const Event& wake)
      : renderer_(renderer),
        options_(options),
        reporter_(reporter),
        ranges_(options.pages),
        window_(3 * static_cast<std::size_t>(renderer.options().workers)),
        folder_(options.output),
        waker_(renderer.executor(), options, wake),
        opener_(renderer, options, InputFeed(InputWalker(options, &added)), waker_, nullptr, true,
                false) {}

  ~ExtractRun() override {
    for (PendingFile& file : files_) give_up(file.task);
    for (PendingList& list : lists_) {
      give_up(list.attachments);
      give_up(list.images);
    }
  }

  Outcome advance() override {
    waker_.stop_watching();
    const auto done = [&] {
      return files_.empty() && lists_.empty() && !current_ && opener_.ended();
    };
    if (done()) return finish();
    try {
      options_.token.throw_if_cancelled();
      // More is started before a file is written, so that workers need not wait for that.
      bool moved = start_lists();
      moved = take_lists() || moved;
      start_files();
      moved = finish_file() || moved;
      if (options_.on_progress) {
        progress_.exact = opener_.ended();
        options_.on_progress(progress_);
      }
      if (reporter_.stopped()) return Outcome::ended;
      if (moved || done()) return Outcome::busy;
      if (waker_.watch(opener_.feed().awaited_fd())) return Outcome::idle;
    } catch (const Cancelled&) {  // By the batch's token, or by the executor's shutdown.
    } catch (const ShutDown&) {
    }
    reporter_.interrupt();
    return Outcome::ended;
  }

 private:
  /// The folder is made no sooner than it must be, as it may lie in one that is yet to be searched.
  Outcome finish() {
    try {
      os::make_folders(options_.output.string());
    } catch (const std::system_error&) {
      // Each file that belongs there has failed with the reason.
    }
    return Outcome::ended;
  }

  template <class What>
  auto start(const Extraction& of, What what) {
    return renderer_.read_blocking(of.item->document, std::move(what), waker_.task_options());
  }

  bool start_lists() {
    bool moved = opener_.start_opens();
    for (; lists_.size() < window_; moved = true) {
      if (!current_) {
        std::shared_ptr<BatchItem> item = opener_.next();
        if (!item) break;
        begin(std::make_shared<Extraction>(std::move(item)));
        continue;
      }
      BatchItem& item = *current_->item;
      const int page = item.pages[item.started++];
      lists_.push_back({.of = current_, .page = page, .images = start(*current_, ImageList{page})});
      if (item.started == item.pages.size()) current_.reset();
    }
    return moved;
  }

  void begin(const std::shared_ptr<Extraction>& extraction) {
    BatchItem& item = *extraction->item;
    try {
      if (!item.input.error) item.pages = ranges_.select_some(*item.page_count, item.input.name);
    } catch (const Error& error) {
      item.input.error = error;
    }
    if (item.input.error) return lists_.push_back({extraction});
    if (options_.extract.contains(Embedded::attachments)) {
      lists_.push_back({.of = extraction, .attachments = start(*extraction, AttachmentList{})});
    }
    if (!options_.extract.contains(Embedded::images)) return;
    current_ = extraction;
    progress_.pages_expected += static_cast<int>(item.pages.size());
  }

  bool take_lists() {
    bool moved = false;
    for (; !lists_.empty() && files_.size() < window_; lists_.pop_front(), moved = true) {
      const PendingList& list = lists_.front();
      if (is_under_way(list.attachments) || is_under_way(list.images)) break;
      if (list.images) ++progress_.pages_done;
      try {
        if (list.attachments) {
          add_attachments(list.of, list.attachments->get());
        } else if (list.images) {
          add_images(list.of, list.images->get());
        } else {
          fail(add_file(list.of, {}, {}).report, *list.of->item->input.error);
        }
      } catch (const Error& error) {
        fail(add_file(list.of, list.page, {}).report, error);
      }
    }
    return moved;
  }

  PendingFile& add_file(const std::shared_ptr<Extraction>& of, std::optional<int> page,
                        ExtractedFile facts) {
    PendingFile& file =
        files_.emplace_back(PendingFile{of, of->item->report_of(page, PageStatus::ok)});
    file.report.extracted = std::move(facts);
    return file;
  }

  void add_attachments(const std::shared_ptr<Extraction>& of, const std::vector<Attachment>& list) {
    for (const Attachment& attachment : list) {
      if (attachment.page && !std::ranges::binary_search(of->item->pages, *attachment.page))
        continue;
      PendingFile& file = add_file(of, attachment.page, {FileKind::attachment, attachment.name});
      file.what = attachment;
      file.name = safe_name(attachment.name);
    }
  }

  void add_images(const std::shared_ptr<Extraction>& of, const std::vector<EmbeddedImage>& list) {
    int number = 0;  // Shared images count too, so that a name does not depend on other pages.
    for (const EmbeddedImage& image : list) {
      if (!image.is_mask) ++number;
      if (image.id != 0 && !of->images_seen.emplace(image.id, image.is_mask).second) continue;
      PendingFile& file =
          add_file(of, image.page, {image.is_mask ? FileKind::mask : FileKind::image});
      file.what = image;
      file.name = page_names_.name(image.page, *of->item->page_count) + "-image-" +
                  std::to_string(number) + (image.is_mask ? "-mask" : "") +
                  (image.format == Format::jpeg ? ".jpg" : ".png");
      file.report.width = image.width;
      file.report.height = image.height;
      // The worker refuses what is over max_pixels, at no cost and with a better message.
      const std::int64_t most = renderer_.options().max_pixels;
      const bool is_vast = most > 0 && std::int64_t{image.width} * image.height > most;
      if (!is_vast && !of->budget.admit(image)) refuse(file);
    }
  }

  void start_files() {
    for (std::size_t at = 0; at < std::min(window_, files_.size()); ++at) {
      PendingFile& file = files_[at];
      if (file.task || file.report.error) continue;
      if (std::holds_alternative<EmbeddedImage>(file.what) && file.of->budget.is_spent()) {
        refuse(file);
        continue;
      }
      file.task = std::visit([&](const auto& what) { return start(*file.of, what); }, file.what);
    }
  }

  bool finish_file() {
    if (files_.empty() || is_under_way(files_.front().task)) return false;
    PendingFile& file = files_.front();
    try {
      if (file.task) write(file, file.task->get());
    } catch (const Error& error) {
      fail(file.report, error);
    }
    reporter_.report(std::move(file.report));
    files_.pop_front();
    return true;
  }

  void write(PendingFile& file, const Bytes& bytes) {
    const auto* attachment = std::get_if<Attachment>(&file.what);
    if (attachment == nullptr && !file.of->budget.admit(bytes)) return refuse(file);
    std::string place = place_of(*file.of);
    if (attachment != nullptr) {
      for (const std::string& name : attachment->folders)
        place = folder_.shared_folder(place, safe_name(name));
    }
    std::string path;
    try {
      folder_.write(place, file.name, bytes.bytes(), path);
      file.report.output = path;
      file.report.extracted->size = static_cast<std::int64_t>(bytes.size());
    } catch (const std::system_error& error) {
      PageReport unwritten = file.report;
      reporter_.mark_unwritten(unwritten, path, error.code());
      fail(file.report, *unwritten.error);
    }
  }

  /// Each input has a folder of its own, named after it.
  const std::string& place_of(Extraction& extraction) {
    if (extraction.place) return *extraction.place;
    const Input& input = extraction.item->input;
    std::string place;
    for (const std::filesystem::path& step : std::filesystem::path(input.folder)) {
      // The caller of Batch::add may have taken it from anywhere.
      if (!step.empty()) place = folder_.shared_folder(place, usable(step.string()));
    }
    const std::string stem = NameTemplate("{stem}", "").bind("", input.file_name()).name(0, 1);
    return extraction.place.emplace(folder_.own_folder(place, usable(stem)));
  }

  /// The user's own names stay as they are, where they can.
  static std::string usable(const std::string& step) {
    return stays_inside(step) && os::why_name_is_refused(step).empty() ? step : safe_name(step);
  }

  static void refuse(PendingFile& file) {
    fail(file.report,
         Error(ErrorCode::too_large,
               base::in_quotes(file.name) + " would take its images together over the limit",
               file.of->item->input.name));
  }

  static void fail(PageReport& report, const Error& error) {
    report.status = PageStatus::failed;
    report.error = error;
  }

  Renderer& renderer_;
  const BatchOptions& options_;
  Reporter& reporter_;
  const PageRanges ranges_;
  const std::size_t window_;  // How many lists, and how many files, may be with the workers.
  const NamePattern page_names_ = NameTemplate("page-{page}", "").bind("", "");
  ExtractionFolder folder_;
  Waker waker_;
  Opener opener_;
  std::shared_ptr<Extraction> current_;  // It has pages whose lists are yet to be started.
  std::deque<PendingList> lists_;
  std::deque<PendingFile> files_;
  BatchProgress progress_;
};

}  // namespace

std::unique_ptr<Run> make_extract_run(Renderer& renderer, const BatchOptions& options,
                                      Reporter& reporter, InputQueue<Input>& added,
                                      const Event& wake) {
  return std::make_unique<ExtractRun>(renderer, options, reporter, added, wake);
}

}  // namespace spool::pdf::batch
