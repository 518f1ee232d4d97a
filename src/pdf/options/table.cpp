// Every option that can be set by name: those of a request, from protocol/request_options.hpp, and
// those of a renderer and a batch, which are declared here.

#include "pdf/options/table.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/join.hpp"
#include "base/quote.hpp"
#include "os/file.hpp"
#include "pdf/options/formats.hpp"
#include "pdf/options/values.hpp"

namespace spool::pdf {
namespace options {
namespace {

using protocol::DeclaredOption;

struct Behaviour {
  std::function<void(Options&, std::string_view)> set{};
  std::function<std::string(const Options&)> get = [](const Options&) { return std::string(); };
  std::function<void(const Options&)> check = [](const Options&) {};
};

template <class Owner>
constexpr Option::Target target_of =
    std::is_same_v<Owner, RendererOptions> ? Option::Target::renderer
    : std::is_same_v<Owner, PageRequest>   ? Option::Target::request
                                           : Option::Target::batch;

template <class Owner>
auto& member_for(auto& options) {
  return std::get<static_cast<std::size_t>(target_of<Owner>)>(
      std::tie(options.renderer, options.request, options.batch));
}

class Table {
 public:
  Table() {
    declare_output();
    std::apply([this](const auto&... option) { (add(option), ...); }, protocol::request_options);
    declare_shorthands();
    declare_inputs();
    declare_limits();
    declare_long_jobs();
  }

  std::span<const Option> options() const { return options_; }
  const Behaviour& behaviour_of(const Option& option) const {
    return behaviours_[static_cast<std::size_t>(&option - options_.data())];
  }

 private:
  struct Entry {
    Option& option;
    Behaviour& behaviour;
  };
  using Commands = Option::Commands;
  using Kind = Option::Kind;
  using enum Option::Effect;

  /// For an option that no one member holds. The caller says how to set it.
  Entry add(Option::Target target, Option::Effect effect, Kind kind, const OptionText& text) {
    const Commands usual = effect == picture ? Commands::render : Commands::pages;
    options_.push_back({.name = text.name,
                        .letter = text.letter,
                        .value = text.value,
                        .group = text.group,
                        .summary = text.summary,
                        .details = text.details,
                        .default_value = std::string(text.default_value),
                        .kind = kind,
                        .least = text.least,
                        .most = text.most,
                        .target = target,
                        .effect = effect,
                        .commands = text.commands.value_or(usual)});
    return {options_.back(), behaviours_.emplace_back()};
  }

  template <class Owner, class T>
  Entry add(const DeclaredOption<Owner, T>& declared) {
    const OptionText& text = declared.text;
    const auto member = declared.member;
    const T by_default = Owner().*member;
    const Entry entry = add(target_of<Owner>, declared.effect, Value<T>::kind, text);
    if (text.default_value.empty() && Value<T>::is_valid(text, by_default)) {
      entry.option.default_value = Value<T>::write(by_default);
    }
    if constexpr (Value<T>::kind == Kind::choice) entry.option.choices = Value<T>::choices();
    entry.option.repeatable = requires { Value<T>::repeatable; };
    entry.behaviour = {
        [=](Options& all, std::string_view value) {
          assign(text, value, member_for<Owner>(all).*member);
        },
        [=](const Options& all) { return Value<T>::write(member_for<Owner>(all).*member); },
        [=](const Options& all) { check(text, member_for<Owner>(all).*member, by_default); }};
    return entry;
  }

  Entry find(std::string_view name) {
    const auto found = std::find_if(options_.begin(), options_.end(),
                                    [&](const Option& option) { return option.name == name; });
    return {*found, behaviours_[static_cast<std::size_t>(found - options_.begin())]};
  }

  void keep_if_implied(std::string_view name, bool PageRequest::*flag) {
    Behaviour& behaviour = find(name).behaviour;
    behaviour.set = [set = behaviour.set, flag](Options& all, std::string_view value) {
      set(all, value);
      if (all.implied.member != flag) return;
      all.implied.own_value = std::exchange(all.request.*flag, true);
    };
  }

