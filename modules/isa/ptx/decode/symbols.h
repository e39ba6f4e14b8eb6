#pragma once

#include <deque>
#include <unordered_map>

#include "warpline/ptx/decode/builder.h"
#include "warpline/ptx/decode/module_data.h"

namespace warpline::ptx {

inline constexpr std::uint64_t kMaxLocalBytes = 512 << 10;  // For each thread.

/// Thrown while an instruction or declaration is decoded. Its file and line are added on the way out.
struct DecodeError {
  std::string message;
};

struct Symbol {
  enum Kind : std::uint8_t {
    reg,       // In `words`.
    argument,  // A call's parameter or result, also in `words`.
    variable,  // At `base` plus `address` in `space`.
    label,
    table,  // A label that names a `list` of targets, or a prototype.
  };
  Kind kind = reg;
  Type type{};
  unsigned vector_width = 1;
  Words words{};
  StateSpace space = StateSpace::generic;
  std::uint64_t address = 0;
  Value base = kZero;
  bool is_dynamic_shared = false;
  LabelId label_id = 0;
  const Label* list = nullptr;
};

/// The variables that outlive a call, as a kernel and its functions all see them.
class StaticSymbols {
 public:
  StaticSymbols(const ModuleData& module, Program& program) : module_(module), program_(program) {}

  /// Null if the module has nothing of that name for `unit`.
  [[nodiscard]] const Symbol* find(unsigned unit, std::string_view name);
  /// Lays out a shared variable when it is first asked for.
  const Symbol& variable(const Declaration& declaration);

 private:
  const ModuleData& module_;
  Program& program_;
  std::unordered_map<const void*, Symbol> symbols_;  // By declaration or function.
  std::uint64_t dynamic_shared_alignment_ = 16;
};

/// The names that the instructions of one function can see, and the local memory that is laid out for them.
class Symbols {
 public:
  Symbols(StaticSymbols& statics, unsigned unit, Builder& builder);

  void open_scope() { scopes_.emplace_back(); }
  void close_scope() { scopes_.pop_back(); }

  /// Local variables lie from this address on. A kernel's start at 0.
  void set_frame(Value address) { frame_ = address; }
  [[nodiscard]] std::uint32_t frame_bytes() const { return frame_bytes_; }

  void declare(const Declaration& declaration);
  void declare_kernel_parameter(const Declaration& declaration, isa::KernelInfo& info);
  void define(std::string_view name, Symbol symbol);
  [[nodiscard]] Symbol new_registers(const Declaration& declaration);
  [[nodiscard]] Symbol new_local(const Declaration& declaration);

  /// Null if nothing has that name. A symbol stays where it is while its scope is open.
  [[nodiscard]] const Symbol* find(std::string_view name);

 private:
  struct Scope {
    std::unordered_map<std::string_view, Symbol> symbols;
    std::unordered_map<std::string_view, const Declaration*> ranges;
  };

  const Symbol* find_in(Scope& scope, std::string_view name);

  StaticSymbols& statics_;
  unsigned unit_;
  Builder& builder_;
  std::deque<Scope> scopes_;
  Value frame_ = kZero;
  std::uint32_t frame_bytes_ = 0;
};

/// How many words a register or a .param variable takes.
std::size_t words_in(const Declaration& declaration);

}  // namespace warpline::ptx
