#pragma once

#include <set>
#include <string>
#include <tuple>

#include "warpline/cli/process.h"

namespace warpline::rebuild {

/// nvcc's arguments, with the GPUs that they compile for taken out so that they can be changed.
class NvccCommand {
 public:
  /// `native` is the architecture that -arch=native and -arch=all stand for.
  NvccCommand(const cli::Command& arguments, unsigned native);

  /// 0 if the command names none.
  [[nodiscard]] unsigned oldest_architecture() const { return targets_.empty() ? 0 : targets_.begin()->number; }
  void add_architecture(unsigned number);
  void raise_architectures_to(unsigned number);

  /// The same work, but with PTX in every output.
  [[nodiscard]] cli::Command arguments() const;

 private:
  struct Target {
    unsigned number;
    std::string suffix;  // As in sm_90a.
    bool operator<(const Target& other) const {
      return std::tie(number, suffix) < std::tie(other.number, other.suffix);
    }
  };

  void take_targets(const std::string& text);
  [[nodiscard]] bool has(const std::string& short_option) const;
  void make_fat_binary_for_cubin();

  cli::Command rest_;
  std::set<Target> targets_;
};

}  // namespace warpline::rebuild
