#include "warpline/gcn/addressing.h"

#include <algorithm>

namespace warpline::gcn {
namespace {

void copy(std::byte* place, std::byte* own, unsigned bytes, Use use) {
  use == Use::load ? std::memcpy(own, place, bytes) : std::memcpy(place, own, bytes);
}

const char* owner_of(const Target& target) {
  if (target.space == Space::shared) return "the block's shared";
  if (target.space == Space::local) return "the thread's local";
  return target.is_timed() ? "the kernel's dispatch" : "the hostcall";
}

}  // namespace

Target find_other_target(const Op& op, Context& context, Aperture aperture) {
  WorkGroup& group = context.group;
  if (aperture == Aperture::lds) {
    const U32 limit = op.opcode->encoding == Encoding::ds ? context.wave.scalars[kM0] : ~0U;
    return {{base_of(aperture), std::min(group.launch.lds_bytes(), limit), 0, group.lds()}, Space::shared};
  }
  if (aperture == Aperture::scratch) return {{base_of(aperture), group.launch.local_bytes()}, Space::local};
  if (aperture == Aperture::dispatch) return {group.launch.dispatch(), Space::constant};
  return {group.hostcall(context.wave_index).buffer(), Space::shared};
}

void move_global(const isa::Step& step, std::byte* place, U64 physical, std::byte* own, unsigned bytes, Use use) {
  constexpr unsigned kLine = isa::StoreBuffer::kLineBytes;
  isa::StoreBuffer* const stores = step.stores;
  if (stores == nullptr || (use == Use::load && !stores->may_hold(place, bytes))) return copy(place, own, bytes, use);
  for (unsigned done = 0, part = 0; done < bytes; done += part) {
    part = std::min<unsigned>(bytes - done, kLine - (physical + done) % kLine);
    copy(use == Use::load ? stores->to_read(place + done, physical + done, part)
                          : stores->to_write(place + done, physical + done, part),
         own + done, part, use);
  }
}

LanePlaces::LanePlaces(const Op& op, Context& context, const Addresses& addresses, unsigned bytes, Use use)
    : context_(context), bytes_(bytes) {
  isa::MemoryAccess& report = report_access(op, context.step, bytes);
  isa::MirroredLanes mirrored;
  for_each_lane(addresses.lanes, [&](unsigned lane) {
    const U64 address = addresses.of(lane);
    const Target target = find_target(op, context, address);
    const isa::Region& region = target.region;
    Place& place = places_[lane] = {nullptr, region.physical + (address - region.address), target.space,
                                    check(op, lane, address, target, use)};
    if (place.bytes == 0) return;
    if (region.data != nullptr) place.data = region.data + (address - region.address);
    if (region.mirror != nullptr) mirrored.add(*region.mirror, place.data, place.bytes);
    if (target.is_timed()) report.lanes[static_cast<std::size_t>(target.space)] |= LaneMask{1} << lane;
    report.address[lane] = place.physical & -U64{report.bytes};
  });
  if (context.only_locates) return;
  if (use == Use::update && op.result) mirrored.acquire();  // GCN3's atomics have no scope.
  mirrored.prepare(use, op.timing->ordered);
}

unsigned LanePlaces::check(const Op& op, unsigned lane, U64 address, const Target& target, Use use) const {
  const isa::Region& region = target.region;
  const Launch& launch = context_.group.launch;
  const bool is_global = target.space == Space::global;
  const auto describe = [&] {
    return is_global ? isa::describe_global_access(use, bytes_, address, launch.environment)
                     : isa::describe_access_to(owner_of(target), region, use, bytes_, address);
  };
  const bool is_inside = region.contains(address, bytes_) && target.allows(use);
  const unsigned existing =
      is_inside ? bytes_ : (region.contains(address, 1) ? region.address + region.size - address : 0);
  // Compilers round the size of a scalar load up, as hardware checks only pages.
  if (op.opcode->encoding == Encoding::smem && use == Use::load && existing != 0) return existing;
  if (!is_inside && !(is_global && isa::is_tolerated(use, address, region, launch.environment))) {
    const bool overflows =
        target.space == Space::local && launch.program.info.uses_stack && static_cast<S32>(address) > 0;
    if (overflows) context_.fault(isa::FaultKind::stack_overflow, op, lane, "overflows the stack: it " + describe());
    context_.fault(isa::FaultKind::illegal_address, op, lane, describe());
  }
  if (address % alignment_of(target.space, bytes_, use) != 0) {
    context_.fault(isa::FaultKind::misaligned_address, op, lane, "is misaligned: it " + describe());
  }
  if (!is_inside && !launch.program.has_warned) context_.warn(op, lane, describe() + "; such reads give zeros");
  return existing;
}

void LanePlaces::move(unsigned lane, std::byte* own, Use use) const {
  const Place& place = places_[lane];
  std::fill(own + place.bytes, own + bytes_, std::byte{0});
  if (place.bytes == 0) return;
  if (place.space == Space::global)
    return move_global(context_.step, place.data, place.physical, own, place.bytes, use);
  if (place.space != Space::local) return copy(place.data, own, place.bytes, use);
  Vector* const rows = context_.group.scratch(context_.wave_index, place.physical + place.bytes);
  for (unsigned done = 0, part = 0; done < place.bytes; done += part) {
    const U32 offset = place.physical + done;
    part = std::min(place.bytes - done, 4 - offset % 4);
    copy(reinterpret_cast<std::byte*>(&rows[offset / 4][lane]) + offset % 4, own + done, part, use);
  }
}

}  // namespace warpline::gcn
