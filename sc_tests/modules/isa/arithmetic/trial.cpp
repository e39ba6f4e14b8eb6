#include "trial.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace warpline::test {
namespace {

constexpr std::string_view kSourceNames = "abce";

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream >> std::ws, part, separator);) parts.push_back(part);
  return parts;
}

/// The type of the register `name` in `text`, from which it removes any ":type".
Format take_format(std::string& text, char name, const Format& usual) {
  const std::size_t at = text.find({'%', name});
  if (at == std::string::npos) return {};
  if (text[at + 2] != ':') return usual;
  const std::size_t length = text.find_first_of(",|}", at) - at - 2;
  const Format format = format_named(text.substr(at + 3, length - 1)).value();
  text.erase(at + 2, length);
  return format;
}

/// What lies beyond a narrow operand is not zero, as it need not be in a program.
std::string load(unsigned index, const Format& format) {
  const char name = kSourceNames[index];
  if (format.total_width() >= 32)
    return fmt::format(".reg .b{1} %{0}; ld.global.b{1} %{0}, [%in+{2}];\n", name, format.total_width(), 8 * index);
  const std::string word = fmt::format("ld.global.b64 %word, [%in+{}];", 8 * index);
  if (format.width == 1) return word + fmt::format(".reg .pred %{0}; setp.ne.b64 %{0}, %word, 0;\n", name);
  return word + fmt::format("or.b64 %word, %word, {1:#x}; .reg .b16 %{0}; cvt.u16.u64 %{0}, %word;\n", name,
                            0xFC5A'B700 & ~ones(format.total_width()));
}

}  // namespace

Trial::Trial(const std::string& line) : text(line), modifiers(split(line.substr(0, line.find(' ')), '.')) {
  mnemonic = modifiers.front();
  modifiers.erase(modifiers.begin());
  for (const std::string& modifier : modifiers) {
    if (const auto format = format_named(modifier)) types.push_back(*format);
  }
  result = take_format(text, 'd', types.front());
  for (unsigned index = 0; index < sources.size(); ++index) {
    sources[index] = take_format(text, kSourceNames[index], types.back());
  }
  if (is_atomic()) sources[0] = types.back();
  if (takes_carry()) sources[3] = {1};
  operands = split(text.substr(text.find(' ')), ',');
}

bool Trial::has(std::string_view modifier) const {
  return std::find(modifiers.begin(), modifiers.end(), modifier) != modifiers.end();
}

unsigned Trial::result_width() const { return std::max(result.total_width(), 16U); }

std::string Trial::kernel(const std::string& name) const {
  std::string body = text + ";\n";
  // Only additions set and read the carry here, which shows what a subtraction makes of it.
  if (takes_carry()) body = "selp.b32 %n, 1, 0, %e; add.cc.u32 %n, %n, -1;\n" + body;
  if (has("cc")) body += "addc.u32 %n, 0, 0; cvt.u64.u32 %extra, %n;\n";
  if (text.find("%p") != std::string::npos) body += "selp.b64 %extra, 1, 0, %p;\n";
  if (text.find("%q") != std::string::npos) body += "@%q add.u64 %extra, %extra, 2;\n";
  if (is_atomic()) {
    const char* const place = text.find("%global") == std::string::npos ? "%window" : "%global";
    body = fmt::format(
        ".shared .b64 slots[{0}]; .reg .b64 %global, %shared, %window; add.u64 %global, %out, 8;\n"
        "mov.u64 %shared, slots; mad.wide.u32 %shared, %thread, 8, %shared; cvta.shared.u64 %window, %shared;\n"
        // The select keeps the assembler from knowing where a generic address leads.
        "setp.eq.u64 %p, %in, 0; selp.b64 %window, %global, %window, %p; selp.b64 %global, %window, %global, %p;\n"
        "st.b{1} [{2}], %a; membar.gl;\n{3}membar.gl; ld.volatile.u{1} %extra, [{2}];\n",
        kBlockThreads, sources[0].total_width(), place, body);
  }
  if (result.width == 1) {
    body = ".reg .pred %d;" + body + "selp.b64 %value, 1, 0, %d;\n";
  } else if (result.width != 0) {
    body = fmt::format(".reg .b{0} %d; {1}cvt.u64.u{0} %value, %d;\n", result_width(), body);
  }
  if (is_collective()) body = "setp.eq.b32 %p, %e, 0; @%p bra aside;\n" + body + "aside:\n";
  for (unsigned index = 0; index < sources.size(); ++index) {
    if (sources[index].width != 0) body.insert(0, load(index, sources[index]));
  }
  return fmt::format(
      ".visible .entry {}(.param .u64 in, .param .u64 out) {{\n"
      ".reg .b64 %in, %out, %word, %value, %extra; .reg .b32 %thread, %n; .reg .pred %p, %q;\n"
      "ld.param.u64 %in, [in]; ld.param.u64 %out, [out]; mov.b64 %value, 0; mov.b64 %extra, 0;\n"
      "mov.u32 %thread, %tid.x; mov.u32 %n, %ctaid.x; mad.lo.u32 %n, %n, {}, %thread;\n"
      "mad.wide.u32 %in, %n, {}, %in; mad.wide.u32 %out, %n, {}, %out;\n"
      "{}st.global.v2.b64 [%out], {{%value, %extra}};\nret;\n}}\n",
      name, kBlockThreads, sizeof(Sample), sizeof(Outcome), body);
}

}  // namespace warpline::test
