#include "warpline/ptx/decode/translator.h"
#include "warpline/ptx/execute/system.h"

namespace warpline::ptx {
namespace {

constexpr std::uint32_t kWarpSlots = 64;
constexpr std::uint32_t kReservedSharedBytes = 1024;

/// The position of `name` among `names`.
std::optional<unsigned> position_of(std::string_view name, std::string_view names) {
  for (unsigned position = 0; !names.empty(); ++position) {
    if (split_off(names, '|') == name) return position;
  }
  return std::nullopt;
}

std::optional<Constant> constant_named(std::string_view name, Program& program) {
  if (const auto axis = position_of(name, "%ntid.x|%ntid.y|%ntid.z"))
    return Constant{.kind = Constant::block_size, .value = *axis};
  if (const auto axis = position_of(name, "%nctaid.x|%nctaid.y|%nctaid.z"))
    return Constant{.kind = Constant::grid_size, .value = *axis};
  if (position_of(name, "%tid.w|%ntid.w|%ctaid.w|%nctaid.w")) return Constant{};
  if (name == "%reserved_smem_offset_cap") return Constant{.value = kReservedSharedBytes};
  if (const auto which = position_of(name,
                                     "%reserved_smem_offset_begin|%reserved_smem_offset_1|%reserved_smem_offset_0|"
                                     "%reserved_smem_offset_end")) {
    program.reserved_shared_bytes = kReservedSharedBytes;
    return Constant{.kind = Constant::reserved_shared_start,
                    .value = *which < 2 ? 0 : kReservedSharedBytes / 2 * (*which - 1)};
  }
  if (name == "%nsmid") return Constant{.kind = Constant::sm_count};
  if (name == "%nwarpid") return Constant{.value = kWarpSlots};
  if (name == "%dynamic_smem_size") return Constant{.kind = Constant::dynamic_shared_bytes};
  if (name == "%total_smem_size") return Constant{.kind = Constant::total_shared_bytes};
  if (const auto word = position_of(name, "%envreg2|%envreg1"))
    return Constant{.kind = Constant::grid_workspace, .value = *word};
  // The driver sets no other environment register, and no profiler sets the performance counters.
  if (name.starts_with("%envreg") || (name.starts_with("%pm") && name.size() > 3 && name[3] < '8')) return Constant{};
  return std::nullopt;
}

}  // namespace

std::optional<Words> read_special_register(std::string_view name, Decoder& decoder) {
  Builder& builder = decoder.builder;
  if (const std::optional<Constant> constant = constant_named(name, decoder.translator.program())) {
    return Words{builder.graph().constant(*constant), kZero};
  }
  if (name == "%gridid") {
    const auto word = [&](std::uint32_t index) {
      return builder.graph().constant({.kind = Constant::launch_number, .value = index});
    };
    return Words{word(0), word(1)};
  }
  // In the order of Special, whose active_lanes has no name.
  constexpr std::string_view kNames =
      "%tid.x|%tid.y|%tid.z|%ctaid.x|%ctaid.y|%ctaid.z|%laneid|%warpid|%smid||"
      "%lanemask_eq|%lanemask_lt|%lanemask_le|%lanemask_gt|%lanemask_ge";
  if (const auto which = position_of(name, kNames)) {
    const Words word = builder.temporaries(1);
    const bool differs_by_lane = name.starts_with("%tid") || name.starts_with("%lane");
    const auto operation = differs_by_lane ? isa::Operation::thread_index : isa::Operation::special_register;
    builder.emit(
        {.handlers = &kReadSpecial, .cost = "s", .operation = operation, .results = word, .mode = detail_bits(*which)});
    return Words{word[0], kZero};
  }
  if (const auto which = position_of(name, "%clock|%clock64|%clock_hi|%globaltimer|%globaltimer_lo|%globaltimer_hi")) {
    const Words time = builder.temporaries(2);
    const auto clock = static_cast<std::uint32_t>(*which < 3 ? Clock::cycles : Clock::nanoseconds);
    builder.emit({.kind = Node::effect,
                  .handlers = &kReadClock,
                  .operation = isa::Operation::move,
                  .results = time,
                  .mode = detail_bits(clock)});
    return name.ends_with("_hi") ? Words{time[1], kZero} : time;
  }
  return std::nullopt;
}

}  // namespace warpline::ptx
