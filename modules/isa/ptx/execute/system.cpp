#include "warpline/ptx/execute/system.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cfenv>

#include "warpline/ptx/execute/addressing.h"
#include "warpline/ptx/execute/device_printf.h"
#include "warpline/ptx/execute/lanewise.h"

namespace warpline::ptx {
namespace {

using lanes::make_row;
using lanes::U64;

constexpr std::array<Row, 5> kLaneMasks{
    lanes::kLaneBit,
    make_row([](unsigned lane) { return (1U << lane) - 1; }),
    make_row([](unsigned lane) { return (2U << lane) - 1; }),
    make_row([](unsigned lane) { return ~1U << lane; }),
    make_row([](unsigned lane) { return ~0U << lane; }),
};

struct ReadSpecial {
  template <typename Path>
  static void run(const Op& op, Context& context, Mask active) {
    const auto which = static_cast<Special>(detail_of(op.mode));
    const auto index_from = [which](Special first) {
      return static_cast<unsigned>(which) - static_cast<unsigned>(first);
    };
    const auto give = [&](const Row& row) { lanes::assign<Path>(context.row(op.out[0]), row, active); };
    if (which <= Special::thread_z)
      return give(context.launch.thread_index(context.warp_index, index_from(Special::thread_x)));
    if (which <= Special::block_z)
      return give(lanes::broadcast(context.block.position()[index_from(Special::block_x)]));
    if (which == Special::lane) return give(make_row([](unsigned lane) { return lane; }));
    if (which >= Special::lane_bit) return give(kLaneMasks[index_from(Special::lane_bit)]);
    give(lanes::broadcast(which == Special::warp ? context.warp_index
                                                 : (which == Special::sm ? context.block.sm() : active)));
  }
};

void read_clock(const Op& op, Context& context, Mask active) {
  context.block.note_outside_use();
  const isa::Timepiece& time =
      context.step.timepiece != nullptr ? *context.step.timepiece : context.launch.environment();
  const U64 now = static_cast<Clock>(detail_of(op.mode)) == Clock::cycles ? time.cycle() : time.time_ns();
  for (unsigned index = 0; index < 2; ++index) {
    lanes::assign<lanes::Portable>(context.row(op.out[index]), lanes::broadcast(word_of(now, index)), active);
  }
}

void predicate_logic(const Op& op, Context& context, Mask active) {
  const Mask result = lanes::look_up3(0, context.mask(op.in[1]), context.mask(op.in[0]), detail_of(op.mode));
  context.set_mask(op.out[0], result, active);
}

void sleep(const Op& op, Context& context, Mask active) {
  std::uint32_t longest = 0;
  for (const unsigned lane : LanesOf{active}) longest = std::max(longest, context.row(op.in[0])[lane]);
  context.step.sleep_ns = longest;
}

void trap(const Op& op, Context& context, Mask active) {
  if (active != 0) context.fault(isa::FaultKind::trap, op, lanes::first_lane(active), "stops the kernel");
}

ReadMemory reader(const Op& op, Context& context, unsigned lane) {
  return [&op, &context, lane](U64 address, unsigned bytes) {
    U64 value = 0;
    std::memcpy(&value, locate_generic(op, context, lane, address, bytes), bytes);
    return value;
  };
}

void print(const Op& op, Context& context, Mask active) {
  const Source<U64> formats(op, context, 0);
  const Source<U64> arguments(op, context, 2);
  std::array<Printed, kWidth> printed;  // All lanes read first, as any may find its text absent.
  for (const unsigned lane : LanesOf{active}) {
    printed[lane] = device_printf(formats[lane], arguments[lane], reader(op, context, lane));
  }
  for (const unsigned lane : LanesOf{active}) {
    context.launch.environment().print(printed[lane].text);
    context.row(op.out[0])[lane] = printed[lane].result;
  }
}

void fail_assertion(const Op& op, Context& context, Mask active) {
  if (active == 0) return;
  const unsigned lane = lanes::first_lane(active);
  const auto text = [&](unsigned slot) {
    return read_string(Source<U64>(op, context, slot)[lane], reader(op, context, lane));
  };
  context.fault(
      isa::FaultKind::assertion, op, lane,
      fmt::format("reports {}:{}: {}: Assertion `{}` failed", text(2), context.row(op.in[4])[lane], text(5), text(0)));
}

void allocate(const Op& op, Context& context, Mask active) {
  context.block.note_outside_use();
  const Source<U64> sizes(op, context, 0);
  for (const unsigned lane : LanesOf{active}) {
    const U64 address = context.launch.environment().allocate(sizes[lane]);
    for (unsigned index = 0; index < 2; ++index) context.row(op.out[index])[lane] = word_of(address, index);
  }
}

void release(const Op& op, Context& context, Mask active) {
  const Source<U64> addresses(op, context, 0);
  for (const unsigned lane : LanesOf{active}) {
    if (addresses[lane] == 0 || context.launch.environment().release(addresses[lane])) continue;
    context.fault(isa::FaultKind::illegal_address, op, lane,
                  fmt::format("frees {:#x}, which malloc did not give or which is free already", addresses[lane]));
  }
}

void refuse(const Op& op, Context& context, Mask active) {
  const std::string& reason = context.launch.program().refusals[op.offset];
  context.fault(isa::FaultKind::trap, op, lanes::first_lane(active), "was called, but cannot run: " + reason);
}

}  // namespace

const Handlers kReadSpecial = kVectorised<ReadSpecial>;
const Handlers kReadClock = on_every_path(read_clock);
const Handlers kPredicateLogic = on_every_path(predicate_logic);
const Handlers kNothing = on_every_path([](const Op&, Context&, Mask) {});
const Handlers kSleep = on_every_path(sleep);
const Handlers kTrap = on_every_path(trap);
const Handlers kPrint = on_every_path(print);
const Handlers kFailAssertion = on_every_path(fail_assertion);
const Handlers kAllocate = on_every_path(allocate);
const Handlers kFree = on_every_path(release);
const Handlers kRefuse = on_every_path(refuse);

void with_guard(const Op& op, Context& context, Mask active) {
  const Mask enabled = active & context.where(op.guard);
  isa::RareEvents& rare = context.step.rare;
  rare.any |= enabled != active;
  rare.predicated_off[static_cast<std::size_t>(op.operation)] += std::popcount(active & ~enabled);
  op.guarded(op, context, enabled);
}

void with_rounding(const Op& op, Context& context, Mask active) {
  constexpr std::array kHostModes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(kHostModes[static_cast<std::size_t>(rounding_of(op.mode))]);
  op.wrapped(op, context, active);
  std::fesetround(FE_TONEAREST);
}

}  // namespace warpline::ptx
