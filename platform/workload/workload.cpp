#include "warpline/workload/workload.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "warpline/capture/zstd_file.h"
#include "warpline/command/device_heap.h"
#include "warpline/config/input_file.h"
#include "warpline/core/parameters.h"
#include "warpline/workload/field.h"
#include "warpline/workload/numbers.h"

namespace warpline::workload {
namespace {

constexpr std::uint64_t kMaxStream = WL_MAX_STREAMS - 2;
constexpr std::uint64_t kMaxRegisters = 255;
constexpr std::uint64_t kLeastAddress = 4096;
constexpr std::uint64_t kAddressEnd = std::uint64_t{1} << 47;
constexpr std::uint64_t kMaxPlacedBytes = std::uint64_t{1} << 39;
constexpr std::uint64_t kMaxHeapBlocks = 1 << 24;
constexpr std::uint64_t kMaxFileBytes = 1 << 30;  // Unless its buffer is larger.

using Positions = std::unordered_map<std::string, std::size_t>;  // By name.

/// The index of the item of that name; `what` is what the items are. `positions` saves searching many.
template <typename Items>
std::size_t index_of(const Field& field, const std::string& name, const Items& items, const std::string& what,
                     const Positions& positions = {}) {
  if (const auto found = positions.find(name); found != positions.end() && !name.empty()) return found->second;
  std::vector<std::string_view> names;
  for (const auto& item : items) {
    if (item.name == name && !name.empty()) return &item - items.data();
    if (!item.name.empty()) names.push_back(item.name);
  }
  field.fail(fmt::format("'{}' is not {}{}{}", name, what, names.empty() ? "" : ": ", fmt::join(names, ", ")));
}

const ElementType& type_named(const Field& field, const std::string& name) {
  return element_types()[index_of(field, name, element_types(), "one of the types")];
}

/// The one of two members that is there.
std::optional<Field> either(const Field& parent, const std::string& one, const std::string& other) {
  if (parent.find(one) && parent.find(other)) parent.at(other).fail(fmt::format("give this or `{}`, not both", one));
  return parent.find(one) ? parent.find(one) : parent.find(other);
}

/// The member that gives a buffer's contents, if there is one.
std::optional<Field> source_in(const Field& parent) {
  const std::optional<Field> plain = either(parent, "values", "file");
  return either(parent, plain ? plain->key() : "file", "zstd");
}

/// Whether it is `yes` of the two words that it may be.
bool says(const std::optional<Field>& field, const std::string& yes, const std::string& no) {
  if (!field || field->text() == no) return false;
  if (field->text() != yes) field->fail(fmt::format("'{}' is neither {} nor {}", field->text(), yes, no));
  return true;
}

driver::Bytes from_hex(const Field& field) {
  try {
    const std::string raw = boost::algorithm::unhex(field.text());
    const auto bytes = std::as_bytes(std::span(raw));
    return {bytes.begin(), bytes.end()};
  } catch (const boost::algorithm::hex_decode_error&) {
    field.fail("expected two hexadecimal digits for each byte, and nothing else");
  }
}

class Reader {
 public:
  Reader(const std::filesystem::path& file, std::uint64_t memory_bytes)
      : root_(Field::load(file)), folder_(file.parent_path()), memory_left_(memory_bytes) {
    workload_.files.push_back(file);
  }

  Workload read() && {
    if (!root_.is_map() || !root_.find("format")) root_.fail("this is not a workload, which starts with `format: 1`");
    root_.allow_only({"format", "ptx", "constants", "buffers", "variables", "heap", "launches", "expect"});

    workload_.ptx_file = path_of(root_.at("ptx"));
    workload_.ptx = content_of(root_.at("ptx"), kMaxFileBytes);
    for (const Field& field : section("constants")) numbers_.define(field);
    for (const Field& field : section("buffers")) {
      buffer_positions_[field.key()] = workload_.buffers.size();
      workload_.buffers.push_back(buffer(field));
    }
    if (const auto field = root_.find("variables")) {
      workload_.variables = placed_buffer(*field);
      workload_.variables_place = field->place();
    }
    if (const auto field = root_.find("heap")) workload_.heap = heap(*field);
    for (const Field& field : root_.at("launches").items()) workload_.launches.push_back(launch(field));
    if (workload_.launches.empty()) root_.at("launches").fail("there is none");
    for (const Field& field : section("expect")) workload_.expectations.push_back(expectation(field));
    return std::move(workload_);
  }

 private:
  [[nodiscard]] std::vector<Field> section(const std::string& key) const {
    return root_.find(key) ? root_.at(key).members() : std::vector<Field>{};
  }

  std::filesystem::path path_of(const Field& field) { return workload_.files.emplace_back(folder_ / field.text()); }

  std::string content_of(const Field& field, std::uint64_t most_bytes) {
    try {
      return read_bytes(path_of(field), most_bytes);
    } catch (const ConfigError& error) {
      field.fail(error.what());
    }
  }

