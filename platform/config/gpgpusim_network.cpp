#include "warpline/config/gpgpusim_network.h"

#include <fmt/core.h>

#include <map>

#include "warpline/config/input_file.h"
#include "warpline/config/text.h"

namespace warpline::gpgpusim {
namespace {

namespace fs = std::filesystem;

/// Has statements of the form `name = value;`, and comments after `//`.
class BookSimFile {
 public:
  explicit BookSimFile(const fs::path& file) : file_(file) {
    int line = 0;
    for (const std::string& text : split_trimmed(read_plain_text(file), '\n')) {
      const std::string place = fmt::format("{}:{}", file_, ++line);
      for (const std::string& statement : split_trimmed(text.substr(0, text.find("//")), ';')) {
        const std::vector<std::string> sides = split_trimmed(statement, '=');
        if (sides.size() == 2) settings_[sides[0]] = {sides[0], sides[1], place};
      }
    }
  }

  /// `fallback` is BookSim's default.
  [[nodiscard]] GpgpusimOption get(const std::string& name, const char* fallback) const {
    const auto found = settings_.find(name);
    return found != settings_.end() ? found->second : GpgpusimOption{name, fallback, file_};
  }

 private:
  std::string file_;
  std::map<std::string, GpgpusimOption> settings_;
};

/// The stages of a router, and a cycle on the link.
double hop_cycles(const BookSimFile& file) {
  double cycles = 1.0 + file.get("st_prepare_delay", "0").whole();
  for (const char* stage : {"routing_delay", "vc_alloc_delay", "sw_alloc_delay", "st_final_delay"}) {
    cycles += file.get(stage, "1").whole();
  }
  return cycles;
}

}  // namespace

Network read_network(GpgpusimOptions& options, unsigned cluster_sms, double link_flits_per_cycle) {
  const GpgpusimOption* option = options.find("-inter_config_file");
  if (option == nullptr || !is_regular_file(options.folder() / option->value)) {
    return {"The network is a crossbar, as no -inter_config_file was found."};
  }
  const BookSimFile file(options.folder() / option->value);
  const GpgpusimOption topology = file.get("topology", "torus");
  const unsigned dimensions = file.get("n", "2").whole(1);
  const bool is_mesh = topology.value == "mesh" && dimensions <= 2;
  const bool is_ring = topology.value == "torus" && dimensions == 1;
  if (!is_mesh && !is_ring) {
    return {fmt::format("A crossbar stands for the {} with n = {} of {}.", topology.value, dimensions, option->value)};
  }

  Network network{"The nodes are placed, and the routers have buffers, as in Warpline's own networks."};
  const auto set = [&](const char* key, const auto& value, const GpgpusimOption& source) {
    network.entries.push_back({key, fmt::format("{}", value), fmt::format("{}: from {}", source.place, source.name)});
  };
  set("noc.topology", is_mesh ? "mesh" : "ring", topology);
  set("noc.sms_per_router", cluster_sms, topology);
  set("noc.slices_per_router", 1, topology);
  set("noc.hop_latency", hop_cycles(file), *option);
  set("noc.link_flits_per_cycle", link_flits_per_cycle, *option);
  if (const GpgpusimOption side = file.get("k", "8"); is_mesh) set("noc.mesh_columns", side.whole(1), side);
  return network;
}

}  // namespace warpline::gpgpusim
