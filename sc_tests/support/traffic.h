// Stand-ins for the modules on either side of the one under test.
#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <systemc>
#include <vector>

#include "warpline/core/chip.h"
#include "warpline/core/link.h"

namespace warpline::test {

inline constexpr ByteMask kWholeLine = ~ByteMask{0};

struct Access {
  std::uint64_t line = 0;
  ByteMask bytes = kWholeLine;
  AccessTag tag{};
};

inline Access read(std::uint64_t line, SectorMask sectors = 0b1111, KernelId kernel = kNoKernel) {
  return {line, bytes_of(sectors), {.kernel = kernel}};
}

inline Access write(std::uint64_t line, ByteMask bytes = kWholeLine, KernelId kernel = kNoKernel) {
  return {line, bytes, {.kernel = kernel, .kind = AccessKind::write}};
}

inline Access atomic(std::uint64_t line, std::uint8_t rounds = 1) {
  return {line, byte_range(0, 4), {.kind = AccessKind::atomic, .atomic_rounds = rounds}};
}

/// Sends accesses in order as fast as its link allows, and fails the test unless each comes back once and unchanged.
class Requester final : public sc_core::sc_module, private Clocked {
 public:
  struct Record {
    Access access;
    Request* request = nullptr;  // While it is under way.
    Cycle sent = kNever;
    Cycle answered = kNever;  // When the response arrived, if it is taken at once.

    [[nodiscard]] Cycle latency() const { return answered - sent; }
  };

  InitiatorPort port;
  unsigned sends_per_cycle = 1;
  std::size_t window = std::numeric_limits<std::size_t>::max();  // The most that it has under way.
  Cycle response_gap = 0;                                        // The least time between taking two responses.

  Requester(const sc_core::sc_module_name& name, Chip& chip, Domain domain = Domain::core);

  void add(const Access& access);
  /// Adds an access, runs the simulation until nothing is left to do, and gives the access's latency.
  Cycle time(const Access& access);

  [[nodiscard]] const std::deque<Record>& records() const { return records_; }
  [[nodiscard]] std::size_t sent() const { return sent_; }
  [[nodiscard]] std::size_t answered() const { return answered_; }
  [[nodiscard]] Cycle last_answer() const { return last_answer_; }
  /// From the answer to record `first` to the last answer of all.
  [[nodiscard]] Cycle span_from(std::size_t first) const { return last_answer_ - records_.at(first).answered; }

 private:
  void tick(Cycle now) override;
  bool take(Request& response, Cycle now);

  Chip& chip_;
  std::deque<Record> records_;
  std::size_t sent_ = 0;
  std::size_t answered_ = 0;
  Cycle last_answer_ = 0;
};

/// Takes a request every `gap` cycles at most, and answers it `latency` cycles later.
class Responder final : public sc_core::sc_module, private Clocked {
 public:
  struct Record {
    Access access;
    Cycle taken = 0;
  };

  TargetPort port;
  Cycle latency = 100;
  Cycle gap = 0;

  Responder(const sc_core::sc_module_name& name, Chip& chip, Domain domain = Domain::core);

  [[nodiscard]] const std::vector<Record>& records() const { return records_; }

 private:
  void tick(Cycle now) override;
  bool take(Request& request, Cycle now);

  DelayLine answers_{*this};
  std::vector<Record> records_;
};

}  // namespace warpline::test
