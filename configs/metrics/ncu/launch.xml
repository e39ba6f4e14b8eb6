# The launch, occupancy and the device. These take no suffix. A sum over kernels has no launch.

<global>

<metric name=launch__{what}_dim_{axis} expr=launch.{what}_{axis} unit={unit} descr="The {what}'s size in {axis}" for="
  what  | axis | unit
  grid  | x    |
  grid  | y    |
  grid  | z    |
  block | x    | block
  block | y    | block
  block | z    | block" />
<metric name=launch__grid_size expr="launch.grid_x * launch.grid_y * launch.grid_z" descr="Blocks in the grid" />
<metric name=launch__block_size expr="launch.block_x * launch.block_y * launch.block_z" descr="Threads in a block" />
<metric name=launch__thread_count unit=thread expr="launch__grid_size * launch__block_size"
        descr="Threads in the grid" />
<metric name=launch__sm_count unit=SM expr=sm.count descr="SMs that the kernel may use" />
<metric name=launch__waves_per_multiprocessor expr="launch__grid_size / (launch.blocks_per_sm * sm.count)"
        descr="How many times the grid fills the GPU" />

<group unit=register/thread>
  <metric name=launch__registers_per_thread expr=launch.registers descr="Registers that a thread needs" />
  <metric name=launch__registers_per_thread_allocated expr="launch.allocated_warp_registers / sm.warp_width"
          descr="Registers that a thread is given" />
</group>

<metric name=launch__shared_mem_per_block{of} unit=byte/block expr={bytes} descr="A block's shared memory: {what}" for="
  of         | bytes                                            | what
             | launch.shared_bytes + sm.shared_reserved_bytes   | all that it needs
  _static    | launch.static_shared_bytes                       | what the code declares
  _dynamic   | launch.shared_bytes - launch.static_shared_bytes | what the launch asks for
  _driver    | sm.shared_reserved_bytes                         | what the system takes
  _allocated | launch.allocated_shared_bytes                    | what it is given" />
<metric name=launch__shared_mem_config_size unit=byte expr=launch.carveout_bytes
        descr="What shared memory takes from an SM's L1" />

# ---- Occupancy

<metric name=block_warps listed=no expr="ceil(launch__block_size / sm.warp_width)" />
<group unit=block>
  <metric name=launch__occupancy_limit_blocks expr=sm.max_blocks descr="Blocks that an SM has slots for" />
  <metric name=launch__occupancy_limit_warps expr="floor(sm.max_warps / block_warps)"
          descr="Blocks that an SM has warp slots for" />
  <metric name=launch__occupancy_limit_registers descr="Blocks that an SM has registers for"
          expr="floor(sm.sub_cores * floor(sm.registers / sm.sub_cores / launch.allocated_warp_registers) /
                      block_warps)" />
  # A kernel that takes no shared memory is limited only by the slots. The product with 0 keeps a sum from having that.
  <metric name=launch__occupancy_limit_shared_mem descr="Blocks that an SM's present shared memory has room for"
          expr="first_known(floor(launch.carveout_bytes / launch.allocated_shared_bytes),
                            sm.max_blocks + 0 * block_warps)" />
</group>
<metric name=sm__maximum_warps_avg_per_active_cycle unit=warp expr="launch.blocks_per_sm * block_warps"
        descr="The most warps of this kernel that an SM holds" />
<metric name=smsp__maximum_warps_avg_per_active_cycle unit=warp
        expr="sm__maximum_warps_avg_per_active_cycle / sm.sub_cores"
        descr="The most warps of this kernel that a sub-core holds" />
<metric name=sm__maximum_warps_per_active_cycle_pct unit=%
        expr="100 * sm__maximum_warps_avg_per_active_cycle / sm.max_warps"
        descr="Theoretical occupancy" />

# ---- Totals of the source page

<metric name=sass__inst_executed_{space}_{type}s unit=inst expr=smsp__sass_inst_executed_op_{space}_{op}.sum
        descr="Warp instructions: {space} {type}s" for="
  space  | type  | op
  global | load  | ld
  global | store | st
  local  | load  | ld
  local  | store | st
  shared | load  | ld
  shared | store | st" />

# ---- The device

<metric name=major_capability listed=no expr="floor(compute_capability / 10)" />
<metric name=device__attribute_{name} expr={value} descr={what} for="
  name                                 | value                                           | what
  compute_capability_major             | major_capability                                | The 7 of sm_70
  compute_capability_minor             | compute_capability - 10 * major_capability      | The 0 of sm_70
  multiprocessor_count                 | sm.count                                        | SMs
  warp_size                            | sm.warp_width                                   | Threads in a warp
  clock_rate                           | 1000 * clocks.core_mhz                          | Core clock in kHz
  max_gpu_frequency_khz                | 1000 * clocks.core_mhz                          | Core clock in kHz
  memory_clock_rate                    | 1000 * clocks.memory_mhz                        | Memory clock in kHz
  max_mem_frequency_khz                | 1000 * clocks.memory_mhz                        | Memory clock in kHz
  global_memory_bus_width              | dram.channels * dram.bus_bits                   | Bits of all channels
  fb_bus_width                         | dram.channels * dram.bus_bits                   | Bits of all channels
  total_memory                         | 1048576 * memory.size_mib                       | Bytes of device memory
  l2_cache_size                        | 1024 * l2.size_kib                              | Bytes of L2
  l2s_count                            | instances.slice                                 | L2 slices
  async_engine_count                   | command.copy_engines                            | Copy engines
  num_schedulers_per_multiprocessor    | sm.sub_cores                                    | Schedulers of an SM
  max_ipc_per_multiprocessor           | sm.sub_cores                                    | An SM's issues a cycle
  max_ipc_per_scheduler                | 1                                               | A scheduler's issues a cycle
  max_warps_per_multiprocessor         | sm.max_warps                                    | Warp slots of an SM
  max_warps_per_scheduler              | sm.max_warps / sm.sub_cores                     | Warp slots of a sub-core
  max_blocks_per_multiprocessor        | sm.max_blocks                                   | Block slots of an SM
  limits_max_cta_per_sm                | sm.max_blocks                                   | Block slots of an SM
  max_threads_per_multiprocessor       | sm.max_warps * sm.warp_width                    | Threads that an SM holds
  max_threads_per_block                | sm.max_block_threads                            | The largest block
  max_registers_per_multiprocessor     | sm.registers                                    | Registers of an SM
  max_shared_memory_per_multiprocessor | 1024 * sm.shared_kib                            | Bytes of an SM
  max_shared_memory_per_block_optin    | 1024 * sm.shared_kib - sm.shared_reserved_bytes | Most bytes of a block
  reserved_shared_memory_per_block     | sm.shared_reserved_bytes                        | The system's bytes" />

</global>
