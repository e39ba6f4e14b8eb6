// The link between the block dispatcher and each SM. It carries work rather than accesses, so its sockets have
// interfaces of their own in place of the base protocol's.
#pragma once

#include <cstdint>
#include <memory>
#include <systemc>
#include <tlm>
#include <vector>

#include "warpline/core/occupancy.h"
#include "warpline/core/types.h"
#include "warpline/isa/errors.h"
#include "warpline/isa/kernel.h"

namespace warpline {

class Pace;

/// A running kernel, as SMs see it. It stays valid until its last block has drained, or until an abort.
struct Launch {
  KernelId id = kNoKernel;
  const isa::KernelInfo* info = nullptr;
  isa::Grid* grid = nullptr;
  Footprint footprint;
  std::uint32_t blocks_per_sm = 0;
  std::uint64_t blocks = 0;
  std::shared_ptr<Pace> pace = nullptr;  // What functional SMs have learnt of it.
};

/// A block that is executing, for someone who looks for a hang.
struct SeenBlock {
  const isa::Block* code;
  isa::WarpMask* stepped;  // The warps that have executed a run since that someone cleared it.
};

/// The forward path: an SM.
class BlockRunner : public virtual sc_core::sc_interface {
 public:
  using protocol_types = Launch;

  /// The dispatcher has checked that the block fits.
  virtual void start_block(Launch& launch, std::uint64_t index) = 0;
  /// Drops every block, and reports nothing more about them.
  virtual void abort() = 0;
  /// Adds those that have begun to execute and have not finished.
  virtual void show_blocks(std::vector<SeenBlock>& /*blocks*/) {}
};

/// The backward path: the dispatcher. Each block exits and then drains.
class BlockSource : public virtual sc_core::sc_interface {
 public:
  using protocol_types = Launch;

  /// Its warps are done, so another block may take its place.
  virtual void block_exited(Launch& launch) = 0;
  /// Its last access has been answered.
  virtual void block_drained(Launch& launch) = 0;
  virtual void faulted(const isa::Fault& fault) = 0;
};

using BlockInitiatorSocket = tlm::tlm_base_initiator_socket<32, BlockRunner, BlockSource>;
using BlockTargetSocket = tlm::tlm_base_target_socket<32, BlockRunner, BlockSource>;

}  // namespace warpline
