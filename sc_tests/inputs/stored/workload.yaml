format: 1
ptx: vector_add.ptx

constants:
  n: 64

buffers:
  a: { type: f32, count: n, values: i / 4 }
  b: { type: f32, count: n, values: n - i }
  c: { type: f32, count: n }

launches:
  - kernel: vector_add
    threads: n
    block: 64
    arguments: [a, b, c, u32: n]

expect:
  c: { values: n - 0.75 * i, relative_tolerance: 1e-6 }
