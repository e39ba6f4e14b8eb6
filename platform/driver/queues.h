#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "warpline/driver/rings.h"
#include "warpline/driver/types.h"

namespace warpline::driver {

class Channel;

/// The rings behind streams, ordered as CUDA orders them: the default stream and the blocking streams wait for each
/// other. A stream takes a ring when its first packet comes.
class Queues {
 public:
  explicit Queues(Channel& channel) : channel_(channel) {}

  /// The stream's ring, once it has room and has been told to wait for all that must come before its next packet.
  [[nodiscard]] PacketRing& ring_in_order(StreamId id, bool blocking);
  /// A further ring for the parallel branches of a graph. Its work must be joined to the stream's own ring.
  [[nodiscard]] PacketRing& branch(StreamId id, std::size_t index);
  /// Until each has room.
  void wait_for_branches(StreamId id);
  /// The stream's rings pass to another once their work is done.
  void release(StreamId id);

  [[nodiscard]] bool is_idle(StreamId id);
  void drain(StreamId id);
  void drain_all();

 private:
  struct Queue {
    PacketRing* ring;
    std::vector<PacketRing*> branches = {};
    std::uint64_t awaited_by_default = 0;  // How many of its packets the default stream waits for.
    std::uint64_t awaits_default = 0;      // And the reverse.
    bool blocking = true;
  };

  Queue& queue_of(StreamId id, bool blocking);
  std::vector<PacketRing*> busy_rings(StreamId id);
  void drain(const std::vector<PacketRing*>& rings);

  Channel& channel_;
  std::deque<Queue> queues_;
  std::map<StreamId, Queue*> taken_;
  std::deque<Queue*> spare_;
};

}  // namespace warpline::driver
