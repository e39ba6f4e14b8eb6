// Gives scripts/fit-power the energy model as a matrix, so that the model is written only once.
//
// Usage: warpline-power-terms GPU [KEY=VALUE...]
// Each line of input is a steady load: pairs of a name and a number, for counters and the names in read_load().
// The output is a line of `KEY VALUE` for each config key, an empty line, a line of the coefficients' keys, and for
// each load a line of the watts that one unit of each coefficient adds.
#include <fmt/format.h>

#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "warpline/config/config_file.h"
#include "warpline/config/parameter_table.h"
#include "warpline/power/energy_model.h"

namespace warpline {
namespace {

struct Load {
  Sample sample;
  double temperature_c = 0;
};

Load read_load(const std::string& line, const GpuConfig& gpu) {
  Load load{{.end_ns = 1e9, .clocks = {gpu.clocks.core_mhz, gpu.clocks.memory_mhz}}, gpu.power.thermal.start_c};
  std::istringstream words(line);
  std::string name;
  for (double value = 0; words >> name >> value;) {
    if (name == "core_mhz") {
      load.sample.clocks.core_mhz = value;
    } else if (name == "memory_mhz") {
      load.sample.clocks.memory_mhz = value;
    } else if (name == "temperature_c") {
      load.temperature_c = value;
    } else if (name == "running") {
      load.sample.running.assign(value != 0 ? 1 : 0, 1);
    } else {  // Events a second.
      load.sample.counts.push_back({1, counter_named(name).value(), static_cast<std::uint64_t>(value)});
    }
  }
  gpu.power.core.validate("core", load.sample.clocks.core_mhz);
  gpu.power.memory.validate("memory", load.sample.clocks.memory_mhz);
  return load;
}

bool is_coefficient(const Parameter& parameter) {
  return parameter.key != "power.cap_w" && (parameter.unit == "pJ" || parameter.unit.starts_with('W'));
}

void print_terms(GpuConfig gpu) {
  gpu.power.thermal.time_constant_s = 1e9;  // A load is at the temperature that was measured.
  const ParameterTable table(gpu);
  std::vector<std::string> keys;
  std::vector<double*> coefficients;
  for (const Parameter& parameter : table.all()) {
    fmt::print("{} {}\n", parameter.key, value_text(parameter));
    if (!parameter.key.starts_with("power.") || !is_coefficient(parameter)) continue;
    keys.push_back(parameter.key);
    *coefficients.emplace_back(std::get<double*>(parameter.value)) = 0;
  }
  fmt::print("\n{}\n", fmt::join(keys, " "));

  std::vector<EnergyModel> models;
  for (double* coefficient : coefficients) {
    *coefficient = 1;
    models.emplace_back(gpu.power, gpu.powered_shape());
    *coefficient = 0;
  }
  for (std::string line; std::getline(std::cin, line);) {
    const Load load = read_load(line, gpu);
    for (const EnergyModel& model : models) {
      fmt::print("{} ", model.price(load.sample, load.temperature_c).board.joules.total());
    }
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace warpline

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::runtime_error("usage: warpline-power-terms GPU [KEY=VALUE...]");
    warpline::print_terms(warpline::load_config(argv[1], {argv + 2, argv + argc}));
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
