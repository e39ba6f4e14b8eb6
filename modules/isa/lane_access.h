// How front ends check the lanes of an access one by one, and what they say of a bad one.
#pragma once

#include <array>
#include <span>
#include <string>

#include "warpline/isa/environment.h"
#include "warpline/isa/instruction.h"
#include "warpline/isa/mirror.h"

namespace warpline::isa {

using Use = Mirror::Ordered;

/// The start of a fault's message.
std::string describe_thread(const std::string& kernel, const std::array<std::uint32_t, 3>& block,
                            const std::array<std::uint32_t, 3>& thread);

/// Such as "reads 4 bytes at 0x20000000400, 0 bytes past the end of ...".
std::string describe_global_access(Use use, unsigned bytes, std::uint64_t address, const Environment& environment);
/// The same for memory of another kind, such as "the block's shared".
std::string describe_access_to(const char* owner, const Region& region, Use use, unsigned bytes, std::uint64_t address);

/// Whether an access to global memory that is not inside its nearest region only gives zeros and a warning.
bool is_tolerated(Use use, std::uint64_t address, const Region& nearest, const Environment& environment);

/// The lanes of one access that go to mirrored memory. Neighbours are joined, which mostly leaves one span.
class MirroredLanes {
 public:
  void add(Mirror& mirror, const std::byte* data, unsigned bytes) {
    if (count_ != 0) {
      Span& last = spans_[count_ - 1];
      if (last.mirror == &mirror && last.data + last.bytes == data) {
        last.bytes += bytes;
        return;
      }
    }
    spans_[count_++] = {&mirror, data, bytes};
  }

  /// An update that may be how the kernel learns of another master's writes counts as an ordered load too.
  void acquire() const {
    for (const Span& span : std::span(spans_.data(), count_)) span.mirror->watch(span.data, span.bytes, Use::load);
  }

  void prepare(Use use, bool ordered) const {
    if (count_ == 0) return;
    const std::span spans(spans_.data(), count_);
    if (ordered) {
      for (const Span& span : spans) span.mirror->watch(span.data, span.bytes, use);
    }
    if (use != Use::store) {
      for (const Span& span : spans) span.mirror->want(span.data, span.bytes);
      spans.front().mirror->require_wanted();
    }
    if (use == Use::load || (ordered && use == Use::update)) return;
    for (const Span& span : spans) span.mirror->change(span.data, span.bytes);
  }

 private:
  struct Span {
    Mirror* mirror;
    const std::byte* data;
    unsigned bytes;
  };

  std::array<Span, kMaxLanes> spans_;
  unsigned count_ = 0;
};

}  // namespace warpline::isa
