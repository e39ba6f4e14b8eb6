#!/usr/bin/env python3
"""Writes the launches of a workload program as a workload file, with inputs of the same kind.

usage: workload_files.py PTX OUTPUT NAME SIZE...
"""

import itertools
import json
import math
import random
import re
import sys
from array import array
from collections.abc import Callable, Iterable
from pathlib import Path

Argument = str | int


class WorkloadFile:
    def __init__(self, ptx: Path, path: Path) -> None:
        self.ptx = ptx
        self.path = path
        self.buffers: dict[str, dict[str, object]] = {}
        self.launches: list[dict[str, object]] = []

    def buffer(self, name: str, kind: str, count: int, values: str = "0") -> None:
        self.buffers[name] = {"type": kind, "count": count, "values": values}

    def stored_buffer(self, name: str, kind: str, values: Iterable[int]) -> None:
        data = array({"s32": "i", "u8": "B"}[kind], values)
        file = self.path.with_suffix(f".{name}")
        file.write_bytes(data.tobytes())
        self.buffers[name] = {"type": kind, "count": len(data), "file": file.name}

    def random_rows(self, rows: int, longest: int) -> int:
        """Adds a sparse matrix as `starts` and `columns`, and gives its number of entries."""
        starts = [0, *itertools.accumulate(random.choices(range(1, longest + 1), k=rows))]
        self.stored_buffer("starts", "s32", starts)
        self.stored_buffer("columns", "s32", random.choices(range(rows), k=starts[-1]))
        return starts[-1]

    def launch(self, kernel: str, threads: list[int], block: list[int], *arguments: Argument, **keys: object) -> None:
        entry = re.findall(rf"\.entry (_Z{len(kernel)}{kernel}\w*)", self.ptx.read_text())[0]
        typed = [argument if isinstance(argument, str) else {"s32": argument} for argument in arguments]
        self.launches.append({"kernel": entry, "threads": threads, "block": block, "arguments": typed, **keys})

    def save(self) -> None:
        content = {"format": 1, "ptx": str(self.ptx), "buffers": self.buffers, "launches": self.launches}
        self.path.write_text(json.dumps(content, indent=1))  # JSON is YAML.


def vector_add(file: WorkloadFile, n: int) -> None:
    for name in "abc":
        file.buffer(name, "f32", n, "i")
    file.launch("vector_add", [n], [256], "a", "b", "c", n)


def transpose(file: WorkloadFile, n: int) -> None:
    file.buffer("in", "f32", n * n, "i")
    for kernel in ("transpose_naive", "transpose_tiled"):
        file.buffer(kernel, "f32", n * n)
        file.launch(kernel, [n, n // 4], [32, 8], "in", kernel, n)


def sgemm(file: WorkloadFile, n: int, k: int) -> None:
    for name, count in (("a", n * k), ("b", n * k), ("c", n * n)):
        file.buffer(name, "f32", count, f"i / {count}")
    file.launch("sgemm", [n, n], [16, 16], "a", "b", "c", n, k)


def reduction(file: WorkloadFile, n: int) -> None:
    file.buffer("in", "u32", n, "i")
    file.buffer("total", "u32", 1)
    file.launch("reduce", [n // 4], [256], "in", "total", n)


def stencil(file: WorkloadFile, n: int, steps: int) -> None:
    for name in "ab":
        file.buffer(name, "f32", n * n, "i")
    for step in range(steps):
        file.launch("stencil", [n, n], [32, 8], "ab"[step % 2], "ba"[step % 2], n)


def histogram(file: WorkloadFile, n: int) -> None:
    file.stored_buffer("in", "u8", random.randbytes(n).translate(bytes(i * i // 256 for i in range(256))))
    file.buffer("bins", "u32", 256)
    file.launch("histogram", [n // 16], [256], "in", "bins", n)


def bfs(file: WorkloadFile, n: int) -> None:
    file.random_rows(n, 5)
    file.stored_buffer("depth", "s32", [0] + [-1] * (n - 1))
    file.buffer("grew", "s32", 1)
    for level in range(round(math.log2(n)) + 3):  # A file cannot loop until nothing changes.
        file.launch("bfs_level", [n], [256], "starts", "columns", "depth", "grew", level, n)


def nbody(file: WorkloadFile, n: int, sources: int) -> None:
    file.buffer("bodies", "f32", 4 * n, f"i / {4 * n}")
    file.buffer("acceleration", "f32", 3 * n)
    file.launch("nbody", [n], [128], "bodies", "acceleration", n, sources)


def spmv(file: WorkloadFile, n: int) -> None:
    file.buffer("values", "f32", file.random_rows(n, 15), "i")
    for name in "xy":
        file.buffer(name, "f32", n, "i")
    file.launch("spmv", [n], [128], "starts", "columns", "values", "x", "y", n)


def streams(file: WorkloadFile, n: int) -> None:
    for s in range(1, 5):
        file.buffer(f"data{s}", "u32", n, "i")
        file.buffer(f"sum{s}", "u32", n)
        file.launch("scramble", [20 * 512], [512], f"data{s}", n, 4 * s, stream=s, name=f"scramble{s}")
    for s, other in zip(range(1, 5), (2, 3, 4, 1)):
        arguments = (f"data{s}", f"data{other}", f"sum{s}", n)
        file.launch("combine", [20 * 512], [512], *arguments, stream=s, after=f"scramble{other}")


WRITERS: list[Callable[..., None]] = [
    vector_add, transpose, sgemm, reduction, stencil, histogram, bfs, nbody, spmv, streams
]


def main(ptx: str, output: str, name: str, *sizes: str) -> None:
    random.seed(1)
    file = WorkloadFile(Path(ptx).resolve(), Path(output))
    next(writer for writer in WRITERS if writer.__name__ == name)(file, *map(int, sizes))
    file.save()


if __name__ == "__main__":
    main(*sys.argv[1:])
