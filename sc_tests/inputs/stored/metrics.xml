<global>
  # A comment.
  <metric name=Twice expr=2*inst_executed descr="Twice the instructions" ></metric>
  <metric name=Imbalance unit=% expr="100 * max(sm_active_cycles, CU_NUM) / avr(sm_active_cycles, CU_NUM) - 100" />
</global>
