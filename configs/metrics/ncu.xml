# Nsight Compute's and CUPTI's metrics, as far as the model knows them. docs/metrics.md describes this format.
# A counter's `expr` is what one instance counts, and its `peak` the most that the model lets one count in a cycle.

#include "ncu/clocks.xml"
#include "ncu/throughputs.xml"
#include "ncu/sm.xml"
#include "ncu/l1.xml"
#include "ncu/l2_dram.xml"
#include "ncu/launch.xml"
