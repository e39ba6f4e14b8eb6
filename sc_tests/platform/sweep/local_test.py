"""`warpline sweep` on this machine."""

import fcntl
import json
import signal
import unittest
from typing import Any

from study import ADD, BUILD, HOSTILE, SOURCE, Study, column, script, wait_until

PLATFORM = BUILD / "sc_tests/platform/foreign/libscenarios.so"
HAS_CUDA = (BUILD / "lib/warpline/libcudart.so.13").exists()
needs_cuda = unittest.skipUnless(HAS_CUDA, "only workload files can run")


class Points(Study):
    def test_a_row_has_what_a_single_run_reports(self) -> None:
        self.describe(grid={"sm": {"count": [1, 3]}, "l2.size_kib": [128, 256]}, metrics=["ipc"], set={"noc.latency": 20})
        rows = self.sweep()
        self.assertEqual(column(rows, "sm.count"), ["1", "1", "3", "3"])
        self.assertEqual(column(rows, "l2.size_kib"), ["128", "256", "128", "256"])

        settings = ["--set=sm.count=3", "--set=l2.size_kib=128", "--set=noc.latency=20"]
        self.warpline("run", "--gpu=tiny", *settings, "--metrics=ipc", "--out=single", "add.yaml")
        report = json.loads((self.folder / "single/report.json").read_text())
        (kernel,) = report["kernels"]
        for name in ("cycles", "time_ns", "energy_j"):
            self.assertEqual(float(rows[2][name]), report["totals"][name])
            self.assertEqual(float(rows[2][f"kernel_{name}"]), kernel[name])
        self.assertEqual(float(rows[2]["ipc"]), kernel["metrics"]["ipc"])
        self.assertEqual(json.loads((self.folder / "out" / rows[2]["folder"] / "report.json").read_text()), report)

    def test_a_key_that_a_point_leaves_shows_its_gpus_value(self) -> None:
        self.describe(points=[{}, {"sm.count": 2}, {"gpu": "v100"}, {"sm.count": 4.0}])
        self.assertEqual(self.simulations(), 3)
        rows = self.rows()
        self.assertEqual(column(rows, "sm.count"), ["4", "2", "80", "4"])
        self.assertEqual(column(rows, "gpu"), ["tiny", "tiny", "v100", "tiny"])
        self.assertEqual(rows[0], rows[3])

    def test_a_memory_type_undoes_no_other_key(self) -> None:
        self.describe(grid={"dram.row_bytes": [4096], "dram.type": ["hbm2", "gddr6"]}, set={"clocks.memory_mhz": 900})
        for row, bits in zip(self.sweep(), (128, 16), strict=True):
            gpu = json.loads((self.folder / "out" / row["folder"] / "report.json").read_text())["gpu"]
            self.assertEqual((gpu["dram"]["bus_bits"], gpu["dram"]["row_bytes"]), (bits, 4096))
            self.assertEqual(gpu["clocks"]["memory_mhz"], 900)

    def test_random_points_cover_their_range_and_follow_their_seed(self) -> None:
        def draw(count: int, seed: int) -> list[str]:
            keys = {"clocks.core_mhz": {"min": 900, "max": 900.3, "step": 0.1}}
            self.describe(random={"count": count, "seed": seed, "keys": keys})
            return column(self.sweep("--collect", status=1), "clocks.core_mhz")

        drawn = draw(60, seed=7)
        self.assertEqual(set(drawn), {"900", "900.1", "900.2", "900.3"})
        self.assertEqual(draw(30, seed=7), drawn[:30])
        self.assertNotEqual(draw(60, seed=8), drawn)

    def test_constraints_exclude_points(self) -> None:
        grid = {"sm.count": [1, 2, 3, 4]}
        self.describe(grid=grid, constraints=["sm.count >= dram.channels"])
        rows = self.sweep()
        self.assertEqual(column(rows, "status"), ["excluded", "ok", "ok", "ok"])
        self.describe(grid=grid, constraints=[f"area_mm2_estimate < {rows[2]['area_mm2_estimate']}"])
        self.assertEqual(column(self.sweep(), "status"), ["ok", "ok", "excluded", "excluded"])
        self.describe(grid={"l2.size_kib": [1, 256]}, skip_impossible=True)
        self.assertEqual(column(self.sweep(), "status"), ["excluded", "ok"])

    def test_a_power_cap_excludes_runs_and_a_new_one_repeats_none(self) -> None:
        grid = {"clocks.core_mhz": [400, 900, 1380]}
        self.describe(grid=grid)
        free = self.sweep()
        for row in free:
            for prefix in ("", "kernel_"):
                watts = float(row[f"{prefix}energy_j"]) / float(row[f"{prefix}time_ns"]) * 1e9
                self.assertAlmostEqual(float(row[f"{prefix}avg_power_w"]), watts)
        self.assertIn("add is fastest at clocks.core_mhz=1380: ", self.said)
        thriftiest = min(free, key=lambda row: float(row["kernel_energy_j"]))
        self.assertIn(f"add uses least energy at clocks.core_mhz={thriftiest['clocks.core_mhz']}: ", self.said)

        cap = f"kernel_avg_power_w <= {free[1]['kernel_avg_power_w']}"
        self.describe(grid=grid, constraints=[cap])
        self.assertEqual(self.simulations(), 0)
        rows = self.rows()
        self.assertEqual(column(rows, "status"), ["ok", "ok", "excluded"])
        self.assertEqual(column(rows, "kernel_pareto")[1:], ["1", ""])
        self.assertEqual(rows[2]["reason"], f"it breaks {cap}")
        for name in ("kernel_avg_power_w", "folder"):
            self.assertEqual(column(rows, name), column(free, name))
        self.assertIn("add is fastest at clocks.core_mhz=900: ", self.said)
        self.assertEqual(self.sweep(out="fresh"), rows)

        self.describe(grid=grid)
        self.assertEqual(self.sweep(), free)

    def test_an_unknown_result_meets_no_constraint(self) -> None:
        self.describe(grid={"power.enabled": [True, False]}, constraints=["1000 > avg_power_w"])
        self.assertEqual(column(self.sweep(), "reason"), ["", "it has no avg_power_w"])

    def test_the_front_is_what_nothing_beats(self) -> None:
        self.describe(ADD, {**ADD, "name": "again"}, grid={"sm.count": [1, 2, 8], "clocks.core_mhz": [400, 900, 1380]})
        rows = self.sweep()
        for prefix in ("", "kernel_"):
            costs = [(float(row[f"{prefix}time_ns"]), float(row[f"{prefix}energy_j"])) for row in rows]
            beaten = [any(b != a and b[0] <= a[0] and b[1] <= a[1] for b in costs) for a in costs]
            self.assertEqual(column(rows, f"{prefix}pareto"), ["0" if each else "1" for each in beaten])
            self.assertEqual(set(beaten), {False, True})

    def test_what_a_point_cannot_know_is_empty(self) -> None:
        self.describe(grid={"power.enabled": [True, False]})
        self.assertEqual([bool(cell) for cell in column(self.sweep(), "energy_j")], [True, False])
        self.describe(mode="functional")
        self.assertEqual([(row["status"], row["cycles"]) for row in self.sweep()], [("ok", "")])

    @needs_cuda
    def test_a_platform_gets_its_arguments(self) -> None:
        self.describe(platform={"library": str(PLATFORM), "arguments": ["nonesuch"]})
        self.assertIn("there is no scenario nonesuch", self.sweep(status=1)[0]["reason"])
        self.assertEqual(self.simulations("--platform", str(PLATFORM), "--platform-arg", "dram_wires"), 1)


