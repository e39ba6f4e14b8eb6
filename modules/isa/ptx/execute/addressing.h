// From the lanes' addresses to host memory, with bounds and alignment checked.
#pragma once

#include <algorithm>

#include "warpline/isa/lanes/simd.h"
#include "warpline/ptx/execute/thread_block.h"

namespace warpline::ptx {

enum class Direction : std::uint8_t { read, write };

/// The memory that an address is meant for. It need not hold the address.
struct Target {
  isa::Region region;
  isa::Space space;
  std::uint32_t lane_stride = 0;  // Of `region.data`, if each lane has its own.

  [[nodiscard]] bool allows(Direction direction) const { return direction == Direction::read || space != isa::Space::constant; }
};

inline Target find_target(Context& context, StateSpace space, std::uint32_t site, std::uint64_t address) {
  std::uint64_t window = 0;
  if (space == StateSpace::generic) {
    const auto upper = static_cast<std::uint32_t>(address >> 32);
    window = std::uint64_t{upper} << 32;
    if (upper == kSharedWindow) space = StateSpace::shared;
    if (upper == kLocalWindow) space = StateSpace::local;
    if (upper == kParameterWindow) space = StateSpace::param;
  }
  Launch& launch = context.launch;
  if (space <= StateSpace::global) return {launch.region_at(site, address), isa::Space::global};
  if (space == StateSpace::shared) {
    return {{window, launch.shared_bytes(), 0, context.block.shared_memory()}, isa::Space::shared};
  }
  if (space == StateSpace::local) {
    const std::uint32_t bytes = launch.program().info.local_bytes;
    std::byte* const data = context.block.local_memory() + std::size_t{context.warp_index} * kWidth * bytes;
    return {{window, bytes, 0, data}, isa::Space::local, bytes};
  }
  isa::Region region = space == StateSpace::param ? launch.arguments() : launch.program().constant_data;
  region.address = window;
  return {region, isa::Space::constant};
}

/// Addresses in a named space other than global have 32 bits.
inline bool has_wide_address(const Op& op) { return op.space <= StateSpace::global; }

inline std::uint64_t address_in(const Op& op, const Banks& banks, unsigned lane) {
  const std::uint64_t address = (std::uint64_t{banks.row(op.in[1])[lane]} << 32 | banks.row(op.in[0])[lane]) + op.offset;
  return has_wide_address(op) ? address : static_cast<std::uint32_t>(address);
}

using LanePointers = std::array<std::byte*, kWidth>;

/// The way that always works: each active lane on its own. Fills in the step's access, or throws isa::Fault.
LanePointers locate_lanes(const Op& op, Context& context, Mask active, unsigned bytes, Direction direction);

/// The bytes at a generic address, for an operation that is not itself an access. Throws isa::Fault.
const std::byte* locate_generic(const Op& op, Context& context, unsigned lane, std::uint64_t address, unsigned bytes);

/// The fast way: all lanes of an access of `kBytes` lie well inside one target.
template <typename Path, unsigned kBytes>
class Placement {
 public:
  enum Pattern : std::uint8_t { uniform, linear, scattered };

  std::byte* data = nullptr;
  Row offsets;  // From `data`. Idle lanes have those of an active one.
  Pattern pattern = scattered;
  std::uint32_t origin = 0;  // Lane 0's offset if uniform or linear; all 32 lanes are then inside the target.

  /// Fills in the step's access. False if the access needs locate_lanes.
  bool place(const Op& op, Context& context, Mask active, Direction direction) {
    if (active == 0) return false;
    const unsigned leader = lanes::first_lane(active);
    const std::uint64_t address = address_in(op, context, leader);
    const Target target = find_target(context, op.space, op.site, address);
    const isa::Region& region = target.region;
    if (!region.contains(address, kBytes) || !target.allows(direction)) return false;

    // Offsets have 32 bits, so look at no more than 2 GiB of a region.
    const std::uint64_t skipped = (address - region.address) & ~std::uint64_t{INT32_MAX};
    const auto limit = static_cast<std::uint32_t>(std::min<std::uint64_t>(region.size - skipped - kBytes, INT32_MAX));
    if ((find_offsets(op, context, region.address + skipped, limit) & active) != 0) return false;
    data = region.data + skipped;

    const std::uint32_t first = offsets[leader];
    if (active != kAllLanes) lanes::assign<Path>(offsets, lanes::broadcast(first), ~active);
    origin = first - leader * kBytes;
    if (holds(active, [&](unsigned lane) { return offsets[lane] ^ (origin + lane * kBytes); })) pattern = linear;
    if (holds(active, [&](unsigned lane) { return offsets[lane] ^ first; })) {
      pattern = uniform;
      origin = first;
    }
    if (pattern == linear && (origin > limit || limit - origin < (kWidth - 1) * kBytes)) pattern = scattered;
    if (context.step.wants_addresses) report(op, target.space, region.physical + skipped, active, context.step.access);

    if (target.lane_stride != 0) {
      for (unsigned lane = 0; lane < kWidth; ++lane) offsets[lane] += lane * target.lane_stride;
      pattern = scattered;
    }
    return true;
  }

  /// Whether `difference(lane)` is zero in all of `which`.
  template <typename Difference>
  static bool holds(Mask which, Difference difference) {
    return (lanes::lanes_where<Path>(difference) & which) == 0;
  }

 private:
  /// Returns the lanes that are misaligned or outside [start, start + limit].
  Mask find_offsets(const Op& op, const Banks& banks, std::uint64_t start, std::uint32_t limit) {
    const Row& low = banks.row(op.in[0]);
    const Row& high = banks.row(op.in[1]);
    const std::uint64_t base = start - op.offset;
    const auto base_low = static_cast<std::uint32_t>(base);
    const auto base_high = static_cast<std::uint32_t>(base >> 32);
    const std::uint32_t high_matters = has_wide_address(op) ? ~0U : 0;
    offsets = lanes::make_row([&](unsigned lane) { return low[lane] - base_low; });
    return lanes::lanes_where<Path>([&](unsigned lane) {
      const std::uint32_t far = (high[lane] - base_high - (low[lane] < base_low ? 1 : 0)) & high_matters;
      const std::uint32_t misaligned = (offsets[lane] + static_cast<std::uint32_t>(start)) % kBytes;
      return far | misaligned | (std::max(offsets[lane], limit) ^ limit);
    });
  }

  void report(const Op& op, isa::Space space, std::uint64_t base, Mask active, isa::MemoryAccess& access) const {
    access.lanes = {};
    access.lanes[static_cast<std::size_t>(space)] = active;
    access.bytes = kBytes;
    access.bypasses_l1 = op.bypasses_l1;
    access.linear = pattern != scattered;
    access.stride = pattern == linear ? kBytes : 0;
    access.address[0] = base + origin;
    if (pattern != scattered) return;
    for (unsigned lane = 0; lane < kWidth; ++lane) access.address[lane] = base + offsets[lane];
  }
};

}  // namespace warpline::ptx
