#include "warpline/ptx/execute/context.h"

#include <fmt/core.h>

#include <utility>

#include "warpline/isa/store_buffer.h"
#include "warpline/ptx/execute/thread_block.h"

namespace warpline::ptx {

std::string Context::describe(const Op& op, unsigned lane) const {
  return fmt::format("{}: {}", block.describe_thread(warp_index, lane), launch.program().describe(op.origin));
}

bool Context::has_warned() const { return launch.program().has_warned; }

void Context::warn(const Op& op, unsigned lane, std::string_view what) const {
  const auto tell = [&grid = launch, message = fmt::format("{} {}", describe(op, lane), what)] {
    if (!std::exchange(grid.program().has_warned, true)) grid.environment().warn(message);
  };
  step.stores != nullptr ? step.stores->defer(tell) : tell();
}

void Context::fault(isa::FaultKind kind, const Op& op, unsigned lane, std::string_view what) const {
  throw isa::Fault(kind, fmt::format("{} {}", describe(op, lane), what));
}

}  // namespace warpline::ptx
