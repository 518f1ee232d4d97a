// Wrong calls, help, the manual and what a terminal shows.

#include "cli/shell.hpp"

namespace spool::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Usage : public CommandTest {
 protected:
  Usage() { put("a.pdf", pdfs::numbered(2)); }

  void expect_refused(const std::string& arguments, const std::string& message) const {
    const Outcome outcome = run("spool " + arguments);
    EXPECT_THAT(outcome, Exits(2, message)) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
    EXPECT_THAT(list_files(folder.path()), ElementsAre("a.pdf")) << arguments;
  }

  /// What the command puts on a terminal.
  Outcome on_terminal(const std::string& command) const {
    put("command.sh", command);
    return run("TERM=xterm script -qec 'bash command.sh' /dev/null </dev/null");
  }
};

TEST_F(Usage, ABadValueNamesItsFlagAndDoesNothing) {
  for (const std::string call : {"--dpi 0",
                                 "--dpi -3",
                                 "--dpi nan",
                                 "--dpi abc",
                                 "--dpi=",
                                 "--width 0",
                                 "--height 1.5",
                                 "--max-side 99999999999",
                                 "--quality 101",
                                 "--format gif",
                                 "--compression best",
                                 "--pages 0",
                                 "--pages 3-1",
                                 "--pages x",
                                 "--pages ''",
                                 "--rotate 45",
                                 "--region 1,2,3",
                                 "--region 0,0,0,5",
                                 "--box trim",
                                 "--parts words,wrods",
                                 "--parts=",
                                 "--jobs 0",
                                 "--timeout soon",
                                 "--timeout -1",
                                 "--max-memory 512",
                                 "--max-memory 1X",
                                 "--max-pixels many",
                                 "--sandbox on",
                                 "--shard 2/2",
                                 "--shard 1",
                                 "--shard 0/0",
                                 "--name '{x}'",
                                 "--name ../x",
                                 "--font-dir gone",
                                 "--root gone",
                                 "--files-from gone",
                                 "--password-file gone",
                                 "--output a.pdf",
                                 "--output one.png"}) {
    expect_refused("render a.pdf -o out " + call,
                   "spool: " + call.substr(0, call.find_first_of(" =")) + ": ");
  }
}

TEST_F(Usage, FlagsThatContradictEachOtherAreRefused) {
  expect_refused("render a.pdf --dpi 72 --width 10", "--max-side");
  expect_refused("render a.pdf --transparent -f jpeg", "alpha");
  expect_refused("render a.pdf --transparent --mono", "--mono");
  expect_refused("render a.pdf -p 1 -o a.png -f jpeg", "does not match");
  expect_refused("render a.pdf -o - --json", "standard output");
  expect_refused("render a.pdf -o - --text", "--text");
  expect_refused("render a.pdf -o a.tiff --resume", "--resume");
  expect_refused("render a.pdf -o a.tiff --name x", "--name");
  expect_refused("render a.pdf -o a.tiff --shard 0/2", "--shard");
  expect_refused("text a.pdf -o a.txt --shard 1/2", "--shard");
  expect_refused("render a.pdf -o /dev/stdout --json", "standard output");
  expect_refused("render a.pdf --text --name '{page}.txt'", "--name");
  expect_refused("render a.pdf a.pdf -p 1 -o a.png", "several inputs");
  expect_refused("render a.pdf --parts links", "--json");
  expect_refused("render a.pdf -0", "--files-from");
  expect_refused("render - --files-from -", "only once");
}

TEST_F(Usage, ANameNeverPromisesAnotherFormatThanTheFileHas) {
  expect_refused("render a.pdf -p 1 -o a.gif", "--output: cannot write .gif files");
  expect_refused("render a.pdf --name '{page}.BMP'", "--name: cannot write .bmp files");
  succeed("spool render a.pdf -p 1 -r 9 -o a.gif/ && spool render a.pdf -p 2 -r 9 -o a.gif");
  EXPECT_THAT(files("a.gif"), ElementsAre("a-1.png", "a-2.png"));
  succeed("spool render a.pdf -p 1 -r 9 -f pgm -o a.pbm");
  EXPECT_THAT(read("a.pbm"), StartsWith("P4"));
}