  [[nodiscard]] std::size_t buffer_named(const Field& field, const std::string& name,
                                         const std::string& what = "one of the buffers") const {
    return index_of(field, name, workload_.buffers, what, buffer_positions_);
  }

  Buffer buffer(const Field& field) {
    field.allow_only({"type", "count", "values", "file", "zstd", "address", "physical", "memory"});
    Buffer buffer{field.place(), field.key(), &type_named(field.at("type"), field.at("type").text())};
    buffer.count = numbers_.whole(field.at("count"), 1, UINT64_MAX / sizeof(std::uint64_t));
    buffer.placement = placement(field, buffer.bytes());
    const std::optional<Field> source = source_in(field);
    if (source && source->key() == "zstd") buffer.packed = {source->place(), path_of(*source)};
    const bool is_computed = source && !buffer.packed;
    if (buffer.placement && !is_computed) return buffer;
    if (buffer.bytes() > memory_left_) {
      field.fail(fmt::format("it takes {} bytes, but the GPU has only {} left", buffer.bytes(), memory_left_));
    }
    memory_left_ -= buffer.bytes();
    if (is_computed) buffer.contents = contents(*source, buffer);
    return buffer;
  }

  [[nodiscard]] std::optional<driver::Placement> placement(const Field& field, std::uint64_t bytes) const {
    if (!field.find("address") && !field.find("physical") && !field.find("memory")) return std::nullopt;
    if (bytes > kMaxPlacedBytes) field.fail(fmt::format("it takes {} bytes; the most is {}", bytes, kMaxPlacedBytes));
    driver::Placement placement{numbers_.whole(field.at("address"), kLeastAddress, kAddressEnd - bytes)};
    if (const auto physical = field.find("physical")) placement.physical = numbers_.whole(*physical, 0, kAddressEnd);
    placement.on_host = says(field.find("memory"), "host", "device");
    return placement;
  }

  [[nodiscard]] std::size_t placed_buffer(const Field& name) const {
    const std::size_t index = buffer_named(name, name.text());
    if (!workload_.buffers[index].placement) name.fail(fmt::format("{} needs an `address` for this", name.text()));
    return index;
  }

  [[nodiscard]] Heap heap(const Field& field) const {
    field.allow_only({"buffer", "blocks"});
    Heap heap{placed_buffer(field.at("buffer"))};
    const Buffer& buffer = workload_.buffers[heap.buffer];
    constexpr std::uint64_t kAlignment = DeviceHeap::kAlignment;
    if (buffer.placement->address % kAlignment != 0)
      field.fail(fmt::format("its address is no multiple of {}", kAlignment));
    std::uint64_t end = 0;
    for (const Field& run : field.find("blocks") ? field.at("blocks").items() : std::vector<Field>{}) {
      run.allow_only({"offset", "bytes", "count"});
      end = numbers_.whole(run.at("offset"), end, buffer.bytes());
      const std::uint64_t bytes = numbers_.whole(run.at("bytes"), 1, buffer.bytes() - end);
      if ((end | bytes) % kAlignment != 0)
        run.fail(fmt::format("offset and bytes must be multiples of {}", kAlignment));
      const std::uint64_t most = std::min((buffer.bytes() - end) / bytes, kMaxHeapBlocks - heap.blocks.size() / 2);
      for (std::uint64_t left = numbers_.whole(run.at("count"), 1, most); left != 0; --left, end += bytes) {
        heap.blocks.insert(heap.blocks.end(), {end, bytes});
      }
    }
    return heap;
  }

  [[nodiscard]] driver::Bytes contents(const Field& source, const Buffer& buffer) {
    if (source.key() == "values") return numbers_.elements(source, *buffer.type, buffer.count);
    const std::string raw = content_of(source, std::max(buffer.bytes(), kMaxFileBytes));
    if (raw.size() != buffer.bytes()) {
      source.fail(fmt::format("{} has {} bytes, but {} elements of type {} take {}", source.text(), raw.size(),
                              buffer.count, buffer.type->name, buffer.bytes()));
    }
    const auto bytes = std::as_bytes(std::span(raw));
    return {bytes.begin(), bytes.end()};
  }

  [[nodiscard]] KernelLaunch launch(const Field& field) {
    field.allow_only({"kernel", "grid", "threads", "block", "arguments", "shared_bytes", "registers", "stream", "name",
                      "after", "repeat", "stack_bytes", "cooperative", "refresh_as_at_ns"});
    KernelLaunch launch;
    launch.place = field.place();
    launch.kernel = field.at("kernel").text();
    launch.shape = shape(field);
    if (const auto count = field.find("registers")) launch.registers = numbers_.whole(*count, 1, kMaxRegisters);
    if (const auto bytes = field.find("stack_bytes")) launch.stack_bytes = numbers_.whole(*bytes, 1, INT32_MAX);
    if (const auto time = field.find("refresh_as_at_ns")) {
      launch.refresh_as_at_ns = static_cast<double>(numbers_.number(*time));
      if (!std::isfinite(*launch.refresh_as_at_ns) || *launch.refresh_as_at_ns < 0)
        time->fail("it must be a time from 0 on");
    }
    if (const auto count = field.find("repeat")) launch.repeat = numbers_.whole(*count, 1, UINT32_MAX);
    if (const auto list = field.find("arguments")) {
      for (const Field& item : list->items()) launch.arguments.push_back(argument(item));
    }
    if (const auto list = field.find("after")) {
      for (const Field& item : list->items()) {
        launch.after.push_back(
            index_of(item, item.text(), workload_.launches, "the name of an earlier launch", launch_positions_));
      }
    }
    if (const auto name = field.find("name")) {
      launch.name = name->text();
      const auto [same, is_new] = launch_positions_.emplace(launch.name, workload_.launches.size());
      if (!is_new) name->fail(fmt::format("the launch on line {} has it", workload_.launches[same->second].place.line));
    }
    return launch;
  }

