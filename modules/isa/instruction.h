// What an SM needs to time an instruction, whatever instruction set it came from.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "warpline/isa/operation.h"

namespace warpline::isa {

using LaneMask = std::uint64_t;
inline constexpr unsigned kMaxLanes = 64;

/// The pipeline that an instruction occupies.
enum class Unit : std::uint8_t {
  integer,  // Also logic, compares, selects and moves.
  fp32,     // Also integer multiplies, which share the multiplier.
  fp64,
  fp16,
  special,  // Transcendentals, conversions and bit counts.
  tensor,
  control,
  load_store,
};
inline constexpr std::size_t kUnitCount = 8;

enum class Action : std::uint8_t {
  compute,  // Its result is ready after its unit's latency.
  branch,
  sleep,  // For Step::sleep_ns, so it is ordered. GCN's sleeps for `delay` times 64 cycles instead.
  shuffle,
  commit_copies,    // Closes the warp's open group of copies.
  wait_for_counts,  // GCN's s_waitcnt. Its `wait_limit` comes from count_limits().
  multiply,         // Of matrices. It takes two entries: the second only names the registers that the first cannot.
  wait,             // Issues once the warp has at most `wait_limit` accesses in flight. A fence waits for none.
  wait_for_copies,  // Issues once all but the newest `wait_limit` groups of copies have landed.
  load,             // From here on, accesses. Only a run's first instruction can be one.
  store,
  atomic,
  load_matrix,  // From shared memory, eight lanes at a time.
  texture,      // A load through the texture unit.
  prefetch,     // A load that has no result.
  copy,         // Loads the global lanes of its access into the shared ones, while the warp goes on.
  poll,         // From here on, uses of a barrier in shared memory. They are ordered, and report their Progress.
  arrive,
  arrive_after_copies,  // Others see the arrival only when the warp's copies so far have landed.
};

/// What a use of a barrier in shared memory found or brought about.
enum class Progress : std::uint8_t {
  none,
  stuck,  // No lane of the warp can get past its poll yet.
  phase_complete,
};

/// What a tensor unit multiplies. Each has its own rate. `f16` also adds in 16 bits, and `f16_f32` in 32.
enum class MatrixFormat : std::uint8_t { f16, f16_f32, bf16, tf32, f64, fp8, int8, int4, b1 };
inline constexpr std::size_t kMatrixFormatCount = 9;

/// How GCN's arbiter and counters sort instructions. With any but `none`, an instruction names no registers: its wave
/// waits for it, or for its wait counters if it is an access. The scalar unit is Unit::control.
enum class Category : std::uint8_t { none, vector, scalar, scalar_memory, branch, internal, lds, buffer, flat };

/// The most accesses that may be left in flight: of vector memory, and of LDS and scalar memory. 15 is no limit.
constexpr std::uint8_t count_limits(unsigned vm, unsigned lgkm) { return static_cast<std::uint8_t>(vm | lgkm << 4); }

/// Names a value for the scoreboard: any kind of register, from 1 to KernelInfo::scoreboard_registers.
using Register = std::uint16_t;
inline constexpr Register kNoRegister = 0;

/// One instruction of the modelled machine.
struct Instruction {
  Unit unit = Unit::integer;
  Action action = Action::compute;
  std::uint8_t operand_words = 0;  // 32-bit register-file reads and writes per lane.
  std::uint8_t wait_limit = 0;
  /// It sees or shows when it executes, as atomics, volatile accesses, fences and clock reads do, so it executes as it
  /// issues. Any other may execute earlier, in program order. Only a run's first instruction can be ordered.
  bool ordered : 1 = false;
  /// It loads a value that the code then updates in place. On hardware the block's other warps catch up during its
  /// latency, and programs whose warps repeat each other's work rely on that, so they go next here too.
  bool gives_way : 1 = false;
  /// An atomic that shared memory lacks. There it is a loop of load, compute and swap, until each lane has had its way.
  bool is_swap_loop : 1 = false;
  Operation operation = Operation::integer;
  MatrixFormat format = MatrixFormat::f16;  // Of a multiply.
  Category category = Category::none;
  std::uint16_t multiply_adds = 0;
  std::uint8_t delay = 0;   // These two are of a computation: how much later than others of its unit its result comes,
  std::uint8_t passes = 1;  // and how many times as long it holds that unit, or shared memory.
  std::array<Register, 4> writes{};  // Both are filled from the front.
  std::array<Register, 6> reads{};
  std::uint32_t number = 0;  // In its kernel's listing.

  /// Whether an access brings its warp a value.
  [[nodiscard]] bool has_result() const {
    if (category == Category::none) return writes.front() != kNoRegister;
    return action != Action::store && operation != Operation::reduction;
  }
};

enum class Space : std::uint8_t { global, local, shared, constant };
inline constexpr std::size_t kSpaceCount = 4;

/// Where the lanes of one access went. A warp of 32 lanes may use the upper 32 for more addresses.
struct MemoryAccess {
  std::array<LaneMask, kSpaceCount> lanes{};  // By Space: a generic access may reach several.
  std::uint8_t bytes = 0;                     // Per lane: a power of two, to which addresses are aligned.
  bool bypasses_l1 = false;                   // Volatile, acquire, release, or cached in L2 only.
  /// If set, only address[0] is filled and lane i is at address[0] + i * stride, with a stride of 0 or `bytes`.
  bool linear = false;
  std::uint8_t stride = 0;
  /// Physical for global and constant lanes; an offset into the block's or thread's memory for shared and local.
  std::array<std::uint64_t, kMaxLanes> address{};

  [[nodiscard]] LaneMask lanes_in(Space space) const { return lanes[static_cast<std::size_t>(space)]; }
  [[nodiscard]] std::uint64_t address_of(unsigned lane) const {
    return linear ? address[0] + std::uint64_t{lane} * stride : address[lane];
  }
};

}  // namespace warpline::isa
