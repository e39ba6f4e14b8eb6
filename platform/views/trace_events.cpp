#include "warpline/views/trace_events.h"

#include <fmt/core.h>

#include <cmath>

#include "warpline/views/fixed_point.h"

namespace warpline::trace {
namespace {

/// Perfetto multiplies by 1000 and truncates. A nanosecond lost that way would make neighbours overlap.
double microseconds(std::int64_t ns) {
  const double us = static_cast<double>(ns) / 1000;
  return static_cast<std::int64_t>(us * 1000) < ns ? std::nextafter(us, HUGE_VAL) : us;
}

JsonRow naming(std::string_view name) {
  JsonRow event;
  event.open_group("args");
  event.add("name", name);
  event.close_group();
  return event;
}

}  // namespace

Writer::Writer(std::ostream& out) : out_(out) { out_ << R"({"displayTimeUnit":"ns","traceEvents":[)"; }

std::uint32_t Writer::add_group(std::string_view name) {
  write('M', "process_name", ++last_id_, 0, naming(name));
  return last_id_;
}

std::uint32_t Writer::add_track(std::uint32_t group, std::string_view name) {
  JsonRow event = naming(name);
  event.add("tid", cell_of(++last_id_));
  write('M', "thread_name", group, 0, std::move(event));
  return last_id_;
}

void Writer::write(char phase, std::string_view name, std::uint32_t group, std::int64_t time_ns, JsonRow event) {
  event.add("ph", std::string_view(&phase, 1));
  event.add("name", name);
  event.add("pid", cell_of(group));
  event.add("ts", microseconds(time_ns));
  out_ << std::exchange(separator_, ",\n") << event.finish();
}

void Writer::finish() { out_ << "\n]}\n"; }

void Track::add(const Slice& slice) {
  const std::int64_t start = std::llround(slice.start_ns);
  const std::int64_t end = std::llround(slice.end_ns);
  JsonRow event;
  event.add("tid", cell_of(take_lane(start, end)));
  event.add("cat", slice.category);
  event.add("dur", microseconds(end - start));
  event.add_json("args", slice.arguments);
  writer_.write('X', slice.name, group_, start, std::move(event));
}

void Track::mark(std::string_view name, double time_ns) {
  const std::int64_t time = std::llround(time_ns);
  JsonRow event;
  event.add("tid", cell_of(take_lane(time, time)));
  event.add("cat", "mark");
  writer_.write('i', name, group_, time, std::move(event));
}

std::uint32_t Track::take_lane(std::int64_t start_ns, std::int64_t end_ns) {
  for (; !busy_.empty() && (busy_.top().first <= start_ns || slices_ == Slices::nest); busy_.pop()) {
    free_.insert(busy_.top().second);
  }
  if (free_.empty()) {
    free_.insert(writer_.add_track(group_, busy_.empty() ? name_ : fmt::format("{} ({})", name_, busy_.size() + 1)));
  }
  const std::uint32_t lane = free_.extract(free_.begin()).value();
  busy_.emplace(end_ns, lane);
  return lane;
}

void Gauge::set(double time_ns, std::initializer_list<std::pair<std::string_view, double>> series) {
  draft_ = "{";
  for (const auto& [key, value] : series) {
    append_fixed(((draft_ += '"') += key) += "\":", value, 3);
    draft_ += ',';
  }
  draft_.back() = '}';
  if (draft_ == values_) return;
  values_.swap(draft_);
  hold_until(time_ns);
}

void Gauge::hold_until(double time_ns) {
  if (values_.empty()) return;
  JsonRow event;
  event.add_json("args", values_);
  writer_.write('C', name_, group_, std::llround(time_ns), std::move(event));
}

}  // namespace warpline::trace
