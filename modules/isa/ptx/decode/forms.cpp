#include "warpline/ptx/decode/forms.h"

namespace warpline::ptx {
namespace {

bool fits(std::string_view groups, Opcode opcode) {
  while (!groups.empty()) {
    std::string_view group = split_off(groups, '.');
    const bool optional = group.ends_with('?');
    if (optional) group.remove_suffix(1);
    if (!opcode.take(alternatives_of(group)) && !optional) return false;
  }
  return opcode.is_used_up();
}

void add_flags(Node& node, const Semantics& semantics, std::uint32_t flags) {
  node.mode |= flags;
  if ((node.mode & kAdjustments) != 0 && semantics.adjusting != nullptr) node.handlers = semantics.adjusting;
}

isa::Operation operation_of(const Form& form) {
  using isa::Operation;
  const std::string_view mnemonic = form.pattern.substr(0, form.pattern.find('.'));
  const auto has = [&](std::string_view type) { return form.pattern.find(type) != std::string_view::npos; };
  if (mnemonic == "mov") return Operation::move;
  if (mnemonic == "cvt") return Operation::conversion;
  if (mnemonic == "selp" || !(has("f16") || has("f32") || has("f64"))) return Operation::integer;

  const Operation add = has("f16") ? Operation::hadd : (has("f64") ? Operation::dadd : Operation::fadd);
  const auto following = [add](int places) { return static_cast<Operation>(static_cast<int>(add) + places); };
  if (mnemonic == "add" || mnemonic == "sub") return add;
  if (mnemonic == "mul") return following(1);
  return following(mnemonic.ends_with("fma") || mnemonic == "mad" ? 2 : 3);
}

Node node_for(const Form& form, Opcode opcode) {
  Node node{.idiom = form.idiom, .handlers = form.semantics.plain, .cost = form.cost, .operation = operation_of(form)};
  const std::optional<unsigned> rounding = opcode.take("rn|rz|rm|rp");
  node.sets_rounding = rounding.value_or(0) != 0;
  node.mode =
      rounding_bits(static_cast<lanes::Rounding>(rounding.value_or(opcode.take("rni|rzi|rmi|rpi").value_or(0))));
  // The assembler does not contract arithmetic that names its rounding.
  if (rounding) node.idiom = Idiom::none;
  const auto flag = [&](std::string_view modifier, std::uint32_t bit) { return opcode.take(modifier) ? bit : 0; };
  const std::uint32_t flush = form.pattern.find("f32") == std::string_view::npos ? kFlushHalves : kFlushSingles;
  add_flags(node, form.semantics,
            flag("ftz", flush) | flag("sat", kSaturate) | flag("relu", kRectify) | flag("satfinite", kStayFinite) |
                flag("NaN", kKeepNan));
  return node;
}

const std::vector<const Form*>& forms_of(std::string_view mnemonic) {
  static const auto kByMnemonic = [] {
    std::unordered_map<std::string_view, std::vector<const Form*>> forms;
    for (const FormTable& table : form_tables()) {
      for (const Form& form : table.forms) forms[form.pattern.substr(0, form.pattern.find('.'))].push_back(&form);
    }
    return forms;
  }();
  static const std::vector<const Form*> kNone;
  const auto found = kByMnemonic.find(mnemonic);
  return found == kByMnemonic.end() ? kNone : found->second;
}

}  // namespace

std::span<const FormTable> form_tables() {
  static const FormTable kTables[] = {{"Integers", integer_forms()},
                                      {"Bits", bit_forms()},
                                      {"Single and double precision", float_forms()},
                                      {"Half precision", half_forms()},
                                      {"Conversions", conversion_forms()},
                                      {"Video", video_forms()},
                                      {"Atomics", atomic_forms()}};
  return kTables;
}

std::string_view alternatives_of(std::string_view group) {
  if (group == "rnd") return "rn|rz|rm|rp";
  if (group == "irnd") return "rni|rzi|rmi|rpi";
  return group == "word" ? "s32|u32" : group;
}

std::optional<FormMatch> match_form(const Opcode& opcode) {
  for (const Form* const form : forms_of(opcode.mnemonic())) {
    if (fits(form->pattern.substr(opcode.mnemonic().size() + 1), opcode))
      return FormMatch{&form->semantics, node_for(*form, opcode)};
  }
  return std::nullopt;
}

Node make_node(std::string_view opcode, const Words& results, const Words& sources, std::uint32_t flags) {
  FormMatch match = match_form(Opcode(opcode)).value();
  add_flags(match.node, *match.semantics, flags);
  match.node.results = results;
  match.node.sources = sources;
  return match.node;
}

}  // namespace warpline::ptx
