#include "warpline/driver/device.h"

#include <algorithm>
#include <deque>

#include "warpline/config/gpu_config.h"
#include "warpline/driver/channel.h"
#include "warpline/driver/host.h"

namespace warpline::driver {

/// All that a reset drops.
struct Device::Context {
  explicit Context(Device& device)
      : channel(*device.host_, *device.platform_, device.listener_, device.max_cycles_),
        streams(channel, device.turnstile_, device.last_stream_number_),
        memory(channel, streams, device.properties_.memory_bytes),
        transfers(memory, streams) {}

  Channel channel;
  Streams streams;
  Memory memory;
  Transfers transfers;
  std::deque<Module> modules;
};

Device::Device(const GpuConfig& config, const GpuOptions& gpu_options, const DeviceOptions& options)
    : listener_(options.listener != nullptr ? *options.listener : default_listener_),
      max_cycles_(options.max_cycles),
      api_call_time_(std::chrono::round<Time>(std::chrono::duration<double, std::nano>(config.host.api_call_ns))),
      host_(std::make_unique<Host>("host")),
      platform_(options.make_platform(*host_, config, gpu_options)),
      properties_(Properties::read(*host_)),
      context_(std::make_unique<Context>(*this)) {}

Device::~Device() = default;

void Device::charge_api_call() {
  context_->channel.check_running();
  advance(api_call_time_);
}

Memory& Device::memory() { return context_->memory; }
Streams& Device::streams() { return context_->streams; }
Transfers& Device::transfers() { return context_->transfers; }

Module& Device::load(std::string_view ptx, std::string_view file_name) {
  return context_->modules.emplace_back(context_->channel, memory(), streams(), properties_, ptx, file_name);
}

void Device::synchronize() {
  streams().synchronize_all();
  platform_->publish_results();
}

void Device::reset() {
  host_->pulse_reset();
  context_ = std::make_unique<Context>(*this);
}

const std::optional<Error>& Device::failure() const { return context_->channel.failure(); }

void Device::advance(Time duration) { context_->channel.advance(duration); }
Time Device::now() const { return Host::now(); }
Cycle Device::cycle() { return context_->channel.cycle(); }
std::uint32_t Device::read_register(std::uint32_t offset) { return host_->read(offset); }
void Device::write_register(std::uint32_t offset, std::uint32_t value) { host_->write(offset, value); }

void Device::check_sizes(const Function& function, const std::vector<std::size_t>& sizes) {
  if (!std::ranges::equal(function.parameters(), sizes, {}, &wl_parameter::bytes)) {
    throw Error(Status::invalid_value, "the arguments do not have the sizes of the function's parameters");
  }
}

}  // namespace warpline::driver
