# What ncu.csv and ncu_raw.csv show when a run has no --metrics: Nsight Compute's default sections, with its labels, as
# far as the model has their metrics. A section's name has no full stop.

GPU Speed Of Light Throughput:
  DRAM Frequency: dram__cycles_elapsed.avg.per_second
  SM Frequency: gpc__cycles_elapsed.avg.per_second
  Elapsed Cycles: gpc__cycles_elapsed.max
  Memory Throughput: gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed
  DRAM Throughput: gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed
  Duration: gpu__time_duration.sum
  L1/TEX Cache Throughput: l1tex__throughput.avg.pct_of_peak_sustained_active
  L2 Cache Throughput: lts__throughput.avg.pct_of_peak_sustained_elapsed
  SM Active Cycles: sm__cycles_active.avg
  Compute (SM) Throughput: sm__throughput.avg.pct_of_peak_sustained_elapsed

Launch Statistics:
  Block Size: launch__block_size
  Grid Size: launch__grid_size
  Registers Per Thread: launch__registers_per_thread
  Shared Memory Configuration Size: launch__shared_mem_config_size
  Driver Shared Memory Per Block: launch__shared_mem_per_block_driver
  Dynamic Shared Memory Per Block: launch__shared_mem_per_block_dynamic
  Static Shared Memory Per Block: launch__shared_mem_per_block_static
  "# SMs": launch__sm_count
  Threads: launch__thread_count
  Waves Per SM: launch__waves_per_multiprocessor

Occupancy:
  Block Limit SM: launch__occupancy_limit_blocks
  Block Limit Registers: launch__occupancy_limit_registers
  Block Limit Shared Mem: launch__occupancy_limit_shared_mem
  Block Limit Warps: launch__occupancy_limit_warps
  Theoretical Active Warps per SM: sm__maximum_warps_avg_per_active_cycle
  Theoretical Occupancy: sm__maximum_warps_per_active_cycle_pct
  Achieved Occupancy: sm__warps_active.avg.pct_of_peak_sustained_active
  Achieved Active Warps Per SM: sm__warps_active.avg.per_cycle_active

GPU and Memory Workload Distribution:
  Average DRAM Active Cycles: dram__cycles_active.avg
  Total DRAM Elapsed Cycles: dram__cycles_elapsed.sum
  Average L1 Active Cycles: l1tex__cycles_active.avg
  Total L1 Elapsed Cycles: l1tex__cycles_elapsed.sum
  Average L2 Active Cycles: lts__cycles_active.avg
  Total L2 Elapsed Cycles: lts__cycles_elapsed.sum
  Average SM Active Cycles: sm__cycles_active.avg
  Total SM Elapsed Cycles: sm__cycles_elapsed.sum
  Average SMSP Active Cycles: smsp__cycles_active.avg
  Total SMSP Elapsed Cycles: smsp__cycles_elapsed.sum
