# The L1, shared memory and the constant cache. A request is a warp instruction, and a set access is one of its lines.
# The texture unit splits an instruction into requests, which are as many as an H100 makes for 32-bit texels in 2D.

<global>
<group per=sm>

  # ---- The tag stage, by type of access

  <group for="
    path                   | type              | requests | what
    lsu_mem_global_op_ld   | global_load       | 1        | global loads
    lsu_mem_global_op_st   | global_store      | 1        | global stores
    lsu_mem_global_op_atom | global_atomic     | 1        | global atomics
    lsu_mem_global_op_red  | global_reduction  | 1        | global atomics with no result
    lsu_mem_local_op_ld    | local_load        | 1        | local loads
    lsu_mem_local_op_st    | local_store       | 1        | local stores
    tex_mem_texture        | texture           | 8        | texture fetches
    tex_mem_surface_op_ld  | surface_load      | 4        | surface loads
    tex_mem_surface_op_st  | surface_store     | 4        | surface stores
    tex_mem_surface_op_red | surface_reduction | 4        | surface reductions">

    <counter name=l1tex__t_requests_pipe_{path} expr="{requests} * access_{type}_instructions" peak=1
             descr="Requests of {what}" />
    <counter name=l1tex__t_set_accesses_pipe_{path} expr=l1_{type}_requests peak=1 descr="Lines of {what}" />
    <counter name=l1tex__t_output_wavefronts_pipe_{path} expr=access_{type}_wavefronts peak=1
             descr="Passes of {what} through the pipeline, which takes a line at a time" />
    <counter name=l1tex__t_sectors_pipe_{path}{lookup} unit=sector expr=l1_{type}_{count} peak=l1_sectors_per_cycle
             descr="Sectors of {what} {which}" for="
      lookup       | count   | which
                   | sectors |
      _lookup_hit  | found   | that hit
      _lookup_miss | missed  | that missed" />
    <counter name=l1tex__t_bytes_pipe_{path} unit=byte expr="32 * l1_{type}_sectors" peak=l1.bytes_per_cycle
             descr="Bytes in the sectors of {what}" />
    <ratio name=l1tex__t_sector_pipe_{path}_hit_rate expr="l1_{type}_found / l1_{type}_sectors" peak=1 listed=.pct
           descr="Share of the sectors of {what} that hit" />
    <ratio name=l1tex__average_t_sectors_per_request_pipe_{path} unit=sector peak=sm.warp_width
           expr="l1_{type}_sectors / l1tex__t_requests_pipe_{path}" descr="Sectors for each request of {what}" />
    <counter name=lts__t_bytes_equiv_l1sectormiss_pipe_{path} per=slice unit=byte expr="32 * l2_{type}_sectors"
             peak=l2.bytes_per_cycle descr="Bytes of {what} that reached the L2" />
  </group>

  # ---- The tag stage, in all. A sector that is already on its way is a hit.

  <group for="
    lookup       | count   | which
                 | sectors |
    _lookup_hit  | found   | that hit
    _lookup_miss | missed  | that missed">
    <counter name=l1tex__t_sectors{lookup} unit=sector expr=l1_all_{count} peak=l1_sectors_per_cycle
             limiter="L1 bandwidth" descr="Sectors looked up in the L1 {which}" />
    <counter name=l1tex__t_bytes{lookup} unit=byte expr="32 * l1_all_{count}" peak=l1.bytes_per_cycle
             descr="Bytes in the sectors looked up in the L1 {which}" />
  </group>
  <ratio name=l1tex__t_sector_hit_rate expr="l1_all_found / l1_all_sectors" peak=1 listed=.pct
         descr="Share of sectors that hit in the L1, stores included" />
  <counter name=l1tex__t_requests peak=1 descr="Requests of all types"
           expr="access_global_load_instructions + access_global_store_instructions +
                 access_global_atomic_instructions + access_global_reduction_instructions +
                 access_local_load_instructions + access_local_store_instructions +
                 8 * op_texture_instructions + 4 * op_surface_instructions" />

  # ---- From the SM

  <group listed=".sum .avg.pct_of_peak_sustained_elapsed">
    <counter name=l1tex__lsuin_requests expr=lsu_instructions peak=lsu_per_cycle limiter="load/store unit"
             descr="Instructions that enter the load/store pipeline" />
    <counter name=l1tex__texin_sm2tex_req_cycles_active unit=cycle expr="tex_instructions * tex_interval" peak=1
             limiter="texture unit" descr="Cycles in which the texture unit took lanes" />
    <counter name=l1tex__data_pipe_lsu_wavefronts expr="l1tex__data_pipe_lsu_wavefronts_mem_shared + l1_all_requests"
             peak=1 limiter="L1/shared data" descr="Passes through the L1's data array" />
    <counter name=l1tex__data_pipe_lsu_wavefronts_mem_shared peak=1
             expr="shared_wavefronts + op_shuffle_instructions + op_thread_index_instructions"
             descr="Passes through shared memory's banks. As on hardware, shuffles and the thread index take one." />
  </group>

  <counter name=l1tex__lsu_writeback_active unit=cycle peak=1 listed=".sum .avg.pct_of_peak_sustained_elapsed"
           expr="greatest(ceil(l1_reads_sectors / 4),
                          access_global_load_instructions + access_local_load_instructions) +
                 greatest(ceil(access_shared_load_bytes / 128), access_shared_load_instructions) +
                 op_shuffle_instructions + op_thread_index_instructions"
           descr="Cycles in which up to 128 bytes went back to registers, estimated from the totals" />

  # ---- Shared memory

  <counter name=l1tex__data_bank_conflicts_pipe_lsu_mem_shared expr=shared_conflicts peak=1
           descr="Passes that bank conflicts added to shared accesses" />
  <ratio name=smsp__sass_average_data_bytes_per_wavefront_mem_shared unit=byte expr="shared_bytes / shared_wavefronts"
         peak="4 * sm.shared_banks" listed=.pct descr="Bytes for each pass of shared accesses" />
  <group for="op | type; ld | load; st | store; atom | atomic">
    <counter name=l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{op} expr=access_shared_{type}_wavefronts peak=1
             descr="Passes of shared {type}s" />
    <counter name=l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{op} expr=access_shared_{type}_conflicts peak=1
             descr="Passes that bank conflicts added to shared {type}s" />
    <counter name=smsp__sass_data_bytes_mem_shared_op_{op} per=sub_core unit=byte expr=access_shared_{type}_bytes
             peak="4 * sm.shared_banks / sm.sub_cores" descr="Bytes that the lanes of shared {type}s asked for" />
  </group>

  # ---- Coalescing

  <group for="space; global; local">
    <group for="op | type; ld | load; st | store">
      <counter name=smsp__sass_data_bytes_mem_{space}_op_{op} per=sub_core unit=byte expr=access_{space}_{type}_bytes
               peak="l1.bytes_per_cycle / sm.sub_cores" descr="Bytes that {space} {type}s asked for" />
      <ratio name=smsp__sass_average_data_bytes_per_sector_mem_{space}_op_{op} unit=byte/sector peak=32
             expr="access_{space}_{type}_bytes / l1_{space}_{type}_sectors" listed=".ratio .pct"
             descr="Bytes used of each sector of {space} {type}s" />
    </group>
  </group>

  # ---- To and from the crossbar

  <group for="size | unit | scale; sectors | sector | 1; bytes | byte | 32" unit={unit}
         peak="{scale} * sm_port_flits_per_cycle * noc.flit_bytes / 32">
    <counter name=l1tex__m_xbar2l1tex_read_{size}{of} expr="{scale} * ({sectors})" limiter="SM's crossbar port"
             descr="What came from the L2 for {what}, in {size}" for="
      of                  | sectors                                      | what
                          | l1_reads_missed + l1_global_atomic_sectors   | the SM
      _mem_lg_op_ld       | l1_global_load_missed + l1_local_load_missed | global and local loads
      _mem_global_op_atom | l1_global_atomic_sectors                     | global atomics
      _mem_texture        | l1_texture_missed                            | texture fetches
      _mem_surface_op_ld  | l1_surface_load_missed                       | surface loads" />
    <counter name=l1tex__m_l1tex2xbar_write_{size}{of} expr="{scale} * ({sectors})"
             descr="What went to the L2 for {what}, in {size}" for="
      of                  | sectors                                          | what
                          | l1_all_sectors - l1_reads_sectors                | the SM
      _mem_lg_op_st       | l1_global_store_sectors + l1_local_store_sectors | global and local stores
      _mem_global_op_atom | l1_global_atomic_sectors                         | global atomics
      _mem_global_op_red  | l1_global_reduction_sectors                      | global atomics with no result
      _mem_surface_op_st  | l1_surface_store_sectors                         | surface stores
      _mem_surface_op_red | l1_surface_reduction_sectors                     | surface reductions" />
  </group>

  # The L1 counts misses in sectors, so their requests are an upper bound: one for each line, or each missed sector.
  <counter name=l1tex__m_l1tex2xbar_req_cycles_active unit=cycle peak=1 limiter="SM's crossbar port"
           expr="(least(l1_reads_requests, l1_reads_missed) + l1tex__m_l1tex2xbar_write_bytes / noc.flit_bytes) /
                 sm_port_flits_per_cycle"
           listed=.avg.pct_of_peak_sustained_elapsed descr="Cycles in which the L1 sent to the crossbar" />

  # ---- Indexed constants

  <counter name=idc__request_cycles_active unit=cycle expr=constant_requests peak=1 limiter="constant cache"
           listed=.avg.pct_of_peak_sustained_elapsed descr="Cycles in which the constant cache served an address" />
  <counter name=idc__requests{lookup} expr={count} peak=1 descr="Distinct addresses of constant loads {which}" for="
    lookup       | count                               | which
                 | constant_requests                   |
    _lookup_hit  | constant_requests - constant_misses | that hit
    _lookup_miss | constant_misses                     | that missed" />
  <ratio name=idc__request_hit_rate expr="1 - constant_misses / constant_requests" peak=1 listed=.pct
         descr="Share of addresses that hit in the constant cache" />

</group>
</global>
