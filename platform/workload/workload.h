// A workload file, read and checked. docs/workloads.md describes the format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "warpline/driver/function.h"
#include "warpline/workload/element_type.h"

namespace warpline::workload {

struct Place {
  std::filesystem::path file;
  int line = 0;
};

class WorkloadError : public std::runtime_error {
 public:
  WorkloadError(const Place& place, const std::string& message)
      : std::runtime_error(place.file.string() + ':' + std::to_string(place.line) + ": " + message) {}
};

struct Buffer {
  Place place;
  std::string name;
  const ElementType* type = nullptr;
  std::uint64_t count = 0;
  driver::Bytes contents = {};  // Empty for zeros.

  [[nodiscard]] std::uint64_t bytes() const { return count * type->bytes; }
};

/// A buffer's address, or else a value.
struct Argument {
  Place place;
  std::optional<std::size_t> buffer;
  driver::Bytes value = {};
};

struct KernelLaunch {
  Place place;
  std::string name;  // What `after` calls it; may be empty.
  std::string kernel;
  driver::Launch shape;
  std::optional<std::uint32_t> registers;
  std::vector<Argument> arguments;
  std::vector<std::size_t> after;  // Earlier launches that must finish first.
  std::uint64_t repeat = 1;
};

struct Expectation {
  std::size_t buffer = 0;
  driver::Bytes contents;
  double absolute_tolerance = 0;
  double relative_tolerance = 0;
};

struct Workload {
  std::filesystem::path ptx_file;
  std::string ptx;
  std::vector<Buffer> buffers;
  std::vector<KernelLaunch> launches;
  std::vector<Expectation> expectations;
};

/// Refuses buffers of more than `memory_bytes` in all before it computes their contents.
Workload read_workload(const std::filesystem::path& file, std::uint64_t memory_bytes);

}  // namespace warpline::workload
