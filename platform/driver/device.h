// A simulated GPU, as a host program sees it.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>
#include <vector>

#include "warpline/driver/error.h"
#include "warpline/driver/listener.h"
#include "warpline/driver/memory.h"
#include "warpline/driver/module.h"
#include "warpline/driver/platform.h"
#include "warpline/driver/streams.h"
#include "warpline/driver/transfers.h"
#include "warpline/driver/turnstile.h"

namespace warpline {
class SparseBytes;
}

namespace warpline::driver {

class Arrays;
class Executables;
class GraphMemory;
class Graphs;
class HangFinder;
class HostThreads;
class Limits;
class Pools;
class Textures;
class UserObjects;
class VirtualMemory;
class Watchdog;

struct DeviceOptions {
  std::optional<Cycle> max_cycles = {};
  Listener* listener = nullptr;
  PlatformFactory make_platform = make_default_platform;
  bool has_watchdog = false;  // It takes turns from a thread of its own, so every other user must take turns too.
};

/// Builds a platform and drives its GPU as firmware would. SystemC elaborates once, so a process can have only one.
/// Everything here throws Error.
///
///     Device device(load_config("tiny"), {});
///     const Address values = device.upload(std::vector<float>(256, 1));
///     device.launch(*device.load(ptx).function("scale"), {.grid = {2}, .block = {128}}, values, 3.0F);
///     const std::vector<float> scaled = device.download<float>(values, 256);
class Device {
 public:
  Device(const GpuConfig& config, const GpuOptions& gpu_options, const DeviceOptions& options = {});
  ~Device();

  /// Gives the calling thread its turn at the device. If several threads use it, each must do so only in a turn.
  [[nodiscard]] std::unique_lock<Turnstile> take_turn() { return std::unique_lock(turnstile_); }
  /// Spends the time that a runtime's API call takes the host.
  void charge_api_call();

  [[nodiscard]] const Properties& properties() const { return properties_; }
  [[nodiscard]] Memory& memory();
  [[nodiscard]] Streams& streams();
  [[nodiscard]] Transfers& transfers();
  [[nodiscard]] Arrays& arrays();
  [[nodiscard]] Textures& textures();
  [[nodiscard]] Limits& limits();
  [[nodiscard]] Pools& pools();
  [[nodiscard]] VirtualMemory& virtual_memory();
  [[nodiscard]] Graphs& graphs();
  [[nodiscard]] Captures& captures();
  [[nodiscard]] Executables& executables();
  [[nodiscard]] GraphMemory& graph_memory();
  [[nodiscard]] UserObjects& user_objects();
  /// `file_name` is what messages call the text. Malformed code stops the device, unless it is only tried.
  /// The variables go to `data`, if that is given.
  Module& load(std::string_view ptx, std::string_view file_name = "module.ptx", const Allocation* data = nullptr);
  Module& try_load(std::string_view ptx, std::string_view file_name, const Allocation* data = nullptr);
  /// Waits for all work first. The module and its functions stay as objects, but nothing of them can be used.
  void unload(Module& module);

  /// Waits for all work, and brings the GPU's observer up to date.
  void synchronize();
  /// The same for a program that is ending. It leaves the streams that wait for a host function as they are.
  void close();
  /// The last call of all.
  void end_platform() { platform_->end(); }
  /// Drops every allocation, module, stream and event, and any fault.
  void reset();
  /// What has stopped the device, if anything has.
  [[nodiscard]] const std::optional<Error>& failure() const;

  void advance(Time duration);
  [[nodiscard]] Time now() const;
  [[nodiscard]] Cycle cycle();
  [[nodiscard]] std::uint32_t read_register(std::uint32_t offset);
  void write_register(std::uint32_t offset, std::uint32_t value);

  template <typename T>
  [[nodiscard]] Address upload(const std::vector<T>& values) {
    const Address address = memory().allocate(values.size() * sizeof(T));
    transfers().copy({address}, {address_of(values.data())}, {values.size() * sizeof(T)});
    return address;
  }

  template <typename T>
  [[nodiscard]] std::vector<T> download(Address address, std::size_t count) {
    std::vector<T> values(count);
    transfers().copy({address_of(values.data())}, {address}, {count * sizeof(T)});
    return values;
  }

  /// Each argument must have the size of its parameter.
  template <typename... Arguments>
  void launch(const Function& function, const Launch& launch, const Arguments&... arguments) {
    check_sizes(function, {sizeof arguments...});
    function.launch(launch, std::array<const void*, sizeof...(arguments)>{&arguments...});
  }

 private:
  struct Context;

  std::unique_ptr<Context> new_context();
  bool rescue();
  static void check_sizes(const Function& function, const std::vector<std::size_t>& sizes);

  Listener default_listener_;
  Listener& listener_;
  std::optional<Cycle> max_cycles_;
  Time api_call_time_;
  Time launch_call_time_;
  Turnstile turnstile_;
  std::unique_ptr<Host> host_;
  std::unique_ptr<Platform> platform_;
  Properties properties_;
  std::unique_ptr<SparseBytes> carve_out_;  // If the GPU shares memory.
  std::uint32_t last_stream_number_ = 0;
  std::thread::id first_caller_;
  std::unique_ptr<HostThreads> threads_;
  std::unique_ptr<Watchdog> watchdog_;
  std::unique_ptr<HangFinder> hangs_;
  std::unique_ptr<Context> context_;
};

}  // namespace warpline::driver
