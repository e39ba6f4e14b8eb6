#include "warpline/command/sampled_kernel.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace warpline {
namespace {

constexpr std::uint64_t kNoCheckpoint = ~std::uint64_t{0};

constexpr std::uint64_t kLeastWaves = 12;  // Five or so are timed in any case.
constexpr std::uint64_t kWavesPerStretch = 384;
constexpr std::uint64_t kMostStretchesNeeded = 8;
constexpr std::uint64_t kFirstSkipWaves = 512;
constexpr double kLeastPaceSlack = 0.03;
constexpr double kMostPaceSlack = 0.1;
constexpr double kSlackPerTimedShare = 2;
// Write-backs come in bursts, so the traffic of one wave can be off by this much, and that of several by less.
constexpr double kWaveWobble = 0.12;
constexpr double kMostTimedSlack = 0.08;
constexpr std::uint64_t kBatchWaves = 4;
constexpr double kMostBlockGrowth = 1.5;    // Beyond that, the timed tail would be the wrong one.
constexpr double kMostStrangeShare = 0.02;  // Of the waves. Then the kernel is irregular.

constexpr double kStragglerLengths = 16;  // Of a usual block.
constexpr double kStragglerInstructions = 4096;
constexpr double kStragglerIssueCycles = 5;  // Of each of its warps.
constexpr double kMostStragglerRate = 2;     // Instructions in a cycle.

constexpr double kFirstBlockSlack = 0.25;
constexpr double kLaunchWorkSlack = 0.02;
constexpr double kLeastLaunchWork = 5000;  // Less is timed as fast as a launch is made.

constexpr double kLeastError = 0.035;       // Timed launches of one kernel differ by almost as much.
constexpr double kUncertaintyMargin = 1.5;  // A pace is taken as soon as it looks certain, which it may by luck.
constexpr double kLeastMixture = 0.05;      // A piece that is nearer to one rate has nothing of the other.
constexpr double kMostCostOfDemand = 1.5;   // To what it costs at the peak rate.
constexpr double kDramDoubt = 0.06;  // At its peak rate. Untimed blocks do not show how they use its rows and banks.
constexpr double kAmpleDramSectors = 32768;  // Fewer timed ones give a rougher picture of that.

double block_length_in(const Counters& counters) {
  return work_in(counters) / static_cast<double>(std::max<std::uint64_t>(counters[Counter::blocks_launched], 1));
}

}  // namespace

SampledKernel::SampledKernel(Sampler& sampler, Launch& launch, KernelRun& run, std::shared_ptr<Repeats> repeats,
                             Repeats::Circumstances circumstances)
    : sampler_(sampler),
      launch_(launch),
      run_(run),
      repeats_(std::move(repeats)),
      circumstances_(std::move(circumstances)),
      wave_(std::min(std::uint64_t{launch.blocks_per_sm} * sampler.setup().sm_count, launch.blocks)),
      likeness_(sampler.setup().event_cycles, wave_, wave_ * launch.footprint.warps),
      most_waves_(kFirstSkipWaves) {}

SampledKernel::Moment SampledKernel::this_moment() const {
  Chip& chip = sampler_.chip();
  return {{chip.ledger.of(launch_.id), static_cast<double>(now()), chip.wheel.now_ns()}, sampler_.crowded_cycles()};
}

Cycle SampledKernel::now() const { return sampler_.chip().clock(Domain::core).now(); }

// A larger kernel can afford more.
unsigned SampledKernel::least_stretches() const {
  return std::clamp<std::uint64_t>(waves() / kWavesPerStretch, 1, kMostStretchesNeeded);
}

// The more has been timed already, the less is asked of a measurement.
double SampledKernel::pace_slack() const {
  const double timed_share = static_cast<double>(timed_) / static_cast<double>(launch_.blocks);
  return std::min(kLeastPaceSlack + kSlackPerTimedShare * timed_share, kMostPaceSlack);
}

std::uint64_t SampledKernel::skip() {
  const std::uint64_t skipped_before = skipped_;
  timed_ = checkpoint_ - skipped_;
  if (checkpoint_ == 0) {
    first_block_ = this_moment();
    was_predicted_ = repeats_ && repeats_->predicts(circumstances_);
    if (was_predicted_ && !repeats_->is_due_for_timing() && sampler_.is_alone()) skip_launch();
  } else if (end_stretch() && !has_straggler()) {
    skip_waves();
  }
  checkpoint_ = next_checkpoint();
  return skipped_ - skipped_before;
}

