// Operations across a warp. Each lane's %e names the members of its group, or is 0 if the lane takes no part.
#include <algorithm>
#include <map>

#include "reference.h"

namespace warpline::test {
namespace {

Outcome shuffled(const Trial& trial, std::span<const Sample> warp, int lane) {
  const auto b = static_cast<int>(warp[lane][1] & 31);
  const auto clamp = static_cast<int>(warp[lane][2] & 31);
  const auto segment = static_cast<int>(warp[lane][2] >> 8 & 31);
  const int limit = (lane & segment) | (clamp & ~segment);
  const std::map<std::string, int> sources{
      {"up", lane - b}, {"down", lane + b}, {"bfly", lane ^ b}, {"idx", (lane & segment) | (b & ~segment)}};
  const int source = sources.at(trial.modifiers[1]);
  const bool is_valid = trial.has("up") ? source >= limit : source <= limit;
  const Sample& from = warp[is_valid ? source : lane];
  return {from[3] == 0 ? 0 : from[0], is_valid && trial.operands[0] != "%d"};
}

}  // namespace

Outcome collective_outcome(const Trial& trial, std::span<const Sample> warp, unsigned lane) {
  const Bits members = warp[lane][3];
  if (members == 0) return {};
  if (trial.mnemonic == "shfl") return shuffled(trial, warp, static_cast<int>(lane));

  Trial combine = trial;
  combine.mnemonic = trial.modifiers[1];
  combine.sources[1] = trial.sources[0];
  Bits alike = 0;
  Bits ayes = 0;
  Bits total = warp[lane][0];
  for (unsigned other = 0; other < warp.size(); ++other) {
    if ((members >> other & 1) == 0) continue;
    alike |= Bits{warp[other][0] == warp[lane][0]} << other;
    ayes |= Bits{(warp[other][0] != 0) != (trial.operands[1][0] == '!')} << other;
    if (trial.mnemonic == "redux" && other != lane) total = integer_outcome(combine, {total, warp[other][0]})->value;
  }
  if (trial.mnemonic == "redux") return {total & ones(32)};
  if (trial.mnemonic == "match") {
    if (trial.has("any")) return {alike};
    return alike == members ? Outcome{members, trial.operands[0] != "%d"} : Outcome{};
  }
  const std::map<std::string, Bits> votes{
      {"all", ayes == members}, {"any", ayes != 0}, {"uni", alike == members}, {"ballot", ayes}};
  return {votes.at(trial.modifiers[1])};
}

}  // namespace warpline::test
