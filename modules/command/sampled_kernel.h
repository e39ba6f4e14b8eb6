#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "warpline/command/estimate.h"
#include "warpline/command/likeness.h"
#include "warpline/command/repeats.h"
#include "warpline/command/sampler.h"
#include "warpline/command/steady_state.h"
#include "warpline/command/wave_watch.h"

namespace warpline {

/// Decides which blocks of one launch go untimed, and what they would have cost. docs/sampling.md has the method.
///
/// Those blocks are executed while time stands still, so the timed ones never see a gap: they make a shorter kernel
/// with the real one's start and tail. The estimated cycles pass after that.
class SampledKernel {
 public:
  /// `repeats` is null if the launch cannot go untimed as a whole.
  SampledKernel(Sampler& sampler, Launch& launch, KernelRun& run, std::shared_ptr<Repeats> repeats,
                Repeats::Circumstances circumstances);

  [[nodiscard]] Launch& launch() const { return launch_; }

  /// The block before which the dispatcher must call skip(), once there is room for it.
  [[nodiscard]] std::uint64_t checkpoint() const { return checkpoint_; }
  /// Executes blocks from there on, if they need no timing, and gives how many. Throws isa::Fault.
  std::uint64_t skip();
  /// The last of those waits for other blocks or is far longer than expected, so it goes on as time passes.
  [[nodiscard]] bool has_straggler() const { return straggles_since_.has_value(); }
  /// Throws isa::Fault.
  void run_straggler(Cycle cycles);

  /// After its last block has been dealt. Gives how much later that would be, had all been timed.
  Cycle end_dealing();
  /// After its timed blocks have ended. Gives the cycles that are still to pass, of which it has none the second time.
  Cycle conclude();
  /// Counts what is due in those cycles so far.
  void accrue();
  /// Fills in the run's Sampling.
  void finish();

 private:
  /// Untimed blocks that are taken to be alike, between two of rates_.
  struct Piece {
    UntimedWork work;
    std::size_t before = 0;
    std::size_t after = 0;
    double doubt = 0;  // A fraction of its cycles.
    bool has_taken_time = false;
    bool ends_at_change = false;  // Which untimed blocks showed.
  };
  /// Shares of a piece: that which goes at the later rate, and that which may be at the wrong one.
  struct Placing {
    double late;
    double misplaced;
  };
  struct Skip {
    WaveWatch watch;
    std::optional<Stretch> first_batch = {};
  };
  struct Moment {
    Stretch totals;
    Cycle crowded_cycles = 0;
  };

  [[nodiscard]] Moment this_moment() const;
  [[nodiscard]] Cycle now() const;
  [[nodiscard]] std::uint64_t waves() const { return launch_.blocks / wave_; }
  [[nodiscard]] unsigned least_stretches() const;
  [[nodiscard]] double pace_slack() const;
  [[nodiscard]] std::uint64_t next_checkpoint() const;
  [[nodiscard]] std::uint64_t tail_blocks() const;

  bool execute(double length);
  bool execute_next(double usual_length, bool is_watched);
  Piece& add_piece(UntimedWork work, double doubt = 0);

  void skip_launch();
  bool end_stretch();
  [[nodiscard]] bool is_provisional(const MeasuredRate& rate) const;
  [[nodiscard]] bool confirms_last_rate(const Stretch& sum, unsigned stretches) const;
  void adopt(const MeasuredRate& rate);
  void skip_waves();
  bool skip_batch(Skip& skip, std::uint64_t waves);
  UntimedWork skip_wave(Skip& skip);
  void review_gap(Skip& skip, bool is_cut_short);
  [[nodiscard]] Stretch at_timed_pace(const Counters& untimed) const;
  [[nodiscard]] std::uint64_t next_block() const { return timed_ + skipped_; }

  [[nodiscard]] Placing place(const Piece& piece, double from_before, double from_after) const;
  void price(const Piece& piece);
  [[nodiscard]] FullTiming why_all_were_timed() const;

  Sampler& sampler_;
  Launch& launch_;
  KernelRun& run_;
  const std::shared_ptr<Repeats> repeats_;
  const Repeats::Circumstances circumstances_;
  const std::uint64_t wave_;  // The blocks that the GPU holds at once.
  const Likeness likeness_;

  std::uint64_t checkpoint_ = 0;
  std::uint64_t timed_ = 0;  // Before the checkpoint.
  std::uint64_t skipped_ = 0;
  std::unique_ptr<UntimedBlocks> untimed_;
  std::optional<Cycle> straggles_since_;
  double straggler_length_ = 0;  // That it may have reached by now.
  bool has_waited_ = false;
  TrafficBias bias_;

  Moment first_block_;
  Moment stretch_start_;
  bool is_dealing_evenly_ = false;  // The first wave is dealt all at once.
  bool follows_skip_ = false;
  bool has_changed_ = false;  // Untimed blocks have been unlike the last of rates_.
  bool was_predicted_ = false;
  SteadyState steady_;
  std::vector<MeasuredRate> rates_;
  std::vector<Piece> pieces_;
  std::size_t first_open_piece_ = 0;  // From here on, nothing has been measured after them.
  std::uint64_t most_waves_;          // Of the next skip.
  double strange_waves_ = 0;          // Each weighed by how strange it was.
  std::uint64_t last_change_ = 0;     // The block after the last of those.
  bool leaves_gaps_ = true;           // Until it has changed after one.

  std::optional<Cycle> crowded_when_dealt_;
  std::optional<Estimate> estimate_;
  Cycle concluded_at_ = 0;
  double concluded_ns_ = 0;
  double error_cycles_ = 0;
};

}  // namespace warpline