// The stretches after the last skip end with the last block, so the first of them may be short.
std::uint64_t SampledKernel::next_checkpoint() const {
  if (waves() < kLeastWaves) return kNoCheckpoint;
  const std::uint64_t left = launch_.blocks - next_block();
  if (follows_skip_ && steady_.count() == 0 && left > 1 && left <= tail_blocks()) {
    const std::uint64_t odd_blocks = (left - 1) % wave_;
    if (odd_blocks != 0 && odd_blocks >= wave_ / 2) return next_block() + odd_blocks;
  }
  return next_block() + wave_ * steady_.waves();
}

// Whole waves are skipped, so that the last timed one is as full as the real one. Half a wave or more goes by before
// the pace is measured again.
std::uint64_t SampledKernel::tail_blocks() const {
  const std::uint64_t least = least_stretches() * wave_ + wave_ / 2 + 1;
  return least + (launch_.blocks - least) % wave_;
}

/// Says whether the block has finished.
bool SampledKernel::execute(double length) {
  const UntimedBlocks::Outcome outcome = untimed_->execute(std::llround(length));
  has_waited_ = has_waited_ || outcome == UntimedBlocks::Outcome::waits;
  return outcome == UntimedBlocks::Outcome::finished;
}

bool SampledKernel::execute_next(double usual_length, bool is_watched) {
  if (!untimed_) untimed_ = sampler_.setup().make_untimed(launch_, *run_.code);
  untimed_->start(next_block(), is_watched);
  ++skipped_;
  straggler_length_ = kStragglerLengths * usual_length + kStragglerInstructions;
  if (execute(straggler_length_)) return true;
  straggles_since_ = now();
  sampler_.tend_stragglers();
  return false;
}

void SampledKernel::run_straggler(Cycle cycles) {
  const double rate = std::min(launch_.footprint.warps / kStragglerIssueCycles, kMostStragglerRate);
  const double reached = has_waited_ ? static_cast<double>(untimed_->block_length()) : straggler_length_;
  straggler_length_ = reached + rate * static_cast<double>(cycles);
  if (!execute(straggler_length_)) return;
  const Cycle since = std::exchange(straggles_since_, std::nullopt).value();
  // If it has outlasted the dealing, the kernel may have waited for it, at a rate that is only a guess.
  if (crowded_when_dealt_) error_cycles_ += static_cast<double>(now() - since);
  add_piece(untimed_->take_work(), 1).has_taken_time = crowded_when_dealt_.has_value();
}

SampledKernel::Piece& SampledKernel::add_piece(UntimedWork work, double doubt) {
  return pieces_.emplace_back(Piece{std::move(work), rates_.size() - 1, rates_.size() - 1, doubt});
}

// No block can be taken back, so a launch that turns out to differ is left to be timed as soon as that shows.
void SampledKernel::skip_launch() {
  const Stretch& timed = rates_.emplace_back(repeats_->rate()).sum();
  const double usual_work = timed.work() / repeats_->rate().count();
  const double usual_length = block_length_in(timed.counters);
  const bool is_resident = sampler_.residency().holds(*repeats_, circumstances_);
  BlockSample sample(launch_.blocks);
  const auto execute_block = [&] { return execute_next(usual_length, !is_resident || sample.takes_next()); };
  bool is_usual = execute_block();
  const auto first_length = static_cast<double>(untimed_->block_length());
  const std::optional<std::uint64_t> expected = std::exchange(repeats_->first_block_length, untimed_->block_length());
  is_usual = is_usual && deviation(first_length, expected ? *expected : usual_length) <= kFirstBlockSlack;

  for (double length = first_length; is_usual && skipped_ < launch_.blocks;) {
    is_usual = execute_block();
    length += static_cast<double>(untimed_->block_length());
    is_usual = is_usual && length <= (1 + kFirstBlockSlack) * usual_work;
  }

  Piece& piece = add_piece(untimed_->take_work(), 1);
  first_open_piece_ = pieces_.size();
  if (is_resident) {
    const double scale = sample.take_scale();
    for (const Counter counter : kTagCounters) {
      piece.work.counters[counter] = std::llround(static_cast<double>(piece.work.counters[counter]) * scale);
    }
    piece.work.write_backs.clear();
  }
  if (!expected && skipped_ == 1 && !is_usual && !has_straggler()) return;  // At an edge, it may always be unusual.
  if (skipped_ < launch_.blocks || has_straggler()) return repeats_->distrust();
  const Counters& counters = piece.work.counters;
  repeats_->bias.learn(counters, timed, likeness_, Likeness::kTolerance);
  bias_ = repeats_->bias;
  const double work_off = std::max(deviation(work_in(counters), usual_work), deviation(usual_work, work_in(counters)));
  piece.doubt = repeats_->error() + work_off;
  if (work_off > kLaunchWorkSlack || likeness_.distance(bias_.corrected(counters), timed) > Likeness::kTolerance) {
    repeats_->distrust();
  } else {
    repeats_->add_skipped();
  }
}

