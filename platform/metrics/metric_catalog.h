// Every metric that one GPU has. The definitions are data, in configs/metrics/ and in the user's files.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "warpline/config/gpu_config.h"
#include "warpline/metrics/activity.h"
#include "warpline/metrics/metric.h"

namespace warpline {

namespace metrics {
class Dictionary;
}

/// Copies are cheap. Errors are ConfigErrors, which name the file and line of a bad definition.
class MetricCatalog {
 public:
  /// Each of `files`, in rocprofiler's dialect, replaces the earlier definitions of its names.
  MetricCatalog(const GpuConfig& gpu, const Knowledge& known, const std::vector<std::filesystem::path>& files = {},
                const std::filesystem::path& defaults = default_definitions());
  /// From user_definitions(), with no need of the files that those came from, and then from further `files`.
  static MetricCatalog restore(const GpuConfig& gpu, const Knowledge& known, std::string_view user_definitions,
                               const std::vector<std::filesystem::path>& files = {});

  static std::filesystem::path default_definitions();

  [[nodiscard]] const Knowledge& knowledge() const;
  /// All that is not built in, as the text of one file. Empty if there is nothing.
  [[nodiscard]] std::string user_definitions() const;

  /// What every run reports.
  [[nodiscard]] const std::vector<std::string>& default_names() const;
  /// The metrics of the user's files that this GPU can compute.
  [[nodiscard]] const std::vector<std::string>& file_names() const;
  /// About files that do nothing for this GPU.
  [[nodiscard]] const std::vector<std::string>& warnings() const;
  /// Each metric under its usual suffixes, or under all.
  [[nodiscard]] std::vector<std::string> listed_names(bool every_suffix = false) const;
  /// What formulas can use besides metrics.
  [[nodiscard]] std::vector<std::string> input_names() const;

  /// Whether a MetricSet can hold this name.
  [[nodiscard]] bool has(std::string_view name) const;
  /// Throws for an unknown name, with the nearest ones.
  [[nodiscard]] Metric describe(std::string_view name) const;
  /// The names that one word of --metrics asks for: a name, a base name, `all`, `breakdown:NAME` or `regex:PATTERN`.
  /// Throws if there are none.
  [[nodiscard]] std::vector<std::string> select(std::string_view request) const;

  [[nodiscard]] const metrics::Dictionary& dictionary() const;

 private:
  struct Contents;

  explicit MetricCatalog(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

  [[nodiscard]] std::vector<std::string> breakdown(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> matching(const std::string& pattern) const;

  std::shared_ptr<const Contents> contents_;
};

}  // namespace warpline
