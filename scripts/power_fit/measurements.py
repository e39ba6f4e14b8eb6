"""Turns each line of a sheet into measured watts and the load that drew them."""

import ast
import json
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import InputError
from .product import Gpu, Simulator
from .sheet import Line, plain_name

# Each quantity's usual headings, with what turns them into its unit. The first that a sheet has counts.
HEADINGS: dict[str, dict[str, float]] = {
    "power_w": {"power_w": 1, "watts": 1, "power_draw_w": 1, "measured_w": 1, "power": 1, "power_mw": 1e-3},
    "time_ns": {"time_ns": 1, "time_us": 1e3, "time_ms": 1e6, "time_s": 1e9, "us_per_launch": 1e3},
    "core_mhz": {"core_mhz": 1, "sm_mhz": 1, "clocks_core_mhz": 1, "clocks_current_sm_mhz": 1},
    "memory_mhz": {"memory_mhz": 1, "mem_mhz": 1, "clocks_memory_mhz": 1, "clocks_current_memory_mhz": 1},
    "temperature_c": {"temperature_c": 1, "temp_c": 1, "temperature_gpu": 1},
}
CONDITIONS = ("core_mhz", "memory_mhz", "temperature_c")
NAME_HEADINGS = ("program", "name", "job", "report", "kernel")
MOST_EVENTS_A_SECOND = 1e18


@dataclass(frozen=True)
class Measurement:
    name: str  # Measurements of one name are held out together.
    watts: float
    load: dict[str, float]  # The CONDITIONS that are known, `running`, and events a second.


def parse_formulas(definitions: Sequence[str], gpu: Gpu) -> dict[str, ast.expr]:
    formulas = {}
    for definition in definitions:
        name, _, text = (part.strip() for part in definition.partition("="))
        if name not in (*HEADINGS, *gpu.counters):
            raise InputError(f"--column {name} must be a counter of power.event_pj, or one of {', '.join(HEADINGS)}")
        try:
            formulas[name] = ast.parse(text, mode="eval").body
        except SyntaxError:
            raise InputError(f"--column {definition}: not a formula. Write a heading such as 'P (W)' as p_w") from None
    return formulas


def columns_of(formula: ast.expr) -> list[str]:
    return [plain_name(node.id) for node in ast.walk(formula) if isinstance(node, ast.Name)]


def launches_in(report: Path, line: Line) -> list[dict[str, Any]]:
    """Those that the line's `launch` or `kernel` picks, or all."""
    try:
        kernels: list[dict[str, Any]] = json.loads(
            (report / "report.json" if report.is_dir() else report).read_bytes()
        )["kernels"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{line.place}: {report} is not a report: {error}") from None
    if line.cells.get("launch"):
        kernels = [kernel for index, kernel in enumerate(kernels) if index == line.number("launch")]
    elif line.cells.get("kernel"):
        kernels = [kernel for kernel in kernels if line.cells["kernel"] in kernel["name"]]
    if not kernels or "time_ns" not in kernels[0]:
        raise InputError(f"{line.place}: {report} has no such launch in timed mode")
    return kernels


class Interpreter:
    def __init__(self, lines: Sequence[Line], formulas: Mapping[str, ast.expr], simulator: Simulator) -> None:
        self.lines, self.formulas, self.simulator = lines, formulas, simulator
        self.gpu = simulator.gpu
        headings = lines[0].cells
        for name, formula in formulas.items():
            if absent := [column for column in columns_of(formula) if column not in headings]:
                raise InputError(
                    f"--column {name} needs a column {absent[0]}, but there are only {', '.join(headings)}"
                )
        self.counter_columns = [name for name in self.gpu.counters if name in formulas or name in headings]
        if not (self.counter_columns or "job" in headings or "report" in headings):
            raise InputError("nothing says what ran: add a column job or report, or one for each counter")

    def measurements(self) -> list[Measurement]:
        jobs = list(dict.fromkeys(job for line in self.lines if (job := self.job(line))))
        for command, _ in jobs:
            self.simulator.command(command)  # A mistake in the last line should not wait for hours of simulation.
        pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
        try:
            list(pool.map(lambda job: self.simulator.report(*job), jobs))
        finally:
            pool.shutdown(cancel_futures=True)
        return [self.measurement(line) for line in self.lines]

    def quantity(self, line: Line, name: str) -> float | None:
        if name in self.formulas:
            return line.evaluate(self.formulas[name])
        for heading, factor in HEADINGS.get(name, {name: 1}).items():
            if line.cells.get(heading):
                return line.number(heading) * factor
        return None

    def positive(self, line: Line, name: str) -> float:
        value = self.quantity(line, name)
        if value is None:
            raise InputError(f"{line.place}: there is no value under {' or '.join(HEADINGS[name])}")
        if value <= 0:
            raise InputError(f"{line.place}: {name} is {value:g}, but must be above 0")
        return value

    def job(self, line: Line) -> tuple[str, tuple[str, ...]] | None:
        """What to simulate, and at which clocks."""
        if not line.cells.get("job") or is_idle(line) or line.cells.get("report") or self.counter_columns:
            return None
        clocks = {name: self.quantity(line, name) for name in ("core_mhz", "memory_mhz")}
        return line.cells["job"], tuple(f"clocks.{name}={mhz:g}" for name, mhz in clocks.items() if mhz)

    def measurement(self, line: Line) -> Measurement:
        watts = self.positive(line, "power_w")
        load = {} if is_idle(line) else self.activity(line)
        load["running"] = float(any(load.get(counter) for counter in self.gpu.counters))
        load |= {name: value for name in CONDITIONS if (value := self.quantity(line, name)) is not None}
        name = next((line.cells[heading] for heading in NAME_HEADINGS if line.cells.get(heading)), line.place)
        return Measurement(name, watts, load)

    def activity(self, line: Line) -> dict[str, float]:
        if line.cells.get("report"):
            return self.simulated_activity(line, self.simulator.home / line.cells["report"])
        if job := self.job(line):
            return self.simulated_activity(line, self.simulator.report(*job))
        if not self.counter_columns:
            raise InputError(f"{line.place}: there is no job or report. Call a row without a kernel 'idle'")
        seconds = self.positive(line, "time_ns") * 1e-9
        rates = {name: (self.quantity(line, name) or 0) / seconds for name in self.counter_columns}
        for name, rate in rates.items():
            if not 0 <= rate <= MOST_EVENTS_A_SECOND:
                raise InputError(f"{line.place}: {name} comes to {rate:g} a second, which cannot be")
        return rates

    def simulated_activity(self, line: Line, report: Path) -> dict[str, float]:
        """The events are spread over the measured time, if there is one, so that an error in timing is not fitted."""
        kernels = launches_in(report, line)
        simulated_ns = sum(kernel["time_ns"] for kernel in kernels)
        time_ns = simulated_ns if self.quantity(line, "time_ns") is None else self.positive(line, "time_ns")
        load = {"core_mhz": sum(kernel["cycles"] for kernel in kernels) / simulated_ns * 1e3}
        for name in self.gpu.counters:
            over_ns = simulated_ns if name in ("sm_active_cycles", "warp_active_cycles") else time_ns
            load[name] = sum(kernel["counters"].get(name, 0) for kernel in kernels) / over_ns * 1e9
        return load


def is_idle(line: Line) -> bool:
    return any(line.cells.get(heading, "").lower().split()[:1] == ["idle"] for heading in NAME_HEADINGS)
