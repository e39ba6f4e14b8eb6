// A payload from a foreign initiator crosses our modules as a Request of its own.
#pragma once

#include <tlm>

#include "warpline/core/chip.h"
#include "warpline/core/request.h"

namespace warpline {

/// Null, with the payload's error status set, unless the payload is a plain access within one line.
Request* bridge_in(Chip& chip, tlm::tlm_generic_payload& payload);

/// Completes the payload that `request` stood in for, and retires `request`.
tlm::tlm_generic_payload& bridge_out(Chip& chip, Request& request);

}  // namespace warpline
