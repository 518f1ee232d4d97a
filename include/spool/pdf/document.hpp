#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <spool/pdf/parts.hpp>
#include <spool/pdf/warning.hpp>

namespace spool::pdf {

namespace detail {
struct DocumentState;
struct Access;
}  // namespace detail

struct OutlineEntry {
  std::string title{};
  /// From 0. None if the entry leads to no page of this document.
  std::optional<int> page{};
  std::vector<OutlineEntry> children{};
  /// These are as in Link. An entry that leads nowhere has no kind.
  std::optional<LinkKind> kind{};
  std::string uri{};
  std::optional<double> left{};
  std::optional<double> top{};
  std::optional<double> zoom{};
  std::string target{};

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{Field("title", &OutlineEntry::title),
                      Field("page", &OutlineEntry::page, {.page_number = true}),
                      Field("children", &OutlineEntry::children),
                      Field("kind", &OutlineEntry::kind, {.sparse = true}),
                      Field("uri", &OutlineEntry::uri, {.sparse = true}),
                      Field("left", &OutlineEntry::left, {.sparse = true}),
                      Field("top", &OutlineEntry::top, {.sparse = true}),
                      Field("zoom", &OutlineEntry::zoom, {.sparse = true}),
                      Field("target", &OutlineEntry::target, {.sparse = true})};
  }
};

/// A document's table of contents, which viewers also call its bookmarks.
struct Outline {
  std::vector<OutlineEntry> entries{};
  /// It has over 100,000 entries, 64 levels or 16 MiB of titles, and the rest is left out.
  bool truncated = false;
};

/// An open PDF, as a copyable handle. No call blocks, any thread may make them, and they still
/// answer after the Renderer has gone. The document closes when its last handle and page have gone.
class Document {
 public:
  /// A handle to nothing: it has no pages, and rendering it throws std::invalid_argument.
  Document() noexcept = default;
  explicit operator bool() const noexcept { return state_ != nullptr; }

  /// What messages call it: OpenOptions::name, or else its path.
  const std::string& name() const noexcept;
  int page_count() const noexcept;
  /// Of the CropBox. Pages count from 0, and one too damaged to measure is 0 by 0. Throws Error
  /// (page_out_of_range).
  PageSize page_size(int page) const;
  /// True also where it opened without a password.
  bool encrypted() const noexcept;
  /// Such as "1.7"; empty if the file does not say.
  const std::string& pdf_version() const noexcept;
  /// In UTF-8, those of Title, Author, Subject, Keywords, Creator, Producer, CreationDate and
  /// ModDate that are set.
  const std::map<std::string, std::string>& metadata() const noexcept;
  /// Warning::xfa and Warning::portfolio. Each page repeats them.
  const std::vector<Warning>& warnings() const noexcept;
  /// Empty unless OpenOptions::outline was set.
  const Outline& outline() const noexcept;

  /// True for handles from the same open.
  friend bool operator==(const Document&, const Document&) = default;

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::DocumentState> state_;
};

}  // namespace spool::pdf
