#include "warpline/sm/load_store_unit.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "warpline/core/prefetch.h"

namespace warpline {
namespace {

// Responses are taken as they arrive. Only those that a foreign L1 sends ahead of time wait here.
constexpr InboxShape kResponses{.latency = 1, .depth = 8};

constexpr unsigned kOutboxPrefetch = 8;

template <typename Item>
void push_growing(boost::circular_buffer<Item>& queue, const Item& item) {
  if (queue.full()) queue.set_capacity(2 * queue.capacity());
  queue.push_back(item);
}

}  // namespace

LoadStoreUnit::LoadStoreUnit(Island& island, const SmConfig& config, unsigned sm_index, Alarm& alarm, TracePool& pool)
    : Clocked(island.clock(Domain::core)),
      queue_(config.load_store_queue),
      write_back_latency_(config.write_back_latency),
      shared_latency_(config.unit(isa::Unit::load_store).latency),
      pass_latency_(config.pass_latency),
      tag_bank_bits_(std::countr_zero(config.tag_banks)),
      alarm_(alarm),
      island_(island),
      pool_(pool),
      config_(config),
      sm_index_(sm_index),
      constant_tags_(config.constant_cache_bytes / config.constant_line_bytes, kNoTag),
      to_l1_("to_l1", island.chip, *this, kResponses) {
  to_l1_.offer_arrivals_to<&LoadStoreUnit::take_response>(*this);
}

void LoadStoreUnit::shuffle(Warp& warp, const Destinations& results, Cycle now) {
  warp.scoreboard.set(results, until(occupy(1, now) + shared_latency_, Stall::short_scoreboard));
}

Stall LoadStoreUnit::access(Warp& warp, const TracedRun& run, const Destinations& results, Cycle now) {
  const isa::Instruction& instruction = *run.begin;
  Cycle ready = now + 1;
  if (run.shared_passes != 0) {
    ready = std::max(occupy(run.shared_passes, now), now + spread_of(run.shared_passes)) + shared_latency_;
  }
  // A load passes the data banks when its data is there.
  const bool is_read = instruction.action != isa::Action::store && instruction.action != isa::Action::atomic;
  const Cycle first_pass = std::max(tags_free_from_, now);
  if (run.l1_passes != 0) {
    tags_free_from_ = first_pass + ((run.lines - 1) >> tag_bank_bits_) + 1;
    if (!is_read) occupy(run.l1_passes, first_pass);
  }
  bool uses_l1 = false;
  for (unsigned i = 0; i < run.lines; ++i) {
    const auto line = warp.trace.take_line(island_.chip.config.line_bytes, pool_);
    AccessTag tag{warp.kernel, access_kind(instruction.action, isa::Space::global), line.space, line.bypasses_l1};
    tag.operation = instruction.operation;
    if (line.space == isa::Space::constant) {
      ready = std::max(ready, access_constant(line, tag, now));
    } else if (line.space == isa::Space::shared) {
      const Cycle done = warp.block->swap_loops.update(line, config_.swap_loop, now);
      warp.scoreboard.hold(std::max(warp.scoreboard.held(), until(done, Stall::short_scoreboard)));
    } else {
      uses_l1 = true;
      tag.atomic_rounds = line.turns;
      request(tag, line.address, line.bytes.mask(), first_pass + (i >> tag_bank_bits_));
    }
  }

  const bool is_texture = instruction.action == isa::Action::texture;
  const bool is_copy = instruction.action == isa::Action::copy;
  const std::uint32_t delay = is_texture ? occupy_texture_unit(now) : 0;
  if (collected_ == 0) {
    warp.scoreboard.set(results, until(ready + delay, is_texture ? Stall::long_scoreboard : Stall::short_scoreboard));
  } else {
    if (is_copy) warp.background().copies.start(collecting_);
    Pending& pending = await_requests(warp, results);
    pending.is_copy = is_copy;
    pending.reason = uses_l1 ? Stall::long_scoreboard : Stall::imc_miss;
    pending.delay = delay;
    pending.passes = is_read ? run.l1_passes : 0;
  }
  if (is_texture) return Stall::tex_throttle;
  return uses_l1 ? Stall::lg_throttle : Stall::mio_throttle;
}

void LoadStoreUnit::invalidate(Warp& warp, std::uint32_t shared_kib, Cycle now) {
  std::ranges::fill(constant_tags_, kNoTag);
  const AccessTag tag{
      .kernel = warp.kernel, .kind = AccessKind::invalidate_l1, .shared_kib = static_cast<std::uint16_t>(shared_kib)};
  request(tag, 0, 0, occupy(1, std::max(tags_free_from_, now)));
  await_requests(warp, {});
}

inline Cycle LoadStoreUnit::occupy(unsigned passes, Cycle now, Cycle slack) {
  free_from_ = std::max(free_from_, now) + passes;
  drained_at_ = std::max(drained_at_ + slack, free_from_) - slack;
  return free_from_ - 1;
}

std::uint32_t LoadStoreUnit::occupy_texture_unit(Cycle now) {
  const Cycle start = std::max(texture_free_from_, now);
  texture_free_from_ = start + static_cast<Cycle>(std::ceil(config_.resources.warp_width / config_.texture.lanes));
  return start - now + config_.texture.latency;
}

Cycle LoadStoreUnit::access_constant(const TracedLine& line, const AccessTag& tag, Cycle now) {
  const Cycle start = std::max(constants_free_from_, now);
  constants_free_from_ = start + line.turns * config_.constant_address_cycles;
  const Cycle last_pass = constants_free_from_ - config_.constant_address_cycles;
  const unsigned fill_bytes = std::min(config_.constant_line_bytes, island_.chip.config.line_bytes);
  for (unsigned offset = 0; offset < island_.chip.config.line_bytes; offset += fill_bytes) {
    const std::uint64_t number = (line.address + offset) >> std::countr_zero(config_.constant_line_bytes);
    std::uint64_t& held = constant_tags_[number & (constant_tags_.size() - 1)];
    if (held == number || (line.bytes.mask() & byte_range(offset, fill_bytes)) == 0) continue;
    held = number;
    island_.accounts().count(tag.kernel, sm_index_, Counter::constant_misses, 1);
    request(tag, line.address, byte_range(offset, fill_bytes), std::max(tags_free_from_, now));
  }
  return last_pass + config_.constant_latency;
}

inline void LoadStoreUnit::request(const AccessTag& tag, std::uint64_t line, ByteMask bytes, Cycle pass) {
  if (outbox_.empty()) wake_at(next_send_ = pass + 1);
  push_growing(outbox_, {pass + 1, line, bytes, tag, collecting_});
  island_.requests.announce();
  ++collected_;
}

inline void LoadStoreUnit::send_oldest() {
  const Outgoing& oldest = outbox_.front();
  if (outbox_.size() > kOutboxPrefetch) prefetch_host(&outbox_[kOutboxPrefetch]);
  Request& request = island_.requests.make(oldest.tag, oldest.line, oldest.bytes);
  island_.requests.end_announcement();
  request.cookie = oldest.pending;
  outbox_.pop_front();
  next_send_ = outbox_.empty() ? kNever : outbox_.front().due;
  if (next_send_ != kNever) wake_if_ahead(next_send_);
  to_l1_.send(request);
}

inline LoadStoreUnit::Pending& LoadStoreUnit::await_requests(Warp& warp, const Destinations& destinations) {
  const std::uint32_t index = collecting_;
  pending_[index] = {&warp, warp.scoreboard, destinations, std::exchange(collected_, 0)};
  warp.scoreboard.set(destinations, kUntilAnswered);
  ++warp.accesses_in_flight;

  if (unused_pending_.empty()) {
    collecting_ = pending_.size();
    pending_.emplace_back();
  } else {
    collecting_ = unused_pending_.back();
    unused_pending_.pop_back();
  }
  return pending_[index];
}

void LoadStoreUnit::tick(Cycle now) {
  to_l1_.offer_waiting(now);
  if (next_send_ > now) return;
  const bool was_held_up = std::exchange(held_up_, !to_l1_.can_send(now));
  if (held_up_) return;
  for (unsigned left = 1U << tag_bank_bits_; left != 0 && next_send_ <= now && to_l1_.can_send(now); --left) {
    send_oldest();
  }
  if (next_send_ <= now) wake_soon();
  if (was_held_up) {
    tags_free_from_ = std::max(tags_free_from_, now + (outbox_.size() >> tag_bank_bits_));
    alarm_.set_no_later_than(std::max(opens_at(), now + 1));
  }
}

bool LoadStoreUnit::take_response(Request& response, Cycle now) {
  const Cycle cycle = now + write_back_latency_ - 1;
  prefetch_host(&pending_[response.cookie]);
  push_growing(answers_, {response.cookie, cycle});
  island_.requests.retire(response);
  next_write_back_ = std::min(next_write_back_, cycle);
  alarm_.set_no_later_than(cycle);
  return true;
}

void LoadStoreUnit::prefetch_answered() const {
  for (const Answer& answer : answers_) {
    prefetch_host(pending_[answer.pending].warp);
    pending_[answer.pending].scoreboard.prefetch();
  }
}

LoadStoreUnit::Completion LoadStoreUnit::write_back() {
  const Answer answer = answers_.front();
  answers_.pop_front();
  next_write_back_ = answers_.empty() ? kNever : answers_.front().write_back;
  Pending& pending = pending_[answer.pending];
  if (pending.first_answer == 0) pending.first_answer = answer.write_back;
  if (--pending.requests != 0) return {};

  unused_pending_.push_back(answer.pending);
  Cycle last_pass = answer.write_back;
  if (pending.passes != 0) {
    // The next load must issue a hit's latency early, or the banks would run dry.
    last_pass = std::max(occupy(pending.passes, last_pass, 2 * write_back_latency_),
                         pending.first_answer + spread_of(pending.passes));
  }
  pending.scoreboard.set(pending.destinations, until(last_pass + 1 + pending.delay, pending.reason));
  --pending.warp->accesses_in_flight;
  return {pending.warp, pending.is_copy && pending.warp->background().copies.land(answer.pending)};
}

}  // namespace warpline
