#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace warpline {

/// One warp's copies from global to shared memory that are still on their way. It can wait for them by group, or tie
/// them to barriers in shared memory.
class AsyncCopies {
 public:
  /// `id` is unique among the copies in flight.
  void start(std::uint32_t id) { copies_.push_back({id, open_group_, started_++}); }
  void commit_group() { ++open_group_; }

  /// Whether a group older than the newest `groups` that were committed is incomplete.
  [[nodiscard]] bool lag_behind(unsigned groups) const {
    return !copies_.empty() && open_group_ - copies_.front().group > groups;
  }

  /// The barrier lacks an arrival until every copy so far has landed.
  void tie_to(std::uint32_t barrier) {
    if (!copies_.empty()) ties_.push_back({barrier, started_});
  }
  [[nodiscard]] bool hold_back(std::uint32_t barrier) const {
    return std::any_of(ties_.begin(), ties_.end(), [barrier](const Tie& tie) { return tie.barrier == barrier; });
  }

  /// True if that makes an arrival at some barrier.
  bool land(std::uint32_t id) {
    copies_.erase(std::find_if(copies_.begin(), copies_.end(), [id](const Copy& copy) { return copy.id == id; }));
    const std::uint64_t landed = copies_.empty() ? started_ : copies_.front().number;
    return std::erase_if(ties_, [landed](const Tie& tie) { return tie.copies <= landed; }) != 0;
  }

 private:
  struct Copy {
    std::uint32_t id;
    std::uint32_t group;
    std::uint64_t number;
  };
  struct Tie {
    std::uint32_t barrier;
    std::uint64_t copies;  // It waits for those with lower numbers.
  };

  std::vector<Copy> copies_;  // Oldest first.
  std::vector<Tie> ties_;
  std::uint32_t open_group_ = 0;
  std::uint64_t started_ = 0;
};

}  // namespace warpline
