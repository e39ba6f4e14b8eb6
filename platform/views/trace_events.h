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

#include "warpline/report/json_row.h"

namespace warpline::trace {

/// Viewers call a group of tracks a process, and a track a thread. Both count from 1, and are shown in that order.
class Writer {
 public:
  explicit Writer(std::ostream& out);

  std::uint32_t add_group(std::string_view name);
  std::uint32_t add_track(std::uint32_t group, std::string_view name);
  /// `event` has the fields that only its phase has. Times are whole nanoseconds, which is all that viewers keep.
  void write(char phase, std::string_view name, std::uint32_t group, std::int64_t time_ns, JsonRow event);
  void finish();

 private:
  std::ostream& out_;
  const char* separator_ = "\n";
  std::uint32_t last_id_ = 0;  // Perfetto takes a track with the id of its group for the main one.
};

struct Slice {
  std::string_view name;
  std::string_view category;
  double start_ns = 0;
  double end_ns = 0;
  std::string arguments = "{}";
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

/// A counter track for each of its series, named "NAME SERIES". Only changes are written.
class Gauge {
 public:
  Gauge(Writer& writer, std::uint32_t group, std::string_view name) : writer_(writer), group_(group), name_(name) {}

  void set(double time_ns, std::initializer_list<std::pair<std::string_view, double>> series);
  /// Repeats the last values, if there are any, so that they are drawn up to there.
  void hold_until(double time_ns);

 private:
  Writer& writer_;
  std::uint32_t group_;
  std::string_view name_;
  std::string values_;
  std::string draft_;
};

}  // namespace warpline::trace
