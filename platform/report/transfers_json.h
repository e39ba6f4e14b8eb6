// Transfers and API calls as report.json has them.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "warpline/core/transfer.h"
#include "warpline/report/durations.h"

namespace warpline {

std::string transfer_json(const Transfer& transfer, bool with_times);
std::string api_call_json(std::string_view name, const Durations& durations, bool with_times);

/// Both throw if the object makes no sense.
Transfer read_transfer(const nlohmann::json& object);
void read_api_call(const nlohmann::json& object, ApiCalls& calls);

}  // namespace warpline
