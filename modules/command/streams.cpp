#include "warpline/command/streams.h"

#include <utility>

namespace warpline {
namespace {

constexpr int kStackBytes = 1 << 20;  // Code is parsed on it. Only the pages that are touched cost memory.

}  // namespace

Stream& Streams::operator[](std::uint16_t index) {
  Stream& stream = streams_[index];
  stream.index = index;
  return stream;
}

void Streams::ring_doorbell(Stream& stream) {
  if (stream.has_thread) return stream.written.notify();
  if (stream.ring.produced == stream.ring.consumed) return;
  stream.has_thread = true;
  if (!idle_.empty()) {
    idle_.back()->stream = &stream;
    idle_.back()->assigned.notify(sc_core::SC_ZERO_TIME);
    idle_.pop_back();
    return;
  }
  Worker& worker = workers_.emplace_back();
  worker.stream = &stream;
  sc_core::sc_spawn_options options;
  options.set_stack_size(kStackBytes);
  worker.thread = sc_core::sc_spawn([this, &worker] { work(worker); }, sc_core::sc_gen_unique_name("stream"), &options);
}

void Streams::wait_for(std::uint16_t index, std::uint32_t consumed) {
  const Stream& stream = (*this)[index];
  while (static_cast<std::int32_t>(stream.ring.consumed - consumed) < 0) sc_core::wait(stream.advanced);
}

void Streams::halt() {
  sc_core::sc_process_handle own;
  for (Worker& worker : workers_) {
    if (worker.thread == sc_core::sc_get_current_process_handle()) {
      own = worker.thread;
    } else {
      worker.thread.kill();
    }
  }
  workers_.clear();
  idle_.clear();
  if (own.valid()) own.kill();
}

void Streams::work(Worker& worker) {
  for (;;) {
    Stream& stream = *worker.stream;
    while (stream.ring.consumed != stream.ring.produced) {
      run_packet_(stream);
      ++stream.ring.consumed;
      stream.advanced.notify();
    }
    stream.has_thread = false;
    idle_.push_back(&worker);
    sc_core::wait(worker.assigned);
  }
}

}  // namespace warpline
