"""A comparison of one of Warpline's figures with a real GPU's."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Run:
    """One `warpline run`. Rows that have equal runs share it."""

    gpu: str
    job: str  # A command line of one of the kernels that scripts/measure-silicon knows.
    settings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Row:
    run: Run
    metric: str
    hardware: float
    limit: float | None = None  # On the error. Without one, the row is only shown.

    @property
    def in_points(self) -> bool:
        """Percentages are compared by their difference, and other figures by their ratio."""
        return self.metric.endswith("hit_rate") or ".pct" in self.metric

    def error(self, model: float) -> float:
        difference = model - self.hardware
        if self.in_points or difference == 0:
            return difference
        return 100 * difference / self.hardware if self.hardware else math.inf

    def misses(self, model: float | None) -> bool:
        return model is None or (self.limit is not None and abs(self.error(model)) > self.limit)
