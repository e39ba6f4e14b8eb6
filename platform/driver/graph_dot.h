#pragma once

#include <string>

#include "warpline/driver/types.h"

namespace warpline::driver {

class Graphs;

/// The graph in Graphviz's language. `detailed` adds each operation's parameters.
std::string dot_text(Graphs& graphs, GraphId graph, bool detailed);

}  // namespace warpline::driver