class Mistakes(Study):
    def test_each_is_named_before_anything_runs(self) -> None:
        cases: list[tuple[dict[str, Any], str]] = [
            ({"grid": {"sm.count": [2, 0]}}, "sm.count is '0'"),
            ({"grid": {"sm.cuont": [2]}}, "nearest key is sm.count"),
            ({"grid": {"sm.count": []}}, "there is no value"),
            ({"grid": {"l2.size_kib": [256, 1]}}, "the point l2.size_kib=1 is impossible"),
            ({"grid": {"sm.count": [1], "sm": {"count": [2]}}}, "already given"),
            ({"grid": {"host.api_call_ns": {"min": 0, "max": 1e9}}}, "this makes 1000000001 runs"),
            ({"gird": {}}, "the nearest is grid"),
            ({"format": 2}, "reads format 1"),
            ({"gpu": "v10"}, "nearest name is v100"),
            ({"metrics": ["ipcc"]}, "ipcc"),
            ({"constraints": ["area <= 3"]}, "'area' must be a number"),
            ({"constraints": ["avg_power <= 3"]}, "nearest is avg_power_w"),
            ({"constraints": ["cycles <= sm.count"]}, "'sm.count' is compared with a result"),
            ({"timeout_s": "1h"}, "'1h' must be a number"),
            ({"workloads": [ADD, ADD]}, "also called 'add'"),
            ({"workloads": [ADD, {"command": ["./absent"]}]}, "cannot run ./absent"),
            ({"workloads": [{"command": "./sgemm 256"}]}, "as a list"),
            ({"workloads": [ADD, {"command": ["sweep.yaml"]}]}, "this is not a workload"),
            ({"workloads": [{**ADD, "inputs": ["absent"]}]}, "absent does not exist"),
        ]
        for sections, message in cases:
            with self.subTest(message):
                self.describe(**sections)
                said = self.warpline("sweep", "sweep.yaml", "--out", "out", status=2)
                self.assertRegex(said, r"error: sweep\.yaml:\d+: ")
                self.assertIn(message, said)
                self.assertFalse((self.folder / "out").exists())

    def test_a_file_from_windows_keeps_its_line_numbers(self) -> None:
        text = "gpu: tiny\r\nworkloads:\r\n- command: add.yaml\r\ngrid:\r\n  sm.count:\r\n  - 1\r\n  - many\r\n"
        for encoding in ("utf-8-sig", "utf-16"):
            (self.folder / "sweep.yaml").write_bytes(text.encode(encoding))
            self.assertIn("sweep.yaml:7: sm.count is 'many'", self.warpline("sweep", "sweep.yaml", status=2))

    @needs_cuda
    def test_a_failure_is_a_row_and_the_others_go_on(self) -> None:
        self.describe(script("exit", "exit 7"), script("crash", "kill -SEGV $$"), ADD)
        rows = self.sweep(status=1)
        self.assertEqual(column(rows, "status"), ["failed", "failed", "ok"])
        self.assertIn("status 7", rows[0]["reason"])
        self.assertIn("signal 11", rows[1]["reason"])
        self.assertEqual(rows[0]["cycles"], "")
        self.assertEqual(self.simulations(status=1), 0)
        self.assertEqual(self.simulations("--retry", status=1), 2)

    @needs_cuda
    def test_a_timeout_stands_until_it_is_raised(self) -> None:
        for timeout, work in ((0.1, "1 to run"), (0.1, "0 to run"), (0.2, "1 to run")):
            self.describe(script("hang", "sleep 1000"), timeout_s=timeout)
            (row,) = self.sweep(status=1)
            self.assertEqual((row["status"], row["reason"]), ("timeout", f"it took more than {timeout} s"))
            self.assertIn(work, self.said)

    @needs_cuda
    def test_names_and_arguments_stay_text(self) -> None:
        self.describe(script(HOSTILE, 'printf %s "$1$WORD"', HOSTILE) | {"env": {"WORD": "$PATH"}})
        (row,) = self.sweep()
        self.assertEqual(row["workload"], "'" + HOSTILE)
        self.assertEqual((self.folder / "out" / row["folder"] / "stdout.txt").read_text(), HOSTILE + "$PATH")
        self.assertFalse((self.folder / "planted").exists())


