#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "warpline/core/types.h"
#include "warpline/driver/memory.h"

namespace warpline::driver {

class Queues;

/// CUDA's virtual memory management: addresses and memory are taken separately, and the program joins them.
///
/// The memory is a file that the host maps at the GPU's address, so the host's page tables do the joining and the
/// aliasing. The GPU sees each unbroken run of accessible mappings as one allocation, and times it as its own memory.
class VirtualMemory {
 public:
  static constexpr std::uint64_t kGranule = 2 * kMiB;
  enum class Access : std::uint8_t { none = 0, read = 1, read_write = 3 };

  VirtualMemory(Memory& memory, Queues& queues) : memory_(memory), queues_(queues) {}

  [[nodiscard]] Address reserve(std::uint64_t bytes, std::uint64_t alignment);
  void free(Address address, std::uint64_t bytes);

  /// Memory lasts until its handle is released and it is mapped nowhere.
  [[nodiscard]] std::uint64_t create(std::uint64_t bytes);
  [[nodiscard]] std::uint64_t retain(Address address);
  void release(std::uint64_t handle);
  [[nodiscard]] bool exists(std::uint64_t handle) const;

  /// Nothing can use a new mapping until it is given access. The others take whole mappings, and wait for the device.
  void map(Address address, std::uint64_t bytes, std::uint64_t handle);
  void unmap(Address address, std::uint64_t bytes);
  void set_access(Address address, std::uint64_t bytes, Access access);
  [[nodiscard]] Access access(Address address);

 private:
  struct Backing {
    Block block;
    std::shared_ptr<const int> file;
    std::uint64_t references = 1;
    std::uint64_t mappings = 0;
  };

  struct Mapping {
    std::uint64_t bytes;
    std::uint64_t handle;
    Access access = Access::none;
  };

  struct Reservation {
    std::uint64_t bytes;
    std::shared_ptr<void> pages;
  };

  using Mappings = std::map<Address, Mapping>;

  [[nodiscard]] bool is_reserved(Address address, std::uint64_t bytes) const;
  [[nodiscard]] bool is_unmapped(Address address, std::uint64_t bytes) const;
  Mappings::iterator mapping_holding(Address address);
  std::pair<Mappings::iterator, Mappings::iterator> whole_mappings(Address address, std::uint64_t bytes);
  void drop_if_unused(std::uint64_t handle);
  void show_to_gpu();

  Memory& memory_;
  Queues& queues_;
  std::map<Address, Reservation> reservations_;
  std::map<std::uint64_t, Backing> backings_;
  std::uint64_t last_handle_ = 0;
  Mappings mappings_;
  std::map<Address, std::uint64_t> runs_;  // What the GPU has been shown.
};

}  // namespace warpline::driver