  // clang-format off
  void declare_output() {
    add(DeclaredOption(&BatchOptions::output, none,
      {.name = "output", .letter = 'o', .value = "OUT", .group = "Output",
       .summary = "Folder or file for the pages",
       .details = "A folder is made if missing. A name ending in an image extension, or for text in "
                  ".txt or .md, is one file.",
       .commands = Commands::none}));
    add(DeclaredOption(&BatchOptions::name, none,
      {.name = "name", .value = "TEMPLATE", .group = "Output",
       .summary = "How to name the files in the folder",
       .details = "Made of {stem}, {name}, {page}, {page:04} and {ext}; {page} is padded to the page "
                  "count's width. Without it, TIFF and text files hold all pages of their input.",
       .default_value = "{stem}-{page}.{ext}, and {stem}.{ext} for text"}));
    add(DeclaredOption(&BatchOptions::extract, none,
      {.name = "extract", .value = "KINDS", .group = "Output",
       .summary = "Write these embedded files in place of pages", .commands = Commands::none}));
    add(DeclaredOption(&BatchOptions::ordered, none,
      {.name = "ordered", .group = "Output", .summary = "Give pages in order, not as they finish",
       .details = "It is for a batch that writes no files.", .commands = Commands::none}));
    const Entry pages = add(DeclaredOption(&BatchOptions::pages, none,
      {.name = "pages", .letter = 'p', .value = "PAGES", .group = "Pages and size",
       .summary = "Which pages, counted from 1",
       .details = "Such as 1-3,7,10- or last, odd, even. Clamped to each file; an error only if "
                  "nothing is left.",
       .default_value = "all"}));
    pages.option.repeatable = true;
    pages.behaviour.set = [](Options& all, std::string_view more) {
      if (more.empty()) throw OptionError("pages", "it chooses no page");
      detail::choose_pages(more, 0);
      all.batch.pages.append(all.batch.pages.empty() ? "" : ",").append(more);
    };
  }

  void declare_shorthands() {
    const Entry format = find("format");
    format.option.choices = format_words();
    format.behaviour.set = [](Options& all, std::string_view given) {
      const std::string word = base::lower_case(given);
      if (!format_called(word)) {
        refuse({.name = "format"}, given, "one of " + base::join(format_words(), ", "));
      }
      auto& [member, own_value] = all.implied;
      if (member != nullptr) all.request.*member = own_value;
      member = flag_implied_by(word);
      if (member != nullptr) own_value = all.request.*member;
      set_format(all.request, word);
    };
    keep_if_implied("gray", &PageRequest::gray);
    keep_if_implied("mono", &PageRequest::mono);
    add(Option::Target::request, none, Kind::flag,
      {.name = "words", .group = "Text and parts", .summary = "Short for --parts words"})
      .behaviour.set = [](Options& all, std::string_view value) {
        bool wanted = false;
        assign({.name = "words"}, value, wanted);
        all.request.parts.set(Part::words, wanted);
      };
  }

  void declare_inputs() {
    const Entry password = add(Option::Target::batch, none, Kind::text,
      {.name = "password", .value = "PASSWORD", .group = "Input",
       .summary = "A user or owner password to try",
       .details = "Other users of the machine can see a command line, but not --password-file or "
                  "SPOOL_PASSWORD.",
       .commands = Commands::all});
    password.option.repeatable = true;
    password.behaviour.set = [](Options& all, std::string_view word) {
      if (!word.empty()) all.batch.passwords.emplace_back(word);
    };
    const Entry file = add(Option::Target::batch, none, Kind::file,
      {.name = "password_file", .value = "FILE", .group = "Input",
       .summary = "Passwords to try, one a line", .details = "At most 1 MiB.",
       .commands = Commands::all});
    file.option.repeatable = true;
    file.behaviour.set = [](Options& all, std::string_view name) {
      std::filesystem::path path;
      assign({.name = "password_file"}, name, path);
      try {
        for (std::string& word : read_passwords(path)) all.batch.passwords.push_back(std::move(word));
      } catch (const std::runtime_error& error) {
        throw OptionError("password_file", error.what());
      }
    };
    add(DeclaredOption(&BatchOptions::files_from, none,
      {.name = "files_from", .value = "FILE", .group = "Input",
       .summary = "Read more inputs from a list, one a line", .details = "- is standard input.",
       .commands = Commands::all}));
    add(DeclaredOption(&BatchOptions::null_separated, none,
      {.name = "null", .letter = '0', .group = "Input", .summary = "Names in the list end in a NUL",
       .details = "As find -print0 writes them.", .commands = Commands::all}));
    add(DeclaredOption(&BatchOptions::root, none,
      {.name = "root", .value = "DIR", .group = "Input",
       .summary = "Mirror where each input lies below DIR", .commands = Commands::all}))
      .option.kind = Kind::folder;
    add(DeclaredOption(&BatchOptions::keep_open, none,
      {.name = "keep_open", .group = "Input", .summary = "Take inputs until the batch is closed",
       .details = "Otherwise asking for its first report closes it.", .commands = Commands::none}));
  }

