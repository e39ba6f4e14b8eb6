# Speed of light. A throughput is the highest of its parts, which are the resources that can hold the model back.

<global>
<group listed=".avg.pct_of_peak_sustained_elapsed .avg.pct_of_peak_sustained_active">

  <throughput name=sm__throughput parts="sm__instruction_throughput sm__memory_throughput"
              descr="The busiest part of the SMs" />
  <throughput name=sm__instruction_throughput
              parts="sm__issue_active sm__pipe_alu_cycles_active sm__pipe_fma_cycles_active sm__pipe_fp64_cycles_active
                     sm__inst_executed_pipe_fp16 sm__inst_executed_pipe_xu sm__pipe_tensor_cycles_active"
              descr="The busiest of the schedulers and the arithmetic units" />
  <throughput name=sm__memory_throughput
              parts="sm__inst_executed_pipe_lsu sm__inst_executed_pipe_tex idc__request_cycles_active"
              descr="The busiest of the units that take memory instructions" />
  <throughput name=l1tex__throughput
              parts="l1tex__data_pipe_lsu_wavefronts l1tex__lsuin_requests l1tex__t_sectors
                     l1tex__m_l1tex2xbar_req_cycles_active l1tex__m_xbar2l1tex_read_sectors
                     l1tex__texin_sm2tex_req_cycles_active"
              descr="The busiest part of the L1 caches and shared memory" />

</group>

<throughput name=lts__throughput
            parts="lts__t_sectors lts__d_sectors lts__d_atomic_input_cycles_active lts__lts2xbar_cycles_active
                   lts__xbar2lts_cycles_active"
            descr="The busiest part of the L2" />
<throughput name={unit}__{name} parts=dram__cycles_active for="unit | name; dram | throughput; gpu | dram_throughput"
            descr="Use of the DRAM's bandwidth" />

<throughput name=gpu__compute_memory_throughput
            parts="gpu__compute_memory_access_throughput gpu__compute_memory_request_throughput"
            descr="The busiest part of the memory system" />
<throughput name=gpu__compute_memory_access_throughput
            parts="l1tex__data_pipe_lsu_wavefronts l1tex__t_sectors lts__t_sectors lts__d_sectors
                   lts__d_atomic_input_cycles_active"
            descr="The busiest of the caches' arrays" />
<throughput name=gpu__compute_memory_request_throughput
            parts="l1tex__lsuin_requests l1tex__texin_sm2tex_req_cycles_active l1tex__m_l1tex2xbar_req_cycles_active
                   l1tex__m_xbar2l1tex_read_sectors lts__lts2xbar_cycles_active lts__xbar2lts_cycles_active
                   dram__cycles_active"
            descr="The busiest of the links from the SMs down to DRAM" />

</global>
