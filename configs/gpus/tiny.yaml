description: A small GPU of V100 parts, for tests and for embedding in an SoC
extends: v100

clocks:
  core_mhz: 1000

memory:
  size_mib: 1024

power:
  board_w: 1  # On a chip, with no board of its own.
