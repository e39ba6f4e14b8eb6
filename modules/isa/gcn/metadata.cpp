#include "warpline/gcn/metadata.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace warpline::gcn {
namespace {

constexpr std::uint64_t kMaxArgumentBytes = 1 << 20;

void add_argument(KernelMetadata& kernel, const std::string& kind, std::uint64_t offset, std::uint32_t size) {
  if (offset < kernel.argument_bytes || offset + size > kMaxArgumentBytes) {
    throw std::runtime_error("the arguments of " + kernel.name + " overlap, or are too large");
  }
  kernel.argument_bytes = offset + size;
  if (kind == "hidden_hostcall_buffer" || kind == "HiddenHostcallBuffer") kernel.hostcall_argument = offset;
  if (kind.starts_with("hidden_") || kind.starts_with("Hidden")) return;
  kernel.parameters.push_back({static_cast<std::uint32_t>(offset), size});
}

[[noreturn]] void refuse() { throw std::runtime_error("its metadata cannot be read"); }

/// The library recurses for each level, so a note could overflow the stack.
class NestingLimit : public nlohmann::detail::json_sax_acceptor<nlohmann::json> {
 public:
  bool start_object(std::size_t /*size*/) { return ++depth_ <= kMaxDepth; }
  bool start_array(std::size_t size) { return start_object(size); }
  bool end_object() { return --depth_ >= 0; }
  bool end_array() { return end_object(); }

 private:
  static constexpr int kMaxDepth = 32;
  int depth_ = 0;
};

}  // namespace

std::vector<KernelMetadata> read_yaml_metadata(std::string_view note) try {
  std::vector<KernelMetadata> kernels;
  const YAML::Node all = YAML::Load(std::string(note.substr(0, note.find('\0'))));
  for (const YAML::Node& entry : all["Kernels"]) {
    KernelMetadata& kernel = kernels.emplace_back();
    kernel.symbol = kernel.name = entry["Name"].as<std::string>();
    for (const YAML::Node& argument : entry["Args"]) {
      const std::uint64_t alignment = std::max(argument["Align"].as<std::uint32_t>(), 1U);
      add_argument(kernel, argument["ValueKind"].as<std::string>(),
                   (kernel.argument_bytes + alignment - 1) / alignment * alignment,
                   argument["Size"].as<std::uint32_t>());
    }
    if (entry["CodeProps"]) kernel.max_threads = entry["CodeProps"]["MaxFlatWorkGroupSize"].as<std::uint32_t>(0);
  }
  return kernels;
} catch (const YAML::Exception&) {
  refuse();
}

std::vector<KernelMetadata> read_packed_metadata(std::string_view note) try {
  std::vector<KernelMetadata> kernels;
  if (NestingLimit limit; !nlohmann::json::sax_parse(note.begin(), note.end(), &limit,
                                                     nlohmann::json::input_format_t::msgpack, /*strict=*/false)) {
    refuse();
  }
  nlohmann::json all = nlohmann::json::from_msgpack(note.begin(), note.end(), /*strict=*/false);
  for (nlohmann::json& entry : all.at("amdhsa.kernels")) {
    KernelMetadata& kernel = kernels.emplace_back();
    kernel.name = entry.at(".name").get<std::string>();
    kernel.symbol = entry.at(".symbol").get<std::string>();
    for (const nlohmann::json& argument : entry[".args"]) {
      add_argument(kernel, argument.at(".value_kind").get<std::string>(), argument.at(".offset").get<std::uint32_t>(),
                   argument.at(".size").get<std::uint32_t>());
    }
    kernel.max_threads = entry.value(".max_flat_workgroup_size", 0U);
    kernel.has_dynamic_stack = entry.value(".uses_dynamic_stack", false);
  }
  return kernels;
} catch (const nlohmann::json::exception&) {
  refuse();
}

}  // namespace warpline::gcn
