// What the SM times for each operation.
#pragma once

#include <set>
#include <utility>
#include <vector>

#include "warpline/ptx/lower/allocate.h"
#include "warpline/ptx/ptx.h"

namespace warpline::ptx {

class MachineInstructions {
 public:
  MachineInstructions(const Graph& graph, const Allocation& allocation, const Options& options, Program& program);

  [[nodiscard]] static std::size_t most_for(const Node& node);
  /// Appends to the program's instructions, and gives the operation of the first.
  isa::Operation append(const Node& node) const;

 private:
  void append_parts(const Node& node) const;
  void append_multiply(const Node& node) const;
  /// Adds the registers of `values` to a list that is filled from the front, and counts those that are words.
  unsigned list_registers(const Words& values, std::span<isa::Register> list) const;

  const Graph& graph_;
  const Allocation& allocation_;
  const Options& options_;
  Program& program_;
  std::vector<std::uint32_t> reads_;                 // By value.
  std::set<std::pair<Value, std::int64_t>> stored_;  // The addresses of stores that may reach global memory.
};

}  // namespace warpline::ptx
