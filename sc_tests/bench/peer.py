"""Warpline against another simulator."""

import shlex
import sys

from catalog import GROUPS, arguments_of
from runner import HERE, Cost, RunFailed, Runner, measure, median, read_totals
from table import Table

# A workload of equal launches that would take the peer too long, and the number by which it divides their count.
PEER_DIVISORS = {"plucked_string": 50}

FULL_SIZE_GPU = "rtx3090"
FULL_SIZE_ELEMENTS = 89478485
PEER_ELEMENTS = 1048576  # The least with which the peer reaches DRAM.


class Peer:
    """Keeps each cost, so that no section repeats another's run."""

    def __init__(self, command: str, runner: Runner) -> None:
        self.command = shlex.split(command)
        self.runner = runner
        self.costs: dict[tuple[str, ...], Cost] = {}

    def run(self, name: str, arguments: list[str], runs: int = 1) -> Cost:
        if (key := (name, *arguments)) not in self.costs:
            command = [*self.command, *self.runner.program(name, arguments)]
            self.costs[key] = median(measure(command) for _ in range(runs))
        return self.costs[key]

    def start_up(self) -> Cost:
        return self.run("startup", [], self.runner.repeat)

    def run_small(self, name: str) -> Cost | None:
        """Nothing if it fails or gives a wrong answer."""
        first, *others = arguments_of(name, "small")
        divisor = PEER_DIVISORS.get(name, 1)
        try:
            cost = self.run(name, [str(int(first) // divisor), *others])
        except RunFailed as failure:
            print(failure, file=sys.stderr)
            return None
        fixed_s = self.start_up().cpu_s
        return Cost(fixed_s + (cost.cpu_s - fixed_s) * divisor, cost.wall_s, cost.peak_mib, cost.output)


def label_of(name: str) -> str:
    scaled = f", the peer on 1/{PEER_DIVISORS[name]} of the launches, scaled" if name in PEER_DIVISORS else ""
    return f"`{name}`{scaled}"


def print_timed(runner: Runner, peer: Peer, names: list[str]) -> None:
    columns = ("Warpline, s", "Peer, s", "Speed-up", "Warpline, MiB", "Peer, MiB", "Share of memory")

    def cells(ours: Cost, theirs: Cost) -> list[float]:
        memory = [ours.peak_mib, theirs.peak_mib, ours.peak_mib / theirs.peak_mib]
        return [ours.cpu_s, theirs.cpu_s, theirs.cpu_s / ours.cpu_s, *memory]

    Table("Start-up against the peer", "Program", *columns).add("No launch", *cells(runner.start_up(), peer.start_up()))
    for group, members in GROUPS.items():
        if not (chosen := [name for name in names if name in members]):
            continue
        table = Table(f"Timed mode against the peer: {group}", "Workload", *columns)
        for name in chosen:
            # On both sides of the peer's run, as the host's speed drifts.
            command = runner.command(name, arguments_of(name, "small"))
            ours = [runner.measure(command) for _ in range(runner.repeat // 2)]
            theirs = peer.run_small(name)
            ours += [runner.measure(command) for _ in range(runner.repeat - len(ours))]
            if theirs is None:
                table.show(f"`{name}`", median(ours).cpu_s, "fails")
            else:
                table.add(label_of(name), *cells(median(ours), theirs))
        table.show_means(["Speed-up", "Share of memory"])


def print_functional(runner: Runner, peer: Peer, names: list[str]) -> None:
    table = Table(
        "Functional mode at the large size, with rates in warp instructions a second",
        *("Workload", "Warpline, s", "Warpline, millions", "Peer, s", "Peer, millions", "Speed-up"),
    )
    for name in names:
        result = runner.run(name, "large", "functional")
        ours = [result.cost.cpu_s, result.rate / 1e6]
        try:
            seconds = peer.run(name, arguments_of(name, "large")).cpu_s
        except RunFailed as failure:
            print(failure, file=sys.stderr)
            table.show(f"`{name}`", *ours, "fails")
        else:
            table.add(f"`{name}`", *ours, seconds, result.instructions / seconds / 1e6, seconds / result.cost.cpu_s)
    table.show_means(["Warpline, millions", "Peer, millions", "Speed-up"])


def print_full_size(runner: Runner, peer: Peer | None) -> None:
    def command(elements: int, options: str = "") -> list[str]:
        source = HERE.parent / "validation/kernels/streaming.cu"
        return runner.run_command([str(source), "vector_add_int", str(elements)], options, FULL_SIZE_GPU)

    def add(label: str, cost: Cost) -> float:
        instructions: int = read_totals(runner.out)["warp_instructions"]
        table.add(label, instructions, cost.cpu_s, instructions / cost.cpu_s, cost.peak_mib)
        return instructions / cost.cpu_s

    columns = ("Warp instructions", "CPU s", "Instructions a second", "Peak MiB")
    table = Table("The vector add that was measured on an RTX 3090", "Run", *columns)
    runner.measure(command(1024, "--mode functional"))  # Compiles it.
    ours = add(f"Warpline, {FULL_SIZE_ELEMENTS:,} elements", runner.measure(command(FULL_SIZE_ELEMENTS)))
    if peer is not None:
        runner.measure(runner.command("vector_add", [str(PEER_ELEMENTS)], "functional"))  # Counts the instructions.
        theirs = add(f"Peer, `vector_add {PEER_ELEMENTS}`", peer.run("vector_add", [str(PEER_ELEMENTS)]))
        table.show_under("Speed-up", {"Instructions a second": ours / theirs})
