#include "family.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <stdexcept>

namespace warpline::test {
namespace {

constexpr std::size_t kDigestColumns = 16;

std::string kernel_name(std::size_t index) { return "trial" + std::to_string(index); }

/// A large family spreads its samples thinly.
unsigned samples_for_each(std::size_t trials) { return std::clamp<std::size_t>(512 / trials, 2, 32) * kBlockThreads; }

/// Whether some operand holds only zeros, infinities and NaNs.
bool is_special_case(const Trial& trial, const Sample& sample) {
  for (unsigned index = 0; index < sample.size(); ++index) {
    const Format& format = trial.sources[index];
    bool is_special = format.is_float();
    for (unsigned half = 0; is_special && half < format.elements; ++half) {
      const Bits magnitude = format.magnitude(format.element(sample[index], half));
      is_special = magnitude == 0 || magnitude >= format.infinity();
    }
    if (is_special) return true;
  }
  return false;
}

}  // namespace

std::vector<std::string> expand(const std::string& pattern) {
  const std::size_t open = pattern.find('(');
  if (open == std::string::npos) return {pattern};
  const std::size_t close = pattern.find(')', open);
  const std::vector<std::string> endings = expand(pattern.substr(close + 1));
  std::vector<std::string> all;
  for (std::size_t first = open + 1, last = 0; first <= close; first = last + 1) {
    last = pattern.find_first_of("|)", first);
    const std::string start = pattern.substr(0, open) + pattern.substr(first, last - first);
    for (const std::string& ending : endings) all.push_back(start + ending);
  }
  return all;
}

std::vector<Trial> Family::trials() const {
  const std::vector<std::string> lines = expand(pattern);
  return {lines.begin(), lines.end()};
}

std::string Family::module() const {
  std::string text(kModuleHead);
  std::size_t index = 0;
  for (const Trial& trial : trials()) text += trial.kernel(kernel_name(index++));
  return text;
}

Bits Family::digest(const Runner& run) const {
  Digest digest;
  const std::vector<Trial> all = trials();
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Trial& trial = all[index];
    const std::vector<Sample> samples = trial.samples(samples_for_each(all.size()));
    const std::vector<Outcome> outcomes = run(kernel_name(index), trial, samples);
    for (std::size_t number = 0; number < samples.size(); ++number) {
      if (trial.is_approximate() && !is_special_case(trial, samples[number])) continue;
      digest.add(outcomes[number].value);
      digest.add(outcomes[number].extra);
    }
  }
  return digest.value();
}

std::vector<std::string> read_lines(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

std::vector<Family> families_in(const std::vector<std::string>& lines) {
  std::map<std::string, std::string> abbreviations;
  std::vector<Family> families;
  for (unsigned index = 0; index < lines.size(); ++index) {
    std::string line = lines[index];
    if (line.empty() || line[0] == '#') continue;
    if (const std::size_t equals = line.find(" = "); equals != std::string::npos) {
      abbreviations[line.substr(0, equals)] = line.substr(equals + 3);
      continue;
    }
    for (std::size_t open = 0; (open = line.find('<')) != std::string::npos;) {
      const std::size_t length = line.find('>') + 1 - open;
      line.replace(open, length, abbreviations.at(line.substr(open, length)));
    }
    families.push_back({index + 1, std::stoull(line, nullptr, 16), line.substr(kDigestColumns + 1)});
  }
  return families;
}

}  // namespace warpline::test
