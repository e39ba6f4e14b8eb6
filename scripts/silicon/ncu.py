"""Nsight Compute's command line, and its CSV."""

import csv
import re
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path

from .tables import Row

TIMING_METRICS = {
    "duration_ns": "gpu__time_duration.sum",
    "cycles": "gpc__cycles_elapsed.max",
    "mean_active_sm_cycles": "sm__cycles_active.avg",
    "warp_instructions": "smsp__inst_executed.sum",
}
OPCODE_METRIC = "sass__inst_executed_per_opcode"
SECTIONS = ["SpeedOfLight", "MemoryWorkloadAnalysis", "SchedulerStats", "WarpStateStats", "Occupancy", "LaunchStats"]
# Unless they were asked for by name: constants of the card, tables with no single value, and other roll-ups.
UNWANTED = re.compile(
    r"^(device|numa|nvlink|c2clink|derived|profiler|sass)__|^breakdown:|^launch__(occupancy_per|uses|tpc)_|cluster"
    r"|_(id|name)$|\.(min|max|sum)\b|\.avg$"
)


@dataclass(frozen=True)
class Profile:
    kernel: str
    grid: str
    block: str
    values: Row
    opcodes: Row


def command(report: Path, flush_caches: bool, selection: list[str]) -> list[str]:
    return [
        *["ncu", "--clock-control", "none", "--pipeline-boost-state", "dynamic"],
        *["--cache-control", "all" if flush_caches else "none", "--profile-from-start", "off"],
        *["--csv", "--page", "raw", "--print-units", "base", "--print-metric-instances", "details"],
        *["--log-file", str(report), *selection],
    ]


def timing_selection() -> list[str]:
    return ["--metrics", ",".join(TIMING_METRICS.values())]


def expand(pattern: str) -> list[str]:
    """Expands braces as a shell does."""
    braces = re.search(r"\{(.*?)\}", pattern)
    if not braces:
        return [pattern]
    return [name for choice in braces[1].split(",") for name in expand(pattern.replace(braces[0], choice, 1))]


def named_metrics() -> list[str]:
    lines = Path(__file__).with_name("metrics.txt").read_text().splitlines()
    listed = [name for line in lines if line and not line.startswith("#") for name in expand(line)]
    return list(dict.fromkeys([*TIMING_METRICS.values(), *listed]))


def counter_selection(known: str) -> list[str]:
    """The sections, and those of metrics.txt that are in `known`, the output of `ncu --query-metrics`."""
    bases = set(known.split())
    metrics = [name for name in named_metrics() if name.split(".")[0] in bases]
    sections = [word for section in SECTIONS for word in ("--section", section)]
    return [*sections, "--metrics", ",".join([*metrics, OPCODE_METRIC])]


def number(cell: str) -> str:
    """The total in a cell, without separators, instances or idle zeros. Empty if ncu has no value."""
    total = cell.partition(" (")[0].replace(",", "")
    if re.fullmatch(r"-?\d+\.\d+", total):
        return total.rstrip("0").rstrip(".")
    return "" if "n/a" in cell or cell == "no data" else total


def instances(cell: str) -> Row:
    return {name: number(count) for name, count in re.findall(r"([\w.]+): ([\d,]+)", cell)}


def dimensions(cell: str) -> str:
    return "x".join(re.findall(r"\d+", cell))


def parse(report: str) -> list[Profile]:
    """Reads the raw page: a header, a row of units, then a row for each launch, among lines of ncu's own."""
    lines = dropwhile(lambda line: not line.startswith('"ID"'), report.splitlines())
    named = set(named_metrics())
    return [
        Profile(
            row["Kernel Name"].removeprefix("void ").partition("(")[0],
            dimensions(row["Grid Size"]),
            dimensions(row["Block Size"]),
            {
                name: number(cell)
                for name, cell in row.items()
                if name in named or ("__" in name and not UNWANTED.search(name))
            },
            instances(row.get(OPCODE_METRIC, "")),
        )
        for row in csv.DictReader(line for line in lines if line.startswith('"'))
        if row["ID"]
    ]
