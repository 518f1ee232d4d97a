#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spool::pdf {

/// The description of one option.
struct Option {
  /// How its value is written.
  enum class Kind {
    flag,     ///< "true" or "false".
    integer,  ///< From `least` to `most`.
    number,   ///< Such as "1.5". Some options also take a unit, as in "500ms" and "4G".
    numbers,  ///< As `value` shows, such as "0,0,306,396" for "X,Y,W,H".
    choice,   ///< One of `choices`, in any letter case. If it is repeatable, several with commas.
    text,
    file,
    folder
  };
  /// Which member of Options it sets.
  enum class Target { renderer, request, batch };
  /// What it changes in the files that a batch writes, and so whether the resume key has it.
  enum class Effect { none, picture, text, both };
  /// Which commands have a flag for it: render, also text, also info, or none.
  enum class Commands { render, pages, all, none };

  /// The keyword, such as "max_side". The flag has dashes in place of its underscores.
  std::string_view name{};
  /// The short flag, or 0.
  char letter = 0;
  /// What the help calls its value. It is empty for a flag.
  std::string_view value{};
  /// The heading that the help lists it under.
  std::string_view group{};
  /// A phrase, short enough for a completion menu.
  std::string_view summary{};
  /// Whole sentences that add to it.
  std::string_view details{};
  std::string default_value{};
  Kind kind = Kind::flag;
  std::vector<std::string_view> choices{};
  int least = 0;
  int most = 0;
  /// Each use adds to the earlier ones. Otherwise the last one counts.
  bool repeatable = false;
  Target target = Target::request;
  Effect effect = Effect::none;
  Commands commands = Commands::pages;
};

}  // namespace spool::pdf
