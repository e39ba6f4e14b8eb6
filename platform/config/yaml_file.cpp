#include "warpline/config/yaml_file.h"

#include <fmt/core.h>
#include <yaml-cpp/depthguard.h>

#include <unordered_map>

#include "warpline/config/input_file.h"
#include "warpline/core/parameters.h"

namespace warpline {
namespace {

constexpr int kMaxDepth = 16;  // An alias can make a section contain itself.
constexpr std::uint64_t kWorthRemembering = 256;

class Loader {
 public:
  Loader(const std::filesystem::path& file, std::uint64_t most_bytes) : file_(file), most_bytes_(most_bytes) {}

  std::vector<YAML::Node> load() {
    std::vector<YAML::Node> documents = parse();
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    for (const YAML::Node& document : documents) {
      if (document.IsMap() && document[kFormatKey]) check_format_in(document[kFormatKey]);
      measure(document, 0);
    }
    return documents;
  }

 private:
  struct Measured {
    YAML::Node node;
    std::uint64_t bytes;
  };

  [[nodiscard]] std::vector<YAML::Node> parse() const try {
    return YAML::LoadAll(read_lines(file_, most_bytes_));
  } catch (const YAML::DeepRecursion& error) {
    fail_as_too_deep(error.mark);
  } catch (const YAML::Exception& error) {
    fail(error.mark, fmt::format("not valid YAML: {}. Check brackets and indentation, and use plain spaces rather than "
                                 "tabs or no-break spaces.",
                                 error.msg));
  } catch (const std::bad_alloc&) {
    throw ConfigError(file_.string() + " is too large for this host's memory");
  }

  void check_format_in(const YAML::Node& format) const {
    try {
      check_format(format.Scalar());
    } catch (const ConfigError& error) {
      fail(format.Mark(), error.what());
    }
  }

  /// Adds about the bytes that the node would take with its aliases written out.
  void measure(const YAML::Node& node, int depth) {
    if (node.size() == 0) return add(node, 1 + node.Scalar().size());
    if (depth == kMaxDepth) fail_as_too_deep(node.Mark());
    if (const auto known = measured_.find(node.Mark().pos); known != measured_.end() && known->second.node.is(node)) {
      return add(node, known->second.bytes);
    }
    const std::uint64_t before = bytes_;
    for (const auto& item : node) {
      if (node.IsMap()) measure(item.first, depth + 1);
      measure(node.IsMap() ? item.second : item, depth + 1);
    }
    if (bytes_ - before >= kWorthRemembering) measured_.emplace(node.Mark().pos, Measured{node, bytes_ - before});
  }

  void add(const YAML::Node& node, std::uint64_t bytes) {
    bytes_ += bytes;
    if (bytes_ <= most_bytes_) return;
    fail(node.Mark(), fmt::format("aliases make the file larger than the limit of {} MiB", most_bytes_ >> 20));
  }

  [[noreturn]] void fail_as_too_deep(const YAML::Mark& mark) const {
    fail(mark, fmt::format("sections and lists are nested too deeply; the limit is {}", kMaxDepth));
  }

  [[noreturn]] void fail(const YAML::Mark& mark, std::string_view message) const {
    throw ConfigError(fmt::format("{}:{}: {}", file_.string(), mark.line + 1, message));
  }

  const std::filesystem::path& file_;
  const std::uint64_t most_bytes_;
  std::uint64_t bytes_ = 0;
  std::unordered_map<int, Measured> measured_;  // By where they start.
};

}  // namespace

std::vector<YAML::Node> load_yaml(const std::filesystem::path& file, std::uint64_t most_bytes) {
  return Loader(file, most_bytes).load();
}

}  // namespace warpline
