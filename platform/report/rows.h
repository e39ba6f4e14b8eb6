// Kernels and streams as report.json and kernels.csv give them.
#pragma once

#include <cstdint>
#include <string>

#include "warpline/report/report.h"

namespace warpline {

/// An object on one line, without the fields that are unknown.
std::string kernel_json(const Report& report, const KernelResult& kernel);
std::string stream_json(const Report& report, std::uint32_t id, const Usage& usage);
std::string range_json(const Report& report, const NamedRange& range);
std::string mark_json(const Report& report, const Annotation& mark);

}  // namespace warpline
