#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "warpline/driver/types.h"

namespace warpline {
class FreeRanges;
}

namespace warpline::driver {

class Captures;
class Channel;
class Queues;

enum class MemoryKind : std::uint8_t {
  device,
  module_data,         // On the device too, but not the program's to free.
  mapped,              // On the device too: what VirtualMemory has mapped.
  pinned,              // Host memory that the driver allocated. Kernels reach it at the host's address.
  registered,          // The same, but the program's own.
  managed,             // Both sides reach it at one address, and it is timed as the device's.
  managed_module_data  // The same, but not the program's to free.
};

/// A piece of the GPU's own memory.
struct Block {
  std::uint64_t physical = 0;
  std::uint64_t bytes = 0;
};

/// Makes allocations out of blocks that it keeps.
class Lender {
 public:
  virtual ~Lender() = default;
  /// The program has freed one of its allocations, in no stream. Nothing has waited for the device.
  virtual void take_back(Address address) = 0;
  [[nodiscard]] virtual bool has_spare_blocks() = 0;
  /// Gives back the spare blocks that the GPU has finished with: all, or those that it was not asked to keep.
  virtual void give_back_blocks(bool all) = 0;
};

enum class Location : std::uint8_t { none, device, host };

/// What the program has said of some managed memory. Nothing migrates, so it is only kept to be read back.
struct Advice {
  bool read_mostly = false;
  bool accessed_by_device = false;
  bool accessed_by_host = false;
  Location preferred = Location::none;
  Location last_prefetched = Location::none;
};

struct Allocation {
  Address address = 0;
  std::uint64_t bytes = 0;
  MemoryKind kind = MemoryKind::device;
  unsigned flags = 0;                // The API's, to be read back.
  Block block = {};                  // If it is on the device.
  Lender* lender = nullptr;          // If the block is not its own.
  std::shared_ptr<void> pages = {};  // If the driver got it from the host.
  std::vector<Advice> advice = {};   // By page, once there is any.

  [[nodiscard]] bool on_device() const {
    return kind == MemoryKind::device || kind == MemoryKind::module_data || kind == MemoryKind::mapped;
  }
  [[nodiscard]] bool is_managed() const {
    return kind == MemoryKind::managed || kind == MemoryKind::managed_module_data;
  }
  /// `first` must lie within it.
  [[nodiscard]] bool holds(Address first, std::uint64_t count) const { return count <= address + bytes - first; }
};

/// Where an allocation of an earlier run lay.
struct Placement {
  Address address = 0;
  std::optional<std::uint64_t> physical = {};  // It decides the timing only, and is kept where that is possible.
  bool on_host = false;
};

/// Allocates memory and maps it for the GPU. The same calls always give the same GPU addresses.
class Memory {
 public:
  Memory(Channel& channel, Queues& queues, Captures& captures, std::uint64_t mappable_bytes);
  ~Memory();

  /// Zero bytes give the address 0, which free() accepts.
  [[nodiscard]] Address allocate(std::uint64_t bytes, MemoryKind kind = MemoryKind::device, unsigned flags = 0);
  /// Gives kernels zeros at that very address, in the host's memory if the GPU has no room. They cannot be freed.
  /// Host memory keeps its physical addresses only in rising order, and before any other is mapped.
  const Allocation& allocate_at(const Placement& placement, std::uint64_t bytes, std::uint64_t memory_bytes);
  void register_host(Address address, std::uint64_t bytes, unsigned flags = 0, bool read_only = false);
  /// Waits for the device unless the memory is lent. `kind` is what it was made as; `device` frees managed too.
  void free(Address address, MemoryKind kind = MemoryKind::device);

  /// The allocation that holds `address`, or null.
  [[nodiscard]] const Allocation* find(Address address) const;
  /// Whether the address is in the GPU's own range, allocated or not. Managed memory is there if the host allows.
  [[nodiscard]] static bool is_on_device(Address address);
  [[nodiscard]] std::uint64_t free_bytes();
  /// Whether the GPU can change anything that the host can read.
  [[nodiscard]] bool is_shared_with_host() const;
  /// For each page that the range touches. Throws unless one managed allocation holds it all.
  [[nodiscard]] std::span<Advice> advice(Address address, std::uint64_t bytes);

  // For lenders.
  void enroll(Lender& lender) { lenders_.push_back(&lender); }
  /// If there is no room, waits for the device and takes the lenders' spare blocks.
  [[nodiscard]] Block take_block(std::uint64_t bytes);
  void give_back(Block block);
  /// An allocation with nothing behind it yet.
  [[nodiscard]] Address reserve(std::uint64_t bytes, Lender& lender);
  void map(Address address, Block block);
  void unmap(Address address);
  /// Ends an allocation, and leaves its block and its mapping to the caller.
  void forget(Address address);

  // For VirtualMemory.
  [[nodiscard]] Address take_bare_addresses(std::uint64_t bytes, std::uint64_t alignment);
  void give_back_bare_addresses(Address address, std::uint64_t bytes);
  /// Makes an allocation of bare addresses at which the host has mapped pages, and undoes that.
  void attach(Address address, std::uint64_t bytes) { map_host({address, bytes, MemoryKind::mapped}); }
  void detach(Address address);

 private:
  Address take_addresses(std::uint64_t bytes);
  void take_host_pages(Allocation& allocation);
  void map_host(const Allocation& allocation);
  const Allocation& freeable(Address address, MemoryKind kind) const;

  Channel& channel_;
  Queues& queues_;
  Captures& captures_;
  std::unique_ptr<FreeRanges> addresses_;
  std::unique_ptr<FreeRanges> physical_;
  Address next_address_ = 0;
  std::uint64_t placed_on_host_ = 0;  // The physical addresses beyond the GPU's own that allocate_at() has used.
  std::map<Address, Allocation> allocations_;
  std::vector<Lender*> lenders_;
};

}  // namespace warpline::driver
