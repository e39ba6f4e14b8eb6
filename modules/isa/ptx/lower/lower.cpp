#include "warpline/ptx/lower/lower.h"

namespace warpline::ptx {

void lower(Graph& /*graph*/) {}

}  // namespace warpline::ptx
