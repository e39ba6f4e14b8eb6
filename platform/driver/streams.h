#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "warpline/driver/rings.h"
#include "warpline/driver/types.h"

namespace warpline::driver {

class Channel;
class Turnstile;

/// Streams and events, ordered as CUDA orders them: the default stream and the blocking streams wait for each other.
class Streams {
 public:
  /// `last_number` outlives a reset, so that no two streams of a report share a number.
  Streams(Channel& channel, Turnstile& turnstile, std::uint32_t& last_number);

  [[nodiscard]] StreamId create(bool blocking = true);
  /// Its work goes on.
  void destroy(StreamId id);
  [[nodiscard]] bool exists(StreamId id) const { return streams_.contains(id); }
  [[nodiscard]] bool is_blocking(StreamId id) { return find(id).blocking; }

  /// `payload` is what the packet points to.
  void submit(StreamId id, const wl_packet& packet, Bytes payload = {});
  [[nodiscard]] bool is_idle(StreamId id);
  void synchronize(StreamId id);
  void synchronize_all();

  [[nodiscard]] EventId create_event(bool timed = true);
  void destroy(EventId id);
  void record(EventId event, StreamId stream);
  /// These three take an event that was never recorded as one that has happened.
  void make_wait(StreamId stream, EventId event);
  [[nodiscard]] bool has_happened(EventId id);
  void synchronize(EventId id);
  /// Empty until the event has happened. Throws if it is not timed or was never recorded.
  [[nodiscard]] std::optional<Time> time_of(EventId id);

 private:
  /// A ring, and what it has been told to wait for. It passes from stream to stream.
  struct Queue {
    PacketRing* ring;
    std::uint64_t awaited_by_default = 0;  // How many of its packets the default stream waits for.
    std::uint64_t awaits_default = 0;      // And the reverse.
    bool blocking = true;
  };

  struct Stream {
    bool blocking = true;
    Queue* queue = nullptr;  // Taken when the first packet comes.
  };

  struct Event {
    bool timed = true;
    const PacketRing* ring = nullptr;
    std::uint64_t count = 0;
    Timestamp timestamp{};
  };

  Stream& find(StreamId id);
  Event& find(EventId id);
  Queue& queue_of(StreamId id);
  PacketRing& ring_in_order(StreamId id);
  void hold_until(PacketRing& waiter, const PacketRing& other, std::uint64_t count);
  std::vector<PacketRing*> busy_rings(StreamId id);
  void drain(const std::vector<PacketRing*>& rings);
  void wait_for(const Timestamp& timestamp);

  Channel& channel_;
  Turnstile& turnstile_;
  std::uint32_t& last_number_;
  std::map<StreamId, Stream> streams_{{kDefaultStream, {}}};
  std::deque<Queue> queues_;
  std::deque<Queue*> spare_queues_;
  std::map<EventId, Event> events_;
  std::uint64_t last_event_ = 0;
};

}  // namespace warpline::driver
