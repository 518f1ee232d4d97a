#pragma once

// Whole jobs: many files in, and pages or files out.

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <spool/detail/fork_guard.hpp>
#include <spool/pdf/document.hpp>
#include <spool/pdf/error.hpp>
#include <spool/pdf/options.hpp>
#include <spool/pdf/page.hpp>
#include <spool/pdf/renderer.hpp>
#include <spool/pdf/request.hpp>
#include <spool/pdf/source.hpp>
#include <spool/pdf/warning.hpp>
#include <spool/spool.hpp>

namespace spool::pdf {

/// Share `index`, from 0, of `count`. Given the same inputs, the shares cover each page once.
struct Shard {
  int index = 0;
  int count = 1;

  friend bool operator==(const Shard&, const Shard&) = default;
};

struct BatchProgress {
  /// Pages reported or about to be, whatever their status.
  int pages_done = 0;
  /// Pages in the whole batch: an estimate until every input is open, and 0 before the first is.
  int pages_expected = 0;
  bool exact = false;
  /// The page that has been under way for longest, and for how long, with any wait for a worker. It
  /// has no page number while its input is being opened, and no file if nothing is under way.
  std::filesystem::path oldest_file{};
  std::optional<int> oldest_page{};
  std::chrono::nanoseconds oldest_age{};
};

enum class Embedded { attachments, images };
constexpr auto names(Embedded /*unused*/) { return std::array{"attachments", "images"}; }

struct BatchOptions {
  /// Files, "-" for standard input, and folders. A folder is searched recursively, in sorted order,
  /// for ".pdf" in any letter case, without dot files and linked folders.
  std::vector<std::filesystem::path> inputs{};
  /// A folder, made if missing, that mirrors what is below each input folder. A name that ends in
  /// an image extension (".txt" or ".md" without a picture) is one file, in the format that it
  /// names. If this is empty no file is written. Where text is asked for beside a picture, each
  /// image gets a
  /// ".txt" or ".md" beside it, and a page that Only::needs_ocr does not draw gets that alone.
  std::filesystem::path output{};
  /// Names the files in the folder, from {stem}, {name}, {page}, {page:04} and {ext}. By default
  /// "{stem}-{page}.{ext}", and "{stem}.{ext}" without a picture. Without {page}, TIFF and text
  /// files hold all pages of their input.
  std::string name{};
  /// As people type them, so from 1: "1-3,7,10-", "last", "odd", "even". Empty is all.
  std::string pages{};
  /// These two stand for the PageRequest of render_batch and text_batch. A Batch refuses them.
  RenderOptions render{};
  EncodeOptions encode{};
  /// User or owner passwords, tried in turn on each locked input.
  std::vector<std::string> passwords{};
  /// Skips pages that the folder holds from the same input and options, whichever batch wrote them.
  bool resume = false;
  Shard shard{};
  /// A file or pipe of more inputs, one a line, read as the batch goes. "-" is standard input.
  std::filesystem::path files_from{};
  /// Names in `files_from` end in a NUL instead.
  bool null_separated = false;
  /// If set, the folder mirrors each input's place below this one. For bytes or a descriptor, that
  /// is the place that its name gives, if it is below.
  std::filesystem::path root{};
  Priority priority = Priority::normal;
  /// Stops the batch: pages under way are reported as cancelled, and unfinished files vanish.
  CancelToken token{};
  /// In place of `output`: is given the pages in order, as one stream. TIFF pages are joined, other
  /// images follow one another, and text has a form feed after each page.
  std::function<void(std::span<const std::byte> bytes)> stream{};
  /// Called as pages finish, and four times a second while none does.
  std::function<void(const BatchProgress& progress)> on_progress{};
  /// Has open_batch read each outline, and fill in DocumentReport::pages and attachments.
  bool navigation = false;
  /// Where there is no output and no stream, reports pages in order. Otherwise as they finish.
  bool ordered = true;
  /// Lets Batch::add go on after the first Batch::next. The batch then ends only after close().
  bool keep_open = false;
  /// In place of pages, writes these files of each input to a folder in `output` that is named
  /// after it, and reports each file, in order. It replaces none: a name that is taken gets a
  /// number.
  EnumSet<Embedded> extract{};
  spool::detail::NotInAwait not_in_await{};
};

enum class PageStatus { ok, skipped, failed, cancelled };
constexpr auto names(PageStatus /*unused*/) {
  return std::array{"ok", "skipped", "failed", "cancelled"};
}

/// A `mask` belongs to the image before it.
enum class FileKind { attachment, image, mask };
constexpr auto names(FileKind /*unused*/) { return std::array{"attachment", "image", "mask"}; }

/// What a report of BatchOptions::extract is about.
struct ExtractedFile {
  /// None where a whole input or page failed.
  std::optional<FileKind> kind{};
  /// Attachment::name.
  std::string name{};
  /// In bytes, if it was written.
  std::optional<std::int64_t> size{};
};

/// What became of a page, or of an input that failed as a whole.
struct PageReport {
  /// The input, as it was named or found.
  std::filesystem::path file{};
  /// From 0. None where the whole input failed.
  std::optional<int> page{};
  /// None where the input did not open.
  std::optional<int> page_count{};
  PageStatus status = PageStatus::ok;
  /// The file that holds the page, if any. It is whole by now, unless the whole batch goes into it.
  std::filesystem::path output{};
  /// Of the image; 0 where there is none.
  int width = 0;
  int height = 0;
  double dpi = 0;
  /// How long workers spent on the page, or on the open that failed. It is set for a timeout too.
  std::chrono::nanoseconds elapsed{};
  std::vector<Warning> warnings{};
  /// How many Unicode characters the page's text has, if it was extracted.
  std::optional<int> chars{};
  /// Set exactly when the status is `failed`.
  std::optional<Error> error{};
  /// The page itself, if it is `ok`. Where one file holds all pages of an input, it has neither its
  /// picture's bytes nor its text.
  Page result{};
  /// These three are copies from `result`.
  EncodedImage image{};
  std::string text{};
  std::vector<Word> words{};
  /// Set like `chars`, except for a skipped page whose resume record has none.
  std::optional<PageFacts> facts{};
  /// Those that were asked for, whatever the status.
  Parts parts{};
  /// Set exactly with BatchOptions::extract. `page` is then none for an attachment of the document.
  std::optional<ExtractedFile> extracted{};
};

/// An input of open_batch: either `document` or `error` is set.
struct DocumentReport {
  std::filesystem::path file{};
  Document document{};
  std::optional<Error> error{};
  /// With BatchOptions::navigation, one for each page. It is none where the page failed to load.
  std::vector<std::optional<PageInfo>> pages{};
  /// With BatchOptions::navigation, unless they could not be listed.
  std::optional<std::vector<Attachment>> attachments{};
};

/// How many reports had each status, and whether the batch got to its end.
struct BatchSummary {
  int ok = 0;
  int skipped = 0;
  int failed = 0;
  int cancelled = 0;
  /// The token, or the executor's shutdown, stopped it.
  bool interrupted = false;
  /// The failure, reported like any other, after which it was useless to go on: a full disk, say.
  std::optional<Error> stopped_by{};
};

namespace detail {
class BatchState;
}

/// Makes the same request of each page of many inputs, a bounded distance ahead of the caller.
///
///     Batch batch(renderer, {.dpi = 300, .text = true});
///     batch.add("inbox/");
///     batch.add(Source::bytes(upload), "upload.pdf");
///     while (const auto report = batch.next()) use(report->result);
///
/// It has no thread of its own. Whoever is in next() starts pages, writes the files and calls
/// BatchOptions::stream and on_progress, so a slow caller holds rendering back. A bad input or page
/// is reported, never thrown. Any thread may make any call, and each report is given once. Several
/// batches may share a Renderer, which must outlive them.
class Batch {
 public:
  /// Throws OptionError. It writes nothing yet. If the pages go to files or a stream, their format
  /// is by default that of an extension in `output` or `name`, or else PNG.
  Batch(Renderer& renderer, const PageRequest& request,
        const BatchOptions& options = BatchOptions());
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  /// Cancels what is left, and removes unfinished files. It waits for a next_task() to let go.
  ~Batch();

