# Where the fit of volta.yaml starts: round guesses, but for DRAM, which is O'Connor and others' 3.97 pJ a bit for HBM2.
power:
  sm_clock_pj: 100
  active_sm_w: 0.1
  active_lane_w: 0.001
  core:
    mv: [718, 718, 750, 780, 810, 840, 910, 1068, 1160]
  event_pj:
    sm_active_cycles: 200
    issued_integer: &issue 100
    issued_fp32: *issue
    issued_fp64: *issue
    issued_fp16: *issue
    issued_special: *issue
    issued_tensor: *issue
    issued_control: *issue
    issued_load_store: *issue
    register_words: 1
    lanes_integer: 2
    lanes_fp32: 4
    lanes_fp64: 15
    lanes_special: 15
    shared_wavefronts: 300
    l1_requests: 180  # With four sectors, a quarter more than a shared load, as in h100/power.csv.
    l1_load_sectors: &l1 60
    l1_store_sectors: *l1
    l1_atomic_sectors: *l1
    noc_flits: 200
    l2_read_sectors: 300
    l2_write_sectors: 300
    l2_atomic_sectors: 600
    l2_fill_sectors: 100
    l2_writeback_sectors: 100
    dram_read_sectors: 1016
    dram_write_sectors: 1016
    dram_activates: 900
