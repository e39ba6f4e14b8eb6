#pragma once

#include <cstdint>

#include "warpline/driver/operation.h"

namespace warpline::driver {

class Captures;
class Memory;
class Streams;

/// Which of CUDA's two families of calls to behave as. In both, pageable memory is the caller's again on return.
enum class Completion : std::uint8_t {
  synchronous,  // Waits if memory that the host can reach takes part.
  asynchronous
};

/// Copies and fills. Each side is the device's or the host's according to its address.
class Transfers {
 public:
  Transfers(const Memory& memory, Streams& streams, Captures& captures)
      : memory_(memory), streams_(streams), captures_(captures) {}

  /// Both throw unless each side lies within one allocation or is pageable.
  [[nodiscard]] Copy plan_copy(Rows target, Rows source, Extent extent) const;
  [[nodiscard]] Fill plan_fill(Rows target, Pattern pattern, Extent extent) const;

  void copy(Copy copy, StreamId stream, Completion completion);
  void copy(Rows target, Rows source, Extent extent, StreamId stream = kDefaultStream,
            Completion completion = Completion::synchronous) {
    copy(plan_copy(target, source, extent), stream, completion);
  }

  void fill(Rows target, Pattern pattern, Extent extent, StreamId stream = kDefaultStream,
            Completion completion = Completion::synchronous);
  void fill(Rows target, std::uint8_t value, Extent extent, StreamId stream = kDefaultStream,
            Completion completion = Completion::synchronous) {
    fill(target, Pattern{value}, extent, stream, completion);
  }

 private:
  [[nodiscard]] Side locate(Rows rows, Extent extent) const;

  const Memory& memory_;
  Streams& streams_;
  Captures& captures_;
};

void copy_on_host(Rows target, Rows source, Extent extent);

}  // namespace warpline::driver
