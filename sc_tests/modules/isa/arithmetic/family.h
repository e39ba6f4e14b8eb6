// The lines of families.txt.
#pragma once

#include <functional>

#include "trial.h"

namespace warpline::test {

/// Runs a kernel of a family's module on samples.
using Runner = std::function<std::vector<Outcome>(const std::string& kernel, const Trial&, const std::vector<Sample>&)>;

struct Family {
  unsigned line = 0;  // From 1.
  Bits recorded_digest = 0;
  std::string pattern;  // With its abbreviations written out.

  [[nodiscard]] std::vector<Trial> trials() const;
  /// PTX text with a kernel for each trial.
  [[nodiscard]] std::string module() const;
  /// Runs each trial, and digests the outcomes that Warpline is to share with hardware.
  [[nodiscard]] Bits digest(const Runner& run) const;
};

std::vector<std::string> read_lines(const std::string& path);
std::vector<Family> families_in(const std::vector<std::string>& lines);

/// Each text that results from replacing every "(x|y|z)" of `pattern` by one of its alternatives.
std::vector<std::string> expand(const std::string& pattern);

}  // namespace warpline::test
