# nvprof's metrics, with the meanings that they have on Volta. docs/metrics.md describes this format.
# A transaction is a 32-byte sector, or in shared memory a pass through the banks.

<global>

# ---- Instructions and occupancy

<metric name=inst_executed unit=inst expr=all_issued title="Instructions Executed"
        descr="Warp instructions of the modelled machine, after PTX is lowered" />
<metric name=inst_issued unit=inst expr=all_issued title="Instructions Issued"
        descr="Warp instructions issued. The model never replays one." />
<metric name=issue_slots expr=all_issued title="Issue Slots" descr="Issue slots that were used" />
<metric name=inst_per_warp unit=inst/warp expr="all_issued / warps_launched" title="Instructions per warp"
        descr="Instructions in a warp's lifetime" />
<metric name=ipc unit=inst/cycle expr="inst_executed / sm_active_cycles" title="Executed IPC"
        descr="Instructions for each SM and cycle, while it held a block" />
<metric name=issued_ipc unit=inst/cycle expr="inst_issued / sm_active_cycles" title="Issued IPC"
        descr="Instructions issued for each SM and cycle, while it held a block" />
<metric name=issue_slot_utilization unit=% expr="100 * issue_slots / (sm_active_cycles * sm.sub_cores)"
        title="Issue Slot Utilization" descr="Share of a busy SM's issue slots that were used" />
<metric name=eligible_warps_per_cycle unit=warp expr="smsp__warps_eligible.sum / sm_active_cycles"
        title="Eligible Warps Per Active Cycle" descr="Warps of a busy SM that could issue" />
<metric name=achieved_occupancy expr="warp_active_cycles / sm_active_cycles / sm.max_warps" title="Achieved Occupancy"
        descr="Resident warps over the most that an SM holds, from 0 to 1" />
<metric name=unique_warps_launched unit=warp expr=warps_launched title="Number of warps launched"
        descr="Warps that ran" />

<group unit=%>
  <metric name=sm_efficiency expr="100 * sm_active_cycles / (cycles * sm.count)" title="Multiprocessor Activity"
          descr="Share of the SMs' cycles in which they held a block" />
  <metric name=warp_execution_efficiency title="Warp Execution Efficiency"
          expr="100 * first_known(all_lanes / all_issued, thread_instructions / warp_instructions) / sm.warp_width"
          descr="Share of lanes on the path of an instruction; in functional mode, of a PTX instruction" />
  <metric name=warp_nonpred_execution_efficiency expr="100 * all_enabled / (all_issued * sm.warp_width)"
          title="Warp Non-Predicated Execution Efficiency" descr="Share of lanes on the path whose guard was true" />
  <metric name=branch_efficiency expr="100 - 100 * divergent_branches / all_branches" title="Branch Efficiency"
          descr="Share of branches and exits that all of a warp's lanes took alike" />
</group>

<group unit=inst>
  <metric name={name} expr=class_{class} title={title} descr="{what}, by lanes whose guard was true" for="
    name                            | class         | title                     | what
    inst_integer                    | integer       | Integer Instructions      | Integer instructions
    inst_fp_16                      | fp16          | HP Instructions(Half)     | FP16 instructions
    inst_fp_32                      | fp32          | FP Instructions(Single)   | FP32 instructions and transcendentals
    inst_fp_64                      | fp64          | FP Instructions(Double)   | FP64 instructions
    inst_bit_convert                | conversion    | Bit-Convert Instructions  | Conversions
    inst_control                    | control       | Control-Flow Instructions | Branches, calls, returns and exits
    inst_compute_ld_st              | memory        | Load/Store Instructions   | Memory instructions
    inst_inter_thread_communication | communication | Inter-Thread Instructions | Shuffles and votes
    inst_misc                       | misc          | Misc Instructions         | Moves, barriers and the like" />

  <group for="done | Done; executed | Executed; issued | Issued">
    <metric name=cf_{done} expr=issued_control title="{Done} Control-Flow Instructions"
            descr="Warp instructions: branches, exits, barriers and fences" />
    <metric name=ldst_{done} expr=issued_load_store title="{Done} Load/Store Instructions"
            descr="Warp instructions for the load/store pipeline" />
  </group>

  <metric name=inst_executed_{name} expr=access_{type}_instructions title="Warp level instructions for {what}"
          descr="Warp instructions: {what}" for="
    name               | type              | what
    global_loads       | global_load       | global loads
    global_stores      | global_store      | global stores
    global_atomics     | global_atomic     | global atom and atom cas
    global_reductions  | global_reduction  | global reductions
    local_loads        | local_load        | local loads
    local_stores       | local_store       | local stores
    shared_loads       | shared_load       | shared loads
    shared_stores      | shared_store      | shared stores
    shared_atomics     | shared_atomic     | shared atom and atom CAS
    surface_loads      | surface_load      | surface loads
    surface_stores     | surface_store     | surface stores
    surface_reductions | surface_reduction | surface reductions
    tex_ops            | texture           | texture" />
