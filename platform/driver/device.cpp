#include "warpline/driver/device.h"

#include <algorithm>
#include <deque>

#include "warpline/config/gpu_config.h"
#include "warpline/core/sparse_bytes.h"
#include "warpline/driver/captures.h"
#include "warpline/driver/channel.h"
#include "warpline/driver/events.h"
#include "warpline/driver/executables.h"
#include "warpline/driver/graph_memory.h"
#include "warpline/driver/hang_finder.h"
#include "warpline/driver/host.h"
#include "warpline/driver/host_threads.h"
#include "warpline/driver/issuer.h"
#include "warpline/driver/limits.h"
#include "warpline/driver/pools.h"
#include "warpline/driver/queues.h"
#include "warpline/driver/textures.h"
#include "warpline/driver/virtual_memory.h"
#include "warpline/driver/watchdog.h"

namespace warpline::driver {
namespace {

Time time_of(double ns) { return std::chrono::round<Time>(std::chrono::duration<double, std::nano>(ns)); }

}  // namespace

/// All that a reset drops. Each part uses only those above it.
struct Device::Context {
  explicit Context(Device& owner) : device(owner) {}

  Device& device;
  Channel channel{{*device.host_, *device.platform_, device.listener_, device.turnstile_, *device.watchdog_,
                   *device.threads_, *device.hangs_, device.max_cycles_}};
  Queues queues{channel};
  Events events;
  UserObjects user_objects{*device.threads_};
  Graphs graphs;
  Captures captures{graphs};
  Memory memory{channel, queues, captures, device.properties_.mappable_bytes};
  GraphMemory graph_memory{memory};
  Limits limits{channel, memory, device.properties_};
  Issuer issuer{channel, events, memory, graph_memory, limits};
  Streams streams{channel, queues, events, captures, issuer, device.last_stream_number_, device.launch_call_time_};
  Transfers transfers{memory, streams, captures};
  Pools pools{channel, streams, captures, memory, graph_memory};
  VirtualMemory virtual_memory{memory, queues};
  Executables executables{channel, queues, streams, issuer, graphs, graph_memory};
  Arrays arrays{memory, captures};
  Textures textures{channel, memory, arrays};
  std::deque<Module> modules;
};

Device::Device(const GpuConfig& config, const GpuOptions& gpu_options, const DeviceOptions& options)
    : listener_(options.listener != nullptr ? *options.listener : default_listener_),
      max_cycles_(options.max_cycles),
      api_call_time_(time_of(config.host.api_call_ns)),
      launch_call_time_(time_of(config.host.launch_call_ns)),
      host_(std::make_unique<Host>("host")),
      platform_(options.make_platform(*host_, config, gpu_options)),
      properties_(Properties::read(*host_, config.runs_gcn())),
      carve_out_(properties_.shares_memory ? std::make_unique<SparseBytes>(properties_.memory_bytes) : nullptr),
      threads_(std::make_unique<HostThreads>()),
      watchdog_(std::make_unique<Watchdog>(
          turnstile_, std::chrono::milliseconds{options.has_watchdog ? config.host.watchdog_ms : 0},
          [this] { return rescue(); })),
      hangs_(std::make_unique<HangFinder>(
          *platform_, config.host.stops_hangs && !max_cycles_,
          [this] { return platform_->threads() + threads_->idle_count() + (watchdog_->has_thread() ? 1 : 0); })),
      context_(new_context()) {
  host_->on_failure = [this](const std::string& reason) {
    context_->channel.stop(Status::internal, "the simulation failed: " + reason);
  };
}

Device::~Device() { watchdog_->dismiss(); }

/// For a GPU that has just been reset.
std::unique_ptr<Device::Context> Device::new_context() {
  if (carve_out_) wl_write_pair(host_->callbacks(), WL_REG_MEMORY_BASE_LOW, address_of(carve_out_->data()));
  return std::make_unique<Context>(*this);
}

void Device::charge_api_call() {
  context_->channel.check_running();
  if (first_caller_ == std::thread::id{}) first_caller_ = std::this_thread::get_id();
  if (first_caller_ != std::this_thread::get_id()) listener_.raced("several host threads used the GPU");
  advance(api_call_time_);
}

Memory& Device::memory() { return context_->memory; }
Streams& Device::streams() { return context_->streams; }
Transfers& Device::transfers() { return context_->transfers; }
Arrays& Device::arrays() { return context_->arrays; }
Textures& Device::textures() { return context_->textures; }
Limits& Device::limits() { return context_->limits; }
Pools& Device::pools() { return context_->pools; }
VirtualMemory& Device::virtual_memory() { return context_->virtual_memory; }
Graphs& Device::graphs() { return context_->graphs; }
Captures& Device::captures() { return context_->captures; }
Executables& Device::executables() { return context_->executables; }
GraphMemory& Device::graph_memory() { return context_->graph_memory; }
UserObjects& Device::user_objects() { return context_->user_objects; }

Module& Device::load(std::string_view ptx, std::string_view file_name, const Allocation* data) {
  try {
    return try_load(ptx, file_name, data);
  } catch (const Error& error) {
    if (error.status() == Status::bad_code) context_->channel.stop(error.status(), error.what());
    throw;
  }
}

Module& Device::try_load(std::string_view ptx, std::string_view file_name, const Allocation* data) {
  return context_->modules.emplace_back(context_->channel, memory(), streams(), properties_, ptx, file_name, data);
}

void Device::unload(Module& module) {
  context_->queues.drain_all();
  module.unload();
}

void Device::synchronize() {
  context_->queues.drain_all();
  platform_->publish_results();
}

void Device::close() {
  context_->channel.close();
  synchronize();
}

void Device::reset() {
  turnstile_.outwait_interrupted_turns();
  host_->pulse_reset();
  context_ = new_context();
}

const std::optional<Error>& Device::failure() const { return context_->channel.failure(); }

void Device::advance(Time duration) { context_->channel.advance(duration); }
Time Device::now() const { return Host::now(); }
Cycle Device::cycle() { return context_->channel.cycle(); }
std::uint32_t Device::read_register(std::uint32_t offset) { return host_->read(offset); }
void Device::write_register(std::uint32_t offset, std::uint32_t value) { host_->write(offset, value); }

/// Runs the GPU until it has finished or a thread wants a turn, if the host could be waiting for what it does.
bool Device::rescue() {
  Channel& channel = context_->channel;
  if (!(memory().is_shared_with_host() || channel.has_host_functions()) || !channel.has_work()) return false;
  listener_.raced("the GPU ran on while the host made no API call (host.watchdog_ms)");
  try {
    do {
      channel.await_progress();
    } while (channel.has_work() && !turnstile_.has_queue());
  } catch (const Error&) {
    // The listener has heard, and the next API call throws it again.
  }
  return true;
}

void Device::check_sizes(const Function& function, const std::vector<std::size_t>& sizes) {
  function.check_runnable();
  if (!std::ranges::equal(function.parameters(), sizes, {}, &wl_parameter::bytes)) {
    throw Error(Status::invalid_value, "the arguments do not have the sizes of the function's parameters");
  }
}

}  // namespace warpline::driver
