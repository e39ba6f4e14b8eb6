#include "warpline/ptx/lower/allocate.h"

#include <algorithm>
#include <boost/range/adaptor/reversed.hpp>
#include <queue>
#include <utility>

#include "warpline/ptx/decode/module_data.h"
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

}  // namespace

Allocation allocate(const Graph& graph, Program& program) {
  const Liveness live = find_liveness(graph);
  const std::vector<Interval> intervals = find_intervals(graph, live);
  Allocation allocation{std::vector<Slot>(graph.values.size()), std::vector<isa::Register>(graph.values.size()),
                        find_peak_words(graph, live)};
  const auto add_constant = [&](Value value) {
    allocation.slots[value] = slot_in(Bank::constant, program.constants.size() * sizeof(Row));
    program.constants.push_back(graph.values[value].definition);
  };
  for (const Value always : {kZero, kOnes}) add_constant(always);

  Pool registers;
  std::array<Pool, 2> in_warp;  // By ValueInfo::Kind.
  std::array<Pool, 2> in_scratch;
  std::vector<Value> warp_rows;
  for (const Interval& interval : intervals) {
    const Value value = interval.value;
    if (graph.is_constant(value)) {
      if (value > kOnes) add_constant(value);
      continue;
    }
    // Beyond what a Register can name, values share: that only adds dependencies.
    if (interval.is_read) allocation.registers[value] = *registers.take(interval) % (UINT16_MAX - 1) + kFirstRegister;
    const ValueInfo::Kind kind = graph.values[value].kind;
    const bool is_row = kind == ValueInfo::word;
    const std::size_t size = is_row ? sizeof(Row) : sizeof(Mask);
    const auto scratch = interval.spans_runs
                             ? std::nullopt
                             : in_scratch[kind].take(interval, is_row ? kScratchRows : kScratchPredicates);
    allocation.slots[value] =
        scratch ? slot_in(Bank::scratch, *scratch * size + (is_row ? kScratchPredicates * sizeof(Mask) : 0))
                : slot_in(Bank::warp, *in_warp[kind].take(interval) * size);
    if (is_row && !scratch) warp_rows.push_back(value);
  }

  const std::uint32_t predicate_bytes = aligned_up(in_warp[ValueInfo::predicate].size() * sizeof(Mask), alignof(Row));
  for (const Value value : warp_rows) allocation.slots[value].word += predicate_bytes / 4;
  program.warp_bytes = predicate_bytes + in_warp[ValueInfo::word].size() * sizeof(Row);
  if (std::max<std::size_t>(program.warp_bytes, program.constants.size() * sizeof(Row)) > Slot::kReach) {
    throw_code_error(program.file_name, program.origins.front().line,
                     "this kernel has too many registers or constants");
  }
  program.info.scoreboard_registers = std::min<std::uint32_t>(registers.size() + kChainRegister, UINT16_MAX);
  for (const Value value : live.in.front()) {
    (graph.values[value].kind == ValueInfo::word ? program.undefined_rows : program.undefined_predicates)
        .push_back(allocation.slots[value]);
  }
  return allocation;
}

}  // namespace warpline::ptx
