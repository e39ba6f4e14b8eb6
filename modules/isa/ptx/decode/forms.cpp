#include "warpline/ptx/decode/forms.h"

namespace warpline::ptx {
namespace {

bool fits(std::string_view groups, Opcode opcode) {
  while (!groups.empty()) {
    std::string_view group = split_off(groups, '.');
    const bool optional = group.ends_with('?');
    if (optional) group.remove_suffix(1);
    if (group == "rnd") group = "rn|rz|rm|rp";
    if (group == "irnd") group = "rni|rzi|rmi|rpi";
    if (!opcode.take(group) && !optional) return false;
  }
  return opcode.is_used_up();
}

Node node_for(const Form& form, Opcode opcode) {
  Node node{.idiom = form.idiom, .handlers = form.semantics.plain, .cost = form.cost};
  const std::optional<unsigned> rounding = opcode.take("rn|rz|rm|rp");
  node.sets_rounding = rounding.value_or(0) != 0;
  node.mode =
      rounding_bits(static_cast<lanes::Rounding>(rounding.value_or(opcode.take("rni|rzi|rmi|rpi").value_or(0))));
  if (opcode.take("ftz"))
    node.mode |= form.pattern.find("f32") == std::string_view::npos ? kFlushHalves : kFlushSingles;
  if (opcode.take("sat")) node.mode |= kSaturate;
  if ((node.mode & kAdjustments) != 0 && form.semantics.adjusting != nullptr) node.handlers = form.semantics.adjusting;
  // The assembler does not contract arithmetic that names its rounding.
  if (rounding || (node.mode & kSaturate) != 0) node.idiom = Idiom::none;
  return node;
}

}  // namespace

std::optional<FormMatch> match_form(const Opcode& opcode) {
  const std::string_view mnemonic = opcode.mnemonic();
  for (const auto table :
       {integer_forms(), bit_forms(), float_forms(), conversion_forms(), half_forms(), atomic_forms()}) {
    for (const Form& form : table) {
      const std::string_view pattern = form.pattern;
      if (pattern[0] != mnemonic[0] || !pattern.starts_with(mnemonic) || pattern[mnemonic.size()] != '.') continue;
      if (fits(pattern.substr(mnemonic.size() + 1), opcode)) return FormMatch{&form.semantics, node_for(form, opcode)};
    }
  }
  return std::nullopt;
}

Node make_node(std::string_view opcode, const Words& results, const Words& sources) {
  Node node = match_form(Opcode(opcode)).value().node;
  node.results = results;
  node.sources = sources;
  return node;
}

}  // namespace warpline::ptx
