// The computer around the GPU.
#pragma once

#include <functional>
#include <memory>

namespace warpline {
struct GpuConfig;
struct GpuOptions;
struct PlatformChoice;
struct Suspicion;
}  // namespace warpline

namespace warpline::driver {

class Host;

/// Holds a GpuModel and whatever joins it to the host. On the GPU's DMA socket, an address must be a pointer of this
/// process.
class Platform {
 public:
  virtual ~Platform() = default;
  /// Passes the call to GpuModel::publish_results().
  virtual void publish_results() = 0;
  /// Whether the GPU will do nothing more unless the host acts.
  [[nodiscard]] virtual bool is_still() const = 0;
  /// Whether its kernels spin on what only the host could change. `afresh` says that the host may have acted.
  [[nodiscard]] virtual Suspicion look_for_hang(bool afresh) = 0;
  /// Passes the call to GpuModel::threads().
  [[nodiscard]] virtual unsigned threads() const = 0;
  /// Lets a user's modules finish, and destroys them. If there were any, no time can pass afterwards.
  virtual void end() = 0;
};

/// Builds a platform and binds the host's socket and ports to it.
using PlatformFactory = std::function<std::unique_ptr<Platform>(Host&, const GpuConfig&, const GpuOptions&)>;

/// The GPU, wired straight to the host and to its memory.
std::unique_ptr<Platform> make_default_platform(Host& host, const GpuConfig& config, const GpuOptions& options);

/// The same, with whatever a user's library adds.
PlatformFactory platform_from(const PlatformChoice& choice);

}  // namespace warpline::driver
