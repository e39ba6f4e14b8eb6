#include "warpline/rebuild/nvcc_command.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "warpline/cli/nvcc.h"

namespace warpline::rebuild {
namespace {

/// The part of a word before any '=', in its short form if it is an option that matters here.
std::string option_of(const std::string& word) {
  static const std::map<std::string, std::string> kShortForms{{"--gpu-architecture", "-arch"},
                                                              {"--gpu-code", "-code"},
                                                              {"--generate-code", "-gencode"},
                                                              {"--dlink-time-opt", "-dlto"},
                                                              {"--output-file", "-o"},
                                                              {"--preprocess", "-E"},
                                                              {"--ptx", "-ptx"},
                                                              {"--cubin", "-cubin"},
                                                              {"--ltoir", "-ltoir"},
                                                              {"--optix-ir", "-optix-ir"}};
  const std::string option = word.substr(0, word.find('='));
  return kShortForms.contains(option) ? kShortForms.at(option) : option;
}

/// Whether the next word is for another tool, as in `-Xptxas -arch=sm_75`.
bool forwards_next(const std::string& word) {
  return word.find('=') == std::string::npos &&
         (word.starts_with("-X") || (word.starts_with("--") && word.ends_with("-options")));
}

}  // namespace

NvccCommand::NvccCommand(const cli::Command& arguments, unsigned native) {
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    const std::string option = option_of(*word);
    const std::size_t equals = word->find('=');
    const bool has_value = equals != std::string::npos || word + 1 != arguments.end();
    if (has_value && (option == "-arch" || option == "-code" || option == "-gencode")) {
      const std::string value = equals != std::string::npos ? word->substr(equals + 1) : *++word;
      if (value == "native" || value.starts_with("all")) add_architecture(native);
      take_targets(value);
    } else if (option != "-dlto") {  // Link-time optimisation leaves machine code only.
      rest_.push_back(*word);
      if (has_value && forwards_next(*word)) rest_.push_back(*++word);
    }
  }
  if (has("-cubin")) make_fat_binary_for_cubin();
}

/// From text such as `arch=compute_80,code=[sm_86,lto_80]`. Each kind of name ends in an underscore and a number.
void NvccCommand::take_targets(const std::string& text) {
  for (std::size_t at = text.find('_'); at != std::string::npos; at = text.find('_', at + 1)) {
    char* end = nullptr;
    const auto number = static_cast<unsigned>(std::strtoul(&text[at + 1], &end, 10));
    if (number != 0) targets_.insert({number, *end == 'a' || *end == 'f' ? std::string(1, *end) : ""});
  }
}

bool NvccCommand::has(const std::string& short_option) const {
  return std::ranges::find(rest_, short_option, option_of) != rest_.end();
}

/// The driver tells the two apart by their contents, so the file can keep its name.
void NvccCommand::make_fat_binary_for_cubin() {
  std::ranges::replace(rest_, "-cubin", "-fatbin", option_of);
  const auto is_source = [](const std::string& word) { return word.ends_with(".cu") || word.ends_with(".ptx"); };
  if (has("-o") || std::ranges::count_if(rest_, is_source) != 1) return;
  const std::filesystem::path source = *std::ranges::find_if(rest_, is_source);
  rest_.insert(rest_.end(), {"-o", source.filename().replace_extension(".cubin")});
}

void NvccCommand::add_architecture(unsigned number) { targets_.insert({number, ""}); }

void NvccCommand::raise_architectures_to(unsigned number) {
  if (std::erase_if(targets_, [&](const Target& target) { return target.number < number; }) != 0) {
    add_architecture(number);
  }
}

cli::Command NvccCommand::arguments() const {
  cli::Command words = rest_;
  const bool takes_one_target = has("-ptx") || has("-E") || has("-ltoir") || has("-optix-ir");
  for (const Target& target : targets_) {
    const std::string name = fmt::format("{}{}", target.number, target.suffix);
    if (takes_one_target) {
      words.push_back("-arch=compute_" + name);
      break;
    }
    words.push_back(cli::code_option(name));
  }
  return words;
}

}  // namespace warpline::rebuild
