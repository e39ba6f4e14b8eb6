power:
  board_w: 7
  event_pj:
    dram_read_sectors: 900