/// Says whether the last of rates_ holds now.
bool SampledKernel::end_stretch() {
  const Moment end = this_moment();
  const Moment start = std::exchange(stretch_start_, end);
  const Stretch stretch = end.totals.since(start.totals);
  const bool has_settled_clock = start.totals.ns - run_.start_ns >= sampler_.setup().settling_ns;
  if (!std::exchange(is_dealing_evenly_, true)) return false;
  if (!has_settled_clock || stretch.work() == 0 || stretch.cycles == 0) return false;
  if (end.crowded_cycles != start.crowded_cycles || !sampler_.is_alone()) {
    steady_ = {};
    return false;
  }

  // To confirm a pace takes less than to find one.
  steady_.add(stretch);
  if (steady_.count() == 2 && std::exchange(follows_skip_, false)) {
    if (!has_changed_ && confirms_last_rate(stretch, 1)) {
      rates_.back().add(stretch);
      first_open_piece_ = pieces_.size();
      steady_.keep_last();
      return true;
    }
  }
  const std::optional<MeasuredRate> rate = steady_.settled(likeness_, least_stretches(), pace_slack());
  if (rate) adopt(*rate);
  return rate.has_value();
}

// Blocks start in step, which can take several waves to wear off. So one early stretch yields to what comes later.
bool SampledKernel::is_provisional(const MeasuredRate& rate) const {
  return &rate == rates_.data() && rate.count() == 1;
}

bool SampledKernel::confirms_last_rate(const Stretch& sum, unsigned stretches) const {
  const MeasuredRate& last = rates_.back();
  const double slack = is_provisional(last) ? kLeastPaceSlack : pace_slack() + last.scatter() / stretches;
  return likeness_.agree(sum, last.sum(), slack);
}

void SampledKernel::adopt(const MeasuredRate& rate) {
  const bool may_be_same = !std::exchange(has_changed_, false) && first_open_piece_ < pieces_.size();
  if (may_be_same && confirms_last_rate(rate.sum(), rate.count())) {
    rates_.back() += rate;
  } else {
    rates_.push_back(rate);
    most_waves_ = kFirstSkipWaves;
  }
  for (; first_open_piece_ < pieces_.size(); ++first_open_piece_) pieces_[first_open_piece_].after = rates_.size() - 1;
  steady_.keep_last();
}

void SampledKernel::skip_waves() {
  const std::uint64_t left = launch_.blocks - checkpoint_;
  const bool is_irregular = strange_waves_ > 1 + kMostStrangeShare * static_cast<double>(waves());
  if (left < tail_blocks() + wave_ || is_irregular || has_waited_) return;
  // A skip that nearly reaches the tail goes all the way.
  const std::uint64_t waves_left = (left - tail_blocks()) / wave_;
  const std::uint64_t count = waves_left > 2 * most_waves_ ? most_waves_ : waves_left;
  most_waves_ *= 4;
  follows_skip_ = true;
  steady_ = {};

  add_piece({});
  Skip skip{{wave_, count, (checkpoint_ - last_change_) / wave_,
             leaves_gaps_ ? std::optional(sampler_.setup().l2_sectors) : std::nullopt}};
  for (std::uint64_t done = 0; done < count; done += kBatchWaves) {
    if (skip_batch(skip, std::min(kBatchWaves, count - done))) continue;
    review_gap(skip, /*is_cut_short=*/true);
    leaves_gaps_ = leaves_gaps_ && !skip.watch.has_had_gap();
    last_change_ = next_block();
    has_changed_ = true;
    return;
  }
}

UntimedWork SampledKernel::skip_wave(Skip& skip) {
  const Stretch& timed = rates_.back().sum();
  const double usual_length = block_length_in(timed.counters);
  for (std::uint64_t left = wave_; left != 0 && execute_next(usual_length, skip.watch.watches_next_block());) --left;
  UntimedWork wave = untimed_->take_work();
  skip.watch.end_wave(wave);
  review_gap(skip, /*is_cut_short=*/false);

  // A long block could have outlasted all that came after it.
  const auto blocks_left = static_cast<double>(launch_.blocks - next_block() + 2 * wave_);
  const double overhang = static_cast<double>(wave.longest_block * wave_) - blocks_left * usual_length;
  error_cycles_ += std::max(overhang, 0.0) * timed.pace();
  return wave;
}

