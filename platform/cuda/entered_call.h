#pragma once

namespace warpline::cuda {

/// The symbol through which this thread has come in from the program, once. Null until it comes in again.
const char* take_entered_call();

}  // namespace warpline::cuda
