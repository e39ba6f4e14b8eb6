// One metric as a file states it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "warpline/core/parameters.h"
#include "warpline/metrics/metric.h"

namespace warpline::metrics {

struct Place {
  std::shared_ptr<const std::string> file;
  unsigned line = 0;

  [[nodiscard]] std::string text() const { return *file + ':' + std::to_string(line); }
};

/// An error whose message already begins with FILE:LINE.
class DefinitionError : public ConfigError {
 public:
  DefinitionError(const Place& place, const std::string& message) : ConfigError(place.text() + ": " + message) {}
};

struct Definition {
  /// All but the first are Nsight Compute's, and have values only under names with suffixes.
  enum Kind : std::uint8_t { metric, counter, ratio, throughput };
  static constexpr std::array<std::string_view, 4> kElementNames{"metric", "counter", "ratio", "throughput"};

  Kind kind = metric;
  Provider provider = Provider::user;
  bool built_in = false;
  Place place;

  // docs/metrics.md describes the attributes.
  std::string name;
  std::string expr;
  std::string each;
  std::string parts;
  std::string block;
  std::string event;
  std::string per;
  std::string peak;
  std::string unit;
  std::string cycle_unit;
  std::string title;
  std::string descr;
  std::string listed;
  std::string limiter;
};

struct DefinitionField {
  std::string_view attribute;
  std::string Definition::*text;
};

inline constexpr std::array<DefinitionField, 14> kDefinitionFields{{
    {"name", &Definition::name},
    {"expr", &Definition::expr},
    {"each", &Definition::each},
    {"parts", &Definition::parts},
    {"block", &Definition::block},
    {"event", &Definition::event},
    {"per", &Definition::per},
    {"peak", &Definition::peak},
    {"unit", &Definition::unit},
    {"cycle_unit", &Definition::cycle_unit},
    {"title", &Definition::title},
    {"descr", &Definition::descr},
    {"listed", &Definition::listed},
    {"limiter", &Definition::limiter},
}};

}  // namespace warpline::metrics
