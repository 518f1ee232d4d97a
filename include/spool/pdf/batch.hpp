#pragma once

// Whole jobs: many files in, many files out. The spool command is a client of these three calls.

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <spool/pdf/batch_hooks.hpp>
#include <spool/pdf/document.hpp>
#include <spool/pdf/error.hpp>
#include <spool/pdf/facts.hpp>
#include <spool/pdf/image.hpp>
#include <spool/pdf/options.hpp>
#include <spool/pdf/renderer.hpp>
#include <spool/pdf/warning.hpp>
#include <spool/spool.hpp>

namespace spool::pdf {

/// Share `index`, from 0, of `count`. Given the same inputs, the shares cover each page once.
struct Shard {
  int index = 0;
  int count = 1;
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

struct BatchOptions {
  /// Files, "-" for standard input, and folders. A folder is searched recursively, in sorted order,
  /// for ".pdf" in any letter case, without dot files and linked folders.
  std::vector<std::filesystem::path> inputs{};
  /// A folder, made if missing, that mirrors what is below each input folder. A name that ends in
  /// an image extension (".txt" for text_batch) is one file, in the format that it names. If this
  /// is empty no file is written, and pages arrive in order.
  std::filesystem::path output{};
  /// Names the files in the folder, from {stem}, {name}, {page}, {page:04} and {ext}. By default
  /// "{stem}-{page}.{ext}", and "{stem}.{ext}" for text_batch. Without {page}, TIFF and text files
  /// hold all pages of their input.
  std::string name{};
  /// As people type them, so from 1: "1-3,7,10-", "last", "odd", "even". Empty is all.
  std::string pages{};
  RenderOptions render{};
  /// With `text`, each image in a folder gets a ".txt" beside it. So it does with `only_needs_ocr`,
  /// and then a page that is not drawn gets the ".txt" alone.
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
  /// If set, the folder mirrors each input's place below this one.
  std::filesystem::path root{};
  Priority priority = Priority::normal;
  /// Stops the batch: pages under way are reported as cancelled, and unfinished files vanish.
  CancelToken token{};
  /// In place of `output`: is given the pages in order, as one stream. TIFF pages are joined, other
  /// images follow one another, and text has a form feed after each page.
  std::function<void(std::span<const std::byte> bytes)> stream{};
  /// Called as pages finish, and four times a second while none does.
  std::function<void(const BatchProgress& progress)> on_progress{};
  /// Has open_batch read each outline, and fill in DocumentReport::pages.
  bool navigation = false;
  /// For language bindings.
  detail::BatchHooks hooks{};
};

enum class PageStatus { ok, skipped, failed, cancelled };

/// The status as it is spelled above. The text is static and ends in a NUL.
std::string_view to_string(PageStatus status) noexcept;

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
  /// The page itself, if it is `ok`. Both are empty where one file holds all pages of an input.
  EncodedImage image{};
  std::string text{};
  /// If EncodeOptions::words is set and the page is `ok`.
  std::vector<Word> words{};
  /// Set like `chars`, except for a page that the first release of spool wrote and this run
  /// skipped.
  std::optional<PageFacts> facts{};
};

/// An input of open_batch: either `document` or `error` is set.
struct DocumentReport {
  std::filesystem::path file{};
  Document document{};
  std::optional<Error> error{};
  /// With BatchOptions::navigation, one for each page. It is none where the page failed to load.
  std::vector<std::optional<PageInfo>> pages{};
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

/// An option of a batch makes no sense. Nothing has been written.
class BatchOptionError : public std::invalid_argument {
 public:
  /// `option` must be a string literal.
  BatchOptionError(const char* option, const std::string& cause);

  /// The field of BatchOptions, such as "pages".
  std::string_view option() const noexcept { return option_; }
  /// what(), without the field's name.
  std::string_view cause() const noexcept;

 private:
  const char* option_;
};

using PageCallback = std::function<void(const PageReport& report)>;
using DocumentCallback = std::function<void(const DocumentReport& report)>;

// A batch blocks the calling thread, which runs every callback; to put one in
// the background, submit it as a task. While a callback runs no more pages are started, so a slow
// one holds rendering back. An exception from one cancels the batch and leaves the call. A bad
// input or page is reported, never thrown. Several batches may share a Renderer.

/// Renders pages to image files. They are reported as they finish, unless `output` says otherwise.
BatchSummary render_batch(Renderer& renderer, const BatchOptions& options,
                          const PageCallback& on_page = {});

/// Extracts the text of pages. Of `render` it uses only `crop`, and of `encode` `order` and
/// `words`.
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
/// Sets what the extension of an output's name implies: `mono` for ".pbm" and `gray` for ".pgm".
void apply_extension(const std::filesystem::path& name, RenderOptions& render);
}  // namespace detail

}  // namespace spool::pdf
