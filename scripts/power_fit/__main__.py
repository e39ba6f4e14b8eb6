"""Fits non-negative energy coefficients to measured watts, and writes a config for `warpline run --gpu`.

Each row of the CSV file has power_w, and says what ran in one of three ways:
  job      a command line, which is simulated; `launch` or `kernel` picks among its launches
  report   the folder of a run that is already simulated
  a column for each counter that power.event_pj names, with time_ns, time_us, time_ms or time_s
It may also have core_mhz, memory_mhz and temperature_c. A row whose job or name is `idle` has no kernel.
Arguments can come from a file, as @FILE.
"""

import argparse
import csv
import json
import os
import shlex
import sys
from pathlib import Path

import numpy as np

from . import InputError, table_file
from .measurements import HEADINGS, Interpreter, columns_of, parse_formulas
from .product import EVENT_PREFIX, Array, Gpu, Simulator
from .sheet import Line, plain_name, read_sheet
from .solver import Problem, Rows, Solver, Table, matching

FEWEST_NAMES = 3


class Parser(argparse.ArgumentParser):
    def convert_arg_line_to_args(self, arg_line: str) -> list[str]:
        return shlex.split(arg_line, comments=True)


def parse_arguments() -> argparse.Namespace:
    parser = Parser(
        "scripts/fit-power",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        fromfile_prefix_chars="@",
    )

    def repeatable(flag: str, metavar: str, description: str) -> None:
        parser.add_argument(flag, action="append", default=[], metavar=metavar, help=description)

    parser.add_argument("csv", type=Path, help="the measurements")
    parser.add_argument("--out", type=Path, default=Path("fitted.yaml"), help="the config to write (fitted.yaml)")
    parser.add_argument("--table", type=Path, help="also write the power keys alone, for energy_table")
    parser.add_argument("--update", type=Path, metavar="TABLE", help="also put the fitted values into this table")
    parser.add_argument("--rows", type=Path, help="also write each row's measured, fitted and held-out watts, as CSV")
    parser.add_argument("--gpu", default="v100", help="the GPU that was measured, whose table is the start (v100)")
    repeatable("--set", "KEY=VALUE", "change one of its keys")
    repeatable("--column", "NAME=FORMULA", "compute power_w, a time, a clock or a counter from other columns")
    repeatable("--where", "HEADING=TEXT", "use only the rows that have this text")
    repeatable("--hold-out", "NAME", "never fit to the rows of this program, name or job")
    repeatable("--keep", "KEYS", "leave these coefficients alone, such as 'board_w,*leakage*'")
    repeatable("--free", "KEYS", "fit these too, though they are 0 in the table")
    repeatable("--tie", "KEYS", "scale these coefficients by one factor")
    parser.add_argument("--least", type=float, default=0, metavar="SHARE", help="of its start that a value keeps (0)")
    parser.add_argument("--fit-voltage", action="store_true", help="also fit power.core.mv")
    parser.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, if it is ambiguous")
    parser.add_argument("--runs", type=Path, default=Path("warpline-out/fit-power"), help="where jobs' reports stay")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build", help="Warpline's build")
    return parser.parse_args()


def chosen(lines: list[Line], conditions: list[str]) -> list[Line]:
    for condition in conditions:
        heading, _, text = condition.partition("=")
        lines = [line for line in lines if line.cells.get(plain_name(heading)) == text]
    if not lines:
        raise InputError("there are no measurements" + (" with " + " and ".join(conditions) if conditions else ""))
    return lines


def rows_to_fit(problem: Problem, held_out: list[str]) -> Rows:
    if unknown := [name for name in held_out if name not in problem.names]:
        raise InputError(f"--hold-out {unknown[0]}: no row has that program, name or job")
    rows = ~np.isin(problem.names, held_out)
    if len(set(problem.names[rows])) < FEWEST_NAMES:
        raise InputError(f"a fit and its test need measurements of at least {FEWEST_NAMES} different loads")
    return rows


def free_coefficients(gpu: Gpu, counter_columns: list[str], options: argparse.Namespace) -> Rows:
    free: Rows = (gpu.values > 0) | np.isin(gpu.coefficients, [EVENT_PREFIX + name for name in counter_columns])
    for patterns in options.free:
        free |= matching(gpu, patterns)
    for patterns in options.keep:
        free &= ~matching(gpu, patterns)
    return free


