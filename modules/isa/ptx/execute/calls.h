// Calls and returns. Values go through Warp::passed, since each depth of calls has registers of its own.
#pragma once

#include "warpline/ptx/execute/context.h"

namespace warpline::ptx {

/// Passes its sources, but for as many at the front as its detail says.
extern const Handlers kPass;
/// Gives what was passed.
extern const Handlers kReceive;
/// Starts a function. It takes the size of its frame, and gives what was passed, then the new top of the stack.
extern const Handlers kEnter;
/// Takes a 64-bit size, the top of the stack and an alignment. Gives an address and the new top.
extern const Handlers kGrowStack;

/// Ends a run that calls or returns.
void change_function(Context& context, const Run& run);

}  // namespace warpline::ptx
