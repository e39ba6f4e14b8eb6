#include "warpline/config/gpu_config.h"

#include "warpline/noc/routes.h"

namespace warpline {

void HostConfig::declare(Parameters parameters) {
  parameters.add("api_call_ns", api_call_ns, "ns", {0, 1e9}, "Simulated time that each call into the driver takes.");
  parameters.add("launch_call_ns", launch_call_ns, "ns", {0, 1e9}, "What a call that launches a kernel takes more.");
  parameters.add("watchdog_ms", watchdog_ms, "ms", {0, 1e6},
                 "Real time without an API call before the GPU runs for a host that may be polling. 0 is never.");
  parameters.add("stops_hangs", stops_hangs,
                 "Whether kernels that spin on memory that nothing can change are stopped.");
}

PoweredShape GpuConfig::powered_shape() const {
  return {.sizes = {.registers = sm.resources.registers,
                    .l1_kib = l1_and_shared_kib(),
                    .constant_bytes = sm.constant_cache_bytes,
                    .l2_kib = l2.size_kib,
                    .sm_count = sm.count},
          .dram_channels = dram.channels,
          .refresh_interval_ns = dram.refresh_interval_ns,
          .has_l1 = l1.size_kib != 0,
          .noc_routers = noc_nodes(noc, sm.count, dram.channels * l2.slices_per_channel)};
}

void GpuConfig::declare(Parameters parameters) {
  parameters.add("name", name, {}, "What programs and reports call the GPU. A file's own name, unless it says.");
  parameters.add("description", description, {}, "A line for `warpline gpus`.");
  parameters.add("isa", isa, {"ptx", "gcn3"}, "The code that it runs: NVIDIA's, or AMD's for gfx803.");
  parameters.add("compute_capability", compute_capability, "", {30, 129}, "What programs are told: 70 is sm_70.");
  parameters.section("ptx").add("lower", lower_ptx, "Whether PTX is fused and reordered as the assembler would.");
  clocks.declare(parameters.section("clocks"));
  memory.declare(parameters.section("memory"));
  sm.declare(parameters.section("sm"));
  l1.declare(parameters.section("l1"));
  noc.declare(parameters.section("noc"));
  l2.declare(parameters.section("l2"));
  dram.declare(parameters.section("dram"));
  command.declare(parameters.section("command"));
  command.bus.declare(parameters.section("bus"));
  host.declare(parameters.section("host"));
  power.declare(parameters.section("power"));
}

void GpuConfig::validate() const {
  memory.validate();
  sm.validate();
  l1.validate(sm.resources.shared_kib);
  noc.validate();
  l2.validate(dram.channels, memory.line_bytes);
  dram.validate();
  command.validate(sm.count);
  power.validate(clocks, powered_shape());
}

}  // namespace warpline
