#include "warpline/ptx/lower/allocate.h"

#include <algorithm>
#include <boost/range/adaptor/reversed.hpp>
#include <queue>
#include <utility>

#include "warpline/ptx/lower/analysis.h"

namespace warpline::ptx {
namespace {

/// From where to where, in the order of the text, a value needs its place. A node reads at an even position and
/// writes at the next, so that a result can take the place of a source.
struct Interval {
  Value value = 0;
  std::uint32_t first = ~0U;
  std::uint32_t last = 0;
  std::uint32_t run = ~0U;
  bool spans_runs = false;
  bool is_read = false;

  void cover(std::uint32_t position, std::uint32_t in_run) {
    spans_runs |= first != ~0U && run != in_run;
    run = in_run;
    first = std::min(first, position);
    last = std::max(last, position);
  }
};

/// In the order in which they start.
std::vector<Interval> find_intervals(const Graph& graph, const Liveness& live) {
  std::vector<Interval> intervals(graph.values.size());
  std::uint32_t position = 0;
  std::uint32_t run = 0;
  for (BlockIndex index = 0; index < graph.blocks.size(); ++index) {
    const std::vector<Node>& nodes = graph.blocks[index].nodes;
    ++run;
    for (const Value value : live.in[index]) intervals[value].cover(position, run);
    for (std::size_t at = 0; at < nodes.size(); ++at, position += 2) {
      if (leads_run(nodes, at)) ++run;
      nodes[at].for_each_input([&](Value value) {
        intervals[value].cover(position, run);
        intervals[value].is_read = true;
      });
      for (const Value value : nodes[at].results) {
        intervals[value].cover(position + 1, run);
        intervals[value].spans_runs |= nodes[at].kind == Node::barrier;  // Another warp's step may write it.
      }
    }
    ++run;
    for (const Value value : live.out[index]) intervals[value].cover(position, run);
    position += 2;
  }
  for (Value value = 0; value < intervals.size(); ++value) intervals[value].value = value;
  std::erase_if(intervals, [](const Interval& interval) { return interval.first == ~0U; });
  std::stable_sort(intervals.begin(), intervals.end(),
                   [](const Interval& a, const Interval& b) { return a.first < b.first; });
  return intervals;
}

/// Numbered places, handed to intervals in the order in which those start.
class Pool {
 public:
  [[nodiscard]] std::uint32_t size() const { return size_; }

  /// Nothing if that would need more than `limit` places.
  std::optional<std::uint32_t> take(const Interval& interval, std::uint32_t limit = ~0U) {
    for (; !taken_.empty() && taken_.top().first < interval.first; taken_.pop()) free_.push_back(taken_.top().second);
    if (free_.empty() && size_ == limit) return std::nullopt;
    if (free_.empty()) free_.push_back(size_++);
    const std::uint32_t place = free_.back();
    free_.pop_back();
    taken_.emplace(interval.last, place);
    return place;
  }

 private:
  using Lease = std::pair<std::uint32_t, std::uint32_t>;  // Its end and its place.
  std::priority_queue<Lease, std::vector<Lease>, std::greater<>> taken_;
  std::vector<std::uint32_t> free_;
  std::uint32_t size_ = 0;
};

std::uint32_t find_peak_words(const Graph& graph, const Liveness& live) {
  std::uint32_t peak = 0;
  std::vector<BlockIndex> live_in_block(graph.values.size(), kNoBlock);
  for (BlockIndex index = 0; index < graph.blocks.size(); ++index) {
    std::uint32_t count = 0;
    const auto revive = [&](Value value) {
      if (graph.values[value].kind == ValueInfo::word && std::exchange(live_in_block[value], index) != index) ++count;
    };
    for (const Value value : live.out[index]) revive(value);
    for (const Node& node : boost::adaptors::reverse(graph.blocks[index].nodes)) {
      for (const Value result : node.results) {
        if (graph.overwrites(node, result) && std::exchange(live_in_block[result], kNoBlock) == index) --count;
      }
      node.for_each_input(revive);
      peak = std::max(peak, count);
    }
  }
  return peak;
}

Slot slot_in(Bank bank, std::size_t offset) {
  return {static_cast<std::uint8_t>(bank), static_cast<std::uint32_t>(offset / 4) & 0xFFFFFF};
}

/// Lanes at one depth of calls share a bank, whichever function each is in, so all keep their predicates in one area.
class Allocator {
 public:
  explicit Allocator(Program& program) : program_(program) {}

