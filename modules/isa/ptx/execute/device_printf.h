// printf, with its format and arguments in device memory.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace warpline::ptx {

/// Gives up to eight bytes at a generic address.
using ReadMemory = std::function<std::uint64_t(std::uint64_t address, unsigned bytes)>;

std::string read_string(std::uint64_t address, const ReadMemory& read);

struct Printed {
  std::string text;
  int result = 0;  // As in CUDA: the number of arguments used, or -1 without a format.
};

/// Each argument is at the next multiple of its size.
Printed device_printf(std::uint64_t format, std::uint64_t arguments, const ReadMemory& read);

}  // namespace warpline::ptx
