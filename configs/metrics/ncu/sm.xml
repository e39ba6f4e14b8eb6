# Instructions, pipes, schedulers and the states of warps.

<global>

# What both an SM and a sub-core have. {n} is how many sub-cores that is.
<group per={per} for="
  unit | per      | n            | listed as
  sm   | sm       | sm.sub_cores | .sum .avg.pct_of_peak_sustained_active
  smsp | sub_core | 1            | .sum">

  # ---- Issue and residence

  <group unit=inst peak={n} expr=all_issued
         listed=".sum .avg .avg.per_cycle_active .avg.per_cycle_elapsed .avg.pct_of_peak_sustained_active">
    <counter name={unit}__inst_executed descr="Warp instructions of the modelled machine" />
    <counter name={unit}__inst_issued descr="Warp instructions issued. The model never replays one." />
  </group>
  <counter name={unit}__issue_active unit=cycle peak=1 expr="all_issued / {n}" limiter="instruction issue"
           listed=".avg.per_cycle_active .avg.pct_of_peak_sustained_active .avg.pct_of_peak_sustained_elapsed"
           descr="Cycles in which a scheduler issued; for an SM, the mean of its schedulers" />
  <counter name={unit}__warps_active unit=warp cycle_unit=warp expr=warp_active_cycles
           peak="{n} * sm.max_warps / sm.sub_cores"
           listed=".avg.per_cycle_active .avg.pct_of_peak_sustained_active .avg.peak_sustained"
           descr="Resident warps, summed over cycles" />
  <counter name={unit}__warps_launched unit=warp peak=1 expr=warps_launched descr="Warps that ran" />

  # ---- Pipes

  <counter name={unit}__inst_executed_pipe_{pipe} unit=inst expr={count} peak="{n} / {interval}" limiter={what}
           listed="{listed as}" descr="Warp instructions for the {what}" for="
    pipe | count            | interval                       | what
    alu  | issued_integer   | integer_interval               | integer unit
    fma  | issued_fp32      | fp32_interval                  | FP32 unit
    fp16 | issued_fp16      | fp16_interval                  | FP16 unit
    fp64 | issued_fp64      | fp64_interval                  | FP64 unit
    xu   | xu_instructions  | special_interval               | special-function unit
    lsu  | lsu_instructions | (sm.sub_cores / lsu_per_cycle) | load/store unit
    tex  | tex_instructions | (sm.sub_cores * tex_interval)  | texture unit" />
  <counter name={unit}__inst_executed_pipe_{pipe} unit=inst expr={count} peak="{n} / tensor_interval"
           descr="Matrix products of {what}, each one PTX instruction" for="
    pipe           | count                | what
    tensor         | all_products         | any type
    tensor_op_hmma | op_hmma_instructions | floats of up to 32 bits
    tensor_op_imma | op_imma_instructions | integers
    tensor_op_dmma | op_dmma_instructions | doubles" />

  <group unit=cycle peak={n} listed=".avg.pct_of_peak_sustained_active">
    <counter name={unit}__pipe_{pipe}_cycles_active expr={cycles} limiter={what} descr="Busy cycles of the {what}" for="
      pipe   | cycles                            | what
      alu    | issued_integer * integer_interval | integer unit
      fma    | issued_fp32 * fp32_interval       | FP32 unit
      fp64   | issued_fp64 * fp64_interval       | FP64 unit
      tensor | tensor_active_cycles              | tensor unit" />
    <counter name={unit}__pipe_shared_cycles_active expr="issued_fp64 * fp64_interval + tensor_active_cycles"
             descr="Busy cycles of the FP64 and tensor units, which on hardware share a port" />
    <counter name={unit}__pipe_tensor_op_{op}_cycles_active for="op; hmma; imma"
             expr="tensor_active_cycles * op_{op}_instructions / greatest(all_products, 1)"
             descr="The share of the tensor unit's busy cycles that {op} has of its instructions" />
  </group>

  # ---- Instructions by operation

  <group unit=inst>
    <counter name={unit}__sass_inst_executed expr=all_issued peak={n}
             descr="Warp instructions of the modelled machine" />
    <counter name={unit}__sass_thread_inst_executed expr=all_lanes peak="{n} * sm.warp_width"
             descr="Instructions, by lanes on their path" />
    <counter name={unit}__sass_thread_inst_executed_pred_on expr=all_enabled peak="{n} * sm.warp_width"
             descr="Instructions, by lanes whose guard was true" />

    <counter name={unit}__sass_inst_executed_op_{op} expr={type}_instructions peak={n}
             descr="Warp instructions: {what}" for="
      op          | type                    | what
      global_ld   | plain_global_load       | global loads
      global_st   | access_global_store     | global stores
      global_atom | access_global_atomic    | global atomics
      global_red  | access_global_reduction | global atomics with no result
      local_ld    | access_local_load       | local loads
      local_st    | access_local_store      | local stores
      shared_ld   | access_shared_load      | shared loads
      shared_st   | plain_shared_store      | shared stores
      shared_atom | access_shared_atomic    | shared atomics" />

    <group for="p | type; f | fp32; d | fp64; h | fp16">
      <counter name={unit}__sass_thread_inst_executed_op_{p}{op}_pred_on expr=enabled_{p}{op} for="op; add; mul; fma"
               peak="{n} * sm.warp_width / {type}_interval"
               descr="{p}{op} instructions ({type}), by lanes whose guard was true" />
      <counter name={unit}__sass_thread_inst_executed_ops_{p}add_{p}mul_{p}fma_pred_on
               expr="enabled_{p}add + enabled_{p}mul + enabled_{p}fma" peak="{n} * sm.warp_width / {type}_interval"
               descr="Additions, products and multiply-adds in {type}, by lanes whose guard was true" />
    </group>

    <counter name={unit}__sass_thread_inst_executed_op_{op}_pred_on expr=class_{class} peak="{n} * sm.warp_width"
             descr="{what}, by lanes whose guard was true" for="
      op                         | class         | what
      integer                    | integer       | Integer instructions
      fp16                       | fp16          | FP16 instructions
      fp32                       | fp32          | FP32 instructions and transcendentals
      fp64                       | fp64          | FP64 instructions
      conversion                 | conversion    | Conversions
      control                    | control       | Branches, calls, returns and exits
      memory                     | memory        | Memory instructions
      inter_thread_communication | communication | Shuffles and votes
      misc                       | misc          | Moves, barriers, fences and reads of special registers" />
  </group>

  <group peak={n}>
    <counter name={unit}__sass_branch_targets expr=op_branch_instructions descr="Branches, calls and returns" />
    <counter name={unit}__sass_branch_targets_threads_divergent expr=divergent_branches
             descr="Branches at which a warp's lanes parted" />
    <counter name={unit}__sass_branch_targets_threads_uniform expr="op_branch_instructions - divergent_branches"
             descr="Branches that all of a warp's lanes took alike" />
  </group>
  <ratio name={unit}__sass_average_branch_targets_threads_uniform peak=1 listed=.pct
         expr="1 - divergent_branches / op_branch_instructions"
         descr="Share of branches that all of a warp's lanes took alike" />
