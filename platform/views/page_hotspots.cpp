#include "warpline/views/page_hotspots.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace warpline {
namespace {

constexpr std::size_t kMostHotspots = 10;

/// One instruction of the program, which may stand for several of the machine; or one source line.
struct Place {
  std::string_view file;
  std::uint32_t line = 0;
  std::uint32_t ptx_line = 0;
  std::string_view text = {};

  bool operator<(const Place& other) const {
    return std::tie(ptx_line, line, text, file) < std::tie(other.ptx_line, other.line, other.text, other.file);
  }
};

using Spots = std::map<Place, InstructionCounts>;

std::string spot_json(const Spots::value_type* spot) {
  const auto& [place, counts] = *spot;
  const std::size_t stall = std::ranges::max_element(counts.slots) - counts.slots.begin();
  JsonRow row;
  if (!place.file.empty()) {
    row.add("file", place.file);
    row.add("line", std::uint64_t{place.line});
  }
  if (!place.text.empty()) {
    row.add("ptx_line", std::uint64_t{place.ptx_line});
    row.add("text", place.text);
  }
  row.add("issued", counts.issued());
  row.add("slots", counts.all_slots());
  row.add("stall", kStallNames[stall]);
  row.add("stall_slots", counts.slots[stall]);
  return row.finish();
}

std::vector<const Spots::value_type*> hottest(const Spots& spots) {
  std::vector<const Spots::value_type*> ranked;
  for (const auto& spot : spots) ranked.push_back(&spot);
  std::ranges::stable_sort(ranked, std::greater<>(), [](const auto* spot) { return spot->second.all_slots(); });
  ranked.resize(std::min(ranked.size(), kMostHotspots));
  return ranked;
}

}  // namespace

void add_hotspots(JsonRow& kernel, std::span<const FunctionProfile* const> profiles) {
  Spots instructions;
  Spots lines;
  std::uint64_t slots = 0;
  for (const FunctionProfile* profile : profiles) {
    for (const auto& [number, origin, counts] : profile->instructions) {
      instructions[{origin.source_file, origin.source_line, origin.line, origin.text}] += counts;
      if (!origin.source_file.empty()) lines[{origin.source_file, origin.source_line}] += counts;
      slots += counts.all_slots();
    }
  }
  kernel.add("slots", slots);
  kernel.add_array("instructions", hottest(instructions), spot_json);
  kernel.add_array("lines", hottest(lines), spot_json);
}

}  // namespace warpline
