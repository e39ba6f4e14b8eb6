#include "warpline/ptx/execute/context.h"

#include <fmt/core.h>

#include "warpline/isa/demangle.h"
#include "warpline/ptx/execute/thread_block.h"

namespace warpline::ptx {

std::string Context::describe(const Op& op, unsigned lane) const {
  const Program& program = launch.program();
  const Origin& origin = program.origins[op.origin];
  const auto thread = [&](unsigned axis) { return launch.thread_index(warp_index, axis)[lane]; };
  const std::string source =
      origin.source_line == 0 ? "" : fmt::format(" ({}:{})", origin.source_file, origin.source_line);
  return fmt::format("kernel {}, block ({},{},{}), thread ({},{},{}): '{}' at {}:{}{}",
                     isa::demangled(program.info.name), block.position()[0], block.position()[1], block.position()[2],
                     thread(0), thread(1), thread(2), origin.text_on_one_line(), program.file_name, origin.line,
                     source);
}

void Context::fault(isa::FaultKind kind, const Op& op, unsigned lane, std::string_view what) const {
  throw isa::Fault(kind, fmt::format("{} {}", describe(op, lane), what));
}

}  // namespace warpline::ptx
