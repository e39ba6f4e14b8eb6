# The L2 and DRAM. A request is one line. `srcunit_tex` is what comes from the L1s, which is all but constants.

<global>

# As on hardware, a write always counts as a hit, since it needs nothing from DRAM.
<group listed=no for="count | of writes; requests | l2_writes_requests; sectors | l2_writes_sectors; missed | 0">
  <metric name=lts_{name}_{count} expr={sum} for="
    name     | sum
    tex_read | l2_reads_{count}
    read     | l2_reads_{count} + l2_constant_{count}
    write    | {of writes}
    atom     | l2_global_atomic_{count}
    red      | l2_reductions_{count}
    tex      | lts_tex_read_{count} + lts_write_{count} + lts_atom_{count} + lts_red_{count}
    all      | lts_tex_{count} + l2_constant_{count}" />
</group>

<group per=slice>

  <group for="
    of                    | name     | misses | what
                          | all      | .sum   | all accesses
    _op_read              | read     | .sum   | reads
    _op_write             | write    | no     | writes
    _op_atom              | atom     | .sum   | atomics
    _op_red               | red      | .sum   | atomics with no result
    _srcunit_tex          | tex      | .sum   | the L1s' accesses
    _srcunit_tex_op_read  | tex_read | .sum   | the L1s' reads
    _srcunit_tex_op_write | write    | no     | the L1s' writes
    _srcunit_tex_op_atom  | atom     | .sum   | the L1s' atomics
    _srcunit_tex_op_red   | red      | .sum   | the L1s' atomics with no result">

    <counter name=lts__t_requests{of} unit=request expr=lts_{name}_requests peak="greatest(l2_sectors_per_cycle, 1)"
             descr="Requests of {what}" />
    <group unit=sector peak=l2_sectors_per_cycle>
      <counter name=lts__t_sectors{of} expr=lts_{name}_sectors limiter="L2 bandwidth" descr="Sectors of {what}" />
      <counter name=lts__t_sectors{of}_lookup_hit expr="lts_{name}_sectors - lts_{name}_missed"
               descr="Sectors of {what} that hit" />
      <counter name=lts__t_sectors{of}_lookup_miss expr=lts_{name}_missed listed={misses}
               descr="Sectors of {what} that missed" />
    </group>
  </group>

  <ratio name=lts__t_sector{of}_hit_rate expr="1 - lts_{name}_missed / lts_{name}_sectors" peak=1 listed=.pct
         descr="Share of the sectors of {what} that hit" for="
    of        | name  | what
              | all   | all accesses
    _op_read  | read  | reads
    _op_write | write | writes
    _op_atom  | atom  | atomics
    _op_red   | red   | atomics with no result" />

  <counter name=lts__t_bytes unit=byte expr="32 * lts_all_sectors" peak=l2.bytes_per_cycle
           listed=".sum .sum.per_second" descr="Bytes in the sectors of all accesses" />
  <counter name=lts__t_tag_requests unit=tag expr=lts_all_requests peak="greatest(l2_sectors_per_cycle, 1)"
           descr="Lookups of a tag" />
  <counter name=lts__d_sectors unit=sector expr="lts_all_sectors + l2_fill_sectors + l2_eviction_sectors"
           peak=l2_sectors_per_cycle limiter="L2 bandwidth" descr="Sectors through the banks, DRAM's included" />
  <counter name=lts__d_sectors_fill_device unit=sector expr=l2_fill_sectors peak="greatest(l2_sectors_per_cycle, 1)"
           descr="Sectors filled from DRAM" />

  <counter name=lts__d_atomic_input_cycles_active unit=cycle expr=l2_atomic_cycles peak=1 limiter="L2 atomics"
           listed=.avg.pct_of_peak_sustained_elapsed descr="Cycles in which a slice worked on atomics" />

  # A packet without data is one flit.
  <group unit=cycle peak=1 listed=.avg.pct_of_peak_sustained_elapsed limiter="L2's crossbar port">
    <counter name=lts__xbar2lts_cycles_active descr="Cycles in which a slice received from the crossbar"
             expr="(lts_read_requests + 32 * (lts_all_sectors - lts_read_sectors) / noc.flit_bytes) /
                   slice_port_flits_per_cycle" />
    <counter name=lts__lts2xbar_cycles_active descr="Cycles in which a slice sent to the crossbar"
             expr="(lts_write_requests + 32 * (lts_all_sectors - lts_write_sectors) / noc.flit_bytes) /
                   slice_port_flits_per_cycle" />
  </group>

</group>

# The traffic during a kernel: its writes are the dirty sectors that it pushes out of the L2, whoever wrote them.
<group per=channel for="
  of     | sectors                                 | what
         | dram_read_sectors + l2_eviction_sectors | read from and written to
  _read  | dram_read_sectors                       | read from
  _write | l2_eviction_sectors                     | written to">
  <counter name=dram__sectors{of} unit=sector expr={sectors} peak="dram_bytes_per_cycle / 32"
           descr="Sectors {what} DRAM" />
  <counter name=dram__bytes{of} unit=byte expr="32 * dram__sectors{of}" peak=dram_bytes_per_cycle
           listed=".sum .sum.per_second .sum.pct_of_peak_sustained_elapsed" descr="Bytes {what} DRAM" />
</group>

</global>
