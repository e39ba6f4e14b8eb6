"""The curves that were measured on each card, and the runs that give Warpline's points for them."""

import csv
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from silicon import tables
from silicon.jobs import CURVE_SOURCES

from .rows import Reading, Result, Run, Scope, measured

FULL_EFFORT = 8  # How many times as long the runs of --full are.
DRIFT_EFFORT = 3  # And those in which warps must drift apart, if they take the whole GPU.


@dataclass(frozen=True)
class Curve:
    """What a program of sc_tests/validation/curves prints."""

    name: str
    keys: str  # The columns that tell its rows apart, in their order.
    quantity: str
    x: str = ""  # The key that runs along a line.
    every: int = 1  # One in so many of a line's points is run.

    def key(self, row: tables.Row) -> str:
        return ",".join(row[column] for column in self.keys.split(","))

    def value(self, row: tables.Row) -> float:
        if self.quantity == "gb_per_s" and "us" in row:  # Small launches, whose published figures are rates.
            return 16 * float(row["elements"]) / float(row["us"]) / 1e3
        return float(row[self.quantity])

    def run(self, gpu: str, settings: tuple[str, ...], scope: Scope, keys: Sequence[str], effort: int = 1) -> Run:
        source = source_of(self.name)
        job = f"{source.stem} {self.name} --effort {max(effort, FULL_EFFORT) if scope.full else effort}"
        return Run(gpu, job, settings, program=source, points=tuple(f"{key}," for key in keys))

    def printed(self, result: Result, key: str) -> float:
        for row in csv.DictReader(result.output.splitlines()):
            if self.key(row) == key:
                return self.value(row)
        raise LookupError(f"{self.name} has no point {key} on this GPU")


@cache
def source_of(curve: str) -> Path:
    return next(source for source in CURVE_SOURCES if f'{{"{curve}",' in source.read_text())


@dataclass(frozen=True)
class Card:
    gpu: str
    l1_kib: int
    l2_kib: int
    divided_l2: bool = False
    settings: tuple[str, ...] = ()  # They turn a shipped GPU into another product,
    product: str = ""  # which is this one.
    sms_and_channels: tuple[int, int] = (1, 1)  # Given if a part of the GPU can stand for all of it.

    @property
    def parts(self) -> int:
        return math.gcd(*self.sms_and_channels)

    @property
    def one_part(self) -> tuple[str, ...]:
        """The settings of a smaller GPU, whose SMs each have as much of the L2's bandwidth."""
        sms, channels = (count // self.parts for count in self.sms_and_channels)
        return (f"sm.count={sms}", f"dram.channels={channels}") if self.parts > 1 else ()


def hopper(product: str, sms: int, core_mhz: int, gb_per_s: int) -> Card:
    """The memory clock is the one that gives the datasheet's bandwidth on the 5120 bits of `h100`."""
    settings = (f"sm.count={sms}", f"clocks.core_mhz={core_mhz}", f"clocks.memory_mhz={gb_per_s * 4000 // 5120}")
    return Card("h100", 256, 51200, True, settings, product)


SHIPPED = {
    "V100-PCIe": Card("v100", 128, 6144, sms_and_channels=(80, 32)),
    "A100": Card("a100", 192, 40960, True),
    "A100-80GB": Card("a100", 192, 40960, True),
    "A40": Card("a40", 128, 6144, sms_and_channels=(84, 24)),
}
OTHER_PRODUCTS = {
    "H100-PCIe": hopper("H100-PCIe", 114, 1755, 2000),
    "GH200": hopper("GH200", 132, 1980, 4000),
    "H200": hopper("H200", 132, 1980, 4000),  # These files may be the GH200's.
}


@dataclass(frozen=True)
class Point:
    key: str
    x: float
    hardware: float


@dataclass(frozen=True)
class Line:
    card: Card
    curve: Curve
    name: str  # The keys other than x.
    points: tuple[Point, ...]  # By x.

    @property
    def legend(self) -> str:
        """Its product and name, with the column of each number."""
        columns = [column for column in self.curve.keys.split(",") if column != self.curve.x]
        words = [f"{column} {cell}" if cell.isdigit() else cell for column, cell in zip(columns, self.name.split())]
        return ", ".join(filter(None, (self.card.product, *words)))

    def needs_drift(self, point: Point) -> bool:
        """If one buffer nearly fits the L1, some warps keep their lines there and run ahead. That takes many laps."""
        return self.name.startswith("same") and 7 / 8 <= point.x / self.card.l1_kib < 2

    def reading(self, scope: Scope, point: Point) -> Reading:
        card, effort, part, scale = self.card, 1, tuple[str, ...](), 1
        if self.needs_drift(point):
            effort = DRIFT_EFFORT * card.parts
            if not scope.full:
                part, scale = card.one_part, card.parts
        run = self.curve.run(card.gpu, card.settings + part, scope, [point.key], effort)
        return Reading((run,), lambda results: scale * self.curve.printed(results[0], point.key))


def thinned(points: Sequence[Point], every: int) -> Sequence[Point]:
    """The middle one of each `every` points, so that their mean error stands for that of all."""
    return points[min(every, len(points)) // 2 :: every]


def lines_of(card: Card, curve: Curve, rows: list[tables.Row]) -> Iterator[Line]:
    points: dict[str, list[Point]] = {}
    for row in rows:
        name = " ".join(row[column] for column in curve.keys.split(",") if curve.x and column != curve.x)
        points.setdefault(name, []).append(Point(curve.key(row), float(row.get(curve.x, 0)), curve.value(row)))
    for name, members in points.items():
        yield Line(card, curve, name, tuple(sorted(members, key=lambda point: point.x)))


@dataclass(frozen=True)
class Published:
    """The rows of a published table that one of our curves measures again."""

    table: str
    curve: Curve
    variants: tuple[str, ...] = ()

    def lines(self, cards: dict[str, Card]) -> Iterator[Line]:
        rows = [row for row in measured(self.table) if not self.variants or row["variant"] in self.variants]
        for device, card in cards.items():
            yield from lines_of(card, self.curve, [row for row in rows if row.get("device", "V100-PCIe") == device])


def own_card(scope: Scope) -> Card:
    facts = {row["property"]: row["value"] for row in scope.measurements.table("card", "property", "value")}
    try:
        # The chips for data centres, 8.0, 9.0 and so on, have divided their L2 since the A100.
        divided = int(facts["compute_capability_major"]) >= 8 and facts["compute_capability_minor"] == "0"
        l1_kib = int(facts["shared_bytes_per_sm"]) // 1024 + 28
        return Card(scope.measurements.gpu, l1_kib, int(facts["l2_bytes"]) // 1024, divided)
    except KeyError as error:
        raise ValueError(f"card.csv has no {error}; the step `build` writes it") from None


def own_lines(scope: Scope, curve: Curve) -> list[Line]:
    """Those of a folder that scripts/measure-silicon wrote. Raises ValueError if it is damaged."""
    rows = scope.measurements.table(f"curves/{curve.name}", *curve.keys.split(","))
    card = own_card(scope)
    try:
        lines = list(lines_of(card, curve, rows))
    except (KeyError, ValueError, ZeroDivisionError) as error:
        raise ValueError(f"curves/{curve.name}.csv has a row that lacks a number: {error}") from None
    for point in (point for line in lines for point in line.points):
        if not math.isfinite(point.hardware + point.x) or (point.x <= 0 and curve.x not in ("", "parameter")):
            raise ValueError(f"the row {point.key} of curves/{curve.name}.csv cannot have been measured")
    return lines
