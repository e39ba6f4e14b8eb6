#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "warpline/cache/replacement.h"
#include "warpline/core/address_map.h"

namespace warpline {

/// Which lines a set-associative cache holds. `Line` is what the cache keeps for each: a trivial type with an
/// `address`. Host memory is touched only as lines arrive.
template <typename Line>
class TagArray {
 public:
  /// The outcome of a search: valid until the array changes.
  struct Lookup {
    Line* line = nullptr;  // Null if it is absent.
    std::uint32_t set = 0;
    std::uint8_t way = 0;
    std::uint8_t fingerprint = 0;
  };

  TagArray(std::uint64_t lines, unsigned ways, const std::string& replacement)
      : ways_(std::min<std::uint64_t>(ways, lines)),
        interleave_(lines / ways_),
        policy_(replacement_policies().make(replacement)),
        lines_(std::make_unique_for_overwrite<Line[]>(lines)) {}

  /// `number` picks the set. It should be dense over the lines that can come here.
  [[nodiscard]] Lookup find(std::uint64_t address, std::uint64_t number) {
    if (sets_.empty()) [[unlikely]] {
      sets_.resize(interleave_.count());
    }
    const auto [set, index] = interleave_(number);
    const auto fingerprint = static_cast<std::uint8_t>((index + (index >> 7) + (index >> 14)) | 0x80);
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(sets_[set].fingerprints == fingerprint);
    // Bit 8 * i stands for way i, and the bit above it for way i + 8.
    constexpr std::uint64_t kOnes = 0x0101010101010101;
    for (std::uint64_t matches = (halves[0] & kOnes) | (halves[1] & kOnes << 1); matches != 0; matches &= matches - 1) {
      const unsigned position = std::countr_zero(matches);
      const auto way = static_cast<std::uint8_t>(position / 8 + position % 8 * 8);
      if (Line& line = at(set, way); line.address == address) return {&line, set, way, fingerprint};
    }
    return {nullptr, set, 0, fingerprint};
  }

  /// Uses the line that was searched for. An absent one starts as zeros, in place of one that is shown to `evict`.
  template <typename Evict>
  Line& use(const Lookup& lookup, std::uint64_t address, Evict&& evict) {
    Set& set = sets_[lookup.set];
    if (lookup.line != nullptr) {
      policy_->reused(set.history, lookup.way);
      return *lookup.line;
    }
    const bool is_full = set.used == ways_;
    const unsigned way = is_full ? policy_->victim(set.history, ways_) : set.used++;
    Line& line = at(lookup.set, way);
    if (is_full) evict(line);
    policy_->inserted(set.history, way);
    set.fingerprints[way] = lookup.fingerprint;
    line = Line{};
    line.address = address;
    return line;
  }

  /// Numbers the places of lines, from 0 up to the capacity that the array was built with.
  [[nodiscard]] std::size_t place_of(const Line& line) const { return &line - lines_.get(); }

  template <typename Visit>
  void for_each(Visit&& visit) {
    for (unsigned set = 0; set < sets_.size(); ++set) {
      for (unsigned way = 0; way < sets_[set].used; ++way) visit(at(set, way));
    }
  }

  void clear() { sets_.clear(); }

  /// Clears it and sets its capacity, which is at least one set and at most what it was built with.
  void resize(std::uint64_t lines) {
    clear();
    interleave_ = Interleave(std::max<std::uint64_t>(lines / ways_, 1));
  }

 private:
  /// Seven bits of each tag, so that a search compares all ways at once and reads one line at most, as a rule.
  using Fingerprints = std::uint8_t __attribute__((vector_size(kMaxWays)));

  struct Set {
    Fingerprints fingerprints{};
    ReplacementPolicy::History history = 0;
    unsigned used = 0;
  };

  /// Way by way, so that a cache with few lines in it touches few pages.
  Line& at(unsigned set, unsigned way) { return lines_[std::size_t{way} * interleave_.count() + set]; }

  unsigned ways_;
  Interleave interleave_;
  std::unique_ptr<ReplacementPolicy> policy_;
  std::unique_ptr<Line[]> lines_;
  std::vector<Set> sets_;  // Empty until the first search.
};

}  // namespace warpline
