"""The steps of a measurement. Each writes its results as they come, and stops at its time limit."""

import csv
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path

from . import ncu, power, tables
from .card import Card
from .jobs import CURVE_SOURCES, KERNEL_SOURCES, MICROBENCHMARKS, REPLAY, SELF_CHECKING_SOURCES, Job
from .tables import Row

JOBS_PER_PROCESS = 16
LONG_LOAD, LONG_LOAD_S, COOLING_S = Job("stress fp32"), 6, 3


class OutOfTime(Exception):
    pass


@dataclass
class Outcome:
    """What replay.cu printed about one job."""

    job: Job
    launches: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)
    passed: bool = False


def read_outcomes(jobs: list[Job], output: str) -> list[Outcome]:
    """One for each job that started."""
    return [
        Outcome(
            job,
            re.findall(r"^@launch (\d+)$", text, re.MULTILINE),
            " ".join(re.findall(r"^@repeated (.*)$", text, re.MULTILINE)).split(),
            "@status 0" in text.splitlines(),
        )
        for job, text in zip(jobs, output.split("@job\n")[1:])
    ]


def longest_launches(launches: list[Row], job: Job) -> list[Row]:
    """The longest launch of each of the job's kernels, longest first."""
    longest: dict[str, Row] = {}
    rows = (row for row in launches if row["job"] == job.command)
    for row in sorted(rows, key=lambda row: -float(row["duration_ns"])):
        longest.setdefault(row["kernel"], row)
    return list(longest.values())


def batches(jobs: list[Job]) -> Iterator[list[Job]]:
    for first in range(0, len(jobs), JOBS_PER_PROCESS):
        yield jobs[first : first + JOBS_PER_PROCESS]


