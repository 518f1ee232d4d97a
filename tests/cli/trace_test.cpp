#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "cli/shell.hpp"

namespace spool::test {
namespace {

class Timeline : public CommandTest {
 protected:
  Timeline() { put("a.pdf", pdfs::numbered(2)); }

  /// The names of its slices, once it has been checked against the rules of the format.
  std::multiset<std::string> slices_in(const std::string& file) const {
    struct Slice {
      double start;
      double end;
    };
    using Track = std::pair<int, int>;
    std::map<Track, std::vector<Slice>> whole;
    std::map<Track, std::vector<double>> open;
    std::vector<std::pair<Track, double>> arrow_ends;
    std::map<int, std::string> arrows;
    std::multiset<std::string> names;
    const auto trace = nlohmann::json::parse(read(file));
    for (const auto& event : trace.at("traceEvents")) {
      const std::string phase = event.at("ph");
      const Track track{event.at("pid"), event.at("tid")};
      const double time = event.at("ts");
      if (phase == "B" || phase == "X") names.insert(event.at("name").get<std::string>());
      if (phase == "B") open[track].push_back(time);
      if (phase == "X") whole[track].push_back({time, time + event.at("dur").get<double>()});
      if (phase == "E") {
        whole[track].push_back({open[track].at(open[track].size() - 1), time});
        open[track].pop_back();
      } else if (phase == "s" || phase == "f") {
        arrows[event.at("id")] += phase;
        arrow_ends.emplace_back(track, time);
      }
    }
    EXPECT_FALSE(arrows.empty());
    for (const auto& [id, ends] : arrows) EXPECT_EQ(ends, "sf");
    for (const auto& [track, time] : arrow_ends) {
      const auto encloses = [at = time](Slice slice) { return slice.start < at && at < slice.end; };
      EXPECT_TRUE(std::ranges::any_of(whole[track], encloses)) << time;
    }
    return names;
  }
};

TEST_F(Timeline, ShowsEachPartOfEachPage) {
  succeed("spool render a.pdf -o out --text --trace out/trace.json");
  const auto slices = slices_in("out/trace.json");
  for (const char* once : {"page 1 of a.pdf", "page 2 of a.pdf"}) EXPECT_EQ(slices.count(once), 1U);
  for (const char* part : {"load", "text", "draw", "encode", "write"}) {
    EXPECT_EQ(slices.count(part), 2U) << part;
  }
}

TEST_F(Timeline, TheVariableWorksForAnyProgramAndShowsAFailure) {
  put("bad.pdf", "%PDF-1.4 and no more");
  EXPECT_THAT(run("SPOOL_TRACE=t.json spool info bad.pdf"), Exits(1));
  EXPECT_EQ(slices_in("t.json").count("failed bad.pdf"), 1U);
}

TEST_F(Timeline, NeverOverwritesAnInput) {
  EXPECT_THAT(run("spool render b.pdf --trace a.pdf"), Exits(2, "named like a PDF"));
  EXPECT_THAT(run("spool render a.pdf --trace -"), Exits(2, "a regular file"));
  EXPECT_THAT(run("spool render a.pdf --trace a.pdf/t.json"), Exits(1, "cannot write the trace"));
}

}  // namespace
}  // namespace spool::test
