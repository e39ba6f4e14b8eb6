// Calls, returns and the stack.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "warpline/isa/demangle.h"
#include "warpline/ptx/decode/passed_predicates.h"
#include "warpline/ptx/decode/translator.h"
#include "warpline/ptx/execute/calls.h"
#include "warpline/ptx/execute/system.h"

namespace warpline::ptx {
namespace {

/// A function that the system supplies.
struct Builtin {
  std::string_view name;
  const Handlers* handlers;
  std::size_t result_words;
  std::size_t argument_words;
};

constexpr Builtin kBuiltins[] = {
    {"vprintf", &kPrint, 1, 4},
    {"__assertfail", &kFailAssertion, 0, 9},
    {"malloc", &kAllocate, 2, 2},
    {"free", &kFree, 0, 2},
};

/// The device's own CUDA runtime is the only code that can start a kernel from a kernel.
bool is_device_runtime(const Function& function) {
  return function.linkage != Linkage::file &&
         (function.name.starts_with("__cudaCDP") || function.name.starts_with("cudaLaunchDevice") ||
          function.name.starts_with("cudaGetParameterBuffer") || function.name == "cudaGraphLaunch");
}

bool have_same_sizes(const std::vector<Declaration>& a, const std::vector<Declaration>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const Declaration& x, const Declaration& y) { return words_in(x) == words_in(y); });
}

class Call {
 public:
  explicit Call(Decoder& d) : d_(d), module_(d.translator.module()) {
    results_ = take_list();
    target_ = &d.operand(position_++);
    arguments_ = take_list();
  }

  void decode() {
    d_.builder.branch_around();
    const Function* const callee = function_named(*target_);
    if (callee == nullptr) return call_through_pointer();
    if (is_device_runtime(*callee)) {
      throw DecodeError{fmt::format("dynamic parallelism is not supported: this kernel calls '{}'", callee->name)};
    }
    if (callee->is_kernel) throw DecodeError{fmt::format("'{}' cannot be called", callee->name)};
    if (!callee->body) return call_builtin(*callee);
    d_.translator.needs().named_callees.push_back(callee);
    emit(d_.builder.graph().literal(module_.address_of(*callee), 2), callee->signature);
  }

 private:
  std::vector<Operand> take_list() {
    const bool present = position_ < d_.operand_count() && d_.operand(position_).kind == Operand::list;
    return present ? d_.operand(position_++).elements : std::vector<Operand>{};
  }

  [[nodiscard]] const Function* function_named(const Operand& operand) const {
    return module_.function(d_.translator.function().unit, operand.name);
  }

  /// The words of the operands that stand for `formals`.
  Words bind(const std::vector<Declaration>& formals, const std::vector<Operand>& actuals, bool are_results) {
    const bool omits_array = formals.size() == actuals.size() + 1 && formals.back().elements == 0;
    if (formals.size() != actuals.size() && !omits_array) {
      throw DecodeError{fmt::format("this call does not match the declaration of '{}'", target_->name)};
    }
    Words all;
    for (std::size_t index = 0; index < actuals.size(); ++index) {
      const Operand& actual = actuals[index];
      const Symbol* const given = actual.kind == Operand::symbol ? d_.translator.symbols().find(actual.name) : nullptr;
      const std::size_t end = all.size() + words_in(formals[index]);
      const bool is_parameter = given != nullptr && given->kind == Symbol::argument;
      if (is_parameter && formals[index].elements == 0) {
        const Symbol copy = d_.translator.copy_to_local(formals[index], given->words);
        all.push_back(d_.builder.compute("add.u32", {copy.base, d_.builder.literal(copy.address)}));
      } else if (is_parameter) {
        all.insert(all.end(), given->words.begin(), given->words.end());
      } else if (formals[index].type == kPredicate && !are_results) {
        all.push_back(word_from_predicate(d_.builder, d_.read(actual, kPredicate)[0]));
      } else {
        const Type type = formals[index].type;
        for (const Operand& part : d_.elements(actual))
          all = all + (are_results ? d_.target(part, type) : d_.read(part, type));
      }
      if (all.size() != end) {
        throw DecodeError{fmt::format("'{}' has the wrong size", actual.name)};
      }
    }
    if (omits_array) all.push_back(kZero);
    return all;
  }

