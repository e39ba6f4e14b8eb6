// A run whose every number a test chooses, and readers for its views that share no code with their writers.
#pragma once

#include <gmock/gmock.h>

#include <map>
#include <string>
#include <vector>

#include "warpline/report/report.h"

namespace warpline::test {

using Fields = std::vector<std::string>;

struct Table {
  Fields banner;  // The lines that start with ==.
  std::vector<Fields> rows;

  /// Reads RFC 4180, and fails the test if the rows differ in length.
  explicit Table(const std::string& text);
  /// What lies under that name in the first row.
  [[nodiscard]] Fields column(const std::string& name) const;
};

class MadeUpRun : public testing::Test {
 protected:
  MadeUpRun();

  /// On a v100 at 1 GHz: 4 x 2 blocks of 128 threads, which execute 100 instructions with all their lanes.
  FinishedKernel& launch(const std::string& name, std::uint32_t stream, double start_ns, double time_ns);
  [[nodiscard]] std::string view(void (*write)(const Report&, std::ostream&)) const;

  RunSettings settings;
  std::bitset<kCounterCount> counters_lacking;  // As in a report of an earlier release.
  std::vector<std::string> requested_metrics;
  Outcome outcome{{"/bin/app", "--size"}, 0, {}};
  RunRecord record;
  ProcessRecord& process = record.processes.emplace_back();
};

}  // namespace warpline::test
