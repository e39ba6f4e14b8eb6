#include "warpline/sm/l1_passes.h"

#include <algorithm>
#include <bit>

#include "warpline/core/bits.h"
#include "warpline/sm/sm_config.h"

namespace warpline {
namespace {

unsigned through_data(std::span<const Coalescer::Line> lines) {
  using Sixteen = std::uint8_t __attribute__((vector_size(16)));  // Each has the bits of two words.
  Sixteen even{};
  Sixteen odd{};
  for (const Coalescer::Line& line : lines) {
    const auto bytes = std::bit_cast<Sixteen>(line.bytes);
    even -= (bytes & 0x0f) != 0;
    odd -= (bytes & 0xf0) != 0;
  }
  return std::ranges::max(std::bit_cast<std::array<std::uint8_t, 16>>(even > odd ? even : odd));
}

}  // namespace

L1Passes::L1Passes(unsigned tag_banks, unsigned line_bytes) : line_shift_(std::countr_zero(line_bytes)) {
  const unsigned bank_bits = std::countr_zero(tag_banks);
  for (unsigned position = 0; bank_bits != 0 && position < 64 - line_shift_; ++position) {
    hashed_bits_[position % bank_bits] |= bit(line_shift_ + position);
  }
}

unsigned L1Passes::operator()(std::span<const Coalescer::Line> lines, unsigned lane_bytes) const {
  const unsigned to_registers = ((lane_bytes - 1) >> line_shift_) + 1;
  return lines.size() == 1 ? to_registers : std::max({to_registers, through_tags(lines), through_data(lines)});
}

unsigned L1Passes::through_tags(std::span<const Coalescer::Line> lines) const {
  std::uint64_t counts = 0;  // A byte for each bank.
  for (const Coalescer::Line& line : lines) {
    const auto parity = [&](unsigned i) { return (std::popcount(line.address & hashed_bits_[i]) & 1) << i; };
    counts += bit(8 * (parity(0) | parity(1) | parity(2)));
  }
  return std::ranges::max(std::bit_cast<std::array<std::uint8_t, SmConfig::kMaxTagBanks>>(counts));
}

}  // namespace warpline
