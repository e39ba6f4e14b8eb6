#include "warpline/core/windows.h"

#include <algorithm>
#include <cstring>

#include "warpline/core/chip.h"
#include "warpline/core/crew.h"
#include "warpline/core/float_environment.h"
#include "warpline/core/state.h"
#include "warpline/isa/host_thread.h"

namespace warpline {
namespace {

struct OwnTime {
  sc_core::sc_time time = sc_core::sc_time_stamp();
};

}  // namespace

struct alignas(64) Windows::Desk {
  std::vector<Settler*> settlers;
};

/// An island with a wheel and a time of its own.
class alignas(64) Windows::Own final : private OwnTime, public Wheel {
 public:
  Own(Windows& windows, unsigned number)
      : Wheel(time, windows.clocks_), island(windows.chip_, *this, windows.chip_.ledger, number), windows_(windows) {}

  void run(Clock::Ticks last, bool is_greeted) {
    turning_ = true;
    if (is_greeted) {
      set_time(windows_.greeted_at_);
      for (Greeter* greeter : island.greeters_) greeter->greet();
    }
    for (Clock::Ticks now = first_due(); now <= last; now = first_due()) {
      set_time(now);
      tick_what_is_due(now);
    }
    turning_ = false;
  }

  void follow_hub() {
    time = sc_core::sc_time_stamp();
    follow(windows_.chip_.wheel);
  }
  using Wheel::forget_wakes;

  Island island;

 private:
  // sc_time::from_value is a call into SystemC, which no other host thread may make.
  void set_time(Clock::Ticks ticks) {
    static_assert(sizeof time == sizeof ticks);
    std::memcpy(static_cast<void*>(&time), &ticks, sizeof ticks);
  }
  void rearm() override { windows_.note_due(island.number, first_due()); }

  Windows& windows_;
};

Windows::Windows(Chip& chip, const ClockConfig& clocks)
    : Clocked(chip.clock(Domain::core)), chip_(chip), clocks_(clocks), desks_(1) {
  chip.wheel.around_clock_change = [this](const std::function<void()>& change) {
    catch_up();
    change();
    follow_hub();
  };
  chip.memory.before_change = [this] { settle_now(); };
}

Windows::~Windows() = default;

void Windows::use_threads(unsigned count) {
  desks_.resize(count);
  chip_.ledger.use_threads(count);
  if (count > 1) crew_ = std::make_unique<Crew>(count);
}

unsigned Windows::threads() const { return desks_.size(); }

Island& Windows::add_island() {
  due_.push_back(kNever);
  is_greeted_.push_back(0);
  return islands_.emplace_back(std::make_unique<Own>(*this, islands_.size()))->island;
}

// What is handed over at a window's end can act in the cycle after that.
void Windows::fit_within(Cycle latency) { length_ = std::min(length_, std::max<Cycle>(latency, 2) - 1); }

void Windows::catch_up() {
  if (is_at_work_) return;
  run_islands();
  chip_.ledger.gather();
}

void Windows::settle_now() {
  if (is_at_work_) return;
  run_islands();
  settle();
}

bool Windows::are_drained() {
  catch_up();
  const auto is_busy = [](const auto& own) { return own->island.requests.in_use() != 0; };
  const auto has_settlers = [](const Desk& desk) { return !desk.settlers.empty(); };
  return chip_.requests.in_use() == 0 && std::ranges::none_of(islands_, is_busy) &&
         std::ranges::none_of(desks_, has_settlers);
}

void Windows::expect(Settler& settler, bool is_in_step) {
  desks_[isa::host_thread].settlers.push_back(&settler);
  if (is_in_step) end_window_of(clock().now());
}

void Windows::greet(unsigned island) {
  if (island == Island::kHub) {
    is_hub_greeted_ = true;
    return;
  }
  is_greeted_[island] = 1;
  greeted_at_ = clock().time().value();
  note_due(island, greeted_at_);
}

void Windows::note_due(unsigned island, Clock::Ticks time) {
  due_[island] = std::min(due_[island], time);
  if (time >= first_due_) return;
  first_due_ = time;
  end_window_of(clock().cycle_at(time));
}

void Windows::tick(Cycle /*now*/) {
  settle_now();
  if (first_due_ != kNever) end_window_of(clock().cycle_at(first_due_));
}

void Windows::run_islands() {
  // On an edge, islands tick after the hub's own components, as they would if they were among those.
  const Clock::Ticks now = clock().time().value();
  const Clock::Ticks end = chip_.wheel.is_turning() || chip_.wheel.first_due() <= now ? now : now + 1;
  if (first_due_ >= end) return;

  const DefaultFloatEnvironment environment;
  is_at_work_ = true;
  running_.clear();
  for (unsigned island = 0; island < due_.size(); ++island) {
    if (due_[island] < end) running_.push_back(island);
  }
  // Those that went last are still in the host's cache.
  if (clock().now() / length_ % 2 != 0) std::ranges::reverse(running_);
  // A mirror talks to SystemC.
  if (crew_ && !chip_.memory.has_mirrors()) {
    crew_->share(running_, [this, end](unsigned island) { run(island, end - 1); });
  } else {
    for (const unsigned island : running_) run(island, end - 1);
  }
  first_due_ = std::ranges::min(due_);
  is_at_work_ = false;
}

void Windows::run(unsigned island, Clock::Ticks last) {
  Own& own = *islands_[island];
  own.island.accounts_ = &chip_.ledger.of_thread(isa::host_thread);
  own.run(last, std::exchange(is_greeted_[island], 0) != 0);
  own.island.accounts_ = &chip_.ledger;
  due_[island] = own.first_due();
}

void Windows::settle() {
  settling_.clear();
  for (Desk& desk : desks_) {
    settling_.insert(settling_.end(), desk.settlers.begin(), desk.settlers.end());
    desk.settlers.clear();
  }
  if (settling_.empty()) return;

  const DefaultFloatEnvironment environment;
  is_at_work_ = true;
  std::ranges::sort(settling_, {}, &Settler::order_);
  for (Settler* settler : settling_) settler->commit();
  for (Settler* settler : settling_) {
    settler->settle();
    settler->has_asked_ = false;
  }
  if (std::exchange(is_hub_greeted_, false)) {
    for (Greeter* greeter : chip_.greeters_) greeter->greet();
  }
  is_at_work_ = false;
}

void Windows::follow_hub() {
  first_due_ = kNever;
  for (const auto& own : islands_) {
    const unsigned island = own->island.number;
    own->follow_hub();
    due_[island] = kNever;
    note_due(island, is_greeted_[island] != 0 ? greeted_at_ = clock().time().value() : own->first_due());
  }
}

// They are drained, so desks_ are empty and neither is_greeted_ nor is_hub_greeted_ at greeted_at_ has work to do. The
// components of islands_ ask again for their part of due_ and first_due_. length_ and settlers_built_ come from the
// modules, and crew_ from an option. running_ and settling_ are scratch while it is_at_work_.
void Windows::keep_state(const State& state) {
  state.on_restore([this] {
    for (const auto& own : islands_) own->forget_wakes();
    std::ranges::fill(is_greeted_, 0);
    follow_hub();
  });
}

}  // namespace warpline
