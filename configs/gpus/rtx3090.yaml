description: NVIDIA GeForce RTX 3090, 24 GB
extends: v100
compute_capability: 86
energy_table: ampere

clocks:
  core_mhz: 1395    # The base clock.
  memory_mhz: 9501  # Under CUDA; graphics runs at 9751.

memory:
  size_mib: 24576

command:
  host_link_gb_per_s: 24.7  # Assumed: PCIe 4 has twice the V100's rate.
  # Fit: small launches on an A40, which has the same chip (gpu-benches).
  launch_ns: 200
  kernel_start_cycles: 1650
  prepared_start_cycles: 450
  blocks_per_cycle: 0.85

sm:
  count: 82  # Datasheet.
  # CUDA's limits for this capability.
  max_warps: 48
  max_blocks: 16
  shared_kib: 100
  shared_granule_bytes: 128
  shared_reserved_bytes: 1024
  shared_carveouts_kib: [0, 8, 16, 32, 64]
  # Lanes from the datasheet. On the chip, half of the FP32 lanes share their issue port with the integer ones.
  units:
    fp32: { lanes: 32 }
    fp64: { lanes: 0.5, latency: 64 }  # The latency is assumed.
    load_store: { lanes: 4 }           # Datasheet: 16 for each SM.
  # Rates from the datasheet: 142 TFLOPS at 1695 MHz, but half of that with FP32 sums. ptxas 13.0 leaves 24 cycles
  # between dependent products of full depth for sm_86, which the latency of 8 gives. At half the rate, the unit
  # itself takes longer than that. The other formats are as in v100.yaml; of those, the real card lacks only fp8.
  tensor:
    f16_f32: { rate: 64, latency: 1 }
    bf16: { rate: 64, latency: 1 }
    tf32: { rate: 32, latency: 1 }
    f64: { rate: 0.5 }  # Assumed: the FP64 unit's.
  block_exit_latency: 235  # Fit: on the A40, a block that only stores is replaced every 365 cycles.

# "Fit" values follow gpu-benches on an A40, which has the same chip: at 1740 MHz, 33 cycles for an L1 hit, 250 for an
# L2 hit and 171 ns more for DRAM.
l1:
  latency: 12          # Fit.
  bytes_per_cycle: 64  # Measured on the A40.
  # Fit: one thread's loads all miss at 1.5 times the size, but 16 warps keep most of the bandwidth up to 1.8 times.
  ways: 4
  replacement: srrip

noc:
  slice_request_share: 0.82  # Assumed: as much for each SM as on the V100.

l2:
  latency: 136         # Fit.
  bytes_per_cycle: 30  # Measured on the A40: 2490 GB/s over 48 slices.

dram:
  type: gddr6x
  channels: 24     # Datasheet: twelve devices.
  latency_ns: 148  # Fit.
  write_hold_ns: 0  # Fit: writes hardly slow the A40's reads until the bus is full.
  # Assumed to be the V100's, and the fit of latency_ns rests on them.
  activate_ns: 14
  precharge_ns: 14
  row_open_ns: 33
  activate_gap_ns: 3
  write_recovery_ns: 16
  write_to_read_ns: 16
