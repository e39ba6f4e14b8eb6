# Adds two vectors and checks the sum. It needs no CUDA toolkit:
#   build/bin/warpline run -- examples/vector_add/workload.yaml
format: 1
ptx: vector_add.ptx

constants:
  n: 262144 # The problem size.

buffers: # `i` is an element's index.
  a: { type: f32, count: n, values: i / 4 }
  b: { type: f32, count: n, values: n - i }
  c: { type: f32, count: n }

launches:
  - kernel: vector_add
    threads: n
    block: 256
    arguments: [a, b, c, u32: n]

expect:
  c: { values: n - 0.75 * i, relative_tolerance: 1e-6 }
