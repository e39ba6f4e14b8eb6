"""A scratch copy of the stored files, and the command as a user runs it there."""

import json
import os
import resource
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from product import WARPLINE

STORED = Path(__file__).resolve().with_name("stored")
RUN = ("run", "--gpu", "tiny", "--views", "none", "--out", "out")
MEMORY_CAP = 2 << 30  # Half of it is for the GPU's memory.
CPU_CAP_S = 10


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP_S, CPU_CAP_S))
    if b"libasan" not in WARPLINE.read_bytes():  # Its shadow takes terabytes of addresses.
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


def text_of(sample: str) -> str:
    return (STORED / sample).read_text()


class WithSamples(unittest.TestCase):
    def setUp(self) -> None:
        folder = self.enterContext(tempfile.TemporaryDirectory(prefix="déjà vu "))
        shutil.copytree(STORED, folder, dirs_exist_ok=True)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder)

    def warpline(self, *words: str, status: int = 0) -> str:
        """Gives stdout, or stderr if the command is to fail."""
        ending = subprocess.run([WARPLINE, *words], check=False, capture_output=True, preexec_fn=cap)
        self.assertEqual(ending.returncode, status, ending.stderr[-1000:])
        return (ending.stderr if status else ending.stdout).decode(errors="replace")

    def refusal(self, *words: str) -> str:
        return self.warpline(*words, status=2)

    def report(self, folder: str = "out") -> Any:
        return json.loads(Path(folder, "report.json").read_text())
