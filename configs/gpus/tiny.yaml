description: A small GPU of V100 parts, for tests and for embedding in an SoC
extends: v100

clocks:
  core_mhz: 1000

memory:
  size_mib: 1024

sm:
  count: 4

power:
  board_w: 1  # On a chip, with no board of its own.

# No product has these values. The queues are short, so that every link sees back-pressure.
l1:
  queue_depth: 2
  pending_reads: 32

noc:
  latency: 8
  sm_flits_per_cycle: 1
  sm_request_share: 1
  slice_request_share: 1
  queue_depth: 2

l2:
  size_kib: 256
  ways: 8
  latency: 30
  queue_depth: 2
  pending_reads: 16
  keeps_copies: false  # So that the smallest kernel reaches the DRAM.

dram:
  channels: 2
  latency_ns: 40
  read_queue: 8
  write_queue: 8
  write_batch: 6
  write_hold_ns: 0
