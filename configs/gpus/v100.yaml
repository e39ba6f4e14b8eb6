# Every other GPU file starts from this one. A key that is not here has the default in its module's config struct.
# `warpline config` prints every key.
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

command:
  host_link_gb_per_s: 12.35  # Measured: large pinned copies (gpu-benches).
  # Assumed, so that an empty kernel lasts 1.3 us, and half as long in a graph.
  kernel_start_cycles: 1000
  prepared_start_cycles: 300
  kernel_end_cycles: 450
  blocks_per_cycle: 1  # Assumed; an A100 starts 0.95.

sm:
  count: 80  # Datasheet. The limits on warps, blocks, registers and shared memory are CUDA's for this capability.
  # Lanes from the datasheet; latencies measured on a TITAN V (Accel-Sim's tuner).
  units:
    integer: { lanes: 16, latency: 4 }
    fp32: { lanes: 16, latency: 4 }
    fp64: { lanes: 8, latency: 8 }
    fp16: { lanes: 16, latency: 6 }
    special: { lanes: 4, latency: 17 }      # A sine takes 21 with its range reduction.
    tensor: { lanes: 8, latency: 24 }       # Of movmatrix, measured on an H100.
    load_store: { lanes: 8, latency: 23 }   # Measured on a V100-PCIe: 23.5 (mt4g).
  # The datasheet's 512 multiply-adds a cycle for each SM; a TITAN V reaches 479 to 509 (Accel-Sim's tuner). The latency
  # is assumed to be an RTX 3090's.
  tensor:
    f16: { rate: 128, latency: 8 }
    f16_f32: { rate: 128, latency: 8 }
    # A real V100 has none of these. So that any program runs, they are assumed to take as many bits a cycle as f16,
    # and f64 to have the rate of the FP64 unit. A rate of 0 refuses such kernels instead.
    bf16: { rate: 128, latency: 8 }
    tf32: { rate: 64, latency: 8 }
    f64: { rate: 8, latency: 8 }
    fp8: { rate: 256, latency: 8 }
    int8: { rate: 256, latency: 8 }
    int4: { rate: 512, latency: 8 }
    b1: { rate: 2048, latency: 8 }
  texture:
    lanes: 4     # Datasheet: 320 texture units.
    latency: 35  # Measured on a V100-PCIe: 65 cycles, against 30 for a load (mt4g).
  # Warps of a V100 that compete for a unit finish together (nvprof's achieved occupancy), so the policy is a fair one.
  scheduler: greedy_then_next
  branch_latency: 5  # The stall count that ptxas gives it.
  # Measured on an H100: short loops, barriers, and conflicts in shared memory.
  jump_latency: 7
  barrier_latency: 14
  warp_start_cycles: 2
  pass_latency: 2
  constant_address_cycles: 2
  swap_loop: {latency: 94, interval: 44, wide_cycles: 20}  # Fit: an H100's shared atomics.
  fence_latency: 500       # Assumed to be as many L2 hits as on the H100.
  tag_banks: 4             # Measured on an A100 and an A40: 32 lines take 8 cycles (gpu-benches).
  block_exit_latency: 265  # Fit: a block that only stores is replaced every 365 cycles (gpu-benches).
  write_back_latency: 20   # Only its sum with l1.latency can be measured.

# "Fit" latencies reproduce, with sm.write_back_latency, gpu-benches' pointer chases on a V100-PCIe: 28 cycles for an L1
# hit, 212 for an L2 hit and 425 for DRAM. "Assumed" values have no public source.
l1:
  size_kib: 128         # Datasheet.
  ways: 8               # Fit: how steeply latency rises once the footprint outgrows it.
  latency: 7            # Fit.
  bytes_per_cycle: 128  # Measured: 126 (gpu-benches).
  pending_reads: 512    # Assumed.

noc:
  latency: 40               # Assumed; only its sum with l2.latency can be measured.
  flit_bytes: 32            # Assumed: one sector.
  sm_flits_per_cycle: 2     # Assumed.
  slice_flits_per_cycle: 1  # Assumed: the slice's nominal 32 B a cycle.
  # As measured on an H100: one SM can write 32 B a cycle, and all of them together 15 B each.
  sm_request_share: 0.5
  slice_request_share: 0.58

l2:
  size_kib: 6144         # Datasheet.
  slices_per_channel: 2  # Assumed: 64 slices of 96 KiB.
  latency: 103           # Fit.
  bytes_per_cycle: 28    # Measured: 2440 GB/s (gpu-benches) is 27.6 a slice; a TITAN V's 1365 B a cycle is 28.4.
  fill_bytes: 64         # Inferred from the hit rates of a transpose.
  dirty_share: 0.5       # Inferred: kernels on a GV100 leave 3 MiB of their writes behind (AccelWattch's counters).
  atomic_latency: 32     # Measured on a TITAN V: 243.6 cycles against 211.1 for a load (Accel-Sim's tuner).

dram:
  type: hbm2
  channels: 32     # Datasheet: four stacks.
  latency_ns: 134  # Fit.
  write_queue: 128  # Fit: a stream of reads and writes reaches 90% of the peak (gpu-benches).
  write_batch: 96
  write_hold_ns: 1500  # Fit: writes slow such a stream's reads well before the bus is full.
  refresh_per_bank: true  # Inferred: a stream of writes reaches 99.9%.
  # Assumed, and the fits rest on them.
  row_open_ns: 33
  activate_gap_ns: 3
  write_to_read_ns: 16
  refresh_ns: 100