  /// Adds a file, a folder, bytes or a descriptor, after BatchOptions::inputs and `files_from`. It
  /// never blocks. Throws std::logic_error once the batch is closed.
  ///
  /// Reports call it `name`, by default its path, and its outputs are named after the last part of
  /// that. They go in `folder` below the output folder, if that is set. Only a path can be skipped
  /// by `resume`.
  void add(Source source, std::string name = {}, std::string folder = {});
  /// Adds an input that could not be fetched. It is reported in its place, by the error's file().
  void add_failure(const Error& error);
  /// For a thread that feeds a batch, while another calls next(), with `keep_open`: blocks until
  /// there is room for more. By then all that was added has been opened, unless the batch is a
  /// shard. False if it takes no more, as when it is cancelled.
  bool wait_for_room();
  /// Says that nothing more will be added. Without `keep_open` the first next() does that.
  void close();

  /// Blocks until the next report: of a page, or of an input that failed as a whole. Nothing at the
  /// end, or once the time is up; ended() tells which. An exception from a callback leaves this
  /// call and ends the batch. So does an OptionError that only an input can reveal, such as one PNG
  /// file for many pages.
  std::optional<PageReport> next(Timeout timeout = Timeout::never());
  /// The same as a task of the renderer's executor, which holds no thread while it waits.
  /// Cancelling it loses no report. It takes a reply and TaskOptions as Executor::spawn does.
  template <detail::ReplyOrOptions<std::optional<PageReport>> R = TaskOptions>
  Task<std::optional<PageReport>> next_task(R&& reply = R(),
                                            const detail::After<R>& task = detail::After<R>(),
                                            detail::Guard<R> = {}) {
    if constexpr (detail::IsTaskOptions<R>) {
      return executor_.spawn(await_next(), reply);
    } else {
      return executor_.spawn(await_next(), std::forward<R>(reply), task);
    }
  }

