# The metrics of every kernel and stream, as NAME: EXPRESSION.
#
# An expression has numbers, + - * / and parentheses, and names: a counter, `cycles`, `time_ns`, a numeric config key,
# or a metric above it. A metric that divides by zero, or needs something that the mode cannot know, is left out.
# Rates and efficiencies are percentages. Throughputs are bytes per second.

# Warp instructions of the modelled machine, after PTX is lowered.
inst_executed: issued_integer + issued_fp32 + issued_fp64 + issued_fp16 + issued_special + issued_tensor +
               issued_control + issued_load_store
# For each SM, over the cycles in which it held a block.
ipc: inst_executed / sm_active_cycles
# Resident warps over the most that an SM holds, from 0 to 1.
achieved_occupancy: warp_active_cycles / sm_active_cycles / sm.max_warps
sm_efficiency: 100 * sm_active_cycles / (cycles * sm.count)
warp_execution_efficiency: 100 * thread_instructions / (warp_instructions * sm.warp_width)

# The share of the cycles in which an SM held a block that its tensor units were busy.
tensor_utilization: 100 * tensor_active_cycles / (sm_active_cycles * sm.sub_cores)

shared_bank_conflicts: shared_wavefronts - shared_accesses

# Of the sectors that are read. One that is already on its way counts as a hit.
l1_hit_rate: 100 * l1_load_hits / l1_load_sectors
l2_hit_rate: 100 * l2_read_hits / l2_read_sectors

# A write counts for the kernel that made it, even if it leaves the L2 after that kernel has ended.
dram_read_bytes: 32 * dram_read_sectors
dram_write_bytes: 32 * dram_write_sectors
dram_read_throughput: 1e9 * dram_read_bytes / time_ns
dram_write_throughput: 1e9 * dram_write_bytes / time_ns