</group>

<counter name=sm__ctas_launched per=sm unit=block expr=blocks_launched peak=1 descr="Blocks that ran" />

<group per=sub_core>

  <group unit=inst peak=1>
    <counter name=smsp__inst_executed_op_{op} expr=smsp__sass_inst_executed_op_{op} descr="Warp instructions: {op}"
             for="op; global_ld; global_st; global_red; local_ld; local_st; shared_ld; shared_st; shared_atom" />
    <counter name=smsp__inst_executed_op_{op} expr={count} descr="Warp instructions: {what}" for="
      op          | count                                 | what
      ldgsts      | async_copies                          | copies to shared memory
      ldc         | access_constant_instructions          | indexed constant loads
      texture     | access_texture_instructions           | texture fetches
      surface_ld  | access_surface_load_instructions      | surface loads
      surface_st  | access_surface_store_instructions     | surface stores
      surface_red | access_surface_reduction_instructions | surface reductions" />
    <counter name=smsp__inst_executed_op_branch expr=all_branches
             descr="Warp instructions: branches, calls, returns and exits" />
  </group>

  <group unit=inst peak=sm.warp_width>
    <counter name=smsp__thread_inst_executed expr=all_lanes descr="Instructions, by lanes on their path" />
    <counter name=smsp__thread_inst_executed_pred_on expr=all_enabled
             descr="Instructions, by lanes whose guard was true" />
    <counter name=smsp__thread_inst_executed_pred_off expr="all_lanes - all_enabled"
             descr="Instructions, by lanes whose guard was false" />
  </group>

  # ---- Schedulers

  <counter name=smsp__issue_inst0 unit=cycle peak=1 expr="sub_core_active_cycles - all_issued"
           listed=.avg.pct_of_peak_sustained_active descr="Cycles in which a scheduler had warps but issued nothing" />
  <counter name=smsp__warps_eligible unit=warp cycle_unit=warp peak="sm.max_warps / sm.sub_cores"
           expr="stall_selected_warp_cycles + stall_not_selected_warp_cycles" listed=.avg.per_cycle_active
           descr="Warps that could issue, summed over cycles" />
