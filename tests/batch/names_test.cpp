#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <random>
#include <stdexcept>
#include <string>

#include "os/file.hpp"
#include "pdf/batch/naming/extensions.hpp"
#include "pdf/batch/naming/name_template.hpp"
#include "pdf/batch/naming/taken_names.hpp"

namespace spool::pdf::batch {
namespace {

std::string name_from(const std::string& text, const std::string& file, int page = 7,
                      int count = 120) {
  return NameTemplate(text, "png").bind("", file).name(page - 1, count);
}

std::string random_word(std::mt19937& random, std::string_view alphabet, std::size_t longest) {
  std::string word(1 + random() % longest, ' ');
  for (char& c : word) c = alphabet[random() % alphabet.size()];
  return word;
}

TEST(NameTemplate, FillsInEveryField) {
  EXPECT_EQ(name_from("{stem}-{page}.{ext}", "a.b.pdf"), "a.b-007.png");
  EXPECT_EQ(name_from("{name}/{page:04}_{page:1}.{ext}", "a.PDF"), "a.PDF/0007_7.png");
  EXPECT_EQ(name_from("{page:02}", "a.pdf", 120), "120");
  EXPECT_EQ(name_from("{{{stem}}}", "a"), "{a}");
  EXPECT_EQ(NameTemplate("{stem}.{ext}", "jpg").bind("x/y/", "a.pdf").name(0, 1), "x/y/a.jpg");
}

TEST(NameTemplate, NeverExpandsAFileName) {
  EXPECT_EQ(name_from("{stem}-{page}", "{page}{ext}%d{{.pdf"), "{page}{ext}%d{{-007");
}

TEST(NameTemplate, AStemIsNeverAFolderStep) {
  EXPECT_EQ(name_from("{stem}/{page}", "...pdf"), "...pdf/007");
  EXPECT_EQ(name_from("{stem}/{page}", ".pdf"), ".pdf/007");
}

TEST(NameTemplate, RefusesWhatItCannotFillInOrKeepInsideTheFolder) {
  for (const char* text :
       {"", "{", "}", "{stem", "{nope}", "{}", "{page:}", "{page:x}", "{page:021}",
        "{page:99999999999}", "/{stem}", "../{stem}", "a/../../b", "a//b", "a/"}) {
    EXPECT_THROW(NameTemplate(text, "png"), std::invalid_argument) << text;
  }
}

TEST(NameTemplate, WhateverItAcceptsStaysInsideTheFolder) {
  std::mt19937 random(3);
  const std::vector<std::string> pieces{"{stem}", "{name}", "{page}", "{page:03}", "{ext}",
                                        "{",      "}",      "{{",     "}}",        "/",
                                        ".",      "..",     "a"};
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (auto count = 1 + random() % 5; count > 0; --count)
      text += pieces[random() % pieces.size()];
    const std::string file = random_word(random, "..a{}", 4) + ".pdf";
    try {
      const std::filesystem::path name = name_from(text, file);
      ASSERT_TRUE(name.is_relative()) << text;
      for (const auto& step : name)
        ASSERT_THAT(step.string(), testing::Not(testing::AnyOf("", ".", ".."))) << text;
      ++accepted;
    } catch (const std::invalid_argument&) {
    }
  }
  EXPECT_GT(accepted, 1000);
}

TEST(NameTemplate, InputsWhoseNamesMeetAreOfOneFamily) {
  std::mt19937 random(4);
  for (const char* text : {"{stem}-{page}.{ext}", "{stem}{page}", "{page}{stem}", "{page:1}{name}",
                           "{stem}1{page}{page}", "{page}/{stem}"}) {
    const NameTemplate names(text, "png");
    std::map<std::string, std::string> family_by_name;
    for (int round = 0; round < 2000; ++round) {
      const NamePattern pattern = names.bind("", random_word(random, "a1-", 3) + ".pdf");
      const int count = random() % 2 == 0 ? 9 : 99;
      const std::string name = pattern.name(random() % 2 == 0 ? 0 : 10 % count, count);
      ASSERT_EQ(family_by_name.emplace(name, pattern.clash_key()).first->second,
                pattern.clash_key())
          << text << " " << name;
    }
  }
}

TEST(NameTemplate, NumberedFilesAreNotOfOneFamily) {
  const NameTemplate names("{stem}-{page}.{ext}", "png");
  EXPECT_NE(names.bind("", "scan1.pdf").clash_key(), names.bind("", "scan2.pdf").clash_key());
}

TEST(TakenNames, AgreesWithAMapOfNames) {
  std::mt19937 random(5);
  TakenNames taken;
  std::map<std::string, std::string> model;
  for (int input = 0; input < 300; ++input) {
    const std::string owner = "input" + std::to_string(input);
    taken.begin_owner(owner);
    for (int i = 0; i < 20; ++i) {
      const std::string name = random_word(random, "00164a-", i % 2 == 0 ? 4 : 14);
      const auto known = model.find(name);
      ASSERT_EQ(taken.owner_of(name).value_or(""), known == model.end() ? "" : known->second)
          << name;
      if (model.emplace(name, owner).second) taken.take(name);
    }
  }
}

TEST(Names, OfDevicesAreRefusedOnlyOnWindows) {
  for (const char* name : {"nul", "NUL.png", "aux .a.png", "x/Com1.png", "lpt²/a.png", "conin$"}) {
    EXPECT_EQ(os::why_name_is_refused(name).empty(), !os::has_handles) << name;
  }
  for (const char* name : {"nul-1.png", "com10.png", "a.nul", "console/com.png", ".a b"}) {
    EXPECT_EQ(os::why_name_is_refused(name), "") << name;
  }
}

TEST(Sidecar, ReplacesOnlyAnImageExtension) {
  EXPECT_EQ(sidecar_of("out/a-1.JPG", "txt"), "out/a-1.txt");
  EXPECT_EQ(sidecar_of("out/a.1", "txt"), "out/a.1.txt");
  EXPECT_EQ(sidecar_of("a.png/1", "md"), "a.png/1.md");
}

}  // namespace
}  // namespace spool::pdf::batch
