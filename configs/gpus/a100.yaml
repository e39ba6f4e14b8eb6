# "Fit" values reproduce gpu-benches' curves of this card.
description: NVIDIA A100, SXM, 80 GB
extends: v100
compute_capability: 80
energy_table: a100

clocks:  # Datasheet.
  core_mhz: 1410
  memory_mhz: 1593

memory:
  size_mib: 81920

command:
  host_link_gb_per_s: 24.7  # Assumed: PCIe 4 has twice the V100's rate.
  # Fit: a small launch takes 2.7 us in a stream and 1.4 in a graph, and a block 0.74 ns.
  launch_ns: 200
  kernel_start_cycles: 1900
  prepared_start_cycles: 450
  blocks_per_cycle: 0.95

sm:
  count: 108  # Datasheet.
  # CUDA's limits for this capability.
  shared_kib: 164
  shared_granule_bytes: 128
  shared_reserved_bytes: 1024
  shared_carveouts_kib: [0, 8, 16, 32, 64, 100, 132]
  units:
    fp16: { lanes: 32 }  # Datasheet.
  # Rates from the datasheet, with the V100's latency. The real card lacks fp8.
  tensor:
    f16: { rate: 256 }
    f16_f32: { rate: 256 }
    bf16: { rate: 256 }
    tf32: { rate: 128 }
    f64: { rate: 16 }
    fp8: { rate: 512 }
    int8: { rate: 512 }
    int4: { rate: 1024 }
    b1: { rate: 4096 }

l1:
  size_kib: 192  # Datasheet.
  latency: 12    # Fit: 33 cycles for a hit.
  # Fit on an A40 and an H100: how latency rises and bandwidth falls once the footprint outgrows it.
  ways: 4
  replacement: srrip

noc:
  slice_flits_per_cycle: 2   # Datasheet: 64 B a cycle.
  slice_request_share: 0.32  # Assumed: as much for each SM as on the V100.

l2:
  size_kib: 40960  # Datasheet, as are the partitions.
  partitions: 2
  # Fit: 205 cycles for a hit, and 400 once the footprint outgrows one partition.
  latency: 91
  far_latency: 95
  bytes_per_cycle: 51  # Fit: 5,400 GB/s.

dram:
  type: hbm2e
  channels: 40     # Datasheet: five stacks.
  latency_ns: 175  # Fit: 550 cycles.
  write_to_read_ns: 16  # Assumed, as on the V100.
  # Fit: writes reach 93% of the peak, and a mix of reads and writes 85%.
  refresh_per_bank: false
  refresh_ns: 230
  write_queue: 64
  write_batch: 48