  void declare_limits() {
    const Entry fonts = add(DeclaredOption(&RendererOptions::font_dirs, both,
      {.name = "font_dir", .value = "DIR", .group = "Appearance",
       .summary = "Also look here for fonts that are not embedded"}));
    fonts.option.kind = Kind::folder;
    fonts.behaviour.set = [set = fonts.behaviour.set](Options& all, std::string_view path) {
      if (!os::is_folder(std::string(path))) refuse({.name = "font_dir"}, path, "a folder");
      set(all, path);
    };
    add(DeclaredOption(&RendererOptions::workers, none,
      {.name = "jobs", .letter = 'j', .value = "N", .group = "Limits", .summary = "Worker processes",
       .default_value = "one for each usable CPU, if memory allows", .most = 4096, .commands = Commands::all}));
    add(DeclaredOption(&RendererOptions::timeout, none,
      {.name = "timeout", .value = "TIME", .group = "Limits",
       .summary = "Limit for one page or one open",
       .details = "Such as 2, 2s, 500ms or 5m; 0 is none.", .commands = Commands::all}));
    const Entry memory = add(DeclaredOption(&RendererOptions::max_memory, none,
      {.name = "max_memory", .value = "SIZE", .group = "Limits", .summary = "Limit for one worker",
       .details = "In bytes, or such as 512M; 0 is none. A container may lower it.", .commands = Commands::all}));
    memory.option.default_value = write_bytes(RendererOptions().max_memory);
    memory.behaviour.set = [](Options& all, std::string_view size) {
      all.renderer.max_memory = read_bytes({.name = "max_memory"}, size);
    };
    add(DeclaredOption(&RendererOptions::max_pixels, none,
      {.name = "max_pixels", .value = "N", .group = "Limits", .summary = "Limit for one image",
       .details = "M is a million, and 0 is none.", .commands = Commands::render}));
    add(DeclaredOption(&RendererOptions::sandbox, none,
      {.name = "sandbox", .value = "MODE", .group = "Limits",
       .summary = "How strictly to confine the workers",
       .details = "auto uses what the kernel allows, and says what it does not.",
       .commands = Commands::all}));
    add(DeclaredOption(&RendererOptions::cancel_grace, none,
      {.name = "cancel_grace", .value = "TIME", .group = "Limits",
       .summary = "How long a worker may go on with a cancelled page", .commands = Commands::none}));
    add(DeclaredOption(&RendererOptions::nice, none,
      {.name = "nice", .value = "N", .group = "Limits",
       .summary = "How much nicer than this process the workers are",
       .details = "10 keeps a desktop program smooth.", .least = 0, .most = 19,
       .commands = Commands::none}));
    add(DeclaredOption(&RendererOptions::worker_path, none,
      {.name = "worker_path", .value = "FILE", .group = "Limits",
       .summary = "The spool-worker program", .commands = Commands::none}));
  }

  void declare_long_jobs() {
    add(DeclaredOption(&BatchOptions::resume, none,
      {.name = "resume", .group = "Long jobs", .summary = "Skip pages that are written already",
       .details = "Those from the same input with the same options, by any earlier run."}));
    add(DeclaredOption(&BatchOptions::shard, none,
      {.name = "shard", .value = "I/N", .group = "Long jobs", .summary = "Take share I, from 0, of N",
       .details = "The N shares cover each page once, and may write to one folder. A list is shared "
                  "out 1,024 names at a time, so a shorter one must end before work starts."}));
  }
  // clang-format on

  std::vector<Option> options_;
  std::vector<Behaviour> behaviours_;  // In the same order.
};

// Never destroyed, since threads may use it while the program exits.
const Table& table() {
  static const Table& table = *new Table;
  return table;
}

}  // namespace

std::string value_of(const Option& option, const Options& options) {
  return table().behaviour_of(option).get(options);
}

void check_ranges(Option::Target target, const Options& options) {
  for (const Option& option : all_options()) {
    if (option.target == target) table().behaviour_of(option).check(options);
  }
}

}  // namespace options

std::span<const Option> all_options() { return options::table().options(); }

const Option& option_called(std::string_view name) {
  std::string keyword(name);
  std::replace(keyword.begin(), keyword.end(), '-', '_');
  for (const Option& option : all_options()) {
    if (option.name == keyword) return option;
  }
  throw OptionError(base::shortened(name), "there is no such option");
}

bool detail::is_default(const Option& option, const Options& options) {
  return options::value_of(option, options) == options::value_of(option, {});
}

void Options::set(std::string_view name, std::string_view value) {
  options::table().behaviour_of(option_called(name)).set(*this, value);
}

}  // namespace spool::pdf
