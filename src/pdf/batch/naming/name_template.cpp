#include "pdf/batch/naming/name_template.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/quote.hpp"
#include "pdf/batch/inputs/text.hpp"

namespace spool::pdf::batch {
namespace {

bool only_dots(std::string_view text) {
  return text.find_first_not_of('.') == std::string_view::npos;
}

void expect_plain_relative_path(std::string_view text) {
  if (stays_inside(text)) return;
  throw std::invalid_argument(base::in_quotes(text) +
                              " must name a file inside the output folder, without '..', '.' or "
                              "a slash at either end");
}

/// The name without its extension, unless that would leave "." or "..", which are folders.
std::string_view stem_of(std::string_view file_name) {
  const std::string_view stem = file_name.substr(0, file_name.rfind('.'));
  return only_dots(stem) ? file_name : stem;
}

}  // namespace

bool stays_inside(std::string_view path) {
  for (std::size_t at = 0; at <= path.size();) {
    const std::size_t end = std::min(path.find('/', at), path.size());
    const std::string_view step = path.substr(at, end - at);
    if (step.empty() || step == "." || step == "..") return false;
    at = end + 1;
  }
  return path.find('\0') == std::string_view::npos;
}

std::string NamePattern::name(int page, int page_count) const {
  const std::string number = std::to_string(page + 1);
  std::string name;
  std::size_t copied = 0;
  for (const Gap& gap : gaps_) {
    const std::size_t width =
        gap.width > 0 ? static_cast<std::size_t>(gap.width) : std::to_string(page_count).size();
    name.append(text_, copied, gap.at - copied);
    name.append(width - std::min(width, number.size()), '0').append(number);
    copied = gap.at;
  }
  return name.append(text_, copied);
}

std::string NamePattern::clash_key() const {
  // Digits next to a gap may be another input's page number: under "{stem}{page}", page 11 of "a"
  // has the name of page 1 of "a1". So they count as part of the gap.
  std::string clash_key;
  std::size_t copied = 0;
  for (const Gap& gap : gaps_) {
    if (copied < gap.at) clash_key.append(text_, copied, gap.at - copied);
    while (!clash_key.empty() && is_digit(clash_key.back())) clash_key.pop_back();
    clash_key += '\0';
    copied = std::max(copied, gap.at);
    while (copied < text_.size() && is_digit(text_[copied])) ++copied;
  }
  return clash_key.append(text_, copied);
}

NameTemplate::NameTemplate(std::string_view text, std::string_view extension) {
  expect_plain_relative_path(text);
  const auto add_character = [this](char c) {
    if (parts_.empty() || parts_.back().field != Field::text) parts_.emplace_back();
    parts_.back().text += c;
  };
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c != '{' && c != '}') {
      add_character(c);
    } else if (at + 1 < text.size() && text[at + 1] == c) {
      add_character(text[at++]);
    } else if (const std::size_t end = text.find('}', at); c == '{' && end != text.npos) {
      parts_.push_back(parse_field(text.substr(at, end + 1 - at), extension));
      at = end;
    } else {
      throw std::invalid_argument(base::in_quotes(text) + " has an unmatched '" + c +
                                  "'; write it twice to get the brace itself");
    }
  }
}

NameTemplate::Part NameTemplate::parse_field(std::string_view field, std::string_view extension) {
  if (field == "{stem}") return {.field = Field::stem};
  if (field == "{name}") return {.field = Field::name};
  if (field == "{ext}") return {.text = std::string(extension)};
  if (field == "{page}") return {.field = Field::page};
  if (constexpr std::string_view start = "{page:"; field.starts_with(start)) {
    const std::string_view digits = field.substr(start.size(), field.size() - start.size() - 1);
    constexpr int widest = 20;
    if (all_digits(digits) && digits.size() <= 3) {
      const int width = std::max(1, std::stoi(std::string(digits)));
      if (width <= widest) return {.field = Field::page, .width = width};
    }
    throw std::invalid_argument(base::in_quotes(field) +
                                " needs a width from 1 to 20, as in {page:04}");
  }
  throw std::invalid_argument(base::in_quotes(field) +
                              " is not one of {stem}, {name}, {page}, {page:04} and {ext}");
}

bool NameTemplate::has_page() const {
  return std::any_of(parts_.begin(), parts_.end(),
                     [](const Part& part) { return part.field == Field::page; });
}

NamePattern NameTemplate::bind(std::string_view folder, std::string_view file_name) const {
  NamePattern pattern{std::string(folder)};
  for (const Part& part : parts_) {
    switch (part.field) {
      case Field::text: pattern.text_ += part.text; break;
      case Field::stem: pattern.text_ += stem_of(file_name); break;
      case Field::name: pattern.text_ += file_name; break;
      case Field::page: pattern.gaps_.push_back({pattern.text_.size(), part.width}); break;
    }
  }
  return pattern;
}

}  // namespace spool::pdf::batch
