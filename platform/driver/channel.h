#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "warpline/core/types.h"
#include "warpline/driver/error.h"
#include "warpline/driver/host_functions.h"
#include "warpline/driver/rings.h"

namespace warpline::driver {

class HangFinder;
class Listener;
class Platform;
class Turnstile;
class Watchdog;

/// What outlives a reset.
struct Surroundings {
  Host& host;
  Platform& platform;
  Listener& listener;
  Turnstile& turnstile;
  Watchdog& watchdog;
  HostThreads& threads;
  HangFinder& hangs;
  std::optional<Cycle> max_cycles;
};

/// The conversation with a GPU from one reset to the next: packets go out, time passes and records come back.
/// Once the GPU has stopped, whatever needs it throws the reason.
class Channel {
 public:
  explicit Channel(const Surroundings& surroundings);

  [[nodiscard]] PacketRing& open_ring();

  /// These never wait: what does not fit in the ring follows as time passes.
  void submit(PacketRing& ring, const wl_packet& packet, Bytes payload = {});
  Timestamp signal(PacketRing& ring);
  void call_host(PacketRing& ring, Callback callback);
  void hold_until(PacketRing& ring, Mark mark);
  /// Runs a packet outside every stream, and gives the records that answer it.
  std::vector<Record> ask(const wl_packet& packet);

  void advance(Time duration);
  /// Lets a little time pass, for a caller that expects the GPU to finish something.
  void await_progress();
  /// These two let other threads take turns meanwhile, and stop a GPU that hangs. The first also hands over what
  /// kernels print.
  void wait_for(const Timestamp& timestamp);
  void wait_for_room(PacketRing& ring);
  void flush_printed();

  /// The host now has memory that the GPU can change, and may poll it.
  void expect_polling();
  [[nodiscard]] bool has_host_functions() const { return host_functions_.any_unfinished(); }
  /// False after close().
  [[nodiscard]] bool has_work() const;
  /// For the program's exit: no more host functions start, and nothing waits for the streams that they hold.
  void close() { closed_ = true; }

  [[nodiscard]] Listener& listener() const { return around_.listener; }
  [[nodiscard]] Cycle cycle();
  [[nodiscard]] const std::optional<Error>& failure() const { return failure_; }
  void check_running() const;
  [[noreturn]] void stop(Status status, const std::string& message);

 private:
  bool await_progress(Time limit);
  void wait_until(const std::function<bool()>& is_over, std::optional<Time> interval = {});
  void send();
  bool step(Time limit);
  Time time_to_cycle_bound();
  void handle(Record record);

  Surroundings around_;
  HostFunctions host_functions_;
  RecordRing records_;
  std::deque<PacketRing> rings_;
  std::vector<PacketRing*> unsent_;  // The rings with packets that the GPU has not been given.
  PacketRing& control_;
  std::vector<Record> answers_;
  std::string printed_;
  Time next_publication_{};
  std::optional<Error> failure_;
  bool closed_ = false;
};

}  // namespace warpline::driver
