#include "warpline/driver/hang_finder.h"

#include <filesystem>
#include <utility>

#include "warpline/command/suspicion.h"
#include "warpline/driver/platform.h"

namespace warpline::driver {
namespace {

// Looks come ever more rarely, as a kernel with busy locks can leave them unsure for as long as it runs.
constexpr Time kShortestInterval = std::chrono::nanoseconds{250};
constexpr std::int64_t kLooksAtEachInterval = 32;

}  // namespace

HangFinder::HangFinder(Platform& platform, bool is_on, std::function<std::size_t()> count_own_threads)
    : platform_(platform), is_on_(is_on), count_own_threads_(std::move(count_own_threads)) {}

void HangFinder::begin_wait() {
  starts_afresh_ = true;
  is_unsure_ = false;
  unsure_looks_ = 0;
}

std::optional<std::string> HangFinder::look() {
  if (!is_on_) return std::nullopt;
  const Suspicion found = platform_.look_for_hang(std::exchange(starts_afresh_, false));
  is_unsure_ = found.verdict != Suspicion::Verdict::works;
  if (!is_unsure_) return std::nullopt;
  ++unsure_looks_;
  if (program_has_other_threads()) {
    begin_wait();
  } else if (found.verdict == Suspicion::Verdict::spins) {
    return "the GPU hangs: its warps cycle through the same states, and nothing is left that could change that" +
           found.stuck_warps;
  }
  return std::nullopt;
}

Time HangFinder::interval() const {
  return is_unsure_ ? kShortestInterval * (1 + unsure_looks_ / kLooksAtEachInterval) : Time::max();
}

// Any of them may yet write to memory, or make a call that does.
bool HangFinder::program_has_other_threads() const {
  std::error_code error;
  const std::filesystem::directory_iterator threads("/proc/self/task", error);
  return error || std::cmp_greater(std::distance(begin(threads), end(threads)), count_own_threads_());
}

}  // namespace warpline::driver
