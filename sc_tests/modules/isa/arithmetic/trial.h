// One form of an instruction, with seeded inputs and a kernel that applies it to them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "format.h"

namespace warpline::test {

/// The operands %a, %b, %c and %e. An atomic finds %a in memory, and %e is the carry for what takes one.
/// A lane takes no part in a collective operation if its %e is 0.
using Sample = std::array<Bits, 4>;

struct Outcome {
  Bits value = 0;  // %d.
  Bits extra = 0;  // %p and %q as bits 0 and 1, or the carry, or what an atomic left in memory.

  bool operator==(const Outcome&) const = default;
};

class Trial {
 public:
  /// `line` is an instruction as families.txt describes it.
  explicit Trial(const std::string& line);

  std::string text;  // As PTX.
  std::string mnemonic;
  std::vector<std::string> modifiers;  // With the types.
  std::vector<Format> types;
  std::vector<std::string> operands;
  Format result;                  // Of no width if there is no %d.
  std::array<Format, 4> sources;  // Likewise.

  [[nodiscard]] bool has(std::string_view modifier) const;
  [[nodiscard]] bool is_approximate() const { return has("approx") || has("full"); }
  [[nodiscard]] bool is_atomic() const { return mnemonic == "atom" || mnemonic == "red"; }
  [[nodiscard]] bool is_collective() const { return has("sync"); }
  [[nodiscard]] bool takes_carry() const { return mnemonic == "addc" || mnemonic == "subc" || mnemonic == "madc"; }
  /// The width of the register that holds the result.
  [[nodiscard]] unsigned result_width() const;

  /// Edge cases first, then random values.
  [[nodiscard]] std::vector<Sample> samples(unsigned count) const;
  /// A kernel whose parameters point to samples and to outcomes, one of each for a thread.
  [[nodiscard]] std::string kernel(const std::string& name) const;
};

inline constexpr std::string_view kModuleHead = ".version 8.2\n.target sm_89\n.address_size 64\n";
inline constexpr unsigned kBlockThreads = 128;

/// FNV-1a.
class Digest {
 public:
  void add(Bits word) {
    for (unsigned shift = 0; shift < 64; shift += 8) value_ = (value_ ^ (word >> shift & 0xFF)) * 0x100000001B3;
  }
  [[nodiscard]] Bits value() const { return value_; }

 private:
  Bits value_ = 0xCBF29CE484222325;
};

}  // namespace warpline::test
