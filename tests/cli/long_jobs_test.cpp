// Resuming, shards, and the recipes that run them.

#include <algorithm>
#include <set>

#include "cli/shell.hpp"

namespace spool::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

class Resume : public CommandTest {
 protected:
  Resume() { put("a.pdf", pdfs::numbered(3)); }

  /// The pages that a resumed run has to make again, such as "13".
  std::string redone(const std::string& arguments,
                     const std::string& command = "render -r 9") const {
    std::string pages;
    const Outcome outcome = succeed("spool " + command + " -o out --json --resume " + arguments);
    for (const JsonLine& line : outcome.json()) {
      if (line.at("status") != "skipped") pages += line.at("page");
    }
    std::sort(pages.begin(), pages.end());
    return pages;
  }
};

TEST_F(Resume, ReportsSkippedPagesInFullAfterARunWithoutTheFlag) {
  put("form.pdf", pdfs::xfa());
  const std::string command = "spool render a.pdf form.pdf -o out --max-side 100 --text --json";
  const std::vector<std::string> all{"file",   "page", "page_count", "output",    "width",
                                     "height", "dpi",  "chars",      "warnings/0"};
  const Outcome first = succeed(command);
  const Outcome second = succeed(command + " --resume");
  EXPECT_THAT(second.fields({"status"}), ElementsAre("skipped", "skipped", "skipped", "skipped"));
  EXPECT_THAT(second.fields(all), testing::UnorderedElementsAreArray(first.fields(all)));
  EXPECT_THAT(succeed(command).fields({"status"}), Each("ok"));
}

TEST_F(Resume, MakesWhatIsMissingOrHasBeenChanged) {
  EXPECT_EQ(redone("a.pdf -p 2 --text"), "2");
  EXPECT_EQ(redone("a.pdf --text"), "13");
  succeed("rm out/a-1.png; truncate -s 10 out/a-2.png");
  EXPECT_EQ(redone("a.pdf --text"), "12");
  succeed("rm out/a-3.txt");
  EXPECT_EQ(redone("a.pdf --text"), "3");
}

TEST_F(Resume, AChangedInputIsStaleEvenWithItsOldSizeAndDate) {
  EXPECT_EQ(redone("a.pdf"), "123");
  succeed("cp -p a.pdf old; sed -i 's/Page 2/Leaf 2/' a.pdf; touch -r old a.pdf");
  EXPECT_EQ(redone("a.pdf"), "123");
}

TEST_F(Resume, EveryOptionThatBearsOnAPageMakesItStale) {
  for (const std::string option :
       {"-r 10", "--max-side 50", "--gray", "--mono", "--transparent", "--rotate 90", "--box media",
        "--region 1,1,9,9", "--no-annotations", "--compression small", "--text", "--font-dir .",
        "-f webp"}) {
    succeed("spool render a.pdf -o out -r 9 -p 1 --name page");
    EXPECT_EQ(redone("a.pdf -p 1 --name page " + option), "1") << option;
    EXPECT_EQ(redone("a.pdf -p 1 --name page " + option), "") << option;
  }
  EXPECT_EQ(redone("a.pdf -p 1 --name page -f webp --quality 50"), "1");
  for (const std::string size : {"--width 20", "--width 21", "--height 20", "--height 21"}) {
    EXPECT_EQ(redone("a.pdf -p 1 " + size, "render"), "1") << size;
  }
}

TEST_F(Resume, TextIsStaleWithOtherFonts) {
  const std::string again = "spool text a.pdf -p 1 -o out --resume --json";
  succeed(again);
  EXPECT_THAT(succeed(again).fields({"status"}), ElementsAre("skipped"));
  EXPECT_THAT(succeed(again + " --font-dir .").fields({"status"}), ElementsAre("ok"));
}

TEST_F(Resume, APageThatOtherOptionsHaveOverwrittenIsStale) {
  EXPECT_EQ(redone("a.pdf"), "123");
  succeed("spool render a.pdf -o out -r 20 -p 2");
  EXPECT_EQ(redone("a.pdf"), "2");
}

TEST_F(Resume, LimitsPasswordsAndPlacesDoNotMatter) {
  EXPECT_EQ(redone("a.pdf"), "123");
  succeed("mkdir moved; mv a.pdf moved");
  EXPECT_EQ(redone("\"$PWD/moved\" -j 1 --timeout 5m --max-memory 1G --password x --sandbox off"),
            "");
}

TEST_F(Resume, ATornRecordCostsOnePage) {
  EXPECT_EQ(redone("a.pdf"), "123");
  succeed("truncate -s -9 out/.spool-resume");
  EXPECT_EQ(redone("a.pdf").size(), 1U);
  EXPECT_EQ(redone("a.pdf"), "");
}

TEST_F(Resume, APipeIsNeverTakenForTheSameInput) {
  EXPECT_EQ(redone("- < <(cat a.pdf)"), "123");
  EXPECT_EQ(redone("- < <(cat a.pdf)"), "123");
}

