// What the machine's instructions can take as operands, and what they cannot.
#include <algorithm>
#include <array>
#include <bit>
#include <boost/range/algorithm_ext/erase.hpp>
#include <map>
#include <unordered_map>
#include <utility>

#include "warpline/isa/lanes/floating.h"
#include "warpline/ptx/decode/forms.h"
#include "warpline/ptx/lower/definitions.h"
#include "warpline/ptx/machine/machine_code.h"

namespace warpline::ptx {
namespace {

constexpr std::size_t kMostOperands = 3;

bool is_sum(const Node& node) { return node.idiom == Idiom::add32 || node.idiom == Idiom::subtract32; }
bool is_logic(const Node& node) { return node.idiom >= Idiom::and32 && node.idiom <= Idiom::other_logic32; }
bool is_predicate_logic(const Node& node) { return node.idiom == Idiom::predicate_logic; }

bool is_field_extraction(const Node& node) {
  static const std::array kHandlers{make_node("bfe.u32", {}, {}).handlers, make_node("bfe.s32", {}, {}).handlers};
  return std::ranges::count(kHandlers, node.handlers) != 0;
}

/// Zero has a register of its own.
bool takes_constant_slot(Value value, const Graph& graph) { return value != kZero && graph.is_constant(value); }

/// Division needs no test for zero, and less work on signs, if the divisor is a literal.
Cost cost_with_literal_divisor(const Node& node) {
  static const std::unordered_map<const Handlers*, Cost> kCosts{
      {make_node("div.u32", {}, {}).handlers, "aN sN s i s f w w1A f p i i2 p2 i"},
      {make_node("div.s32", {}, {}).handlers, "aN sN s i s iA iA p f4 w w15 f p i i2 p2 i a"},
      {make_node("rem.u32", {}, {}).handlers, "aN sN s i s f w w1A f p i p i"},
      {make_node("rem.s32", {}, {}).handlers, "aN sN s i s iA pA f3 w w14 f p i p i a"}};
  const auto found = kCosts.find(node.handlers);
  return found == kCosts.end() ? node.cost : found->second;
}

class Absorber {
 public:
  explicit Absorber(Graph& graph) : graph_(graph), definitions_(graph), reads_(count_reads(graph)) {}

  void run() {
    definitions_.for_each_node([this](Node& node) {
      if (const Value guard = plain_predicate(node.guard); !graph_.is_constant(guard)) node.guard = guard;
      for (Value& source : node.sources) source = plain_predicate(folded(source));
      if (node.kind != Node::compute || node.idiom == Idiom::move) return;
      if (is_known_early(node)) return replace_operation(node, make_node("mov.b32", node.results, {kOnes}));
      if (is_sum(node)) {
        if (!absorb(node, is_sum)) absorb_right_shift(node);
      } else if (is_logic(node)) {
        absorb(node, is_logic);
      } else if (is_predicate_logic(node)) {
        absorb(node, is_predicate_logic);
      } else if (!absorb_into_test(node)) {
        absorb_signs(node);
      }
      choose_instructions(node);
    });
  }

 private:
  [[nodiscard]] const Node* sole_feeder(Value value) const {
    const Node* const node = definitions_.of(value);
    return node != nullptr && reads_[value] == 1 ? node : nullptr;
  }

  /// The assembler works out such a word itself, but leaves an FFMA. Which literal stands for it makes no
  /// difference to the timing.
  [[nodiscard]] bool is_known_early(const Node& node) const {
    const auto is_literal = [this](Value source) { return graph_.literal_of(source).has_value(); };
    return node.results.size() == 1 && graph_.values[node.results[0]].kind == ValueInfo::word &&
           !node.sources.empty() && !node.timing.action && node.operation != isa::Operation::ffma &&
           std::ranges::all_of(node.sources, is_literal);
  }

  /// What needs no instruction to be read: a constant, or either word of a number that was extended with zeros.
  [[nodiscard]] Value folded(Value value) const {
    const Node* const node = definitions_.of(value);
    if (node == nullptr) return value;
    if (node->idiom == Idiom::multiply_wide_unsigned && graph_.literal_of(node->sources[1]) == 1U)
      return value == node->results[0] ? node->sources[0] : kZero;
    return node->idiom == Idiom::move && graph_.is_constant(node->sources[0]) ? node->sources[0] : value;
  }

