#include "warpline/ptx/execute/addressing.h"

#include <fmt/core.h>

#include "warpline/isa/lane_access.h"
#include "warpline/ptx/execute/atomic.h"

namespace warpline::ptx {
namespace {

isa::Use use_of(Direction direction) {
  using enum isa::Mirror::Ordered;
  return direction == Direction::read ? load : (direction == Direction::write ? store : update);
}

struct LaneAccess {
  const Op& op;
  Context& context;
  unsigned lane;
  std::uint64_t address;
  unsigned bytes;
  Direction direction;
  Target target;

  [[nodiscard]] std::uint64_t offset() const { return address - target.region.address; }
  [[nodiscard]] std::byte* pointer() const { return target.region.data + offset() + lane * target.lane_stride; }

  [[nodiscard]] std::string describe() const {
    const isa::Region& region = target.region;
    if (target.space == isa::Space::global) {
      return isa::describe_global_access(use_of(direction), bytes, address, context.launch.environment());
    }
    const char* owner = target.space == isa::Space::shared ? "the block's shared" : "the thread's local";
    if (target.space == isa::Space::constant) {
      owner = region.data == context.launch.arguments().data ? "the kernel's parameter" : "the module's constant";
    }
    return isa::describe_access_to(owner, region, use_of(direction), bytes, address);
  }

  [[nodiscard]] bool is_tolerated_read() const {
    return target.space == isa::Space::global &&
           isa::is_tolerated(use_of(direction), address, target.region, context.launch.environment());
  }

  /// False for a tolerated read outside its allocation.
  [[nodiscard]] bool check() const {
    const bool inside = target.region.contains(address, bytes) && target.allows(direction);
    if (!inside && !is_tolerated_read()) context.fault(isa::FaultKind::illegal_address, op, lane, describe());
    if (address % bytes != 0) {
      context.fault(isa::FaultKind::misaligned_address, op, lane, fmt::format("is misaligned: it {}", describe()));
    }
    if (!inside && !context.has_warned()) context.warn(op, lane, describe() + "; such reads give zeros");
    return inside;
  }

  /// Zeros, but for any part that is still inside the allocation.
  [[nodiscard]] std::byte* stray_read() const {
    std::byte* const copy = context.launch.stray_read_buffer(lane);
    std::fill_n(copy, bytes, std::byte{0});
    if (target.region.contains(address, 1)) std::copy_n(fetched(), target.region.size - offset(), copy);
    return copy;
  }

  [[nodiscard]] const std::byte* fetched() const {
    const isa::Region& region = target.region;
    if (region.mirror != nullptr)
      region.mirror->require(pointer(), std::min<std::uint64_t>(bytes, region.size - offset()));
    return pointer();
  }
};

}  // namespace

LanePointers locate_lanes(const Op& op, Context& context, Mask active, unsigned bytes, Direction direction) {
  isa::MemoryAccess& report = report_access(op, context, isa::Space::global, 0, bytes);
  report.linear = false;
  std::fill_n(report.address.begin(), kWidth, 0);

  LanePointers pointers{};
  isa::MirroredLanes mirrored;
  for (const unsigned lane : LanesOf{active}) {
    const std::uint64_t address = address_in(op, context, lane, op.space);
    // The kernel's parameters lie within global memory.
    const StateSpace space = address >> 32 == kParameterWindow ? StateSpace::generic : op.space;
    const LaneAccess access{
        op, context, lane, address, bytes, direction, find_target(context, space, op.site, address)};
    if (!access.check()) {
      pointers[lane] = access.stray_read();
      continue;
    }
    pointers[lane] = access.pointer();
    if (isa::Mirror* mirror = access.target.region.mirror) mirrored.add(*mirror, pointers[lane], bytes);
    report.lanes[static_cast<std::size_t>(access.target.space)] |= isa::LaneMask{1} << lane;
    report.address[lane] = access.target.region.physical + access.offset();
  }
  if (active == 0) return pointers;
  if (direction == Direction::update && detail_of(op.mode) == kSystemScope && !op.discards_result) mirrored.acquire();
  mirrored.prepare(use_of(direction), context.step.begin->ordered);
  for (const unsigned lane : LanesOf{~active}) pointers[lane] = pointers[lanes::first_lane(active)];
  return pointers;
}

void divert_lanes(const isa::Step& step, LanePointers& pointers, Direction direction) {
  if (step.stores == nullptr) return;
  const isa::MemoryAccess& access = step.access;
  for (const unsigned lane : LanesOf{static_cast<Mask>(access.lanes_in(isa::Space::global))}) {
    pointers[lane] = diverted(step, pointers[lane], access.address_of(lane), access.bytes, direction);
  }
}

const std::byte* locate_generic(const Op& op, Context& context, unsigned lane, std::uint64_t address, unsigned bytes) {
  const Target target = find_target(context, StateSpace::generic, op.site, address);
  const LaneAccess access{op, context, lane, address, bytes, Direction::read, target};
  if (!access.check()) return access.stray_read();
  if (context.step.stores == nullptr || target.space != isa::Space::global) return access.fetched();
  return context.step.stores->to_read(access.pointer(), target.region.physical + access.offset(), bytes);
}

}  // namespace warpline::ptx
