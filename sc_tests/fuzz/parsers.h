// The parsers that we wrote, as libFuzzer and the tests call them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpline::fuzz {

struct Parser {
  std::string_view name;
  /// Inputs that it accepts.
  std::vector<std::string> (*seeds)();
  /// False if it refuses the input in the way that it documents. Any other exception is a fault.
  bool (*accepts)(std::string_view input);
};

std::vector<Parser> file_parsers();
/// Those that need a running GPU.
std::vector<Parser> gpu_parsers();

inline std::vector<Parser> all_parsers() {
  std::vector<Parser> parsers = file_parsers();
  for (const Parser& parser : gpu_parsers()) parsers.push_back(parser);
  return parsers;
}

}  // namespace warpline::fuzz
