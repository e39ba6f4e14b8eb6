"""Stored files still open, and those of a newer version are refused. The tests of snapshots have their own sample."""

import csv
import json
import re
import shutil
import unittest
from pathlib import Path

from samples import RUN, WithSamples, text_of

NEWER = "format '2' is from a newer Warpline; this one reads format 1"
JOURNAL = Path("killed_run/journal-1.jsonl")


def first_row(table: str) -> dict[str, str]:
    return next(csv.DictReader(Path(table).read_text().splitlines()))


class Formats(WithSamples):
    def advance(self, file: str, pattern: str = r"(format\W+)1", version: str = "2") -> None:
        text, count = re.subn(pattern, rf"\g<1>{version}", Path(file).read_text(), count=1)
        self.assertEqual(count, 1)
        Path(file).write_text(text)

    def test_a_gpu_file(self) -> None:
        printed = self.warpline("config", "gpu.yaml")
        self.assertRegex(printed, r"(?s)^format: 1\n.*\nsm:\n  count: 3 ")
        Path("gpu.yaml").write_text(printed)
        self.assertEqual(self.warpline("config", "gpu.yaml"), printed)
        self.advance("gpu.yaml")
        self.assertIn(f"gpu.yaml:1: {NEWER}", self.refusal("config", "gpu.yaml"))

    def test_an_energy_table(self) -> None:
        command = ("config", "--set", "energy_table=energy.yaml")
        self.assertIn(" dram_read_sectors: 900 ", self.warpline(*command))
        Path("energy.yaml").write_text("format: 2\n" + text_of("energy.yaml"))
        self.assertIn(NEWER, self.refusal(*command))

    def test_metric_definitions(self) -> None:
        command = (*RUN, "--metrics-file", "metrics.xml", "workload.yaml")
        for head in "", "<format version=1 />\n":
            Path("metrics.xml").write_text(head + text_of("metrics.xml"))
            self.warpline(*command)
            self.assertIn("Twice", self.report()["kernels"][0]["metrics"])
        self.advance("metrics.xml", "(version=)1")
        self.assertIn(f"metrics.xml:1: {NEWER}", self.refusal(*command))

    def test_a_workload_and_a_capture(self) -> None:
        for file in "workload.yaml", "capture/workload.yaml":
            self.assertIn("64 of 64 values match", self.warpline(*RUN, file))
            self.advance(file)
            self.assertIn(NEWER, self.refusal(*RUN, file))

    def test_a_report(self) -> None:
        self.warpline("report", "run")
        self.assertEqual(first_row("run/kernels.csv")["cycles"], str(self.report("run")["kernels"][0]["cycles"]))
        self.assertIn("Twice", first_row("run/kernels.csv"))
        self.advance("run/report.json")
        self.assertIn("its format is 2", self.refusal("report", "run"))

    def test_a_journal(self) -> None:
        release = r'("warpline":")[\d.]+'
        self.advance(str(JOURNAL), release, "99.0.0")
        self.assertIn("it is from Warpline 99.0.0", self.refusal("report", "killed_run"))
        # Builds of one release must agree on the rest.
        self.advance(str(JOURNAL), release, self.warpline("--version").split()[-1])
        self.warpline("report", "killed_run")
        recovered, whole = (self.report(folder)["kernels"][0] for folder in ("killed_run", "run"))
        for key in "name", "cycles", "warp_instructions", "counters":
            self.assertEqual(recovered[key], whole[key])

    def test_a_sweep_and_its_state(self) -> None:
        command = ("sweep", "sweep.yaml", "--out", "sweep")
        self.warpline(*command)
        # A run's folder depends on the build, so the stored result takes the place of a new one.
        stored = json.loads(text_of("sweep/result.json"))
        folder = Path("sweep", first_row("sweep/results.csv")["folder"])
        shutil.rmtree(folder)
        folder.mkdir()
        shutil.copy("sweep/result.json", folder)
        self.warpline(*command, "--collect")
        row = first_row("sweep/results.csv")
        self.assertEqual((row["status"], float(row["cycles"])), ("ok", stored["cycles"]))
        self.advance("sweep/sweep.json")
        self.assertIn("a sweep of format 2", self.refusal(*command))
        self.advance("sweep.yaml")
        self.assertIn(NEWER, self.refusal("sweep", "sweep.yaml"))


if __name__ == "__main__":
    unittest.main()