def error_lines(problem: Problem, table: Table, held_out: Array, rows: Rows) -> list[str]:
    def line(title: str, errors: Array, among: Rows) -> str:
        sizes = abs(errors[among]) * 100
        worst = " ".join(problem.names[among][sizes.argmax()].split())
        return f"{title}: mean error {sizes.mean():.1f}%, worst {sizes.max():.1f}% ({worst}), in {len(sizes)} rows"

    lines = [
        line("before the fit", problem.errors(problem.start), rows),
        line("fitted", problem.errors(table), rows),
        line("held out in turn", held_out, rows),
    ]
    return lines if rows.all() else [*lines, line("held out throughout", held_out, ~rows)]


def write_rows(path: Path, problem: Problem, table: Table, held_out: Array) -> None:
    watts = problem.watts[:, None] * (1 + np.column_stack([0 * held_out, problem.errors(table), held_out]))
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["name", "core_mhz", "measured_w", "fitted_w", "held_out_w"])
        for name, load, row in zip(problem.names, problem.loads, watts.round(2)):
            writer.writerow([name, load.get("core_mhz"), *row])


def assignments(overrides: list[str]) -> dict[str, str]:
    pairs = {key.strip(): value for key, _, value in (override.partition("=") for override in overrides)}
    if os.path.isfile(pairs.get("energy_table", "")):
        pairs["energy_table"] = os.path.abspath(pairs["energy_table"])
    return {key: json.dumps(value) for key, value in pairs.items()}


def write_yaml(path: Path, comments: list[str], entries: dict[str, str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = [*(f"# {comment}" for comment in comments), "format: 1"]
    lines += (f"{key}: {value}" for key, value in entries.items())
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def write_results(options: argparse.Namespace, solver: Solver, table: Table, errors: list[str]) -> None:
    gpu = solver.problem.gpu
    fitted = {key: f"{value:.4g}" for key, value, it in zip(gpu.coefficients, table.values, solver.fitted) if it}
    if options.fit_voltage:
        fitted["power.core.mv"] = str(list(table.core_mv))
    for key, value in fitted.items():
        print(f"{key:40} {gpu.settings[key]:>8} -> {value}")
    print("", *errors, sep="\n")

    comments = [f"Fitted to {options.csv.name} by scripts/fit-power.", *errors]
    base = os.path.relpath(gpu.name, options.out.parent) if os.path.isfile(gpu.name) else gpu.name
    write_yaml(options.out, comments, {"extends": json.dumps(base)} | assignments(gpu.overrides) | fitted)
    if options.table:
        control = ("power.enabled", "power.sample", "power.governor", "power.cap_w")
        rest = {
            key: gpu.settings[key] for key in gpu.settings if key.startswith("power.") and not key.startswith(control)
        }
        write_yaml(options.table, comments, rest | fitted)
    if options.update:
        table_file.update(options.update, fitted)
    print(f"\nUse it with: warpline run --gpu {shlex.quote(str(options.out))} -- PROGRAM")


def fit(options: argparse.Namespace) -> None:
    outputs = (options.out, options.table, options.update, options.rows)
    inputs = [options.csv.resolve(), Path(options.gpu).resolve()]
    if any(path.resolve() in inputs for path in outputs if path):
        raise InputError("the result would overwrite an input. Give another file to write")
    if options.update and not options.update.is_file():
        raise InputError(f"--update: {options.update} is not a file. --table writes a new one")
    if not 0 <= options.least <= 1:
        raise InputError(f"--least is {options.least}, but must be from 0 to 1")
    gpu = Gpu(options.build, options.gpu, options.set)
    formulas = parse_formulas(options.column, gpu)
    landmarks = columns_of(formulas["power_w"]) if "power_w" in formulas else list(HEADINGS["power_w"])
    lines = chosen(read_sheet(options.csv, landmarks, options.decimal), options.where)
    interpreter = Interpreter(lines, formulas, Simulator(gpu, options.csv.parent, options.runs))
    free = free_coefficients(gpu, interpreter.counter_columns, options)
    ties = [matching(gpu, patterns) for patterns in options.tie]

    problem = Problem(gpu, interpreter.measurements())
    rows = rows_to_fit(problem, options.hold_out)
    solver = Solver(problem, free, ties, options.fit_voltage, options.least)
    table = solver.fit(rows)
    held_out = np.where(rows, solver.held_out_errors(rows), problem.errors(table))
    write_results(options, solver, table, error_lines(problem, table, held_out, rows))
    if options.rows:
        write_rows(options.rows, problem, table, held_out)


if __name__ == "__main__":
    try:
        fit(parse_arguments())
    except (InputError, OSError, UnicodeError) as error:
        print(f"fit-power: error: {error}", file=sys.stderr)
        sys.exit(2)
