#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <thread>
#include <vector>

#include "warpline/driver/graphs.h"

namespace warpline::driver {

struct Event;

/// Which captures keep a thread from making calls that no graph could repeat, such as allocations.
enum class CaptureMode : std::uint8_t { global, thread_only, relaxed };

/// Streams whose operations become the nodes of a graph. A capture starts in one stream, and others join it by
/// waiting for its events. A mistake spoils it: from then on, it can only be ended.
class Captures {
 public:
  struct Progress {
    std::uint64_t capture;
    GraphId graph;
    bool spoiled;
    const std::vector<NodeId>& frontier;  // What the stream's next node will depend on.
  };

  explicit Captures(Graphs& graphs) : graphs_(graphs) {}

  /// Captures into a new graph unless one is given.
  void begin(StreamId stream, bool blocking, CaptureMode mode, std::optional<GraphId> graph = {},
             const std::vector<NodeId>& frontier = {});
  /// Ends the capture even if it throws.
  GraphId end(StreamId stream);
  /// Empty if the stream is in no capture.
  [[nodiscard]] std::optional<Progress> progress(StreamId stream);
  void extend_frontier(StreamId stream, const std::vector<NodeId>& nodes, bool replace);
  /// Sets the calling thread's mode, and gives the one before.
  static CaptureMode exchange_mode(CaptureMode mode);

  [[nodiscard]] bool includes(StreamId stream) const { return members_.contains(stream); }
  /// The stream of these two must be in a capture.
  void add(StreamId stream, Operation operation);
  void record(Event& event, StreamId stream);
  /// A wait in which the stream or the event belongs to a capture.
  void link(StreamId stream, bool blocking, const Event& event);
  /// A launch in the stream has been refused, so its capture would lack a node.
  void spoil_if_included(StreamId stream);
  /// The stream has been destroyed.
  void forget(StreamId stream);

  /// Each of these throws, and spoils the captures that are in the way.
  void check_outside(StreamId stream);
  void check_outside(const Event& event);
  void check_none();
  void check_unrepeatable_call();

 private:
  struct Capture {
    GraphId graph;
    bool owns_graph;
    StreamId origin;
    CaptureMode mode;
    std::thread::id thread;
    bool spoiled = false;
  };

  struct Member {
    std::uint64_t capture;
    bool blocking;
    std::vector<NodeId> frontier;
  };

  Member& sound_member(StreamId stream);
  [[nodiscard]] bool is_joined(const Capture& capture);
  void finish(std::uint64_t id, bool keep_graph);
  [[noreturn]] void spoil(std::uint64_t id, Status status, const char* message);

  Graphs& graphs_;
  std::map<std::uint64_t, Capture> captures_;
  std::map<StreamId, Member> members_;
  std::uint64_t last_capture_ = 0;
};

}  // namespace warpline::driver
