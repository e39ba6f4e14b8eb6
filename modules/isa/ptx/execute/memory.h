// Loads and stores. An access of more than four bytes moves several words.
#pragma once

#include "warpline/ptx/execute/context.h"

namespace warpline::ptx {

/// `bytes` is 1, 2, 4, 8 or 16.
const Handlers& load_handlers(StateSpace space, unsigned bytes, bool is_signed);
const Handlers& store_handlers(StateSpace space, unsigned bytes);

}  // namespace warpline::ptx
