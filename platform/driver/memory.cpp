#include "warpline/driver/memory.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "warpline/core/free_ranges.h"
#include "warpline/core/types.h"
#include "warpline/driver/captures.h"
#include "warpline/driver/channel.h"
#include "warpline/driver/queues.h"

namespace warpline::driver {
namespace {

// Linux puts nothing of a process between its low heap and 64 TiB.
constexpr Address kFirstDeviceAddress = Address{1} << 41;
constexpr std::uint64_t kDeviceAddressBytes = std::uint64_t{1} << 45;
constexpr std::uint64_t kGuardBytes = 2 * kMiB;  // Twice the widest read slack, so an overrun names its own allocation.
constexpr std::uint64_t kPhysicalGranule = 512;
constexpr std::uint64_t kPageBytes = 4096;
constexpr Address kUnusedAddress = Address{1} << 47;  // Above all of a process and of a workload.
constexpr std::uint64_t kMostSkippedBytes = std::uint64_t{1} << 40;
constexpr std::size_t kMostLoneMappings = 16384;  // Linux allows 65,530, but merges those that it places itself.

std::uint64_t address_span(std::uint64_t bytes) { return round_up(bytes, kGuardBytes) + kGuardBytes; }

bool is_programs(MemoryKind kind) { return kind != MemoryKind::module_data && kind != MemoryKind::managed_module_data; }

/// Null if the host refuses. It need not heed `wanted`.
std::shared_ptr<void> host_pages(Address wanted, std::uint64_t bytes, int flags) {
  void* pages = mmap(pointer_to(wanted), bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  return {pages, [bytes](void* first) { munmap(first, bytes); }};
}

void check_host_gave(const Allocation& allocation) {
  if (allocation.pages) return;
  throw Error(Status::out_of_memory, fmt::format("the host cannot give {} bytes", allocation.bytes));
}

/// Whether the process has all of the range, so that a kernel's access cannot crash it.
bool host_has_pages(Address address, std::uint64_t bytes, bool writable) {
  const Address end = address + bytes;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; address < end && std::getline(maps, line);) {
    char* rest = nullptr;
    const Address first = std::strtoull(line.c_str(), &rest, 16);
    const Address last = std::strtoull(rest + 1, &rest, 16);
    if (first <= address && address < last && std::string_view(rest).starts_with(writable ? " rw" : " r"))
      address = last;
  }
  return address >= end;
}

}  // namespace

Memory::Memory(Channel& channel, Queues& queues, Captures& captures, std::uint64_t mappable_bytes)
    : channel_(channel),
      queues_(queues),
      captures_(captures),
      addresses_(std::make_unique<FreeRanges>(kFirstDeviceAddress, kDeviceAddressBytes)),
      physical_(std::make_unique<FreeRanges>(0, mappable_bytes)) {}

Memory::~Memory() = default;

Address Memory::allocate(std::uint64_t bytes, MemoryKind kind, unsigned flags) {
  if (is_programs(kind)) captures_.check_unrepeatable_call();
  if (bytes == 0) return 0;
  Allocation allocation{0, bytes, kind, flags};
  if (allocation.on_device()) {
    const Block block = take_block(bytes);
    allocation.address = take_addresses(bytes);
    allocations_.emplace(allocation.address, allocation);
    map(allocation.address, block);
  } else {
    take_host_pages(allocation);
    map_host(allocation);
  }
  return allocation.address;
}

const Allocation& Memory::allocate_at(const Placement& placement, std::uint64_t bytes, std::uint64_t memory_bytes) {
  const auto [address, physical, on_host] = placement;
  const auto next = allocations_.lower_bound(address);
  check(find(address) == nullptr && (next == allocations_.end() || next->first - address >= bytes),
        "the buffer overlaps another");
  if (is_on_device(address)) next_address_ = std::max(next_address_, address_span(address + bytes));
  Allocation allocation{address, bytes, MemoryKind::module_data};
  const std::uint64_t lead = address % kMaxLineBytes;  // A physical address has the same.
  const std::uint64_t span = round_up(lead + bytes, kPhysicalGranule);
  auto block =
      on_host ? std::nullopt : physical_->take(span, physical.value_or(0) / kPhysicalGranule * kPhysicalGranule);
  if (!block && !on_host) block = physical_->take(span);
  if (block) {
    allocation.block = {*block, span};
    channel_.ask(wl_map_packet(address, bytes, *block + lead, 0));
    return allocations_[address] = allocation;
  }

  allocation.pages = host_pages(0, lead + bytes, MAP_NORESERVE);
  check_host_gave(allocation);
  const Address backing = address_of(allocation.pages.get()) + lead;
  // The GPU gives each mapping of host memory the next physical pages, so one that comes and goes skips some.
  const std::uint64_t next_physical = memory_bytes + placed_on_host_;
  if (on_host && physical >= next_physical + kPageBytes && *physical < kMostSkippedBytes) {
    const std::uint64_t skipped = (*physical - next_physical) / kPageBytes * kPageBytes;
    channel_.ask(wl_map_packet(kUnusedAddress, skipped, backing, WL_FLAG_SOURCE_ON_BUS));
    unmap(kUnusedAddress);
    placed_on_host_ += skipped;
  }
  channel_.ask(wl_map_packet(address, bytes, backing, WL_FLAG_SOURCE_ON_BUS));
  placed_on_host_ += round_up(address % kPageBytes + bytes, kPageBytes);
  return allocations_[address] = allocation;
}

void Memory::register_host(Address address, std::uint64_t bytes, unsigned flags, bool read_only) {
  captures_.check_unrepeatable_call();
  check(address + bytes > address && !is_on_device(address) && host_has_pages(address, bytes, !read_only),
        "the range is not host memory");
  const auto next = allocations_.lower_bound(address);
  const Allocation* other = find(address);
  if (other == nullptr && next != allocations_.end() && next->first < address + bytes) other = &next->second;
  if (other != nullptr) {
    throw Error(other->kind == MemoryKind::registered ? Status::already_pinned : Status::invalid_value,
                "part of the range is pinned already");
  }
  map_host({address, bytes, MemoryKind::registered, flags});
}

void Memory::free(Address address, MemoryKind kind) {
  if (is_programs(kind)) captures_.check_unrepeatable_call();
  check(address != 0 || kind != MemoryKind::registered, "null was never registered");
  if (address == 0) return;
  if (Lender* lender = freeable(address, kind).lender) return lender->take_back(address);
  queues_.drain_all();
  const Allocation& allocation = freeable(address, kind);  // Another thread may have been quicker.
  unmap(address);
  give_back(allocation.block);
  forget(address);
}

const Allocation* Memory::find(Address address) const {
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return nullptr;
  const Allocation& before = std::prev(after)->second;
  return address - before.address < before.bytes ? &before : nullptr;
}

bool Memory::is_on_device(Address address) { return address - kFirstDeviceAddress < kDeviceAddressBytes; }

std::uint64_t Memory::free_bytes() {
  for (Lender* lender : lenders_) lender->give_back_blocks(false);
  return physical_->bytes();
}

bool Memory::is_shared_with_host() const {
  return std::ranges::any_of(allocations_, [](const auto& entry) { return !entry.second.on_device(); });
}

std::span<Advice> Memory::advice(Address address, std::uint64_t bytes) {
  const Allocation* found = find(address);
  check(found != nullptr && found->is_managed() && bytes != 0 && found->holds(address, bytes),
        "the range is not managed memory");
  std::vector<Advice>& pages = allocations_.at(found->address).advice;
  pages.resize(divide_up(found->bytes, kPageBytes));
  const std::uint64_t offset = address - found->address;
  return std::span(pages).first(divide_up(offset + bytes, kPageBytes)).subspan(offset / kPageBytes);
}

Block Memory::take_block(std::uint64_t bytes) {
  const std::uint64_t span = round_up(std::min(bytes, kDeviceAddressBytes), kPhysicalGranule);
  auto physical = physical_->take(span);
  if (!physical && std::ranges::any_of(lenders_, &Lender::has_spare_blocks)) {
    queues_.drain_all();
    for (Lender* lender : lenders_) lender->give_back_blocks(true);
    physical = physical_->take(span);
  }
  if (physical) return {*physical, span};
  throw Error(Status::out_of_memory, fmt::format("the GPU has no room for {} bytes; {} are free", bytes, free_bytes()));
}

void Memory::give_back(Block block) { physical_->give_back(block.physical, block.bytes); }

Address Memory::reserve(std::uint64_t bytes, Lender& lender) {
  const Address address = take_addresses(bytes);
  allocations_[address] = {.address = address, .bytes = bytes, .lender = &lender};
  return address;
}

void Memory::map(Address address, Block block) {
  Allocation& allocation = allocations_.at(address);
  allocation.block = block;
  channel_.ask(wl_map_packet(address, allocation.bytes, block.physical, 0));
}

void Memory::unmap(Address address) { channel_.ask(wl_unmap_packet(address)); }

void Memory::forget(Address address) {
  const auto entry = allocations_.extract(address);
  if (is_on_device(address)) addresses_->give_back(address, address_span(entry.mapped().bytes));
}

Address Memory::take_bare_addresses(std::uint64_t bytes, std::uint64_t alignment) {
  const Address roomy = take_addresses(bytes + alignment);
  give_back_bare_addresses(roomy, bytes + alignment);
  return *addresses_->take(address_span(bytes), round_up(roomy, alignment));
}

void Memory::give_back_bare_addresses(Address address, std::uint64_t bytes) {
  addresses_->give_back(address, address_span(bytes));
}

void Memory::detach(Address address) {
  unmap(address);
  allocations_.erase(address);
}

// An address comes back only after all others have had their turn, so that a use after free faults.
Address Memory::take_addresses(std::uint64_t bytes) {
  const std::uint64_t span = address_span(std::min(bytes, kDeviceAddressBytes));
  auto address = addresses_->take(span, next_address_);
  if (!address) address = addresses_->take(span);
  check(address.has_value(), "the GPU has run out of addresses", Status::out_of_memory);
  next_address_ = *address + span;
  return *address;
}

void Memory::take_host_pages(Allocation& allocation) {
  const std::uint64_t bytes = allocation.bytes;
  const Address wanted = allocation.is_managed() && allocations_.size() < kMostLoneMappings ? take_addresses(bytes) : 0;
  allocation.pages = host_pages(wanted, bytes, 0);
  allocation.address = address_of(allocation.pages.get());
  if (wanted != 0 && allocation.address != wanted) addresses_->give_back(wanted, address_span(bytes));
  check_host_gave(allocation);
  if (wanted != 0) madvise(allocation.pages.get(), bytes, MADV_HUGEPAGE);  // As for the GPU's own memory.
}

void Memory::map_host(const Allocation& allocation) {
  channel_.ask(wl_map_packet(allocation.address, allocation.bytes, allocation.address, WL_FLAG_SOURCE_ON_BUS));
  allocations_.emplace(allocation.address, allocation);
  channel_.expect_polling();
}

const Allocation& Memory::freeable(Address address, MemoryKind kind) const {
  const Allocation* found = find(address);
  const bool is_of_kind =
      found != nullptr && (found->kind == kind || (found->kind == MemoryKind::managed && kind == MemoryKind::device));
  if (is_of_kind && found->address == address) return *found;
  throw Error(kind == MemoryKind::registered && found == nullptr ? Status::not_pinned : Status::invalid_value,
              fmt::format("no allocation of this kind starts at {:#x}", address));
}

}  // namespace warpline::driver
