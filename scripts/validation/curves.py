"""Suites of the microbenchmarks' curves, and of their knees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .curve_data import OTHER_PRODUCTS, SHIPPED, Curve, Line, Point, Published, own_lines, thinned
from .knees import Knee, halfway, hardware_halfway, knees_of
from .rows import Figure, Reading, Result, Role, Row, Scope, Suite

MEAN_LIMIT, KNEE_LIMIT = 10, 15
QUICK_THINNING, OTHER_PRODUCTS_THINNING = 3, 2

CHAIN_KEYS = "operation,warps,chains"
LATENCY = Curve("latency_vs_footprint", "load,spacing_bytes,footprint_kib", "cycles_per_load", "footprint_kib", 7)
BANDWIDTH = Curve("bandwidth_vs_footprint", "variant,footprint_kib", "gb_per_s", "footprint_kib", 6)
STREAM = Curve("stream_vs_occupancy", "kernel,block_threads,blocks_per_sm", "gb_per_s", "block_threads", 3)
STRIDES = Curve("l1_strides", "type,pattern,parameter", "cycles_per_warp_load", "parameter")
FP64 = Curve("fp64_pipeline", CHAIN_KEYS, "cycles_per_warp_op", "warps")
LAUNCHES = Curve("small_kernel_launches", "mode,block_threads,elements", "gb_per_s", "elements", 3)
PUBLISHED_LATENCY = Curve("published_latency", "variant,footprint_kib", "cycles_per_load", "footprint_kib", 9)
PUBLISHED_BANDWIDTH = Curve("published_bandwidth", "variant,footprint_kib", "gb_per_s", "footprint_kib", 4)
PUBLISHED_STREAM = Curve("published_stream", "kernel,blocks_per_sm,block_threads", "gb_per_s", "block_threads", 4)
PUBLISHED_FP64 = Curve("published_fp64", CHAIN_KEYS, "cycles_per_warp_op", "warps")
PUBLISHED_UPLOAD = Curve("published_upload", "size_kib", "gb_per_s", "size_kib")

# These were measured only by scripts/measure-silicon. They show single mechanisms, and have no limits.
DETAILS = {
    curve.name: curve
    for curve in (
        Curve("instructions", CHAIN_KEYS, "cycles_per_warp_op"),
        Curve("tensor_instructions", CHAIN_KEYS, "cycles_per_warp_op"),
        Curve("code_size", "warps,loop_bytes", "cycles_per_warp_op", "loop_bytes"),
        Curve("divergence", "warps,groups,steps", "cycles_per_warp_round", "groups"),
        Curve("shared_banks", "access,bytes,warps,stride", "cycles_per_warp_access"),
        Curve("shared_atomics", "operation,warps,targets", "cycles_per_warp_op"),
        Curve("global_atomics", "operation,spacing_bytes,targets", "thread_ops_per_ns"),
        Curve("constant_latency", "footprint_bytes", "cycles_per_load", "footprint_bytes"),
        Curve("constant_conflicts", "warps,distinct_words", "cycles_per_warp_load", "distinct_words"),
        Curve("other_latencies", "path", "cycles"),
        Curve("loads_in_flight", "loads,lane_bytes,warps", "cycles_per_round"),
        Curve("latency_vs_pages", LATENCY.keys, "cycles_per_load", "footprint_kib", 3),
        Curve("bandwidth_vs_sms", "access,footprint_kib,sms", "gb_per_s", "sms", 3),
        Curve("block_dispatch", "shared_bytes,block_threads,blocks", "us", "blocks", 2),
        Curve("call_costs", "call,timing", "us"),
        Curve("copies", "copy,bytes", "us", "bytes"),
    )
}


def point_row(scope: Scope, group: str, line: Line, point: Point, role: Role) -> Row:
    curve, product = line.curve, line.card.product
    figure = Figure(
        *(line.card.gpu, group, f"{product} {point.key}".strip(), curve.quantity, point.hardware, role),
        x=point.x if curve.x else None,
        x_name=curve.x,
        series=line.legend,
    )
    return Row(figure, line.reading(scope, point))


def knee_row(scope: Scope, group: str, line: Line, knee: Knee) -> Row:
    readings = [line.reading(scope, point) for point in knee.points]

    def value(results: Sequence[Result]) -> float:
        ys = [reading.value([result]) for reading, result in zip(readings, results)]
        return halfway([point.x for point in knee.points], ys)

    name, place = f"{line.name} {knee.name}".strip(), hardware_halfway(knee.points)
    figure = Figure(line.card.gpu, f"{group} knee", name, line.curve.x, place, limit=KNEE_LIMIT)
    return Row(figure, Reading(tuple(reading.runs[0] for reading in readings), value))


def sample(scope: Scope, line: Line, thinning: int = 1) -> Sequence[Point]:
    usual = line.points if scope.full else thinned(line.points, line.curve.every * thinning)
    return thinned(usual, QUICK_THINNING) if scope.quick else usual


@dataclass(frozen=True)
class Family:
    """One kind of curve, by our own method and by the published ones."""

    name: str
    title: str
    own: tuple[Curve, ...]
    published: tuple[Published, ...] = ()

    def lines(self, scope: Scope) -> Iterator[tuple[str, Line]]:
        """With the name of the table that each comes from."""
        for each in self.published if scope.measurements.shipped else ():
            yield from ((each.table, line) for line in each.lines(SHIPPED))
        for curve in dict.fromkeys([*self.own, *(each.curve for each in self.published)]):
            yield from ((curve.name, line) for line in own_lines(scope, curve))

    def rows(self, scope: Scope) -> Iterator[Row]:
        """The points that are added around a knee are only shown, since they would give it undue weight in the mean."""
        for group, line in self.lines(scope):
            scored = sample(scope, line)
            near_knees = [] if scope.quick else [point for knee in knees_of(line) for point in knee.points]
            for point in (point for point in line.points if point in scored or point in near_knees):
                yield point_row(scope, group, line, point, Role.TUNING if point in scored else Role.SHOWN)


FAMILIES = (
    Family("latency", "Latency against footprint", (LATENCY,), (Published("latency_vs_footprint", PUBLISHED_LATENCY),)),
    Family(
        "bandwidth",
        "Bandwidth against footprint",
        (),
        (
            Published("bandwidth_vs_footprint", PUBLISHED_BANDWIDTH, ("same_2023", "same_2025")),
            Published("bandwidth_vs_footprint", BANDWIDTH, ("spread",)),
        ),
    ),
    Family(
        "occupancy", "Bandwidth against occupancy", (STREAM,), (Published("stream_vs_occupancy", PUBLISHED_STREAM),)
    ),
    Family("strides", "L1 loads against their stride", (), (Published("l1_strides", STRIDES),)),
    Family("fp64", "The FP64 pipeline", (FP64,), (Published("v100_fp64_pipeline", PUBLISHED_FP64),)),
    Family("launches", "Small kernels, back to back", (), (Published("small_kernel_launches", LAUNCHES),)),
)
UPLOAD = Family("upload", "Copies from pinned memory", (), (Published("v100_host_to_device", PUBLISHED_UPLOAD),))
UPLOAD_NOTE = (
    "Sizes are in KiB. Small copies show that host's 33 µs for a call and a wait. "
    "An H100's host took 6, so the GPUs' files do not follow it."
)


def knees(scope: Scope) -> Iterator[Row]:
    for family in FAMILIES:
        for group, line in family.lines(scope):
            yield from (knee_row(scope, group, line, knee) for knee in knees_of(line))


def other_products(scope: Scope) -> Iterator[Row]:
    for each in (each for family in FAMILIES for each in family.published):
        for line in each.lines(OTHER_PRODUCTS):
            for point in sample(scope, line, OTHER_PRODUCTS_THINNING):
                yield point_row(scope, each.table, line, point, Role.SHOWN)


def detail_suite(curve: Curve) -> Suite:
    family = Family(curve.name, f"The curve `{curve.name}`", (curve,))
    note = f"A point is named by `{curve.keys}`."
    return Suite(family.title, family.rows, per_gpu=True, by_default=False, any_card=True, note=note)


SUITES = {
    **{each.name: Suite(each.title, each.rows, MEAN_LIMIT, per_gpu=True, any_card=True) for each in FAMILIES},
    "upload": Suite(UPLOAD.title, UPLOAD.rows, per_gpu=True, any_card=True, note=UPLOAD_NOTE),
    "knees": Suite("Where the curves are halfway between two plateaus", knees, per_gpu=True, any_card=True),
    "other_products": Suite("Curves of other Hopper products", other_products, by_default=False),
    **{name: detail_suite(curve) for name, curve in DETAILS.items()},
}
