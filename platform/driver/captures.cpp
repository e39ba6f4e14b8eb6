#include "warpline/driver/captures.h"

#include <algorithm>
#include <set>
#include <utility>

#include "warpline/driver/events.h"

namespace warpline::driver {
namespace {

constexpr const char* kDefaultStreamWouldWait = "the default stream would wait for one that is being captured";

thread_local CaptureMode mode_of_this_thread = CaptureMode::global;

void add_missing(std::vector<NodeId>& nodes, const std::vector<NodeId>& more) {
  for (const NodeId node : more) {
    if (std::ranges::find(nodes, node) == nodes.end()) nodes.push_back(node);
  }
}

}  // namespace

void Captures::begin(StreamId stream, bool blocking, CaptureMode mode, std::optional<GraphId> graph,
                     const std::vector<NodeId>& frontier) {
  check(stream != kDefaultStream, "the default stream cannot be captured", Status::capture_unsupported);
  check(!includes(stream), "the stream is being captured already", Status::illegal_state);
  if (graph) graphs_.check_members(*graph, frontier);
  const Capture capture{graph ? *graph : graphs_.create(), !graph, stream, mode, std::this_thread::get_id()};
  ++graphs_.graph(capture.graph).captures;
  captures_.emplace(++last_capture_, capture);
  members_[stream] = {last_capture_, blocking, frontier};
}

GraphId Captures::end(StreamId stream) {
  check(includes(stream), "the stream is not being captured", Status::illegal_state);
  const std::uint64_t id = members_.at(stream).capture;
  const Capture& capture = captures_.at(id);
  if (capture.origin != stream) spoil(id, Status::capture_unmatched, "the capture began in another stream");

  std::optional<Error> error;
  if (capture.mode != CaptureMode::relaxed && capture.thread != std::this_thread::get_id()) {
    error.emplace(Status::capture_wrong_thread, "the capture began in another thread");
  } else if (capture.spoiled) {
    error.emplace(Status::capture_invalidated, "an earlier error spoiled the capture");
  } else if (!is_joined(capture)) {
    error.emplace(Status::capture_unjoined, "another stream's work was not joined to the capture's own");
  }
  const GraphId graph = capture.graph;
  finish(id, !error);
  if (error) throw Error(*error);
  return graph;
}

std::optional<Captures::Progress> Captures::progress(StreamId stream) {
  const auto is_blocking = [](const auto& entry) { return entry.second.blocking; };
  check(stream != kDefaultStream || std::ranges::none_of(members_, is_blocking), kDefaultStreamWouldWait,
        Status::capture_implicit);
  if (!includes(stream)) return std::nullopt;
  const Member& member = members_.at(stream);
  const Capture& capture = captures_.at(member.capture);
  return Progress{member.capture, capture.graph, capture.spoiled, member.frontier};
}

void Captures::extend_frontier(StreamId stream, const std::vector<NodeId>& nodes, bool replace) {
  check(includes(stream), "the stream is not being captured", Status::illegal_state);
  Member& member = sound_member(stream);
  graphs_.check_members(captures_.at(member.capture).graph, nodes);
  if (replace) member.frontier.clear();
  add_missing(member.frontier, nodes);
}

CaptureMode Captures::exchange_mode(CaptureMode mode) { return std::exchange(mode_of_this_thread, mode); }

void Captures::add(StreamId stream, Operation operation) {
  Member& member = sound_member(stream);
  if (std::holds_alternative<Callback>(operation)) {
    spoil(member.capture, Status::capture_unsupported, "a callback cannot be captured");
  }
  std::vector<Dependency> dependencies;
  dependencies.reserve(member.frontier.size());
  for (const NodeId node : member.frontier) dependencies.push_back({node});
  member.frontier = {graphs_.add(captures_.at(member.capture).graph, std::move(operation), dependencies)};
}

void Captures::record(Event& event, StreamId stream) {
  const Member& member = sound_member(stream);
  event = {.timed = event.timed, .capture = member.capture, .nodes = member.frontier};
}

void Captures::link(StreamId stream, bool blocking, const Event& event) {
  if (event.capture == 0) {
    const Member& member = sound_member(stream);
    if (event.timestamp) spoil(member.capture, Status::capture_isolation, "the event was recorded outside the capture");
    return;
  }
  check(captures_.contains(event.capture), "the event was recorded in a capture that has ended");
  if (stream == kDefaultStream) spoil(event.capture, Status::capture_implicit, "the default stream cannot be captured");
  members_.try_emplace(stream, Member{event.capture, blocking, {}});
  Member& member = sound_member(stream);
  if (member.capture != event.capture) {
    captures_.at(event.capture).spoiled = true;
    spoil(member.capture, Status::capture_merge, "the event belongs to another capture");
  }
  add_missing(member.frontier, event.nodes);
}

void Captures::spoil_if_included(StreamId stream) {
  if (includes(stream)) captures_.at(members_.at(stream).capture).spoiled = true;
}

void Captures::forget(StreamId stream) {
  const auto member = members_.extract(stream);
  if (member && captures_.at(member.mapped().capture).origin == stream) finish(member.mapped().capture, false);
}

void Captures::check_outside(StreamId stream) {
  if (includes(stream))
    spoil(sound_member(stream).capture, Status::capture_unsupported, "the stream is being captured");
  if (stream != kDefaultStream) return;
  bool would_wait = false;
  for (const auto& entry : members_) {
    if (entry.second.blocking) would_wait = captures_.at(entry.second.capture).spoiled = true;
  }
  check(!would_wait, kDefaultStreamWouldWait, Status::capture_implicit);
}

void Captures::check_outside(const Event& event) {
  if (captures_.contains(event.capture)) spoil(event.capture, Status::captured_event, "the event is in a capture");
  check(event.capture == 0, "the event was recorded in a capture that has ended");
}

void Captures::check_none() {
  for (auto& entry : captures_) entry.second.spoiled = true;
  check(captures_.empty(), "a stream is being captured", Status::capture_unsupported);
}

void Captures::check_unrepeatable_call() {
  if (mode_of_this_thread == CaptureMode::relaxed) return;
  bool forbidden = false;
  for (auto& entry : captures_) {
    Capture& capture = entry.second;
    const bool own = capture.thread == std::this_thread::get_id() && capture.mode != CaptureMode::relaxed;
    const bool global = capture.mode == CaptureMode::global && mode_of_this_thread == CaptureMode::global;
    if (own || global) forbidden = capture.spoiled = true;
  }
  check(!forbidden, "the call is not allowed during a capture", Status::capture_unsupported);
}

Captures::Member& Captures::sound_member(StreamId stream) {
  Member& member = members_.at(stream);
  check(!captures_.at(member.capture).spoiled, "an earlier error spoiled the capture", Status::capture_invalidated);
  return member;
}

/// Whether the first stream has come to depend on the last work of every other.
bool Captures::is_joined(const Capture& capture) {
  const Member& origin = members_.at(capture.origin);
  std::set<NodeId> followed(origin.frontier.begin(), origin.frontier.end());
  for (const Edge& edge : graphs_.edges(capture.graph)) followed.insert(edge.from.node);
  return std::ranges::all_of(members_, [&](const auto& entry) {
    const auto is_followed = [&](NodeId node) { return followed.contains(node); };
    return entry.second.capture != origin.capture || std::ranges::all_of(entry.second.frontier, is_followed);
  });
}

void Captures::finish(std::uint64_t id, bool keep_graph) {
  const Capture capture = captures_.extract(id).mapped();
  std::erase_if(members_, [id](const auto& entry) { return entry.second.capture == id; });
  --graphs_.graph(capture.graph).captures;
  if (!keep_graph && capture.owns_graph && graphs_.graph(capture.graph).captures == 0) graphs_.destroy(capture.graph);
}

void Captures::spoil(std::uint64_t id, Status status, const char* message) {
  captures_.at(id).spoiled = true;
  throw Error(status, message);
}

}  // namespace warpline::driver