</group>

<group peak=sm.warp_width>
  <ratio name=smsp__thread_inst_executed_per_inst_executed expr="all_lanes / all_issued"
         descr="Lanes on the path of an instruction" />
  <ratio name=smsp__thread_inst_executed_pred_on_per_inst_executed expr="all_enabled / all_issued"
         descr="Lanes of an instruction whose guard was true" />
</group>
<group peak=1>
  <ratio name=smsp__average_inst_executed_per_warp unit=inst/warp expr="all_issued / warps_launched"
         descr="Instructions in a warp's lifetime" />
  <ratio name=smsp__average_warp_latency unit=cycle expr="warp_active_cycles / warps_launched"
         descr="A warp's lifetime" />
  <ratio name=smsp__average_{name} unit=cycle expr="warp_active_cycles / all_issued" peak="sm.max_warps / sm.sub_cores"
         for="name; warp_latency_per_inst_issued; warp_latency_per_inst_executed; warps_active_per_inst_executed"
         descr="A warp's cycles for each of its instructions" />
</group>

# ---- Warp states. The model has no dispatch_stall, drain or misc.

<group for="
  state              | what
  selected           | issued
  not_selected       | could issue, but another did
  wait               | waited for a result of fixed latency
  long_scoreboard    | waited for global or local memory or a texture
  short_scoreboard   | waited for shared memory, a shuffle, a cached constant or the special-function unit
  imc_miss           | waited for a constant that was not cached
  barrier            | waited at a barrier
  branch_resolving   | waited for a branch
  membar             | waited at a fence
  sleeping           | slept
  no_instruction     | waited for its block to start
  math_pipe_throttle | found its arithmetic unit busy
  lg_throttle        | found the load/store pipeline full, for global or local memory
  tex_throttle       | found the load/store pipeline full, for a texture
  mio_throttle       | found the load/store pipeline full, for shared memory, a shuffle or a constant">

  <counter name=smsp__warps_issue_stalled_{state} per=sub_core unit=warp cycle_unit=warp
           expr=stall_{state}_warp_cycles peak="sm.max_warps / sm.sub_cores" descr="Cycles in which a warp {what}" />
  <ratio name=smsp__average_warps_issue_stalled_{state}_per_issue_active unit=inst peak=1
         expr="stall_{state}_warp_cycles / all_issued"
         descr="For each instruction, the cycles in which a warp {what}" />
  <ratio name=smsp__average_warp_latency_issue_stalled_{state} unit=inst/warp peak=1
         expr="stall_{state}_warp_cycles / warps_launched"
         descr="In a warp's lifetime, the cycles in which it {what}" />
  <ratio name=smsp__warp_issue_stalled_{state}_per_warp_active peak=1 listed=.pct
         expr="stall_{state}_warp_cycles / warp_active_cycles" descr="Share of a warp's cycles in which it {what}" />
</group>

</global>