TEST_F(Resume, AFileOfManyPagesIsSkippedOrMadeAsAWhole) {
  for (const char* command : {"text", "render -r 9 --name '{stem}.tiff'"}) {
    EXPECT_EQ(redone("a.pdf", command), "123");
    EXPECT_EQ(redone("a.pdf", command), "");
    EXPECT_EQ(redone("a.pdf -p 1-2", command), "12");
    EXPECT_EQ(redone("a.pdf", command), "123");
  }
}

class Shards : public CommandTest {
 protected:
  void put_many(int count, int pages) const {
    for (int i = 0; i < count; ++i) {
      put("in/" + std::to_string(i % 7) + '/' + std::to_string(i) + ".pdf", pdfs::numbered(pages));
    }
  }

  /// Runs the shards side by side into one folder, and compares it with that of a plain run.
  std::vector<Outcome> run_shards(const std::string& command, int count) const {
    const Outcome plain = run(command + " --json -o plain");
    run("for i in $(seq 0 " + std::to_string(count - 1) + "); do " + command +
        " --json -o out -j 1 --shard $i/" + std::to_string(count) + " >$i.json & done; wait");
    std::vector<Outcome> shards;
    Outcome together;
    for (int i = 0; i < count; ++i) {
      together.out += shards.emplace_back().out = read(std::to_string(i) + ".json");
    }
    const std::vector<std::string> names{"file", "page", "status", "error/code"};
    const auto sorted = [](const std::vector<std::string>& rows) {
      return std::multiset(rows.begin(), rows.end());
    };
    EXPECT_EQ(sorted(together.fields(names)), sorted(plain.fields(names)));
    EXPECT_TRUE(contents("out") == contents("plain"));
    return shards;
  }

  static testing::Matcher<Outcome> HasLines(std::size_t count) {
    return testing::Property(&Outcome::json, testing::SizeIs(count));
  }
};

TEST_F(Shards, ShareOneLongFileEvenly) {
  put("a.pdf", pdfs::numbered(60));
  EXPECT_THAT(run_shards("spool render a.pdf -r 9 -p odd", 3), Each(HasLines(10)));
}

TEST_F(Shards, ShareManyShortFilesEvenly) {
  put_many(60, 1);
  EXPECT_THAT(run_shards("spool render in -r 9", 4), Each(HasLines(15)));
}

TEST_F(Shards, KeepTheTextOfAnInputTogether) {
  put_many(4, 3);
  EXPECT_THAT(run_shards("spool text in", 2), Each(HasLines(6)));
}

TEST_F(Shards, MayOutnumberThePagesAndTellOfABadFileOnce) {
  put("in/a.pdf", pdfs::numbered(1));
  put("in/bad.pdf", pdfs::cut_short());
  run_shards("spool render in gone.pdf -r 9", 5);
  succeed("spool render in/a.pdf -o out --shard 4/5");
}

TEST_F(Shards, SettleClashesAsOneRunWould) {
  for (int i = 0; i < 90; ++i) {
    const std::string name = "in/" + std::to_string(i) + '/' + std::to_string(i % 20) + ".pdf";
    put(name, i < 5 ? pdfs::cut_short() : pdfs::text({std::to_string(i)}));
  }
  run_shards("spool render in/*/*.pdf -r 9 --text", 3);
}

TEST_F(Shards, OpenOnlyTheirOwnFilesOfALargeTree) {
  put_many(200, 1);
  const Outcome outcome = succeed(R"(
    export ASAN_OPTIONS=detect_leaks=0  # LeakSanitizer cannot run under strace.
    strace -f -qq -e trace=open,openat -o trace spool render in -o out -r 9 --shard 1/4 --sandbox off
    grep -oE '[0-9]+\.pdf' trace | sort -u | wc -l)");
  EXPECT_EQ(outcome.out, "50\n");
}

TEST_F(Shards, ResumeWhatAnyOtherSplitHasWritten) {
  put("a.pdf", pdfs::numbered(4));
  succeed("spool render a.pdf -o out -r 9 --shard 0/2");
  EXPECT_THAT(succeed("spool render a.pdf -o out -r 9 --resume --json").fields({"page", "status"}),
              UnorderedElementsAre("1 skipped", "2 ok", "3 skipped", "4 ok"));
  EXPECT_THAT(
      succeed("spool render a.pdf -o out -r 9 --resume --json --shard 0/3").fields({"status"}),
      ElementsAre("skipped", "skipped"));
}

TEST_F(Shards, TheGnuParallelRecipeRendersEveryPage) {
  put_many(40, 1);
  put("in/long.pdf", pdfs::numbered(20));
  succeed(R"(mv in corpus
    sed -n '/^## GNU parallel/,/^```$/p' ')" SPOOL_SOURCE_DIR
          R"(/docs/pdf/recipes.md' | sed '1,/^```sh/d;$d' >recipe
    . ./recipe
    spool render corpus -o plain)");
  EXPECT_EQ(files("pages").size(), 60U);
  EXPECT_TRUE(contents("pages") == contents("plain"));
}

}  // namespace
}  // namespace spool::test
