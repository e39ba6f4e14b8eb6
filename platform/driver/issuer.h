#pragma once

#include <cstdint>
#include <map>

#include "warpline/driver/operation.h"

namespace warpline::driver {

class Channel;
class Events;
class GraphMemory;
class Limits;
class Memory;
class PacketRing;

/// Turns operations into packets, for streams and graphs alike.
class Issuer {
 public:
  Issuer(Channel& channel, Events& events, Memory& memory, GraphMemory& graph_memory, Limits& limits)
      : channel_(channel), events_(events), memory_(memory), graph_memory_(graph_memory), limits_(limits) {}

  /// Gets what the operation needs, or throws if it cannot run as things now stand.
  void prepare(const Operation& operation);
  void issue(Operation operation, PacketRing& ring);

 private:
  void send(Nothing /*nothing*/, PacketRing& /*ring*/) {}
  void send(KernelCall call, PacketRing& ring);
  void send(Copy copy, PacketRing& ring);
  void send(const Fill& fill, PacketRing& ring);
  void send(HostCall call, PacketRing& ring);
  void send(Callback callback, PacketRing& ring);
  void send(RecordEvent record, PacketRing& ring);
  void send(WaitEvent wait, PacketRing& ring);
  void send(const WriteValue& write, PacketRing& ring);
  void send(const WaitValue& wait, PacketRing& ring);
  void send(const Allocate& allocate, PacketRing& ring);
  void send(const Free& free, PacketRing& ring);
  void send(ChildGraph child, PacketRing& ring);

  void check_word(const wl_word& word) const;
  Address grid_workspace(const PacketRing& ring);

  Channel& channel_;
  Events& events_;
  Memory& memory_;
  GraphMemory& graph_memory_;
  Limits& limits_;
  std::map<std::uint32_t, Address> grid_workspaces_;  // By ring, since each runs one kernel at a time.
};

}  // namespace warpline::driver