  /// Any reader can invert a predicate, so logic on only one is free.
  [[nodiscard]] Value plain_predicate(Value value) const {
    const Node* const logic = definitions_.of(value);
    if (logic == nullptr || !is_predicate_logic(*logic)) return value;
    Words inputs = logic->sources;
    boost::remove_erase_if(inputs, [this](Value input) { return graph_.is_constant(input); });
    return inputs.size() > 1 ? value : (inputs.empty() ? kZero : inputs.front());
  }

  /// IADD3, LOP3 and PLOP3 do the work of two of their kind.
  bool absorb(Node& node, bool (*is_alike)(const Node&)) const {
    for (const Value source : node.sources) {
      const Node* const feeder = sole_feeder(source);
      if (feeder == nullptr || !is_alike(*feeder)) continue;
      Words operands;
      bool has_literal = false;
      for (const Value operand : feeder->sources + node.sources) {
        const bool is_folded = is_sum(node) ? graph_.literal_of(operand) && std::exchange(has_literal, true)
                                            : std::ranges::count(operands, operand) != 0;
        if (operand != source && operand != kZero && !is_folded) operands.push_back(operand);
      }
      const auto constants = std::ranges::count_if(operands, [this](Value value) { return graph_.is_constant(value); });
      if (operands.empty() || operands.size() > kMostOperands || constants > 1) continue;
      node.sources = operands;
      if (node.idiom == Idiom::and32) node.idiom = Idiom::other_logic32;  // It is no test of a bit any more.
      return true;
    }
    return false;
  }

  /// LEA.HI
  void absorb_right_shift(Node& sum) const {
    if (sum.idiom != Idiom::add32) return;
    for (Value& source : sum.sources) {
      const Node* const shift = sole_feeder(source);
      if (shift == nullptr || shift->idiom != Idiom::shift_right32 || !graph_.literal_of(shift->sources[1])) continue;
      source = shift->sources[0];
      sum.idiom = Idiom::none;
      sum.cost = "i";
      return;
    }
  }

  /// LOP3 also tells whether its result is zero.
  bool absorb_into_test(Node& test) const {
    if (test.idiom != Idiom::compare || test.sources != Words{test.sources[0], kZero, kZero}) return false;
    const unsigned relations = detail_of(test.mode);
    const bool tells_sign = ((relations & lanes::kLess) != 0) != ((relations & lanes::kGreater) != 0);
    const Node* const logic = sole_feeder(test.sources[0]);
    if (tells_sign || logic == nullptr || !is_logic(*logic) || test.operation != isa::Operation::integer) return false;
    test.sources = logic->sources;
    test.idiom = logic->idiom;
    return true;
  }

  /// Floating-point instructions negate their operands, or take their magnitudes, for nothing.
  void absorb_signs(Node& node) const {
    for (Value& source : node.sources) {
      const Node* const sign = definitions_.of(source);
      if (sign == nullptr || (sign->idiom != Idiom::float_negate && sign->idiom != Idiom::float_absolute)) continue;
      source = sign->sources[source == sign->results[0] ? 0 : 1];
    }
  }

  /// Where the operands decide which instructions do the work.
  void choose_instructions(Node& node) const {
    static const Node kLongProduct = make_node("mul.lo.u64", {}, {});
    const Words& sources = node.sources;
    const auto is_constant = [this](Value value) { return graph_.is_constant(value); };
    if (is_sum(node) && (sources.size() > 2 || std::ranges::any_of(sources, is_constant))) node.cost = "i";
    if (node.idiom == Idiom::shift32 && !graph_.literal_of(sources[1])) node.cost = "i";
    if (is_field_extraction(node) && sources[1] != kZero) node.cost = "i i";  // A shift, then SGXT.
    if (sources.size() == 2 && graph_.literal_of(sources[1])) node.cost = cost_with_literal_divisor(node);
    if (node.cost == "w" && node.results.size() == 2 && graph_.literal_of(sources[1]) == 1U)
      node.cost = sources.size() == 2 ? "i" : "i a1X";  // It only extends.
    if (node.handlers == kLongProduct.handlers && (sources[1] == kZero || sources[3] == kZero)) node.cost = "f wX a12";
    if (node.idiom != Idiom::add64) return;
    for (const unsigned side : {0, 1}) {
      const Node* const product = sole_feeder(sources[2 * side]);
      if (product == nullptr || product->handlers != kLongProduct.handlers) continue;
      node.sources = product->sources + operand_of(node, 1 - side);
      node.cost = product->cost;
      node.idiom = Idiom::none;
      return;
    }
  }

