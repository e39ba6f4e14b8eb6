#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "warpline/cli/process.h"
#include "warpline/test_support/scratch_folder.h"

namespace warpline::test {

/// Runs shell commands as a user would: in an empty folder, with `warpline` on the PATH.
class ShellTest : public testing::Test {
 protected:
  ShellTest() {
    setenv("PATH", (TOOL_FOLDERS ":" + std::string(std::getenv("PATH"))).c_str(), 1);
    setenv("XDG_CACHE_HOME", (folder.path() / "cache").c_str(), 1);
    std::signal(SIGINT, SIG_DFL);  // A test run in the background starts with it ignored.
  }

  /// Gives the exit status, or minus the signal that killed the command.
  int shell(const std::string& command) {
    const std::string script = "cd \"$0\" && exec >stdout 2>stderr </dev/null && " + command;
    const cli::Ending ending = cli::Supervisor().run({"bash", "-c", script, folder.path()});
    out = folder.read("stdout");
    err = folder.read("stderr");
    return ending.signal != 0 ? -ending.signal : ending.status;
  }

  /// Checks the exit status, and that stderr has each of `words`.
  void expect_ending(const std::string& command, int status, const std::vector<std::string>& words = {}) {
    EXPECT_EQ(shell(command), status) << command << '\n' << err;
    for (const std::string& word : words) EXPECT_THAT(err, testing::HasSubstr(word)) << command;
  }

  /// Of a run with `--out out`.
  [[nodiscard]] nlohmann::json report() const { return nlohmann::json::parse(folder.read("out/report.json")); }

  ScratchFolder folder;
  std::string out;
  std::string err;
};

}  // namespace warpline::test
