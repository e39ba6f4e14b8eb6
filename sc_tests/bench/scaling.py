"""How costs change with a workload's size and with the number of threads."""

import filecmp
import shutil
import statistics

from catalog import OWN_BYTES, arguments_of
from runner import Result, RunFailed, Runner
from table import Table

MIB = 1 << 20
THREAD_ROUNDS = 3


def print_growth(runner: Runner, names: list[str], sizes: tuple[str, str]) -> None:
    """The second size has about ten times the work of the first."""

    def nanoseconds(result: Result) -> float:
        return 1e9 * (result.cost.cpu_s - start_up_s) / result.instructions

    def other_mib(name: str, size: str, result: Result) -> float:
        return result.cost.peak_mib - OWN_BYTES[name]([int(word) for word in arguments_of(name, size)]) / MIB

    start_up_s = runner.start_up().cpu_s
    first, second = sizes
    table = Table(
        "Ten times the size: time for each warp instruction less start-up, and peak memory less the program's arrays",
        *("Workload", "Instructions, ratio", *(f"{size.title()}, ns" for size in sizes), "Time, ratio"),
        *(*(f"{size.title()}, MiB" for size in sizes), "Growth, MiB"),
    )
    for name in names:
        # In turns, as the host's speed drifts. The pair with the median ratio counts.
        pairs = [(runner.run(name, first, runs=3), runner.run(name, second, runs=1)) for _ in range(runner.repeat)]
        lesser, greater = sorted(pairs, key=lambda pair: pair[0].rate / pair[1].rate)[len(pairs) // 2]
        times = nanoseconds(lesser), nanoseconds(greater)
        memory = other_mib(name, first, lesser), other_mib(name, second, greater)
        work = greater.instructions / lesser.instructions
        table.add(f"`{name}`", work, *times, times[1] / times[0], *memory, memory[1] - memory[0])
    table.show_means(["Time, ratio"])


def print_threads(runner: Runner, names: list[str], threads: int) -> None:
    """Raises RunFailed unless every file of the results is the same."""
    table = Table(
        f"{threads} threads against one at the large size, with identical results",
        *("Workload", "One, wall s", f"{threads}, wall s", "Speed-up", "CPU time, ratio"),
    )
    reference = runner.scratch / "one-thread"
    for name in names:
        commands = [runner.command(name, arguments_of(name, "large"), options=f"--threads {n}") for n in (1, threads)]
        rounds = []
        for _ in range(min(runner.repeat, THREAD_ROUNDS)):
            one = runner.measure(commands[0])
            runner.out.rename(reference)
            rounds.append((one, runner.measure(commands[1])))
            files = sorted({file.name for folder in (reference, runner.out) for file in folder.iterdir()})
            _, different, missing = filecmp.cmpfiles(reference, runner.out, files, shallow=False)
            if different or missing:
                raise RunFailed(f"{name} on {threads} threads differs from one in {', '.join(different + missing)}")
            shutil.rmtree(reference)
        table.add(
            f"`{name}`",
            *(statistics.median(cost.wall_s for cost in costs) for costs in zip(*rounds)),
            statistics.median(one.wall_s / many.wall_s for one, many in rounds),
            statistics.median(many.cpu_s / one.cpu_s for one, many in rounds),
        )
    table.show_means(["Speed-up", "CPU time, ratio"])
