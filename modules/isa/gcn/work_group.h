#pragma once

#include "warpline/gcn/launch.h"

namespace warpline::gcn {

class WorkGroup final : public isa::Block {
 public:
  Launch& launch;
  const std::array<U32, 3> position;
  const unsigned sm;

  WorkGroup(Launch& of, GroupStorage storage, const std::array<U32, 3>& group_position, unsigned sm_index);
  ~WorkGroup() override { launch.recycle(std::move(storage_)); }

  [[nodiscard]] const isa::Instruction& next(unsigned wave) const override {
    return *storage_.waves[wave].next->timing;
  }
  void step(unsigned wave_index, isa::Step& step) override;
  [[nodiscard]] bool foresee(unsigned wave_index, isa::Step& step) override;
  [[nodiscard]] std::vector<isa::Glimpse> glimpse() const override;
  [[nodiscard]] isa::Whereabouts whereabouts(unsigned wave_index) const override;
  /// A loop that reads it may end though no register or byte of memory shows it coming.
  void note_use_of_clock() { ++clock_uses_; }

  [[nodiscard]] std::byte* lds() { return reinterpret_cast<std::byte*>(storage_.rows.data()); }
  /// The wavefront's scratch memory, with at least these bytes of each thread.
  [[nodiscard]] Vector* scratch(unsigned wave, U32 bytes) {
    std::vector<Vector>& rows = storage_.own[wave].scratch;
    if (4 * rows.size() < bytes) rows.resize((bytes + 3) / 4);
    return rows.data();
  }
  [[nodiscard]] Hostcall& hostcall(unsigned wave);

  void arrive_at_barrier(Context& context);
  void exit(Context& context);

 private:
  void release_if_complete(Context& context);

  GroupStorage storage_;
  isa::WarpMask live_;
  isa::WarpMask at_barrier_ = 0;
  unsigned clock_uses_ = 0;
};

/// The time of the SM that executes the step.
const isa::Timepiece& time_of(const Context& context);

}  // namespace warpline::gcn
