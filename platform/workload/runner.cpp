#include "warpline/workload/runner.h"

#include <fmt/core.h>

#include <cmath>

namespace warpline::workload {
namespace {

using driver::Address;
using driver::address_of;

bool matches(Number found, Number expected, const Expectation& expectation) {
  if (!std::isfinite(expected)) return found == expected || (std::isnan(found) && std::isnan(expected));
  const Number allowed = expectation.absolute_tolerance + expectation.relative_tolerance * std::abs(expected);
  return std::abs(found - expected) <= allowed;
}

Verdict judge(const Buffer& buffer, const driver::Bytes& found, const Expectation& expectation) {
  const ElementType& type = *buffer.type;
  std::uint64_t wrong = 0;
  std::string first;
  for (std::uint64_t i = 0; i < buffer.count; ++i) {
    const std::byte* is = &found[i * type.bytes];
    const std::byte* wanted = &expectation.contents[i * type.bytes];
    if (matches(type.load(is), type.load(wanted), expectation) || wrong++ > 0) continue;
    first = fmt::format("{}[{}] is {}, expected {}", buffer.name, i, type.text(is), type.text(wanted));
  }
  if (wrong == 0) return {true, fmt::format("{}: {} of {} values match", buffer.name, buffer.count, buffer.count)};
  return {false, fmt::format("{}: {} of {} values differ; {}", buffer.name, wrong, buffer.count, first)};
}

class Runner {
 public:
  Runner(const Workload& workload, driver::Device& device)
      : workload_(workload), device_(device), module_(device.load(workload.ptx, workload.ptx_file.string())) {}

  std::vector<Verdict> run() {
    for (const KernelLaunch& launch : workload_.launches) check_arguments(launch);
    for (const Buffer& buffer : workload_.buffers) blame(buffer.place, [&] { upload(buffer); });
    for (const KernelLaunch& launch : workload_.launches) blame(launch.place, [&] { start(launch); });
    api().synchronize();

    std::vector<Verdict> verdicts;
    for (const Expectation& expectation : workload_.expectations) {
      const Buffer& buffer = workload_.buffers[expectation.buffer];
      verdicts.push_back(
          judge(buffer, api().download<std::byte>(addresses_[expectation.buffer], buffer.bytes()), expectation));
    }
    return verdicts;
  }

 private:
  /// The device, for what would be one call of a CUDA program.
  driver::Device& api() {
    device_.charge_api_call();
    return device_;
  }

  void blame(const Place& place, const auto& action) {
    try {
      action();
    } catch (const driver::Error& error) {
      if (device_.failure()) throw;
      throw WorkloadError(place, error.what());
    }
  }

  driver::Function& function_of(const KernelLaunch& launch) {
    if (driver::Function* function = module_.function(launch.kernel)) return *function;
    throw WorkloadError(launch.place, fmt::format("{} has no `.entry {}`; C++ kernels go by their mangled names",
                                                  workload_.ptx_file.string(), launch.kernel));
  }

  void check_arguments(const KernelLaunch& launch) {
    function_of(launch).check_runnable();
    const std::vector<wl_parameter>& parameters = function_of(launch).parameters();
    if (launch.arguments.size() != parameters.size()) {
      throw WorkloadError(launch.place, fmt::format("{} takes {} arguments, but gets {}", launch.kernel,
                                                    parameters.size(), launch.arguments.size()));
    }
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const Argument& argument = launch.arguments[i];
      const std::size_t bytes = argument.buffer ? sizeof(Address) : argument.value.size();
      if (bytes == parameters[i].bytes) continue;
      throw WorkloadError(argument.place, fmt::format("argument {} has {} bytes, but {} takes {} there", i + 1, bytes,
                                                      launch.kernel, parameters[i].bytes));
    }
  }

  void upload(const Buffer& buffer) {
    const Address address = addresses_.emplace_back(api().memory().allocate(buffer.bytes()));
    if (buffer.contents.empty()) {
      api().transfers().fill({address}, 0, {buffer.bytes()});
    } else {
      api().transfers().copy({address}, {address_of(buffer.contents.data())}, {buffer.bytes()});
    }
  }

  void start(const KernelLaunch& launch) {
    const driver::StreamId stream = launch.shape.stream;
    // Streams are numbered as they are made, and the report should use the file's numbers.
    while (!device_.streams().exists(stream)) static_cast<void>(device_.streams().create());
    for (const std::size_t earlier : launch.after) api().streams().make_wait(stream, ends_[earlier]);

    driver::Function function = function_of(launch);  // A copy, so that the settings are this launch's alone.
    function.allow_dynamic_shared(launch.shape.dynamic_shared_bytes);
    if (launch.registers) function.set_registers(*launch.registers);
    std::vector<const void*> values;
    for (const Argument& argument : launch.arguments) {
      values.push_back(argument.buffer ? static_cast<const void*>(&addresses_[*argument.buffer])
                                       : argument.value.data());
    }
    for (std::uint64_t i = 0; i < launch.repeat; ++i) {
      device_.charge_api_call();
      function.launch(launch.shape, values);
    }

    ends_.push_back(device_.streams().create_event());
    if (!launch.name.empty()) api().streams().record(ends_.back(), stream);
  }

  const Workload& workload_;
  driver::Device& device_;
  driver::Module& module_;
  std::vector<Address> addresses_;     // By buffer.
  std::vector<driver::EventId> ends_;  // By launch.
};

}  // namespace

std::vector<Verdict> run(const Workload& workload, driver::Device& device) { return Runner(workload, device).run(); }

}  // namespace warpline::workload
