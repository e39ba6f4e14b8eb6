// Every energy in a report is a function of its samples and its config.
#pragma once

#include <string>
#include <vector>

#include "warpline/report/report.h"

namespace warpline {

/// Works out the energy of each sample, kernel and stream. A report without samples keeps the energies that it has.
void price(Report& report);

/// The same under other values, each KEY=VALUE as for --set, with no new simulation. Throws ConfigError for a bad
/// value, for a key that would change the simulation, and for a report that has no samples.
void reprice(Report& report, const std::vector<std::string>& overrides);

}  // namespace warpline