  /// Stops the batch, as BatchOptions::token does. It does not block. Pages under way are still
  /// reported, as cancelled.
  void cancel();
  /// True once next() has given its last report.
  bool ended() const;
  /// Counts the reports that next() has given. The rest of it is set once ended() is true.
  BatchSummary summary() const;
  /// The request, with the format that the names imply.
  const PageRequest& request() const noexcept;

 private:
  detail::BatchState& state() const;
  Coroutine<std::optional<PageReport>> await_next();

  spool::detail::ForkGuard fork_guard_;
  Executor& executor_;
  std::shared_ptr<detail::BatchState> state_;
};

using BatchOptionError = OptionError;
using PageCallback = std::function<void(const PageReport& report)>;
using DocumentCallback = std::function<void(const DocumentReport& report)>;

/// A loop over a Batch of image files, with request_for(options.render, options.encode). An
/// exception from `on_page` cancels the batch and leaves the call.
BatchSummary render_batch(Renderer& renderer, const BatchOptions& options,
                          const PageCallback& on_page = {});

/// The same for text. Of `render` it uses only `crop`, and of `encode` `order` and `words`.
BatchSummary text_batch(Renderer& renderer, const BatchOptions& options,
                        const PageCallback& on_page = {});

/// Opens each input, and reports them in order. It uses only `inputs`, `passwords`, `files_from`,
/// `null_separated`, `root`, `priority`, `token` and `navigation`.
BatchSummary open_batch(Renderer& renderer, const BatchOptions& options,
                        const DocumentCallback& on_document);

/// The format that a name's extension stands for, in any letter case.
std::optional<Format> format_of(const std::filesystem::path& name);

/// Reads one password a line, from standard input for "-". A byte order mark, any kind of line end
/// and blank lines are fine. A file of over 1 MiB is refused. Throws std::runtime_error, which
/// quotes no password.
std::vector<std::string> read_passwords(const std::filesystem::path& file);

namespace detail {
/// The request with all that the options imply, as a Batch makes it. Throws OptionError.
PageRequest settle(PageRequest request, const BatchOptions& options);

/// The files that a batch would open for these inputs, in order, and those that it would refuse.
struct FoundInput {
  std::string path{};
  std::optional<Error> error{};
};
std::vector<FoundInput> find_inputs(std::vector<std::filesystem::path> inputs);

/// The pages, from 0, that BatchOptions::pages chooses of a document. Throws OptionError.
std::vector<int> choose_pages(std::string_view pages, int page_count);
}  // namespace detail

}  // namespace spool::pdf
