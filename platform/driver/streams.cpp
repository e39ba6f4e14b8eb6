#include "warpline/driver/streams.h"

#include <algorithm>
#include <utility>

#include "warpline/driver/channel.h"
#include "warpline/driver/turnstile.h"

namespace warpline::driver {
namespace {

constexpr Time kQueryTime = std::chrono::nanoseconds{10};  // So that a polling loop ends even if API calls are free.

bool is_still_busy(PacketRing* ring) {
  if (ring->busy()) ring->poll();
  return ring->busy();
}

}  // namespace

Streams::Streams(Channel& channel, Turnstile& turnstile, std::uint32_t& last_number)
    : channel_(channel), turnstile_(turnstile), last_number_(last_number) {}

StreamId Streams::create(bool blocking) {
  const StreamId id{++last_number_};
  streams_[id].blocking = blocking;
  return id;
}

void Streams::destroy(StreamId id) {
  if (id == kDefaultStream) throw Error(Status::invalid_handle, "the default stream cannot be destroyed");
  if (Queue* queue = find(id).queue) spare_queues_.push_back(queue);
  streams_.erase(id);
}

void Streams::submit(StreamId id, const wl_packet& packet, Bytes payload) {
  PacketRing& ring = ring_in_order(id);
  if (!payload.empty()) is_still_busy(&ring);  // Lets go of earlier payloads.
  channel_.submit(ring, packet, std::move(payload));
}

bool Streams::is_idle(StreamId id) {
  channel_.advance(kQueryTime);
  return std::ranges::none_of(busy_rings(id), is_still_busy);
}

void Streams::synchronize(StreamId id) { drain(busy_rings(id)); }

void Streams::synchronize_all() {
  std::vector<PacketRing*> rings;
  for (const Queue& queue : queues_) {
    if (queue.ring->busy()) rings.push_back(queue.ring);
  }
  drain(rings);
}

EventId Streams::create_event(bool timed) {
  const EventId id{++last_event_};
  events_[id].timed = timed;
  return id;
}

void Streams::destroy(EventId id) {
  find(id);
  events_.erase(id);
}

void Streams::record(EventId event, StreamId stream) {
  Event& recorded = find(event);
  PacketRing& ring = ring_in_order(stream);
  recorded.timestamp = channel_.signal(ring);
  recorded.ring = &ring;
  recorded.count = ring.submitted();
}

void Streams::make_wait(StreamId stream, EventId event) {
  const Event& awaited = find(event);
  PacketRing& ring = ring_in_order(stream);
  if (awaited.ring != nullptr) hold_until(ring, *awaited.ring, awaited.count);
}

bool Streams::has_happened(EventId id) {
  channel_.advance(kQueryTime);
  const Timestamp& timestamp = find(id).timestamp;
  return !timestamp || *timestamp;
}

void Streams::synchronize(EventId id) {
  if (const Timestamp timestamp = find(id).timestamp) wait_for(timestamp);
}

std::optional<Time> Streams::time_of(EventId id) {
  const Event& event = find(id);
  if (!event.timed || !event.timestamp) throw Error(Status::invalid_handle, "the event has recorded no time");
  return *event.timestamp;
}

Streams::Stream& Streams::find(StreamId id) {
  const auto stream = streams_.find(id);
  if (stream == streams_.end()) throw Error(Status::invalid_handle, "there is no such stream");
  return stream->second;
}

Streams::Event& Streams::find(EventId id) {
  const auto event = events_.find(id);
  if (event == events_.end()) throw Error(Status::invalid_handle, "there is no such event");
  return event->second;
}

Streams::Queue& Streams::queue_of(StreamId id) {
  Stream& stream = find(id);
  if (stream.queue != nullptr) return *stream.queue;
  if (!spare_queues_.empty() && !is_still_busy(spare_queues_.front()->ring)) {
    stream.queue = spare_queues_.front();
    spare_queues_.pop_front();
  } else {
    stream.queue = &queues_.emplace_back(Queue{&channel_.open_ring()});
  }
  stream.queue->blocking = stream.blocking;
  stream.queue->ring->set_label(static_cast<std::uint32_t>(id));
  return *stream.queue;
}

/// The stream's ring, once it has been told to wait for all that must come before its next packet.
PacketRing& Streams::ring_in_order(StreamId id) {
  Queue& own = queue_of(id);
  const auto catch_up = [&](const PacketRing& other, std::uint64_t& awaited) {
    if (std::exchange(awaited, other.submitted()) != other.submitted()) hold_until(*own.ring, other, awaited);
  };
  if (id == kDefaultStream) {
    for (Queue& other : queues_) {
      if (other.blocking) catch_up(*other.ring, other.awaited_by_default);
    }
  } else if (const Queue* legacy = find(kDefaultStream).queue; legacy != nullptr && own.blocking) {
    catch_up(*legacy->ring, own.awaits_default);
  }
  return *own.ring;
}

void Streams::hold_until(PacketRing& waiter, const PacketRing& other, std::uint64_t count) {
  if (&waiter == &other || other.finished() >= count) return;
  const wl_wait wait{.stream = other.index(), .consumed = static_cast<std::uint32_t>(count)};
  channel_.submit(waiter, {.opcode = WL_OP_WAIT, .flags = 0, .wait = wait});
}

/// The rings that must run dry for the stream to count as idle.
std::vector<PacketRing*> Streams::busy_rings(StreamId id) {
  std::vector<PacketRing*> rings;
  if (id == kDefaultStream) {
    for (const Queue& queue : queues_) {
      if (queue.blocking && queue.ring->busy()) rings.push_back(queue.ring);
    }
  } else if (const Queue* own = find(id).queue; own != nullptr && own->ring->busy()) {
    rings.push_back(own->ring);
  }
  return rings;
}

void Streams::drain(const std::vector<PacketRing*>& rings) {
  channel_.check_running();
  std::vector<Timestamp> ends;
  ends.reserve(rings.size());
  for (PacketRing* ring : rings) ends.push_back(channel_.signal(*ring));
  for (const Timestamp& end : ends) wait_for(end);
  channel_.flush_printed();
}

void Streams::wait_for(const Timestamp& timestamp) {
  for (channel_.flush_printed(); !*timestamp; channel_.flush_printed()) {
    channel_.await_progress();
    turnstile_.step_aside();
  }
}

}  // namespace warpline::driver
