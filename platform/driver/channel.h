#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "warpline/core/types.h"
#include "warpline/driver/error.h"
#include "warpline/driver/rings.h"

namespace warpline::driver {

class Listener;
class Platform;

/// The conversation with a GPU from one reset to the next: packets go out, time passes and records come back.
/// Once the GPU has stopped, whatever needs it throws the reason.
class Channel {
 public:
  Channel(Host& host, Platform& platform, Listener& listener, std::optional<Cycle> max_cycles);

  [[nodiscard]] PacketRing& open_ring();

  /// These wait while the ring is full.
  void submit(PacketRing& ring, const wl_packet& packet, Bytes payload = {});
  Timestamp signal(PacketRing& ring);
  /// Runs a packet outside every stream, and gives the records that answer it.
  std::vector<Record> ask(const wl_packet& packet);

  void advance(Time duration);
  /// Lets a little time pass, for a caller that expects the GPU to finish something.
  void await_progress();
  /// Hands over what kernels have printed so far.
  void flush_printed();

  [[nodiscard]] Cycle cycle();
  [[nodiscard]] const std::optional<Error>& failure() const { return failure_; }
  void check_running() const;

 private:
  void wait_for_room(PacketRing& ring);
  bool step(Time limit);
  Time time_to_cycle_bound();
  void handle(Record record);
  [[noreturn]] void stop(Status status, const std::string& message);

  Host& host_;
  Platform& platform_;
  Listener& listener_;
  std::optional<Cycle> max_cycles_;
  RecordRing records_;
  std::deque<PacketRing> rings_;
  PacketRing& control_;
  std::vector<Record> answers_;
  std::string printed_;
  Time next_publication_{};
  std::optional<Error> failure_;
};

}  // namespace warpline::driver
