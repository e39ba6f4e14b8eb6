# The cycles of each unit, on its own clock. The sub-metrics of the unit's counters divide by these.

<global>

<counter name=gpu__time_duration per=gpu unit=ns each=time_ns peak="time_ns / cycles" descr="The kernel's duration" />

<group unit=cycle peak=1>

  <counter name={unit}__cycles_elapsed per={per} each={clock} listed={listed}
           descr="The kernel's duration, on the clock of {what}" for="
    unit  | per      | clock         | what        | listed
    gpu   | gpu      | cycles        | the SMs     | .max
    gpc   | gpu      | cycles        | the SMs     | .max .avg.per_second
    sm    | sm       | cycles        | an SM       | .avg .max .sum .avg.per_second
    smsp  | sub_core | cycles        | a sub-core  | .avg .sum .avg.per_second
    idc   | sm       | cycles        | an SM       | no
    l1tex | sm       | cycles        | an L1       | .avg .sum .avg.per_second
    lts   | slice    | l2_cycles     | an L2 slice | .avg .sum .avg.per_second
    dram  | channel  | memory_cycles | DRAM        | .avg .sum .avg.per_second" />

  <counter name={unit}__cycles_active per={per} expr={active} listed=".avg .avg.pct_of_peak_sustained_elapsed"
           descr="Cycles in which {what}" for="
    unit  | per      | active                 | what
    sm    | sm       | sm_active_cycles       | an SM held a block
    smsp  | sub_core | sub_core_active_cycles | a sub-core held a warp
    l1tex | sm       | sm_active_cycles       | an L1's SM held a block" />
  <counter name=dram__cycles_active per=channel expr="dram__bytes / dram_bytes_per_cycle" limiter=DRAM
           listed=".avg .avg.pct_of_peak_sustained_elapsed" descr="Cycles in which a channel moved data" />

  # The model does not track when these are idle, so they count as active throughout.
  <counter name={unit}__cycles_active per={per} each={clock} listed=no descr="The same as the elapsed cycles" for="
    unit | per   | clock
    gpu  | gpu   | cycles
    gpc  | gpu   | cycles
    lts  | slice | l2_cycles" />
  <counter name=idc__cycles_active per=sm expr=sm_active_cycles listed=no descr="Cycles in which an SM held a block" />

</group>
</global>