  void emit(const Words& address, const Signature& signature) {
    Builder& builder = d_.builder;
    Program& program = d_.translator.program();
    const Words passed = Words{builder.literal(program.return_sites.size()), d_.translator.stack_top()} +
                         bind(signature.parameters, arguments_, false);
    program.return_sites.emplace_back();
    builder.emit(
        {.kind = Node::call, .handlers = &kPass, .cost = "c", .sources = address + passed, .mode = detail_bits(2)});
    builder.start_block();
    const Words results = bind(signature.results, results_, true);
    emit_receive(builder, {.kind = Node::receive, .handlers = &kReceive, .results = results});
    program.passed_rows = std::max<std::size_t>({program.passed_rows, passed.size(), results.size()});
  }

  /// The last operand is a prototype, or a list or an array of functions that all have one.
  const Signature& signature_of_pointer() {
    const Operand& operand = d_.operand(position_);
    const Symbol& symbol = d_.symbol(operand);
    if (symbol.kind == Symbol::table && symbol.list->kind == Label::call_prototype) return symbol.list->prototype;
    const Declaration* const array = module_.variable(d_.translator.function().unit, operand.name);
    std::span<const Operand> listed;
    if (array != nullptr) listed = array->initialiser;
    if (symbol.kind == Symbol::table) listed = symbol.list->targets;
    const Function* const first = listed.empty() ? nullptr : function_named(listed.front());
    if (first == nullptr)
      throw DecodeError{fmt::format("'{}' is not a prototype or a list of functions", operand.name)};
    return first->signature;
  }

  void call_through_pointer() {
    const Words address = d_.read(*target_, kDoubleWord);
    const Signature& signature = signature_of_pointer();
    std::vector<const Function*>& possible = d_.translator.needs().possible_callees;
    for (const Function* function : module_.pointed_to()) {
      const Signature& its = function->signature;
      if (have_same_sizes(its.results, signature.results) && have_same_sizes(its.parameters, signature.parameters)) {
        possible.push_back(function);
      }
    }
    emit(address, signature);
  }

  void call_builtin(const Function& callee) {
    Node node{.kind = Node::effect,
              .cost = "c",
              .results = bind(callee.signature.results, results_, true),
              .sources = bind(callee.signature.parameters, arguments_, false)};
    for (const Builtin& builtin : kBuiltins) {
      if (builtin.name != callee.name || builtin.result_words != node.results.size() ||
          builtin.argument_words != node.sources.size()) {
        continue;
      }
      d_.translator.program().info.uses_heap |= builtin.handlers == &kAllocate || builtin.handlers == &kFree;
      node.handlers = builtin.handlers;
      return d_.builder.emit(node);
    }
    throw DecodeError{fmt::format("'{}' is called, but nothing that was linked defines it",
                                  isa::demangled(std::string(callee.name)))};
  }

  Decoder& d_;
  const ModuleData& module_;
  std::size_t position_ = 0;
  std::vector<Operand> results_;
  const Operand* target_ = nullptr;
  std::vector<Operand> arguments_;
};

void decode_call(Decoder& d) {
  d.opcode.take("uni");
  Call(d).decode();
}

void decode_ret(Decoder& d) {
  d.opcode.take("uni");
  d.translator.emit_return();
}

Type take_address_type(Decoder& d) { return d.require("u32|u64") == 0 ? kWord : kDoubleWord; }

void write_local_address(Decoder& d, Type type, Value address) { d.builder.move(d.target(0, type), {address, kZero}); }

void decode_alloca(Decoder& d) {
  const Type type = take_address_type(d);
  const std::uint64_t alignment = d.operand_count() > 2 ? d.operand(2).value : 1;
  if (!std::has_single_bit(alignment) || alignment > 1 << 23) throw DecodeError{"an alignment must be a power of two"};
  Words size = d.read(1, type);
  size.resize(2, kZero);
  const Value top = d.translator.stack_top();
  const Value address = d.builder.temporaries(1)[0];
  d.builder.emit({.kind = Node::effect,
                  .handlers = &kGrowStack,
                  .cost = "ii",
                  .results = {address, top},
                  .sources = size + Words{top, d.builder.literal(alignment)}});
  write_local_address(d, type, address);
  d.translator.program().info.uses_stack = true;
}

void decode_stacksave(Decoder& d) { write_local_address(d, take_address_type(d), d.translator.stack_top()); }

void decode_stackrestore(Decoder& d) { d.builder.move({d.translator.stack_top()}, d.read(0, take_address_type(d))); }

constexpr InstructionDecoder kDecoders[] = {
    {"call", decode_call},
    {"ret", decode_ret},
    {"alloca", decode_alloca},
    {"stacksave", decode_stacksave},
    {"stackrestore", decode_stackrestore},
};

}  // namespace

std::span<const InstructionDecoder> call_decoders() { return kDecoders; }

}  // namespace warpline::ptx
