// Every form of families.txt, against an independent reference and against what a GPU gave.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <list>
#include <set>

#include "../ptx_bench.h"
#include "family.h"
#include "reference.h"
#include "warpline/ptx/decode/forms.h"

namespace warpline::test {

void PrintTo(const Family& family, std::ostream* out) { *out << family.pattern; }

namespace {

std::vector<Family> all_families() { return families_in(read_lines(FAMILIES_FILE)); }

std::vector<Outcome> run(PtxBench& bench, const std::string& kernel, const std::vector<Sample>& samples) {
  std::vector<Outcome> outcomes(samples.size());
  const isa::Region in = bench.allocate(Words(samples.size() * sizeof(Sample) / 4));
  const isa::Region out = bench.allocate(Words(outcomes.size() * sizeof(Outcome) / 4));
  std::memcpy(in.data, samples.data(), in.size);
  bench.launch({.grid = {static_cast<std::uint32_t>(samples.size() / kBlockThreads)}, .block = {kBlockThreads}},
               {in.address, out.address}, kernel);
  std::memcpy(static_cast<void*>(outcomes.data()), out.data, out.size);
  bench.free_all();
  return outcomes;
}

/// Which NaN an operation gives is for hardware to say.
bool agree(const Format& format, Bits got, Bits expected) {
  return got == expected ||
         (format.is_float() && format.elements == 1 && format.is_nan(got) && format.is_nan(expected));
}

void check_against_reference(const Trial& trial, std::span<const Sample> samples, std::span<const Outcome> outcomes) {
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const Outcome& got = outcomes[index];
    const auto describe = [&] {
      return fmt::format("{} on {:#x} gives {:#x}, {:#x}", trial.text, fmt::join(samples[index], ", "), got.value,
                         got.extra);
    };
    if (trial.is_approximate()) {
      ASSERT_TRUE(is_close_enough(trial, samples[index], got.value)) << describe();
      continue;
    }
    const std::optional<Outcome> expected =
        trial.is_collective() ? collective_outcome(trial, samples.subspan(index / 32 * 32, 32), index % 32)
                              : expected_outcome(trial, samples[index]);
    if (!expected) continue;
    ASSERT_TRUE(agree(trial.result, got.value, expected->value) &&
                agree(trial.is_atomic() ? trial.types[0] : Format{}, got.extra, expected->extra))
        << describe() << fmt::format(", not {:#x}, {:#x}", expected->value, expected->extra);
  }
}

class Forms : public testing::TestWithParam<Family> {};

TEST_P(Forms, MatchTheReferenceAndHardwareOnEveryPath) {
  const Family& family = GetParam();
  const std::string module = family.module();
  std::list<PtxBench> benches;
  for (const ptx::Options& options : all_options()) benches.emplace_back(module, options);
  const Bits digest = family.digest([&](const std::string& kernel, const Trial& trial, const auto& samples) {
    std::vector<Outcome> first;
    for (PtxBench& bench : benches) {
      const std::vector<Outcome> outcomes = run(bench, kernel, samples);
      if (outcomes == first) continue;
      EXPECT_TRUE(first.empty()) << trial.text << " depends on the SIMD path or on lowering";
      check_against_reference(trial, samples, outcomes);
      first = outcomes;
    }
    return first;
  });
  EXPECT_EQ(digest, family.recorded_digest) << "the recorded GPU gave other bits";
}

INSTANTIATE_TEST_SUITE_P(Every, Forms, testing::ValuesIn(all_families()),
                         [](const auto& each) { return "Line" + std::to_string(each.param.line); });

/// The mnemonic, the types in order, and the other modifiers in any order, but for those that no table names.
std::string key_of(const std::string& opcode) {
  static const std::vector<std::string> kDecoded =
      expand("(eq|ne|lt|le|gt|ge|lo|ls|hi|hs|equ|neu|ltu|leu|gtu|geu|num|nan|and|or|xor)");
  const Trial trial(opcode + " %d");
  const bool compares = trial.mnemonic.find("set") != std::string::npos;
  std::string key = trial.mnemonic;
  std::set<std::string> others;
  for (const std::string& modifier : trial.modifiers) {
    if (format_named(modifier)) {
      key += "." + modifier;
    } else if (!compares || std::count(kDecoded.begin(), kDecoded.end(), modifier) == 0) {
      others.insert(modifier);
    }
  }
  return fmt::format("{} {}", key, fmt::join(others, " "));
}

std::vector<std::string> opcodes_of(std::string_view pattern) {
  std::string choices(ptx::split_off(pattern, '.'));
  while (!pattern.empty()) {
    std::string_view group = ptx::split_off(pattern, '.');
    choices += group.ends_with('?') ? "(|" : "(";
    std::string_view alternatives = ptx::alternatives_of(ptx::split_off(group, '?'));
    while (!alternatives.empty()) choices += fmt::format(".{}|", ptx::split_off(alternatives, '|'));
    choices.back() = ')';
  }
  return expand(choices);
}

TEST(Tables, HaveNoFormWithoutAReference) {
  std::set<std::string> tried;
  for (const Family& family : all_families()) {
    for (const Trial& trial : family.trials()) tried.insert(key_of(trial.text.substr(0, trial.text.find(' '))));
  }
  for (const ptx::FormTable& table : ptx::form_tables()) {
    for (const ptx::Form& form : table.forms) {
      if (form.pattern.starts_with('+')) continue;  // The tests of lowering and contraction reach these.
      for (const std::string& opcode : opcodes_of(form.pattern)) {
        EXPECT_TRUE(tried.contains(key_of(opcode))) << opcode << " is not in families.txt";
      }
    }
  }
}

}  // namespace
}  // namespace warpline::test
