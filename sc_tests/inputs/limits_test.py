"""Past each limit of docs/limits.md comes a refusal, within a cap on memory and time."""

import unittest
from pathlib import Path

from samples import RUN, WithSamples, text_of

WORKLOAD = text_of("workload.yaml")
SWEEP = "workloads: [{command: workload.yaml}]\n"


def repeated(pattern: str, count: int) -> str:
    """`#` counts from 0, and `@` from 1."""
    return "".join(pattern.replace("#", str(i)).replace("@", str(i + 1)) for i in range(count))


ALIAS_BOMB = "  a0: &a0 {x: 1}\n" + repeated("  a@: &a@ {" + "".join(f"k{i}: *a#, " for i in range(50)) + "}\n", 9)


class Limits(WithSamples):
    def check(self, command: tuple[str, ...], file: str, cases: list[tuple[str, str]]) -> None:
        for text, cause in cases:
            with self.subTest(cause):
                Path(file).write_text(text)
                self.assertIn(cause, self.refusal(*command))

    def test_gpu_files(self) -> None:
        for i in range(40):
            Path(f"{i}.yaml").write_text(f"extends: {i + 1}.yaml")
        cases = [
            (ALIAS_BOMB, "aliases make the file larger than the limit of 1 MiB"),
            ("a: " + "[" * 100_000, "nested too deeply"),
            ("a: &a {b: *a, c: *a}", "nested too deeply"),
            ("#" * (2 << 20), "larger than the limit of 1 MiB"),
            ("extends: /dev/zero", "larger than the limit of 1 MiB"),
            ("extends: 0.yaml", "over 32 files extend one another"),
            ("? " + "k" * 100_000 + "\n: 1", "over 1000 characters"),
            (repeated("k#: 1\n", 90_000), "unknown key k0"),
        ]
        self.check(("config", "gpu.yaml"), "gpu.yaml", cases)

    def test_gpgpusim_configs(self) -> None:
        for i in range(12):
            Path(f"{i}.config").write_text(10 * f"-config {i + 1}.config\n")
        Path("12.config").touch()
        cases = [("-config 0.config", "over 64 files"), (repeated("-option# 1\n", 50_000), "over 2000 options")]
        self.check(("config", "gpgpusim.config"), "gpgpusim.config", cases)

    def test_workloads(self) -> None:
        launches = "launches:\n  - &one {arguments: [" + 10_000 * "a, " + "]}\n" + 10_000 * "  - *one\n"
        with open("huge.ptx", "wb") as sparse:
            sparse.truncate(2 << 30)
        cases = [
            (WORKLOAD.replace("launches:\n", launches), "aliases make the file larger than the limit of 64 MiB"),
            (WORKLOAD.replace("constants:\n", "constants:\n" + repeated("  k#: 1\n", 5000)), "over 1000 constants"),
            (WORKLOAD.replace("i / 4", 50_000 * "i+" + "1"), "over 65536 characters"),
            (WORKLOAD.replace("i / 4", 10_000 * "("), "nested too deeply"),
            (WORKLOAD.replace("vector_add.ptx", "huge.ptx"), "larger than the limit of 1024 MiB"),
            (WORKLOAD.replace("n: 64", "n: 1e15"), "but the GPU has only"),
            (WORKLOAD.replace("threads: n", "grid: [4e9, 4e9, 4e9]"), "allowed is (1, 1, 1) to"),
        ]
        self.check((*RUN, "workload.yaml"), "workload.yaml", cases)

    def test_sweeps(self) -> None:
        grid = SWEEP + "grid:\n  sm.count: {min: 1, max: 1000000}\n"
        cases = [
            (SWEEP + "set:\n" + ALIAS_BOMB, "aliases make the file larger"),
            (grid + "  l2.ways: [1, 2, 4]", "a sweep can have 2000000"),
            (grid + repeated("  k#: 1\n", 300), "its points times its keys"),
            (SWEEP + "set:\n" + repeated("  k#: 1\n", 5000), "over 1000 keys"),
            (SWEEP + "points:\n" + repeated("  - k#: 1\n", 5000), "over 1000 keys"),
        ]
        self.check(("sweep", "sweep.yaml", "--dry-run"), "sweep.yaml", cases)

    def test_metric_definitions(self) -> None:
        for i in range(300):
            Path(f"{i}.xml").write_text(f'#include "{i + 1}.xml"')
        many = "<s0>" + repeated("<metric name=M# expr=1 />", 10_000) + "</s0>"
        doubling = f'for="c0{repeated("|c@", 60)}; 1{repeated("|{c#}{c#}", 60)}"'
        cases = [
            ('#include "0.xml"', "over 256 files"),
            ('#include "/dev/zero"', "larger than the limit of 16 MiB"),
            ("<global " + repeated("a#=1 ", 100_000), "over 64 attributes"),
            (many + repeated("<s@ base=s# />", 10_000), "larger than the limit of 64 MiB"),
            (f"<global><metric name=M expr={{c60}} {doubling} /></global>", "larger than the limit of 64 MiB"),
        ]
        self.check(("metrics", "--metrics-file", "metrics.xml"), "metrics.xml", cases)

    def test_reports(self) -> None:
        cases = [
            ('{"format": ' + 300_000 * "[" + 300_000 * "]" + "}", "nested too deeply"),
            ('{"format": 1, "gpu": ' + 300_000 * '{"a": ', "nested too deeply"),
        ]
        self.check(("report", "run"), "run/report.json", cases)

    def test_aliases_within_the_limit_work(self) -> None:
        launches = WORKLOAD.replace("  - kernel:", "  - &one\n    kernel:").replace(
            "\nexpect:", 999 * "  - *one\n" + "expect:"
        )
        Path("workload.yaml").write_text(launches)
        self.warpline(*RUN, "--mode", "functional", "workload.yaml")
        self.assertEqual(len(self.report()["kernels"]), 1000)


if __name__ == "__main__":
    unittest.main()
