#pragma once

#include <string>
#include <vector>

#include "warpline/driver/device.h"
#include "warpline/workload/workload.h"

namespace warpline::workload {

struct Verdict {
  bool passed = false;
  std::string text;
};

/// Makes the calls that a CUDA program would, on a new device, and gives a verdict for each expectation.
/// Throws WorkloadError for what does not suit the PTX or the GPU, and driver::Error if the device stops.
std::vector<Verdict> run(const Workload& workload, driver::Device& device);

}  // namespace warpline::workload
