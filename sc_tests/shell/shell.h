#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "warpline/test_support/scratch_folder.h"

namespace warpline::test {

/// Runs shell commands as a user would: in an empty folder, with `warpline`, nvcc and the test programs on the PATH.
class ShellTest : public testing::Test {
 protected:
  ShellTest();

  /// Gives the exit status, or minus the signal that killed the command.
  int shell(const std::string& command);
  /// Checks the exit status, and that stderr has each of `words`.
  void expect_ending(const std::string& command, int status, const std::vector<std::string>& words = {});
  /// Of a run with `--out out`.
  [[nodiscard]] nlohmann::json report() const;

  ScratchFolder folder;
  std::string out;
  std::string err;
};

}  // namespace warpline::test
