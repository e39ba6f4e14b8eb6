// What an SM puts in a snapshot. It holds no block then.
#include "warpline/core/state.h"
#include "warpline/sm/functional_sm.h"
#include "warpline/sm/sm.h"

namespace warpline {

// There are no guests_.
void StallAccount::keep_state(const State& state) {
  state.keep("next_slot", next_slot_, state.cycle());
  state.keep("unexplained_slots", unexplained_, state.cycle());
}

// Only warps have a place in ready_, beyond_horizon_, wants_, taken_, passed_over_, warps_ and waking_.
// occupancy_ comes from the config.
void SubCore::keep_state(const State& state) {
  state.keep("offered", offered_);
  state.keep("served", served_);
  state.keep("starved", starved_);
  state.keep("picks", picks_);
  state.keep_each("unit_free_from", free_from_, state.cycle());
  state.keep("vector_alu_done", vector_alu_done_, state.cycle());
  scheduler_->keep_state(state.section("scheduler"));
  stalls_.keep_state(state);
}

// Only accesses under way have a place in next_write_back_, held_up_, next_send_, outbox_, collecting_, collected_,
// pending_, unused_pending_ and answers_.
void LoadStoreUnit::keep_state(const State& state) {
  keep_wakes(state);
  state.keep("free_from", free_from_, state.cycle());
  state.keep("tags_free_from", tags_free_from_, state.cycle());
  state.keep("drained_at", drained_at_, state.cycle());
  state.keep("constants_free_from", constants_free_from_, state.cycle());
  state.keep("texture_free_from", texture_free_from_, state.cycle());
  state.keep_each("constant_tag", constant_tags_, {.cold = kNoTag});
  to_l1_.keep_state(state.section("to_l1"));
}

// Only blocks have a place in next_start_, ordered_ready_, waiting_for_load_store_, trace_pool_, executor_, starting_,
// delivered_, postponed_, released_, sleepers_, messenger_, blocks_, unused_blocks_ and shared_bytes_in_use_.
// prefetched_ is only about the host.
void Sm::keep_state(const State& state) {
  keep_wakes(state);
  state.keep("simulated", simulated_, state.cycle());
  state.keep("first_choice", first_choice_, {.most = sub_cores_.size() - 1});
  state.keep("carveout_kib", carveout_kib_);
  state.keep("newest_kernel", newest_kernel_, state.kernel());
  state.keep_sections("sub_core", sub_cores_);
  load_store_.keep_state(state.section("load_store"));
  state.on_restore([this] {  // Whatever these still hold is for warps that have gone.
    alarm_.cancel();
    agenda_ = {};
  });
}

// There are no blocks_, none is exiting_, and there are no sleepers_ for has_new_data_ to wake. step_ is scratch.
void FunctionalSm::keep_state(const State& state) {
  keep_wakes(state);
  state.keep("turn_end", turn_end_, state.cycle());
}

}  // namespace warpline
