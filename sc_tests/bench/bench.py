#!/usr/bin/env python3
"""Times the workloads, and prints Markdown tables. Any number of sections may be chosen.

With none, it times every workload, at a small and a large size, through each way of running it. CPU time is user plus
system time of the whole process tree, start-up included.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import amd
import interfaces
import peer
import sampling
import sass_traces
import scaling
import views
from catalog import GROUPS, MAIN_WORKLOADS, OWN_BYTES, WORKLOADS
from runner import HERE, RunFailed, Runner

SIZES = ["small", "large"]
MODES = ["timed", "functional"]
INTERFACES = ["executable", "source", "yaml", "firmware", "functional"]
THREADED_WORKLOADS = ["sgemm", "nbody", "reduction", "stencil", "vector_add", "transpose", "spmv"]


def count(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of at least 1")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__, allow_abbrev=False)
    parser.add_argument("words", nargs="*", metavar="NAME", help=f"a workload, a group ({', '.join(GROUPS)}) or ptx")
    parser.add_argument("--size", action="append", choices=SIZES)
    parser.add_argument("--gpu", default="v100")
    parser.add_argument("--repeat", type=count, default=5, help="runs of each small size, of which the median counts")
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build", help="time this, and build nothing")

    group = parser.add_argument_group("sections")
    sections = [
        group.add_argument("--interface", action="append", choices=INTERFACES, help="instruction rates"),
        group.add_argument("--cost-of", action="append", metavar="OPTIONS", help="these options against the defaults"),
        group.add_argument("--embedded", action="store_true", help="a GPU in an SoC against the command"),
        group.add_argument("--views", action="store_true", help="each view, `warpline report` and `compare`"),
        group.add_argument("--tenfold", action="store_true", help="time and memory at ten times the small size"),
        group.add_argument("--hundredfold", action="store_true", help="the same from there to a hundred times"),
        group.add_argument("--threads", type=count, metavar="N", help="that many threads against one"),
        group.add_argument("--sampled", action="store_true", help="sampled mode against timed"),
        group.add_argument("--peer", metavar="COMMAND", help="timed mode against `COMMAND PROGRAM ARGS...`"),
        group.add_argument("--peer-functional", metavar="COMMAND", help="likewise for functional mode"),
        group.add_argument("--full-size", action="store_true", help="the RTX 3090's vector add, against any --peer"),
        group.add_argument("--sass", type=count, metavar="MB", help="SASS traces of that size, against any --peer"),
        group.add_argument("--hip", action="append", choices=MODES, help="HIP builds on r9nano against the CUDA ones"),
    ]
    options = parser.parse_intermixed_args()

    options.names = [name for word in options.words if word != "ptx" for name in GROUPS.get(word, [word])]
    if unknown := [name for name in options.names if name not in WORKLOADS]:
        parser.error(f"no workload is called {unknown[0]}; there are {', '.join(WORKLOADS)}")
    if options.embedded and not set(options.names) <= set(MAIN_WORKLOADS):
        parser.error("--embedded needs workload files, which only the group `main` has")
    if options.hip and not set(options.names) <= set(MAIN_WORKLOADS):
        parser.error("--hip needs HIP builds, which only the group `main` has")
    if options.tenfold and not set(options.names) <= set(OWN_BYTES):
        parser.error("--tenfold has sizes only for the group `main` and for `launches`")
    if options.hundredfold and not set(options.names) <= set(MAIN_WORKLOADS):
        parser.error("--hundredfold has sizes only for the group `main`")
    options.size = options.size or SIZES
    if not any(getattr(options, section.dest) for section in sections):
        options.interface = INTERFACES
        options.words = options.words or [*GROUPS, "ptx"]
        options.names = options.names or [name for word in options.words for name in GROUPS.get(word, [])]
    return options


def print_sections(runner: Runner, options: argparse.Namespace) -> None:
    def chosen(default: Iterable[str]) -> list[str]:
        return list(options.names if options.words else default)

    for size in options.size if chosen(WORKLOADS) else []:
        if options.interface:
            interfaces.print_rates(runner, chosen(WORKLOADS), size, options.interface)
        if options.cost_of:
            interfaces.print_option_costs(runner, chosen(WORKLOADS), size, options.cost_of)
        if options.embedded:
            interfaces.print_embedded_costs(runner, chosen(MAIN_WORKLOADS), size)
        for mode in options.hip or []:
            amd.print_against_ptx(runner, chosen(MAIN_WORKLOADS), size, mode)
    if "ptx" in options.words:
        interfaces.print_ptx_loading(runner)
    for name in chosen(["stencil", "launches"]) if options.views else []:
        views.print_views(runner, name, options.size)
    if options.tenfold:
        scaling.print_growth(runner, chosen(OWN_BYTES), ("small", "tenfold"))
    if options.hundredfold:
        scaling.print_growth(runner, chosen(MAIN_WORKLOADS), ("tenfold", "hundredfold"))
    if options.threads:
        scaling.print_threads(runner, chosen(THREADED_WORKLOADS), options.threads)
    if options.sampled:
        cases = [case for name in options.names for case in sampling.cases_of(name)]
        sampling.print_sampled(runner, cases or sampling.CASES)
    if options.peer_functional:
        peer.print_functional(runner, peer.Peer(options.peer_functional, runner), chosen(MAIN_WORKLOADS))
    timed_peer = peer.Peer(options.peer, runner) if options.peer else None
    if timed_peer:
        peer.print_timed(runner, timed_peer, chosen([*MAIN_WORKLOADS, *GROUPS["heldout"]]))
    if options.full_size:
        peer.print_full_size(runner, timed_peer)
    if options.sass:
        sass_traces.print_replays(runner, options.sass, timed_peer, chosen(MAIN_WORKLOADS))


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            print_sections(Runner(options.build.resolve(), options.gpu, options.repeat, Path(scratch)), options)
        except (RunFailed, OSError, subprocess.CalledProcessError) as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
