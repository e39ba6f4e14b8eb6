#include "warpline/views/kernel_pairs.h"

#include <algorithm>
#include <unordered_map>

namespace warpline {
namespace {

using Launches = std::vector<const KernelResult*>;

struct Namesakes {
  std::string_view name;
  Launches before = {};
  Launches after = {};
};

std::vector<Namesakes> group_by_name(const Report& before, const Report& after) {
  std::vector<Namesakes> groups;
  std::unordered_map<std::string_view, std::size_t> index;
  const auto group_of = [&](const KernelResult& kernel) -> Namesakes& {
    const auto [entry, is_new] = index.try_emplace(kernel.run.name, groups.size());
    return is_new ? groups.emplace_back(Namesakes{kernel.run.name}) : groups[entry->second];
  };
  for (const KernelResult& kernel : before.kernels) group_of(kernel).before.push_back(&kernel);
  for (const KernelResult& kernel : after.kernels) group_of(kernel).after.push_back(&kernel);
  return groups;
}

Usage sum_of(const Launches& launches) {
  if (launches.size() == 1) return launches.front()->usage;  // A sum would lose the metrics of the launch.
  Usage sum;
  for (const KernelResult* kernel : launches) sum += kernel->usage;
  return sum;
}

/// Streams may interleave differently on another GPU, but each keeps its own order.
void sort_by_stream(Launches& launches) {
  std::ranges::stable_sort(launches, {}, [](const KernelResult* kernel) { return kernel->run.stream; });
}

}  // namespace

std::vector<KernelPair> pair_kernels(const Report& before, const Report& after, Pairing pairing) {
  std::vector<KernelPair> pairs;
  for (Namesakes& group : group_by_name(before, after)) {
    if (pairing == Pairing::by_name || group.before.size() != group.after.size() || group.before.size() == 1) {
      pairs.push_back({group.name, 0, sum_of(group.before), sum_of(group.after)});
      continue;
    }
    sort_by_stream(group.before);
    sort_by_stream(group.after);
    for (std::size_t i = 0; i < group.before.size(); ++i) {
      pairs.push_back({group.name, i + 1, group.before[i]->usage, group.after[i]->usage});
    }
  }
  return pairs;
}

}  // namespace warpline
