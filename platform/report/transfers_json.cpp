#include "warpline/report/transfers_json.h"

#include "warpline/report/json_row.h"

namespace warpline {
namespace {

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

}  // namespace warpline
