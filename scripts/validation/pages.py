"""Markdown pages of a results file: one for each suite, and an index."""

import re
from collections.abc import Iterable, Iterator, Sequence

from .outcomes import Outcome, Summary, summarise
from .rows import measured
from .suites import SUITES

NOTICE = "<!-- scripts/accuracy-pages writes this file. -->"
# The suites whose mean errors stand beside the published ones, and what they say there.
HEADLINES = {
    "times": ("time error", "V100, Quadro GV100, RTX 3090"),
    "h100_times": ("cycle error", "H100"),
    "gv100_power": ("power error", "Quadro GV100"),
}
SUMMARY_HEADER = ["Part", "Rows", "Mean error", "Limit", "Worst error", "Limit", "Worst row"]


def escaped(text: str) -> str:
    """An underscore inside a word means nothing in Markdown."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(text.split()))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Leaves out the columns that are empty throughout."""
    body = list(rows)
    kept = [i for i in range(len(header)) if any(row[i] not in ("", "-") for row in body)]
    lines = [[header[i] for i in kept], ["---"] * len(kept), *([row[i] for i in kept] for row in body)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def by_suite(outcomes: Iterable[Outcome]) -> dict[str, list[Outcome]]:
    """Of a row that was also run with --full, takes the usual run. Raises ValueError for an unknown suite."""
    chosen: dict[tuple[str, ...], Outcome] = {}
    for each in outcomes:
        if each.suite not in SUITES:
            raise ValueError(f"there is no suite '{each.suite}'")
        if each.size != "full" or each.key not in chosen:
            chosen[each.key] = each
    suites = {name: [each for each in chosen.values() if each.suite == name] for name in SUITES}
    return {name: members for name, members in suites.items() if members}


def summary_cells(summary: Summary) -> list[str]:
    def limit(value: float | None, error: float) -> str:
        return "" if value is None else f"{value:g}%" + (", **missed**" if error > value else "")

    return [
        *[escaped(summary.part), str(summary.rows)],
        *[f"{summary.mean:.1f}%", limit(summary.mean_limit, summary.mean)],
        *[f"{summary.worst:.1f}%", limit(summary.worst_limit, summary.worst), escaped(summary.worst_row)],
    ]


def row_cells(outcome: Outcome) -> list[str]:
    remarks = [*outcome.remarks(), *["quick run"] * (outcome.size == "quick")]
    figure = outcome.figure
    place = f"{figure.series}, {figure.x_name} {figure.x:.10g}" if figure.series and figure.x_name else figure.point
    return [*map(escaped, (figure.group, place, figure.quantity)), *outcome.cells(), ", ".join(remarks)]


def shorter_runs(shown: list[Outcome], everything: list[Outcome]) -> Iterator[str]:
    full = {each.key: each.model for each in everything if each.size == "full"}
    rows = [
        [*map(escaped, (each.figure.gpu, each.figure.label)), each.number(each.model), each.number(whole)]
        + [f"{100 * (each.model / whole - 1):+.2f}%"]
        for each in shown
        if each.size != "full" and each.model is not None and (whole := full.get(each.key))
    ]
    if rows:
        yield "## Shorter runs against full ones"
        yield "Both are Warpline's figures. `--full` runs the size that was measured."
        yield table(["GPU", "Row", "Shorter run", "Full run", "Difference"], rows)


def suite_page(name: str, shown: list[Outcome], everything: list[Outcome], pictures: Iterable[str]) -> str:
    command = f"scripts/validate --suite {name}" + (" --originals DIR" if name == "originals" else "")
    parts = [NOTICE, f"# {SUITES[name].title}", f"    {command}"]
    parts += filter(None, [SUITES[name].note])
    if summaries := list(summarise(SUITES[name], shown)):
        parts.append(table(SUMMARY_HEADER, map(summary_cells, summaries)))
    parts += [f"![Warpline against the hardware]({picture})" for picture in pictures]
    for gpu in dict.fromkeys(each.figure.gpu for each in shown):
        rows = [row_cells(each) for each in shown if each.figure.gpu == gpu]
        header = ["Of", "At", "Quantity", "Warpline", "Hardware", "Error", "Limit", "Remark"]
        parts += [f"## {escaped(gpu)}", table(header, rows)]
    return "\n\n".join([*parts, *shorter_runs(shown, everything)]) + "\n"


def headlines(suites: dict[str, list[Outcome]]) -> Iterator[list[str]]:
    for name, (quantity, devices) in HEADLINES.items():
        for summary in summarise(SUITES[name], suites[name]) if name in suites else ():
            source = f"[`{name}`]({name}.md), {escaped(summary.part)}: {summary.rows} rows"
            yield ["**Warpline**", "PTX", quantity, devices, f"**{summary.mean:.1f}%**", source]
    for line in measured("published_accuracy"):
        if line["unit"].startswith("pct"):
            cells = line["model"], line["input"], line["quantity"], line["device"], f"{line['value']}%"
            yield list(map(escaped, (*cells, line["where_read"])))


def index_page(suites: dict[str, list[Outcome]]) -> str:
    rows = []
    for name, shown in suites.items():
        summaries = [summary_cells(each)[:-1] for each in summarise(SUITES[name], shown)]
        missed = sum(each.misses for each in shown)
        title = f"[{SUITES[name].title}]({name}.md)" + f": **{missed} of {len(shown)} rows missed**" * bool(missed)
        for i, cells in enumerate(summaries or [["all", str(len(shown)), "", "", "", ""]]):
            rows.append([title * (i == 0), *cells])
    parts = [
        NOTICE,
        "# Warpline against real GPUs, row by row",
        "Errors are absolute, and each suite's page has its rows. [Accuracy](../accuracy.md) gives the method.",
        (
            "The means leave out rows that are not scored, and percentages, which are compared in points. "
            "A row is missed if it is beyond a limit of its own, or has no value."
        ),
        table(["Suite", *SUMMARY_HEADER[:-1]], rows),
        "## Beside other models",
        "Each model reports on its own workloads, so these mean errors do not rank them.",
        table(["Model", "Input", "Quantity", "GPU", "Mean error", "Source"], headlines(suites)),
    ]
    return "\n\n".join(parts) + "\n"
