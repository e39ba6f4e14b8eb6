"""Tests of the curve suites of scripts/validate. WARPLINE names the simulator."""

import csv
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
sys.path.insert(0, str(SCRIPTS))

from silicon.jobs import all_jobs
from validation import curves, kernels, knees
from validation.curve_data import Card, Line, Point, source_of, thinned
from validation.rows import Result, Role, Scope

CARD = """property,value
compute_capability_major,7
compute_capability_minor,0
shared_bytes_per_sm,36864
l2_bytes,6291456
"""
LATENCY_HEADER = "variant,footprint_kib,cycles_per_load\n"


def latency_line(cycles_by_kib: dict[float, float]) -> Line:
    points = tuple(Point(f"A,{kib}", kib, cycles) for kib, cycles in cycles_by_kib.items())
    return Line(Card("gpu", l1_kib=128, l2_kib=4096), curves.PUBLISHED_LATENCY, "A", points)


class Knees(unittest.TestCase):
    def test_halfway_is_interpolated_over_the_logarithm(self) -> None:
        self.assertAlmostEqual(knees.halfway([1, 4, 16, 64], [10, 10, 30, 30]), 8)
        self.assertAlmostEqual(knees.halfway([1, 16, 32], [50, 10, 10]), 4)

    def test_the_first_crossing_counts(self) -> None:
        self.assertAlmostEqual(knees.halfway([1, 2, 4, 8], [10, 20, 10, 30]), 2)

    def test_a_flat_curve_has_none(self) -> None:
        with self.assertRaisesRegex(ValueError, "no step between 1 and 4"):
            knees.halfway([1, 2, 4], [100, 300, 105])

    def test_each_step_gets_its_plateaus_and_the_points_around_it(self) -> None:
        (knee,) = knees.knees_of(latency_line({kib: 30 if kib <= 128 else 200 for kib in range(16, 16384, 16)}))
        self.assertEqual(
            (knee.name, [point.x for point in knee.points]), ("L1", [64, 96, 112, 128, 144, 160, 192, 512])
        )


class Points(unittest.TestCase):
    def test_a_sample_takes_the_middle_of_each_run_of_points(self) -> None:
        line = latency_line(dict.fromkeys(range(1, 10), 30))
        self.assertEqual([point.x for point in thinned(line.points, 3)], [2, 5, 8])
        self.assertEqual([point.x for point in thinned(line.points, 20)], [5])

    def test_quick_rows_are_among_the_usual_and_full_scores_every_point(self) -> None:
        for family in curves.FAMILIES:
            quick, usual, full = (
                {row.figure for row in family.rows(scope) if row.figure.role == Role.TUNING}
                for scope in (Scope(quick=True), Scope(), Scope(full=True))
            )
            self.assertTrue(quick and quick <= usual <= full, family.name)
            self.assertEqual(len(full), sum(len(line.points) for _, line in family.lines(Scope())))

    def test_a_buffer_that_nearly_fits_the_l1_runs_for_longer_on_a_part_of_the_gpu(self) -> None:
        card = Card("gpu", l1_kib=128, l2_kib=4096, sms_and_channels=(84, 24))
        line = Line(card, curves.PUBLISHED_BANDWIDTH, "same_2025", ())

        def read(scope: Scope, kib: int) -> tuple[str, tuple[str, ...], float]:
            reading = line.reading(scope, Point(f"same_2025,{kib}", kib, 1))
            result = Result([], f"variant,footprint_kib,gb_per_s\nsame_2025,{kib},100\n", Path(), Path())
            return reading.runs[0].job.split()[-1], reading.runs[0].settings, reading.value([result])

        self.assertEqual(read(Scope(), 172), ("36", ("sm.count=7", "dram.channels=2"), 1200))
        self.assertEqual(read(Scope(full=True), 172), ("36", (), 100))
        for kib in (64, 256):
            self.assertEqual(read(Scope(), kib), ("1", (), 100))

    def test_each_curve_has_the_columns_that_its_program_prints(self) -> None:
        for family in curves.FAMILIES:
            for _, line in family.lines(Scope()):
                source = source_of(line.curve.name)
                text = source.read_text() + source.with_name("chains.h").read_text()
                self.assertIn(f'"{line.curve.keys},', text)

    def test_measure_silicon_runs_every_kernel_that_is_timed(self) -> None:
        def case(job: str) -> tuple[str, ...]:
            return tuple(job.split()[:2])

        timed = {case(run.job) for row in kernels.times(Scope(full=True)) for run in row.reading.runs}
        self.assertEqual(timed - {case(job.command) for job in all_jobs()}, set())


class OwnMeasurements(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        (self.folder / "curves").mkdir()
        (self.folder / "card.csv").write_text(CARD)
        self.latencies = self.folder / "curves/published_latency.csv"

    def validate(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        command = [
            SCRIPTS / "validate",
            "--warpline",
            os.environ["WARPLINE"],
            "--measurements",
            self.folder,
            *arguments,
        ]
        return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)

    def expect_refusal(self, cause: str, *arguments: str) -> None:
        result = self.validate(*arguments)
        self.assertEqual(result.returncode, 2)
        self.assertIn(cause, result.stderr.splitlines()[-1])

    def test_the_knee_follows_the_size_of_the_l1_in_a_file(self) -> None:
        rows = (f"A,{kib},{30 if kib <= 64 else 210}\n" for kib in (32, 48, 56, 64, 76, 96, 256))
        self.latencies.write_text(LATENCY_HEADER + "".join(rows))
        gpu, results = self.folder / "mine.yaml", self.folder / "results.csv"
        gpu.write_text("extends: v100\nsm: {shared_carveouts_kib: [0, 32], shared_kib: 32}\nl1: {size_kib: 64}\n")
        self.assertEqual(self.validate("--gpu", gpu, "--suite", "knees", "--results", results).returncode, 0)
        (knee,) = csv.DictReader(results.read_text().splitlines())
        self.assertAlmostEqual(float(knee["hardware"]), (64 * 76) ** 0.5, 5)

        larger = self.validate("--gpu", "v100", "--suite", "knees")
        self.assertEqual(larger.returncode, 1)
        self.assertRegex(larger.stdout, r"knee A L1 footprint_kib .* MISS")

    def test_only_what_was_measured_has_rows(self) -> None:
        self.expect_refusal("has nothing for these suites", "--gpu", "v100")
        self.latencies.write_text(LATENCY_HEADER + "A,16,30\n")
        listed = self.validate("--gpu", "v100", "--list").stdout
        self.assertEqual(listed, "published_latency A,16 cycles_per_load\n")

    def test_damage_is_named(self) -> None:
        for row in ("A,16\n", "A,16,fast\n", "A,0,30\n", "A,16,nan\n", "A,,30\n"):
            self.latencies.write_text(LATENCY_HEADER + row)
            self.expect_refusal("published_latency.csv", "--gpu", "v100")
        (self.folder / "card.csv").unlink()
        self.expect_refusal("has no card.csv", "--gpu", "v100")

    def test_it_needs_one_gpu_and_a_suite_that_fits_any_card(self) -> None:
        self.expect_refusal("needs one --gpu")
        self.expect_refusal("one particular card", "--gpu", "v100", "--suite", "transposes")


if __name__ == "__main__":
    unittest.main()
