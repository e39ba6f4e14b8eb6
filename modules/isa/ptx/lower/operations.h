// Sorts machine instructions as a profiler would.
#pragma once

#include "warpline/ptx/decode/graph.h"

namespace warpline::ptx {

/// Of the part of a node's cost that runs on `unit`.
isa::Operation operation_of(const Node& node, isa::Unit unit, bool is_reduction);
isa::Operation product_operation(isa::MatrixFormat format);

}  // namespace warpline::ptx
