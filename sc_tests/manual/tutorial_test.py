"""The tutorial's commands lead to the conclusions that it draws."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from product import BUILD, ROOT

PAGE = (ROOT / "docs/tutorial.md").read_text()


class Tutorial(unittest.TestCase):
    def test_it_finds_the_scattered_load_and_the_fix_helps(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "build").symlink_to(BUILD)
        (folder / "examples").symlink_to(ROOT / "examples")
        environment = os.environ | {"XDG_CACHE_HOME": str(folder)}
        slow, metrics, fast, comparison = (
            subprocess.check_output(line, shell=True, cwd=folder, env=environment, text=True, stderr=subprocess.STDOUT)
            for line in re.findall(r"(?m)^    (build/bin/warpline .*)", PAGE)
        )

        loads = re.findall(r"```cuda\n(.*)\n```", PAGE)
        for file, load, output in zip(("slow.cu", "fast.cu"), loads, (slow, fast), strict=True):
            line = (ROOT / "examples/tutorial" / file).read_text().splitlines().index(load) + 1
            self.assertIn("PASS\n", output)
            self.assertRegex(output, rf"hottest line.*\nrow_sums +{file}:{line} ")
        self.assertRegex(slow, r"L1/shared data [6-9]\d% +lg_throttle")
        self.assertRegex(fast, r"main stall\nrow_sums .* W .* [1-5]?\d% +long_scoreboard")

        # Each of 32 lanes uses 4 bytes of a sector of 32 that is its own.
        self.assertRegex(metrics, r"\ngld_efficiency +12.50%\ngld_transactions_per_request +32\n")
        self.assertRegex(comparison, r"\nl1_hit_rate +87.50% +0.00% ")
        self.assertRegex(comparison, r"\ngld_efficiency +12.50% +100.00% ")
        self.assertRegex(comparison, r"\ntime of kernels .* -[67]\d\.\d%")


if __name__ == "__main__":
    unittest.main()
