// The payload of every link in the memory system: an access to one line.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <memory>
#include <tlm>

#include "warpline/core/access_type.h"
#include "warpline/core/linked_queue.h"
#include "warpline/core/prefetch.h"
#include "warpline/core/types.h"
#include "warpline/isa/instruction.h"

namespace warpline {

class AddressSpace;
class Request;

/// One bit for each sector of a line, and for each byte.
using SectorMask = std::uint8_t;
using ByteMask = __uint128_t;

constexpr ByteMask byte_range(unsigned offset, unsigned count) {
  return (~ByteMask{0} >> (kMaxLineBytes - count)) << offset;
}

constexpr SectorMask sectors_touched(ByteMask bytes) {
  const auto pair = [](std::uint64_t half) { return unsigned{half << 32 != 0} | unsigned{half >> 32 != 0} << 1; };
  return pair(bytes) | pair(bytes >> 64) << 2;
}

/// The sectors of which every byte is in `bytes`.
constexpr SectorMask sectors_covered(ByteMask bytes) { return sectors_touched(~bytes) ^ sectors_touched(~ByteMask{0}); }

constexpr ByteMask bytes_of(SectorMask sectors) {
  const auto pair = [](unsigned two) { return ((two & 1) | std::uint64_t{two & 2} << 31) * 0xffffffff; };
  return pair(sectors) | ByteMask{pair(sectors >> 2)} << 64;
}

/// What our modules know about an access beyond the generic payload. Others get it as an AccessInfo.
struct AccessTag {
  KernelId kernel = kNoKernel;
  AccessKind kind = AccessKind::read;
  isa::Space space = isa::Space::global;
  bool bypasses_l1 = false;
  std::uint8_t atomic_rounds = 1;  // The most lanes that update one address, and so must take turns.
  std::uint16_t shared_kib = 0;    // For invalidate_l1.
  isa::Operation operation = isa::Operation::memory;

  [[nodiscard]] AccessType type() const { return access_type(kind, space, operation); }
};

/// What our modules read of a request, together in one host cache line.
struct alignas(64) RequestFields {
  Request* next = nullptr;  // In whichever queue holds the request.
  std::uint64_t line = 0;   // Physical address of the line's first byte.
  ByteMask bytes = 0;
  Cycle due = 0;  // In whichever delay line holds it.
  AccessTag tag;
  std::uint32_t cookie = 0;       // The issuer's own.
  std::uint16_t return_port = 0;  // The NoC's.
  std::uint16_t miss_slot = 0;    // Of the cache that sent it on or issued it,
  bool is_fill = false;           // and whether it did the latter.
  SectorMask sectors = 0;
  bool exposed = false;  // The generic payload's attributes have been filled in.
};

/// The generic payload, and what else only a link to a foreign module needs.
struct RequestPayload : tlm::tlm_generic_payload {
  struct Buffers {
    std::array<unsigned char, kMaxLineBytes> data;
    std::array<unsigned char, kMaxLineBytes> enables;
  };

  using tlm_generic_payload::tlm_generic_payload;

  std::unique_ptr<Buffers> buffers;
  tlm::tlm_generic_payload* origin = nullptr;  // The foreign payload that it stands in for, if any,
  sc_core::sc_event* answered = nullptr;       // and the event that its b_transport call is waiting for, if any.
};

/// Between our own modules only the fields are kept up. The generic payload's address, data and byte enables are
/// derived from them by expose(), once, when the request first reaches a module that is not ours.
class Request final : public RequestPayload, public RequestFields {
 public:
  explicit Request(tlm::tlm_mm_interface& pool) : RequestPayload(&pool) {}

  [[nodiscard]] unsigned sector_count() const { return std::popcount(sectors); }

  /// Thousands of requests are under way, so one that has waited is no longer in the host's cache.
  void prefetch() const { prefetch_host(&line); }

  /// From here on it is a complete base-protocol payload that owns its buffers. A write holds a snapshot of `memory`.
  void expose(const AddressSpace& memory);
};

using RequestQueue = LinkedQueue<Request>;

class RequestPool final : private tlm::tlm_mm_interface {
 public:
  /// The caller gives it back with retire() when its response has arrived.
  Request& make(const AccessTag& tag, std::uint64_t line, ByteMask bytes) {
    if (free_.empty()) [[unlikely]] {
      grow();
    }
    Request& request = free_.pop();
    if (!free_.empty()) free_.front().prefetch();
    ++in_use_;
    request.line = line;
    request.bytes = bytes;
    request.sectors = sectors_touched(bytes);
    request.tag = tag;
    return request;
  }

  void retire(Request& request) {
    if (request.exposed) [[unlikely]] {
      request.exposed = false;
      request.release();  // Others may still hold references.
    } else {
      recycle(request);
    }
  }

  /// A request that its issuer has yet to make counts as in use between these two calls.
  void announce() { ++in_use_; }
  void end_announcement() { --in_use_; }

  [[nodiscard]] std::size_t in_use() const { return in_use_; }

 private:
  void recycle(Request& request) {
    --in_use_;
    free_.push_front(request);
  }
  void grow();
  void free(tlm::tlm_generic_payload* payload) override;

  std::deque<Request> requests_;
  RequestQueue free_;
  std::size_t in_use_ = 0;
};

}  // namespace warpline
