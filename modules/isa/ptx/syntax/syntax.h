// PTX text as a tree. Names are views into the text, and nothing is resolved yet.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace warpline::ptx {

struct Type {
  enum Kind : std::uint8_t { bits, unsigned_integer, signed_integer, floating, predicate };
  Kind kind = bits;
  std::uint8_t bytes = 4;

  [[nodiscard]] constexpr unsigned words() const { return (bytes + 3U) / 4; }
  [[nodiscard]] constexpr bool is_signed() const { return kind == signed_integer; }
  bool operator==(const Type&) const = default;
};
inline constexpr Type kWord{Type::bits, 4};
inline constexpr Type kDoubleWord{Type::bits, 8};
inline constexpr Type kPredicate{Type::predicate, 1};

/// `name` has no leading dot.
std::optional<Type> type_named(std::string_view name);

enum class StateSpace : std::uint8_t { generic, global, shared, local, constant, param, reg, opaque };

std::optional<StateSpace> space_named(std::string_view name);

struct Operand {
  enum Kind : std::uint8_t {
    symbol,   // `name`, plus `value` bytes.
    integer,  // `value`.
    single,   // `value` holds the bits of a float.
    real,     // `value` holds the bits of a double.
    vector,   // {a, b}
    list,     // (a, b)
    address,  // [a]
    pair,     // a|b
  };
  Kind kind = integer;
  bool negated = false;         // !a
  bool generic = false;         // generic(a), in an initialiser.
  std::uint8_t byte_index = 0;  // 0xFF00(a), in an initialiser.
  std::string_view name{};
  std::uint64_t value = 0;
  std::vector<Operand> elements{};

  [[nodiscard]] bool is_literal() const { return kind == integer || kind == single || kind == real; }
  /// A literal's bits as a value of `type`.
  [[nodiscard]] std::uint64_t bits_as(Type type) const;
};

struct Declaration {
  unsigned line = 0;
  StateSpace space = StateSpace::reg;
  Type type;
  unsigned vector_width = 1;
  unsigned alignment = 1;
  bool is_extern = false;
  std::string_view name;
  std::optional<std::uint64_t> range;  // name<N>
  std::uint64_t elements = 1;          // 0 for an array of unknown size.
  std::vector<Operand> initialiser;    // Flattened.

  [[nodiscard]] std::uint64_t bytes() const { return elements * vector_width * type.bytes; }
};

struct Instruction {
  unsigned line = 0;
  std::string_view text;
  std::string_view opcode;  // With its modifiers.
  std::optional<Operand> guard;
  std::vector<Operand> operands;
};

struct Label {
  unsigned line = 0;
  std::string_view name;
  std::vector<Operand> branch_targets;  // If it names a table instead of a place.
};

struct Body {
  std::vector<std::variant<Instruction, Declaration, Label, Body>> statements;
};

struct Function {
  unsigned line = 0;
  std::string_view name;
  bool is_kernel = false;
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
  std::uint32_t max_threads = 0;  // Each is 0 unless a directive sets it.
  std::uint32_t max_registers = 0;
  std::uint32_t min_blocks = 0;
  std::optional<Body> body;
};

struct SourceFile {
  std::vector<Declaration> variables;
  std::vector<Function> functions;
};

/// The result points into `text`. Throws isa::CodeError.
SourceFile parse(std::string_view text, const std::string& file_name);

[[noreturn]] void throw_code_error(std::string_view file_name, unsigned line, std::string_view message);

}  // namespace warpline::ptx
