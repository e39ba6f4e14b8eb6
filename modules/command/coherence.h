#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <systemc>
#include <vector>

#include "warpline/command/bus_mirror.h"
#include "warpline/command/command_config.h"
#include "warpline/command/device_fault.h"

namespace warpline {

/// Keeps all mirrors in step with the memory behind them, as far as CUDA's memory model asks.
///
/// What they have read belongs to a generation, which ends when a kernel starts or when one first sees a flag
/// or its change. What kernels have written goes out in passes: plain writes first, and then ordered ones in their
/// order. There is a pass after each kernel, and one every bus.coherence_ns while ordered accesses go on.
class Coherence {
 public:
  using FaultHandler = std::function<void(const DeviceFault&)>;
  Coherence(const BusConfig& config, FaultHandler on_fault);

  void start_kernel() { kernel_generation_ = forget_copies(); }
  /// Blocks the calling thread until the memory has all that kernels have written so far.
  void settle();

  // For mirrors.
  /// Gives the new generation.
  std::uint32_t forget_copies() { return ++generation_; }
  /// The one with which the latest kernel started.
  [[nodiscard]] std::uint32_t kernel_generation() const { return kernel_generation_; }
  [[nodiscard]] std::uint32_t generation() const { return generation_; }
  /// The oldest generation that the present access may use.
  [[nodiscard]] std::uint32_t horizon() const { return retry_horizon_ != 0 ? retry_horizon_ : generation_; }
  [[nodiscard]] std::uint64_t next_sequence() { return ++sequence_; }
  /// The present access waits for one more thing, which calls this when it has come.
  BusMirror::Done expect_arrival();
  void require_arrivals();
  /// The mirror has something to write or to watch.
  void attend_to(BusMirror& mirror);
  void fail(const DeviceFault& fault) const { on_fault_(fault); }

 private:
  struct Awaited;

  void keep_making_passes();
  void make_pass(bool settles);
  BusMirror::Done one_more();
  void wait_until_at_most(std::uint64_t errands);
  [[nodiscard]] bool has_watches() const;

  const BusConfig config_;
  FaultHandler on_fault_;
  std::uint32_t generation_ = 1;
  std::uint32_t kernel_generation_ = 1;
  std::uint32_t retry_horizon_ = 0;
  std::uint64_t sequence_ = 0;
  std::shared_ptr<Awaited> awaited_;

  std::vector<std::shared_ptr<BusMirror>> attended_;
  bool has_thread_ = false;
  std::uint64_t settles_asked_ = 0;
  std::uint64_t settles_done_ = 0;
  std::uint64_t errands_ = 0;  // Of the pass, that have not ended.
  sc_core::sc_event watched_, asked_, settled_, errand_ended_;
};

}  // namespace warpline
