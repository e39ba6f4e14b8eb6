# Every other GPU file starts from this one. A key that is not here has the default in its module's config struct,
# which is also the V100's. `warpline config` prints every key.
description: NVIDIA Tesla V100, PCIe, 16 GB
compute_capability: 70
energy_table: volta

clocks:
  core_mhz: 1380
  memory_mhz: 877

memory:
  size_mib: 16384

host:
  api_call_ns: 1000
