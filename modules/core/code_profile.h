#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "warpline/core/stall.h"
#include "warpline/isa/kernel.h"

namespace warpline {

struct InstructionCounts {
  std::uint64_t lanes = 0;
  std::array<std::uint64_t, kStallCount> slots{};  // By Stall. Those of `selected` are the times that it issued.

  [[nodiscard]] std::uint64_t issued() const { return slots[static_cast<std::size_t>(Stall::selected)]; }
  [[nodiscard]] std::uint64_t all_slots() const;
  InstructionCounts& operator+=(const InstructionCounts& other);
  bool operator==(const InstructionCounts&) const = default;
};

/// Where a kernel's issue slots went, over all its launches. It outlives the kernel's module.
struct CodeProfile {
  CodeProfile(std::uint32_t number, const isa::Kernel& kernel);

  std::uint32_t id;  // Counts from 1.
  std::string name;  // Demangled.
  std::vector<isa::ListingLine> listing;
  std::vector<InstructionCounts> counts;  // Both by Instruction::number.
};

}  // namespace warpline
