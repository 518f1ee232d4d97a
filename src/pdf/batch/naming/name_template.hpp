#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spool::pdf::batch {

/// True for a relative path with no NUL, and no step that is empty, "." or "..".
bool stays_inside(std::string_view path);

/// The output names of one input: fixed text, with gaps for the page number.
class NamePattern {
 public:
  explicit NamePattern(std::string fixed_text = {}) : text_(std::move(fixed_text)) {}

  /// `page` counts from 0, and is written from 1.
  std::string name(int page, int page_count) const;

  /// Equal for any two inputs whose names might be the same, whatever their page counts turn out to
  /// be.
  std::string clash_key() const;

 private:
  friend class NameTemplate;

  struct Gap {
    std::size_t at = 0;
    int width = 0;
  };
  std::string text_;
  std::vector<Gap> gaps_;
};

/// A template such as "{stem}-{page}.{ext}". It is parsed once, and what is put into it never is,
/// so braces in a file's name are only braces.
class NameTemplate {
 public:
  /// Throws std::invalid_argument, also for a template that leads out of the output folder.
  NameTemplate(std::string_view text, std::string_view extension);

  bool has_page() const;

  /// The pattern of the input called `file_name`, in `folder`, which is empty or ends in a slash.
  NamePattern bind(std::string_view folder, std::string_view file_name) const;

 private:
  enum class Field { text, stem, name, page };
  struct Part {
    Field field = Field::text;
    std::string text{};
    int width = 0;  ///< Of a page number; 0 is that of the page count.
  };
  static Part parse_field(std::string_view field, std::string_view extension);

  std::vector<Part> parts_;
};

}  // namespace spool::pdf::batch
