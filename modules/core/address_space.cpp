#include "warpline/core/address_space.h"

#include <algorithm>
#include <cstring>

#include "warpline/core/types.h"
#include "warpline/isa/digest.h"

namespace warpline {
namespace {

constexpr std::uint64_t kPageBytes = 4096;

}  // namespace

AddressSpace::AddressSpace(std::uint64_t capacity)
    : capacity_(capacity), store_(capacity), next_outside_physical_(capacity) {}

bool AddressSpace::map_own(std::uint64_t address, std::uint64_t size, std::uint64_t physical) {
  const bool backed = physical <= capacity_ && size <= capacity_ - physical;
  // Alignment is checked on addresses and relied on in physical ones.
  return backed && (address - physical) % kMaxLineBytes == 0 &&
         insert({address, size, physical, store_.data() + physical});
}

bool AddressSpace::map_outside(std::uint64_t address, std::uint64_t size, std::byte* data) {
  const std::uint64_t physical = next_outside_physical_ + address % kPageBytes;
  if (!insert({address, size, physical, data})) return false;
  outside_.emplace(physical, &regions_.at(address));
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
  const auto region = regions_.find(address);
  if (region == regions_.end()) return false;
  before_change();
  ++epoch_;
  mirrors_ -= region->second.mirror != nullptr ? 1 : 0;
  forget_outside(region->second);
  regions_.erase(region);
  return true;
}

void AddressSpace::forget_outside(const isa::Region& region) {
  const auto [first, last] = outside_.equal_range(region.physical);
  const auto entry = std::find_if(first, last, [&](const auto& other) { return other.second == &region; });
  if (entry != last) outside_.erase(entry);
}

void AddressSpace::unmap_all() {
  before_change();
  ++epoch_;
  mirrors_ = 0;
  regions_.clear();
  outside_.clear();
  next_outside_physical_ = capacity_;
}

void AddressSpace::move(std::uint64_t address, std::byte* data, isa::Mirror* mirror) {
  before_change();
  ++epoch_;
  isa::Region& region = regions_.at(address);
  if (is_own(region)) outside_.emplace(region.physical, &region);
  region.data = data;
  mirrors_ += (mirror != nullptr ? 1 : 0) - (region.mirror != nullptr ? 1 : 0);
  region.mirror = mirror;
}

std::uint64_t AddressSpace::digest() const {
  isa::Digest digest;
  for (const auto& [address, region] : regions_) digest.add_bytes({region.data, region.size});
  return digest.value();
}

std::optional<isa::Region> AddressSpace::nearest(std::uint64_t address) const {
  if (regions_.empty()) return std::nullopt;
  const auto after = regions_.upper_bound(address);
  if (after == regions_.begin()) return after->second;
  const isa::Region& before = std::prev(after)->second;
  if (after == regions_.end() || before.distance_to(address) <= after->second.distance_to(address)) return before;
  return after->second;
}

const isa::Region* AddressSpace::outside_at(std::uint64_t physical, std::uint64_t bytes) const {
  const auto after = outside_.lower_bound(physical + bytes);
  if (after == outside_.begin()) return nullptr;
  const isa::Region* region = std::prev(after)->second;
  return region->physical + region->size > physical ? region : nullptr;
}

void AddressSpace::read_physical(std::uint64_t physical, std::span<unsigned char> into) const {
  const isa::Region* region = outside_at(physical, into.size());
  if (region == nullptr && physical < capacity_ && into.size() <= capacity_ - physical) {
    std::memcpy(into.data(), store_.data() + physical, into.size());
    return;
  }
  std::ranges::fill(into, 0);
  if (region == nullptr) return;
  const std::uint64_t first = std::max(physical, region->physical);
  const std::uint64_t end = std::min(physical + into.size(), region->physical + region->size);
  std::memcpy(&into[first - physical], region->data + (first - region->physical), end - first);
}

}  // namespace warpline
