#include "warpline/driver/channel.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "warpline/driver/host.h"
#include "warpline/driver/listener.h"
#include "warpline/driver/platform.h"

namespace warpline::driver {
namespace {

/// How long the simulation runs unattended: between two looks at the cycle bound, or two publications of results.
constexpr Time kSlice = std::chrono::microseconds{20};

Status status_of(std::uint32_t fault) {
  switch (fault) {
    case WL_FAULT_BAD_CODE:
      return Status::bad_code;
    case WL_FAULT_ILLEGAL_ADDRESS:
    case WL_FAULT_BUS_ERROR:
      return Status::illegal_address;
    case WL_FAULT_MISALIGNED_ADDRESS:
      return Status::misaligned_address;
    case WL_FAULT_TRAP:
      return Status::trap;
    case WL_FAULT_ASSERTION:
      return Status::assertion;
    case WL_FAULT_DEADLOCK:
      return Status::deadlock;
    default:
      return Status::internal;
  }
}

}  // namespace

Channel::Channel(Host& host, Platform& platform, Listener& listener, std::optional<Cycle> max_cycles)
    : host_(host),
      platform_(platform),
      listener_(listener),
      max_cycles_(max_cycles),
      records_(host),
      control_(open_ring()) {}

PacketRing& Channel::open_ring() {
  if (rings_.size() == WL_MAX_STREAMS) throw Error(Status::out_of_memory, "every stream of the GPU is in use");
  return rings_.emplace_back(host_, static_cast<std::uint32_t>(rings_.size()));
}

void Channel::submit(PacketRing& ring, const wl_packet& packet, Bytes payload) {
  wait_for_room(ring);
  ring.push(packet, std::move(payload));
}

Timestamp Channel::signal(PacketRing& ring) {
  wait_for_room(ring);
  return ring.push_signal();
}

std::vector<Record> Channel::ask(const wl_packet& packet) {
  submit(control_, packet);
  for (const Timestamp done = signal(control_); !*done;) await_progress();
  return std::exchange(answers_, {});
}

void Channel::advance(Time duration) {
  for (const Time end = Host::now() + duration; Host::now() < end;) step(end - Host::now());
}

void Channel::await_progress() {
  const bool was_still = Host::platform_is_still() && !host_.interrupt.read();
  if (!step(kSlice) && was_still) stop(Status::deadlock, "the GPU has unfinished work, but nothing in it can move");
}

void Channel::flush_printed() {
  if (!printed_.empty()) listener_.printed(std::exchange(printed_, {}));
}

Cycle Channel::cycle() {
  const Cycle low = host_.read(WL_REG_CYCLE_LOW);
  return low | Cycle{host_.read(WL_REG_CYCLE_HIGH)} << 32;
}

void Channel::check_running() const {
  if (failure_) throw Error(*failure_);
}

void Channel::wait_for_room(PacketRing& ring) {
  check_running();
  // No interrupt announces room, and a long sleep could let the ring run dry.
  while (!ring.has_room()) step(kSlice / 20);
}

/// Says whether the GPU interrupted.
bool Channel::step(Time limit) {
  check_running();
  limit = std::min({limit, kSlice, time_to_cycle_bound()});
  bool interrupted = false;
  try {
    interrupted = host_.sleep(limit);
  } catch (const std::exception& error) {
    stop(Status::internal, fmt::format("the simulation failed: {}", error.what()));
  }
  if (interrupted) {
    for (Record& record : records_.take()) handle(std::move(record));
  }
  if (Host::now() >= next_publication_) {
    platform_.publish_results();
    next_publication_ = Host::now() + kSlice;
  }
  return interrupted;
}

Time Channel::time_to_cycle_bound() {
  if (!max_cycles_) return Time::max();
  const Cycle now = cycle();
  if (now >= *max_cycles_) {
    stop(Status::cycle_bound, fmt::format("the run reached its bound of {} cycles (--max-cycles)", *max_cycles_));
  }
  const std::chrono::duration<double, std::milli> left{static_cast<double>(*max_cycles_ - now) /
                                                       host_.read(WL_REG_CORE_KHZ)};
  return left < kSlice ? std::chrono::floor<Time>(left) : kSlice;
}

void Channel::handle(Record record) {
  switch (record.head.type) {
    case WL_RECORD_SIGNAL:
      return rings_[record.head.stream].signalled(record.head.signal);
    case WL_RECORD_PRINT:
      printed_ += record.tail;
      return;
    case WL_RECORD_WARNING:
      return listener_.warned(record.tail);
    case WL_RECORD_FAULT:
      stop(status_of(record.head.fault), record.tail);
    default:
      answers_.push_back(std::move(record));
  }
}

void Channel::stop(Status status, const std::string& message) {
  failure_.emplace(status, message);
  flush_printed();
  platform_.publish_results();
  listener_.stopped(*failure_);
  throw Error(*failure_);
}

}  // namespace warpline::driver
