#include "warpline/command/dispatcher.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include "warpline/command/block_placements.h"
#include "warpline/command/launch_watcher.h"
#include "warpline/command/sampled_kernel.h"
#include "warpline/command/sm_partition.h"
#include "warpline/core/state.h"
#include "warpline/core/watchers.h"

namespace warpline {
namespace {

std::array<Cycle, kDomainCount> cycles_now(Chip& chip) {
  std::array<Cycle, kDomainCount> cycles{};
  for (std::size_t domain = 0; domain < kDomainCount; ++domain) cycles[domain] = chip.clock(Domain(domain)).now();
  return cycles;
}

}  // namespace

struct Dispatcher::Partition : SmPartition {
  void turn_to(Job* job) {
    if (dealing != nullptr && dealing != job) offer_all();
    dealing = job;
  }

  Job* dealing = nullptr;
};

struct Dispatcher::Job : Launch {
  struct Presence {
    std::uint32_t blocks = 0;
    Cycle since = 0;
  };

  [[nodiscard]] bool has_started() const { return id != kNoKernel; }
  void count_presence(Ledger& ledger, unsigned sm, Cycle now) {
    ledger.count(id, sm, Counter::sm_active_cycles, now - std::exchange(on_sm[sm].since, now));
  }

  KernelRun run;
  Scheduling scheduling;
  Partition* partition = nullptr;
  std::unique_ptr<isa::Grid> owned_grid;
  SampledKernel* sampled = nullptr;
  KernelId chosen_as = kNoKernel;  // The id for which its mode was chosen.
  std::uint64_t dealt = 0;
  std::uint64_t drained = 0;
  Cycle due = 0;  // Of its first block, and later of its end.
  std::array<Cycle, kDomainCount> start_cycles{};
  std::vector<Presence> on_sm;
  sc_core::sc_event finished;
};

/// The dispatcher's end of the link to one SM, and its account of what that SM holds.
class Dispatcher::SmPort final : public BlockSource {
 public:
  SmPort(Dispatcher& owner, unsigned index) : owner_(owner), index_(index) {
    for (const Mode mode : owner.modes_) {
      const std::string name = (mode == Mode::timed ? "to_sm_" : "to_functional_sm_") + std::to_string(index);
      sockets_[static_cast<std::size_t>(mode)].emplace(name.c_str()).bind(*this);
    }
  }

  BlockInitiatorSocket& socket(Mode mode) { return sockets_[static_cast<std::size_t>(mode)].value(); }

  [[nodiscard]] unsigned index() const { return index_; }
  [[nodiscard]] SmLoad load(const Job& job) const {
    return {index_, static_cast<unsigned>(held_.blocks), static_cast<unsigned>(held_.warps), job.on_sm[index_].blocks};
  }
  [[nodiscard]] bool has_room_for(const Job& job) const {
    const SmResources& limit = owner_.resources_;
    const Footprint& block = job.footprint;
    return job.on_sm[index_].blocks < job.blocks_per_sm && held_.blocks < limit.max_blocks &&
           held_.warps + block.warps <= limit.max_warps &&
           held_.registers + block.warps * block.registers_per_warp <= limit.registers &&
           held_.scalar_registers + block.warps * block.scalar_registers_per_warp <= limit.scalar_registers &&
           held_.shared_bytes + block.shared_bytes <= limit.shared_kib * kKiB;
  }

  void start_block(Job& job, Cycle now) {
    held_.add(job.footprint, 1);
    Job::Presence& presence = job.on_sm[index_];
    if (presence.blocks++ == 0) presence.since = now;
    owner_.chip_.ledger.count(job.id, index_, Counter::blocks_launched, 1);
    ++owner_.milestones_;
    show_held();
    socket(job.run.mode)->start_block(job, job.dealt++);
  }

  void abort() {
    held_ = {};
    show_held();
    for (const Mode mode : owner_.modes_) socket(mode)->abort();
  }

 private:
  struct Held {
    std::int64_t blocks = 0, warps = 0, registers = 0, scalar_registers = 0;
    std::uint64_t shared_bytes = 0;

    void add(const Footprint& block, std::int64_t count) {
      blocks += count;
      warps += count * block.warps;
      registers += count * block.warps * block.registers_per_warp;
      scalar_registers += count * block.warps * block.scalar_registers_per_warp;
      shared_bytes += count * block.shared_bytes;
    }
  };

