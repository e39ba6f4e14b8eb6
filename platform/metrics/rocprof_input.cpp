#include "warpline/metrics/rocprof_input.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "warpline/config/input_file.h"
#include "warpline/metrics/dictionary.h"
#include "warpline/metrics/metric_catalog.h"
#include "warpline/metrics/words.h"

namespace warpline {
namespace {

using metrics::split;
using metrics::trim;

std::vector<std::string> words_of(std::string_view values) {
  std::string text(values);
  std::ranges::replace(text, ',', ' ');
  std::istringstream stream(text);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

std::uint64_t whole_number(std::string_view text) {
  std::uint32_t number = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || stop != text.end()) throw ConfigError(fmt::format("'{}' is not a whole number", text));
  return number;
}

void set_range(DispatchFilter& filter, std::string_view text) {
  if (text.empty()) return;
  if (filter.first != 0 || filter.end != UINT64_MAX) throw ConfigError("there is a range already");
  const auto ends = split(text, ':');
  if (ends.size() > 2) throw ConfigError(fmt::format("the range is '{}', but must be like 2:5, 2: or 2", text));
  filter.first = whole_number(ends.front());
  if (!ends.back().empty()) filter.end = ends.size() == 1 ? filter.first + 1 : whole_number(ends.back());
  if (filter.end <= filter.first) throw ConfigError(fmt::format("the range {} is empty, as its end is left out", text));
}

void add_line(RocprofInput& input, std::string_view line, const MetricCatalog& catalog) {
  const std::size_t colon = line.find(':');
  const std::string key(trim(line.substr(0, colon)));
  const auto is = [&](const char* name) { return colon != line.npos && strcasecmp(key.c_str(), name) == 0; };
  const std::string_view values = trim(line.substr(colon + 1));
  if (is("pmc")) {
    for (const std::string& word : words_of(values)) {
      for (std::string& name : catalog.select(word)) input.metrics.push_back(std::move(name));
    }
  } else if (is("range")) {
    set_range(input.filter, values);
  } else if (is("gpu")) {
    for (const std::string& word : words_of(values)) input.filter.gpus.push_back(whole_number(word));
  } else if (is("kernel")) {
    for (std::string& word : words_of(values)) input.filter.kernels.push_back(std::move(word));
  } else {
    throw ConfigError(fmt::format("'{}' must start with pmc:, range:, gpu: or kernel:", line));
  }
}

}  // namespace

bool DispatchFilter::admits(const KernelRun& run) const {
  const auto is_in_name = [&run](const std::string& part) {
    return run.name.find(part) != std::string::npos || run.mangled_name.find(part) != std::string::npos;
  };
  const std::uint64_t index = run.id - 1;
  return index >= first && index < end && (gpus.empty() || std::ranges::count(gpus, 0) != 0) &&
         (kernels.empty() || std::ranges::any_of(kernels, is_in_name));
}

RocprofInput read_rocprof_input(const std::filesystem::path& file, const MetricCatalog& catalog) {
  const metrics::Inputs& gpu = catalog.dictionary().inputs();
  if (!gpu.is_amd()) {
    throw ConfigError(fmt::format("rocprof's input file needs an AMD GPU, such as r9nano, not {}", gpu.gpu_name()));
  }
  const std::string text = read_plain_text(file);
  RocprofInput input;
  unsigned number = 0;
  for (const std::string_view whole_line : split(text, '\n')) {
    ++number;
    const std::string_view line = trim(whole_line.substr(0, whole_line.find('#')));
    try {
      if (!line.empty()) add_line(input, line, catalog);
    } catch (const ConfigError& error) {
      throw metrics::DefinitionError({file.native(), number}, error.what());
    }
  }
  if (input.metrics.empty() && input.filter == DispatchFilter{}) {
    throw ConfigError(file.string() + " names no counter and no filter. It takes lines such as 'pmc: Wavefronts'");
  }
  return input;
}

}  // namespace warpline