class Resuming(Study):
    def append(self, name: str, text: str) -> None:
        with (self.folder / name).open("a") as file:
            file.write(text)

    def test_only_what_changed_runs_again(self) -> None:
        self.append("gpu.yaml", "extends: tiny\n")
        self.describe(gpu="gpu.yaml", grid={"sm.count": [1, 2]})
        self.assertEqual(self.simulations(), 2)
        (self.folder / "add.yaml").touch()
        self.append("gpu.yaml", "# A remark.\n")
        self.assertEqual(self.simulations(), 0)
        self.describe({**ADD, "name": "renamed"}, gpu="gpu.yaml", grid={"sm.count": [3, 2, 1]})
        self.assertEqual(self.simulations(), 1)
        self.append("gpu.yaml", "noc.latency: 9\n")
        self.assertEqual(self.simulations(), 3)
        self.append("vector_add.ptx", "\n")
        self.assertEqual(self.simulations(), 3)
        min(self.finished())[0].with_name("result.json").write_text('{"status": "o')
        self.assertEqual(column(self.sweep(), "status"), ["ok"] * 3)

    def test_a_new_metric_comes_from_the_stored_report(self) -> None:
        self.describe()
        self.sweep()
        self.describe(metrics=["gld_transactions"])
        self.assertEqual(self.simulations(), 0)
        self.assertEqual(float(self.rows()[0]["gld_transactions"]), 2 * 2048 * 4 / 32)

    @needs_cuda
    def test_inputs_count_and_outputs_do_not(self) -> None:
        for name in ("named", "listed", "log"):
            self.append(name, "1")
        self.describe(script("copy", 'cat listed >>"$2"', "--in=named", "log") | {"inputs": ["listed"]})
        self.assertEqual([self.simulations(), self.simulations()], [1, 0])
        self.assertIn("log changed during a run", self.said)
        for name in ("named", "listed"):
            self.append(name, "2")
            self.assertEqual(self.simulations(), 1)

    @needs_cuda
    def test_a_run_whose_input_changed_under_it_is_not_kept(self) -> None:
        self.append("data", "1")
        self.describe(script("edit", "echo 2 >>data") | {"inputs": ["data"]})
        self.assertIn("data changed during the sweep", self.sweep(status=1)[0]["reason"])

    @needs_cuda
    def test_a_source_file_depends_on_its_headers(self) -> None:
        self.environment["XDG_CACHE_HOME"] = str(BUILD / "sc_tests/platform/sweep/cache")  # nvcc needs a plain path.
        self.append("main.cu", '#include "size.h"\n__global__ void k() {}\nint main() { k<<<N, 32>>>(); }\n')
        self.append("size.h", "#define N 2\n")
        self.describe({"command": ["main.cu"]}, grid={"sm.count": [1, 2]})
        self.assertEqual([self.simulations(), self.simulations()], [2, 0])
        self.append("size.h", "#error no size\n")
        self.assertIn("could not compile", self.warpline("sweep", "sweep.yaml", "--out", "out", status=2))

    @needs_cuda
    def test_a_stopped_sweep_keeps_what_finished_and_leaves_no_process(self) -> None:
        stall = "[ -e go ] || flock lock sh -c 'touch held; sleep 1000'"
        self.describe(ADD, script("stall", stall), grid={"sm.count": [1, 2]})
        for stop in (signal.SIGTERM, signal.SIGKILL):
            process = self.start("sweep", "sweep.yaml", "--out", "out", "-j1")
            wait_until((self.folder / "held").exists)
            process.send_signal(stop)
            self.assertEqual(process.wait(), -stop)
            self.assertEqual(column(self.rows(), "status"), ["ok", "ok", "pending", "pending"])
            with (self.folder / "lock").open() as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)  # The script's processes hold it while they live.
            (self.folder / "held").unlink()
        (self.folder / "go").touch()
        self.assertEqual(self.simulations(), 2)

    def test_a_later_format_is_left_alone(self) -> None:
        self.describe()
        (self.folder / "out").mkdir()
        self.append("out/sweep.json", '{"format": 2}')
        self.assertIn("format 2", self.warpline("sweep", "sweep.yaml", "--out", "out", status=2))

    def test_the_manuals_study_is_sound(self) -> None:
        said = self.warpline("sweep", str(SOURCE / "examples/sweep/study.yaml"), "--dry-run")
        self.assertIn("2 workloads at 36 points", said)


if __name__ == "__main__":
    unittest.main()
