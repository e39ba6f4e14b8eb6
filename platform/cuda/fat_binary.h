// The containers in which nvcc embeds a program's device code.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpline::cuda {

/// Refers to the container's memory. Whatever finds it damaged throws std::runtime_error.
class FatBinary {
 public:
  static constexpr std::string_view kMagic = "\x50\xED\x55\xBA";
  static constexpr std::uint32_t kNewestRunnable = 89;  // PTX for newer GPUs may have instructions that Warpline lacks.

  /// The container may be followed by anything.
  explicit FatBinary(std::string_view container);
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  struct Ptx {
    std::uint32_t architecture;  // 75 for compute_75.
    std::string text;
  };

  /// The newest PTX that both this GPU and Warpline can run or, if all is too new for that, the oldest.
  [[nodiscard]] std::optional<Ptx> ptx(std::uint32_t compute_capability) const;
  /// The machine code whose architecture is closest to this GPU's.
  [[nodiscard]] std::optional<std::string> cubin(std::uint32_t compute_capability) const;

 private:
  struct Image {
    std::uint32_t architecture;
    std::uint64_t flags;
    std::uint64_t expanded_bytes;
    std::string_view payload;
  };

  static std::string expand(const Image& image);

  std::size_t bytes_;
  std::vector<Image> ptx_;
  std::vector<Image> cubins_;
};

}  // namespace warpline::cuda
