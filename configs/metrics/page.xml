# What report.html shows beside the default metrics.

<global>
<group listed=no>

  # The memory chart. An atomic counts as a write.
  <metric name=page_{path}_bytes expr={bytes} for="
    path         | bytes
    l1_read      | 32 * l1_load_sectors
    l1_write     | 32 * (l1_store_sectors + l1_atomic_sectors)
    shared_read  | access_shared_load_bytes
    shared_write | access_shared_store_bytes + access_shared_atomic_bytes
    l2_read      | 32 * l2_read_sectors
    l2_write     | 32 * (l2_write_sectors + l2_atomic_sectors)" />

  # The timeline's traffic. A sample has only scalar counters, and its writes are all that reached DRAM in it.
  <metric name=page_{path}_rate expr="1e9 * ({bytes}) / time_ns" for="
    path       | bytes
    l2         | page_l2_read_bytes + page_l2_write_bytes
    dram_read  | 32 * dram_read_sectors
    dram_write | 32 * dram_write_sectors
    host       | host_link_bytes" />

  # The roofline's work. An FP16 instruction is taken to work on a pair.
  <metric name=page_fp16_flop expr="2 * flop_count_hp" />
  <metric name=page_tensor_flop expr="2 * tensor_multiply_adds" />

  # Its roofs, for each second. That of the tensor units is for the formats that the run used.
  <metric name=page_peak_{roof} expr="1e6 * {mhz} * {per cycle}" for="
    roof   | mhz                               | per cycle
    fp64   | clocks.core_mhz                   | instances.sub_core * 2 * sm.warp_width / fp64_interval
    fp32   | clocks.core_mhz                   | instances.sub_core * 2 * sm.warp_width / fp32_interval
    fp16   | clocks.core_mhz                   | instances.sub_core * 4 * sm.warp_width / fp16_interval
    tensor | clocks.core_mhz                   | instances.sub_core * page_tensor_flop / tensor_active_cycles
    issued | clocks.core_mhz                   | instances.sub_core
    l1     | clocks.core_mhz                   | instances.sm * l1.bytes_per_cycle
    l2     | clocks.core_mhz * clocks.l2_ratio | instances.slice * l2.bytes_per_cycle
    dram   | clocks.memory_mhz                 | instances.channel * dram_bytes_per_cycle" />

</group>
</global>
