"""The rows, in suites. Each suite pairs our own kernels with one table of sc_tests/validation/silicon."""

from collections.abc import Callable, Iterator

from silicon import tables
from silicon.jobs import TESTS
from silicon.ncu import expand

from .power import v100_power
from .rows import Row, Run

Suite = Callable[[], Iterator[Row]]

AS_NSIGHT_COMPUTE = "l2.flush_before_kernel=true"


def hardware(table: str, **wanted: str) -> tables.Row:
    """The first row that has the wanted cells."""
    rows = tables.read(TESTS / f"validation/silicon/{table}.csv")
    return next(row for row in rows if wanted.items() <= row.items())


def transposes(small: bool = False) -> Iterator[Row]:
    """The small `row_1024x1` keeps the length of its rows, which decides what the blocks on one SM share."""
    for pattern, l1_limit, l2_limit, cut_down in (
        ("direct_32x32", 1, 1, " 1024"),
        ("row_1024x1", 1, 4, "_strip"),
        ("shared_tile", 0.5, 0.5, " 1024"),
    ):
        for load, suffix in (("plain", ""), ("read_only", "_read_only")):
            # The tile was measured with plain loads only.
            rates = hardware("v100_transpose_hit_rates", pattern=pattern, load="plain" if "tile" in pattern else load)
            run = Run("v100", f"transposes {pattern}{suffix}{cut_down if small else ''}")
            yield Row(run, "global_hit_rate", float(rates["global_hit_rate_pct"]), l1_limit)
            yield Row(run, "l2_tex_read_hit_rate", float(rates["l2_tex_read_hit_rate_pct"]), l2_limit)


def transpose_times() -> Iterator[Row]:
    """From another V100 than the hit rates."""
    for pattern, load, suffix in (
        ("direct_32x32", "plain", ""),
        ("row_1024x1", "plain", ""),
        ("row_1024x1", "read_only", "_read_only"),
    ):
        milliseconds = float(hardware("v100_transpose_times", pattern=pattern, load=load)["time_ms"])
        yield Row(Run("v100", f"transposes {pattern}{suffix}"), "gpu__time_duration.sum", 1e6 * milliseconds)


def vector_add(divisor: int = 1) -> Iterator[Row]:
    """A smaller one has a smaller L2 too, so that the same share of its writes is still there at the end."""
    run = Run("rtx3090", f"streaming vector_add_int {89478485 // divisor}")
    if divisor != 1:
        run = Run(run.gpu, run.job, (f"l2.size_kib={6144 // divisor}",))
    measured = hardware("rtx3090_vector_add", run="autorange_0")
    for metric, limit in (("smsp__cycles_elapsed.avg", 3), ("dram__bytes_read.sum", 2), ("dram__bytes_write.sum", 2)):
        yield Row(run, metric, float(measured[metric]) / divisor, limit)
    for name, limit in (("gpu__compute_memory_throughput", 3), ("sm__throughput", 2)):
        yield Row(run, f"{name}.avg.pct_of_peak_sustained_elapsed", float(measured[f"{name}_pct"]), limit)


def v100_nvprof() -> Iterator[Row]:
    for program, job in {
        "vectorAdd": "streaming vector_add",
        "nn": "streaming nearest_neighbour",
        "reduction": "streaming reduction",
        "BlackScholes": "streaming black_scholes",
        "transpose": "transposes unpadded_16x16",
        "backpropForward": "applications backprop 524288",
        "quasirandomGenerator": "applications quasirandom 33554432",
    }.items():
        run, measured = Run("v100", job), hardware("v100_clock_sweep", program=program, core_mhz="1380")
        yield Row(run, "global_hit_rate", 100 * float(measured["global_hit_rate"]))
        for kind in ("gld", "gst", "l2_tex_read", "dram_read", "dram_write", "shared_load", "shared_store"):
            yield Row(run, f"{kind}_transactions", float(measured[f"{kind}_transactions"]))
        yield Row(run, "gpu__time_duration.sum", 1e6 * float(measured["time_ms"]))

    # At this clock the L2 is the limit, not the DRAM.
    slow = hardware("v100_clock_sweep", program="nn", core_mhz="802")
    run = Run("v100", "streaming nearest_neighbour", ("clocks.core_mhz=802",))
    yield Row(run, "gpu__time_duration.sum", 1e6 * float(slow["time_ms"]))


