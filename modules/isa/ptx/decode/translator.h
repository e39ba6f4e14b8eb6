#pragma once

#include "warpline/ptx/decode/decoder.h"

namespace warpline::ptx {

/// Walks a kernel's text, and that of each function it calls, into one graph.
class Translator {
 public:
  /// Fills in what `program` says about parameters, memory and origins.
  Translator(const ModuleData& module, Graph& graph, Program& program);

  /// Throws isa::CodeError.
  void translate_kernel(const Function& kernel);

  [[nodiscard]] const ModuleData& module() const { return module_; }
  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] Builder& builder() { return builder_; }
  [[nodiscard]] Symbols& symbols() { return symbols_; }
  /// The one carry flag, as a word.
  [[nodiscard]] Value carry() const { return carry_; }
  /// Makes a name last as long as the symbols do.
  std::string_view keep(std::string name) { return names_.emplace_back(std::move(name)); }

  /// `bindings` are what the function's results and then its parameters stand for.
  void inline_function(const Function& function, std::vector<Symbol> bindings);
  [[nodiscard]] bool in_kernel() const { return calls_.empty(); }
  [[nodiscard]] LabelId return_label() const { return calls_.back().return_label; }

 private:
  struct Call {
    const Function* function;
    LabelId return_label;
  };

  void translate(const Body& body);
  void translate(const Instruction& instruction);
  void translate(const Declaration& declaration);
  void translate(const Label& label);
  Symbol copy_to_local(const Declaration& parameter, const Symbol& argument);

  const ModuleData& module_;
  Program& program_;
  Builder builder_;
  Symbols symbols_;
  Value carry_;
  unsigned line_ = 0;
  std::vector<Call> calls_;
  std::deque<std::string> names_;
};

}  // namespace warpline::ptx
