// The JSON trace format that Perfetto and chrome://tracing read.
#pragma once

#include <cstdint>
#include <functional>
#include <ostream>
#include <queue>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace warpline::trace {

/// Times are whole nanoseconds, which is all that viewers keep.
struct Event {
  char phase;
  std::string_view name;
  std::uint32_t group;
  std::uint32_t track = 0;
  std::int64_t time_ns = 0;
  std::int64_t duration_ns = 0;  // For the phase X.
  std::string_view category = {};
  std::string_view arguments = {};  // A JSON object, or nothing.
};

/// Viewers call a group of tracks a process, and a track a thread.
class Writer {
 public:
  explicit Writer(std::ostream& out) : out_(out) {}

  std::uint32_t add_group(std::string_view name);
  std::uint32_t add_track(std::uint32_t group, std::string_view name);
  void write(const Event& event);
  void finish();

 private:
  std::ostream& out_;
  std::string text_ = R"({"displayTimeUnit":"ns","traceEvents":[)";
  std::string_view separator_ = "\n";
  std::uint32_t last_id_ = 0;  // Of both, as Perfetto takes a track with the id of its group for the main one.
};

struct Slice {
  std::string_view name;
  std::string_view category;
  double start_ns = 0;
  double end_ns = 0;
  std::string_view arguments = {};
};

/// Slices of a track may nest but not overlap, so those that would go to further tracks: "NAME (2)", and so on.
class Track {
 public:
  enum class Slices : std::uint8_t { nest, overlap };

  Track(Writer& writer, std::uint32_t group, std::string name, Slices slices = Slices::overlap)
      : writer_(writer), group_(group), name_(std::move(name)), slices_(slices) {}

  /// In the order in which they start.
  void add(const Slice& slice);
  void mark(std::string_view name, double time_ns);

 private:
  using Lane = std::pair<std::int64_t, std::uint32_t>;  // When it is free again, and its id.

  std::uint32_t take_lane(std::int64_t start_ns, std::int64_t end_ns);

  Writer& writer_;
  std::uint32_t group_;
  std::string name_;
  Slices slices_;
  std::set<std::uint32_t> free_;
  std::priority_queue<Lane, std::vector<Lane>, std::greater<>> busy_;
};

/// A counter track, which viewers call "NAME SERIES". It has three decimals, and only changes are written.
class Gauge {
 public:
  Gauge(Writer& writer, std::uint32_t group, std::string_view name, std::string_view series)
      : writer_(writer), group_(group), name_(name), series_(series) {}

  void set(double time_ns, double value);
  /// Repeats the last value, if there is one, so that it is drawn up to there.
  void hold_until(double time_ns);

 private:
  Writer& writer_;
  std::uint32_t group_;
  std::string_view name_;
  std::string_view series_;
  double thousandths_ = 0;
  std::string arguments_;
};

}  // namespace warpline::trace
