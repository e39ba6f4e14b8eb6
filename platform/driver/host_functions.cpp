#include "warpline/driver/host_functions.h"

#include <utility>

#include "warpline/driver/host_threads.h"
#include "warpline/driver/rings.h"

namespace warpline::driver {

using namespace std::chrono_literals;

void HostFunctions::add(const PacketRing& ring, Callback callback) {
  queued_[ring.index()].push_back(std::move(callback));
}

void HostFunctions::start(PacketRing& ring) {
  std::deque<Callback>& queue = queued_.at(ring.index());
  auto body = [callback = std::move(queue.front())] { callback.function(std::nullopt); };
  queue.pop_front();
  if (queue.empty()) queued_.erase(ring.index());
  blocked_.push_back({&ring, threads_.run(std::move(body))});
  resume_finished();
}

void HostFunctions::resume_finished() {
  blocked_.remove_if([](const Blocked& blocked) {
    if (blocked.done.wait_for(0s) != std::future_status::ready) return false;
    blocked.ring->resume();
    return true;
  });
}

void HostFunctions::idle() { blocked_.front().done.wait_for(200us); }

void HostFunctions::abandon(Status status) {
  for (auto& entry : std::exchange(queued_, {})) {
    threads_.run([queue = std::move(entry.second), status] {
      for (const Callback& callback : queue) callback.function(status);
    });
  }
}

}  // namespace warpline::driver
