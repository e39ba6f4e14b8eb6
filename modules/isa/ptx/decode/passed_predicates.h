// A call passes only words, so a predicate travels as 0 or 1.
#pragma once

#include "warpline/ptx/decode/builder.h"

namespace warpline::ptx {

inline Value word_from_predicate(Builder& builder, Value predicate) {
  return builder.compute("selp.b32", {builder.literal(1), kZero, predicate});
}

/// Emits an operation that receives words, of which some stand for predicates among its results.
inline void emit_receive(Builder& builder, Node node) {
  const Words wanted = node.results;
  for (Value& result : node.results) {
    if (builder.graph().values[result].kind == ValueInfo::predicate) result = builder.temporaries(1)[0];
  }
  builder.emit(node);
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (wanted[index] == node.results[index]) continue;
    builder.compare("setp.u32", wanted[index], {node.results[index], kZero}, lanes::kGreater);
  }
}

}  // namespace warpline::ptx