  [[nodiscard]] driver::Launch shape(const Field& field) const {
    driver::Launch shape;
    shape.block = sizes(field.at("block"));
    const auto extent = either(field, "grid", "threads");
    if (!extent) field.fail("`grid` or `threads` is missing");
    shape.grid = sizes(*extent);
    if (extent->key() == "threads") {
      for (const auto axis : {&isa::Dim3::x, &isa::Dim3::y, &isa::Dim3::z}) {
        shape.grid.*axis = static_cast<std::uint32_t>(divide_up(shape.grid.*axis, shape.block.*axis));
      }
    }
    if (const auto bytes = field.find("shared_bytes"))
      shape.dynamic_shared_bytes = numbers_.whole(*bytes, 0, INT32_MAX);
    if (const auto id = field.find("stream")) shape.stream = driver::StreamId(numbers_.whole(*id, 0, kMaxStream));
    shape.cooperative = says(field.find("cooperative"), "true", "false");
    return shape;
  }

  [[nodiscard]] isa::Dim3 sizes(const Field& field) const {
    const std::vector<Field> items = field.items();
    if (items.empty() || items.size() > 3) field.fail("expected one size, or a list of up to three");
    const auto size = [&](std::size_t axis) {
      return static_cast<std::uint32_t>(axis < items.size() ? numbers_.whole(items[axis], 1, UINT32_MAX) : 1);
    };
    return {size(0), size(1), size(2)};
  }

  [[nodiscard]] Argument argument(const Field& field) const {
    if (!field.is_map()) {
      return {field.place(),
              buffer_named(field, field.text(), "a value with its type, such as `u32: 5`, nor one of the buffers")};
    }
    if (const auto name = field.find("buffer")) {
      field.allow_only({"buffer", "offset"});
      const std::size_t index = buffer_named(*name, name->text());
      return {field.place(), index, {}, numbers_.whole(field.at("offset"), 0, workload_.buffers[index].bytes())};
    }
    const std::vector<Field> members = field.members();
    if (members.size() != 1) field.fail("expected one type and its value, such as `u32: 5`");
    const Field& value = members.front();
    if (value.key() == "bytes") return {field.place(), std::nullopt, from_hex(value)};
    return {field.place(), std::nullopt, numbers_.element(value, type_named(field, value.key()))};
  }

  [[nodiscard]] Expectation expectation(const Field& field) {
    field.allow_only({"values", "file", "zstd", "absolute_tolerance", "relative_tolerance", "varies"});
    const std::size_t index = buffer_named(field, field.key());
    const Buffer& buffer = workload_.buffers[index];
    const auto source = source_in(field);
    if (!source) field.fail("`values` or `file` is missing");
    Expectation expectation{index};
    if (source->key() == "zstd") {
      expectation.packed = {source->place(), path_of(*source)};
      expectation.packed->read(buffer.bytes(), [](auto... /*part*/) {});  // Damage must show before a long simulation.
    } else {
      expectation.contents = contents(*source, buffer);
    }
    expectation.absolute_tolerance = tolerance(field.find("absolute_tolerance"));
    expectation.relative_tolerance = tolerance(field.find("relative_tolerance"));
    if (const auto reason = field.find("varies")) expectation.varies = reason->text();
    return expectation;
  }

  [[nodiscard]] double tolerance(const std::optional<Field>& field) const {
    if (!field) return 0;
    const auto value = static_cast<double>(numbers_.number(*field));
    if (!(value >= 0)) field->fail("it must be 0 or more");
    return value;
  }

  Field root_;
  std::filesystem::path folder_;
  std::uint64_t memory_left_;
  Numbers numbers_;
  Workload workload_;
  Positions buffer_positions_;
  Positions launch_positions_;
};

}  // namespace

void PackedFile::read(std::uint64_t bytes, const capture::ChunkReader& take) const {
  try {
    capture::read_zstd(path, bytes, take);
  } catch (const driver::Error&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw WorkloadError(place, error.what());
  }
}

Workload read_workload(const std::filesystem::path& file, std::uint64_t memory_bytes) {
  return Reader(file, memory_bytes).read();
}

}  // namespace warpline::workload
