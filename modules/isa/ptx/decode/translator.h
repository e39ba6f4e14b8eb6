#pragma once

#include "warpline/ptx/decode/decoder.h"

namespace warpline::ptx {

/// What a function needs when it runs.
struct Needs {
  std::vector<const Function*> named_callees;
  std::vector<const Function*> possible_callees;  // Through pointers.
  std::uint32_t frame_bytes = 0;
};

/// Walks the text of one kernel or function into a graph.
class Translator {
 public:
  /// Fills in what `program` says about parameters, memory, calls and origins.
  Translator(const ModuleData& module, const Function& function, StaticSymbols& statics, Graph& graph,
             Program& program);

  /// Throws isa::CodeError.
  Needs translate();

  [[nodiscard]] const ModuleData& module() const { return module_; }
  [[nodiscard]] const Function& function() const { return function_; }
  [[nodiscard]] bool in_kernel() const { return function_.is_kernel; }
  [[nodiscard]] Program& program() { return program_; }
  [[nodiscard]] Builder& builder() { return builder_; }
  [[nodiscard]] Symbols& symbols() { return symbols_; }
  [[nodiscard]] Needs& needs() { return needs_; }
  /// The one carry flag, as a word.
  [[nodiscard]] Value carry() const { return carry_; }
  /// The first free address of the thread's local memory.
  [[nodiscard]] Value stack_top() const { return stack_top_; }
  /// Makes a name last as long as the symbols do.
  std::string_view keep(std::string name) { return names_.emplace_back(std::move(name)); }

  void emit_return();
  /// A variable in the function's frame that starts with `words`.
  Symbol copy_to_local(Declaration parameter, const Words& words);

 private:
  void enter_kernel(Value frame_bytes);
  void enter_function(Value frame_bytes);
  void translate(const Body& body);
  void translate(const Instruction& instruction);
  void translate(const Declaration& declaration);
  void translate(const Label& label);
  void decode(const Instruction& instruction);

  const ModuleData& module_;
  const Function& function_;
  Program& program_;
  Builder builder_;
  Symbols symbols_;
  Needs needs_;
  Value carry_;
  Value stack_top_ = kZero;
  Words returned_;                                           // The return site, then the results.
  std::vector<std::pair<Symbol, Words>> results_in_memory_;  // Those whose address is taken, and where they go.
  unsigned line_;
  std::deque<std::string> names_;
};

}  // namespace warpline::ptx
