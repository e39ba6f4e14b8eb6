// Gives each value a place in the interpreter's banks, and a register of the modelled machine.
#pragma once

#include <span>
#include <vector>

#include "warpline/ptx/decode/graph.h"

namespace warpline::ptx {

/// Whether a run starts at `nodes[index]`.
inline bool leads_run(const std::vector<Node>& nodes, std::size_t index) {
  return index == 0 || (nodes[index].kind != Node::compute && nodes[index].kind < Node::branch);
}

/// Links the machine instructions of one operation, if no register of its result can.
inline constexpr isa::Register kChainRegister = 1;
inline constexpr isa::Register kFirstRegister = 2;

struct Allocation {
  std::vector<Slot> slots;               // By value.
  std::vector<isa::Register> registers;  // By value; none for a constant, or for a result that nothing reads.
  std::uint32_t peak_words = 0;          // The most that are live at once.
};

/// One for each function; the first is the kernel. Also fills in the program's constants, the sizes of its banks, and
/// the kernel's undefined slots.
std::vector<Allocation> allocate(std::span<const Graph> functions, Program& program);

}  // namespace warpline::ptx