def gv100_ncu() -> Iterator[Row]:
    """The Quadro GV100 has the V100's chip at other clocks."""
    settings = ("clocks.core_mhz=1447", "clocks.memory_mhz=850", AS_NSIGHT_COMPUTE)
    metrics = {
        "l1_ld_hit": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum",
        "l1_ld_miss": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_miss.sum",
        "l1_st_hit": "l1tex__t_sectors_pipe_lsu_mem_global_op_st_lookup_hit.sum",
        "l1_st_miss": "l1tex__t_sectors_pipe_lsu_mem_global_op_st_lookup_miss.sum",
        "l2_rd_hit": "lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum",
        "l2_rd_miss": "lts__t_sectors_srcunit_tex_op_read_lookup_miss.sum",
        "l2_wr": "lts__t_sectors_srcunit_tex_op_write.sum",
        "dram_rd": "dram__sectors_read.sum",
        "dram_wr": "dram__sectors_write.sum",
        "cycles": "sm__cycles_elapsed.avg",
    }
    for case, job in {
        "backprop_k1": "applications backprop 65536",
        "fastWalshTransform_k1": "streaming walsh 23",
        "histogram_k1": "applications histogram64",
        "quasirandomGenerator_k1": "applications quasirandom 1048576",
        "quasirandomGenerator_k2": "applications inverse_cnd",
    }.items():
        measured = hardware("gv100_kernels", case=case)
        yield from (Row(Run("v100", job, settings), metrics[column], float(measured[column])) for column in metrics)


def h100_counts() -> Iterator[Row]:
    """Counts that follow from the program, whatever the GPU, so that `v100` must give the H100's."""
    hits = expand("l1tex__t_sectors_pipe_lsu_mem_global_op_{ld,st}_lookup_hit.sum")
    for job in ("store_words 1", "store_words 8", "store_words 32", "store_sectors 1", "store_sectors 4"):
        measured = hardware("h100/counters", job=f"caches {job}")
        yield from (Row(Run("v100", f"caches {job}"), metric, float(measured[metric]), 0) for metric in hits)

    counts = [
        "smsp__warps_launched.sum",
        *expand("l1tex__t_{requests,sectors}_pipe_lsu_mem_global_op_{ld,st,atom,red}.sum"),
        *expand("smsp__inst_executed_op_shared_{ld,st,atom}.sum"),
        *expand("smsp__sass_thread_inst_executed_op_{fadd,ffma}_pred_on.sum"),
    ]
    for job in ("vector_add 524288", "sgemm 256 64", "histogram 1638400", "fft 160", "scattered_atomic 8192 16"):
        measured = hardware("h100/counters", job=job)
        for name in (name for name in counts if measured[name] != "0"):
            # The H100 counts a few more sectors for scattered atomics than their addresses span.
            yield Row(Run("v100", job), name, float(measured[name]), 0.1 if name.endswith("global_op_atom.sum") else 0)


SUITES: dict[str, Suite] = {
    "transposes": transposes,
    "transpose_times": transpose_times,
    "vector_add": vector_add,
    "h100_counts": h100_counts,
    "v100_nvprof": v100_nvprof,
    "gv100_ncu": gv100_ncu,
    "v100_power": v100_power,
}
SMALL_SUITES: dict[str, Suite] = {
    "transposes": lambda: transposes(small=True),
    "vector_add": lambda: vector_add(divisor=8),
    "v100_power": lambda: v100_power(small=True),
}