</group>

# ---- Floating point. An FP16 instruction works on a pair, but counts once.

<group for="p | op | type | Precision; hp | h | fp16 | Half; sp | f | fp32 | Single; dp | d | fp64 | Double">
  <metric name=flop_count_{p} expr="enabled_{op}add + enabled_{op}mul + 2 * enabled_{op}fma"
          title="Floating Point Operations({Precision} Precision)"
          descr="Additions and products in {type}, with a multiply-add as two. Tensor units are left out." />
  <metric name=flop_count_{p}_{kind} expr=enabled_{op}{kind} for="kind | Kind; add | Add; mul | Mul; fma | FMA"
          title="Floating Point Operations({Precision} Precision {Kind})"
          descr="{op}{kind} instructions ({type}), by lanes whose guard was true" />
  <metric name=flop_{p}_efficiency unit=% title="FLOP Efficiency(Peak {Precision})"
          expr="100 * flop_count_{p} / (2 * sm.warp_width / {type}_interval * instances.sub_core * cycles)"
          descr="Share of the peak rate in {type}, which only multiply-adds reach" />
</group>
<metric name=flop_count_sp_special expr=enabled_special title="Floating Point Operations(Single Precision Special)"
        descr="Transcendentals, reciprocals and roots, by lanes whose guard was true" />

# ---- Stalls. They add up to 100.

<metric name=throttled_warp_cycles listed=no
        expr="stall_math_pipe_throttle_warp_cycles + stall_mio_throttle_warp_cycles" />
<metric name=stall_{name} unit=% title="Issue Stall Reasons ({title})"
        expr="100 * ({states}) / (warp_active_cycles - stall_selected_warp_cycles)"
        descr="Share of the cycles in which a warp did not issue, for this reason" for="
  name                       | title                | states
  inst_fetch                 | Instructions Fetch   | stall_no_instruction_warp_cycles
  exec_dependency            | Execution Dependency | stall_wait_warp_cycles + stall_short_scoreboard_warp_cycles
  memory_dependency          | Data Request         | stall_long_scoreboard_warp_cycles
  texture                    | Texture              | stall_tex_throttle_warp_cycles
  sync                       | Synchronization      | stall_barrier_warp_cycles + stall_membar_warp_cycles
  constant_memory_dependency | Immediate constant   | stall_imc_miss_warp_cycles
  pipe_busy                  | Pipe Busy            | throttled_warp_cycles
  memory_throttle            | Memory Throttle      | stall_lg_throttle_warp_cycles
  not_selected               | Not Selected         | stall_not_selected_warp_cycles
  sleeping                   | Sleeping             | stall_sleeping_warp_cycles
  other                      | Other                | stall_branch_resolving_warp_cycles" />

# ---- Global, local and shared memory

# A V100 counts each turn of a shared atomic as two loads and a store. The model has two passes for it.
<metric name=shared_read_passes listed=no expr="access_shared_load_wavefronts + access_shared_atomic_wavefronts" />
<metric name=shared_write_passes listed=no
        expr="access_shared_store_wavefronts + access_shared_atomic_wavefronts / 2" />

<group for="
  name         | type         | Title        | Long title          | count                   | size
  gld          | global_load  | Global Load  | Global Load         | l1_global_load_sectors  | 32
  gst          | global_store | Global Store | Global Store        | l1_global_store_sectors | 32
  local_load   | local_load   | Local Load   | Local Memory Load   | l1_local_load_sectors   | 32
  local_store  | local_store  | Local Store  | Local Memory Store  | l1_local_store_sectors  | 32
  shared_load  | shared_load  | Shared Load  | Shared Memory Load  | shared_read_passes      | 4 * sm.shared_banks
  shared_store | shared_store | Shared Store | Shared Memory Store | shared_write_passes     | 4 * sm.shared_banks">
  <metric name={name}_transactions expr={count} title="{Title} Transactions"
          descr="Sectors, or in shared memory passes, of this type of access" />
  <metric name={name}_transactions_per_request expr="{name}_transactions / access_{type}_instructions"
          title="{Long title} Transactions Per Request" descr="Transactions for each warp instruction" />
  <metric name={name}_throughput unit=byte/s expr="1e9 * {size} * {name}_transactions / time_ns"
          title="{Long title} Throughput" descr="The bytes of whole transactions, over the kernel's time" />
