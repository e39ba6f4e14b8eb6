#include "warpline/driver/queues.h"

#include <algorithm>
#include <utility>

#include "warpline/driver/channel.h"

namespace warpline::driver {
namespace {

bool has_run_dry(PacketRing* ring) { return Mark::end_of(*ring).has_passed(); }

}  // namespace

PacketRing& Queues::ring_in_order(StreamId id, bool blocking) {
  Queue& own = queue_of(id, blocking);
  channel_.wait_for_room(*own.ring);
  const auto catch_up = [&](PacketRing& other, std::uint64_t& awaited) {
    if (std::exchange(awaited, other.submitted()) != other.submitted()) {
      channel_.hold_until(*own.ring, Mark::end_of(other));
    }
  };
  if (id == kDefaultStream) {
    for (Queue& other : queues_) {
      if (other.blocking) catch_up(*other.ring, other.awaited_by_default);
    }
  } else if (const auto legacy = taken_.find(kDefaultStream); legacy != taken_.end() && own.blocking) {
    catch_up(*legacy->second->ring, own.awaits_default);
  }
  return *own.ring;
}

PacketRing& Queues::branch(StreamId id, std::size_t index) {
  std::vector<PacketRing*>& branches = taken_.at(id)->branches;
  while (branches.size() <= index) {
    branches.push_back(&channel_.open_ring());
    branches.back()->set_label(static_cast<std::uint32_t>(id));
  }
  return *branches[index];
}

void Queues::wait_for_branches(StreamId id) {
  const std::vector<PacketRing*> branches = taken_.at(id)->branches;  // Another thread may add one meanwhile.
  for (PacketRing* ring : branches) channel_.wait_for_room(*ring);
}

void Queues::release(StreamId id) {
  if (const auto entry = taken_.extract(id)) spare_.push_back(entry.mapped());
}

bool Queues::is_idle(StreamId id) { return std::ranges::all_of(busy_rings(id), has_run_dry); }

void Queues::drain(StreamId id) { drain(busy_rings(id)); }

void Queues::drain_all() {
  std::vector<PacketRing*> rings;
  for (const Queue& queue : queues_) {
    if (queue.ring->busy()) rings.push_back(queue.ring);
  }
  drain(rings);
}

Queues::Queue& Queues::queue_of(StreamId id, bool blocking) {
  if (const auto known = taken_.find(id); known != taken_.end()) return *known->second;
  Queue* queue = nullptr;
  if (!spare_.empty() && has_run_dry(spare_.front()->ring)) {
    queue = spare_.front();
    spare_.pop_front();
  } else {
    queue = &queues_.emplace_back(Queue{&channel_.open_ring()});
  }
  queue->blocking = blocking;
  queue->ring->set_label(static_cast<std::uint32_t>(id));
  for (PacketRing* ring : queue->branches) ring->set_label(static_cast<std::uint32_t>(id));
  return *(taken_[id] = queue);
}

/// The rings that must run dry for the stream to count as idle.
std::vector<PacketRing*> Queues::busy_rings(StreamId id) {
  std::vector<PacketRing*> rings;
  if (id == kDefaultStream) {
    for (const Queue& queue : queues_) {
      if (queue.blocking && queue.ring->busy()) rings.push_back(queue.ring);
    }
  } else if (const auto own = taken_.find(id); own != taken_.end() && own->second->ring->busy()) {
    rings.push_back(own->second->ring);
  }
  return rings;
}

void Queues::drain(const std::vector<PacketRing*>& rings) {
  channel_.check_running();
  std::vector<Timestamp> ends;
  ends.reserve(rings.size());
  for (PacketRing* ring : rings) ends.push_back(channel_.signal(*ring));
  for (const Timestamp& end : ends) channel_.wait_for(end);
  channel_.flush_printed();
}

}  // namespace warpline::driver
