// Transfers and API calls as report.json has them.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "warpline/core/transfer.h"
#include "warpline/report/durations.h"

namespace warpline {

/// By MemoryType.
inline constexpr std::array<std::string_view, 7> kMemoryTypeNames{"",     "device", "array",   "managed",
                                                                  "host", "pinned", "pageable"};

std::string transfer_json(const Transfer& transfer, bool with_times);
std::string api_call_json(std::string_view name, const Durations& durations, bool with_times);

}  // namespace warpline
