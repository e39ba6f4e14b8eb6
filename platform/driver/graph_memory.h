#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "warpline/driver/gauge.h"
#include "warpline/driver/memory.h"
#include "warpline/driver/operation.h"
#include "warpline/driver/rings.h"

namespace warpline::driver {

/// The allocations of graphs. Each has its address from when its node is made and its memory from the first launch.
/// It keeps that memory for later launches, until a trim or a shortage.
class GraphMemory final : public Lender {
 public:
  explicit GraphMemory(Memory& memory) : memory_(memory) { memory.enroll(*this); }

  [[nodiscard]] Allocate plan_allocation(std::uint64_t bytes);
  [[nodiscard]] Free plan_free(Address address);
  [[nodiscard]] bool owns(Address address) const { return allocations_.contains(address); }
  /// Whether a launch has allocated it, and nothing has freed it since.
  [[nodiscard]] bool is_live(Address address) const { return allocations_.at(address).state == State::live; }

  void back(Address address);
  void prepare(const Allocate& allocate);
  void prepare(const Free& free) const;
  void allocated(Address address) { allocations_.at(address).state = State::live; }
  void freed(Address address, Mark when);

  /// What has memory behind it, and the part of that which is live or belongs to a graph.
  [[nodiscard]] Gauge& reserved() { return reserved_; }
  [[nodiscard]] Gauge& used();
  void trim() { give_back_blocks(true); }

 private:
  enum class State : std::uint8_t { idle, launching, live };

  struct Entry {
    std::shared_ptr<const void> claim;
    State state = State::idle;
    std::optional<Block> block = {};
    Mark last_free = {};

    [[nodiscard]] bool is_orphan() const { return claim.use_count() == 1; }
    [[nodiscard]] bool is_spare() const { return state == State::idle || (state == State::launching && is_orphan()); }
  };

  void take_back(Address address) override;
  [[nodiscard]] bool has_spare_blocks() override;
  void give_back_blocks(bool all) override;

  Memory& memory_;
  std::map<Address, Entry> allocations_;
  Gauge reserved_;
  Gauge used_;
};

}  // namespace warpline::driver
