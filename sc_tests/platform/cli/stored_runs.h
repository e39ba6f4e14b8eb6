#pragma once

#include <string>
#include <vector>

#include "warpline/test_shell/shell.h"

namespace warpline::test {

/// Has runs of vector_add made for it. $FIRST is the folder of a report from the first release.
class StoredRuns : public ShellTest {
 protected:
  StoredRuns() { setenv("FIRST", SOURCE_FOLDER "/sc_tests/platform/cli/first_report", 1); }

  /// Each of `launches` is what a launch has in a workload beyond its kernel and arguments, such as "grid: 2".
  void run(const std::string& name, const std::string& options = "",
           const std::vector<std::string>& launches = {"grid: 256, stream: 1", "grid: 64, stream: 2"}) {
    std::string workload = "format: 1\nptx: " SOURCE_FOLDER
                           "/examples/vector_add/vector_add.ptx\n"
                           "buffers: {a: {type: f32, count: 65536}, b: {type: f32, count: 65536}}\nlaunches:\n";
    for (const std::string& launch : launches) {
      workload += "  - {kernel: vector_add, block: 256, arguments: [a, a, b, u32: 65536], " + launch + "}\n";
    }
    folder.write("work.yaml", workload);
    expect_ending("warpline run --out " + name + " " + options + " work.yaml", 0);
  }

  [[nodiscard]] nlohmann::json record(const std::string& name) const {
    return nlohmann::json::parse(folder.read(name + "/report.json"));
  }
};

}  // namespace warpline::test
