// An instruction set without data: every warp runs the same list of machine instructions.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "warpline/isa/kernel.h"

namespace warpline::test {

struct ScriptLine {
  isa::Instruction instruction;
  isa::Instruction second_entry{};  // Of a multiply.
  isa::MemoryAccess access{};
  bool is_barrier = false;
  bool faults = false;
  std::function<isa::Progress(unsigned warp)> progress{};  // Of a use of a barrier in shared memory.
};

ScriptLine compute(isa::Unit unit, isa::Register result, isa::Register operand = isa::kNoRegister);
/// Lane i of `lanes` touches 4 bytes at `address + i * stride`. A load writes `value`, and the others read it.
ScriptLine access(isa::Action action, isa::Space space, isa::Register value, std::uint64_t address,
                  std::uint64_t stride, unsigned lanes = 32);
ScriptLine control(isa::Action action);
ScriptLine barrier();

class Script final : public isa::Kernel {
 public:
  explicit Script(std::vector<ScriptLine> script_lines, unsigned warp_width = 32);

  [[nodiscard]] const isa::KernelInfo& info() const override { return details; }
  [[nodiscard]] std::vector<isa::ListingLine> listing() const override {
    return std::vector<isa::ListingLine>(lines.size());
  }
  [[nodiscard]] std::unique_ptr<isa::Grid> launch(const isa::LaunchShape& shape, std::vector<std::byte> /*arguments*/,
                                                  isa::Environment& /*environment*/) const override {
    return grid(shape.block.count());
  }
  [[nodiscard]] std::unique_ptr<isa::Grid> grid(unsigned block_threads) const;

  std::vector<ScriptLine> lines;
  isa::KernelInfo details;
  /// Called as each line executes. They all start out ordered, so that is when they issue.
  std::function<void(unsigned warp, std::size_t line)> on_issue = [](unsigned, std::size_t) {};
};

}  // namespace warpline::test
