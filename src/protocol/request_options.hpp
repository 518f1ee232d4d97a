#pragma once

// The one declaration of each option of a PageRequest. The wire format, the flags, Python's
// keywords, the setter of C and Pascal, the range checks, the reference and the resume key are all
// made from it. The member gives the option its kind and its default.

#include <limits>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>

#include <spool/pdf/option.hpp>
#include <spool/pdf/request.hpp>

namespace spool::protocol {

/// What pdf::Option says of an option, but for what follows from its member.
struct OptionText {
  std::string_view name{};
  char letter = 0;
  std::string_view value{};
  std::string_view group{};
  std::string_view summary{};
  std::string_view details{};
  /// For the help, where the member's default only means "not set".
  std::string_view default_value{};
  /// Of an integer. The member's default is allowed too, but cannot be set by name.
  int least = 1;
  int most = std::numeric_limits<int>::max();
  /// By default `render` for an option of the picture, and otherwise `pages`.
  std::optional<pdf::Option::Commands> commands{};
};

template <class Owner, class Value>
struct DeclaredOption {
  constexpr DeclaredOption(Value Owner::*its_member, pdf::Option::Effect its_effect,
                           const OptionText& its_text)
      : member(its_member), effect(its_effect), text(its_text) {}

  Value Owner::*member;
  pdf::Option::Effect effect;
  OptionText text;
};

// clang-format off
inline constexpr auto request_options = [] {
  using enum pdf::Option::Effect;
  using Commands = pdf::Option::Commands;
  using Request = pdf::PageRequest;
  return std::tuple{
    DeclaredOption(&Request::image, both,
      {.name = "image", .group = "Output", .summary = "Draw the page",
       .details = "Without it there is only the text and the parts.", .commands = Commands::none}),
    DeclaredOption(&Request::dpi, picture,
      {.name = "dpi", .letter = 'r', .value = "DPI", .group = "Pages and size",
       .summary = "Resolution", .default_value = "150"}),
    DeclaredOption(&Request::width, picture,
      {.name = "width", .value = "PIXELS", .group = "Pages and size",
       .summary = "Fit pages to this width, keeping their aspect"}),
    DeclaredOption(&Request::height, picture,
      {.name = "height", .value = "PIXELS", .group = "Pages and size",
       .summary = "Fit pages to this height, keeping their aspect",
       .details = "With --width, they fit inside both."}),
    DeclaredOption(&Request::stretch, picture,
      {.name = "stretch", .group = "Pages and size",
       .summary = "Meet --width and --height exactly, whatever the aspect"}),
    DeclaredOption(&Request::max_side, picture,
      {.name = "max_side", .value = "PIXELS", .group = "Pages and size",
       .summary = "Shrink pages until no side is longer", .details = "It never enlarges."}),
    DeclaredOption(&Request::region, picture,
      {.name = "region", .value = "X,Y,W,H", .group = "Appearance",
       .summary = "Draw only this part of each page",
       .details = "In output pixels from the top left, after scaling and turning. It also bounds "
                  "the text and the parts."}),
    DeclaredOption(&Request::gray, picture,
      {.name = "gray", .group = "Appearance", .summary = "Shades of grey"}),
    DeclaredOption(&Request::mono, picture,
      {.name = "mono", .group = "Appearance", .summary = "Black and white, one bit a pixel",
       .details = "TIFF then uses Group 4."}),
    DeclaredOption(&Request::rgb, picture,
      {.name = "rgb", .group = "Appearance", .summary = "Always three channels",
       .details = "Otherwise the PNG of a page with no colour has one."}),
    DeclaredOption(&Request::transparent, picture,
      {.name = "transparent", .group = "Appearance", .summary = "Leave the paper transparent",
       .details = "For png, webp and tiff."}),
    DeclaredOption(&Request::rotate, picture,
      {.name = "rotate", .value = "DEGREES", .group = "Appearance",
       .summary = "Turn pages clockwise by 90, 180 or 270",
       .least = std::numeric_limits<int>::min()}),
    DeclaredOption(&Request::box, picture,
      {.name = "box", .value = "BOX", .group = "Appearance", .summary = "Which box bounds the page",
       .details = "Viewers show the crop box."}),
    DeclaredOption(&Request::no_annotations, picture,
      {.name = "no_annotations", .group = "Appearance",
       .summary = "Leave out annotations and form fields"}),
    DeclaredOption(&Request::print, picture,
      {.name = "print", .group = "Appearance",
       .summary = "Draw the annotations and layers that a printer would"}),
    DeclaredOption(&Request::show_blocks, picture,
      {.name = "show_blocks", .group = "Appearance",
       .summary = "Draw the blocks, cells and reading order over the page"}),
    DeclaredOption(&Request::format, picture,
      {.name = "format", .letter = 'f', .value = "FORMAT", .group = "Output",
       .summary = "Image format",
       .details = "Files are by default in that of an extension in --output or --name, or else png."}),
    DeclaredOption(&Request::quality, picture,
      {.name = "quality", .value = "N", .group = "Output",
       .summary = "Quality of JPEG and WebP, from 1 to 100", .most = 100}),
    DeclaredOption(&Request::compression, picture,
      {.name = "compression", .value = "MODE", .group = "Output",
       .summary = "Trade speed for smaller files"}),
    DeclaredOption(&Request::only, picture,
      {.name = "only", .value = "PAGES", .group = "Text and parts", .summary = "Which pages to draw",
       .details = "With needs-ocr every page also gets its text, as with --text."}),
    DeclaredOption(&Request::crop, both,
      {.name = "crop", .value = "X,Y,W,H", .group = "Appearance",
       .summary = "Take only this part of each page, in points",
       .details = "From the top left of the page as it is shown. A point is 1/72 inch."}),
    DeclaredOption(&Request::text, text,
      {.name = "text", .group = "Text and parts", .summary = "Also extract the text",
       .details = "Each image file gets a .txt beside it.", .commands = Commands::render}),
    DeclaredOption(&Request::text_format, text,
      {.name = "text_format", .value = "FORMAT", .group = "Text and parts",
       .summary = "How to write the text",
       .details = "layout keeps columns in their places. markdown has headings, lists and tables."}),
    DeclaredOption(&Request::order, text,
      {.name = "order", .value = "ORDER", .group = "Text and parts",
       .summary = "The order of the text",
       .details = "reading takes columns one after another and tables by rows. content is the "
                  "order in which the file draws it."}),
    DeclaredOption(&Request::hidden_text, text,
      {.name = "hidden_text", .group = "Text and parts", .summary = "Keep text that no reader sees",
       .details = "That is text under an opaque fill, in the colour of the paper, or in a layer "
                  "that is switched off."}),
    DeclaredOption(&Request::no_running_heads, text,
      {.name = "no_running_heads", .group = "Text and parts",
       .summary = "Leave running heads and feet out of the text"}),
    DeclaredOption(&Request::parts, none,
      {.name = "parts", .value = "LIST", .group = "Text and parts",
       .summary = "Add these lists to each page's result",
       .details = "With commas between them. The command needs --json or --json-file. Boxes "
                  "are in the pixels of the image, or in points if none is asked for."}),
    DeclaredOption(&Request::find, none,
      {.name = "find", .value = "PHRASE", .group = "Text and parts",
       .summary = "Add the matches of a phrase to each page's result",
       .details = "It ignores case, and finds a phrase across line ends, hyphens and ligatures."}),
  };
}();
// clang-format on

static_assert(std::is_trivially_destructible_v<pdf::PageRequest>,
              "GCC 12 destroys such a struct twice in a co_await; see detail/not_in_await.hpp");
static_assert(pdf::detail::lists_every_member(request_options),
              "request_options must declare each member of PageRequest once, and in order");

}  // namespace spool::protocol
