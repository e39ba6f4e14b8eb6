#pragma once

#include "warpline/ptx/decode/graph.h"
#include "warpline/ptx/ptx.h"

namespace warpline::ptx {

/// Turns a graph into the program's runs, operations and machine instructions, and estimates its registers.
void assemble(Graph& graph, const Options& options, Program& program);

}  // namespace warpline::ptx
