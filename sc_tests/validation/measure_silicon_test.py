"""Tests of scripts/measure-silicon that need no GPU."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
sys.path.insert(0, str(SCRIPTS))

from silicon import jobs, ncu, power, steps, tables
from silicon.card import Sample

REPORT = """\
==PROF== Connected to process 7 (/tmp/replay)
==WARNING== Something "quoted", with a comma
"ID","Kernel Name","Block Size","Grid Size","device__attribute_chip","dram__bytes_read.sum","dram__bytes_write.max",\
"sm__cycles_active.avg","lts__t_sector_hit_rate.pct","sass__inst_executed_per_opcode"
"","","","","","byte","byte","cycle","%","inst"
"0","void tile<1, 32>(const float *, int)","(32, 8, 1)","(1024, 2, 1)","384","1,200,000","9","1,000.50","100.00",\
"3,072 (FFMA: 2,048; LDG: 1,024)"
"1","scan","(64, 1, 1)","(1, 1, 1)","384","0","0","70.00","(!) n/a","2 (EXIT: 2)"
==PROF== Disconnected from process 7
"""


def measure_silicon(*arguments: str) -> subprocess.CompletedProcess[str]:
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    command = [str(SCRIPTS / "measure-silicon"), *arguments]
    return subprocess.run(command, env=hidden, capture_output=True, text=True, check=False)


class CommandLine(unittest.TestCase):
    def test_without_a_gpu_it_says_so_and_writes_nothing(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            result = measure_silicon("--out", f"{folder}/out")
            self.assertEqual(os.listdir(folder), [])
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"\Ameasure-silicon: no NVIDIA GPU was found .*\n\Z")

    def test_a_bad_option_is_named(self) -> None:
        for option, value in (("--only", "("), ("--limit", "nan"), ("--power-seconds", "0.1"), ("--step", "tune")):
            result = measure_silicon(option, value)
            self.assertEqual(result.returncode, 2)
            self.assertIn(option, result.stderr.splitlines()[-1])

    def test_jobs_are_listed_by_pattern(self) -> None:
        self.assertEqual(measure_silicon("--list", "--only", "^queens").stdout, "queens 12\nqueens 10\n")

    def test_jobs_are_distinct_and_each_has_a_source(self) -> None:
        commands = [job.command for job in jobs.all_jobs()]
        self.assertEqual(len(set(commands)), len(commands))
        self.assertLessEqual({job.program for job in jobs.all_jobs()}, set(jobs.KERNEL_SOURCES))


class Profiler(unittest.TestCase):
    def test_the_raw_page_gives_plain_numbers_for_each_launch(self) -> None:
        first, second = ncu.parse(REPORT)
        values = {
            "dram__bytes_read.sum": "1200000",
            "sm__cycles_active.avg": "1000.5",
            "lts__t_sector_hit_rate.pct": "100",
        }
        self.assertEqual(
            first, ncu.Profile("tile<1, 32>", "1024x2x1", "32x8x1", values, {"FFMA": "2048", "LDG": "1024"})
        )
        self.assertEqual(list(second.values.values()), ["0", "70", ""])

    def test_a_refusal_gives_no_launches(self) -> None:
        self.assertEqual(ncu.parse("==ERROR== ERR_NVGPUCTRPERM\n"), [])

    def test_only_counters_that_the_card_has_are_asked_for(self) -> None:
        selection = ncu.counter_selection("dram__bytes_write  Counter  byte\nlts__cycles_active  Counter  cycle")
        self.assertEqual(selection[-1], "lts__cycles_active.avg,dram__bytes_write.sum,sass__inst_executed_per_opcode")

    def test_it_is_told_to_leave_the_clocks_alone(self) -> None:
        self.assertIn("--clock-control none", " ".join(ncu.command(Path("report"), True, [])))


class Results(unittest.TestCase):
    def test_power_is_the_slope_of_the_energy_once_it_has_settled(self) -> None:
        energies = {10.1: 0, 10.5: 10, 11.0: 110, 11.5: 210, 12.5: 220}
        samples = [Sample(time, energy, 190, 50, 1500, 900, int(time) - 9) for time, energy in energies.items()]
        figures = power.steady_state(samples, 10, 12) or {}
        self.assertEqual((figures["power_w"], figures["samples"], figures["throttle_reasons"]), ("200.0", "3", "0x3"))
        self.assertIsNone(power.steady_state(samples, 10, 10.6))

    def test_launches_go_to_their_jobs_and_a_crash_fails_its_own(self) -> None:
        first, second, unreached = (jobs.Job(name) for name in "abc")
        output = "@job\n@launch 0\n@launch 12\nPASS\n@status 0\n@job\n@launch 3\n"
        self.assertEqual(
            steps.read_outcomes([first, second, unreached], output),
            [steps.Outcome(first, ["0", "12"], passed=True), steps.Outcome(second, ["3"], passed=False)],
        )

    def test_each_kernel_is_represented_by_its_longest_launch(self) -> None:
        launches = [
            {"job": job, "kernel": kernel, "duration_ns": duration}
            for job, kernel, duration in (("a", "k", "9"), ("a", "k", "10"), ("a", "m", "50"), ("b", "k", "99"))
        ]
        self.assertEqual(steps.longest_launches(launches, jobs.Job("a")), [launches[2], launches[1]])

    def test_a_repeated_job_replaces_its_rows_and_keeps_the_others(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.csv")
            tables.update(path, "job", [{"job": "a", "x": "1"}, {"job": "a", "x": "2"}, {"job": "b", "x": "3"}])
            tables.update(path, "job", [{"job": "a", "y": "4"}])
            self.assertEqual(path.read_text(), "job,x,y\nb,3,\na,,4\n")


if __name__ == "__main__":
    unittest.main()
