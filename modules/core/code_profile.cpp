#include "warpline/core/code_profile.h"

#include <numeric>

#include "warpline/isa/demangle.h"

namespace warpline {

std::uint64_t InstructionCounts::all_slots() const { return std::reduce(slots.begin(), slots.end()); }

InstructionCounts& InstructionCounts::operator+=(const InstructionCounts& other) {
  lanes += other.lanes;
  for (std::size_t reason = 0; reason < kStallCount; ++reason) slots[reason] += other.slots[reason];
  return *this;
}

CodeProfile::CodeProfile(std::uint32_t number, const isa::Kernel& kernel)
    : id(number), name(isa::demangled(kernel.info().name)), listing(kernel.listing()), counts(listing.size()) {}

}  // namespace warpline
