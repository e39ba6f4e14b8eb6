<format version=1 />
<gfx8>
  <metric name=WAVES block=SQ event=4 descr="A \"counter\"" />
</gfx8>
<gfx803 base="gfx8">
  <group for="way | sign; more | +; less | -" unit=%>
    <metric name=Waves_{way} expr="greatest(sum(WAVES, 4) {sign} WAVES[1], -floor(1.5e3 / CU_NUM))" />
  </group>
  <counter name=cu__mine per=sm expr=sm_active_cycles peak="4 * cycles" />
  <ratio name=share expr="cu__mine.sum / first_known(cycles, 1)" peak=64 />
  <throughput name=busy parts=cu__mine />
</gfx803>
