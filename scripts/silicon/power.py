"""Turns samples of the card's sensors into steady-state figures."""

import operator
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import reduce
from statistics import fmean
from threading import Event

from .card import Card, Sample
from .tables import Row

SETTLING_S = 0.3
PAUSE_S = 0.05


@contextmanager
def sampling(card: Card) -> Iterator[list[Sample]]:
    samples: list[Sample] = []
    done = Event()

    def record() -> None:
        while not done.is_set():
            samples.append(card.next_sample())
            time.sleep(PAUSE_S)

    with ThreadPoolExecutor(1) as pool:
        recorder = pool.submit(record)
        try:
            yield samples
        finally:
            done.set()
        recorder.result()


def steady_state(samples: list[Sample], start_s: float, end_s: float) -> Row | None:
    """The figures of a load that ran from `start_s` to `end_s`, or None if too few samples fall in it."""
    steady = [sample for sample in samples if start_s + SETTLING_S <= sample.time_s <= end_s]
    if len(steady) < 2:
        return None
    first, last = steady[0], steady[-1]
    return {
        "power_w": f"{(last.energy_j - first.energy_j) / (last.time_s - first.time_s):.1f}",
        "instant_w": f"{fmean(sample.instant_w for sample in steady):.1f}",
        "temperature_c": f"{fmean(sample.temperature_c for sample in steady):.1f}",
        "sm_mhz": f"{fmean(sample.sm_mhz for sample in steady):.0f}",
        "memory_mhz": f"{fmean(sample.memory_mhz for sample in steady):.0f}",
        "throttle_reasons": hex(reduce(operator.or_, (sample.throttle_reasons for sample in steady))),
        "samples": str(len(steady)),
    }


def trace(samples: list[Sample], start_s: float) -> list[Row]:
    return [
        {
            "time_s": f"{sample.time_s - start_s:.3f}",
            "energy_j": f"{sample.energy_j - samples[0].energy_j:.2f}",
            "instant_w": f"{sample.instant_w:.1f}",
            "temperature_c": str(sample.temperature_c),
            "sm_mhz": str(sample.sm_mhz),
        }
        for sample in samples
    ]
