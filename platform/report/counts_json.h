// The raw counts in report.json, in both directions.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "warpline/metrics/metric_set.h"
#include "warpline/report/function_profile.h"
#include "warpline/report/json_row.h"

namespace warpline {

/// `counters`, `breakdown` and, if there are any, `instances`.
void add_counts(JsonRow& row, const Knowledge& known, const Activity& activity);
/// From the object that holds those three. Counters of which it says nothing stay 0.
void read_counts(const nlohmann::json& object, Activity& activity);

/// Which counters such an object has.
std::bitset<kCounterCount> stored_counters(const nlohmann::json& object);

std::string function_json(const FunctionProfile& function);
FunctionProfile read_function(const nlohmann::json& object);

}  // namespace warpline