</group>

<group for="name | type | Type; gld | load | Load; gst | store | Store">
  <metric name={name}_requested_throughput unit=byte/s expr="1e9 * access_global_{type}_bytes / time_ns"
          title="Requested Global {Type} Throughput" descr="The bytes that were asked for, over the kernel's time" />
  <metric name={name}_efficiency unit=% expr="100 * access_global_{type}_bytes / (32 * {name}_transactions)"
          title="Global Memory {Type} Efficiency" descr="Share of the transactions' bytes that were asked for; low if not coalesced" />
</group>

<metric name={type}_requests expr=l1tex__t_requests_pipe_{path}.sum descr="Requests that reached the L1"
        title="Total number of {what} requests from Multiprocessor" for="
  type              | path                   | what
  global_load       | lsu_mem_global_op_ld   | global load
  global_store      | lsu_mem_global_op_st   | global store
  global_atomic     | lsu_mem_global_op_atom | global atomic
  global_reduction  | lsu_mem_global_op_red  | global reduction
  local_load        | lsu_mem_local_op_ld    | local load
  local_store       | lsu_mem_local_op_st    | local store
  surface_load      | tex_mem_surface_op_ld  | surface load
  surface_store     | tex_mem_surface_op_st  | surface store
  surface_reduction | tex_mem_surface_op_red | surface reduction
  texture_load      | tex_mem_texture        | texture Load" />

<metric name=atomic_transactions expr="l1_global_atomic_requests + l1_global_reduction_requests"
        title="Atomic Transactions" descr="Lines of global atomics, with a result or without" />
<metric name=atomic_transactions_per_request title="Atomic Transactions Per Request"
        expr="(l1_global_atomic_sectors + l1_global_reduction_sectors) /
              (global_atomic_requests + global_reduction_requests)"
        descr="Sectors for each warp instruction of global atomics" />

<metric name=tex_cache_transactions title="Unified cache to Multiprocessor transactions"
        expr=l1tex__lsu_writeback_active.sum
        descr="Transfers of up to 128 bytes from the L1 and shared memory to registers, estimated from the totals" />
<metric name=tex_cache_throughput unit=byte/s expr="128e9 * tex_cache_transactions / time_ns"
        title="Unified cache to Multiprocessor throughput"
        descr="128 bytes for each of tex_cache_transactions, over the kernel's time" />

<group unit=%>
  <metric name=global_hit_rate title="Global Hit Rate in unified l1/tex"
          expr="100 * (l1_global_load_found + l1_global_store_found) /
                (l1_global_load_sectors + l1_global_store_sectors + l1_global_atomic_sectors +
                 l1_global_reduction_sectors)"
          descr="Share of all global sectors, stores included, that were in the L1 or on their way" />
  <metric name=local_hit_rate title="Local Hit Rate"
          expr="100 * (l1_local_load_found + l1_local_store_found) / (l1_local_load_sectors + l1_local_store_sectors)"
          descr="Share of all local sectors, stores included, that were in the L1 or on their way" />
  <metric name=tex_cache_hit_rate expr="100 * l1_reads_found / l1_all_sectors" title="Unified Cache Hit Rate"
          descr="Sectors read that hit in the L1, as a share of all its sectors, stores included" />
  <metric name=shared_efficiency expr=smsp__sass_average_data_bytes_per_wavefront_mem_shared.pct
          title="Shared Memory Efficiency" descr="Share of the banks that the passes used" />
  <metric name=local_memory_overhead expr="100 * (l2_local_load_sectors + l2_local_store_sectors) / l2_all_sectors"
          title="Local Memory Overhead" descr="Local memory's share of the traffic between the L1s and the L2" />
</group>

# ---- The L2. An atomic is both a read and a write.

<metric name=l2_updates listed=no expr="l2_global_atomic_sectors + l2_reductions_sectors" />
<group for="
  name         | sectors                        | Transactions                      | Throughput
  l2_tex_read  | l2_reads_sectors               | L2 Transactions (Texture Reads)   | Texture Reads
  l2_tex_write | l2_writes_sectors              | L2 Transactions (Texture Writes)  | Texture Writes
  l2_read      | lts_read_sectors + l2_updates  | L2 Read Transactions              | Reads
  l2_write     | l2_writes_sectors + l2_updates | L2 Write Transactions             | Writes
  l2_atomic    | 2 * l2_updates                 | L2 Transactions (Atomic requests) | Atomic requests">
  <metric name={name}_transactions expr={sectors} title={Transactions}
          descr="Sectors of this type that reached the L2" />
  <metric name={name}_throughput unit=byte/s expr="32e9 * {name}_transactions / time_ns"
          title="L2 Throughput ({Throughput})"
          descr="32 bytes for each of {name}_transactions, over the kernel's time" />
