"""Reads a CSV file as spreadsheets, nvidia-smi and people write it."""

import ast
import csv
import io
import math
import operator
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from . import InputError

NUMBER = re.compile(r"([-+]?[\d.,]*\d[.,]?(?:[eE][-+]?\d+)?)°?([^\W\d]*)")
GROUPING = re.compile(r"[\s'’]")
SUMMARY_LABELS = ("total", "totals", "grand_total")
OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def plain_name(heading: str) -> str:
    """`Power (W)` and `power.w` are both power_w."""
    return re.sub(r"\W+", "_", heading.lower().replace("µ", "u")).strip("_")


def read_with_mark(text: str, mark: str) -> float | None:
    """The number, if it can be one where `mark` is the decimal mark and the other separates thousands."""
    other = "," if mark == "." else "."
    if not re.fullmatch(rf"[-+]?(\d*|[1-9]\d{{0,2}}(\{other}\d{{3}})+)(\{mark}\d*)?([eE][-+]?\d+)?", text):
        return None
    return float(text.replace(other, "").replace(mark, "."))


def decimal_mark(cells: Collection[str], delimiter: str) -> str | None:
    """None if nothing shows which it is."""
    numbers = [match[1] for cell in cells if (match := NUMBER.fullmatch(GROUPING.sub("", cell)))]
    misfits = {mark: sum(read_with_mark(number, mark) is None for number in numbers) for mark in ".,"}
    if misfits["."] != misfits[","]:
        return min(misfits, key=lambda mark: misfits[mark])
    return "." if delimiter == "," else None


@dataclass(frozen=True)
class Line:
    place: str  # FILE:LINE.
    cells: dict[str, str]
    mark: str | None

    def number(self, column: str) -> float:
        """A cell may end in the unit that its column's name ends in."""
        text = self.cells[column]
        match = NUMBER.fullmatch(GROUPING.sub("", text))
        values: set[float | None] = set()
        if match and match[2].lower() in ("", {"watts": "w", "power": "w"}.get(column, column.split("_")[-1])):
            values = {read_with_mark(match[1], mark) for mark in self.mark or ".,"} - {None}
        if len(values) > 1:
            raise InputError(f"{self.place}: {column} is '{text}', which can be read two ways. Give --decimal")
        value = values.pop() if values else None
        if value is None or not math.isfinite(value):
            raise InputError(f"{self.place}: {column} is '{text}', but must be a number")
        return value

    def evaluate(self, formula: ast.expr) -> float:
        match formula:
            case ast.Name(id=name):
                return self.number(plain_name(name))
            case ast.Constant(value=int(value) | float(value)):
                return value
            case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
                try:
                    return OPERATORS[type(op)](self.evaluate(left), self.evaluate(right))
                except ZeroDivisionError:
                    raise InputError(f"{self.place}: {ast.unparse(formula)} divides by zero") from None
        raise InputError(f"'{ast.unparse(formula)}' may hold only columns, numbers, brackets and + - * /")


def records(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    return [(number, row) for number, row in rows if any(row) and not row[0].startswith("#")]


def lines_under(
    path: Path, names: list[str], rows: list[tuple[int, list[str]]], delimiter: str, mark: str | None
) -> list[Line]:
    if repeated := sorted({name for name in names if name and names.count(name) > 1}):
        raise InputError(f"{path} has more than one column {repeated[0]}")
    mark = mark or decimal_mark([cell for _, row in rows for cell in row], delimiter)
    lines = []
    for number, row in rows:
        if any(row[len(names) :]):
            raise InputError(f"{path}:{number}: there are {len(row)} cells, but {len(names)} headings")
        # Files that were joined repeat their headings.
        if list(map(plain_name, row)) != names and plain_name(row[0]) not in SUMMARY_LABELS:
            lines.append(Line(f"{path}:{number}", dict(zip(names, row + [""] * len(names))), mark))
    return lines


def read_sheet(path: Path, landmarks: Collection[str], mark: str | None = None) -> list[Line]:
    """The lines under the first that has one of the `landmarks` among several headings."""
    text = str(from_bytes(path.read_bytes()).best() or "").lstrip("\ufeff")
    for delimiter in ",;\t|":
        try:
            rows = records(text, delimiter)
        except csv.Error as error:
            raise InputError(f"{path} is not CSV: {error}") from None
        for index, (_, row) in enumerate(rows):
            names = list(map(plain_name, row))
            if sum(map(bool, names)) > 1 and not set(names).isdisjoint(landmarks):
                return lines_under(path, names, rows[index + 1 :], delimiter, mark)
    raise InputError(f"{path} has no column {' or '.join(landmarks)}. Name the watts with --column power_w=HEADING")
