"""Runs the `warpline` commands of the README and the manual, in order, with small files for the reader's own."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from product import BUILD, PAGES, ROOT

STORED = ROOT / "sc_tests/inputs/stored"
COMMAND = re.compile(
    r"^(?: {4})?(?:\$ )?((?:build/bin/)?warpline [a-z]+\b.*)\n(?: {4}(warpline: error: .*))?", re.MULTILINE
)
STAND_INS = {
    "build": BUILD,
    "examples": ROOT / "examples",
    "traces": STORED,
    "SM7_QV100": STORED,
    "mine.xml": STORED / "metrics.xml",
    "mine.yaml": STORED / "energy.yaml",
    "my_table.yaml": STORED / "energy.yaml",
    "my_gpu.yaml": STORED / "gpu.yaml",
    "main.hip": ROOT / "examples/hip/saxpy.hip",
    "main.cu": ROOT / "sc_tests/workloads/vector_add.cu",
    "common.h": ROOT / "sc_tests/workloads/common.h",
    **dict.fromkeys(["sgemm", "pipeline", "transpose", "program"], BUILD / "programs/sgemm"),
    **dict.fromkeys(["app", "saxpy"], BUILD / "programs/hip_vector_add_O2"),
}
LEFT_OUT = {
    r"PROGRAM": "it shows a form",
    r"\.so\b|policy/study": "the tests of plug-ins and platforms build such libraries",
    r"warpline build": "the tests of `warpline build` have projects for it",
    r"--slurm": "the tests of sweeps have a cluster",
    r"examples/instruction": "it needs the patch of its tutorial",
    r"sc_tests/validation|sgemm 4096": "it takes long",
    r"40-sgemm|\./train|/opt/rocm": "it needs one particular file of the reader's",
}


def commands() -> list[tuple[str, str]]:
    """Each with the error that the page shows after it, if any."""
    return list(dict.fromkeys(found for page in PAGES for found in COMMAND.findall(page.read_text())))


class Commands(unittest.TestCase):
    def test_nothing_is_left_out_needlessly(self) -> None:
        for pattern in LEFT_OUT:
            self.assertTrue(any(re.search(pattern, command) for command, _ in commands()), pattern)

    def test_each_works(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, target in STAND_INS.items():
            (folder / name).symlink_to(target)
        for name in "sweep.yaml", "workload.yaml", "vector_add.ptx":
            shutil.copy(STORED / name, folder)
        for name in "before", "after", "DIR":
            shutil.copytree(STORED / "run", folder / name)
        (folder / "input.txt").write_text("pmc: Wavefronts\n")
        environment = os.environ | {"PATH": f"{BUILD}/bin:{os.environ['PATH']}", "XDG_CACHE_HOME": str(folder)}

        chosen = [each for each in commands() if not re.search("|".join(LEFT_OUT), each[0])]
        self.assertGreater(len(chosen), 40)
        for command, error in chosen:
            with self.subTest(command):
                line = command.replace("study.yaml", "study.yaml --dry-run")  # It takes long.
                ending = subprocess.run(
                    line, shell=True, check=False, cwd=folder, env=environment, text=True, capture_output=True
                )
                self.assertEqual(ending.returncode, 2 if error else 0, ending.stderr)
                self.assertIn(error, ending.stderr)


if __name__ == "__main__":
    unittest.main()