// If the traffic has changed over a gap, and no sample showed it, it may have changed anywhere in there.
void SampledKernel::review_gap(Skip& skip, bool is_cut_short) {
  const std::optional<WaveWatch::Review> review = skip.watch.take_review(is_cut_short);
  if (!review) return;
  const Stretch gap = at_timed_pace(review->assumed);
  const double distance = likeness_.distance(bias_.corrected(review->found), gap);
  if (distance > Likeness::kTolerance) error_cycles_ += distance * gap.cycles;
}

Stretch SampledKernel::at_timed_pace(const Counters& untimed) const {
  const Stretch& timed = rates_.back().sum();
  const Counters counters = bias_.corrected(untimed);
  const double cycles = work_in(counters) * timed.pace() * likeness_.dram_factor(counters, timed);
  return {counters, cycles, cycles * timed.cycle_ns()};
}

/// Says whether all were like the timed ones, in which case they join the last piece. Timed stretches cut through
/// blocks, so only the first batch is compared with them, and the others with that.
bool SampledKernel::skip_batch(Skip& skip, std::uint64_t waves) {
  const MeasuredRate& rate = rates_.back();
  const Stretch& reference = skip.first_batch ? *skip.first_batch : rate.sum();
  const double slack =
      skip.first_batch ? 0 : std::min(rate.uncertainty() + kWaveWobble / rate.count(), kMostTimedSlack);
  UntimedWork batch;
  bool starts_off = false;
  for (std::uint64_t done = 1; done <= waves; ++done) {
    const UntimedWork wave = skip_wave(skip);
    batch += wave;
    const double growth = block_length_in(wave.counters) / block_length_in(rate.sum().counters);
    const double tolerance = Likeness::kTolerance + slack + kWaveWobble / static_cast<double>(done);
    const auto distance = [&] { return likeness_.distance(bias_.corrected(batch.counters), reference); };
    // A bias is there from the first wave on.
    if (done == 1) starts_off = distance() > Likeness::kTolerance;
    if (!skip.first_batch && (distance() > tolerance ? starts_off : done == waves))
      bias_.learn(batch.counters, reference, likeness_, tolerance);
    if (has_straggler() || distance() > tolerance || std::max(growth, 1 / growth) > kMostBlockGrowth) {
      strange_waves_ += has_straggler() ? 1 : std::min(distance() * static_cast<double>(done), 1.0);
      pieces_.back().ends_at_change = true;
      add_piece(std::move(batch), has_straggler() ? 1 : 0).ends_at_change = true;
      return false;
    }
  }
  if (!skip.first_batch) skip.first_batch = at_timed_pace(batch.counters);
  pieces_.back().work += batch;
  return true;
}

Cycle SampledKernel::end_dealing() {
  crowded_when_dealt_ = sampler_.crowded_cycles();
  double cycles = 0;
  for (const Piece& piece : pieces_) cycles += work_in(piece.work.counters) * rates_[piece.before].sum().pace();
  const double last_wave = skipped_ == launch_.blocks ? static_cast<double>(wave_) / launch_.blocks : 0;
  return std::llround(cycles * (1 - last_wave));
}

Cycle SampledKernel::conclude() {
  if (estimate_ || skipped_ == 0) return 0;
  sampler_.chip().catch_up();
  if (steady_.count() > 1) adopt(steady_.latest());
  estimate_.emplace(launch_.id);
  for (const Piece& piece : pieces_) price(piece);
  estimate_->close(*run_.code);
  concluded_at_ = now();
  concluded_ns_ = sampler_.chip().wheel.now_ns();
  return estimate_->cycles();
}

// If the two rates differ in what untimed blocks show, that places the piece between them. If not, anything may.
SampledKernel::Placing SampledKernel::place(const Piece& piece, double from_before, double from_after) const {
  const MeasuredRate& before = rates_[piece.before];
  const MeasuredRate& after = rates_[piece.after];
  if (is_provisional(before) && !piece.ends_at_change) return {1, 1};
  const double unseen = static_cast<double>(after.count()) / (before.count() + after.count());
  const double forward = likeness_.distance(after.sum().counters, before.sum());
  const double back = likeness_.distance(before.sum().counters, after.sum());
  if (std::min(forward, back) <= Likeness::kTolerance) return {unseen, std::max(unseen, 1 - unseen)};
  const double seen = from_before / forward / (from_before / forward + from_after / back);

  // Where no untimed wave showed the change, a difference that is too small for it is only chance.
  const double change = std::abs(after.sum().pace() - before.sum().pace());
  const bool slows = after.sum().pace() > before.sum().pace();
  const double explained = kMostCostOfDemand * (slows ? forward * before.sum().pace() : back * after.sum().pace());
  const double chance = piece.ends_at_change || explained >= change ? 0 : 1 - explained / change;
  const double mixture = std::min(seen, 1 - seen);
  return {std::lerp(mixture < kLeastMixture ? std::round(seen) : seen, unseen, chance),
          std::lerp(mixture, std::max(unseen, 1 - unseen), chance)};
}

