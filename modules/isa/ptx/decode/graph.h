// A function between its text and its Program: basic blocks of operations on 32-bit values and predicates.
#pragma once

// GCC 12 believes that moving a small_vector can read past its inner storage.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif
#include <boost/container/small_vector.hpp>
#pragma GCC diagnostic pop

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "warpline/ptx/execute/context.h"
#include "warpline/ptx/execute/mode.h"

namespace warpline::ptx {

using Value = std::uint32_t;
inline constexpr Value kZero = 0;  // Also the predicate "false".
inline constexpr Value kOnes = 1;  // Also the predicate "true".

/// Inline, or each pass over a long function would wait for the host's memory twice more at every node.
using Words = boost::container::small_vector<Value, 4>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct ValueInfo {
  enum Kind : std::uint8_t { word, predicate, constant };
  Kind kind = word;
  bool temporary = false;  // Written once, and read only within the same instruction of the source.
  Constant definition{};   // Of a constant.
};

/// Operations that lowering recognises.
enum class Idiom : std::uint8_t {
  none,
  move,
  add32,
  subtract32,  // Also a negation.
  add64,
  and32,
  or32,
  other_logic32,
  shift32,
  shift_right32,
  shift64,
  multiply32,
  multiply_add32,
  multiply_wide_signed,
  multiply_wide_unsigned,
  float_add,
  float_subtract,
  float_multiply,
  float_negate,
  float_absolute,
  compare,
  predicate_logic,
};

/// The machine instructions behind an operation, one small letter each. Without lowering, only the first is timed.
///   i integer, f FP32 or multiplier, d FP64, h FP16, s special, t tensor, c control, m load/store,
///   a on either of the first two, w a multiplication with 64 bits of result, p a comparison that guards what follows.
/// The first reads the operation's sources and each other the one before it, unless the letter is followed by its
/// inputs:
///   1 to 9 the instruction that far back, X all sources, A and B the first and second operand, N nothing,
///   L the lower words of the sources, from which it makes that of the result.
using Cost = std::string_view;

struct Access {
  StateSpace space = StateSpace::generic;
  std::uint8_t bytes = 0;
  bool ordered = false;    // Volatile, atomic, acquire or release.
  bool read_only = false;  // Nothing in the kernel writes what it reads.
  bool bypasses_l1 = false;
  std::int64_t offset = 0;
};

/// How the SM is to time an operation whose kind does not say.
/// With an action, it is ordered only if its access is, or if it sleeps.
struct Timing {
  std::optional<isa::Action> action{};
  std::uint8_t wait_limit = 0;
  isa::MatrixFormat format{};
  std::uint16_t multiply_adds = 0;
  std::uint8_t delay = 0;
  bool is_swap_loop = false;
};

struct Node {
  enum Kind : std::uint8_t {
    compute,  // Its results depend on its sources alone. Every other kind before `branch` leads a run.
    load,
    store,
    atomic,
    fence,
    effect,  // Any other thing that must stay where it is.
    collective,
    barrier,
    exit,
    receive,  // Takes what a call or a return has passed.
    branch,   // Its guard is its condition.
    call,     // Its sources are a function's address, then what it passes: a return site, a stack and arguments.
    ret,      // Its sources are a return site, then what it passes.
  };
  Kind kind = compute;
  Idiom idiom = Idiom::none;
  Collective group = Collective::none;
  const Handlers* handlers = nullptr;
  Cost cost = "i";
  std::optional<isa::Operation> operation{};  // Where its kind and cost do not say.
  Words results{};
  Words sources{};
  Value guard = kOnes;
  bool guard_negated = false;
  bool sets_rounding = false;  // Runs with the host in the rounding mode of `mode`.
  std::uint32_t mode = 0;
  std::uint32_t origin = 0;
  Access access{};
  Timing timing{};

  [[nodiscard]] bool is_guarded() const { return guard != kOnes || guard_negated; }
  [[nodiscard]] bool is_access() const { return kind >= load && kind <= atomic; }

  template <typename Visit>
  void for_each_input(Visit visit) const {
    visit(guard);
    for (const Value source : sources) visit(source);
  }
};

using BlockIndex = std::uint32_t;
inline constexpr BlockIndex kNoBlock = ~BlockIndex{0};

/// A collective operation is always first in its block, and a barrier alone in it.
struct BasicBlock {
  std::vector<Node> nodes;
  std::uint32_t source_instructions = 0;
  BlockIndex next = kNoBlock;
  BlockIndex taken = kNoBlock;
};

/// What the text calls a function's values. Only tracing needs it.
struct SourceNames {
  struct Register {
    std::string name;
    Type type;
    Words words;
  };
  struct Condition {
    Value predicate;
    bool negated;
  };

  std::vector<Register> registers;
  std::unordered_map<std::uint32_t, Condition> instructions;  // Their guards, by origin.
};

class Graph {
 public:
  Graph();

  std::vector<BasicBlock> blocks;  // The first is the entry.
  std::vector<ValueInfo> values;
  std::uint32_t function_number = 0;  // In its module.
  bool is_debug = false;              // The assembler would not optimise it.
  bool callees_may_poll = false;      // What a call returns may depend on another thread, or on the time.
  std::optional<SourceNames> names;   // Filled in if it is there.

  Value add_value(ValueInfo::Kind kind, bool temporary = false);
  Value constant(const Constant& constant);
  Value literal(std::uint32_t word) { return constant({.value = word}); }
  Words literal(std::uint64_t bits, unsigned words);

  [[nodiscard]] bool is_constant(Value value) const { return values[value].kind == ValueInfo::constant; }
  [[nodiscard]] std::optional<std::uint32_t> literal_of(Value value) const;
  /// Whether nothing is left of what `result` held before `node`.
  [[nodiscard]] bool overwrites(const Node& node, Value result) const {
    return !node.is_guarded() || values[result].temporary;
  }

 private:
  std::unordered_map<std::uint64_t, Value> constants_;
};

}  // namespace warpline::ptx
