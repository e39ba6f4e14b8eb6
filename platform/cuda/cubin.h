#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace warpline::cuda {

/// The registers per thread that the assembler gave each function, by mangled name.
/// Throws std::runtime_error if the cubin is damaged.
std::map<std::string, std::uint32_t> register_counts(std::string cubin);

}  // namespace warpline::cuda
