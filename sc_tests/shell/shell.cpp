#include "warpline/test_shell/shell.h"

#include <csignal>

#include "warpline/cli/process.h"

namespace warpline::test {

ShellTest::ShellTest() {
  setenv("PATH", (TOOL_FOLDERS ":" + std::string(std::getenv("PATH"))).c_str(), 1);
  setenv("XDG_CACHE_HOME", (folder.path() / "cache").c_str(), 1);
  std::signal(SIGINT, SIG_DFL);  // A test run in the background starts with it ignored.
}

int ShellTest::shell(const std::string& command) {
  const std::string script = "cd \"$0\" && exec >stdout 2>stderr </dev/null && " + command;
  const cli::Ending ending = cli::Supervisor().run({"bash", "-c", script, folder.path()});
  out = folder.read("stdout");
  err = folder.read("stderr");
  return ending.signal != 0 ? -ending.signal : ending.status;
}

void ShellTest::expect_ending(const std::string& command, int status, const std::vector<std::string>& words) {
  EXPECT_EQ(shell(command), status) << command << '\n' << err;
  for (const std::string& word : words) EXPECT_THAT(err, testing::HasSubstr(word)) << command;
}

nlohmann::json ShellTest::report() const { return nlohmann::json::parse(folder.read("out/report.json")); }

}  // namespace warpline::test
