#pragma once

#include <deque>
#include <unordered_map>

#include "warpline/ptx/decode/builder.h"
#include "warpline/ptx/decode/module_data.h"

namespace warpline::ptx {

/// Thrown while an instruction or declaration is decoded. Its file and line are added on the way out.
struct DecodeError {
  std::string message;
};

struct Symbol {
  enum Kind : std::uint8_t {
    reg,       // In `words`.
    argument,  // A call's parameter or result, also in `words`, since calls are inlined.
    variable,  // At `address` in `space`.
    label,
    branch_table,
  };
  Kind kind = reg;
  Type type{};
  unsigned vector_width = 1;
  boost::container::small_vector<Value, 2> words{};
  StateSpace space = StateSpace::generic;
  std::uint64_t address = 0;
  bool is_dynamic_shared = false;
  LabelId label_id = 0;
  const Label* table = nullptr;
};

/// The names that an instruction can see, and the memory that is laid out for them.
class Symbols {
 public:
  Symbols(const ModuleData& module, Graph& graph, Program& program);

  void open_scope() { scopes_.emplace_back(); }
  void close_scope() { scopes_.pop_back(); }

  /// A function sees none of its caller's names, and its local memory is free again when it returns.
  struct Frame {
    std::size_t first_scope = 0;
    std::uint64_t local_bytes = 0;
  };
  [[nodiscard]] Frame enter_function();
  void leave_function(const Frame& caller);

  void declare(const Declaration& declaration);
  void declare_kernel_parameter(const Declaration& declaration);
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
  const Symbol* find_in_module(std::string_view name);
  const Symbol& static_variable(const Declaration& declaration);

  const ModuleData& module_;
  Graph& graph_;
  Program& program_;
  std::deque<Scope> scopes_;
  Frame frame_;
  std::unordered_map<const void*, Symbol> statics_;  // By declaration: one copy, however often it is inlined.
  std::uint64_t dynamic_shared_alignment_ = 16;
};

}  // namespace warpline::ptx
