# "Measured" values are from sc_tests/validation/silicon/h100, and "Fit" values reproduce its curves.
description: NVIDIA H100, SXM, 80 GB, running PTX up to sm_89
extends: a100
energy_table: hopper
compute_capability: 90

clocks:  # Measured.
  core_mhz: 1980
  memory_mhz: 2619

host:
  launch_call_ns: 3050  # Measured: 4.05 us in all, in a virtual machine.

command:
  host_link_gb_per_s: 55  # Measured.
  copy_engines: 3         # Measured.
  blocks_per_cycle: 0.84  # Measured: 0.6 ns for each.
  # Fit.
  kernel_start_cycles: 2900
  prepared_start_cycles: 50

sm:
  count: 132  # Datasheet.
  # CUDA's limits for this capability.
  shared_kib: 228
  shared_carveouts_kib: [0, 8, 16, 32, 64, 100, 132, 164, 196]
  units:  # Measured.
    fp32: { lanes: 32 }
    fp64: { lanes: 16 }
    fp16: { lanes: 16, latency: 8 }
  # Measured with mma, which reaches two thirds of the datasheet's rates. The rest are assumed to be in proportion.
  tensor:
    f16: { rate: 342, latency: 18 }
    f16_f32: { rate: 342, latency: 18 }
    bf16: { rate: 342, latency: 18 }
    tf32: { rate: 171, latency: 18 }
    f64: { rate: 16, latency: 10 }
    fp8: { rate: 684, latency: 18 }
    int8: { rate: 684, latency: 18 }
    int4: { rate: 1368, latency: 18 }
    b1: { rate: 5472, latency: 18 }
  # Measured.
  constant_latency: 34
  fence_latency: 670
  block_exit_latency: 305  # Fit: a block that only stores is replaced every 400 cycles.

l1:
  size_kib: 256  # Datasheet.
  latency: 11    # Fit: 32 cycles for a hit.

noc:
  # Measured: one SM reads a line in each cycle, and writes a sector.
  sm_flits_per_cycle: 4
  sm_request_share: 0.25
  slice_flits_per_cycle: 3.2  # Fit: 10,400 GB/s if all SMs read the same lines.
  slice_request_share: 0.252  # Measured: all SMs together write 4,000 GB/s.

l2:
  size_kib: 51200  # Datasheet.
  # Fit: 284 cycles for a hit, 529 once the footprint outgrows one partition, and 390 for an atomic.
  latency: 171
  far_latency: 172
  atomic_latency: 20
  bytes_per_cycle: 53  # Fit: 8,400 GB/s if SMs read different lines.
  multicast_lines: 16  # Assumed.

dram:  # Five stacks.
  type: hbm3
  refresh_per_bank: false
  refresh_ns: 100  # Fit: reads reach 96% of the peak.
  latency_ns: 140  # Fit: 688 cycles.
  # Fit: a mix of reads and writes reaches 80%.
  read_to_write_ns: 15
  write_to_read_ns: 40
  write_queue: 256
  write_batch: 192
  # Assumed, and the fits rest on them.
  activate_ns: 14
  precharge_ns: 14
  row_open_ns: 33
  activate_gap_ns: 1.2
  write_recovery_ns: 16
