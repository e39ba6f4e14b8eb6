# Board power of a Tesla V100 PCIe at 1380 MHz. Voltage is not modelled, so power is too high at lower clocks.
#
# Sources
# - "Fitted": a least-squares fit, held near first estimates, to the measured power and nvprof counters of the 19
#   programs in NV-DVFS-Benchmark (Q. Wang and X. Chu; github.com/blackjack2015/NV-DVFS-Benchmark), then rounded. On
#   those same programs the fit is off by 10% on average and 26% at worst. It gives one figure for each kind of
#   instruction, sector or shared access; how that divides among related counters is an estimate.
# - In the same data, a kernel that keeps one SM busy draws 42 W. That sets the sum of the idle and clock terms.
# - The rest are estimates.
power:
  board_w: 11                # These four make 25 W idle.
  sm_leakage_w: 0.1
  l2_leakage_w_per_mib: 0.25
  dram_channel_w: 0.06
  dram_clock_pj: 60
  active_sm_w: 0.1
  active_lane_w: 0.001
  fetch_share: 0.4
  controller_share: 0.2
  size_exponent: 0.5
  leakage_voltage_exponent: 2
  core:
    mhz: [100, 802, 945, 1087, 1237, 1380, 1620, 1920, 2100]
    mv: [718, 718, 730, 750, 790, 840, 910, 1068, 1160]
    reference_mhz: 1380
  memory: { mhz: [100, 12000], mv: [1200, 1200], reference_mhz: 877 }
  thermal: { start_c: 60, reference_c: 60, ambient_c: 43, c_per_w: 0.09, time_constant_s: 0.2, limit_c: 83, leakage_doubling_c: 30 }
  sm_clock_pj: 145           # 16 W.

  event_pj:
    # Fitted.
    sm_active_cycles: 315
    issued_integer: &issue 170
    issued_fp32: *issue
    issued_fp64: *issue
    issued_fp16: *issue
    issued_special: *issue
    issued_tensor: *issue
    issued_control: *issue
    issued_load_store: *issue
    register_words: 1
    lanes_integer: 1.5
    lanes_fp32: 5.5
    lanes_fp64: 16
    lanes_special: 17
    shared_wavefronts: 360
    l1_load_sectors: &l1 140
    l1_store_sectors: *l1
    l1_atomic_sectors: *l1
    noc_flits: 150
    l2_read_sectors: 320
    l2_write_sectors: 320
    l2_fill_sectors: 100
    l2_writeback_sectors: 100
    dram_read_sectors: 1250
    dram_write_sectors: 1250
    dram_activates: 900

    # Estimates.
    lanes_fp16: 5
    tensor_active_cycles: 150  # 66 W with every tensor unit busy.
    texture_fetches: 600
    constant_requests: 30
    constant_misses: 900
    l2_atomic_sectors: 640
    host_link_bytes: 80
    dram_refreshes: 100000
