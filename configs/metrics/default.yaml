# The metrics that every run reports. A name alone is one from `warpline metrics`, which also shows its formula.
# NAME: EXPRESSION defines a metric of your own, or replaces a built-in one. docs/metrics.md describes the expressions.

inst_executed:
ipc:
achieved_occupancy:
sm_efficiency:
warp_execution_efficiency:
tensor_utilization:
shared_bank_conflicts:
l1_hit_rate:
l2_hit_rate:
dram_read_bytes:
dram_write_bytes:
dram_read_throughput:
dram_write_throughput:
