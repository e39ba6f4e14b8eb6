#include "warpline/core/address_space.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "warpline/core/types.h"

namespace warpline {
namespace {

constexpr std::uint64_t kPageBytes = 4096;

/// The host backs only the pages that are touched.
std::byte* reserve_sparse(std::uint64_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot reserve device memory");
  madvise(memory, bytes, MADV_HUGEPAGE);
  return static_cast<std::byte*>(memory);
}

}  // namespace

AddressSpace::AddressSpace(std::uint64_t capacity)
    : capacity_(capacity), store_(reserve_sparse(capacity)), next_outside_physical_(capacity) {}

AddressSpace::~AddressSpace() { munmap(store_, capacity_); }

bool AddressSpace::map_own(std::uint64_t address, std::uint64_t size, std::uint64_t physical) {
  const bool backed = physical <= capacity_ && size <= capacity_ - physical;
  // Alignment is checked on addresses and relied on in physical ones.
  return backed && (address - physical) % kMaxLineBytes == 0 && insert({address, size, physical, store_ + physical});
}

bool AddressSpace::map_outside(std::uint64_t address, std::uint64_t size, std::byte* data) {
  const std::uint64_t physical = next_outside_physical_ + address % kPageBytes;
  if (!insert({address, size, physical, data})) return false;
  next_outside_physical_ = round_up(physical + size, kPageBytes);
  return true;
}

bool AddressSpace::insert(const isa::Region& region) {
  const std::uint64_t end = region.address + region.size;
  if (end <= region.address) return false;
  const auto after = regions_.lower_bound(end);
  if (after != regions_.begin()) {
    const isa::Region& before = std::prev(after)->second;
    if (before.address + before.size > region.address) return false;
  }
  regions_.emplace_hint(after, region.address, region);
  return true;
}

bool AddressSpace::unmap(std::uint64_t address) {
  ++epoch_;
  return regions_.erase(address) != 0;
}

void AddressSpace::unmap_all() {
  ++epoch_;
  regions_.clear();
  next_outside_physical_ = capacity_;
}

std::optional<isa::Region> AddressSpace::nearest(std::uint64_t address) const {
  if (regions_.empty()) return std::nullopt;
  const auto after = regions_.upper_bound(address);
  if (after == regions_.begin()) return after->second;
  const isa::Region& before = std::prev(after)->second;
  if (after == regions_.end() || before.distance_to(address) <= after->second.distance_to(address)) return before;
  return after->second;
}

void AddressSpace::read_physical(std::uint64_t physical, std::span<unsigned char> into) const {
  if (physical < capacity_ && into.size() <= capacity_ - physical) {
    std::memcpy(into.data(), store_ + physical, into.size());
  } else {
    std::ranges::fill(into, 0);
  }
}

}  // namespace warpline
