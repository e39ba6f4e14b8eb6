description: NVIDIA GeForce RTX 3090, 24 GB
extends: v100
compute_capability: 86
energy_table: ampere

clocks:
  core_mhz: 1395    # The base clock.
  memory_mhz: 9501  # Under CUDA; graphics runs at 9751.

memory:
  size_mib: 24576
