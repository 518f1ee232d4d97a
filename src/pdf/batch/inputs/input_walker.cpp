#include "pdf/batch/inputs/input_walker.hpp"

#include <algorithm>
#include <functional>
#include <system_error>
#include <utility>

#include "base/quote.hpp"
#include "base/text.hpp"
#include "os/file.hpp"
#include "pdf/batch/inputs/url.hpp"

namespace spool::pdf {
namespace batch {
namespace {

namespace fs = std::filesystem;

Input bad_input(const std::string& name, ErrorCode code, std::string cause) {
  return {.name = name, .error = Error(code, std::move(cause), name)};
}

Input entry_in(Input folder, const std::string& entry) {
  folder.name += entry;
  if (folder.location) *folder.location += entry;
  return folder;
}

void end_in_slash(std::string& path) {
  if (path.find_last_of(os::path_separators) + 1 != path.size()) path += '/';
}

/// The path from `root` down to `folder`, in the form of Input::folder.
std::optional<std::string> path_below(const fs::path& root, const fs::path& folder) {
  const fs::path way = folder.lexically_normal().lexically_relative(root.lexically_normal());
  if (way.empty() || *way.begin() == "..") return std::nullopt;
  return way == "." ? std::string() : (way / "").generic_string();
}

}  // namespace

InputWalker::InputWalker(const BatchOptions& options, InputQueue<Input>* added)
    : options_(options), added_(added), standard_input_used_(options.files_from == "-") {
  if (std::count(options.inputs.begin(), options.inputs.end(), "-") + standard_input_used_ > 1) {
    throw OptionError("inputs", "standard input can be read only once");
  }
  if (!options.root.empty() && !os::is_folder(options.root)) {
    throw OptionError("root", base::in_quotes(options.root.string()) + " is not a folder");
  }
  if (options.files_from.empty()) return;
  try {
    using enum LineReader::Separator;
    list_.emplace(options.files_from, options.null_separated ? null : line_end);
    first_listed_ = list_->next();  // So that a file that is no list is refused before any work.
  } catch (const std::runtime_error& error) {
    throw OptionError("files_from", error.what());
  }
}

std::optional<Input> InputWalker::next() {
  std::optional<Input> input;
  while (!input && !ended() && !options_.token.cancelled()) {
    if (!tree_.empty()) {
      input = step_in_tree();
    } else if (next_argument_ < options_.inputs.size()) {
      input = begin({.name = options_.inputs[next_argument_++].string()});
    } else if (!first_listed_ && (!list_ || list_->ended())) {
      std::optional<Input> added = added_->take();
      if (!added) break;
      input = begin(std::move(*added));
    } else {
      std::optional<std::string> listed;
      try {
        listed = next_listed();
      } catch (const std::runtime_error& error) {
        // As the constructor would have, had the writer of the pipe been quicker.
        if (!has_listed_) throw OptionError("files_from", error.what());
        list_.reset();
        return bad_input(options_.files_from.string(), ErrorCode::io,
                         std::string("the rest of the list is lost: ") + error.what());
      }
      if (!listed && !list_->ended()) break;
      if (listed) input = begin({.name = resolve_listed(std::move(*listed))});
    }
  }
  return input;
}

bool InputWalker::ended() const {
  return tree_.empty() && next_argument_ == options_.inputs.size() && !first_listed_ &&
         (!list_ || list_->ended()) && (added_ == nullptr || added_->ended());
}

std::optional<std::string> InputWalker::next_listed() {
  auto listed = first_listed_ ? std::exchange(first_listed_, std::nullopt) : list_->next();
  has_listed_ = has_listed_ || listed;
  if (os::has_handles && listed && !base::valid_utf8(*listed)) {
    throw std::runtime_error("it has a name that is not in UTF-8");
  }
  return listed;
}

// A listed name is taken byte for byte. If there is no such file, it is tried without the blanks
// and quotes around it, and then below the root.
std::string InputWalker::resolve_listed(std::string listed) const {
  std::string_view bare = options_.null_separated ? listed : base::trim(listed);
  if (!options_.null_separated && bare.size() > 2 && bare.starts_with('"') && bare.ends_with('"')) {
    bare = bare.substr(1, bare.size() - 2);
  }
  if ((bare == listed && options_.root.empty()) || listed == "-" || os::is_present(listed)) {
    return listed;
  }
  if (os::is_present(bare)) return std::string(bare);
  if (os::is_present(options_.root / bare)) return (options_.root / bare).string();
  return listed;
}

std::optional<Input> InputWalker::begin(Input input) {
  if (input.source && input.folder.empty()) {
    const fs::path named = fs::path(input.name).parent_path();
    if (!named.empty() && !is_url(input.name)) input.folder = mirror_of(named).value_or("");
  }
  if (input.source || input.error) return input;
  if (input.is_standard_input()) {
    if (!std::exchange(standard_input_used_, true)) return input;
    return bad_input(input.name, ErrorCode::io, "standard input can be read only once");
  }
  const std::string& path = input.path();
  if (path.empty()) {
    return bad_input(input.name, ErrorCode::not_found,
                     input.name.empty() ? "the name is empty" : "no such file");
  }
  if (is_url(path) && !os::is_present(path)) {
    return bad_input(without_secrets(path), ErrorCode::not_found,
                     "it is a URL; download it first, or use the Python package");
  }
  const bool is_folder = os::is_folder(path);
  const auto mirror = mirror_of(is_folder ? fs::path(path) : fs::path(path).parent_path());
  if (!mirror) {
    return bad_input(input.name, ErrorCode::not_found,
                     "it is not below the root folder " + base::in_quotes(options_.root.string()));
  }
  input.folder += *mirror;
  if (!is_folder) return input;
  tree_had_input_ = false;
  return enter(input);
}

std::optional<Input> InputWalker::enter(const Input& place) {
  Folder folder{place, {}};
  end_in_slash(folder.place.name);
  if (folder.place.location) end_in_slash(*folder.place.location);
  const std::error_code error = os::list_folder(place.path(), [&](const os::FolderEntry& entry) {
    if (entry.name.starts_with('.')) return true;
    // A broken link counts, so that it is reported. A pipe does not: nobody may ever write to it.
    using Kind = os::FolderEntry::Kind;
    const Kind kind = entry.kind();
    if (kind == Kind::folder) {
      folder.entries.push_back(entry.name + '\0');
    } else if (kind == Kind::file && base::lower_case(entry.name).ends_with(".pdf")) {
      folder.entries.push_back(entry.name);
    }
    return true;
  });
  if (error)
    return bad_input(place.name, ErrorCode::io, "cannot read the folder: " + error.message());
  std::sort(folder.entries.begin(), folder.entries.end(), std::greater<>());
  tree_.push_back(std::move(folder));
  return std::nullopt;
}

std::optional<Input> InputWalker::step_in_tree() {
  Folder& folder = tree_.back();
  if (folder.entries.empty()) {
    const std::string name = std::move(folder.place.name);
    tree_.pop_back();
    if (!tree_.empty() || tree_had_input_) return std::nullopt;
    return bad_input(name, ErrorCode::not_found, "there is no PDF file in this folder");
  }
  std::string name = std::move(folder.entries.back());
  folder.entries.pop_back();
  std::optional<Input> input;
  if (name.ends_with('\0')) {
    name.pop_back();
    Input below = entry_in(folder.place, name);
    below.folder += name + '/';
    input = enter(below);
  } else {
    input = entry_in(folder.place, name);
  }
  tree_had_input_ = tree_had_input_ || input.has_value();
  // Now, so that ended() is true as soon as the last input has been given.
  while (input && !tree_.empty() && tree_.back().entries.empty()) tree_.pop_back();
  return input;
}

std::optional<std::string> InputWalker::mirror_of(const fs::path& folder) const {
  if (options_.root.empty()) return std::string();
  const fs::path root = os::absolute_path(options_.root);
  const fs::path place = os::absolute_path(folder.empty() ? "." : folder);
  // As written first, so that a link below the root keeps its place.
  if (auto way = path_below(root, place)) return way;
  std::error_code ignored;
  return path_below(fs::weakly_canonical(root, ignored), fs::weakly_canonical(place, ignored));
}

}  // namespace batch

std::vector<detail::FoundInput> detail::find_inputs(std::vector<std::filesystem::path> inputs) {
  const BatchOptions options{.inputs = std::move(inputs)};
  batch::InputWalker walker(options);
  std::vector<FoundInput> found;
  while (std::optional<batch::Input> input = walker.next()) {
    found.push_back({std::move(input->name), std::move(input->error)});
  }
  return found;
}

}  // namespace spool::pdf
