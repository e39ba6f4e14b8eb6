#pragma once

#include <gmock/gmock.h>

#include "warpline/core/parameters.h"

namespace warpline::test {

/// Matches a call that throws a ConfigError with `text` in its message.
inline auto is_refused_with(const char* text) { return testing::ThrowsMessage<ConfigError>(testing::HasSubstr(text)); }

}  // namespace warpline::test
