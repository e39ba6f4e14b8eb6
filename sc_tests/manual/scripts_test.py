"""The manual's measurements take too long for a test, so each of its commands goes only as far as choosing its work."""

import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from product import PAGES, ROOT

H100 = ROOT / "sc_tests/validation/silicon/h100"


def arguments_given_to(script: str) -> list[list[str]]:
    pattern = re.compile(rf"^    scripts/{script}( .*)?$", re.MULTILINE)
    lines = dict.fromkeys(found for page in PAGES for found in pattern.findall(page.read_text()))
    return [shlex.split(line, comments=True) for line in lines]


class Scripts(unittest.TestCase):
    def check_each(self, script: str, command: list[str], stand_ins: dict[str, str], least: int) -> None:
        """`command` must succeed with the arguments, and print the work that they choose."""
        commands = arguments_given_to(script)
        self.assertGreaterEqual(len(commands), least)
        for words in commands:
            with self.subTest(shlex.join([script, *words])):
                given = [stand_ins.get(word, word) for word in words]
                ending = subprocess.run(
                    [sys.executable, "-B", *command, *given], check=False, cwd=ROOT, text=True, capture_output=True
                )
                self.assertEqual(ending.returncode, 0, ending.stderr)
                self.assertTrue(ending.stdout.strip())

    def test_validate_finds_rows(self) -> None:
        originals = self.enterContext(tempfile.TemporaryDirectory())
        Path(originals, "mergeSort").touch()
        stand_ins = {"my-card": str(H100), "my-card.yaml": "h100", "DIR": originals}
        self.check_each("validate", ["scripts/validate", "--list"], stand_ins, least=30)

    def test_measure_silicon_finds_jobs(self) -> None:
        self.check_each("measure-silicon", ["scripts/measure-silicon", "--list"], {}, least=2)

    def test_bench_takes_the_options(self) -> None:
        parse = "import sys; sys.path.insert(0, 'sc_tests/bench'); import bench; print(bench.parse_options())"
        self.check_each("bench", ["-c", parse], {}, least=10)


if __name__ == "__main__":
    unittest.main()
