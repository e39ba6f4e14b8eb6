// Energies and samples in report.json. Energies are not read back: they follow from the samples.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "warpline/report/json_row.h"
#include "warpline/report/report.h"

namespace warpline {

/// The fields that go beyond energy_j and avg_power_w, if the usage has them.
void add_energy(JsonRow& row, const Usage& usage);
/// All five figures of each component, which would be too much for every kernel.
void add_components(JsonRow& row, const Usage& usage);
/// The fields of `totals` that go beyond the two energies.
std::string board_json(const Report& report);

/// An array, whose counters are positions in kScalarCounterNames.
std::string sample_json(const Sample& sample);

/// Takes the rows of `samples`, in order. Throws if one is damaged.
class SampleReader {
 public:
  /// `names` is `sample_counters`.
  explicit SampleReader(const nlohmann::json& names);
  Sample read(const nlohmann::json& row);

 private:
  std::vector<Counter> counters_;
  double time_ns_ = 0;
};

}  // namespace warpline
