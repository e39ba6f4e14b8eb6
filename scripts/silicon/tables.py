"""CSV files that grow as results come, so that a run that is cut short, or repeated in part, loses nothing."""

import csv
from pathlib import Path

Row = dict[str, str]


def read(path: Path) -> list[Row]:
    if not path.exists():
        return []
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def write(path: Path, rows: list[Row]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list({column: None for row in rows for column in row}), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def update(path: Path, key: str, rows: list[Row]) -> None:
    """Adds the rows, in place of any that have the same value in the column `key`."""
    if fresh := {row[key] for row in rows}:
        write(path, [row for row in read(path) if row[key] not in fresh] + rows)
