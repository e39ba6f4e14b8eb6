#include "warpline/report/energy_json.h"

#include <fmt/compile.h>

#include <charconv>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "warpline/report/json_text.h"

namespace warpline {
namespace {

void add_extremes(Row& row, const PowerFigures& figures) {
  row.add("min_power_w", figures.min_w);
  row.add("max_power_w", figures.max_w);
  row.add("energy_delay_js", figures.energy_delay_js);
}

/// Without the components that spent nothing. Every launch has one, so it is written straight into a buffer.
void add_by_component(JsonRow& row, std::string_view name, const Joules& joules) {
  constexpr std::size_t kMostPerComponent = 64;
  char text[kComponentCount * kMostPerComponent];
  char* end = text;
  for (std::size_t i = 0; i < kComponentCount; ++i) {
    if (joules.values[i] == 0) continue;
    end = fmt::format_to(end, FMT_COMPILE(",\"{}\":"), kComponentNames[i]);
    end = std::to_chars(end, std::end(text), joules.values[i]).ptr;
  }
  end += end == text ? 1 : 0;
  text[0] = '{';
  *end++ = '}';
  row.add_json(name, {text, end});
}

void add_energy(JsonRow& row, const Energy& energy) {
  add_extremes(row, energy.total());
  row.add("dynamic_energy_j", energy.joules().dynamic());
  add_by_component(row, "component_energy_j", energy.joules());
}

void add_components(Row& row, const Energy& energy) {
  row.open_group("components");
  for (std::size_t i = 0; i < kComponentCount; ++i) {
    const PowerFigures figures = energy.of(static_cast<Component>(i));
    if (figures.energy_j == 0) continue;
    row.open_group(kComponentNames[i]);
    row.add("energy_j", figures.energy_j);
    row.add("avg_power_w", figures.avg_w);
    add_extremes(row, figures);
    row.close_group();
  }
  row.close_group();
}

template <typename Whole>
Whole whole_number(const nlohmann::json& value) {
  if (!value.is_number_unsigned() || value.get<Whole>() != value)
    throw std::runtime_error("a sample has " + value.dump() + " for a count or an id");
  return value.get<Whole>();
}

}  // namespace

void add_energy(JsonRow& row, const Usage& usage) {
  if (usage.energy) add_energy(row, *usage.energy);
}

void add_components(JsonRow& row, const Usage& usage) {
  if (usage.energy) add_components(row, *usage.energy);
}

std::string board_json(const Report& report) {
  JsonRow row;
  if (!report.board) return row.finish();
  row.add("avg_power_w", report.board->total().avg_w);
  add_energy(row, *report.board);
  add_by_component(row, "unattributed_component_energy_j", report.unattributed);
  add_components(row, *report.board);
  row.add("end_temperature_c", report.samples.back().energy->temperature_c);
  return row.finish();
}

std::string sample_json(const Sample& sample) {
  std::string text = "[";
  const auto add = [&text](auto number) {
    if (text.back() != '[') text += ',';
    json_text::append(text, number);
  };
  for (const double number : {sample.end_ns, sample.clocks.core_mhz, sample.clocks.memory_mhz}) add(number);
  text += ",[";
  for (const KernelId kernel : sample.running) add(kernel);
  const Count* previous = nullptr;
  for (const Count& count : sample.counts) {
    if (previous == nullptr || previous->kernel != count.kernel) {
      text += "],[";
      add(count.kernel);
    }
    add(static_cast<unsigned>(count.counter));
    add(count.events);
    previous = &count;
  }
  return std::move(text) + "]]";
}

void SampleReader::read(const nlohmann::json& row) {
  Sample sample{samples_.empty() ? 0 : samples_.back().end_ns, row.at(0), {row.at(1), row.at(2)}};
  const auto is_clock = [](double mhz) { return mhz >= ClockConfig::kMhz.min && mhz <= ClockConfig::kMhz.max; };
  if (sample.span_ns() <= 0 || !is_clock(sample.clocks.core_mhz) || !is_clock(sample.clocks.memory_mhz)) {
    throw std::runtime_error("the sample that ends at " + row[0].dump() + " ns has an impossible time or clock");
  }
  for (const nlohmann::json& kernel : row.at(3)) sample.running.push_back(whole_number<KernelId>(kernel));
  for (auto part = row.begin() + 4; part != row.end(); ++part) {
    const auto kernel = whole_number<KernelId>(part->at(0));
    for (std::size_t i = 1; i < part->size(); i += 2) {
      const auto position = whole_number<std::uint16_t>(part->at(i));
      sample.counts.push_back({kernel, Counter{position}, whole_number<std::uint64_t>(part->at(i + 1))});
    }
  }
  samples_.push_back(std::move(sample));
}

std::vector<Sample> SampleReader::finish(const nlohmann::json& names) {
  std::vector<Counter> counters;
  for (const nlohmann::json& name : names) {
    const std::optional<Counter> counter = counter_named(name.get<std::string>());
    if (!counter || static_cast<std::size_t>(*counter) >= kScalarCounterCount) {
      throw std::runtime_error("sample_counters has the unknown counter " + name.dump());
    }
    counters.push_back(*counter);
  }
  for (Sample& sample : samples_) {
    for (Count& count : sample.counts) {
      const auto position = static_cast<std::size_t>(count.counter);
      if (position >= counters.size()) throw std::runtime_error("a sample has a counter beyond sample_counters");
      count.counter = counters[position];
    }
  }
  return std::move(samples_);
}

}  // namespace warpline
