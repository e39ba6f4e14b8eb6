// Accesses that the warp does not wait for.
#pragma once

#include "warpline/ptx/execute/context.h"

namespace warpline::ptx {

/// From global to shared memory; `bytes` is 4, 8 or 16. The data moves at once, and the SM times its way.
/// After the global address come the shared one, an offset to that, and how many of the bytes to read. The rest are 0.
const Handlers& copy_handlers(unsigned bytes);

/// Only reports the addresses that are in global or local memory. It cannot fault.
extern const Handlers kPrefetch;

}  // namespace warpline::ptx
