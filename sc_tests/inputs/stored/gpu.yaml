name: tiny
description: A small GPU of V100 parts, for tests and for embedding in an SoC
isa: ptx
compute_capability: 70
ptx:
  lower: true
clocks:
  core_mhz: 1000
  memory_mhz: 877
  noc_ratio: 1
  l2_ratio: 1
memory:
  size_mib: 1024
  shared: false
  line_bytes: 128
  read_slack_bytes: 16384
sm:
  count: 3
  shader_engines: 1
  warp_width: 32
  sub_cores: 4
  max_warps: 64
  max_blocks: 32
  max_block_threads: 1024
  registers: 65536
  register_granule: 256
  shared_kib: 96
  shared_granule_bytes: 256
  shared_reserved_bytes: 0
  scalar_registers: 3200
  scalar_register_granule: 16
  scheduler: greedy_then_next
  scheduler_group: 4
  units:
    integer:
      lanes: 16
      latency: 4
    fp32:
      lanes: 16
      latency: 4
    fp64:
      lanes: 8
      latency: 8
    fp16:
      lanes: 16
      latency: 6
    special:
      lanes: 4
      latency: 17
    tensor:
      lanes: 8
      latency: 24
    control:
      lanes: 32
      latency: 2
    load_store:
      lanes: 8
      latency: 23
  tensor:
    f16:
      rate: 128
      latency: 8
    f16_f32:
      rate: 128
      latency: 8
    bf16:
      rate: 128
      latency: 8
    tf32:
      rate: 64
      latency: 8
    f64:
      rate: 8
      latency: 8
    fp8:
      rate: 256
      latency: 8
    int8:
      rate: 256
      latency: 8
    int4:
      rate: 512
      latency: 8
    b1:
      rate: 2048
      latency: 8
  texture:
    lanes: 4
    latency: 35
  branch_latency: 5
  jump_latency: 7
  barrier_latency: 14
  fence_latency: 500
  block_start_latency: 24
  warp_start_cycles: 2
  block_exit_latency: 265
  write_back_latency: 20
  pass_latency: 2
  tag_banks: 4
  shared_banks: 32
  shared_carveouts_kib: [0, 8, 16, 32, 64, 96]
  load_store_queue: 16
  constant_cache_bytes: 2048
  constant_line_bytes: 64
  constant_latency: 30
  constant_address_cycles: 2
l1:
  size_kib: 128
  bytes_per_cycle: 128
  write: through
  write_miss: allocate
  ways: 8
  replacement: lru
  set_hash: multiplicative
  latency: 7
  queue_depth: 2
  pending_reads: 32
noc:
  topology: crossbar
  latency: 8
  flit_bytes: 32
  sm_flits_per_cycle: 1
  sm_request_share: 1
  slice_flits_per_cycle: 1
  slice_request_share: 1
  queue_depth: 2
  sms_per_router: 4
  slices_per_router: 4
  hop_latency: 2
  link_flits_per_cycle: 4
  link_queue_depth: 8
  mesh_columns: 0
  mesh_slices: diagonals
l2:
  size_kib: 256
  slices_per_channel: 2
  slice_hash: multiplicative
  write: back
  write_miss: allocate
  bytes_per_cycle: 28
  fill_bytes: 64
  atomic_latency: 32
  atomic_round_cycles: 1
  dirty_share: 0.5
  partitions: 1
  far_latency: 170
  multicast_lines: 0
  keeps_copies: false
  flush_before_kernel: false
  ways: 8
  replacement: lru
  set_hash: multiplicative
  latency: 30
  queue_depth: 2
  pending_reads: 16
dram:
  type: hbm2
  channels: 2
  bus_bits: 128
  bank_groups: 4
  banks_per_group: 8
  row_bytes: 1024
  bank_hash: multiplicative
  scheduler: fr_fcfs
  page_policy: open
  read_queue: 8
  write_queue: 8
  write_batch: 6
  write_hold_ns: 0
  latency_ns: 40
  same_group_bursts: 2
  activate_ns: 14
  precharge_ns: 14
  row_open_ns: 33
  activate_gap_ns: 3
  write_recovery_ns: 16
  read_to_write_ns: 4
  write_to_read_ns: 16
  refresh_interval_ns: 3900
  refresh_ns: 100
  refresh_per_bank: true