</group>

<metric name=l2_tex{of}_hit_rate unit=% expr="100 * l2_{which}_found / l2_{which}_sectors" title={title}
        descr="Share of the sectors of the L1s' {what} that were in the L2 or on their way" for="
  of     | which  | what     | title
         | all    | accesses | L2 Cache Hit Rate
  _read  | reads  | reads    | L2 Hit Rate (Texture Reads)
  _write | writes | writes   | L2 Hit Rate (Texture Writes)" />

<group unit=byte expr="32 * ({sectors})" descr="Bytes of {what} that reached the L2">
  <metric name=l2_{space}_load_bytes title="Bytes read from L2 for misses in L1 for {what}" for="
    space   | sectors                 | what
    global  | l2_global_load_sectors  | global loads
    local   | l2_local_load_sectors   | local loads
    surface | l2_surface_load_sectors | surface loads" />
  <metric name=l2_{name}_bytes title="Bytes written to L2 from L1 for {what}" for="
    name                | sectors                                          | what
    local_global_store  | l2_global_store_sectors + l2_local_store_sectors | local and global stores
    surface_store       | l2_surface_store_sectors                         | surface stores
    global_atomic_store | l2_global_atomic_sectors                         | global atomics
    global_reduction    | l2_global_reduction_sectors                      | global reductions
    surface_reduction   | l2_surface_reduction_sectors                     | surface reductions" />
</group>

# ---- DRAM

<group for="
  way   | Way   | title                         | what
  read  | Read  | read from DRAM to L2 cache    | read from DRAM
  write | Write | written from L2 cache to DRAM | that the kernel's accesses pushed out of the L2, whoever wrote them">
  <metric name=dram_{way}_transactions expr=dram__sectors_{way}.sum title="Device Memory {Way} Transactions"
          descr="Sectors {what}" />
  <metric name=dram_{way}_bytes unit=byte expr="32 * dram_{way}_transactions" title="Total bytes {title}"
          descr="Bytes {what}" />
  <metric name=dram_{way}_throughput unit=byte/s expr="1e9 * dram_{way}_bytes / time_ns"
          title="Device Memory {Way} Throughput" descr="DRAM {way}s in bytes, over the kernel's time" />
</group>

# ---- Utilisation, in tenths of the peak, rounded up

<group unit=level expr="least(ceil({source}.avg.pct_of_peak_sustained_{cycles} / 10), 10)">
  <metric name={name}_fu_utilization title="{Title} Function Unit Utilization"
          descr="From 0 to 10, while the SM held a block" for="
    name             | Title            | source                        | cycles
    half_precision   | Half-Precision   | sm__inst_executed_pipe_fp16   | active
    single_precision | Single-Precision | sm__pipe_fma_cycles_active    | active
    double_precision | Double-Precision | sm__pipe_fp64_cycles_active   | active
    tensor_precision | Tensor-Precision | sm__pipe_tensor_cycles_active | active
    special          | Special          | sm__inst_executed_pipe_xu     | active
    ldst             | Load/Store       | sm__inst_executed_pipe_lsu    | active
    tex              | Texture          | sm__inst_executed_pipe_tex    | active" />
  <metric name={name}_utilization title="{Title} Utilization" descr="From 0 to 10, over the kernel's time" for="
    name   | Title         | source                                     | cycles
    shared | Shared Memory | l1tex__data_pipe_lsu_wavefronts_mem_shared | elapsed
    tex    | Unified Cache | l1tex__t_sectors                           | elapsed
    l2     | L2 Cache      | lts__t_sectors                             | elapsed
    dram   | Device Memory | dram__throughput                           | elapsed" />
</group>
<metric name=cf_fu_utilization unit=level title="Control-Flow Function Unit Utilization"
        expr="ceil(10 * issued_control * ceil(sm.warp_width / sm.units.control.lanes) /
                   (sm_active_cycles * sm.sub_cores))"
        descr="From 0 to 10, while the SM held a block" />

# ---- Events that scripts ask for along with metrics

<metric name=elapsed_cycles_sm unit=cycle expr="cycles * sm.count" title="Elapsed clocks" descr="Summed over SMs" />
<metric name=active_cycles unit=cycle expr=sm_active_cycles title="Active cycles"
        descr="Cycles in which an SM held a block, summed over SMs" />

</global>
