#include "warpline/driver/channel.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "warpline/driver/hang_finder.h"
#include "warpline/driver/host.h"
#include "warpline/driver/host_threads.h"
#include "warpline/driver/listener.h"
#include "warpline/driver/platform.h"
#include "warpline/driver/turnstile.h"
#include "warpline/driver/watchdog.h"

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
    case WL_FAULT_STACK_OVERFLOW:
      return Status::stack_overflow;
    case WL_FAULT_DEADLOCK:
      return Status::deadlock;
    default:
      return Status::internal;
  }
}

}  // namespace

Channel::Channel(const Surroundings& surroundings)
    : around_(surroundings), host_functions_(around_.threads), records_(around_.host), control_(open_ring()) {}

PacketRing& Channel::open_ring() {
  if (rings_.size() == WL_MAX_STREAMS) throw Error(Status::out_of_memory, "every stream of the GPU is in use");
  return rings_.emplace_back(around_.host, static_cast<std::uint32_t>(rings_.size()));
}

void Channel::submit(PacketRing& ring, const wl_packet& packet, Bytes payload) {
  check_running();
  if (!ring.has_unsent()) unsent_.push_back(&ring);
  ring.push(packet, std::move(payload));
}

Timestamp Channel::signal(PacketRing& ring) {
  submit(ring, wl_signal_packet(ring.submitted() + 1));
  return ring.expect_signal();
}

void Channel::call_host(PacketRing& ring, Callback callback) {
  submit(ring, wl_bare_packet(WL_OP_PAUSE, 0));
  host_functions_.add(ring, std::move(callback));
  around_.watchdog.arm();
}

void Channel::hold_until(PacketRing& ring, Mark mark) {
  if (mark.ring == nullptr || mark.ring == &ring || mark.ring->finished() >= mark.count) return;
  submit(ring, wl_wait_packet(mark.ring->index(), mark.count));
}

std::vector<Record> Channel::ask(const wl_packet& packet) {
  submit(control_, packet);
  for (const Timestamp done = signal(control_); !*done;) await_progress();
  return std::exchange(answers_, {});
}

void Channel::advance(Time duration) {
  around_.watchdog.feed();
  for (const Time end = Host::now() + duration; Host::now() < end; step(end - Host::now())) send();
}

void Channel::await_progress() { await_progress(kSlice); }

void Channel::wait_for(const Timestamp& timestamp) {
  wait_until([&] {
    flush_printed();
    return timestamp->has_value();
  });
}

// No interrupt announces room, and a long sleep would keep the host from its other streams.
void Channel::wait_for_room(PacketRing& ring) {
  wait_until([&ring] { return ring.has_room(); }, kSlice / 4);
}

void Channel::wait_until(const std::function<bool()>& is_over, std::optional<Time> interval) {
  around_.hangs.begin_wait();
  while (!is_over()) {
    if (const std::optional<std::string> hang = around_.hangs.look()) stop(Status::spin, *hang);
    if (!await_progress(interval.value_or(around_.hangs.interval()))) return;
    around_.turnstile.step_aside();
  }
}

void Channel::flush_printed() {
  if (!printed_.empty()) around_.listener.printed(std::exchange(printed_, {}));
}

void Channel::expect_polling() { around_.watchdog.arm(); }

bool Channel::has_work() const { return !failure_ && !closed_ && std::ranges::any_of(rings_, &PacketRing::peek_busy); }

Cycle Channel::cycle() { return wl_read_pair(around_.host.callbacks(), WL_REG_CYCLE_LOW); }

void Channel::check_running() const {
  if (failure_) throw Error(*failure_);
}

/// False if nothing more will ever happen.
bool Channel::await_progress(Time limit) {
  send();
  if (host_functions_.any_blocked()) around_.host.settle();
  const bool still = around_.platform.is_still() && !around_.host.interrupt.read();
  if (still && host_functions_.any_unfinished()) {
    if (closed_) return false;
    if (host_functions_.any_blocked()) {
      host_functions_.idle();  // With time standing still, a slow function changes no result.
      around_.watchdog.feed();
      return true;
    }
  }
  if (!step(limit) && still) stop(Status::deadlock, "the GPU has unfinished work, but nothing in it can move");
  return true;
}

/// Doorbells are rung just before time passes, which to the GPU is the same as at once.
void Channel::send() {
  check_running();
  host_functions_.resume_finished();
  for (PacketRing* ring : unsent_) ring->send();
  std::erase_if(unsent_, [](const PacketRing* ring) { return !ring->has_unsent(); });
}

/// Says whether the GPU interrupted. Follows send().
bool Channel::step(Time limit) {
  if (host_functions_.any_blocked()) {
    around_.listener.raced("a host function blocked while the GPU went on");
    around_.threads.lose_patience();
  }
  limit = std::min({limit, kSlice, time_to_cycle_bound()});
  const bool interrupted = around_.host.sleep(limit);
  if (interrupted) {
    for (Record& record : records_.take()) handle(std::move(record));
  }
  if (Host::now() >= next_publication_) {
    around_.platform.publish_results();
    next_publication_ = Host::now() + kSlice;
  }
  around_.watchdog.feed();
  return interrupted;
}

Time Channel::time_to_cycle_bound() {
  if (!around_.max_cycles) return Time::max();
  const Cycle now = cycle();
  if (now >= *around_.max_cycles) {
    stop(Status::cycle_bound,
         fmt::format("the run reached its bound of {} cycles (--max-cycles)", *around_.max_cycles));
  }
  const std::chrono::duration<double, std::milli> left{static_cast<double>(*around_.max_cycles - now) /
                                                       around_.host.read(WL_REG_CORE_KHZ)};
  return left < kSlice ? std::chrono::floor<Time>(left) : kSlice;
}

void Channel::handle(Record record) {
  switch (record.head.type) {
    case WL_RECORD_SIGNAL:
      return rings_[record.head.stream].signalled(record.head.signal);
    case WL_RECORD_PAUSED:
      flush_printed();
      if (!closed_) host_functions_.start(rings_[record.head.stream]);
      return;
    case WL_RECORD_PRINT:
      printed_ += record.tail;
      return;
    case WL_RECORD_WARNING:
      return around_.listener.warned(record.tail);
    case WL_RECORD_FAULT:
      stop(status_of(record.head.fault), record.tail);
    default:
      answers_.push_back(std::move(record));
  }
}

void Channel::stop(Status status, const std::string& message) {
  check_running();
  failure_.emplace(status, message);
  flush_printed();
  around_.platform.publish_results();
  around_.listener.stopped(*failure_);
  if (!closed_) host_functions_.abandon(status);
  throw Error(*failure_);
}

}  // namespace warpline::driver
