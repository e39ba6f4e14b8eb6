# Board power of a GeForce RTX 3090. It lists what differs from volta.yaml, whose SM and cache energies stay.
#
# Sources
# - Reading DRAM adds about 30 pJ per bit to the whole board, by NVML (one person's rough figure, in
#   github.com/ByungwooBangKU/accelwattch). That is 7680 pJ a sector, of which the SM, NoC and caches take about 1100.
# - The idle and clock terms are estimates.
power:
  board_w: 15                # With volta.yaml's leakage, about 30 W idle.
  dram_channel_w: 0.05
  dram_clock_pj: 12
  core: { reference_mhz: 1395 }
  sm_clock_pj: 400           # 46 W.

  event_pj:
    dram_read_sectors: 6600
    dram_write_sectors: 6600
