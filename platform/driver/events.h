#pragma once

#include <cstdint>
#include <vector>

#include "warpline/driver/rings.h"
#include "warpline/driver/table.h"

namespace warpline::driver {

/// What an event stands for since it was last recorded: a point in a ring, or nodes of a graph that is being captured.
struct Event {
  bool timed = true;
  Mark mark = {};
  Timestamp timestamp = {};
  std::uint64_t capture = 0;
  std::vector<NodeId> nodes = {};
};

class Events : public Table<EventId, Event> {
 public:
  Events() : Table(Status::invalid_handle, "there is no such event") {}
};

}  // namespace warpline::driver