void SampledKernel::price(const Piece& piece) {
  const Counters counters = bias_.corrected(piece.work.counters);
  estimate_->add_shown(piece.work, counters);
  const double work = work_in(counters);
  if (work == 0 || piece.has_taken_time) return;
  const MeasuredRate& before = rates_[piece.before];
  const MeasuredRate& after = rates_[piece.after];
  const double from_before = likeness_.distance(counters, before.sum());
  const double from_after = likeness_.distance(counters, after.sum());

  const auto [late, misplaced] = place(piece, from_before, from_after);
  const auto add_like = [&](const Stretch& timed, double share) {
    return estimate_->add_like(timed, work * share, likeness_.dram_factor(counters, timed));
  };
  const double cycles = add_like(before.sum(), 1 - late) + add_like(after.sum(), late);
  const auto uncertainty_of = [&](const MeasuredRate& rate) {
    const double sectors = static_cast<double>(dram_sectors_in(rate.sum().counters) + 1);
    const double fewness = std::max(std::sqrt(kAmpleDramSectors / sectors), 1.0);
    return kUncertaintyMargin * likeness_.uncertainty(rate) + kDramDoubt * fewness * likeness_.dram_share(rate.sum());
  };
  const double uncertainty = uncertainty_of(before) * (1 - late) + uncertainty_of(after) * late;
  error_cycles_ += cycles * std::hypot(uncertainty, std::min(from_before, from_after), piece.doubt) +
                   misplaced * work * std::abs(after.sum().pace() - before.sum().pace());
}

void SampledKernel::accrue() {
  if (!estimate_) return;
  const auto passed = static_cast<double>(now() - concluded_at_);
  const auto cycles = static_cast<double>(estimate_->cycles());
  estimate_->pay(sampler_.chip().ledger, passed >= cycles ? 1 : passed / cycles);
}

void SampledKernel::finish() {
  accrue();
  const Moment end = this_moment();
  const bool was_crowded = end.crowded_cycles != first_block_.crowded_cycles;
  Sampling& sampling = run_.sampling;
  if (estimate_) {
    // The estimated cycles felt neither other kernels nor a change of clock.
    const double share_of_gpu = static_cast<double>(wave_) / (launch_.blocks_per_sm * sampler_.setup().sm_count);
    error_cycles_ += share_of_gpu * static_cast<double>(end.crowded_cycles - crowded_when_dealt_.value()) / 2;
    if (estimate_->cycles() != 0) {
      error_cycles_ +=
          deviation(end.totals.ns - concluded_ns_, estimate_->ns()) * static_cast<double>(estimate_->cycles());
    }
    sampling = {skipped_, kLeastError + error_cycles_ / static_cast<double>(now() - run_.start_cycle)};
  } else {
    sampling.reason = was_crowded ? FullTiming::overlaps : why_all_were_timed();
  }

  sampler_.residency().note(repeats_.get(), circumstances_, end.totals.counters);
  if (!repeats_) return;
  if (skipped_ == launch_.blocks) {
    if (was_crowded) repeats_->distrust();
    return;
  }
  // An untimed launch takes the cycles of its start and its end as any other does.
  Stretch whole = end.totals.since(first_block_.totals);
  const double own_share = 1 - static_cast<double>(sampler_.setup().kernel_end_cycles) / whole.cycles;
  whole.cycles *= own_share;
  whole.ns *= own_share;
  if (was_crowded || whole.work() < kLeastLaunchWork || whole.cycles <= 0) return;
  repeats_->add_timed(whole, sampling.error, circumstances_, likeness_);
}

FullTiming SampledKernel::why_all_were_timed() const {
  if (was_predicted_) return FullTiming::reference;
  const bool had_its_chance = waves() >= kLeastWaves && steady_.count() >= kLeastWaves / 2;
  return had_its_chance || (repeats_ && repeats_->is_irregular()) ? FullTiming::irregular : FullTiming::few_blocks;
}

}  // namespace warpline
