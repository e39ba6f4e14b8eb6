#pragma once

#include <cstdint>

#include "warpline/driver/types.h"

namespace warpline::driver {

class Memory;
class Streams;

/// Rows that start `pitch` bytes apart. One row needs no pitch.
struct Rows {
  Address first = 0;
  std::uint64_t pitch = 0;
};

struct Extent {
  std::uint64_t width = 0;  // Bytes.
  std::uint64_t height = 1;
};

/// Which of CUDA's two families of calls to behave as. In both, pageable memory is the caller's again on return.
enum class Completion : std::uint8_t {
  synchronous,  // Waits if the host's memory takes part.
  asynchronous
};

/// Copies and fills. Each side is the device's or the host's according to its address.
class Transfers {
 public:
  Transfers(const Memory& memory, Streams& streams) : memory_(memory), streams_(streams) {}

  void copy(Rows target, Rows source, Extent extent, StreamId stream = kDefaultStream,
            Completion completion = Completion::synchronous);
  void fill(Rows target, std::uint8_t value, Extent extent, StreamId stream = kDefaultStream,
            Completion completion = Completion::synchronous);

 private:
  enum class Side : std::uint8_t { device, pinned, pageable };

  [[nodiscard]] Side locate(Rows rows, Extent extent) const;

  const Memory& memory_;
  Streams& streams_;
};

}  // namespace warpline::driver