  Graph& graph_;
  Definitions definitions_;
  std::vector<std::uint32_t> reads_;
};

bool follows_previous(const Graph& graph, const std::vector<bool>& continues, BlockIndex index) {
  return continues[index] && graph.blocks[index - 1].next == index;
}

/// How many of a node's sources, from the first, must be in registers.
std::size_t sources_in_registers(const Node& node, const Graph& graph) {
  if (node.is_access()) return node.timing.action || node.operation ? 0 : node.sources.size();
  const bool multiplies = node.cost == "f" || node.cost == "w" || node.cost == "d";
  const bool is_binary = is_sum(node) || is_logic(node) || node.idiom == Idiom::add64 || node.idiom == Idiom::compare ||
                         node.idiom == Idiom::shift32 || node.idiom == Idiom::shift_right32;
  if (node.kind != Node::compute || !(multiplies || is_binary)) return 0;
  const bool has_pairs = node.cost == "d" || node.sources.size() > kMostOperands;
  for (std::size_t index = node.sources.size() - (node.idiom == Idiom::compare ? 1 : 0); index-- > 0;) {
    if (!takes_constant_slot(node.sources[index], graph)) continue;
    return has_pairs && (node.cost != "w" || index >= 2) ? index / 2 * 2 : index;
  }
  return 0;
}

}  // namespace

void absorb_operands(Graph& graph) { Absorber(graph).run(); }

// R2P takes the low seven bits of a byte.
void merge_bit_tests(Graph& graph) {
  const std::vector<bool> continues = find_continuations(graph);
  std::map<std::pair<Value, unsigned>, Node*> first_tests;  // By word and byte, in code that runs straight through.
  for (BlockIndex index = 0; index < graph.blocks.size(); ++index) {
    if (!follows_previous(graph, continues, index)) first_tests.clear();
    for (Node& node : graph.blocks[index].nodes) {
      for (const Value result : node.results)
        first_tests.erase(first_tests.lower_bound({result, 0}), first_tests.lower_bound({result + 1, 0}));
      if (node.idiom != Idiom::and32 || node.is_guarded() || graph.values[node.results[0]].kind != ValueInfo::predicate)
        continue;
      const std::uint32_t mask = graph.literal_of(node.sources[1]).value_or(0);
      if (!std::has_single_bit(mask) || (mask & 0x80808080) != 0) continue;
      const auto [first, is_first] = first_tests.try_emplace({node.sources[0], std::countr_zero(mask) / 8}, &node);
      if (!is_first) first->second->results.push_back(std::exchange(node.results, {})[0]);
    }
  }
  for (BasicBlock& block : graph.blocks)
    std::erase_if(block.nodes, [](const Node& node) { return node.idiom == Idiom::and32 && node.results.empty(); });
}

void load_constants(Graph& graph) {
  const std::vector<bool> continues = find_continuations(graph);
  std::unordered_map<Value, Value> loaded;
  for (BlockIndex place = 0; place < graph.blocks.size(); ++place) {
    BasicBlock& block = graph.blocks[place];
    if (!follows_previous(graph, continues, place)) loaded.clear();
    std::vector<Node> nodes;
    nodes.reserve(block.nodes.size());
    for (Node& node : block.nodes) {
      const std::size_t count = nodes.empty() ? 0 : sources_in_registers(node, graph);  // Nothing precedes the first.
      const bool has_short_address = node.is_access() && node.access.space > StateSpace::global;
      for (std::size_t index = has_short_address ? 1 : 0; index < count; ++index) {
        Value& source = node.sources[index];
        if (!takes_constant_slot(source, graph)) continue;
        const auto [entry, is_new] = loaded.try_emplace(source);
        if (is_new) {
          entry->second = graph.add_value(ValueInfo::word);
          nodes.push_back(
              {.cost = "a", .operation = isa::Operation::move, .results = {entry->second}, .origin = node.origin});
        }
        source = entry->second;
      }
      nodes.push_back(std::move(node));
    }
    block.nodes = std::move(nodes);
  }
}

}  // namespace warpline::ptx
