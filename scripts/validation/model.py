"""Warpline's side of the rows."""

import json
import re
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from silicon.jobs import KERNEL_SOURCES

from .rows import Run

KERNEL_FIELDS = {"avg_power_w"}  # Rows may name these too, which are not metrics.


@dataclass(frozen=True)
class Model:
    warpline: Path
    settings: list[str]  # For every run, after its own.
    out: Path

    def measure(self, run: Run, metrics: list[str]) -> dict[str, float]:
        """The mean of each metric over the launches. Leaves out those without a value, and all if the run fails."""
        program, *arguments = run.job.split()
        folder = self.out / re.sub(r"[^\w.]+", "-", " ".join([run.gpu, run.job, *run.settings]))
        command = [
            *[str(self.warpline), "run", "--gpu", run.gpu, "--out", str(folder)],
            *[f"--metrics={metric}" for metric in metrics if metric not in KERNEL_FIELDS],
            *[word for setting in (*run.settings, *self.settings) for word in ("--set", setting)],
            *["--", str(KERNEL_SOURCES[program]), *arguments],
        ]
        ended = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
        if ended.returncode != 0:
            print(f"validate: `{run.job}` exited with {ended.returncode}:\n{ended.stdout}", file=sys.stderr)
            return {}
        kernels = json.loads((folder / "report.json").read_text())["kernels"]
        launches = [kernel | kernel["metrics"] for kernel in kernels]
        return {
            metric: statistics.fmean(values)
            for metric in metrics
            if (values := [launch[metric] for launch in launches if metric in launch])
        }
