#include "warpline/report/journal_entry.h"

#include <boost/mp11/algorithm.hpp>
#include <nlohmann/json.hpp>
#include <tuple>

#include "warpline/config/parameter_table.h"

namespace warpline::journal {
namespace {

using nlohmann::json;

// A struct is an array of these fields. Both ends come from one build, so the fields need no names.
auto fields(isa::Dim3& d) { return std::tie(d.x, d.y, d.z); }
auto fields(KernelRun& r) {
  return std::tie(r.id, r.name, r.stream, r.grid, r.block, r.registers, r.registers_estimated, r.shared_bytes,
                  r.blocks_per_sm, r.start_cycle, r.end_cycle, r.start_ns, r.end_ns);
}
auto fields(KernelCost& c) { return std::tie(c.counters.values, c.energy_j); }
auto fields(Totals& t) { return std::tie(t.cycles, t.time_ns, t.energy_j, t.unattributed_energy_j); }
auto fields(Opened& /*e*/) { return std::tie(); }
auto fields(KernelStarted& e) { return std::tie(e.name); }
auto fields(KernelFinished& e) { return std::tie(e.run, e.cost, e.totals); }
auto fields(CostGrew& e) { return std::tie(e.kernel, e.cost); }
auto fields(Progressed& e) { return std::tie(e.totals, e.warp_instructions); }
auto fields(Failed& e) { return std::tie(e.failure.kind, e.failure.message); }
auto fields(Warned& e) { return std::tie(e.message); }
auto fields(Raced& e) { return std::tie(e.reason); }
auto fields(Closed& /*e*/) { return std::tie(); }

template <typename T>
concept Record = requires(T value) {
  fields(value);
};

template <typename T>
json pack(std::optional<T> value) {
  return value ? json(*value) : json();
}

template <typename T>
json pack(T value) {
  if constexpr (Record<T>) {
    return std::apply([](auto&... field) { return json::array_t{pack(field)...}; }, fields(value));
  } else {
    return value;
  }
}

template <typename T>
void unpack(const json& from, std::optional<T>& value) {
  if (!from.is_null()) value = from.get<T>();
}

template <typename T>
void unpack(const json& from, T& value) {
  if constexpr (Record<T>) {
    std::size_t next = 0;
    std::apply([&](auto&... field) { (unpack(from.at(next++), field), ...); }, fields(value));
  } else {
    from.get_to(value);
  }
}

std::string line_of(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace) + '\n'; }

}  // namespace

std::string encode(const RunSettings& settings) {
  GpuConfig gpu = settings.gpu;
  const ParameterTable table(gpu);
  json line{{"mode", settings.mode}, {"max_cycles", pack(settings.max_cycles)}};
  for (const Parameter& parameter : table.all()) line["gpu"][parameter.key] = value_text(parameter);
  return line_of(line);
}

RunSettings decode_settings(std::string_view line) {
  const json from = json::parse(line);
  RunSettings settings;
  unpack(from.at("mode"), settings.mode);
  unpack(from.at("max_cycles"), settings.max_cycles);
  ParameterTable table(settings.gpu);
  for (const auto& item : from.at("gpu").items()) table.set(item.key(), item.value().get<std::string>());
  return settings;
}

std::string encode(const Entry& entry) {
  const json event = std::visit([](const auto& alternative) { return pack(alternative); }, entry.event);
  return line_of(json::array_t{entry.process, entry.event.index(), event});
}

Entry decode_entry(std::string_view line) {
  const json from = json::parse(line);
  Entry entry{from.at(0), {}};
  constexpr std::size_t kKinds = std::variant_size_v<Event>;
  const std::size_t kind = from.at(1);
  if (kind >= kKinds) throw std::runtime_error("unknown kind of event");
  boost::mp11::mp_with_index<kKinds>(kind, [&](auto index) { unpack(from.at(2), entry.event.emplace<index>()); });
  return entry;
}

}  // namespace warpline::journal
