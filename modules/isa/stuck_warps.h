#pragma once

#include <span>
#include <string>

namespace warpline::isa {

class Block;
struct Instruction;

/// Whether it can read what another thread has just written.
bool may_poll(const Instruction& instruction);

/// A line for each group of warps that do the same. Each line starts with its line break.
std::string describe_stuck_warps(std::span<const Block* const> blocks);

}  // namespace warpline::isa
