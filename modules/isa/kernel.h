// The seam between an instruction set and the SM: Module -> Kernel -> Grid -> Block -> Step.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "warpline/isa/environment.h"
#include "warpline/isa/instruction.h"

namespace warpline::isa {

class RunTally;
class StoreBuffer;

struct Dim3 {
  std::uint32_t x = 1, y = 1, z = 1;
  [[nodiscard]] std::uint64_t count() const { return std::uint64_t{x} * y * z; }
};

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  std::uint32_t dynamic_shared_bytes = 0;
  std::uint32_t stack_bytes = 1024;  // Per thread, for a kernel whose stack has no bound of its own.
  std::uint64_t grid_workspace = 0;  // The address at which the blocks of a cooperative launch meet.
  std::uint64_t number = 0;          // Tells this launch from all others.
};

/// One bit for each warp of a block.
using WarpMask = std::uint64_t;

/// What few runs have to count. A step only adds to it.
struct RareEvents {
  bool any = false;
  bool diverged = false;
  std::array<std::uint32_t, kOperationCount> predicated_off{};  // Lanes.
};

/// Sums over some runs.
struct RunCounts {
  std::uint32_t runs = 0;
  std::uint32_t accesses = 0;
  std::uint32_t instructions = 0;
  std::uint32_t source_instructions = 0;
};

/// The outcome of executing a run: a leading instruction of any kind, then instructions that touch only registers.
/// The whole run executes at once, and the SM replays its timing. Instructions live as long as their grid.
struct Step {
  // Set by the caller.
  bool wants_addresses = true;           // If false, `access` may be left as it is.
  StoreBuffer* stores = nullptr;         // Takes the stores to global memory, if set. That needs the addresses.
  const Timepiece* timepiece = nullptr;  // If the SM's time is not the environment's.
  /// A caller that wants no addresses may allow several runs. The step then describes the last. The earlier ones are
  /// not ordered, do not give way and release no warp.
  std::uint32_t most_runs = 1;
  RunTally* tally = nullptr;  // If set, it learns which those earlier runs were.

  // Of those earlier runs. A step only adds to these, even if it throws.
  RunCounts earlier;
  std::uint64_t earlier_thread_instructions = 0;

  const Instruction* begin = nullptr;  // Never empty. `begin` is what Block::next gave.
  const Instruction* end = nullptr;
  std::uint32_t source_instructions = 0;  // How many of the program's own instructions the run stands for.
  LaneMask lanes = 0;                     // The lanes on this path, whatever their guard predicates.

  const Instruction* next = nullptr;  // Leads the warp's next run. Null if the warp has exited or must wait.
  bool exited = false;
  WarpMask released = 0;               // Other warps that had to wait and now can go on.
  MemoryAccess access;                 // Valid if `begin` is an access.
  Progress progress = Progress::none;  // Left as it is, unless `begin` uses a barrier in shared memory.
  std::uint32_t sleep_ns = 0;          // Valid if `begin` is a sleep: the most that a lane asked for.
  RareEvents rare;
};

/// A warp at one moment.
struct Glimpse {
  std::uint64_t digest = 0;  // Of all that its future depends on, but for global memory and barriers.
  bool can_run = false;
  bool has_exited = false;
};

/// For a message about a warp that is stuck.
struct Whereabouts {
  std::string thread;  // One of its own, with its block and kernel.
  std::string doing;
};

/// A resident thread block.
class Block {
 public:
  virtual ~Block() = default;
  /// The instruction that leads the next run of a warp that has not exited and need not wait.
  [[nodiscard]] virtual const Instruction& next(unsigned warp) const = 0;
  /// Executes the warp's next run. Throws Fault, also when it leaves every live warp of the block waiting; or Absent.
  virtual void step(unsigned warp, Step& step) = 0;
  /// Whether the warp's next run, which is ordered, acts on anything that other SMs can see. Such a run must execute
  /// with no StoreBuffer. If so, this fills in its instructions, lanes and access, and changes nothing. Throws Fault.
  [[nodiscard]] virtual bool foresee(unsigned /*warp*/, Step& /*step*/) { return false; }
  /// By warp. Empty if the block cannot hang.
  [[nodiscard]] virtual std::vector<Glimpse> glimpse() const { return {}; }
  /// Of a warp that has not exited.
  [[nodiscard]] virtual Whereabouts whereabouts(unsigned /*warp*/) const { return {}; }
};

/// One launch of a kernel. It outlives its blocks, which different host threads may start and step at once.
class Grid {
 public:
  virtual ~Grid() = default;
  /// For each thread, its stack included.
  [[nodiscard]] virtual std::uint32_t local_bytes() const = 0;
  /// `index` counts blocks with x fastest.
  [[nodiscard]] virtual std::unique_ptr<Block> start_block(std::uint64_t index, unsigned sm) = 0;
};

struct KernelParameter {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

struct KernelInfo {
  std::string name;  // As in the code: mangled.
  unsigned warp_width = 32;
  std::vector<KernelParameter> parameters;
  std::uint32_t parameter_bytes = 0;
  std::uint32_t static_shared_bytes = 0;
  std::uint32_t local_bytes = 0;          // Per thread.
  std::uint32_t estimated_registers = 0;  // 32-bit registers per thread on the real machine.
  std::uint32_t scalar_registers = 0;     // Per warp.
  std::uint32_t max_block_threads = 0;    // The kernel's own bound; 0 if it has none.
  Register scoreboard_registers = 0;      // The highest that any instruction names.
  bool uses_heap = false;                 // It calls Environment::allocate or release.
  bool uses_stack = false;                // It recurses, or allocates on its stack.
  bool may_wait = false;                  // It reads a clock, or has a load that could poll other blocks.
};

/// A machine instruction, and where it came from.
struct ListingLine {
  Operation operation{};
  std::string text;  // Of the program's own instruction, which may stand for several.
  std::uint32_t line = 0;
  std::string source_file = {};  // Of the user's code, if the program says.
  std::uint32_t source_line = 0;

  bool operator==(const ListingLine&) const = default;
};

class Kernel {
 public:
  virtual ~Kernel() = default;
  [[nodiscard]] virtual const KernelInfo& info() const = 0;
  /// By Instruction::number.
  [[nodiscard]] virtual std::vector<ListingLine> listing() const = 0;
  /// `arguments` holds info().parameter_bytes.
  [[nodiscard]] virtual std::unique_ptr<Grid> launch(const LaunchShape& shape, std::vector<std::byte> arguments,
                                                     Environment& environment) const = 0;
};

/// A global or constant variable, within its module's data.
struct Variable {
  std::string name;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// Kernels and the variables that they share.
class Module {
 public:
  virtual ~Module() = default;
  [[nodiscard]] virtual const std::vector<Variable>& variables() const = 0;
  [[nodiscard]] virtual std::uint64_t data_bytes() const = 0;
  /// Puts the variables in `data`, which is 256-byte aligned, and initialises all of it.
  /// A module that has data needs this before the first call to kernel().
  virtual void place_data(const Region& data) = 0;
  /// Decodes the kernel on first use, and throws CodeError if it cannot run. Null if there is none of that name.
  [[nodiscard]] virtual const Kernel* kernel(const std::string& name) = 0;
};

}  // namespace warpline::isa