command:
  packet_ns: 100
  launch_ns: 1500
  kernel_start_cycles: 1000
  prepared_start_cycles: 300
  kernel_end_cycles: 450
  max_kernels: 128
  blocks_per_cycle: 1
  block_placement: round_robin
  sm_sharing: first_come
  sm_shares: [1, 1]
  copy_engines: 2
  copy_ns: 1200
  host_link_gb_per_s: 12.35
  copy_dram_efficiency: 0.88
bus:
  dmi: true
  non_blocking: false
  burst_bytes: 4096
  outstanding: 64
  coherence_ns: 1000
host:
  api_call_ns: 1000
  launch_call_ns: 0
  watchdog_ms: 500
power:
  enabled: true
  sample_ns: 5000
  samples_per_doubling: 20000
  governor: fixed
  governor_options: ""
  cap_w: 0
  caveat: ""
  board_w: 1
  sm_leakage_w: 0.1
  l2_leakage_w_per_mib: 0.25
  active_sm_w: 0.12
  active_lane_w: 0.001051
  dram_channel_w: 0.06
  dram_clock_pj: 60
  sm_clock_pj: 149.9
  fetch_share: 0.4
  controller_share: 0.2
  noc_router_share: 0.1
  size_exponent: 0.5
  leakage_voltage_exponent: 2
  reference:
    registers: 65536
    l1_kib: 128
    constant_bytes: 2048
    l2_kib: 6144
    sm_count: 80
  core:
    mhz: [100, 802, 945, 1087, 1237, 1380, 1620, 1920, 2100]
    mv: [739, 739, 747, 772, 802, 840, 910, 1068, 1160]
    reference_mhz: 1380
  memory:
    mhz: [100, 12000]
    mv: [1200, 1200]
    reference_mhz: 877
  thermal:
    start_c: 60
    ambient_c: 43
    c_per_w: 0.09
    time_constant_s: 0.2
    limit_c: 83
    reference_c: 60
    leakage_doubling_c: 30
  event_pj:
    warp_instructions: 0
    thread_instructions: 0
    register_words: 1.18
    issued_integer: 72.64
    issued_fp32: 72.64
    issued_fp64: 72.64
    issued_fp16: 72.64
    issued_special: 72.64
    issued_tensor: 72.64
    issued_control: 72.64
    issued_load_store: 72.64
    lanes_integer: 3.995
    lanes_fp32: 3.45
    lanes_fp64: 12.71
    lanes_fp16: 7.445
    lanes_special: 11.8
    lanes_tensor: 0
    lanes_control: 0
    lanes_load_store: 4.54
    divergent_branches: 0
    blocks_launched: 0
    warps_launched: 0
    threads_launched: 0
    sm_active_cycles: 281.2
    sub_core_active_cycles: 0
    warp_active_cycles: 0
    shared_accesses: 0
    shared_wavefronts: 383.8
    tensor_multiply_adds: 0
    tensor_active_cycles: 150
    texture_fetches: 600
    async_copies: 0
    constant_requests: 30
    constant_misses: 900
    constant_fill_sectors: 0
    l1_requests: 302.4
    l1_load_sectors: 101.2
    l1_load_hits: 0
    l1_store_sectors: 101.2
    l1_atomic_sectors: 101.2
    l1_miss_sectors: 0
    noc_flits: 180.7
    l2_read_sectors: 271
    l2_read_hits: 0
    l2_write_sectors: 271
    l2_atomic_sectors: 542.1
    l2_atomic_cycles: 0
    l2_busiest_atomic_cycles: 0
    l2_missed_requests: 0
    l2_fill_sectors: 90.35
    l2_write_stall_cycles: 0
    l2_eviction_lines: 0
    l2_eviction_sectors: 0
    l2_writeback_sectors: 90.35
    dram_read_sectors: 1068
    dram_write_sectors: 1068
    dram_activates: 946.4
    dram_refreshes: 100000
    host_link_bytes: 80
    noc_cycles: 0
    l2_cycles: 0
    memory_cycles: 0
