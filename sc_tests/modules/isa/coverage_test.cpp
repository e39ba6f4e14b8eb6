// docs/ptx-coverage.md is written from the decoder's own tables.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "warpline/ptx/decode/decoder.h"
#include "warpline/ptx/decode/refusals.h"

namespace warpline::test {
namespace {

using ptx::split_off;

constexpr std::string_view kHead = R"(# PTX coverage

This page is generated from the decoder's tables, and the test `ptx.Coverage.ThePageIsUpToDate` says how to renew it.
[PTX](ptx.md) describes the front end, and [arithmetic](arithmetic.md) the results.
)";

constexpr std::string_view kFormsHead = R"(
## Forms

Braces mark what is optional, and a slash a choice. `.rnd` is `.{}`, `.irnd` is `.{}`, and `.word` is `.{}`.

Comparisons also take a relation and `.and/or/xor`; `add`, `sub` and `mad` take `.cc`; `lop3` takes `.and/or`; and `prmt`
takes its named modes. `set`, `red` and `madc` follow the forms of `setp`, `atom` and `mad`. `cvt` takes 8- and 16-bit
integers wherever it takes 32-bit ones, and converts between any two integer types.
)";

std::string with_slashes(std::string_view alternatives) {
  std::string text(alternatives);
  std::replace(text.begin(), text.end(), '|', '/');
  return text;
}

std::string spelling_of(std::string_view groups) {
  std::string text;
  while (!groups.empty()) {
    std::string_view group = split_off(groups, '.');
    const bool is_optional = group.ends_with('?');
    const std::string choice = "." + with_slashes(split_off(group, '?'));
    text += is_optional ? "{" + choice + "}" : choice;
  }
  return "`" + text + "`";
}

std::string mnemonics() {
  std::set<std::string_view> names;
  for (const ptx::InstructionDecoder& decoder : ptx::all_decoders()) names.insert(decoder.mnemonic);
  for (const ptx::FormTable& table : ptx::form_tables()) {
    for (const ptx::Form& form : table.forms) names.insert(form.pattern.substr(0, form.pattern.find('.')));
  }
  std::erase_if(names, [](std::string_view name) { return name.starts_with('+'); });
  std::string text = fmt::format("\n## Instructions\n\nWarpline runs these {} instructions.\n", names.size());
  char initial = 0;
  for (const std::string_view name : names) {
    text += fmt::format("{} `{}`", name[0] == initial ? "" : "\n-", name);
    initial = name[0];
  }
  return text + "\n";
}

std::string forms(const ptx::FormTable& table) {
  std::vector<std::pair<std::string_view, std::string>> rows;
  for (const ptx::Form& form : table.forms) {
    std::string_view groups = form.pattern;
    const std::string_view name = split_off(groups, '.');
    if (name.starts_with('+')) continue;
    auto row = std::find_if(rows.begin(), rows.end(), [name](const auto& other) { return other.first == name; });
    if (row == rows.end()) row = rows.emplace(row, name, "");
    row->second += spelling_of(groups) + " ";
  }
  std::string text = fmt::format("\n### {}\n\n| Instruction | Forms |\n|---|---|\n", table.title);
  for (const auto& [name, spellings] : rows) text += fmt::format("| `{}` | {}|\n", name, spellings);
  return text;
}

std::string refusals() {
  std::string text = R"(
## Refused by name

A kernel that uses one of these, or any other form that Warpline lacks, is refused when it is launched.

| Feature | Came with | Recognised by |
|---|---|---|
)";
  for (const ptx::Refusal& refusal : ptx::refusals()) {
    text += fmt::format("| {} | `{}` |", refusal.feature, refusal.target);
    for (std::string_view rest = refusal.patterns; !rest.empty();) text += fmt::format(" `{}`", split_off(rest, '|'));
    text += " |\n";
  }
  return text;
}

TEST(Coverage, ThePageIsUpToDate) {
  const auto meaning = [](std::string_view group) { return with_slashes(ptx::alternatives_of(group)); };
  std::string page = std::string(kHead) + mnemonics() + refusals();
  page += fmt::format(kFormsHead, meaning("rnd"), meaning("irnd"), meaning("word"));
  for (const ptx::FormTable& table : ptx::form_tables()) page += forms(table);

  std::ostringstream stored;
  stored << std::ifstream(COVERAGE_PAGE).rdbuf();
  const std::filesystem::path fresh = std::filesystem::path(testing::TempDir()) / "ptx-coverage.md";
  if (stored.str() == page) return;
  std::ofstream(fresh) << page;
  FAIL() << "The page is stale. To renew it: cp " << fresh << " " << COVERAGE_PAGE;
}

}  // namespace
}  // namespace warpline::test
