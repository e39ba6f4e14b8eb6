#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "warpline/core/sparse_bytes.h"
#include "warpline/core/types.h"
#include "warpline/isa/environment.h"

namespace warpline {

/// The GPU's data. Caches and DRAM hold only tags and time; every byte lives here, or outside and is mapped here.
class AddressSpace {
 public:
  /// Called before a region goes away or moves.
  std::function<void()> before_change = [] {};

  explicit AddressSpace(std::uint64_t capacity);

  [[nodiscard]] std::uint64_t capacity() const { return capacity_; }
  /// Gives the regions that the state holds. Those from outside come back with no data, until they are moved.
  std::vector<isa::Region> keep_state(const State& state);
  /// A snapshot takes the data from the store, and restores it through another space of the same capacity.
  [[nodiscard]] std::span<std::byte> store() const { return {store_.data(), capacity_}; }
  void trade_stores(AddressSpace& other) { store_.swap(other.store_); }

  /// Each of these is false, and changes nothing, if the range is empty, overlaps another or has no memory behind it.
  [[nodiscard]] bool map_own(std::uint64_t address, std::uint64_t size, std::uint64_t physical);
  [[nodiscard]] bool map_outside(std::uint64_t address, std::uint64_t size, std::byte* data);
  [[nodiscard]] bool unmap(std::uint64_t address);
  void unmap_all();
  /// Puts other data behind the region that starts at `address`.
  void move(std::uint64_t address, std::byte* data, isa::Mirror* mirror);

  /// As isa::Environment asks.
  [[nodiscard]] std::optional<isa::Region> nearest(std::uint64_t address) const;
  [[nodiscard]] const std::uint64_t& epoch() const { return epoch_; }

  /// Of the data in all regions.
  [[nodiscard]] std::uint64_t digest() const;

  [[nodiscard]] bool has_mirrors() const { return mirrors_ != 0; }

  /// Whether its data is in the GPU's own store.
  [[nodiscard]] bool is_own(const isa::Region& region) const {
    return region.physical < capacity_ && region.data == store_.data() + region.physical;
  }
  /// A region that is not its own, and that has some of these physical addresses; or null.
  [[nodiscard]] const isa::Region* outside_at(std::uint64_t physical, std::uint64_t bytes) const;
  /// What no memory is behind reads as zero.
  void read_physical(std::uint64_t physical, std::span<unsigned char> into) const;

 private:
  bool insert(const isa::Region& region);
  void forget_outside(const isa::Region& region);

  std::uint64_t capacity_;
  SparseBytes store_;
  std::map<std::uint64_t, isa::Region> regions_;
  std::multimap<std::uint64_t, const isa::Region*> outside_;  // By physical address.
  std::uint64_t next_outside_physical_;  // Outside regions follow the store, so host addresses never affect timing.
  std::uint64_t epoch_ = 0;
  std::size_t mirrors_ = 0;  // Regions that have one.
};

}  // namespace warpline
