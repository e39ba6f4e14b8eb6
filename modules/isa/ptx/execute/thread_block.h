#pragma once

#include <array>

#include "warpline/ptx/execute/context.h"
#include "warpline/ptx/execute/launch.h"

namespace warpline::ptx {

/// The detail of a barrier operation. Its operands: all lanes, a predicate, the barrier's number, a thread count.
enum class BarrierKind : std::uint8_t { sync, arrive, count, all, any };

class ThreadBlock final : public isa::Block {
 public:
  ThreadBlock(Launch& launch, BlockStorage storage, std::uint64_t index, unsigned sm);
  ~ThreadBlock() override { launch_.recycle(std::move(storage_)); }

  [[nodiscard]] const isa::Instruction& next(unsigned warp) const override { return *storage_.warps[warp].run->begin; }
  void step(unsigned warp_index, isa::Step& step) override;
  [[nodiscard]] bool foresee(unsigned warp_index, isa::Step& step) override;
  [[nodiscard]] std::vector<isa::Glimpse> glimpse() const override;
  [[nodiscard]] isa::Whereabouts whereabouts(unsigned warp_index) const override;
  /// Of a clock or the heap. A loop that uses one may end though no register or byte of memory shows it coming.
  void note_outside_use() { ++outside_uses_; }

  [[nodiscard]] const std::array<std::uint32_t, 3>& position() const { return position_; }
  [[nodiscard]] std::string describe_thread(unsigned warp, unsigned lane) const;
  [[nodiscard]] Warp& warp(unsigned index) { return storage_.warps[index]; }
  [[nodiscard]] unsigned sm() const { return sm_; }
  [[nodiscard]] std::byte* shared_memory() const { return reinterpret_cast<std::byte*>(storage_.rows.get()); }
  /// Each thread's follows the one before.
  [[nodiscard]] std::byte* local_memory(std::size_t warp) const {
    return local_memory_ + warp * kWidth * launch_.local_bytes();
  }

 private:
  struct Barrier {
    isa::WarpMask waiting = 0;
    std::uint16_t arrived_warps = 0;
    std::uint16_t expected_warps = 0;  // 0 for all that are live.
    std::uint16_t threads = 0;
    std::uint16_t true_predicates = 0;
  };
  static constexpr unsigned kBarrierCount = 16;

  struct ByStretches;

  void step_once(unsigned warp_index, isa::Step& step);
  /// Moves the warp on from a run whose operations it has executed.
  void leave(Context& context, const Run& run, Mask lanes);
  void note_waiting(const Context& context);
  void synchronise(Context& context, const Run& run);
  void arrive(Context& context, const Run& run);
  void release_if_complete(Barrier& barrier, isa::Step& step);
  [[noreturn]] void report_deadlock(isa::Step& step);

  Launch& launch_;
  BlockStorage storage_;
  std::byte* constants_;
  std::byte* local_memory_;
  isa::WarpMask live_warps_ = 0;
  isa::WarpMask waiting_warps_ = 0;
  std::array<std::uint32_t, 3> position_;
  unsigned sm_;
  unsigned barriers_used_ = 0;
  unsigned outside_uses_ = 0;
  std::array<Barrier, kBarrierCount> barriers_{};
};

}  // namespace warpline::ptx