TEST_F(Usage, StandardOutputMayBeNamedByItsPath) {
  succeed("spool text a.pdf >dash && spool text a.pdf -o /dev/stdout >path");
  succeed("spool render a.pdf -p 1 -r 9 -o /dev/fd/1 >image");
  EXPECT_THAT(read("path"), AllOf(HasSubstr("\f"), read("dash")));
  EXPECT_THAT(read("image"), StartsWith("\x89PNG"));
}

TEST_F(Usage, ASlipGetsTheWayOut) {
  expect_refused("", "Examples:");
  expect_refused("render", "no input");
  expect_refused("rendr a.pdf", "did you mean render?");
  expect_refused("a.pdf", "put render, text, info, extract or fill before it");
  expect_refused("render a.pdf --page 1", "did you mean --pages?");
  expect_refused("render a.pdf -pages 1", "did you mean --pages?");
  expect_refused("render a.pdf --grey", "did you mean --gray?");
  expect_refused("render a.pdf --dpi", "needs a value");
  expect_refused("render a.pdf --gray=no", "takes no value");
  expect_refused("text a.pdf --dpi 72", "not a flag of this command");
  expect_refused("--generate tcsh", "bash");
}

TEST_F(Usage, APdftoppmHabitNamesOurFlag) {
  expect_refused("render -f 1 -l 2 a.pdf", "--pages");
  expect_refused("render -l 2 a.pdf", "--pages");
  expect_refused("render -png a.pdf", "--format png");
  expect_refused("render a.pdf --jpeg", "--format jpeg");
  expect_refused("render -scale-to 100 a.pdf", "--max-side");
  expect_refused("render -rx 100 a.pdf", "--dpi");
  expect_refused("render -overprint a.pdf", "pdftoppm");
  expect_refused("render a.pdf -out pages", "unknown flag -out");
  expect_refused("render -r 300 a.pdf out", "put -o before it");
  expect_refused("-r 300 -png a.pdf out", "--format png");
}

TEST_F(Usage, AWrongCallNeverRepeatsAPassword) {
  for (const std::string flag : {"--pasword=", "--pasword ", "-upw ", "-opw=", "--nope --password ",
                                 "--dpi --password=", "-o --password "}) {
    for (const std::string command : {"spool render a.pdf ", "spool "}) {
      const Outcome outcome = run(command + flag + "hunter2");
      EXPECT_EQ(outcome.status, 2);
      EXPECT_THAT(outcome.err, Not(HasSubstr("hunter2")));
    }
  }
}

TEST_F(Usage, AFlagIsNotTakenForAMissingValue) {
  expect_refused("render a.pdf -o -q", "-o needs a value");
  expect_refused("render a.pdf --name --json", "--name needs a value");
}

TEST_F(Usage, ValuesMayBeAttachedAndMayLookLikeFlags) {
  put("-png", pdfs::encrypted(pdfs::numbered(3), "[x,y]"));
  put("[a,b]", pdfs::numbered(1));
  succeed(
      "spool render -qj1 -r9 -p1 --pages=last -oout --password -png --password '[x,y]' '[a,b]' -- "
      "-png");
  EXPECT_THAT(files("out"), ElementsAre("-png-1.png", "-png-3.png", "[a,b]-1.png"));
}

TEST_F(Usage, HelpOpensWithExamplesAndFitsATerminal) {
  for (const std::string call : {"--help", "-h", "help text", "render --help", "info a.pdf -h"}) {
    EXPECT_THAT(succeed("spool " + call).out,
                AllOf(StartsWith("Examples:\n  spool "), Not(ContainsRegex("[^\n]{81}"))));
  }
}

TEST_F(Usage, TheExamplesOfTheHelpWork) {
  put("form.pdf",
      make_pdf({{.keys = "/Annots[<</Subtype/Widget/FT/Tx/T(name)/Rect[9 9 99 39]>>]"}}));
  put("anna.json", R"({"name": "Anna"})");
  for (const char* name : {"report.pdf", "scans/a.pdf", "papers/a.pdf", "invoices/a.pdf"}) {
    put(name, pdfs::numbered(1));
  }
  succeed("spool --help | grep '^  spool ' >examples; test $(wc -l <examples) = 14; . ./examples");
}

TEST_F(Usage, VersionNamesThePdfiumInUse) {
  EXPECT_THAT(succeed("spool --version").out, ContainsRegex("^spool [0-9.]+\nPDFium [^\n]+\n"));
}

