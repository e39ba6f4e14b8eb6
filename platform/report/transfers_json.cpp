#include "warpline/report/transfers_json.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "warpline/report/json_row.h"

namespace warpline {
namespace {

constexpr std::array<std::string_view, 7> kMemoryTypeNames{"",     "device", "array",   "managed",
                                                           "host", "pinned", "pageable"};

MemoryType type_named(const std::string& name) {
  const auto* found = std::find(kMemoryTypeNames.begin() + 1, kMemoryTypeNames.end(), name);
  if (found == kMemoryTypeNames.end()) throw std::runtime_error("a transfer has the unknown kind of memory " + name);
  return static_cast<MemoryType>(found - kMemoryTypeNames.begin());
}

std::string_view name_of(MemoryType type) { return kMemoryTypeNames.at(static_cast<std::size_t>(type)); }

std::string_view direction_of(const Transfer& copy) {
  if (is_on_host(copy.source)) return "host_to_device";
  return is_on_host(copy.target) ? "device_to_host" : "device_to_device";
}

}  // namespace

std::string transfer_json(const Transfer& transfer, bool with_times) {
  JsonRow row;
  row.add("kind", transfer.is_fill() ? "fill" : "copy");
  row.add("stream", cell_of(transfer.stream));
  row.add("engine", cell_of(transfer.engine));
  if (!transfer.is_fill()) {
    row.add("direction", direction_of(transfer));
    row.add("source", name_of(transfer.source));
  }
  row.add("target", name_of(transfer.target));
  row.add("bytes", transfer.bytes);
  if (with_times) {
    row.add("start_ns", transfer.start_ns);
    row.add("end_ns", transfer.end_ns);
  }
  return row.finish();
}

std::string api_call_json(std::string_view name, const Durations& durations, bool with_times) {
  JsonRow row;
  row.add("name", name);
  row.add("calls", durations.count);
  if (with_times) {
    row.add("total_ns", durations.total_ns);
    row.add("min_ns", durations.min_ns);
    row.add("max_ns", durations.max_ns);
  }
  return row.finish();
}

Transfer read_transfer(const nlohmann::json& object) {
  const Transfer transfer{.stream = object.at("stream"),
                          .engine = object.at("engine"),
                          .source = object.at("kind") == "fill" ? MemoryType::none : type_named(object.at("source")),
                          .target = type_named(object.at("target")),
                          .bytes = object.at("bytes"),
                          .start_ns = object.value("start_ns", 0.0),
                          .end_ns = object.value("end_ns", 0.0)};
  if (transfer.end_ns < transfer.start_ns) throw std::runtime_error("a transfer ends before it starts");
  return transfer;
}

void read_api_call(const nlohmann::json& object, ApiCalls& calls) {
  const std::string name = object.at("name");
  if (object.at("calls") < 1) throw std::runtime_error(name + " is listed with no calls");
  calls[name] +=
      {object.at("calls"), object.value("total_ns", 0.0), object.value("min_ns", 0.0), object.value("max_ns", 0.0)};
}

}  // namespace warpline