  void block_exited(Launch& launch) override {
    held_.add(launch.footprint, -1);
    show_held();
    auto& job = static_cast<Job&>(launch);
    if (--job.on_sm[index_].blocks == 0) job.count_presence(owner_.chip_.ledger, index_, owner_.clock().now());
    for (Partition& partition : owner_.partitions_) partition.offer(index_);
    if (!owner_.waiting_.empty()) owner_.wake_soon();
  }

  void block_drained(Launch& launch) override { owner_.count_drained(static_cast<Job&>(launch), 1); }

  void faulted(const isa::Fault& fault) override { owner_.on_fault_(fault); }

  void show_held() const {
    if (owner_.chip_.watcher != nullptr) owner_.chip_.watcher->sm_holds(index_, held_.blocks, held_.warps);
  }

  Dispatcher& owner_;
  const unsigned index_;
  std::array<std::optional<BlockInitiatorSocket>, 2> sockets_;  // By Mode.
  Held held_;
};

Dispatcher::Dispatcher(const sc_core::sc_module_name& name, Chip& chip, const CommandConfig& config,
                       const SmResources& sm, unsigned sm_count, std::vector<Mode> modes, FaultHandler on_fault)
    : sc_module(name),
      Clocked(chip.clock(Domain::core)),
      chip_(chip),
      config_(config),
      resources_(sm),
      modes_(std::move(modes)),
      on_fault_(std::move(on_fault)),
      placement_(block_placements().make(config.block_placement)) {
  for (unsigned i = 0; i < sm_count; ++i) sms_.push_back(std::make_unique<SmPort>(*this, i));
  for (SmPartition& sms : partitions_of(config, sm_count)) partitions_.push_back({std::move(sms)});
}

Dispatcher::~Dispatcher() = default;

bool Dispatcher::can_run(Mode mode) const { return std::ranges::count(modes_, mode) != 0; }

BlockInitiatorSocket& Dispatcher::to_sm(unsigned index, Mode mode) { return sms_.at(index)->socket(mode); }

void Dispatcher::sample_with(Sampler& sampler) {
  sampler_ = &sampler;
  sampler.on_drained = [this](Launch& launch) { count_drained(static_cast<Job&>(launch), 1); };
  sampler.on_fault = on_fault_;
}

KernelRun Dispatcher::run(KernelRun run, const isa::KernelInfo& info, std::unique_ptr<isa::Grid> grid,
                          Scheduling scheduling) {
  const auto job = jobs_.emplace(jobs_.end());
  job->info = &info;
  job->footprint = resources_.footprint(run.block.count(), run.registers, run.shared_bytes, run.scalar_registers);
  job->blocks_per_sm = run.blocks_per_sm = resources_.blocks_per_sm(job->footprint);
  job->blocks = run.grid.count();
  job->run = std::move(run);
  job->owned_grid = std::move(grid);
  job->on_sm.resize(sms_.size());
  job->scheduling = scheduling;
  // A cooperative grid is as large as the whole GPU holds.
  const bool has_all = partitions_.size() == 1 || job->run.stream == 0 || scheduling.cooperative;
  job->partition = &partitions_[has_all ? 0 : 1 + (job->run.stream - 1) % (partitions_.size() - 1)];
  const auto is_less_urgent = [&](const Job* other) { return other->scheduling.urgency < scheduling.urgency; };
  waiting_.insert(std::ranges::find_if(waiting_, is_less_urgent), &*job);
  wake_soon();

  sc_core::wait(job->finished);
  KernelRun done = std::move(job->run);
  jobs_.erase(job);
  return done;
}

std::size_t Dispatcher::callers() const { return jobs_.size(); }

std::vector<BlockCounts> Dispatcher::block_counts() const {
  std::vector<BlockCounts> counts;
  for (auto job = jobs_.begin(); job != jobs_.end() && counts.size() < running_; ++job) {
    if (job->has_started() && job->run.end_ns == 0) counts.push_back({job->id, job->dealt, job->drained});
  }
  return counts;
}

std::vector<SeenBlock> Dispatcher::lasting_blocks() {
  const Cycle now = clock().now();
  if (running_ == 0 || now < held_until_ ||
      std::ranges::any_of(jobs_, [now](const Job& job) { return now <= job.due; }))
    return {};
  std::uint64_t resident = 0;
  for (const Job& job : jobs_) resident += job.dealt - job.drained;
  std::vector<SeenBlock> blocks;
  blocks.reserve(resident);
  for (const auto& sm : sms_) sm->socket(running_mode_)->show_blocks(blocks);
  if (blocks.size() != resident) blocks.clear();
  return blocks;
}

void Dispatcher::abort() {
  chip_.catch_up();
  for (const auto& sm : sms_) sm->abort();
  for (int i = 0; i < monitors.size(); ++i) monitors[i]->kernels_aborted();
  for (const Job& job : jobs_) {
    if (job.has_started()) chip_.ledger.close(job.id);
  }
  if (sampler_ != nullptr) sampler_->abort();
  held_until_ = 0;
  waiting_.clear();
  ending_.clear();
  jobs_.clear();
  running_ = 0;
  for (Partition& partition : partitions_) partition.turn_to(nullptr);
}

void Dispatcher::accrue() {
  if (sampler_ != nullptr) sampler_->accrue();
  unsigned left = running_;
  for (auto job = jobs_.begin(); job != jobs_.end() && left != 0; ++job) {
    left -= job->has_started() ? 1 : 0;
    if (job->dealt == job->drained) continue;
    for (unsigned sm = 0; sm < job->on_sm.size(); ++sm) {
      if (job->on_sm[sm].blocks != 0) job->count_presence(chip_.ledger, sm, clock().now());
    }
  }
}

// With no jobs_, sms_ hold nothing, and nothing is waiting_, ending_ or running_ in running_mode_. Nor is any
// held_until_ by one of holding_urgency_. sampler_ keeps its own, and so does a placement_ that has any.
// Only changes of milestones_ matter.
void Dispatcher::keep_state(const State& state) {
  keep_wakes(state);
  for (std::size_t i = 0; i < partitions_.size(); ++i) {
    partitions_[i].keep_state(i == 0 ? state : state.section("partition", i));
  }
}

void Dispatcher::tick(Cycle now) {
  while (!ending_.empty() && ending_.front()->due <= now) {
    Job& job = *ending_.front();
    ending_.pop_front();
    const Cycle estimated = job.sampled != nullptr ? job.sampled->conclude() : 0;
    estimated != 0 ? end_at(job, now + estimated) : finish(job, now);
  }
  for (Partition& partition : partitions_) deal_to(partition, now);
}

Dispatcher::SmPort* Dispatcher::sm_with_room(const Job& job, const auto& cost_of) {
  const auto sm = job.partition->cheapest([&](unsigned index) { return sms_[index]->has_room_for(job); }, cost_of);
  return sm ? sms_[*sm].get() : nullptr;
}

void Dispatcher::deal_to(Partition& partition, Cycle now) {
  Job* next = next_job(partition, now);
  if (next == nullptr || next->partition != &partition) return;
  partition.turn_to(next);

  Job& job = *next;
  if (!job.has_started()) {
    if (sm_with_room(job, [](unsigned /*sm*/) { return 0U; }) != nullptr) start(job, now);
    return;
  }
  if (now < job.due) return;
  for (; partition.dealer.free_at() <= now && job.dealt < job.run.grid.count(); partition.dealer.reserve(now, 1)) {
    if (!deal_block(job, now)) return;
  }
  if (job.dealt == job.run.grid.count()) end_dealing(job, now);
  wake_at(std::max(partition.dealer.free_at(), now + 1));
}

/// Of those that use any SM of the partition.
Dispatcher::Job* Dispatcher::next_job(const Partition& partition, Cycle now) {
  const Partition& whole = partitions_.front();
  if (whole.dealing != nullptr && whole.dealing->scheduling.cooperative && whole.dealing->has_started()) {
    return whole.dealing;
  }
  const auto first = [&](const auto& may_run) {
    const auto found = std::ranges::find_if(waiting_, [&](const Job* job) {
      return (job->partition == &partition || job->partition == &whole || &partition == &whole) && may_run(*job);
    });
    return found == waiting_.end() ? nullptr : *found;
  };
  Job* const next = first([&](const Job& job) {
    const bool is_held = now < held_until_ && job.scheduling.urgency <= holding_urgency_;
    return job.has_started() || (running_ < config_.max_kernels && !is_held);
  });
  const bool changes_mode = next != nullptr && mode_of(*next) != running_mode_ && running_ != 0;
  return changes_mode ? first([](const Job& job) { return job.has_started(); }) : next;
}

Mode Dispatcher::mode_of(Job& job) const {
  if (times_launch && !job.has_started() && std::exchange(job.chosen_as, chip_.ledger.end()) != chip_.ledger.end()) {
    job.run.id = job.chosen_as;
    job.run.mode = times_launch(job.run) ? Mode::timed : Mode::functional;
  }
  return job.run.mode;
}

void Dispatcher::start(Job& job, Cycle now) {
  chip_.catch_up();
  ++running_;
  running_mode_ = job.run.mode;
  job.id = job.run.id = chip_.ledger.open(job.run.code.get());
  job.start_cycles = cycles_now(chip_);
  job.run.start_cycle = now;
  job.run.start_ns = chip_.wheel.now_ns();
  for (int i = 0; i < monitors.size(); ++i) monitors[i]->kernel_started(job.run);
  const isa::Grid* const untraced = job.owned_grid.get();
  if (chip_.watcher != nullptr) chip_.watcher->kernel_starts(job.run, job.owned_grid);
  if (sampler_ != nullptr && job.run.mode == Mode::timed) {
    if (job.owned_grid.get() != untraced) job.run.sampling.reason = FullTiming::traced;
    if (job.partition != &partitions_.front()) job.run.sampling.reason = FullTiming::overlaps;
    job.sampled = sampler_->start(job, job.run, job.scheduling.arguments, job.scheduling.cooperative);
  }
  if (LaunchFollower* follower = job.scheduling.follower) follower->starts(job.run, job.owned_grid);
  job.grid = job.owned_grid.get();
  job.due = now + (job.scheduling.prepared ? config_.prepared_start_cycles : config_.kernel_start_cycles);
  wake_at(job.due);
}

void Dispatcher::count_drained(Job& job, std::uint64_t blocks) {
  ++milestones_;
  job.drained += blocks;
  if (job.drained == job.blocks) end_at(job, clock().now() + config_.kernel_end_cycles);
}

void Dispatcher::end_at(Job& job, Cycle due) {
  job.due = due;
  ending_.insert(std::ranges::upper_bound(ending_, due, {}, &Job::due), &job);
  wake_at(due);
}

void Dispatcher::finish(Job& job, Cycle now) {
  chip_.catch_up();
  if (sampler_ != nullptr && job.run.mode == Mode::timed) sampler_->finish(std::exchange(job.sampled, nullptr));
  if (--running_ == 0) held_until_ = 0;
  job.run.end_cycle = now;
  job.run.end_ns = chip_.wheel.now_ns();
  const auto end_cycles = cycles_now(chip_);
  for (std::size_t domain = 1; domain < kDomainCount; ++domain) {
    chip_.ledger.charge(job.id)[Counter::noc_cycles + (domain - 1)] = end_cycles[domain] - job.start_cycles[domain];
  }
  for (int i = 0; i < monitors.size(); ++i) monitors[i]->kernel_finished(job.run);
  chip_.ledger.close(job.id);
  job.finished.notify();
}

bool Dispatcher::deal_block(Job& job, Cycle now) {
  const auto next_block = [&job] { return NextBlock{job.id, job.run.stream, job.dealt}; };
  SmPort* sm =
      sm_with_room(job, [&](unsigned index) { return placement_->cost(next_block(), sms_[index]->load(job)); });
  if (sm == nullptr) return false;
  if (job.sampled != nullptr && job.dealt == job.sampled->checkpoint()) [[unlikely]] {
    if (!skip_blocks(job)) return false;
    if (job.dealt == job.blocks) return true;
  }
  placement_->placed(next_block(), sm->index());
  sm->start_block(job, now);
  job.partition->end_turn_of(sm->index());
  return true;
}

/// Gives false after a fault, which drops the job.
bool Dispatcher::skip_blocks(Job& job) {
  chip_.catch_up();
  accrue();
  std::optional<isa::Fault> fault;
  try {
    const std::uint64_t skipped = job.sampled->skip();
    job.dealt += skipped;
    if (skipped != 0) count_drained(job, job.sampled->has_straggler() ? skipped - 1 : skipped);
  } catch (const isa::Fault& caught) {
    fault = caught;
  }
  if (fault) on_fault_(*fault);
  return !fault;
}

void Dispatcher::end_dealing(Job& job, Cycle now) {
  std::erase(waiting_, &job);
  job.partition->turn_to(nullptr);
  const Cycle until = now + (job.sampled != nullptr ? job.sampled->end_dealing() : 0);
  if (until <= std::max(now, held_until_)) return;
  held_until_ = until;
  holding_urgency_ = job.scheduling.urgency;
  wake_at(until);
}

}  // namespace warpline
