#include "warpline/driver/memory.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include "warpline/core/local_memory.h"
#include "warpline/driver/channel.h"
#include "warpline/driver/free_ranges.h"
#include "warpline/driver/streams.h"

namespace warpline::driver {
namespace {

// Linux puts nothing of a process between its low heap and 64 TiB.
constexpr Address kFirstDeviceAddress = Address{1} << 41;
constexpr std::uint64_t kDeviceAddressBytes = std::uint64_t{1} << 45;
constexpr std::uint64_t kGuardBytes = 2 * kMiB;  // Twice the widest read slack, so an overrun names its own allocation.
constexpr std::uint64_t kPhysicalGranule = 512;

std::uint64_t address_span(std::uint64_t bytes) { return round_up(bytes, kGuardBytes) + kGuardBytes; }
std::uint64_t physical_span(std::uint64_t bytes) { return round_up(bytes, kPhysicalGranule); }

Allocation reserve_on_host(std::uint64_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw Error(Status::out_of_memory, fmt::format("the host cannot give {} bytes", bytes));
  return {address_of(pages), bytes, MemoryKind::pinned, 0, {pages, [bytes](void* first) { munmap(first, bytes); }}};
}

}  // namespace

Memory::Memory(Channel& channel, Streams& streams, std::uint64_t device_bytes)
    : channel_(channel),
      streams_(streams),
      addresses_(std::make_unique<FreeRanges>(kFirstDeviceAddress, kDeviceAddressBytes)),
      physical_(std::make_unique<FreeRanges>(0, device_bytes - local_memory_bytes(device_bytes))) {}

Memory::~Memory() = default;

Address Memory::allocate(std::uint64_t bytes, MemoryKind kind) {
  if (bytes == 0) return 0;
  const Allocation allocation = kind == MemoryKind::pinned ? reserve_on_host(bytes) : reserve_on_device(bytes, kind);
  map(allocation);
  return allocation.address;
}

void Memory::register_host(Address address, std::uint64_t bytes) {
  if (address == 0 || address + bytes <= address || is_on_device(address)) {
    throw Error(Status::invalid_value, "the range is not host memory");
  }
  const auto next = allocations_.lower_bound(address);
  if (find(address) != nullptr || (next != allocations_.end() && next->first < address + bytes)) {
    throw Error(Status::already_pinned, "part of the range is pinned already");
  }
  map({address, bytes, MemoryKind::registered});
}

void Memory::free(Address address, MemoryKind kind) {
  if (address == 0) return;
  streams_.synchronize_all();
  const auto found = allocations_.find(address);
  if (found == allocations_.end() || found->second.kind != kind) {
    throw Error(kind == MemoryKind::registered ? Status::not_pinned : Status::invalid_value,
                fmt::format("no allocation of this kind starts at {:#x}", address));
  }
  channel_.ask({.opcode = WL_OP_UNMAP, .flags = 0, .map = {.address = address, .bytes = 0, .backing = 0}});
  if (is_on_device(address)) {
    addresses_->give_back(address, address_span(found->second.bytes));
    physical_->give_back(found->second.physical, physical_span(found->second.bytes));
  }
  allocations_.erase(found);
}

const Allocation* Memory::find(Address address) const {
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return nullptr;
  const Allocation& before = std::prev(after)->second;
  return address - before.address < before.bytes ? &before : nullptr;
}

bool Memory::is_on_device(Address address) { return address - kFirstDeviceAddress < kDeviceAddressBytes; }

std::uint64_t Memory::free_bytes() const { return physical_->bytes(); }

Allocation Memory::reserve_on_device(std::uint64_t bytes, MemoryKind kind) {
  const auto physical = bytes < kDeviceAddressBytes ? physical_->take(physical_span(bytes)) : std::nullopt;
  if (!physical) {
    throw Error(Status::out_of_memory,
                fmt::format("the GPU has no room for {} bytes; {} are free", bytes, free_bytes()));
  }
  // An address comes back only after all others have had their turn, so that a use after free faults.
  auto address = addresses_->take(address_span(bytes), next_address_);
  if (!address) address = addresses_->take(address_span(bytes));
  if (!address) {
    physical_->give_back(*physical, physical_span(bytes));
    throw Error(Status::out_of_memory, "the GPU has run out of addresses");
  }
  next_address_ = *address + address_span(bytes);
  return {*address, bytes, kind, *physical};
}

void Memory::map(const Allocation& allocation) {
  const bool on_device = is_on_device(allocation.address);
  channel_.ask({.opcode = WL_OP_MAP,
                .flags = on_device ? 0U : unsigned{WL_FLAG_SOURCE_ON_BUS},
                .map = {allocation.address, allocation.bytes, on_device ? allocation.physical : allocation.address}});
  allocations_.emplace(allocation.address, allocation);
}

}  // namespace warpline::driver
