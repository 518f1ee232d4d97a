#include <gmock/gmock.h>

#include <chrono>
#include <initializer_list>
#include <limits>
#include <set>
#include <string>
#include <utility>

#include <spool/pdf.hpp>

#include "batch/option_values.hpp"
#include "protocol/codec.hpp"

namespace spool::pdf {
namespace {

using Named = std::initializer_list<std::pair<const char*, const char*>>;

Options options_with(Named values) {
  Options options;
  for (const auto& [name, value] : values) options.set(name, value);
  return options;
}

/// what() of the OptionError that `call` throws, or "accepted".
std::string refusal_of(const auto& call) {
  try {
    call();
    return "accepted";
  } catch (const OptionError& error) {
    return error.what();
  }
}

TEST(Options, AreSetByNameWithUnitsAndInAnyCase) {
  const Options options = options_with({{"max-side", "1000"},
                                        {"crop", "1, 2,3.5,4"},
                                        {"box", "Media"},
                                        {"format", "pgm"},
                                        {"parts", "links"},
                                        {"words", "true"},
                                        {"timeout", "500ms"},
                                        {"max_memory", "1G"},
                                        {"max_pixels", "2M"},
                                        {"pages", "1"},
                                        {"pages", "3-"},
                                        {"shard", "1/4"}});
  const PageRequest wanted{.max_side = 1000,
                           .gray = true,
                           .box = Box::media,
                           .format = Format::ppm,
                           .crop = {1, 2, 3.5, 4},
                           .parts = Part::words | Part::links};
  EXPECT_TRUE(options.request == wanted);
  EXPECT_EQ(options.renderer.timeout, std::chrono::milliseconds(500));
  EXPECT_EQ(options.renderer.max_memory, 1 << 30);
  EXPECT_EQ(options.renderer.max_pixels, 2'000'000);
  EXPECT_EQ(options.batch.pages, "1,3-");
  EXPECT_TRUE(options.batch.shard == (Shard{1, 4}));
}

TEST(Options, WordsCanBeTakenBack) {
  const Options options = options_with({{"parts", "links"}, {"words", "true"}, {"words", "false"}});
  EXPECT_TRUE(options.request.parts == Part::links);
}

TEST(Options, OnlyTheLastFormatImpliesAColourAndNoOrderChangesIt) {
  const auto gray_and_mono = [](Named values) {
    const PageRequest request = options_with(values).request;
    return std::pair{request.gray, request.mono};
  };
  EXPECT_EQ(gray_and_mono({{"format", "pbm"}, {"format", "png"}}), std::pair(false, false));
  EXPECT_EQ(gray_and_mono({{"format", "pbm"}, {"format", "pgm"}}), std::pair(true, false));
  EXPECT_EQ(gray_and_mono({{"format", "pgm"}, {"gray", "false"}}), std::pair(true, false));
  EXPECT_EQ(gray_and_mono({{"format", "pbm"}, {"mono", "false"}}), std::pair(false, true));
  EXPECT_EQ(gray_and_mono({{"gray", "true"}, {"format", "pgm"}, {"format", "png"}}),
            std::pair(true, false));
  EXPECT_EQ(gray_and_mono({{"format", "pgm"}, {"gray", "true"}, {"format", "png"}}),
            std::pair(true, false));
}

TEST(Options, ABadValueNamesItsOptionAndChangesNothing) {
  for (const auto& [name, value] : Named{{"dpi", "0"},
                                         {"dpi", "inf"},
                                         {"width", "0"},
                                         {"width", "1.5"},
                                         {"quality", "101"},
                                         {"gray", "maybe"},
                                         {"region", "1,2,3"},
                                         {"crop", "0,0,0,1"},
                                         {"format", "gif"},
                                         {"parts", "words,wrods"},
                                         {"parts", ""},
                                         {"shard", "2/2"},
                                         {"max_memory", "512"},
                                         {"nice", "20"},
                                         {"pages", "0"},
                                         {"no_such_option", "1"}}) {
    Options options;
    const std::pair setting{name, value};
    EXPECT_THAT(refusal_of([&] { options.set(setting.first, setting.second); }),
                testing::StartsWith(name + std::string(": ")));
    EXPECT_TRUE(options.request == PageRequest()) << name;
  }
}

TEST(Options, EachHasItsOwnNameAndHelp) {
  std::set<std::string_view> seen;
  std::set<char> letters;
  for (const Option& option : all_options()) {
    EXPECT_TRUE(seen.insert(option.name).second) << option.name;
    EXPECT_TRUE(option.letter == 0 || letters.insert(option.letter).second) << option.name;
    EXPECT_FALSE(option.summary.empty() || option.group.empty()) << option.name;
    EXPECT_EQ(option.value.empty(), option.kind == Option::Kind::flag) << option.name;
  }
}

Options with_another_value(const Option& option) {
  Options options;
  options.set(option.name, test::another_value(option));
  if (options.request.stretch)
    options.request.width = options.request.height = 9;  // It needs both.
  return options;
}

TEST(Options, EachOfARequestCrossesTheWire) {
  for (const Option& option : all_options()) {
    if (option.target != Option::Target::request) continue;
    const Options options = with_another_value(option);
    const protocol::Request sent = protocol::Page{.id = 1, .request = options.request};
    EXPECT_TRUE(options.request != PageRequest()) << option.name;
    EXPECT_TRUE(protocol::decode_request(protocol::encode(sent)) == sent) << option.name;
  }
}

TEST(Options, EachOfThePictureIsRefusedWithoutOne) {
  for (const Option& option : all_options()) {
    if (option.effect != Option::Effect::picture) continue;
    Options options = with_another_value(option);
    EXPECT_EQ(refusal_of([&] { validate(options.request); }), "accepted");
    options.set("image", "false");
    EXPECT_THAT(refusal_of([&] { validate(options.request); }), testing::HasSubstr("image=False"))
        << option.name;
  }
}

TEST(Options, ThatAProgramSetsMeetTheSameRules) {
  const auto refused = [](const PageRequest& request) {
    const std::string message = refusal_of([&] { validate(request); });
    return message.substr(0, message.find(':'));
  };
  EXPECT_EQ(refused({.dpi = std::numeric_limits<double>::quiet_NaN()}), "dpi");
  EXPECT_EQ(refused({.dpi = 150, .width = 9}), "dpi");
  EXPECT_EQ(refused({.width = -1}), "width");
  EXPECT_EQ(refused({.region = {0, 0, 1, 1}, .crop = {0, 0, 1, 1}}), "crop");
  EXPECT_EQ(refused({.rotate = 45}), "rotate");
  EXPECT_EQ(refused({.mono = true, .transparent = true}), "transparent");
  EXPECT_EQ(refused({.transparent = true, .format = Format::jpeg}), "transparent");
  EXPECT_EQ(refused({.gray = true, .rgb = true}), "rgb");
  EXPECT_EQ(refused({.quality = 0}), "quality");
  EXPECT_EQ(refused({.transparent = true, .rotate = -450}), "accepted");
  EXPECT_EQ(refused(request_for(RenderOptions{.dpi = 300, .width = 9})), "accepted");
}

TEST(Options, ARuleNamesOtherOptionsInTheCallersOwnTerms) {
  const OptionError error = OptionError::against("no_annotations", "use --max-side, or --dpi");
  EXPECT_STREQ(error.what(), "no_annotations: use max_side, or dpi");
  EXPECT_EQ(error.in_flags(), "--no-annotations: use --max-side, or --dpi");
  EXPECT_EQ(error.option(), "no_annotations");
  EXPECT_EQ(error.cause(), "use max_side, or dpi");
}

struct Three {
  int first = 0;
  int second = 0;
  std::optional<double> third{};
};

TEST(Fields, AListMustNameEachMemberOnce) {
  using detail::Field;
  using detail::lists_every_member;
  const Field first("first", &Three::first);
  const Field second("second", &Three::second);
  const Field third("third", &Three::third);
  EXPECT_TRUE(lists_every_member(std::tuple{first, second, third}));
  EXPECT_FALSE(lists_every_member(std::tuple{first, second}));
  EXPECT_FALSE(lists_every_member(std::tuple{first, third}));
  EXPECT_FALSE(lists_every_member(std::tuple{first, first, third}));
}

}  // namespace
}  // namespace spool::pdf
