// What the real assembler does to PTX, as far as it changes how many instructions run and when. No pass changes a bit
// of any result, or the graph's blocks.
#pragma once

#include "warpline/ptx/decode/graph.h"

namespace warpline::ptx {

/// All the passes below, in order.
void lower(Graph& graph);

}  // namespace warpline::ptx
