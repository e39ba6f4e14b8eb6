#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <systemc>
#include <vector>

#include "warpline/command/device_interface.h"

namespace warpline {

struct Stream {
  std::uint16_t index = 0;
  wl_ring ring{};
  bool has_thread = false;
  sc_core::sc_event advanced;
  sc_core::sc_event written;  // By software, to one of its registers.
};

/// Gives each stream that has packets an SC_THREAD of its own. Threads are spawned on demand and pooled.
class Streams {
 public:
  /// `run_packet` blocks until the stream's next packet has finished.
  explicit Streams(std::function<void(Stream&)> run_packet) : run_packet_(std::move(run_packet)) {}

  Stream& operator[](std::uint16_t index);
  /// After a write to its registers: sets the stream going if its ring holds anything.
  void ring_doorbell(Stream& stream);
  /// Blocks the calling thread until the stream's count of finished packets has reached `consumed`.
  void wait_for(std::uint16_t index, std::uint32_t consumed);

  /// Ends every thread wherever it is. If the caller is one of them, this does not return.
  void halt();
  /// After halt(), forgets every ring.
  void clear() { streams_.clear(); }

 private:
  struct Worker {
    Stream* stream = nullptr;
    sc_core::sc_event assigned;
    sc_core::sc_process_handle thread;
  };

  void work(Worker& worker);

  std::function<void(Stream&)> run_packet_;
  std::map<std::uint16_t, Stream> streams_;
  std::list<Worker> workers_;
  std::vector<Worker*> idle_;
};

}  // namespace warpline