class Measurement:
    def __init__(self, card: Card, out: Path, jobs: list[Job], only: re.Pattern[str], power_s: float) -> None:
        self.card, self.out, self.only, self.power_s = card, out, only, power_s
        self.jobs = [job for job in jobs if only.search(job.command)]
        self.work = out / "work"
        self.work.mkdir(parents=True, exist_ok=True)
        self.deadline = 0.0
        self.problems = 0

    def complain(self, problem: str) -> None:
        self.problems += 1
        print(f"measure-silicon: {problem}", file=sys.stderr, flush=True)

    def run(self, *command: object) -> tuple[bool, str]:
        """Gives whether it succeeded, and its output, which is also logged."""
        if (seconds := self.deadline - time.monotonic()) <= 0:
            raise OutOfTime
        words = list(map(str, command))
        with subprocess.Popen(
            words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
        ) as child:
            try:
                child.communicate(timeout=seconds)
            except subprocess.TimeoutExpired:
                self.complain(f"{Path(words[0]).name} was stopped at the time limit")
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
            output = child.communicate()[0]
        with (self.work / "log.txt").open("a") as log:
            log.write(f"$ {' '.join(words)}\n{output}\n")
        return child.returncode == 0, output

    def compile(self, source: Path, output: str, *options: str) -> None:
        """The card runs machine code made from the PTX that Warpline would run."""
        asked = re.match(r"// nvcc: -arch=(compute_\d+)", source.read_text())
        ptx = asked[1] if asked else "compute_75"
        self.nvcc(source, output, f"-arch={ptx}", f"-code={self.card.architecture()},{ptx}", *options)

    def nvcc(self, source: Path, output: str, *options: str) -> None:
        toolkit = Path(shutil.which("nvcc") or "").resolve().parents[1]
        compiled, messages = self.run(
            *["nvcc", "-O2", "-cudart", "shared", "-Xlinker", f"-rpath={toolkit}/lib64:{toolkit}/lib"],
            *[source, *options, "-o", self.work / output],
        )
        if not compiled:
            self.complain(f"{source.name} does not compile:\n{messages}")

    def build(self) -> None:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            builds = [pool.submit(self.compile, source, source.stem) for source in (*CURVE_SOURCES, MICROBENCHMARKS)]
            builds.append(pool.submit(self.compile, REPLAY, "replay", "-Xlinker", "--export-dynamic"))
            for name in sorted({job.program for job in (*self.jobs, LONG_LOAD)}):
                options = ["-shared", "-Xcompiler", "-fPIC"]
                builds.append(pool.submit(self.compile, KERNEL_SOURCES[name], f"{name}.so", *options))
        for build in builds:
            build.result()
        versions = {tool: re.search(r"\d+(\.\d+){2,}", self.run(tool, "--version")[1]) for tool in ("nvcc", "ncu")}
        facts = self.card.describe() | {tool: version and version[0] for tool, version in versions.items()}
        facts["date"] = datetime.now(timezone.utc).date()
        tables.write(self.out / "card.csv", [{"property": key, "value": str(value)} for key, value in facts.items()])

    def tests(self) -> None:
        """Confirms what the self-checking programs expect. They are built as the tests build them."""

        def build(source: Path) -> None:
            asked = re.search(r"^// nvcc: (.*)", source.read_text(), re.MULTILINE)
            self.nvcc(source, f"test_{source.stem}", *(asked[1] if asked else "-arch=sm_75").split())

        sources = [source for source in SELF_CHECKING_SOURCES if self.only.search(source.stem)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(build, sources))
        for source in sources:
            program = self.work / f"test_{source.stem}"
            succeeded, output = self.run(program) if program.exists() else (False, "")
            passed = succeeded and output.endswith("PASS\n")
            if not passed:
                self.complain(f"{source.name} fails on this card:\n{output[-1000:]}")
            tables.update(self.out / "tests.csv", "program", [{"program": source.stem, "passed": str(int(passed))}])

    def curve(self, name: str, *command: object) -> str | None:
        """Runs a program that times itself, and notes the clocks meanwhile."""
        with power.sampling(self.card) as samples:
            passed, output = self.run(*command)
        if not passed:
            self.complain(f"{name} failed: {output[-200:]}")
            return None
        clocks = [sample.sm_mhz for sample in samples]
        seen = {"curve": name, "lowest_sm_mhz": str(min(clocks)), "highest_sm_mhz": str(max(clocks))}
        tables.update(self.out / "curve_clocks.csv", "curve", [seen])
        return output

    def curves(self) -> None:
        folder = self.out / "curves"
        folder.mkdir(exist_ok=True)
        if self.only.search("microbenchmarks") and (
            text := self.curve("microbenchmarks", self.work / "microbenchmarks")
        ):
            rows = csv.DictReader(text.splitlines(), ["quantity", "value"], delimiter=" ")
            tables.write(folder / "microbenchmarks.csv", list(rows))
        for program in (self.work / source.stem for source in CURVE_SOURCES):
            for name in filter(self.only.search, self.run(program)[1].split() if program.exists() else []):
                if text := self.curve(name, program, name):
                    (folder / f"{name}.csv").write_text(text)

    def replay(self, launches: dict[Job, str], seconds: float = 0, under: list[str] | None = None) -> list[Outcome]:
        """Runs each job, singling out the given launches."""
        arguments = [
            f"{chosen} {job.command.replace(job.program, f'./{job.program}.so', 1)}" for job, chosen in launches.items()
        ]
        output = self.run("env", "-C", self.work, *(under or []), "./replay", seconds, *arguments)[1]
        outcomes = read_outcomes(list(launches), output)
        if failed := launches.keys() - {outcome.job for outcome in outcomes if outcome.passed}:
            self.complain(f"failed or not reached: {', '.join(sorted(job.command for job in failed))}")
        return outcomes

    def profile(
        self, launches: dict[Job, str], flush_caches: bool, selection: list[str]
    ) -> list[tuple[Row, ncu.Profile]]:
        """Gives each profile with the columns that identify its launch."""
        report = self.work / f"ncu-{time.time_ns()}.csv"
        outcomes = self.replay(launches, under=ncu.command(report, flush_caches, selection))
        text = report.read_text() if report.exists() else ""
        profiles, shown = ncu.parse(text), [(outcome, each) for outcome in outcomes for each in outcome.launches]
        if len(profiles) != len(shown) or not profiles:
            errors = "".join(f"\n{line}" for line in text.splitlines() if line.startswith("==ERROR=="))
            self.complain(f"ncu profiled {len(profiles)} of {len(shown)} launches{errors}")
            return []
        return [
            ({"job": outcome.job.command, "launch": launch, "kernel": profile.kernel}, profile)
            for (outcome, launch), profile in zip(shown, profiles)
            if outcome.passed
        ]

    def times(self) -> None:
        for batch in batches(self.jobs):
            rows = [
                key
                | {"grid": profile.grid, "block": profile.block}
                | {column: profile.values[metric] for column, metric in ncu.TIMING_METRICS.items()}
                for key, profile in self.profile(dict.fromkeys(batch, "all"), False, ncu.timing_selection())
            ]
            tables.update(self.out / "launches.csv", "job", rows)

    def timed_launches(self, jobs: list[Job]) -> dict[Job, list[Row]]:
        launches = tables.read(self.out / "launches.csv")
        longest = {job: longest_launches(launches, job) for job in jobs}
        if untimed := [job.command for job, rows in longest.items() if not rows]:
            self.complain(f"the step `times` has not yet measured: {', '.join(untimed)}")
        return {job: rows for job, rows in longest.items() if rows}

    def counters(self) -> None:
        longest = self.timed_launches([job for job in self.jobs if job.counters])
        selection = ncu.counter_selection(self.run("ncu", "--query-metrics")[1])
        for batch in batches(list(longest)):
            chosen = {job: ",".join(row["launch"] for row in longest[job]) for job in batch}
            profiles = self.profile(chosen, True, selection)
            tables.update(self.out / "counters.csv", "job", [key | profile.values for key, profile in profiles])
            tables.update(self.out / "opcodes.csv", "job", [key | profile.opcodes for key, profile in profiles])

    def idle_power(self, name: str) -> None:
        with power.sampling(self.card) as samples:
            start = time.monotonic()
            time.sleep(self.power_s)
        if figures := power.steady_state(samples, start, start + self.power_s):
            tables.update(self.out / "power.csv", "job", [{"job": name, "launch": "", "us_per_launch": ""} | figures])

    def idle(self) -> None:
        self.idle_power("idle without a context")
        with self.card.open_context():
            self.idle_power("idle with a context")

    def power(self) -> None:
        longest = self.timed_launches([job for job in self.jobs if job.power])
        for batch in batches(list(longest)):
            with power.sampling(self.card) as samples:
                outcomes = self.replay({job: longest[job][0]["launch"] for job in batch}, self.power_s)
            rows = []
            for outcome in (outcome for outcome in outcomes if outcome.repeated):
                count, start, end = map(float, outcome.repeated)
                key = {"job": outcome.job.command, "launch": outcome.launches[0]}
                if figures := power.steady_state(samples, start, end):
                    rows.append(key | {"us_per_launch": f"{(end - start) / count * 1e6:.3f}"} | figures)
                else:
                    self.complain(f"too few power samples for {outcome.job.command}")
            tables.update(self.out / "power.csv", "job", rows)

    def warming(self) -> None:
        with self.card.open_context(), power.sampling(self.card) as samples:
            outcomes = self.replay({LONG_LOAD: "0"}, LONG_LOAD_S)
            time.sleep(COOLING_S)
        if outcomes and outcomes[0].repeated:
            tables.write(self.out / "warming.csv", power.trace(samples, float(outcomes[0].repeated[1])))
