#pragma once

#include <cstdint>

namespace warpline {

/// What an end of a transfer is. `host` is all that the GPU can tell by itself; software may say more.
enum class MemoryType : std::uint8_t { none, device, array, managed, host, pinned, pageable };

constexpr bool is_on_host(MemoryType type) { return type >= MemoryType::host; }

/// One copy or fill, as a profiler would describe it.
struct Transfer {
  std::uint32_t stream = 0;
  std::uint32_t engine = 0;
  MemoryType source = MemoryType::none;  // A fill has none.
  MemoryType target = MemoryType::device;
  std::uint64_t bytes = 0;
  double start_ns = 0;  // Once it had its engine.
  double end_ns = 0;

  [[nodiscard]] bool is_fill() const { return source == MemoryType::none; }
  bool operator==(const Transfer&) const = default;
};

}  // namespace warpline
