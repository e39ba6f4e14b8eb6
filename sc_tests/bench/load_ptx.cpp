// load_ptx FILE KERNEL...: parses a file and decodes those kernels, as their first launches would.
#include <fmt/core.h>

#include <fstream>
#include <span>
#include <sstream>
#include <vector>

#include "warpline/isa/errors.h"
#include "warpline/ptx/ptx.h"

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  std::ostringstream text;
  text << std::ifstream(arguments.at(0)).rdbuf();
  const auto module = warpline::ptx::load(text.view(), arguments[0]);
  std::vector<std::byte> data(module->data_bytes());
  module->place_data({.address = 1 << 20, .size = data.size(), .data = data.data()});

  int status = 0;
  for (const std::string& name : std::span(arguments).subspan(1)) {
    try {
      if (module->kernel(name) == nullptr) throw warpline::isa::CodeError("there is no kernel " + name);
    } catch (const warpline::isa::CodeError& error) {
      fmt::print(stderr, "{}\n", error.what());
      status = 1;
    }
  }
  return status;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
