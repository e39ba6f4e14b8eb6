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
  void read(const nlohmann::json& row);
  /// `names` is `sample_counters`, which a tool may have saved after the rows.
  std::vector<Sample> finish(const nlohmann::json& names);

 private:
  std::vector<Sample> samples_;  // With positions in place of counters.
};

}  // namespace warpline
