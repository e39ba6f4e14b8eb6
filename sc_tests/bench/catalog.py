"""The workloads, and the arguments of each size. The small ones are the programs' defaults."""

from collections.abc import Callable

Sizes = dict[str, str]

MAIN_WORKLOADS: dict[str, Sizes] = {
    "vector_add": {"small": "524288", "tenfold": "5242880", "large": "16777216", "hundredfold": "52428800"},
    "transpose": {"small": "448", "tenfold": "1408", "large": "2560", "hundredfold": "4480"},
    "sgemm": {"small": "256 64", "tenfold": "576 128", "large": "768 256", "hundredfold": "1280 256"},
    "reduction": {"small": "819200", "tenfold": "8192000", "large": "26214400", "hundredfold": "81920000"},
    "stencil": {"small": "256 4", "tenfold": "800 4", "large": "1536 4", "hundredfold": "2560 4"},
    "histogram": {"small": "1638400", "tenfold": "16384000", "large": "52428800", "hundredfold": "163840000"},
    "bfs": {"small": "20480", "tenfold": "204800", "large": "655360", "hundredfold": "2048000"},
    "nbody": {"small": "20480 64", "tenfold": "204800 64", "large": "40960 1024", "hundredfold": "2048000 64"},
    "spmv": {"small": "30720", "tenfold": "307200", "large": "983040", "hundredfold": "3072000"},
    "streams": {"small": "40960", "tenfold": "409600", "large": "1310720", "hundredfold": "4096000"},
}
EXTRA_WORKLOADS: dict[str, Sizes] = {
    "bitonic_sort": {"small": "16384", "large": "262144"},
    "radix_sort": {"small": "10007", "large": "320009"},
    "chained_scan": {"small": "500000", "large": "16000000"},
    "fft": {"small": "160", "large": "5120"},
    "alignment": {"small": "448", "large": "2560"},
    "heat3d": {"small": "29 3", "large": "99 3"},
    "math_library": {"small": "8000", "large": "256000"},
    "queens": {"small": "10", "large": "12"},
    "hash_table": {"small": "40000", "large": "1280000"},
    "kmeans": {"small": "15000", "large": "480000"},
}
FEATURE_WORKLOADS: dict[str, Sizes] = {
    "tensor": {"small": "256 256", "large": "1024 512"},
    "half": {"small": "256 128", "large": "1024 256"},
    "virtual_calls": {"small": "4096", "large": "131072"},
    "texture": {"small": "128 8", "large": "704 8"},
    "scattered_load": {"small": "8192 16", "large": "65536 64"},
    "scattered_atomic": {"small": "8192 16", "large": "65536 64"},
    "scattered_texture": {"small": "8192 16", "large": "65536 64"},
    "launches": {"small": "2000", "tenfold": "20000", "large": "64000"},
}
# Nothing is profiled or tuned on these, so that they show the speed that a new program gets.
HELDOUT_WORKLOADS: dict[str, Sizes] = {
    "neighbour_forces": {"small": "8192", "large": "245760"},
    "photon_walk": {"small": "6144", "large": "184320"},
    "group_by": {"small": "393216", "large": "11796480"},
    "floyd_warshall": {"small": "80 1", "large": "80 30"},
    "adam": {"small": "524288", "large": "15728640"},
    "plucked_string": {"small": "2000", "large": "60000"},
    "median_filter": {"small": "480 270", "large": "2560 1440"},
    "softmax": {"small": "12 160", "large": "360 160"},
    "crc32": {"small": "6144", "large": "184320"},
    "merge_path": {"small": "98304", "large": "2949120"},
}
GROUPS = {"main": MAIN_WORKLOADS, "extra": EXTRA_WORKLOADS, "features": FEATURE_WORKLOADS, "heldout": HELDOUT_WORKLOADS}
WORKLOADS = {name: sizes for group in GROUPS.values() for name, sizes in group.items()}

# The bytes of a program's arrays on the host and on the device, from its arguments.
OWN_BYTES: dict[str, Callable[[list[int]], int]] = {
    "vector_add": lambda n: 28 * n[0],
    "transpose": lambda n: 28 * n[0] * n[0],
    "sgemm": lambda n: 16 * n[0] * n[1] + 12 * n[0] * n[0],
    "reduction": lambda n: 8 * n[0],
    "stencil": lambda n: 20 * n[0] * n[0],
    "histogram": lambda n: 2 * n[0],
    "bfs": lambda n: 48 * n[0],
    "nbody": lambda n: 68 * n[0],
    "spmv": lambda n: 156 * n[0],
    "streams": lambda n: 96 * n[0],
    "launches": lambda _: 0,
}


def arguments_of(name: str, size: str) -> list[str]:
    return WORKLOADS[name][size].split()
