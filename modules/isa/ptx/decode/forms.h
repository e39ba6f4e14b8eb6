// The tables of instructions that map to one operation. Adding such an instruction is adding a row.
#pragma once

#include <span>

#include "warpline/ptx/decode/graph.h"
#include "warpline/ptx/decode/opcode.h"

namespace warpline::ptx {

/// What an instruction does, and to operands of which types. See semantics.h.
struct Semantics {
  const Handlers* plain = nullptr;
  const Handlers* adjusting = nullptr;  // With .ftz or .sat; null if `plain` serves.
  Type result;
  std::array<Type, 4> sources{};
  unsigned source_count = 0;
};

struct Form {
  /// A mnemonic and groups of modifiers, such as "add.rnd?.sat?.f32|f64". A group with '?' may be absent.
  /// Some groups are abbreviated; see alternatives_of. No PTX text can name a mnemonic that starts with '+'.
  std::string_view pattern;
  Semantics semantics;
  Cost cost;
  Idiom idiom = Idiom::none;
};

std::span<const Form> integer_forms();
std::span<const Form> bit_forms();
std::span<const Form> float_forms();
std::span<const Form> half_forms();
std::span<const Form> conversion_forms();
std::span<const Form> video_forms();
std::span<const Form> atomic_forms();

struct FormTable {
  std::string_view title;
  std::span<const Form> forms;
};
std::span<const FormTable> form_tables();

/// A group of a pattern, without its '?', as alternatives: "rnd" stands for "rn|rz|rm|rp".
std::string_view alternatives_of(std::string_view group);

/// The detail of a comparison whose outcome `a` (true for `relations`) meets a predicate `b` in bit `2b + a` of
/// `table`.
constexpr unsigned combined_relations(unsigned relations, unsigned table) {
  const auto given = [=](unsigned b) {
    return ((table >> (2 * b + 1) & 1) != 0 ? relations : 0) | ((table >> (2 * b) & 1) != 0 ? relations ^ 15 : 0);
  };
  return given(0) | given(1) << 4;
}

struct FormMatch {
  const Semantics* semantics = nullptr;
  Node node;  // Without operands.
};

/// The first form that uses up `opcode`.
std::optional<FormMatch> match_form(const Opcode& opcode);

/// The operation for an opcode that is known to have a form, with any further flags of a Mode.
Node make_node(std::string_view opcode, const Words& results, const Words& sources, std::uint32_t flags = 0);

}  // namespace warpline::ptx
