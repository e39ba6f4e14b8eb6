// PTX text as a tree. Names are views into the text, and nothing is resolved yet.
#pragma once

#include <cstdint>
#include <map>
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
    element,  // name[a]
  };
  Kind kind = integer;
  bool negated = false;         // !a, or -a in vmad.
  bool is_unsigned = false;     // Of an integer, in a constant expression.
  bool generic = false;         // generic(a), in an initialiser.
  std::uint8_t byte_index = 0;  // 0xFF00(a), in an initialiser.
  std::string_view name{};
  std::uint64_t value = 0;
  std::vector<Operand> elements{};

  [[nodiscard]] bool is_literal() const { return kind == integer || kind == single || kind == real; }
  /// A literal's bits as a value of `type`.
  [[nodiscard]] std::uint64_t bits_as(Type type) const;
};

/// Which files of a linked program can see a name.
enum class Linkage : std::uint8_t {
  file,
  external,  // Declared here and defined elsewhere.
  visible,
  weak,  // Visible, unless another file defines it too.
};

struct Declaration {
  unsigned line = 0;
  unsigned unit = 0;  // Index into SourceFile::units.
  StateSpace space = StateSpace::reg;
  Type type;
  unsigned vector_width = 1;
  unsigned alignment = 1;
  Linkage linkage = Linkage::file;
  std::string_view name;
  std::optional<std::uint64_t> range;  // name<N>
  std::uint64_t elements = 1;          // 0 for an array of unknown size.
  std::vector<Operand> initialiser;    // Flattened.

  [[nodiscard]] std::uint64_t bytes() const { return elements * vector_width * type.bytes; }
};

/// Where in the user's own source an instruction came from. Line 0 is unknown.
struct SourceLine {
  unsigned file = 0;
  unsigned line = 0;
};

struct Instruction {
  unsigned line = 0;
  SourceLine source;
  std::string_view text;
  std::string_view opcode;  // With its modifiers.
  std::optional<Operand> guard;
  std::vector<Operand> operands;
};

struct Signature {
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
};

struct Label {
  enum Kind : std::uint8_t { place, branch_targets, call_targets, call_prototype };
  unsigned line = 0;
  std::string_view name;
  Kind kind = place;
  std::vector<Operand> targets{};
  Signature prototype{};
};

struct Body {
  std::vector<std::variant<Instruction, Declaration, Label, Body>> statements;
};

/// Visits the statements of one kind, in inner blocks too.
template <typename Statement, typename Visit>
void for_each_in(const Body& body, const Visit& visit) {
  for (const auto& statement : body.statements) {
    if (const auto* wanted = std::get_if<Statement>(&statement)) visit(*wanted);
    if (const auto* inner = std::get_if<Body>(&statement)) for_each_in<Statement>(*inner, visit);
  }
}

struct Function {
  unsigned line = 0;
  unsigned unit = 0;
  std::string_view name;
  Linkage linkage = Linkage::file;
  bool is_kernel = false;
  Signature signature;
  std::uint32_t max_threads = 0;  // Each is 0 unless a directive sets it.
  std::uint32_t max_registers = 0;
  std::uint32_t min_blocks = 0;
  std::optional<Body> body;
};

/// The text from one .version directive to the next: what one run of the compiler wrote.
struct Unit {
  bool is_debug = false;  // Built with -G.
  std::map<unsigned, std::string_view> source_files;
  std::map<std::string_view, std::string_view> aliases;
};

struct SourceFile {
  std::vector<Unit> units;
  std::vector<Declaration> variables;
  std::vector<Function> functions;
};

/// The result points into `text`. Throws isa::CodeError.
SourceFile parse(std::string_view text, const std::string& file_name);

[[noreturn]] void throw_code_error(std::string_view file_name, unsigned line, std::string_view message);

}  // namespace warpline::ptx
