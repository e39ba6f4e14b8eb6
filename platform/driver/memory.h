#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "warpline/driver/types.h"

namespace warpline::driver {

class Channel;
class FreeRanges;
class Streams;

enum class MemoryKind : std::uint8_t {
  device,
  module_data,  // On the device too, but not the program's to free.
  pinned,       // Host memory that the driver allocated. Kernels reach it at the host's address.
  registered    // The same, but the program's own.
};

struct Allocation {
  Address address = 0;
  std::uint64_t bytes = 0;
  MemoryKind kind = MemoryKind::device;
  std::uint64_t physical = 0;        // If it is on the device.
  std::shared_ptr<void> pages = {};  // If it is pinned.
};

/// Allocates memory and maps it for the GPU. The same calls always give the same GPU addresses.
class Memory {
 public:
  Memory(Channel& channel, Streams& streams, std::uint64_t device_bytes);
  ~Memory();

  /// Zero bytes give the address 0, which free() accepts.
  [[nodiscard]] Address allocate(std::uint64_t bytes, MemoryKind kind = MemoryKind::device);
  void register_host(Address address, std::uint64_t bytes);
  /// Waits for the whole device first. `kind` must be what the memory was made as.
  void free(Address address, MemoryKind kind = MemoryKind::device);

  /// The allocation that holds `address`, or null.
  [[nodiscard]] const Allocation* find(Address address) const;
  /// Whether the address is in the GPU's own range, allocated or not.
  [[nodiscard]] static bool is_on_device(Address address);
  [[nodiscard]] std::uint64_t free_bytes() const;

 private:
  Allocation reserve_on_device(std::uint64_t bytes, MemoryKind kind);
  void map(const Allocation& allocation);

  Channel& channel_;
  Streams& streams_;
  std::unique_ptr<FreeRanges> addresses_;
  std::unique_ptr<FreeRanges> physical_;
  Address next_address_ = 0;
  std::map<Address, Allocation> allocations_;
};

}  // namespace warpline::driver
