// A kernel, decoded: operations for the interpreter, and beside them the machine instructions that the SM times.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "warpline/isa/kernel.h"
#include "warpline/isa/lanes/row.h"
#include "warpline/ptx/syntax/syntax.h"

namespace warpline::ptx {

using lanes::kAllLanes;
using lanes::kWidth;
using lanes::LanesOf;
using lanes::Mask;
using lanes::Row;

/// Generic addresses of memory that is not global have these upper words, which no host pointer has.
inline constexpr std::uint32_t kSharedWindow = 0x10000;
inline constexpr std::uint32_t kLocalWindow = 0x20000;
inline constexpr std::uint32_t kParameterWindow = 0x30000;
inline constexpr std::uint32_t kCodeWindow = 0x40000;
/// The lower word of a function's address is its number in its module, times this.
inline constexpr std::uint32_t kFunctionStride = 16;
/// Of the local memory of a called function.
inline constexpr std::uint32_t kFrameAlignment = 16;

constexpr std::uint64_t aligned_up(std::uint64_t offset, std::uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

/// A word that is the same for every thread of a launch.
struct Constant {
  enum Kind : std::uint8_t {
    literal,
    parameter,         // `bytes` bytes at offset `value`.
    signed_parameter,  // The same, extended with its sign.
    block_size,        // Along axis `value`.
    grid_size,         // Along axis `value`.
    dynamic_shared_bytes,
    total_shared_bytes,
    dynamic_shared_start,   // Plus `value`.
    reserved_shared_start,  // Plus `value`.
    sm_count,
    grid_workspace,  // Word `value` of it.
    launch_number,   // Likewise.
  };
  Kind kind = literal;
  std::uint8_t bytes = 4;
  std::uint32_t value = 0;

  bool operator==(const Constant&) const = default;
  [[nodiscard]] std::uint64_t key() const { return std::uint64_t{value} << 16 | bytes << 8 | kind; }
};

enum class Bank : std::uint8_t {
  warp,      // Registers.
  scratch,   // Registers that die within their run: all warps use the same few cache lines for these.
  constant,  // One row for each Constant.
};
inline constexpr std::size_t kBankCount = 3;
inline constexpr unsigned kScratchRows = 48;
inline constexpr unsigned kScratchPredicates = 32;

/// Where an operand is: a row, or a predicate's mask. A constant's row also serves as a mask.
struct Slot {
  static constexpr std::size_t kReach = std::size_t{4} << 24;  // In bytes.
  std::uint32_t bank : 8;
  std::uint32_t word : 24;
};

struct Guard {
  Slot predicate{};
  Mask flip = 0;
};

struct Op;
struct Context;
/// Executes an operation in the given lanes. It reads all its operands before it writes any result.
using Handler = void (*)(const Op&, Context&, Mask);

inline constexpr std::size_t kNearSources = 8;
inline constexpr std::size_t kNearResults = 4;

struct alignas(64) Op {
  Handler execute = nullptr;
  // The first few operands. A 64-bit one takes two slots, low word first.
  std::array<Slot, kNearSources> in{};
  std::array<Slot, kNearResults> out{};
  std::uint32_t mode = 0;  // See Mode.
  std::uint32_t link = 0;  // How a stretch executes it with no call, if it can. See shortcuts.h.

  // An access goes to in[0], in[1] plus `offset`; its data follows from in[2].
  std::int64_t offset = 0;
  std::uint32_t site = 0;  // Numbers the kernel's accesses.
  StateSpace space = StateSpace::generic;
  bool bypasses_l1 = false;
  bool discards_result = false;  // Nothing reads it.
  isa::Operation operation{};

  // Guards, rounding modes and shortcuts are handlers that wrap the operation's own.
  Guard guard;
  Handler guarded = nullptr;
  Handler wrapped = nullptr;   // By a rounding mode or a shortcut.
  std::uint32_t origin = 0;    // Index into Program::origins.
  bool only_computes = false;  // Its results depend on its sources alone, and it has no other effect.

  // All the operands, for an operation that may have more than `in` and `out` hold.
  const Slot* operands = nullptr;
  std::uint32_t source_count = 0;
  std::uint32_t result_count = 0;
  [[nodiscard]] Slot source(unsigned index) const { return operands[index]; }
  [[nodiscard]] Slot result(unsigned index) const { return operands[source_count + index]; }
};

/// An operation that lanes do together, wherever in the code each is.
/// in[0] names the lanes that take part; in[1] and in[2] are what a lane offers to the others.
enum class Collective : std::uint8_t { none, barrier, sync, shuffle, vote, match, reduce };

struct Run;

/// Of the diverged paths of a warp, the one with the lowest rank goes first, so that they meet again early.
struct Edge {
  enum Kind : std::uint8_t { forward, loop, polling_loop };
  const Run* run = nullptr;
  std::uint32_t rank = 0;
  Kind kind = forward;
};

/// A run and those after it in its basic block, as far as they can execute at once if nobody times them.
struct Stretch {
  isa::RunCounts counts;
  const Run* last = nullptr;
  const Op* last_op = nullptr;  // Exclusive.
  bool ends_step = false;       // The last run is ordered or gives way, and the SM must hear of that.
};

/// What one step executes.
struct Run {
  enum Ending : std::uint8_t {
    proceed,  // To `next`, which is in the same basic block.
    branch,   // To `taken` in the lanes where `condition` holds, else to `next`.
    call,     // To the function that its last operation names, which returns to `next`.
    ret,
    barrier,
    exit,
  };
  Stretch stretch;
  const Op* first_op = nullptr;
  const Op* last_op = nullptr;  // Exclusive.
  const isa::Instruction* begin = nullptr;
  const isa::Instruction* end = nullptr;
  std::uint32_t source_instructions = 0;
  Ending ending = proceed;
  Collective collective = Collective::none;  // Of the first operation.
  bool is_predicated = false;                // The machine has no such branch, and issues the code on both sides.
  bool is_skipped = false;                   // It only times such code where no lane takes it, and has no operations.
  Guard condition;
  Edge next;
  Edge taken;
  Handler foresee = nullptr;  // For its first operation, if that is ordered and may act beyond the SM.
};

struct Origin {
  unsigned line = 0;
  std::string_view text;
  std::string_view source_file{};  // Of the user's own code, where the PTX says.
  unsigned source_line = 0;

  [[nodiscard]] std::string text_on_one_line() const;
};

class LoopState;
class SourceMap;
enum class SimdPath;

struct Program {
  isa::KernelInfo info;
  SimdPath simd{};
  std::function<const SourceMap&()> source_map;  // For tracing. The first call makes it.
  std::string file_name;
  std::vector<Origin> origins;
  std::vector<Op> ops;
  std::vector<isa::Instruction> instructions;
  std::vector<std::uint32_t> instruction_origins;
  std::vector<Slot> operands;
  std::vector<Run> runs;  // The first is the entry. They point into the other vectors.
  std::vector<Constant> constants;
  std::uint32_t sites = 0;
  std::uint32_t warp_bytes = 0;  // Of Bank::warp: predicates, then rows.
  std::uint32_t predicate_bytes = 0;
  std::vector<Slot> undefined_rows;        // May be read before they are written, and so start as zeros.
  std::vector<Slot> undefined_predicates;  // Likewise.

  std::vector<Edge> entries;         // By function number. Those that the kernel cannot call have no run.
  std::vector<Edge> return_sites;    // One for each call.
  std::uint32_t frame_rows = 0;      // Bank::warp of a called function: each depth of calls has its own.
  std::uint32_t passed_rows = 0;     // The most words that a call or return passes.
  std::deque<std::string> refusals;  // Why some functions that a pointer may reach cannot run.

  std::uint32_t dynamic_shared_start = 0;
  std::uint32_t reserved_shared_bytes = 0;  // What the system keeps after the block's own, if the kernel uses that.
  isa::Region constant_data;                // Where it was placed. Constant addresses are offsets into it.
  mutable bool has_warned = false;
  mutable std::shared_ptr<const LoopState> loop_state;  // The first look for a hang makes it.

  /// The text of one of `origins`, and where it is.
  [[nodiscard]] std::string describe(std::uint32_t origin) const;
};

}  // namespace warpline::ptx
