#pragma once

namespace warpline {

/// Starts bringing `address` into the host's cache.
inline void prefetch_host(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // GCC takes a function that only prefetches to have no effect, and drops calls to it.
}

}  // namespace warpline