  void add(const Graph& graph) {
    const Liveness live = find_liveness(graph);
    Layout& layout = layouts_.emplace_back();
    layout.allocation.slots.resize(graph.values.size());
    for (const Value always : {kZero, kOnes}) layout.allocation.slots[always] = constant_slot(graph, always);
    for (const Interval& interval : find_intervals(graph, live)) place(graph, interval, layout);
    if (layouts_.size() > 1) return;
    for (const Value value : live.in.front()) {
      (graph.values[value].kind == ValueInfo::word ? undefined_rows_ : undefined_predicates_).push_back(value);
    }
  }

  std::vector<Allocation> finish() {
    std::uint32_t predicates = 0;
    for (const Layout& layout : layouts_)
      predicates = std::max(predicates, layout.in_warp[ValueInfo::predicate].size());
    const std::uint32_t predicate_bytes = aligned_up(predicates * sizeof(Mask), alignof(Row));
    program_.predicate_bytes = predicate_bytes;

    std::vector<Allocation> allocations;
    for (Layout& layout : layouts_) {
      for (const Value value : layout.warp_rows) layout.allocation.slots[value].word += predicate_bytes / 4;
      const std::size_t bytes = predicate_bytes + layout.in_warp[ValueInfo::word].size() * sizeof(Row);
      if (std::max(bytes, program_.constants.size() * sizeof(Row)) > Slot::kReach) {
        throw_code_error(program_.file_name, program_.origins.front().line,
                         "this kernel has too many registers or constants");
      }
      if (allocations.empty()) {
        program_.warp_bytes = bytes;
      } else {
        program_.frame_rows = std::max<std::uint32_t>(program_.frame_rows, bytes / sizeof(Row) + 1);
      }
      allocations.push_back(std::move(layout.allocation));
    }
    const std::vector<Slot>& slots = allocations.front().slots;
    for (const Value value : undefined_rows_) program_.undefined_rows.push_back(slots[value]);
    for (const Value value : undefined_predicates_) program_.undefined_predicates.push_back(slots[value]);
    return allocations;
  }

 private:
  struct Layout {
    Allocation allocation;
    std::array<Pool, 2> in_warp;  // By ValueInfo::Kind.
    std::array<Pool, 2> in_scratch;
    std::vector<Value> warp_rows;  // Their slots do not yet allow for the predicates before them.
  };

  Slot constant_slot(const Graph& graph, Value value) {
    const Constant& constant = graph.values[value].definition;
    const auto [entry, is_new] = constant_rows_.try_emplace(constant.key(), program_.constants.size());
    if (is_new) program_.constants.push_back(constant);
    return slot_in(Bank::constant, entry->second * sizeof(Row));
  }

  void place(const Graph& graph, const Interval& interval, Layout& layout) {
    const Value value = interval.value;
    Slot& slot = layout.allocation.slots[value];
    if (graph.is_constant(value)) {
      slot = constant_slot(graph, value);
      return;
    }
    const ValueInfo::Kind kind = graph.values[value].kind;
    const bool is_row = kind == ValueInfo::word;
    const std::size_t size = is_row ? sizeof(Row) : sizeof(Mask);
    const auto scratch = interval.spans_runs
                             ? std::nullopt
                             : layout.in_scratch[kind].take(interval, is_row ? kScratchRows : kScratchPredicates);
    slot = scratch ? slot_in(Bank::scratch, *scratch * size + (is_row ? kScratchPredicates * sizeof(Mask) : 0))
                   : slot_in(Bank::warp, *layout.in_warp[kind].take(interval) * size);
    if (is_row && !scratch) layout.warp_rows.push_back(value);
  }

  Program& program_;
  std::vector<Layout> layouts_;
  std::unordered_map<std::uint64_t, std::size_t> constant_rows_;
  std::vector<Value> undefined_rows_;
  std::vector<Value> undefined_predicates_;
};

}  // namespace

std::vector<Allocation> allocate(std::span<const Graph> functions, Program& program) {
  Allocator allocator(program);
  for (const Graph& graph : functions) allocator.add(graph);
  return allocator.finish();
}

MachineRegisters name_registers(const Graph& machine_code) {
  const Liveness live = find_liveness(machine_code);
  MachineRegisters registers{.names = std::vector<isa::Register>(machine_code.values.size()),
                             .peak_words = find_peak_words(machine_code, live)};
  Pool pool;
  for (const Interval& interval : find_intervals(machine_code, live)) {
    if (!interval.is_read || machine_code.is_constant(interval.value)) continue;
    // Beyond what a Register can name, values share: that only adds dependencies.
    registers.names[interval.value] = *pool.take(interval) % UINT16_MAX + 1;
  }
  registers.highest = std::min<std::uint32_t>(pool.size(), UINT16_MAX);
  return registers;
}

}  // namespace warpline::ptx
