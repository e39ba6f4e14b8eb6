"""Reads CUDA's device 0 through the driver's libraries. Nothing here changes a setting."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import (
    CDLL,
    Structure,
    byref,
    c_int,
    c_longlong,
    c_uint,
    c_ulonglong,
    c_void_p,
    create_string_buffer,
)
from dataclasses import dataclass

SM_CLOCK, MEMORY_CLOCK = 1, 2
GPU_TEMPERATURE = 0
INSTANT_POWER_FIELD = 186
ATTRIBUTES = {  # Values of CUdevice_attribute.
    "compute_capability_major": 75,
    "compute_capability_minor": 76,
    "sms": 16,
    "threads_per_sm": 39,
    "blocks_per_sm": 106,
    "registers_per_sm": 82,
    "shared_bytes_per_sm": 81,
    "shared_bytes_per_block": 97,
    "reserved_shared_bytes_per_block": 111,
    "l2_bytes": 38,
    "memory_bus_bits": 37,
    "ecc": 32,
    "copy_engines": 40,
}


class CardError(Exception):
    pass


class FieldValue(Structure):
    _fields_ = (
        ("field", c_uint),
        ("scope", c_uint),
        ("timestamp", c_longlong),
        ("latency", c_longlong),
        ("type", c_int),
        ("status", c_int),
        ("value", c_uint),
        ("rest_of_union", c_uint),
    )


@dataclass(frozen=True)
class Sample:
    time_s: float  # On the monotonic clock, as in replay.cu.
    energy_j: float
    instant_w: float
    temperature_c: int
    sm_mhz: int
    memory_mhz: int
    throttle_reasons: int


def call(library: CDLL, function: str, *arguments: object) -> None:
    if status := getattr(library, function)(*arguments):
        raise CardError(f"{function} gave error {status}")


class Card:
    def __init__(self) -> None:
        try:
            self.cuda, self.nvml = CDLL("libcuda.so.1"), CDLL("libnvidia-ml.so.1")
        except OSError as error:
            raise CardError(error) from error
        self.device, self.handle, bus = c_int(), c_void_p(), create_string_buffer(32)
        call(self.cuda, "cuInit", 0)
        call(self.cuda, "cuDeviceGet", byref(self.device), 0)
        call(self.cuda, "cuDeviceGetPCIBusId", bus, len(bus), self.device)
        call(self.nvml, "nvmlInit_v2")
        call(self.nvml, "nvmlDeviceGetHandleByPciBusId_v2", bus, byref(self.handle))

    def attribute(self, name: str) -> int:
        value = c_int()
        call(self.cuda, "cuDeviceGetAttribute", byref(value), ATTRIBUTES[name], self.device)
        return value.value

    def read(self, name: str, *arguments: int) -> int:
        value = c_ulonglong()  # A narrower result fills its low half.
        call(self.nvml, f"nvmlDeviceGet{name}", self.handle, *arguments, byref(value))
        return value.value

    def architecture(self) -> str:
        return f"sm_{self.attribute('compute_capability_major')}{self.attribute('compute_capability_minor')}"

    def describe(self) -> dict[str, object]:
        name, driver = create_string_buffer(96), create_string_buffer(96)
        call(self.nvml, "nvmlDeviceGetName", self.handle, name, len(name))
        call(self.nvml, "nvmlSystemGetDriverVersion", driver, len(driver))
        return {
            "name": name.value.decode(),
            "driver": driver.value.decode(),
            **{key: self.attribute(key) for key in ATTRIBUTES},
            "top_sm_mhz": self.read("MaxClockInfo", SM_CLOCK),
            "top_memory_mhz": self.read("MaxClockInfo", MEMORY_CLOCK),
            "power_limit_w": self.read("EnforcedPowerLimit") // 1000,
            "pcie_generation": self.read("MaxPcieLinkGeneration"),
            "pcie_lanes": self.read("MaxPcieLinkWidth"),
        }

    def next_sample(self) -> Sample:
        """Waits for the energy counter to tick, so that the energy belongs to the sample's time."""
        before = energy_mj = self.read("TotalEnergyConsumption")
        give_up = time.monotonic() + 1
        while energy_mj == before and time.monotonic() < give_up:
            time.sleep(0.002)
            energy_mj = self.read("TotalEnergyConsumption")
        now, power = time.monotonic(), FieldValue(INSTANT_POWER_FIELD)
        call(self.nvml, "nvmlDeviceGetFieldValues", self.handle, 1, byref(power))
        return Sample(
            now,
            energy_mj / 1000,
            power.value / 1000 if power.status == 0 else float("nan"),
            self.read("Temperature", GPU_TEMPERATURE),
            self.read("ClockInfo", SM_CLOCK),
            self.read("ClockInfo", MEMORY_CLOCK),
            self.read("CurrentClocksThrottleReasons"),
        )

    @contextmanager
    def open_context(self) -> Iterator[None]:
        call(self.cuda, "cuDevicePrimaryCtxRetain", byref(c_void_p()), self.device)
        try:
            yield
        finally:
            call(self.cuda, "cuDevicePrimaryCtxRelease_v2", self.device)
