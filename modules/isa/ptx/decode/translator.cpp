#include "warpline/ptx/decode/translator.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "warpline/ptx/execute/memory.h"

namespace warpline::ptx {
namespace {

constexpr std::size_t kMaxInstructions = 1 << 20;
constexpr std::size_t kMaxCallDepth = 64;

auto decoder_for(std::string_view mnemonic) {
  for (const auto table : {data_decoders(), memory_decoders(), control_decoders()}) {
    for (const InstructionDecoder& entry : table) {
      if (entry.mnemonic == mnemonic) return entry.decode;
    }
  }
  return &decode_by_form;
}

bool takes_address_of(const Body& body, std::string_view name) {
  return std::any_of(body.statements.begin(), body.statements.end(), [name](const auto& statement) {
    if (const auto* inner = std::get_if<Body>(&statement)) return takes_address_of(*inner, name);
    const auto* instruction = std::get_if<Instruction>(&statement);
    return instruction != nullptr && instruction->operands.size() == 2 && instruction->operands[1].name == name;
  });
}

}  // namespace

Translator::Translator(const ModuleData& module, Graph& graph, Program& program)
    : module_(module),
      program_(program),
      builder_(graph),
      symbols_(module, graph, program),
      carry_(graph.add_value(ValueInfo::word)) {}

void Translator::translate_kernel(const Function& kernel) {
  program_.origins.push_back({kernel.line, kernel.name});
  try {
    symbols_.open_scope();
    for (const Declaration& parameter : kernel.parameters) {
      line_ = parameter.line;
      symbols_.declare_kernel_parameter(parameter);
    }
    translate(*kernel.body);
  } catch (const DecodeError& error) {
    throw_code_error(module_.file_name(), line_, error.message);
  }
  builder_.finish();
}

void Translator::translate(const Body& body) {
  symbols_.open_scope();
  for (const auto& statement : body.statements) {
    const auto* const label = std::get_if<Label>(&statement);
    if (label == nullptr) continue;
    line_ = label->line;
    const Symbol::Kind kind = label->branch_targets.empty() ? Symbol::label : Symbol::branch_table;
    symbols_.define(label->name, {.kind = kind, .label_id = builder_.new_label(), .table = label});
  }
  for (const auto& statement : body.statements) std::visit([this](const auto& part) { translate(part); }, statement);
  symbols_.close_scope();
}

void Translator::translate(const Declaration& declaration) {
  line_ = declaration.line;
  symbols_.declare(declaration);
}

void Translator::translate(const Label& label) { builder_.place(symbols_.find(label.name)->label_id); }

void Translator::translate(const Instruction& instruction) {
  line_ = instruction.line;
  if (program_.origins.size() > kMaxInstructions) {
    throw DecodeError{fmt::format("with its calls inlined, the kernel has over {} instructions", kMaxInstructions)};
  }
  builder_.begin_instruction(static_cast<std::uint32_t>(program_.origins.size()));
  program_.origins.push_back({instruction.line, instruction.text});

  Decoder decoder(instruction, *this);
  if (instruction.guard) {
    Operand predicate = *instruction.guard;
    const bool negated = std::exchange(predicate.negated, false);
    builder_.set_guard(decoder.target(predicate, kPredicate)[0], negated);
  }
  decoder_for(decoder.opcode.mnemonic())(decoder);
  line_ = instruction.line;
  decoder.finish();
  if (const std::optional<LabelId> skip = builder_.take_skip_label()) builder_.place(*skip);
}

void Translator::inline_function(const Function& function, std::vector<Symbol> bindings) {
  if (std::any_of(calls_.begin(), calls_.end(), [&](const Call& call) { return call.function == &function; })) {
    throw DecodeError{fmt::format("the recursive call to '{}' is not supported", function.name)};
  }
  if (calls_.size() == kMaxCallDepth) throw DecodeError{"calls are nested too deeply"};
  const std::optional<LabelId> skip = builder_.take_skip_label();
  const Symbols::Frame caller = symbols_.enter_function();
  calls_.push_back({&function, builder_.new_label()});

  auto binding = bindings.begin();
  for (const Declaration& result : function.results) symbols_.define(result.name, *binding++);
  for (const Declaration& parameter : function.parameters) {
    const bool needs_address = parameter.space == StateSpace::param && takes_address_of(*function.body, parameter.name);
    symbols_.define(parameter.name, needs_address ? copy_to_local(parameter, *binding) : *binding);
    ++binding;
  }
  translate(*function.body);

  builder_.place(return_label());
  builder_.set_guard(kOnes, false);
  calls_.pop_back();
  symbols_.leave_function(caller);
  if (skip) builder_.place(*skip);
}

Symbol Translator::copy_to_local(const Declaration& parameter, const Symbol& argument) {
  Declaration in_words = parameter;
  in_words.type = kWord;
  in_words.vector_width = 1;
  in_words.elements = argument.words.size();
  in_words.alignment = std::max(parameter.alignment, 4U);
  Symbol local = symbols_.new_local(in_words);
  for (std::size_t index = 0; index < argument.words.size(); ++index) {
    builder_.emit({.kind = Node::store,
                   .handlers = &store_handlers(StateSpace::local, 4),
                   .cost = "m",
                   .sources = {builder_.literal(local.address + 4 * index), kZero, argument.words[index]},
                   .access = {.space = StateSpace::local, .bytes = 4}});
  }
  return local;
}

}  // namespace warpline::ptx
