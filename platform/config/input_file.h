// Reads the files that users write. Everything here throws ConfigError.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace warpline {

/// For a GPU's file or table, of which the largest has about 40 KiB.
inline constexpr std::uint64_t kMaxConfigBytes = 1 << 20;

/// All of a file or pipe, which may have up to `most_bytes`.
std::string read_bytes(const std::filesystem::path& file, std::uint64_t most_bytes);

/// The same, but if its lines end in CR alone, they end in LF.
std::string read_lines(const std::filesystem::path& file, std::uint64_t most_bytes);

/// With plain spaces for the byte-order mark, for other kinds of space and for control characters but LF.
/// Nothing is decoded, so a comment in some older encoding does no harm.
std::string read_plain_text(const std::filesystem::path& file, std::uint64_t most_bytes = kMaxConfigBytes);

/// The version of the formats that people write: GPUs, tables, workloads, sweeps and metric definitions.
inline constexpr int kInputFormat = 1;
inline constexpr const char* kFormatKey = "format";
/// `stated` is the version that a file gives. The caller adds its place to the error.
void check_format(std::string_view stated);

}  // namespace warpline
