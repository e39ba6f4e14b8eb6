#include "warpline/views/timeline.h"

#include <nlohmann/json.hpp>

#include "made_up_run.h"
#include "warpline/report/writers.h"

namespace warpline::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

/// Reads times as Perfetto does, which truncates them to nanoseconds.
class Timeline : public MadeUpRun {
 protected:
  static long ns(const json& us) { return static_cast<long>(us.get<double>() * 1000); }

  void read() {
    std::map<int, std::string> names;
    const json file = json::parse(view(write_timeline));
    for (const json& event : file.at("traceEvents")) {
      const std::string name = event.at("name");
      if (event.at("ph") == "M") {
        if (name == "thread_name") names[event.at("tid")] = event.at("args").at("name");
      } else if (event.at("ph") == "C") {
        for (const auto& series : event.at("args").items()) {
          counters[name + ' ' + series.key()][ns(event.at("ts"))] = series.value();
        }
      } else {
        std::string& slice = tracks[names.at(event.at("tid"))].emplace_back(name);
        slice += ' ' + std::to_string(ns(event.at("ts")));
        if (event.at("ph") == "X") slice += '+' + std::to_string(ns(event.at("dur")));
      }
    }
  }

  std::map<std::string, Fields> tracks;
  std::map<std::string, std::map<long, double>> counters;
};

TEST_F(Timeline, ATransferIsOnItsStreamAndOnItsEngine) {
  launch("a<\"\\>", 0, 1001, 4020);
  process.transfers = {{0, 1, MemoryType::device, MemoryType::pinned, 64, 5021, 6000},
                       {3, 0, MemoryType::none, MemoryType::device, 64, 0, 1500}};
  read();
  EXPECT_THAT(tracks, ElementsAre(Pair("Copy engine 0", ElementsAre("[CUDA memset] 0+1500")),
                                  Pair("Copy engine 1", ElementsAre("[CUDA memcpy DtoH] 5021+979")),
                                  Pair("Stream 0", ElementsAre("a<\"\\> 1001+4020", "[CUDA memcpy DtoH] 5021+979")),
                                  Pair("Stream 3", ElementsAre("[CUDA memset] 0+1500"))));
}

TEST_F(Timeline, BranchesOfAGraphThatOverlapInOneStreamGetMoreTracks) {
  launch("a", 1, 0, 1000);
  launch("b", 1, 500, 1000);
  launch("c", 1, 1000, 1000);
  launch("d", 1, 3000, 1000);
  read();
  EXPECT_THAT(tracks, ElementsAre(Pair("Stream 1", ElementsAre("a 0+1000", "c 1000+1000", "d 3000+1000")),
                                  Pair("Stream 1 (2)", ElementsAre("b 500+1000"))));
}

TEST_F(Timeline, RangesAndMarksAreOnTheirThreadsAndAnOpenRangeLastsToTheEnd) {
  using Kind = Annotation::Kind;
  process.totals.time_ns = 9000;
  process.ranges = {{{Kind::nested, "outer", "", 1, 0, 0}},
                    {{Kind::nested, "inner", "", 1, 1, 1000}, 2000},
                    {{Kind::nested, "other", "io", 1, 0, 1500}, 3000},
                    {{Kind::free, "first", "", 2, 0, 2000}, 4000},
                    {{Kind::free, "second", "", 2, 0, 3000}, 5000}};
  process.marks = {{Kind::mark, "here", "", 1, 0, 1200}};
  read();
  EXPECT_THAT(tracks, ElementsAre(Pair("Thread 1", ElementsAre("outer 0+9000", "inner 1000+1000", "here 1200")),
                                  Pair("Thread 1: io", ElementsAre("other 1500+1500")),
                                  Pair("Thread 2, started ranges", ElementsAre("first 2000+2000")),
                                  Pair("Thread 2, started ranges (2)", ElementsAre("second 3000+2000"))));
}

TEST_F(Timeline, CountersAreRatesOverEachSampleAndOnlyChangesAreWritten) {
  settings.gpu.power.enabled = false;
  const std::vector<Count> counts{{kNoKernel, Counter::issued_fp32, 30'000},
                                  {kNoKernel, Counter::issued_load_store, 10'000},
                                  {kNoKernel, Counter::l2_read_sectors, 2000},
                                  {kNoKernel, Counter::dram_write_sectors, 500}};
  process.samples.take({0, 1000, {1000, 877}, {}, counts}, false);
  process.samples.take({1000, 3000, {500, 877}, {}, counts}, false);
  read();
  EXPECT_THAT(counters["SM IPC"], ElementsAre(Pair(0, 0.5), Pair(3000, 0.5)));
  EXPECT_THAT(counters["L2 read GB/s"], ElementsAre(Pair(0, 64), Pair(1000, 32), Pair(3000, 32)));
  EXPECT_THAT(counters["DRAM write GB/s"], ElementsAre(Pair(0, 16), Pair(1000, 8), Pair(3000, 8)));
  EXPECT_THAT(counters["Clock core MHz"], ElementsAre(Pair(0, 1000), Pair(1000, 500), Pair(3000, 500)));
  EXPECT_FALSE(counters.contains("Power W"));
}

TEST_F(Timeline, PowerAddsUpToTheEnergyOfTheRun) {
  process.samples.take({0, 1000, {1000, 877}, {}, {{kNoKernel, Counter::lanes_fp32, 1'000'000}}}, false);
  process.samples.take({1000, 3000, {1000, 877}}, false);
  read();
  std::map<long, double>& watts = counters["Power W"];
  EXPECT_GT(watts[0], watts[1000]);
  EXPECT_NEAR(watts[0] * 1e-6 + watts[1000] * 2e-6, json::parse(view(write_json))["totals"]["energy_j"], 2e-9);
}

TEST_F(Timeline, AnEmptyRunHasNoTrackAndAnIncompleteOneSaysWhy) {
  read();
  EXPECT_THAT(tracks, IsEmpty());
  EXPECT_THAT(counters, IsEmpty());
  record.failure = {FailureKind::device, "trap"};
  read();
  EXPECT_THAT(tracks, ElementsAre(Pair("Error", ElementsAre("trap 0"))));
}

}  // namespace
}  // namespace warpline::test
