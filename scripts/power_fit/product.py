"""What the fit asks of Warpline's own programs: the model's terms, and the activity of a job."""

import hashlib
import os
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from silicon.jobs import KERNEL_SOURCES

from . import InputError

Array = NDArray[np.float64]
EVENT_PREFIX = "power.event_pj."


class Gpu:
    """The config that the fit starts from."""

    def __init__(self, build: Path, name: str, overrides: Sequence[str]) -> None:
        self.build, self.name, self.overrides = build, name, list(overrides)
        settings, _, keys = self._ask([], "").partition("\n\n")
        self.settings = {key: value for key, _, value in (line.partition(" ") for line in settings.splitlines())}
        self.coefficients = keys.split()
        self.values: Array = np.array([float(self.settings[key]) for key in self.coefficients])
        self.counters = [key.removeprefix(EVENT_PREFIX) for key in self.coefficients if key.startswith(EVENT_PREFIX)]

    def numbers(self, key: str) -> list[int]:
        return [int(item) for item in self.settings[key].strip("[]").split(",")]

    def terms(self, loads: Sequence[Mapping[str, float]], overrides: Sequence[str] = ()) -> Array:
        """The watts that one unit of each coefficient adds to each load."""
        lines = "".join(" ".join(f"{name} {value!r}" for name, value in load.items()) + "\n" for load in loads)
        matrix = self._ask(overrides, lines).splitlines()[-len(loads) :]
        return np.array([[float(watts) for watts in row.split()] for row in matrix])

    def _ask(self, overrides: Sequence[str], loads: str) -> str:
        tool = self.build / "libexec/warpline-power-terms"
        if not tool.exists():
            raise InputError(f"{tool} is missing. Build Warpline with scripts/quickstart, or give --build")
        command = [str(tool), self.name, *self.overrides, *overrides]
        result = subprocess.run(command, input=loads, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            raise InputError(result.stderr.strip())
        return result.stdout


@dataclass(frozen=True)
class Simulator:
    gpu: Gpu
    home: Path  # Jobs run here.
    runs: Path  # Their reports are kept here, so that another fit simulates nothing.

    def command(self, job: str) -> list[str]:
        program, *arguments = shlex.split(job)
        for found in (self.home / program, KERNEL_SOURCES.get(program), shutil.which(program)):
            if found and os.path.isfile(found):
                return [os.path.abspath(found), *arguments]
        raise InputError(f"the job '{job}' names no program beside the CSV file or on the PATH")

    def report(self, job: str, clocks: Sequence[str]) -> Path:
        command = self.command(job)
        hardware = sorted(item for item in self.gpu.settings.items() if not item[0].startswith("power."))
        identity = repr((command, os.path.getmtime(command[0]), clocks, hardware))
        folder = self.runs.absolute() / f"{Path(command[0]).stem}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
        if not (folder / "passed").exists():
            print(f"simulating {job}", flush=True)
            self._run(command, clocks, folder)
            (folder / "passed").touch()
        return folder

    def _run(self, command: Sequence[str], clocks: Sequence[str], folder: Path) -> None:
        gpu = os.path.abspath(self.gpu.name) if os.path.isfile(self.gpu.name) else self.gpu.name
        hardware = [item for item in self.gpu.overrides if not item.startswith(("power.", "energy_table"))]
        options = [f"--set={item}" for item in (*hardware, *clocks, "power.enabled=false")]
        warpline = [str(self.gpu.build.absolute() / "bin/warpline"), "run", "--gpu", gpu, "--out", str(folder)]
        result = subprocess.run(
            [*warpline, *options, "--", *command], cwd=self.home, input=b"", capture_output=True, check=False
        )
        if result.returncode != 0:
            output = (result.stdout + result.stderr).decode(errors="replace").strip()
            raise InputError(f"{shlex.join(command)} exited {result.returncode}:\n{output[-1000:]}")
