// Which options of a request go together, for every language.

#include <tuple>

#include <spool/pdf/request.hpp>

#include "pdf/options/values.hpp"

namespace spool::pdf {

void Phrases::add(std::string_view phrase) { options::assign({.name = "find"}, phrase, *this); }

void validate(const PageRequest& request) {
  const auto refuse_if = [](bool broken, std::string_view option, std::string_view rule) {
    if (broken) throw OptionError::against(option, rule);
  };
  const PageRequest by_default;
  const auto check_alone = [&](const auto& option) {
    const auto& value = request.*option.member;
    options::check(option.text, value, by_default.*option.member);
    refuse_if(!request.image && option.effect == Option::Effect::picture &&
                  value != by_default.*option.member,
              option.text.name, "it is for a picture, so it cannot go with image=False");
  };
  std::apply([&](const auto&... option) { (check_alone(option), ...); }, protocol::request_options);

  refuse_if(request.rotate % 90 != 0, "rotate", "it must be a multiple of 90");
  refuse_if(request.dpi && (request.width > 0 || request.height > 0), "dpi",
            "it cannot go with --width or --height; to cap a resolution, use --max-side");
  refuse_if(request.stretch && (request.width == 0 || request.height == 0), "stretch",
            "it needs both --width and --height");
  refuse_if(request.stretch && (request.max_side > 0 || request.crop != Crop{}), "stretch",
            "it cannot go with --max-side or --crop");
  refuse_if(request.crop != Crop{} && request.region != Region{}, "crop",
            "it cannot go with --region, which also chooses the part of the page");
  refuse_if(request.transparent && request.mono, "transparent", "it cannot go with --mono");
  refuse_if(
      request.transparent && (request.format == Format::jpeg || request.format == Format::ppm),
      "transparent", "it needs a format with an alpha channel: png, webp or tiff");
  refuse_if(request.rgb && (request.gray || request.mono || request.transparent), "rgb",
            "it cannot go with --gray, --mono, --transparent, pgm or pbm");
}

}  // namespace spool::pdf
