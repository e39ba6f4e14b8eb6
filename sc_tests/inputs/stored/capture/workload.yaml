# Launch 1 of a run, captured by Warpline: "vector_add"
format: 1
ptx: module.ptx
buffers:
  argument1: { type: u32, count: 64, address: 0x20000000000, physical: 0x0, zstd: argument1.zst }
  argument2: { type: u32, count: 64, address: 0x20000400000, physical: 0x200, zstd: argument2.zst }
  argument3: { type: u32, count: 64, address: 0x20000800000, physical: 0x400 }
expect:
  argument3: { zstd: argument3.expected.zst }
launches:
  - grid: [1, 1, 1]
    block: [64, 1, 1]
    refresh_as_at_ns: 12747.000
    arguments:
      - argument1
      - argument2
      - argument3
      - u32: 64
    kernel: "vector_add"
