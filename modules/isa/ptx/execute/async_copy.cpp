#include "warpline/ptx/execute/async_copy.h"

#include <fmt/core.h>

#include "warpline/ptx/execute/addressing.h"
#include "warpline/ptx/execute/lanewise.h"

namespace warpline::ptx {
namespace {

/// Adds a lane to an access that is not linear, if its address is in global or local memory.
void report_lane(const Op& op, Context& context, unsigned lane) {
  const std::uint64_t address = address_in(op, context, lane, op.space);
  const Target target = find_target(context, op.space, op.site, address);
  if (target.space > isa::Space::local || !target.region.contains(address, 1)) return;
  isa::MemoryAccess& access = context.step.access;
  access.lanes[static_cast<std::size_t>(target.space)] |= isa::LaneMask{1} << lane;
  access.address[lane] = target.region.physical + (address - target.region.address);
}

/// Byte by byte, as the allocation may end where the source does.
[[gnu::noinline]] void copy_part(const Op& op, Context& context, unsigned lane, unsigned bytes, std::byte* to) {
  const std::uint64_t address = address_in(op, context, lane, op.space);
  const std::uint32_t size = context.row(op.in[4])[lane];
  if (size > bytes)
    context.fault(isa::FaultKind::trap, op, lane, fmt::format("reads {} bytes for a copy of {}", size, bytes));
  if (size != 0 && address % bytes != 0) {
    context.fault(isa::FaultKind::misaligned_address, op, lane,
                  fmt::format("is misaligned: it copies {} bytes from {:#x}", bytes, address));
  }
  std::fill_n(to, bytes, std::byte{0});
  for (unsigned index = 0; index < size; ++index) to[index] = *locate_generic(op, context, lane, address + index, 1);
  if (size != 0) report_lane(op, context, lane);
}

template <unsigned kBytes>
struct Copy {
  template <typename Path>
  static void run(const Op& op, Context& context, Mask active) {
    Op store = op;
    store.in[0] = op.in[2];
    store.offset = context.row(op.in[3])[0];
    store.space = StateSpace::shared;
    const LanePointers to = locate<Path, kBytes>(store, context, active, Direction::write);

    const Row& sizes = context.row(op.in[4]);
    const Mask partial = active & lanes::lanes_where<Path>([&](unsigned lane) { return sizes[lane] ^ kBytes; });
    const LanePointers from = locate<Path, kBytes>(op, context, active & ~partial, Direction::read);
    for (const unsigned lane : LanesOf{active & ~partial}) std::memcpy(to[lane], from[lane], kBytes);

    if (context.step.wants_addresses) report_destinations(context, active, to);
    for (const unsigned lane : LanesOf{partial}) copy_part(op, context, lane, kBytes, to[lane]);
  }

 private:
  static void report_destinations(Context& context, Mask active, const LanePointers& to) {
    isa::MemoryAccess& access = context.step.access;
    if (access.linear) {
      for (unsigned lane = 1; lane < kWidth; ++lane) access.address[lane] = access.address_of(lane);
    }
    access.linear = false;
    access.lanes[static_cast<std::size_t>(isa::Space::shared)] = isa::LaneMask{active} << kWidth;
    for (const unsigned lane : LanesOf{active})
      access.address[kWidth + lane] = to[lane] - context.block.shared_memory();
  }
};

void prefetch(const Op& op, Context& context, Mask active) {
  if (!context.step.wants_addresses) return;
  report_access(op, context, isa::Space::global, 0, 1).linear = false;
  for (const unsigned lane : LanesOf{active}) report_lane(op, context, lane);
}

}  // namespace

const Handlers& copy_handlers(unsigned bytes) {
  if (bytes == 16) return kVectorised<Copy<16>>;
  return bytes == 8 ? kVectorised<Copy<8>> : kVectorised<Copy<4>>;
}

const Handlers kPrefetch = on_every_path(prefetch);

}  // namespace warpline::ptx
