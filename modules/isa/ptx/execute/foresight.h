// What an ordered run that acts beyond its SM will access, so that it can be timed before it is executed.
#pragma once

#include "warpline/ptx/execute/program.h"

namespace warpline::ptx {

/// Fills in the step's access for a load, store or atomic of so many bytes.
Handler foresight_for(unsigned bytes);

/// For a fence or a call to the system, which have no access to time.
void foresee_nothing(const Op& op, Context& context, Mask active);

}  // namespace warpline::ptx