TEST_F(Usage, EveryFlagIsInTheManualTheCompletionsAndTheReference) {
  const Outcome outcome = succeed(R"(
    for kind in man markdown bash zsh fish; do spool --generate $kind >$kind; done
    MANWIDTH=200 man --warnings -l ./man >manual
    flags=$(for command in render text info extract; do spool $command -h; done | grep -oE -- '--[a-z-]+' | sort -u)
    test $(wc -w <<<"$flags") -gt 30
    for flag in $flags; do
      for file in manual bash zsh markdown; do
        grep -qwe $flag "$file" || echo "$flag is not in $file"
      done
      grep -qwe "-l ${flag#--}" fish || echo "$flag is not in fish"
    done)");
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, Not(HasSubstr("warning")));
}

TEST_F(Usage, BashCompletesCommandsFlagsValuesAndPdfs) {
  put("a.txt", "");
  EXPECT_EQ(succeed(R"(
    . <(spool --generate bash)
    try() { COMP_WORDS=(spool "$@"); COMP_CWORD=$#; _spool; echo "${COMPREPLY[*]}"; }
    try re; try render --max-s; try render -f j; try text --d; try info a)")
                .out,
            "render\n--max-side\njpeg jpg\n\na.pdf\n");
}

TEST_F(Usage, FishCompletesCommandsFlagsAndValues) {
  EXPECT_EQ(succeed(R"(spool --generate fish >spool.fish
    fish --no-config -c 'source spool.fish
      for line in "spool re" "spool render --max-s" "spool render --box m"; complete -C $line; end' |
      cut -f1)")
                .out,
            "render\n--max-side\nmedia\n");
}

TEST_F(Usage, ZshCompletesCommandsFlagsAndValues) {
  put("try.zsh", R"(
    zmodload zsh/zpty
    zpty shell zsh -f -i
    zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; spool() { print -r -- "$*" >line }'
    zpty -w shell $'spool ren\t--max-s\t9 --box m\t a.p\t; exit'
    while zpty -r shell ignored; do :; done)");
  succeed("spool --generate zsh >_spool; TERM=xterm zsh -f try.zsh");
  EXPECT_EQ(read("line"), "render --max-side=9 --box media a.pdf\n");
}

TEST_F(Usage, ATerminalGetsABarWithTheRateAndTheTimeLeft) {
  const Outcome outcome = on_terminal("spool render a.pdf -o out -r 9");
  EXPECT_THAT(outcome.out,
              ContainsRegex("\\[#+-*\\] [12]/2 pages  [0-9.]+ pages/s  [0-9.ms]+ left"));
  EXPECT_THAT(outcome.out, HasSubstr("\r\x1b[Kspool: 2 pages done in "));
  EXPECT_EQ(on_terminal("spool render a.pdf -o out -r 9 -q").out, "");
}

TEST_F(Usage, OffATerminalThereAreOnlyPlainLinesAndTheSummaryListsTheFailures) {
  EXPECT_THAT(run("spool render a.pdf gone.pdf -o out -r 9").err,
              testing::MatchesRegex("spool: gone.pdf: [ -~]+\n"
                                    "spool: 2 pages done in [ -~]+, 1 failed:\n"
                                    "  gone.pdf: not_found\n"));
}

TEST_F(Usage, ATerminalGetsNoImagesAndGivesNoPdf) {
  EXPECT_EQ(on_terminal("spool render a.pdf -o -").status, 2);
  EXPECT_EQ(on_terminal("spool render -").status, 2);
}

TEST_F(Usage, NothingInANameOrADocumentSteersTheTerminal) {
  PdfBuilder pdf;
  pdf.add_page({});
  pdf.set_info("/Title<FEFF0041001B009B202E>");
  put("\x1b[2J\xc2\x9b\xff\n.pdf", pdf.bytes());
  put("\x1b[2J\xc2\x9b-bad.pdf", "");
  for (const std::string command : {"info", "info --json", "render -q -r 9 -o out --json"}) {
    const std::string shown = on_terminal("spool " + command + " ./*.pdf").out;
    EXPECT_THAT(shown, HasSubstr("\\x1b[2J\\xc2\\x9b-bad.pdf"));
    for (const char* raw : {"\x1b", "\xc2\x9b", "\xff", "\xe2\x80\xae"}) {
      EXPECT_THAT(shown, Not(HasSubstr(raw))) << command;
    }
  }
}

}  // namespace
}  // namespace spool::test
